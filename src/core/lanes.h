/* The vocabulary that kernels are written in. docs/architecture.md explains the model.
 *
 * A kernel file sets `enum { THREADS = n }`, the size of the GPU team that shares a tile, and defines
 *
 *     KERNEL(name, tile_width, tile_height) { ... }    `a` points to its name_args; `tile` is an rn_tile
 *
 * Types      vf, vi: LANES floats or ints, with C's operators; scalars mix in. vm: a comparison's result.
 *            vb: BYTE_LANES packed u8.
 * Loops      FOR_TILE(x, y, w, h), FOR_LANES(x, n): x is the first lane's index; the last vector may pass
 *            the end. FOR_BYTES(x, y, w, h): the same in packed bytes. FOR_EACH(i, n): one item at a time.
 * Team       SCRATCH declares tile memory; SYNC() separates writing it from reading it. Code outside the
 *            loops runs in every thread alike; `if (LEADER)` picks one. team_sum and team_max reduce over
 *            all lanes, and must be reached by the whole team.
 * Memory     load, store, and their _u8, _u16 forms, which convert, round and saturate. gather reads
 *            p[index]. load_pairs and gather_pairs read two adjacent u16 as one int, the first low.
 *            gather_square reads the 2x2 u16 from an index, mirrored in the lanes that ask for it.
 *            permute(v, i) takes lane i of v, and first(i) is lane 0. store_zipped interleaves two.
 *            load_block and store_block move RN_BLOCK `stored` values for each lane: a network's channels.
 */
#ifndef RN_CORE_LANES_H
#define RN_CORE_LANES_H

#include <math.h>
#include <string.h>

#include "core/kernel.h"

#ifdef __CUDACC__
#include "core/cuda/block.h"
#include "core/cuda/bytes.h"
#include "core/cuda/lanes.h"
#else
#include "core/cpu/block.h"
#include "core/cpu/bytes.h"
#include "core/cpu/lanes.h"
#include "core/cpu/square.h"
#endif

/* Defines name_many, after the kernel itself, which must ignore tiles beyond its work. */
#define KERNEL_MANY(name, tile_width, tile_height) \
    KERNEL(name##_many, tile_width, tile_height) { name##_tile(&a->each[tile.z], tile); }

/* The room that a scratch row of n items needs for whole vectors. */
#define PADDED(n) (((n) + LANES - 1) / LANES * LANES)

/* These take scalars as well as lanes. */
#define vmin(a, b) min_lanes(splat(a), splat(b))
#define vmax(a, b) max_lanes(splat(a), splat(b))
#define vclamp(a, low, high) vmin(vmax(a, low), high)
#define pick(mask, a, b) pick_lanes(mask, splat(a), splat(b))
#define imin(a, b) imin_lanes(isplat(a), isplat(b))
#define imax(a, b) imax_lanes(isplat(a), isplat(b))
#define iclamp(a, low, high) imin(imax(a, low), high)
#define ipick(mask, a, b) ipick_lanes(mask, isplat(a), isplat(b))

INLINE vf square(vf a) { return a * a; }
INLINE vf mix(vf a, vf b, vf t) { return a + (b - a) * t; }
INLINE vf lane_position(int x) { return to_float(lane_index(x)); }
INLINE vf low_half(vi pair) { return to_float(pair & 0xffff); }
INLINE vf high_half(vi pair) { return to_float((pair >> 16) & 0xffff); }

/* i / period and i % period for i from 0 to 2^20, without an integer division, which vectors lack. */
INLINE vi divided_by(vi i, int period) { return to_int((to_float(i) + 0.5f) * (1 / (float)period)); }
INLINE vi remainder_of(vi i, int period) { return i - divided_by(i, period) * period; }

/* A position between two samples of a row. */
typedef struct between {
    vi index;    /* of the left one */
    vf fraction; /* 0 to 1, and beyond that outside the row */
} between;

/* For rows of 2 to 2^22 samples. Adding a large constant rounds, and leaves the integer in the low bits:
 * quicker than floor and a conversion on every target. */
INLINE between locate(vf position, int samples) {
    const float magic = 12582912.0f;
    const vf rounded = vclamp(position - 0.5f, 0.0f, (float)(samples - 2)) + magic;
    const between at = {float_bits(rounded) & 0x3fffff, position - (rounded - magic)};
    return at;
}

/* How far a position is outside its plane, in pixels; 0 or less inside. */
INLINE vf beyond(between x, between y) {
    return vmax(vabs(x.fraction - 0.5f), vabs(y.fraction - 0.5f)) - 0.5f;
}

/* The weight of sample 0 to 3, for a position `t` of the way from sample 1 to sample 2. */
INLINE vf keys_cubic(vf t, int sample, float a) {
    const vf far = sample < 2 ? 1.0f - t : t, both = t * (1.0f - t);
    return sample % 3 ? both * (far * (a + 2) - (a + 1)) + far : both * a * far;
}
INLINE vf catmull_rom(vf t, int sample) { return keys_cubic(t, sample, -0.5f); }

/* The same for the cubic B-spline. */
INLINE vf b_spline(vf t, int sample) {
    const vf near = sample < 2 ? t : 1.0f - t, far = 1.0f - near;
    return sample % 3 ? 2.0f / 3 + near * near * (near * 0.5f - 1.0f) : far * far * far * (1.0f / 6);
}

/* Between the corners of a square, which are in reading order. */
INLINE vf bilinear(const vf *corners, vf across, vf down) {
    return mix(mix(corners[0], corners[1], across), mix(corners[2], corners[3], across), down);
}

/* Bilinear interpolation in a plane of `rows` rows, whose edge repeats beyond it. */
INLINE vf interpolate_u16(const uint16_t *plane, int pitch, int rows, between x, between y) {
    const vm never = isplat(0) != 0;
    vf v[4];
    gather_square(plane, pitch, pitch * rows, y.index * pitch + x.index, never, never, v);
    return bilinear(v, vclamp(x.fraction, 0.0f, 1.0f), vclamp(y.fraction, 0.0f, 1.0f));
}

/* p[index], for indices that do not fall from lane to lane and span fewer than LANES: no gather on a CPU.
 * Reads a whole vector from the first index. */
INLINE vf look_up(const float *p, vi index) { return permute(load(p + first(index)), index - first(index)); }
INLINE vf look_up_u8(const uint8_t *p, vi index) {
    return permute(load_u8(p + first(index)), index - first(index));
}

/* Pairs x, x + 1 ... of a row that has `pairs` of them; the first and last repeat beyond its ends. */
INLINE vi load_pairs_clamped(const uint16_t *row, int x, int pairs) {
    if (LANES > 1 && x >= 0 && x + LANES <= pairs) return load_pairs(row + 2 * (ptrdiff_t)x);
    return gather_pairs(row, iclamp(lane_index(x), 0, pairs - 1) * 2);
}

#endif
