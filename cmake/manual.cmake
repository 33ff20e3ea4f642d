# Installs the manual page and the completion under this folder. The command sets its own page, so a cross
# build has one only with an emulator.
function(install_manual share)
  install(FILES cli/completion.bash DESTINATION ${share}/bash-completion/completions RENAME rensha)
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    return()
  endif()
  add_custom_command(OUTPUT rensha.1 COMMAND cli --manual > rensha.1 DEPENDS cli)
  add_custom_target(manual ALL DEPENDS rensha.1)
  install(FILES ${PROJECT_BINARY_DIR}/rensha.1 DESTINATION ${share}/man/man1)
endfunction()
