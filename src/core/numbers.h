/* Lanes of float, or of double if a kernel file first defines WIDE_NUMBERS, so that one text serves s32 and
 * f64 too. vn has NUMBERS lanes, and PARTS of them make LANES. Only wide numbers load and store wide types.
 */
#ifndef RN_CORE_NUMBERS_H
#define RN_CORE_NUMBERS_H

#include "core/typed.h"

#ifdef WIDE_NUMBERS
typedef double number;
#define NUMBERS_NAME(name) name##_wide
#define BY_NUMBER_TYPE(type, name, ...)                                       \
    switch (type) {                                                           \
        PIXEL_TYPE_CASES(name, __VA_ARGS__)                                   \
        AS_TYPE(RN_S8, name, __VA_ARGS__)                                     \
        AS_TYPE(RN_S32, name, __VA_ARGS__) AS_TYPE(RN_F64, name, __VA_ARGS__) \
    }
#else
typedef float number;
#define NUMBERS_NAME(name) name
#define BY_NUMBER_TYPE BY_NARROW_TYPE
#endif

/* Defines the kernel `name`, or name_wide. */
#define NUMBERS_KERNEL(name, tile_width, tile_height) \
    EXPANDED_KERNEL(NUMBERS_NAME(name), tile_width, tile_height)
#define EXPANDED_KERNEL(...) KERNEL(__VA_ARGS__)

#ifdef __CUDACC__
#include "core/cuda/numbers.h"
#else
#include "core/cpu/numbers.h"
#endif

#define n_splat(a) ((number)(a) - n_zero())

/* Runs of RUN vectors. With `plain` they are whole and runs_are_plain; otherwise they end after `count`. */
INLINE void load_numbers(const void *p, rn_type type, bool plain, int count, vn *v) {
#ifdef WIDE_NUMBERS
    TIMES(i, RUN)
        v[i] = load_wide((const char *)p + i * NUMBERS * rn_element_bytes(type), type,
                         plain ? NUMBERS : count - i * NUMBERS);
#else
    if (plain)
        load_run(p, type, RUN, v);
    else
        load_some_run(p, type, RUN, count, v);
#endif
}

INLINE void store_numbers(void *p, rn_type type, bool plain, int count, const vn *v) {
#ifdef WIDE_NUMBERS
    TIMES(i, RUN)
        store_wide((char *)p + i * NUMBERS * rn_element_bytes(type), type,
                   plain ? NUMBERS : count - i * NUMBERS, v[i]);
#else
    if (plain)
        store_run(p, type, RUN, v);
    else
        store_some_run(p, type, RUN, count, v);
#endif
}

/* As load_pixels. */
INLINE void load_number_pixels(const void *p, rn_type type, int channels, int count, vn (*v)[PARTS]) {
#ifdef WIDE_NUMBERS
    const int bytes = rn_element_bytes(type);
    if (channels == 1 && (rn_is_wide(type) || type == RN_F32)) {
        TIMES(k, PARTS) v[0][k] = load_wide((const char *)p + k * NUMBERS * bytes, type, count - k * NUMBERS);
        return;
    }
    if (LANES > 1 && type == RN_S32) { /* shuffled as the bits of floats */
        vf bits[4];
        load_pixels(p, RN_F32, channels, count, bits);
        TIMES(c, channels)
            TIMES(k, PARTS) v[c][k] = load_wide((const char *)&bits[c] + k * NUMBERS * bytes, type, NUMBERS);
        return;
    }
    if (rn_is_wide(type)) {
        TIMES(c, channels) {
            TIMES(k, PARTS) {
                vn part = n_zero();
                TIMES(i, NUMBERS)
                    if (k * NUMBERS + i < count)
                        LANE(part, i) =
                            load_one((const char *)p + ((k * NUMBERS + i) * channels + c) * bytes, type);
                v[c][k] = part;
            }
        }
        return;
    }
#endif
    vf narrow_pixels[4];
    load_pixels(p, type, channels, count, narrow_pixels);
    TIMES(c, channels) to_numbers(narrow_pixels[c], v[c]);
}

#endif
