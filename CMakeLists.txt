cmake_minimum_required(VERSION 4.4)
project(rensha VERSION 0.1.0 LANGUAGES C)

set(least_GNU 16)
set(least_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "Rensha needs GCC ${least_GNU} or Clang ${least_Clang}, and ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_VERSION}. Set CC to a newer one, and build in an empty folder.")
endif()

option(RENSHA_CUDA "Build the CUDA back end if nvcc is found" ON)
option(RENSHA_AVX "On x86-64, build the kernels for AVX2 and AVX-512 too" ON)
option(RENSHA_IO "Build librensha-io and the command, which need LibRaw and the codecs" ON)
option(RENSHA_TRAIN "Build librensha-train and the train command, which need librensha-io" ON)
option(RENSHA_PYTHON "Build the Python package into BUILD/python, which needs librensha-io" OFF)
option(RENSHA_TESTS "Build the tests, which need cmocka" ON)
option(RENSHA_WERROR "Treat warnings as errors" OFF)
set(RENSHA_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(RENSHA_SANITIZE_BASELINE "Let them check the baseline kernels too" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RENSHA_WERROR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_GNU_SOURCE RN_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wvla;-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fopenmp-simd>") # only the pragma; it needs no runtime
if(RENSHA_SANITIZE)
  set(sanitized "$<AND:$<COMPILE_LANGUAGE:C>,$<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>>")
  add_compile_options("$<${sanitized}:-g1;-fsanitize=${RENSHA_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${RENSHA_SANITIZE})
endif()
add_link_options(LINKER:--as-needed) # CMake adds the C++ library wherever there is CUDA, and nothing uses it
include_directories(include src)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# A new file is picked up by its place and name: src/AREA/*_kernel.c is a kernel, any other a driver.
file(GLOB drivers CONFIGURE_DEPENDS src/*/*.c src/core/cpu/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/*/*_kernel.c src/*/*/*_kernel.c)
file(GLOB io_sources CONFIGURE_DEPENDS src/io/*.c)
file(GLOB train_sources CONFIGURE_DEPENDS src/train/*.c)
file(GLOB train_kernel_sources CONFIGURE_DEPENDS src/train/*_kernel.c)
list(REMOVE_ITEM drivers ${kernel_sources} ${io_sources} ${train_sources})
list(REMOVE_ITEM kernel_sources ${train_sources})
list(REMOVE_ITEM train_sources ${train_kernel_sources})

if(RENSHA_SANITIZE) # inlined for every type and instrumented, these would take minutes each to compile
  file(GLOB typed_kernels src/image/*_kernel.c)
  set_source_files_properties(${typed_kernels} PROPERTIES COMPILE_OPTIONS "$<${sanitized}:-O1;-Dalways_inline=unused>")
endif()

add_library(drivers OBJECT ${drivers})
set(system_libraries Threads::Threads m ${CMAKE_DL_LIBS})
include(cmake/kernels.cmake)
include(cmake/models.cmake)
compile_kernels(kernels ${kernel_sources})
set(core_objects $<TARGET_OBJECTS:drivers> ${kernels})

if(RENSHA_IO)
  pkg_check_modules(CODECS IMPORTED_TARGET libraw_r>=0.20 libtiff-4>=4.5 libpng libjpeg lcms2 jansson zlib libdeflate)
  find_library(CSV_LIBRARY csv) # it has no pkg-config file
  if(NOT CODECS_FOUND OR NOT CSV_LIBRARY)
    message(FATAL_ERROR "Rensha needs the development files of LibRaw, libtiff, libpng, libjpeg-turbo, Little CMS, "
                        "Jansson, zlib, libdeflate and libcsv. On Debian and Ubuntu:\n  apt install libraw-dev libtiff-dev "
                        "libpng-dev libjpeg-dev liblcms2-dev libjansson-dev zlib1g-dev libdeflate-dev libcsv-dev")
  endif()
  target_link_libraries(PkgConfig::CODECS INTERFACE ${CSV_LIBRARY})
  set_property(TARGET PkgConfig::CODECS PROPERTY INTERFACE_LINK_OPTIONS "") # for LibRaw's -fopenmp, Clang would want libomp
  add_library(io OBJECT ${io_sources})
  target_link_libraries(io PRIVATE PkgConfig::CODECS)

  file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
  list(FILTER cli_sources EXCLUDE REGEX "/train\\.c$")
  add_executable(cli ${cli_sources})
  set_target_properties(cli PROPERTIES OUTPUT_NAME rensha)

  if(RENSHA_TRAIN)
    add_library(train OBJECT ${train_sources})
    target_compile_definitions(train PRIVATE $<TARGET_PROPERTY:drivers,COMPILE_DEFINITIONS>)
    target_link_libraries(train PRIVATE PkgConfig::CODECS)
    compile_kernels(train-kernels ${train_kernel_sources})
    set(train_objects $<TARGET_OBJECTS:train> ${train-kernels})
    target_sources(cli PRIVATE cli/train.c)
    target_compile_definitions(cli PRIVATE RN_HAVE_TRAIN)
  endif()
  target_link_libraries(cli PRIVATE PkgConfig::CODECS m)
endif()

include(cmake/manual.cmake)
if(SKBUILD) # pip is building
  include(cmake/wheel.cmake)
  return()
endif()

include(cmake/libraries.cmake)
include(cmake/install.cmake)

if(RENSHA_IO)
  foreach(example demo thumbnail register motion)
    add_executable(${example} examples/${example}.c)
    target_link_libraries(${example} PRIVATE rensha-io)
  endforeach()
endif()

if(RENSHA_PYTHON)
  add_subdirectory(python)
endif()

add_executable(bench-net bench/net.c)
target_compile_definitions(bench-net PRIVATE $<TARGET_PROPERTY:drivers,COMPILE_DEFINITIONS>)
target_link_libraries(bench-net PRIVATE rensha-static)

if(RENSHA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
