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

#endif
