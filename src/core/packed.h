/* Packed lanes of any type, held in a `vb`. Only CPUs with AVX2 have more than u8. Sums and differences
 * saturate, and are for types of up to 16 bits. With a NaN first, min and max give the second argument. */
#ifndef RN_CORE_PACKED_H
#define RN_CORE_PACKED_H

#include "core/typed.h"

#if LANES > 4
#include "core/cpu/packed.h"
#else
#define BY_PACKED_INTEGER(type, name, ...)           \
    {                                                \
        [[maybe_unused]] const rn_type name = RN_U8; \
        __VA_ARGS__;                                 \
    }
#define splat_packed(value, type) splat_bytes((uint8_t)(value))
#define max_packed(a, b, type) max_bytes(a, b)
#define min_packed(a, b, type) min_bytes(a, b)
#define add_packed(a, b, type) add_bytes(a, b)
#define subtract_packed(a, b, type) subtract_bytes(a, b)
#define pick_packed(a, b, yes, no, type) pick_bytes(a, b, yes, no)
#endif

#endif
