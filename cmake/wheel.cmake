# What pip installs beside the Python files. One shared library holds everything, so that the module and the
# command share one copy of the kernels, and the trainer still reaches the insides of the others.

add_library(rensha-io SHARED ${core_objects} $<TARGET_OBJECTS:io> ${train_objects})
add_library(rensha ALIAS rensha-io)
set_target_properties(rensha-io PROPERTIES OUTPUT_NAME rensha LINKER_LANGUAGE C)
target_link_libraries(rensha-io PRIVATE PkgConfig::CODECS ${system_libraries})
target_link_libraries(cli PRIVATE rensha-io)
foreach(target rensha-io cli)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
endforeach()
add_subdirectory(python)

# The codecs may lie outside the system's folders, as in a Conda environment.
set_target_properties(rensha-io cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(rensha-python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS rensha-io DESTINATION rensha/lib)
install(TARGETS cli DESTINATION rensha/bin)
install(TARGETS rensha-python DESTINATION rensha)
install(FILES cli/_rensha_command.py DESTINATION .)
install_manual(${SKBUILD_DATA_DIR}/share)
