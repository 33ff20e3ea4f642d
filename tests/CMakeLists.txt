pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB test_sources CONFIGURE_DEPENDS *.c)
add_executable(rensha-tests ${test_sources})
set_target_properties(rensha-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(rensha-tests PRIVATE . $<TARGET_PROPERTY:drivers,INCLUDE_DIRECTORIES>)
target_compile_definitions(rensha-tests PRIVATE $<TARGET_PROPERTY:drivers,COMPILE_DEFINITIONS>)
target_compile_definitions(rensha-tests PRIVATE RN_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(rensha-tests PRIVATE rensha-static PkgConfig::CMOCKA)
foreach(name malloc calloc realloc strdup strndup asprintf vasprintf posix_memalign free
             cudaMalloc cudaMallocHost cudaFree cudaFreeHost) # for faults.c
  target_link_options(rensha-tests PRIVATE LINKER:--wrap=${name})
endforeach()

if(RENSHA_IO)
  file(GLOB file_tests CONFIGURE_DEPENDS files/*.c)
  target_sources(rensha-tests PRIVATE ${file_tests})
  target_link_libraries(rensha-tests PRIVATE rensha-io-static)
  add_dependencies(rensha-tests cli)
endif()

# Only the code that reads files is instrumented.
if(RENSHA_IO AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  add_executable(rensha-fuzz EXCLUDE_FROM_ALL fuzz/fuzz.c files/formats.c ${io_sources})
  set_target_properties(rensha-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(rensha-fuzz PRIVATE .)
  target_compile_options(rensha-fuzz PRIVATE -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(rensha-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(rensha-fuzz PRIVATE rensha-static PkgConfig::CODECS)
endif()

if(TARGET rensha-train)
  file(GLOB train_tests CONFIGURE_DEPENDS train/*.c)
  target_sources(rensha-tests PRIVATE ${train_tests})
  target_link_libraries(rensha-tests PRIVATE rensha-train)
endif()

add_test(NAME rensha-tests COMMAND rensha-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
