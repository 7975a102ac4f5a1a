cmake_minimum_required(VERSION 3.18)
project(fusec VERSION 0.1.0 LANGUAGES C)

option(FUSEC_LLVM "Build the JIT, if LLVM is found" ON)
option(FUSEC_PYTHON "Build the Python package, into python/ of the build folder" OFF)
option(FUSEC_TESTS "Build the C tests, which need Criterion" OFF)
option(FUSEC_FUZZ "Build the fuzzers, which need clang and FUSEC_SANITIZE=address" OFF)
option(FUSEC_WERROR "Treat warnings as errors" OFF)
set(FUSEC_LLVM_LIBRARY "" CACHE STRING "The library that the JIT opens, if not that of llvm-config")
set(FUSEC_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Folded constants must not depend on whether the host's compiler fuses a multiply and an add.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${FUSEC_WERROR}>:-Werror>)
add_compile_definitions(_XOPEN_SOURCE=700 FUSEC_VERSION_STRING="${PROJECT_VERSION}")
if(APPLE)
  add_compile_definitions(_DARWIN_C_SOURCE) # what _GNU_SOURCE is to the files that ask for that
  set(iconv iconv)
endif()
# Assertions guard against wrong numbers, so they stay in every build.
add_compile_options(-UNDEBUG)
if(FUSEC_SANITIZE)
  add_compile_options(-fsanitize=${FUSEC_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${FUSEC_SANITIZE})
endif()
if(FUSEC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()

find_package(Threads REQUIRED)
include(cmake/dependencies.cmake)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  ir/*.c passes/*.c frontend/*.c codegen/*.c runtime/*.c driver/*.c)
list(FILTER sources EXCLUDE REGEX "/(driver/cli|codegen/c/support)/[^/]*$")

function(embed_files table)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  string(REPLACE ";" "," joined "${files}")
  add_custom_command(OUTPUT ${generated}/${table}.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${joined} -DTABLE=${table}
            -DOUTPUT=${generated}/${table}.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} cmake/embed.cmake VERBATIM)
  set(sources ${sources} ${generated}/${table}.c PARENT_SCOPE)
endfunction()
embed_files(schema_files schemas/*/*.yaml)
embed_files(support_files runtime/* codegen/c/support/*)
embed_files(page_files driver/inspect/page/*)
embed_files(exporter_files python/fusec/_torch_to_onnx.py)

file(GLOB protos CONFIGURE_DEPENDS frontend/readers/*.proto)
foreach(proto IN LISTS protos)
  get_filename_component(name ${proto} NAME_WE)
  add_custom_command(OUTPUT ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h
    COMMAND ${PROTOC_C} --c_out=${generated} -I${PROJECT_SOURCE_DIR}/frontend/readers ${proto}
    DEPENDS ${proto} VERBATIM)
  list(APPEND sources ${generated}/${name}.pb-c.c)
endforeach()

file(GLOB_RECURSE digested CONFIGURE_DEPENDS
  ir/* passes/* frontend/* codegen/* runtime/* driver/* schemas/*)
string(REPLACE ";" "," joined "${digested}")
add_custom_command(OUTPUT ${generated}/source_digest.c
  COMMAND ${CMAKE_COMMAND} -DFILES=${joined} -DOUTPUT=${generated}/source_digest.c
          -P ${PROJECT_SOURCE_DIR}/cmake/source_digest.cmake
  DEPENDS ${digested} VERBATIM)
list(APPEND sources ${generated}/source_digest.c)

add_library(fusec_core STATIC ${sources})
target_include_directories(fusec_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(fusec_core SYSTEM PUBLIC ${generated} PRIVATE ${XXHASH_FOLDER})
target_link_libraries(fusec_core
  PUBLIC PkgConfig::YAML PkgConfig::PROTOBUF_C ${iconv} Threads::Threads m ${CMAKE_DL_LIBS})
if(LLVM_LIBRARY)
  use_llvm(fusec_core)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS driver/cli/*.c)
add_executable(fusec ${cli_sources})
target_link_libraries(fusec PRIVATE fusec_core PkgConfig::MINIZIP)
if(FUSEC_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(FUSEC_TESTS OR FUSEC_FUZZ)
  include(cmake/fuzz.cmake)
endif()

if(FUSEC_TESTS)
  enable_testing()
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  file(GLOB tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  file(GLOB test_support CONFIGURE_DEPENDS tests/unit/support/*.c)
  foreach(test IN LISTS tests)
    get_filename_component(name ${test} NAME_WE)
    add_executable(${name} ${test} ${test_support})
    target_link_libraries(${name} PRIVATE fusec_core PkgConfig::CRITERION)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  # Every schema's examples: on each engine, and folded with their inputs as constants.
  set(engines eval cc)
  get_target_property(definitions fusec_core INTERFACE_COMPILE_DEFINITIONS)
  if(FUSEC_HAVE_LLVM IN_LIST definitions)
    list(APPEND engines jit)
  endif()
  foreach(engine IN LISTS engines)
    add_test(NAME examples_${engine} COMMAND fusec ops --check --engine ${engine})
  endforeach()
  # It starts the C compiler for each example; test_devices.py builds them all as one program.
  set_tests_properties(examples_cc PROPERTIES LABELS full)
  add_test(NAME examples_folded COMMAND fusec ops --check --constant --engine eval)
  add_executable(export_examples tests/targets/export_examples.c tests/unit/support/text_graphs.c)
  target_link_libraries(export_examples PRIVATE fusec_core)
  file(GLOB clients CONFIGURE_DEPENDS tests/library/clients/*.c)
  foreach(client IN LISTS clients)
    get_filename_component(name ${client} NAME_WE)
    add_executable(client_${name} ${client})
    target_link_libraries(client_${name} PRIVATE fusec_core)
    add_test(NAME client_${name} COMMAND client_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  target_link_options(client_calls PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=posix_memalign)
  target_link_options(client_no_memory PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=strdup)
endif()
