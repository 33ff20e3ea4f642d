find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# The package is also put together in the build folder: PYTHONPATH=BUILD/python imports it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/rensha)

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(rensha-python MODULE ${sources})
target_compile_definitions(rensha-python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(rensha-python PRIVATE rensha-io Python::Module)
set_target_properties(rensha-python PROPERTIES
  OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rensha rensha/*.py rensha/*.pyi rensha/py.typed)
foreach(module IN LISTS modules)
  add_custom_command(OUTPUT ${package}/${module} DEPENDS rensha/${module}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/rensha/${module} ${package}/${module})
  list(APPEND copies ${package}/${module})
endforeach()
add_custom_target(rensha-python-modules DEPENDS ${copies})
add_dependencies(rensha-python rensha-python-modules)
