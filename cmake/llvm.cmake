# Gives the JIT LLVM's headers and the name of a shared library, which is opened and not linked.

# Sets LLVM_MAJOR, LLVM_HEADERS and LLVM_LIBRARY.
# -DLLVM_CONFIG=/usr/bin/llvm-config-19 picks a version.
function(find_llvm)
  set(names llvm-config)
  foreach(version RANGE 22 14 -1)
    list(APPEND names llvm-config-${version})
  endforeach()
  find_program(LLVM_CONFIG NAMES ${names} DOC "The llvm-config of the LLVM for the JIT")
  execute_process(COMMAND ${LLVM_CONFIG} --version --includedir --link-shared --libfiles
    OUTPUT_VARIABLE answers RESULT_VARIABLE failed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failed)
    string(REPLACE "\n" ";" answers "${answers}")
    list(POP_FRONT answers version headers library)
  endif()
  if(failed OR version VERSION_LESS 14 OR NOT EXISTS "${headers}/llvm-c/LLJIT.h")
    message(STATUS "No JIT: it needs the headers and shared library of LLVM 14 or later")
    return()
  endif()
  # The link that llvm-config names is in the development package; its target is not.
  get_filename_component(library ${library} REALPATH)
  # This machine's headers serve any processor, but its library does not.
  if(FUSEC_LLVM_LIBRARY)
    set(library ${FUSEC_LLVM_LIBRARY})
  elseif(CMAKE_CROSSCOMPILING AND APPLE)
    set(library libLLVM.dylib)
  elseif(CMAKE_CROSSCOMPILING)
    get_filename_component(library ${library} NAME)
  endif()
  message(STATUS "JIT: LLVM ${version}, ${library}")
  string(REGEX MATCH "[0-9]+" major ${version})
  set(LLVM_MAJOR ${major} PARENT_SCOPE)
  set(LLVM_HEADERS ${headers} PARENT_SCOPE)
  set(LLVM_LIBRARY ${library} PARENT_SCOPE)
endfunction()

# For a wheel: the target fusec_llvm, with only what the JIT calls, for this architecture alone.
function(add_private_llvm)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles orcjit passes irreader native
    OUTPUT_VARIABLE archives RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(WARNING "LLVM's static libraries are missing, so this wheel will need ${LLVM_LIBRARY}")
    return()
  endif()
  execute_process(COMMAND ${LLVM_CONFIG} --link-static --system-libs OUTPUT_VARIABLE others)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  separate_arguments(others UNIX_COMMAND "${others}")

  set(list ${PROJECT_SOURCE_DIR}/codegen/llvm/library.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(READ ${list} text)
  string(REGEX MATCHALL "  X\\([A-Za-z0-9]+" functions "${text}")
  list(TRANSFORM functions REPLACE "  X\\(" LLVM)
  foreach(part TargetInfo Target TargetMC AsmPrinter)
    list(APPEND functions LLVMInitializeX86${part} LLVMInitializeAArch64${part})
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/llvm.map CONTENT "{ global: ${functions}; local: *; };\n")
  file(CONFIGURE OUTPUT ${generated}/llvm.c CONTENT "typedef int all_code_is_in_the_archives;\n")
  list(TRANSFORM functions PREPEND LINKER:-u,)

  add_library(fusec_llvm MODULE ${generated}/llvm.c)
  target_link_options(fusec_llvm PRIVATE ${functions}
    LINKER:--version-script=${generated}/llvm.map,--gc-sections,--as-needed,--no-undefined)
  target_link_libraries(fusec_llvm PRIVATE ${archives} ${others} -l:libstdc++.so.6 Threads::Threads)
  set(LLVM_LIBRARY libfusec_llvm.so PARENT_SCOPE)
endfunction()

function(use_llvm target)
  if(SKBUILD)
    add_private_llvm()
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_HEADERS})
  target_compile_definitions(${target}
    PUBLIC FUSEC_HAVE_LLVM PRIVATE FUSEC_LLVM_LIBRARY="${LLVM_LIBRARY}")
endfunction()
