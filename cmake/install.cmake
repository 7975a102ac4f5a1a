# The libraries that users link, and what `cmake --install` puts in place. Both libraries are made
# from fusec_core, whose symbols are hidden but for those of fusec.h.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(CONFIGURE OUTPUT ${generated}/empty.c CONTENT "typedef int all_code_is_in_fusec_core;\n")
add_library(fusec_shared SHARED ${generated}/empty.c)
target_link_libraries(fusec_shared
  PRIVATE -Wl,--whole-archive fusec_core -Wl,--no-whole-archive)
set_target_properties(fusec_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME fusec)

# As one object, so that the hidden symbols can be made local and cannot clash with a user's.
add_custom_command(OUTPUT ${generated}/fusec.o
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:fusec_core> -o ${generated}/fusec.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${generated}/fusec.o
  DEPENDS fusec_core VERBATIM)
add_library(fusec_static STATIC ${generated}/fusec.o)
set(dependencies ${YAML_LIBRARIES} ${PROTOBUF_C_LIBRARIES} pthread m ${CMAKE_DL_LIBS})
target_link_libraries(fusec_static INTERFACE ${dependencies})
set_target_properties(fusec_static PROPERTIES LINKER_LANGUAGE C EXPORT_NAME static)

set_target_properties(fusec_shared fusec_static PROPERTIES OUTPUT_NAME fusec)
set_target_properties(fusec PROPERTIES EXPORT_NAME compiler)
install(TARGETS fusec fusec_shared fusec_static EXPORT fusec
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES driver/fusec.h runtime/fusec_pool.h TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/fusec)
write_basic_package_version_file(${generated}/fusec-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(EXPORT fusec NAMESPACE fusec:: FILE fusec-targets.cmake DESTINATION ${package})
install(FILES cmake/fusec-config.cmake ${generated}/fusec-config-version.cmake
  DESTINATION ${package})

# Paths are relative to the file itself, so that `cmake --install --prefix` works.
file(RELATIVE_PATH to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN dependencies " -l" private_libraries)
configure_file(cmake/fusec.pc.in ${generated}/fusec.pc @ONLY)
install(FILES ${generated}/fusec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
