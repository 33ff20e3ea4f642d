/* Reading pyramids and flows in kernels. A field is a view of f32 pixels in scratch, with a level's pitch. */
#ifndef RN_FLOW_PLANES_LANES_H
#define RN_FLOW_PLANES_LANES_H

#include "core/team.h"
#include "flow/planes.h"
#include "image/point_lanes.h"

/* From the frames' units to grey levels of a usual photo of 8 bits, in which all thresholds are stated. With
 * a blank frame it is 0, and nothing moves. */
enum { USUAL_CONTRAST = 200 };

INLINE float gain_of(const float *one, const float *other) {
    return rn_fmin(*one, *other) > 0 ? USUAL_CONTRAST / rn_fmax(*one, *other) : 0;
}

INLINE float pair_gain(const rn_flow_pair *pair) { return gain_of(pair->contrast[0], pair->contrast[1]); }

/* Gives a tile of a stack its level, and its place there. */
INLINE rn_flow_level unstack(const rn_flow_stack *stack, int tile_height, rn_tile *tile) {
    int level = stack->first_level;
    for (int rows; tile->y >= (rows = rn_stacked_rows(stack, level, tile_height)); level++) tile->y -= rows;
    tile->x -= stack->margin, tile->y -= stack->margin;
    return stack->levels.at[level];
}

/* A record is n adjacent floats for each lane, in scratch. */
INLINE void load_record(const float *p, int n, vf *v) {
#ifdef __CUDACC__
    if (n == 2) {
        const float2 two = *(const float2 *)p;
        v[0] = two.x, v[1] = two.y;
    } else if (n == 4) {
        load_run(p, RN_F32, n, v);
    } else {
        TIMES(i, n) v[i] = p[i];
    }
#else
    load_whole_pixels(p, RN_F32, n, v);
#endif
}

/* Asks for the records some rows on: a tile's rows are too short for a CPU to foresee that. */
INLINE void prefetch_records(const float *p, int n, int rows, ptrdiff_t pitch) {
    TIMES(line, (n * LANES + 15) / 16) prefetch(p, (rows * pitch * n + 16 * line) * (ptrdiff_t)sizeof *p);
}

/* The n floats from p[index] on. */
INLINE void gather_floats(const float *p, vi index, int n, vf *v) {
#ifdef __CUDACC__
    TIMES(i, n) v[i] = __ldg(p + index + i);
#else
    int at[LANES];
    vi words[12];
    store_ints(at, index * (int)sizeof *p);
    gather_words((const uint8_t *)p, at, sizeof *p, n, words);
    TIMES(i, n) v[i] = bits_float(words[i]);
#endif
}

INLINE void gather_record(const float *p, vi record, vf v[4]) {
#ifdef __CUDACC__
    const float4 four = __ldg((const float4 *)p + record);
    v[0] = four.x, v[1] = four.y, v[2] = four.z, v[3] = four.w;
#else
    gather_floats(p, record * 4, 4, v);
#endif
}

/* A field has the flow, and perhaps a change of brightness. */
#define BY_UNKNOWNS(channels, name, ...)                                         \
    switch (channels) {                                                          \
    default: AS_CONSTANT(2, name, __VA_ARGS__) AS_CONSTANT(3, name, __VA_ARGS__) \
    }

INLINE float *field_at(const rn_view *field, int channels, int x, int y) {
    return (float *)rn_view_row(field, y, 0) + x * channels;
}

/* For columns that do not fall from lane to lane, and rise by at most 1. The edge repeats. */
INLINE void load_field(const rn_view *field, int channels, vi column, int row, vf *v) {
    const vi inside = iclamp(column, 0, field->width - 1);
    load_record(field_at(field, channels, first(inside), rn_clamp(row, 0, field->height - 1)), channels, v);
    TIMES(c, channels) v[c] = permute(v[c], inside - first(inside));
}

INLINE point load_flow(const rn_view *field, vi column, int row) {
    vf v[2];
    load_field(field, 2, column, row, v);
    return make_point(v[0], v[1]);
}

/* `to` may be the caller's array. */
INLINE void store_flow(const rn_view *to, int x, int y, int count, point flow) {
    const vf v[] = {flow.x, flow.y};
    store_pixels(field_at(to, 2, x, y), RN_F32, 2, count, v);
}

/* Where a pixel goes along an axis. Splitting the motion alone keeps its precision in a large frame. */
INLINE between moved_by(vi pixel, vf motion) {
    between at;
    at.index = (vi)(split_whole(motion, &at.fraction) - WHOLE_BIAS + (vu)pixel);
    return at;
}

INLINE vm is_within(vi index, int side) { return (vu)index < (unsigned)side; }

/* Whether a pixel, and the place that it moves to, are clear of the edges of an axis. What is derived near
 * them has seen the edge repeated, but a small level needs all its pixels. The slack is for rounding. */
INLINE vm stays_clear(vi pixel, vf motion, int side) {
    const float middle = (float)(side - 1) / 2, reach = middle - (float)rn_min(side / 16, 2) + 0.05f;
    const vf own = to_float(pixel) - middle;
    return vmax(vabs(own), vabs(own + motion)) < reach;
}

INLINE vm is_comparable(const rn_flow_pair *pair, int x, int y, point flow) {
    return stays_clear(lane_index(x), flow.x, pair->width) & stays_clear(isplat(y), flow.y, pair->height);
}

/* The index of a pixel, or of the nearest that is at most `reach` outside. */
INLINE vi index_near(const rn_flow_pair *pair, vi x, vi y, int reach) {
    return iclamp(y, -reach, pair->height - 1 + reach) * pair->pitch +
           iclamp(x, -reach, pair->width - 1 + reach);
}

/* The second frame between its pixels, where its edge repeats. */
INLINE vf sample_second(const rn_flow_pair *pair, between x, between y) {
    const vi index = index_near(pair, x.index, y.index, 2);
    vf v[4];
    gather_floats(pair->second, index, 2, v);
    gather_floats(pair->second + pair->pitch, index, 2, v + 2);
    return bilinear(v, x.fraction, y.fraction);
}

/* Twice the slope of a plane, by central differences. */
INLINE point differences_at(const float *p, int pitch) {
    return make_point(load(p + 1) - load(p - 1), load(p + pitch) - load(p - pitch));
}

#endif
