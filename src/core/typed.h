/* The lane vocabulary for arrays of any element type. Types and counts of channels or vectors should be
 * constants where these are inlined. Stores round to nearest, ties to even, and saturate; NaN gives 0.
 *
 * One        load_one, store_one: an element of any type, as a double; load_float for those a float holds.
 * Runs       load_run, store_run: n vectors of adjacent elements, where runs_are_plain. n is 1 or RUN. The
 *            _some_ forms take any address, and stop after `count` elements.
 * Pixels     load_pixels, store_pixels: `count` interleaved pixels, one a lane, as a vector for each channel.
 *            A GPU's warp stores together: 32 adjacent pixels, with counts that may be 0 or less.
 *            store_whole_pixels has no tests, and needs pixels_are_plain.
 *            load_padded_pixels gives the bytes of u8 pixels in a word each: a vector, or on a GPU a run.
 * Words      gather_words reads n words for each lane from any byte offset, and up to WORD_SLACK bytes more.
 *            element_of picks from them, and dot_bytes weighs two of their bytes by a pair of s16.
 *            dot_byte_runs does that for two plain runs of u8 in an image.
 * Tables     permute_many takes lanes from several vectors. copy_aligned reads scratch 16 bytes at a time.
 * Loops      FOR_ITEMS, FOR_TURNS, FOR_AREA: FOR_EACH, FOR_LANES, FOR_TILE for small sizes that vary.
 * Strips     FOR_STRIPS(x, length, n) takes n vectors at a time, at x, x + SPREAD ...: a GPU needs several
 *            loads in flight. LANE(v, i) in EACH_LANE(i) is one lane, for work that no vector does. */
#ifndef RN_CORE_TYPED_H
#define RN_CORE_TYPED_H

#include "core/lanes.h"
#include "core/types.h"

enum { RUN = 4, WORD_SLACK = 8 };

#ifdef __CUDACC__
#include "core/cuda/pixels.h"
#include "core/cuda/typed.h"
#else
#include "core/cpu/pixels.h"
#include "core/cpu/typed.h"
#endif

#define TIMES(i, n) \
    UNROLL          \
    for (int i = 0, i##_end = (n); i < i##_end; i++)

/* Runs a statement with `name` a constant that equals the value. */
#define AS_CONSTANT(value, name, ...) \
    case value: {                     \
        enum { name = value };        \
        __VA_ARGS__;                  \
    } break;
#define BY_CHANNELS(channels, name, ...)  \
    switch (channels) {                   \
    default:                              \
        AS_CONSTANT(1, name, __VA_ARGS__) \
        AS_CONSTANT(2, name, __VA_ARGS__) \
        AS_CONSTANT(3, name, __VA_ARGS__) \
        AS_CONSTANT(4, name, __VA_ARGS__) \
    }
#define BY_ELEMENT_BYTES(bytes, name, ...) \
    switch (bytes) {                       \
    default:                               \
        AS_CONSTANT(1, name, __VA_ARGS__)  \
        AS_CONSTANT(2, name, __VA_ARGS__)  \
        AS_CONSTANT(4, name, __VA_ARGS__)  \
        AS_CONSTANT(8, name, __VA_ARGS__)  \
    }
#define AS_TYPE(value, name, ...)   \
    case value: {                   \
        const rn_type name = value; \
        __VA_ARGS__;                \
    } break;
#define PIXEL_TYPE_CASES(name, ...)        \
    default:                               \
        AS_TYPE(RN_U8, name, __VA_ARGS__)  \
        AS_TYPE(RN_U16, name, __VA_ARGS__) \
        AS_TYPE(RN_S16, name, __VA_ARGS__) \
        AS_TYPE(RN_F16, name, __VA_ARGS__) \
        AS_TYPE(RN_F32, name, __VA_ARGS__)
#define BY_PIXEL_TYPE(type, name, ...) \
    switch (type) { PIXEL_TYPE_CASES(name, __VA_ARGS__) }
#define BY_NARROW_TYPE(type, name, ...) \
    switch (type) { PIXEL_TYPE_CASES(name, __VA_ARGS__) AS_TYPE(RN_S8, name, __VA_ARGS__) }

/* A kernel for each pixel type and count of channels, which its body has as `type` and `channels`. */
#define KERNEL_BY_SHAPE(name, tile_width, tile_height)                                          \
    INLINE void name##_tile(const name##_args *a, rn_tile tile, rn_type type, int channels);    \
    RN_EACH_SHAPE(SHAPE_FUNCTION, name, tile_width, tile_height)                                \
    KERNEL_LIST(name)[RN_SHAPES] = {RN_EACH_SHAPE(SHAPE_ENTRY, name, tile_width, tile_height)}; \
    INLINE void name##_tile(const name##_args *a, rn_tile tile, rn_type type, int channels)

/* Asks early for the run that is `ahead` bytes on. Any address will do. */
INLINE void prefetch_run(const void *p, rn_type type, ptrdiff_t ahead) {
    TIMES(line, (RUN * LANES * rn_element_bytes(type) + 63) / 64) prefetch(p, ahead + 64 * line);
}

/* The pixel that an element of an interleaved row is in, also outside the row. */
INLINE int pixel_of(int element, int channels, int *channel) {
    int pixel;
    BY_CHANNELS(channels, C, pixel = (element + (C << 28)) / C - (1 << 28))
    *channel = element - pixel * channels;
    return pixel;
}

INLINE float load_float(const void *p, rn_type type) {
    switch (type) {
    case RN_U8: return *(const uint8_t *)p;
    case RN_S8: return *(const int8_t *)p;
    case RN_U16: return *(const uint16_t *)p;
    case RN_S16: return *(const int16_t *)p;
    case RN_F16: return LANE(from_half(isplat(*(const uint16_t *)p)), 0);
    default: return *(const float *)p;
    }
}

INLINE double load_one(const void *p, rn_type type) {
    return type == RN_F64   ? *(const double *)p
           : type == RN_S32 ? *(const int32_t *)p
                            : (double)load_float(p, type);
}

INLINE void store_one(void *p, rn_type type, double value) {
    value = rn_saturate(value, type);
    switch (type) {
    case RN_U8:
    case RN_S8: *(uint8_t *)p = (uint8_t)(int)value; break;
    case RN_U16:
    case RN_S16: *(uint16_t *)p = (uint16_t)(int)value; break;
    case RN_S32: *(int32_t *)p = (int32_t)value; break;
    case RN_F16: *(uint16_t *)p = (uint16_t)first(to_half(splat((float)value))); break;
    case RN_F32: *(float *)p = (float)value; break;
    default: *(double *)p = value; break;
    }
}

/* Copies `count` aligned elements of a constant size. */
INLINE void copy_elements(void *to, const void *from, int bytes, int count) {
#ifdef __CUDACC__
    TIMES(i, count) {
        if (bytes == 1) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
        if (bytes == 2) ((uint16_t *)to)[i] = ((const uint16_t *)from)[i];
        if (bytes == 4) ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
        if (bytes == 8) ((uint64_t *)to)[i] = ((const uint64_t *)from)[i];
    }
#else
    memcpy(to, from, (size_t)bytes * (size_t)count);
#endif
}

#endif
