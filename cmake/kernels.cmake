# Compiles every kernel once for each target, and adds the results to `objects`.

function(add_cpu_target name)
  add_library(kernels-${name} OBJECT ${kernels})
  target_compile_definitions(kernels-${name} PRIVATE RN_TARGET_${name})
  target_compile_options(kernels-${name} PRIVATE -ffp-contract=fast -fno-math-errno ${ARGN})
  set(objects ${objects} $<TARGET_OBJECTS:kernels-${name}> PARENT_SCOPE)
endfunction()

add_cpu_target(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_target(avx2 -mavx2 -mfma -mtune=haswell)
  add_cpu_target(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mtune=skylake-avx512)
  target_compile_definitions(drivers PRIVATE RN_HAVE_X86)
endif()

if(RENSHA_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT RENSHA_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Building without CUDA")
  target_sources(drivers PRIVATE src/core/cuda/absent.c)
  return()
endif()

find_package(CUDAToolkit 12 REQUIRED)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  if(CUDAToolkit_VERSION VERSION_LESS 12.8)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  else()
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
  endif()
endif()
enable_language(CUDA)

# nvcc tells the language by the extension, so each kernel file gets a one-line .cu that includes it.
foreach(kernel ${kernels})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${kernel})
  file(CONFIGURE OUTPUT cuda/${name}u CONTENT "#include \"${name}\"\n")
  list(APPEND cuda_kernels ${PROJECT_BINARY_DIR}/cuda/${name}u)
endforeach()
add_library(kernels-cuda OBJECT ${cuda_kernels})
set_target_properties(kernels-cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY None)
# Without exceptions or guarded statics, the launch stubs need no C++ library.
target_compile_options(kernels-cuda PRIVATE -ftz=true -prec-div=false -prec-sqrt=false
                       -Xcompiler=-fno-exceptions,-fno-threadsafe-statics)

target_sources(drivers PRIVATE src/core/cuda/backend.c)
target_compile_definitions(drivers PRIVATE RN_HAVE_CUDA)
target_include_directories(drivers SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
list(APPEND objects $<TARGET_OBJECTS:kernels-cuda>)
list(APPEND system_libraries CUDA::cudart_static)
