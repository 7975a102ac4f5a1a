# fusec_add_model, a part of the installed package.
cmake_policy(VERSION 3.18...3.25)

# Sets `result` to the --target for the C compiler, with the flags that the current folder gives it.
function(fusec_toolchain_target result)
  list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
  if(architectures GREATER 1)
    set(${result} portable PARENT_SCOPE)
    return()
  endif()
  get_directory_property(options COMPILE_OPTIONS)
  string(REGEX REPLACE "\\$<\\$<COMPILE_LANGUAGE:([A-Z]+,)*C(,[A-Z]+)*>:([^<>]*)>" "\\3"
    options "${options}")
  string(GENEX_STRIP "${options}" options)
  list(TRANSFORM options REPLACE "^SHELL:" "")
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(fusec_probe_compiles "${CMAKE_BINARY_DIR}"
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/toolchain_target.c"
    COMPILE_DEFINITIONS ${options} OUTPUT_VARIABLE output)
  unset(fusec_probe_compiles CACHE)
  if(NOT output MATCHES "fusec_target *= *([a-z0-9-]+)")
    message(FATAL_ERROR "The C compiler did not say what it builds for; "
      "give fusec_add_model OPTIONS --target NAME. It printed:\n${output}")
  endif()
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# fusec_add_model(TARGET MODEL [NAME name] [THREADS n] [OPTIONS flag...] [DEPENDS file...])
#
# Makes TARGET a static library of the model, with the header NAME.h; NAME is TARGET by default.
# OPTIONS go to `fusec compile`, which runs in the current source folder, and again whenever the
# model or one of DEPENDS changes. Unless they name a --target, the toolchain decides it.
function(fusec_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;THREADS" "OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS OR "--threads" IN_LIST arg_OPTIONS)
    message(FATAL_ERROR
      "Expected fusec_add_model(TARGET MODEL [NAME name] [THREADS n] [OPTIONS ...] [DEPENDS ...])")
  endif()
  if(NOT TARGET fusec::compiler)
    message(FATAL_ERROR "The fusec in ${fusec_DIR} does not run on this machine. "
      "Put one that does on the PATH, or name it with -DFUSEC_COMPILER=FILE.")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME ${target})
  endif()
  if(NOT arg_OPTIONS MATCHES "(^|;)--target[;=]")
    fusec_toolchain_target(processor)
    message(STATUS "fusec: ${target} is for --target ${processor}")
    list(APPEND arg_OPTIONS --target ${processor})
  endif()
  get_filename_component(model "${model}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(files "${folder}/${arg_NAME}.c" "${folder}/${arg_NAME}.h")
  if(arg_THREADS GREATER 1)
    list(APPEND arg_OPTIONS --threads ${arg_THREADS})
    list(APPEND files "${folder}/fusec_pool.c" "${folder}/fusec_pool.h")
  endif()
  add_custom_command(OUTPUT ${files}
    COMMAND fusec::compiler compile "${model}" -o "${folder}/${arg_NAME}" ${arg_OPTIONS}
    DEPENDS "${model}" fusec::compiler ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_library(${target} STATIC ${files})
  target_include_directories(${target} PUBLIC "${folder}")
  if(NOT WIN32) # whose C library has both
    target_link_libraries(${target} PUBLIC m)
    if(arg_THREADS GREATER 1)
      target_compile_options(${target} PRIVATE -pthread)
      target_link_libraries(${target} PUBLIC -pthread)
    endif()
  endif()
endfunction()
