# cmake --install: the headers, the shared libraries, the command, a CMake package and pkg-config files. Each
# finds the others by relative paths, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rensha)
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(install_library name description requires)
  install(TARGETS ${name} EXPORT rensha INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  file(CONFIGURE OUTPUT pkgconfig/${name}.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@headers_from_libraries@

Name: @name@
Description: @description@
Version: @PROJECT_VERSION@
Requires: @requires@
Cflags: -I${includedir}
Libs: -L${libdir} -l@name@
]])
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_library(rensha "Burst photography and image operations on CPUs and CUDA" "")
if(RENSHA_IO)
  set_target_properties(rensha-io PROPERTIES EXPORT_NAME io INSTALL_RPATH $ORIGIN)
  install_library(rensha-io "RAW files, pictures and tables for Rensha" "rensha = ${PROJECT_VERSION}")
  install(TARGETS cli)
  install_manual(${CMAKE_INSTALL_DATAROOTDIR})
endif()

install(DIRECTORY include/rensha TYPE INCLUDE PATTERN train.h EXCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT rensha NAMESPACE rensha:: FILE rensha-targets.cmake DESTINATION ${package_folder})
file(CONFIGURE OUTPUT package/rensha-config.cmake @ONLY CONTENT [[
include(${CMAKE_CURRENT_LIST_DIR}/rensha-targets.cmake)
]])
write_basic_package_version_file(package/rensha-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
