# The libraries, shared and static. The command is static, so that it can be copied anywhere.

# Builds libNAME.so as NAME and libNAME.a as NAME-static.
function(add_libraries name)
  add_library(${name} SHARED ${ARGN})
  add_library(${name}-static STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  set_target_properties(${name} ${name}-static PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
endfunction()

add_libraries(rensha ${core_objects})
target_link_libraries(rensha PRIVATE ${system_libraries})
target_link_libraries(rensha-static PUBLIC ${system_libraries})

if(RENSHA_IO)
  add_libraries(rensha-io $<TARGET_OBJECTS:io>)
  target_link_libraries(rensha-io PUBLIC rensha PRIVATE PkgConfig::CODECS m)
  target_link_libraries(rensha-io-static PUBLIC rensha-static PkgConfig::CODECS)
  target_link_libraries(cli PRIVATE rensha-io-static)
endif()

# The trainer uses the other libraries' insides, so it is only static.
if(train_objects)
  add_library(rensha-train STATIC ${train_objects})
  set_target_properties(rensha-train PROPERTIES LINKER_LANGUAGE C)
  target_compile_definitions(rensha-train INTERFACE RN_HAVE_TRAIN)
  target_link_libraries(rensha-train PUBLIC rensha-io-static)
  target_link_libraries(cli PRIVATE rensha-train)
endif()
