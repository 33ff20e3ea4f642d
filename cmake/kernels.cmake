# Finds the targets that kernels are compiled for, and defines compile_kernels.

set(cpu_targets baseline)
if(RENSHA_AVX AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND cpu_targets avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mf16c -mtune=haswell)
  set(flags_avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c -mtune=skylake-avx512)
  target_compile_definitions(drivers PRIVATE RN_HAVE_X86)
endif()

# src/AREA/cuda/*.c are built only with CUDA, and the absent.c among them only without.
file(GLOB cuda_drivers CONFIGURE_DEPENDS src/*/cuda/*.c)
file(GLOB stand_ins CONFIGURE_DEPENDS src/*/cuda/absent.c)
list(FILTER cuda_drivers EXCLUDE REGEX "(/absent|_kernel)\\.c$")

if(RENSHA_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    find_package(CUDAToolkit 12) # an older one is as good as none
  endif()
endif()
if(RENSHA_CUDA AND CUDAToolkit_FOUND)
  if(DEFINED ENV{CUDAARCHS}) # which CMake itself reads only in an empty folder
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "")
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    if(CUDAToolkit_VERSION VERSION_LESS 12.8)
      set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90a-real 90-virtual)
    else()
      set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90a-real 100-real 120)
    endif()
  endif()
  enable_language(CUDA)
  set(with_cuda ON)
  target_sources(drivers PRIVATE ${cuda_drivers})
  target_compile_definitions(drivers PRIVATE RN_HAVE_CUDA)
  target_include_directories(drivers SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND system_libraries CUDA::cudart_static)
else()
  message(STATUS "Building without CUDA")
  target_sources(drivers PRIVATE ${stand_ins})
endif()

# A kernel in a cuda/ folder is only for the GPU, and one in a cpu/ folder only for AVX2 and up.
function(kernels_for target result)
  if(NOT target STREQUAL cuda)
    list(FILTER ARGN EXCLUDE REGEX "/cuda/[^/]*$")
  endif()
  if(NOT target MATCHES avx)
    list(FILTER ARGN EXCLUDE REGEX "/cpu/[^/]*$")
  endif()
  set(${result} ${ARGN} PARENT_SCOPE)
endfunction()

# Compiles the given files once for each target, and sets the variable NAME to the objects.
function(compile_kernels name)
  set(made)
  foreach(target ${cpu_targets})
    kernels_for(${target} chosen ${ARGN})
    add_library(${name}-${target} OBJECT ${chosen})
    target_compile_definitions(${name}-${target} PRIVATE RN_TARGET_${target})
    target_compile_options(${name}-${target} PRIVATE -ffp-contract=fast -fno-math-errno ${flags_${target}})
    list(APPEND made $<TARGET_OBJECTS:${name}-${target}>)
  endforeach()

  if(with_cuda)
    add_library(${name}-cuda OBJECT)
    # nvcc tells the language by the extension, so each kernel file gets a one-line .cu that includes it.
    kernels_for(cuda chosen ${ARGN})
    foreach(kernel ${chosen})
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${kernel})
      file(CONFIGURE OUTPUT cuda/${path}u CONTENT "#include \"${path}\"\n")
      target_sources(${name}-cuda PRIVATE ${PROJECT_BINARY_DIR}/cuda/${path}u)
    endforeach()
    set_target_properties(${name}-cuda PROPERTIES CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY None)
    # Without exceptions or guarded statics, the launch stubs need no C++ library.
    target_compile_options(${name}-cuda PRIVATE -ftz=true -prec-div=false -prec-sqrt=false
                           -Xcompiler=-fno-exceptions,-fno-threadsafe-statics)
    # Kernels are C, whose constants are enumerations; C++ frowns on arithmetic with those.
    target_compile_options(${name}-cuda PRIVATE
                           -Xcompiler=-Wno-deprecated-enum-enum-conversion,-Wno-deprecated-enum-float-conversion)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      target_compile_options(${name}-cuda PRIVATE --compress-mode=size)
    endif()
    list(APPEND made $<TARGET_OBJECTS:${name}-cuda>)
  endif()
  set(${name} ${made} PARENT_SCOPE)
endfunction()
