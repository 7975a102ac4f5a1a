# Gives the JIT LLVM's headers and the path of its shared library, which is opened and not linked.
# -DLLVM_CONFIG=/usr/bin/llvm-config-19 picks a version.
function(use_llvm target)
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
  message(STATUS "JIT: LLVM ${version}, ${library}")
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  target_compile_definitions(${target}
    PUBLIC FUSEC_HAVE_LLVM PRIVATE FUSEC_LLVM_LIBRARY="${library}")
endfunction()
