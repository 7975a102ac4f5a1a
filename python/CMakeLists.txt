# The extension module, and what goes into a wheel with it.
Python_add_library(fusec_python MODULE native.c native_calls.c native_maps.c native_streams.c
  native_strings.c)
target_link_libraries(fusec_python PRIVATE fusec_core)
target_link_options(fusec_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/fusec)
set_target_properties(fusec_python PROPERTIES
  OUTPUT_NAME _native.abi3 LIBRARY_OUTPUT_DIRECTORY ${package})

# With these links, PYTHONPATH=build/python imports the package as it is being edited.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fusec/*.py)
foreach(module IN LISTS modules)
  get_filename_component(folder ${CMAKE_CURRENT_BINARY_DIR}/${module} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
    SYMBOLIC)
endforeach()

if(SKBUILD)
  set(binaries fusec fusec_python)
  if(TARGET fusec_llvm)
    list(APPEND binaries fusec_llvm)
  endif()
  set_target_properties(${binaries} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${binaries} DESTINATION fusec) # backend/ adds the libraries they link
  include(${PROJECT_SOURCE_DIR}/cmake/licences.cmake)
  install_licences()
  install(FILES fusec_command.py DESTINATION .)
endif()
