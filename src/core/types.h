/* Facts about element types, for drivers and kernels. */
#ifndef RN_CORE_TYPES_H
#define RN_CORE_TYPES_H

#include <math.h>

#include "core/kernel.h"
#include "rensha/core.h"

RN_INLINE int rn_element_bytes(rn_type type) {
    return type == RN_U8 || type == RN_S8 ? 1 : type == RN_F32 || type == RN_S32 ? 4 : type == RN_F64 ? 8 : 2;
}

RN_INLINE bool rn_is_float(rn_type type) { return type == RN_F16 || type == RN_F32 || type == RN_F64; }

/* Whether a float cannot hold every value. */
RN_INLINE bool rn_is_wide(rn_type type) { return type == RN_S32 || type == RN_F64; }

RN_INLINE double rn_greatest(rn_type type) {
    switch (type) {
    case RN_U8: return UINT8_MAX;
    case RN_S8: return INT8_MAX;
    case RN_U16: return UINT16_MAX;
    case RN_S16: return INT16_MAX;
    case RN_S32: return INT32_MAX;
    default: return INFINITY;
    }
}

RN_INLINE double rn_least(rn_type type) {
    return type == RN_U8 || type == RN_U16 ? 0 : -1 - rn_greatest(type);
}

/* The value that an integer type would store; any value of a floating one. */
RN_INLINE double rn_saturate(double value, rn_type type) {
    if (rn_is_float(type)) return value;
    const double least = rn_least(type), greatest = rn_greatest(type), magic = 0x1.8p52;
    return ((value > greatest ? greatest
             : value >= least ? value
             : value < least  ? least
                              : 0) +
            magic) -
           magic;
}

/* The pixel types with each count of channels: see KERNEL_BY_SHAPE. */
enum { RN_SHAPES = 20 };
#define RN_EACH_COUNT(DO, type, ...) \
    DO(type, 1, __VA_ARGS__) DO(type, 2, __VA_ARGS__) DO(type, 3, __VA_ARGS__) DO(type, 4, __VA_ARGS__)
#define RN_EACH_SHAPE(DO, ...)             \
    RN_EACH_COUNT(DO, RN_U8, __VA_ARGS__)  \
    RN_EACH_COUNT(DO, RN_U16, __VA_ARGS__) \
    RN_EACH_COUNT(DO, RN_F32, __VA_ARGS__) \
    RN_EACH_COUNT(DO, RN_S16, __VA_ARGS__) \
    RN_EACH_COUNT(DO, RN_F16, __VA_ARGS__)

RN_INLINE int rn_shape_index(rn_type type, int channels) {
    return (type == RN_S16 ? 3 : type == RN_F16 ? 4 : (int)type) * 4 + channels - 1;
}

#define RN_DECLARE_BY_SHAPE(name)                                                           \
    RN_EXTERN const rn_kernel rn_##name##_baseline[RN_SHAPES], rn_##name##_avx2[RN_SHAPES], \
        rn_##name##_avx512[RN_SHAPES], rn_##name##_cuda[RN_SHAPES]

#define RN_SHAPED_KERNEL(context, name, type, channels)                              \
    ((const rn_kernel *)(const void *const[]){RN_KERNELS(name)}[(context)->target] + \
     rn_shape_index(type, channels))

/* For a kernel in a cuda/ folder. */
#ifdef RN_HAVE_CUDA
#define RN_CUDA_SHAPE(name, type, channels) (rn_##name##_cuda + rn_shape_index(type, channels))
#else
#define RN_CUDA_SHAPE(name, type, channels) NULL
#endif

#endif
