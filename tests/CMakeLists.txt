pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB test_sources CONFIGURE_DEPENDS *.c)
add_executable(rensha-tests ${test_sources})
set_target_properties(rensha-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(rensha-tests PRIVATE . $<TARGET_PROPERTY:drivers,INCLUDE_DIRECTORIES>)
target_compile_definitions(rensha-tests PRIVATE $<TARGET_PROPERTY:drivers,COMPILE_DEFINITIONS>)
target_compile_definitions(rensha-tests PRIVATE RN_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(rensha-tests PRIVATE rensha-static PkgConfig::CMOCKA)

if(RENSHA_IO)
  file(GLOB file_tests CONFIGURE_DEPENDS files/*.c)
  target_sources(rensha-tests PRIVATE ${file_tests})
  target_link_libraries(rensha-tests PRIVATE rensha-io-static)
  add_dependencies(rensha-tests cli)
endif()

if(TARGET rensha-train)
  file(GLOB train_tests CONFIGURE_DEPENDS train/*.c)
  target_sources(rensha-tests PRIVATE ${train_tests})
  target_link_libraries(rensha-tests PRIVATE rensha-train)
endif()

add_test(NAME rensha-tests COMMAND rensha-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
