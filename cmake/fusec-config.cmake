# What find_package(fusec) gives: the libraries fusec::fusec and fusec::static, the command
# fusec::compiler, and fusec_add_model.
include(${CMAKE_CURRENT_LIST_DIR}/fusec-targets.cmake)

# fusec_add_model(TARGET MODEL [NAME name] [THREADS n] [OPTIONS flag...] [DEPENDS file...])
#
# Makes TARGET a static library of the model, with the header NAME.h; NAME is TARGET by default.
# OPTIONS go to `fusec compile`, which runs in the current source folder, and again whenever the
# model or one of DEPENDS changes.
function(fusec_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;THREADS" "OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS OR "--threads" IN_LIST arg_OPTIONS)
    message(FATAL_ERROR
      "Expected fusec_add_model(TARGET MODEL [NAME name] [THREADS n] [OPTIONS ...] [DEPENDS ...])")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME ${target})
  endif()
  get_filename_component(model "${model}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(files "${folder}/${arg_NAME}.c" "${folder}/${arg_NAME}.h")
  set(libraries m)
  if(arg_THREADS GREATER 1)
    list(APPEND arg_OPTIONS --threads ${arg_THREADS})
    list(APPEND files "${folder}/fusec_pool.c" "${folder}/fusec_pool.h")
    list(APPEND libraries pthread)
  endif()
  add_custom_command(OUTPUT ${files}
    COMMAND fusec::compiler compile "${model}" -o "${folder}/${arg_NAME}" ${arg_OPTIONS}
    DEPENDS "${model}" fusec::compiler ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_library(${target} STATIC ${files})
  target_include_directories(${target} PUBLIC "${folder}")
  target_compile_options(${target} PRIVATE -O2) # a model is not what a debug build is debugging
  target_link_libraries(${target} PUBLIC ${libraries})
endfunction()
