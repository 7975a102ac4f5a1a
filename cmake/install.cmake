# The libraries that users link, and what `cmake --install` puts in place. Both libraries are made
# from fusec_core, whose symbols are hidden but for those of fusec.h.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(fusec_shared SHARED $<TARGET_OBJECTS:fusec_core>)
target_link_libraries(fusec_shared PRIVATE fusec_core)
set_target_properties(fusec_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME fusec)

# As one object, so that the hidden symbols can be made local and cannot clash with a user's.
if(NOT APPLE) # whose linker does that by itself
  set(make_local COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${generated}/fusec.o)
endif()
set(objects $<TARGET_OBJECTS:fusec_core>)
add_custom_command(OUTPUT ${generated}/fusec.o
  COMMAND ${CMAKE_LINKER} -r ${objects} -o ${generated}/fusec.o
  ${make_local}
  DEPENDS fusec_core COMMAND_EXPAND_LISTS VERBATIM)
add_library(fusec_static STATIC ${generated}/fusec.o)
set(dependencies ${YAML_LIBRARIES} ${PROTOBUF_C_LIBRARIES} ${iconv} pthread m ${CMAKE_DL_LIBS})
target_link_libraries(fusec_static INTERFACE ${dependencies})
set_target_properties(fusec_static PROPERTIES LINKER_LANGUAGE C EXPORT_NAME static)

set_target_properties(fusec_shared fusec_static PROPERTIES OUTPUT_NAME fusec)
set_target_properties(fusec PROPERTIES EXPORT_NAME compiler)
install(TARGETS fusec EXPORT fusec-compiler)
install(TARGETS fusec_shared fusec_static EXPORT fusec-libraries
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES driver/fusec.h runtime/fusec_pool.h TYPE INCLUDE)

# Every toolchain looks in lib/, but only its own in lib64/ or lib/x86_64-linux-gnu/.
set(package lib/cmake/fusec)
write_basic_package_version_file(${generated}/fusec-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(cmake/fusec-config.cmake.in ${generated}/fusec-config.cmake @ONLY)
install(EXPORT fusec-compiler NAMESPACE fusec:: DESTINATION ${package})
install(EXPORT fusec-libraries NAMESPACE fusec:: DESTINATION ${package})
install(FILES ${generated}/fusec-config.cmake ${generated}/fusec-config-version.cmake
  cmake/add_model.cmake DESTINATION ${package})
install(FILES cmake/toolchain_target.c.in RENAME toolchain_target.c DESTINATION ${package})

# Paths are relative to the file itself, so that `cmake --install --prefix` works.
file(RELATIVE_PATH to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN dependencies " -l" private_libraries)
configure_file(cmake/fusec.pc.in ${generated}/fusec.pc @ONLY)
install(FILES ${generated}/fusec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
