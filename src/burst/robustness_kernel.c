/* The squared difference between the aligned guides, over what noise, aliasing and a small error of alignment
 * would cause, is averaged over a few pixels and turned into a weight. The weight is smooth and follows no
 * tile. The guides cannot show whether the finest detail is aligned, so where motion is local and less sure,
 * the weight also falls with the harm that a slip would do there. One tile serves every frame of a batch, so
 * what depends on the reference alone is worked out once. */
#include "burst/robustness_kernel.h"

#include "burst/layers.h"
#include "burst/motion_lanes.h"

enum {
    THREADS = 256,
    HALO = 4, /* two for the mean, one for the worst, and even */
    SPAN_W = PER_DEVICE(136, 64),
    SPAN_H = PER_DEVICE(56, 32),
    TILE_W = SPAN_W - 2 * HALO,
    TILE_H = SPAN_H - 2 * HALO,
    PITCH = PADDED(SPAN_W / 2) * 2 + (LANES - 1) / 4 * 4,
    HALF_PITCH = PITCH / 2 + LANES - 1,
    NODE_COLUMNS = SPAN_W / RN_TILE + 2,
    NODE_ROWS = (SPAN_H + RN_TILE - 2) / RN_TILE + 2
};

/* Chosen on the training photos and on drawn fences. */
#define SLIP 0.1f      /* tolerated error of alignment, in a guide's pixels */
#define BEND 0.22f     /* tolerated part of the curvature */
#define FLICKER 0.025f /* tolerated change of brightness */
#define AGREES 1.8f    /* mean ratio up to which the weight is 1 */
#define DIFFERS 4.8f   /* and from which it is 0 */
#define CEILING 60.0f  /* of one pixel's ratio */

/* In a frame with two flows: */
#define LAYERED_CEILING 15.0f      /* lower, so that a boundary does not reject the pixels beside it */
#define FAVOUR 0.2f                /* by which the second flow's ratio must be the lower */
#define RATIO_STEP (DIFFERS / 250) /* that ratio is kept in a byte */
#define NO_SECOND 255.0f           /* which is this where there is no second flow */

/* Where motion is local, a weight is divided by 1 + doubt x harm. Harm is a squared error, over that of the
 * reference developed alone: its noise, and what demosaicing leaves even without any. */
#define LEFT_PER_SIGNAL 5.0f /* the latter, in a guide's units */
#define LEFT_IN_BLACK 2000.0f
#define CURVED 0.15f       /* harm for each unit of tolerated curvature */
#define ALIASED 0.6f       /* and of aliasing */
#define FENCE 0.45f        /* aliasing also counts squared: where it is strong, it misleads the flow */
#define RIPPLED 0.02f      /* as does a ripple */
#define EDGE 3.0f          /* squared curvature over squared slope, up to which there is no ripple */
#define HARM_STEP 0.0625f  /* the root of harm is kept in a byte */
#define HALF_DOUBT 0.25f   /* the flow's squared second difference, in sensor pixels, at a doubt of a half */
#define LAYERED_DOUBT 0.6f /* the least doubt where there is a second flow */
#define UNEXCUSED 0.35f    /* there, the part of a tolerated difference that counts as harm too */
#define BY_CHANCE 1.5f     /* beyond this much, which noise reaches */

typedef struct stage {
    float luma[SPAN_H][PITCH], luma_scale[SPAN_H][PITCH]; /* the reference, and 1 / the tolerated square */
    float colour[RN_COLOURS][SPAN_H / 2][HALF_PITCH], colour_scale[SPAN_H / 2][HALF_PITCH];
    float flow[2][NODE_ROWS][PITCH]; /* one frame's, interpolated across, in pixels of level 0 */
    float colour_ratio[SPAN_H / 2][HALF_PITCH], one[SPAN_H][PITCH], two[SPAN_H][PITCH];
    uint8_t second[TILE_H][PITCH]; /* the ratio along the second flow, in RATIO_STEP */
    uint8_t harm[TILE_H][PITCH];
    float doubt[NODE_ROWS][PADDED(NODE_COLUMNS) + LANES]; /* at one frame's nodes */
} stage;

/* The span's corner at level 0, the first row of flow nodes that it needs, and the tile's first column. */
typedef struct place {
    int left, top, first_node, first_column;
} place;

/* The squared errors that a slip along the slope and interpolating the curvature may cause. Detail as fine as
 * a guide's pixels shows in one frame and not in the next; its curvature excuses that too. */
typedef struct sampling {
    vf slope, curvature;
} sampling;

INLINE sampling sampling_error(const uint16_t *plane, const rn_level *level, int x, int y, vf here) {
    sampling error = {splat(0.0f), splat(0.0f)};
    UNROLL
    for (int down = 0; down < 2; down++) {
        const vf before = read_guide(plane, level, x - !down, y - down),
                 after = read_guide(plane, level, x + !down, y + down);
        error.slope += square((after - before) * (SLIP / 2));
        error.curvature += square((before + after - here * 2.0f) * BEND);
    }
    return error;
}

INLINE vf error_alone(const weigh_args *a, vf luma) {
    return variance_at(a->luma_noise, luma) + vmax(luma - RN_LUMA_ZERO, 0.0f) * LEFT_PER_SIGNAL +
           LEFT_IN_BLACK;
}

INLINE const uint16_t *colour_plane(const weigh_args *a, const rn_guides *guides, int c) {
    return guides->colour + (ptrdiff_t)c * a->coarse.height * a->coarse.pitch;
}

/* The two measures of red against blue differ by just the detail that the mosaic aliases. */
INLINE vf aliasing_squared(const weigh_args *a, int x, int y) {
    vf sum = splat(0.0f);
    for (int i = 0; i < 9; i++)
        sum +=
            square(read_guide(colour_plane(a, &a->reference, 1), &a->coarse, x + i % 3 - 1, y + i / 3 - 1) -
                   read_guide(colour_plane(a, &a->reference, 2), &a->coarse, x + i % 3 - 1, y + i / 3 - 1));
    return sum * (1.0f / 9);
}

/* The power of a ripple from one pixel to the next, along both axes. Unlike an edge, it has much curvature
 * and little slope. The guide has kept only a trace of such detail, and cannot tell which way it moves. */
INLINE vf ripple(const float *luma) {
    vf sum = splat(0.0f);
    UNROLL
    for (int down = 0; down < 2; down++) {
        const int step = down ? PITCH : 1;
        vf along = splat(0.0f);
        UNROLL
        for (int i = -1; i <= 1; i++) {
            const vf before = load(luma + (i - 1) * step), after = load(luma + (i + 1) * step);
            along += square(before + after - load(luma + i * step) * 2.0f) - square(after - before) * EDGE;
        }
        sum += vmax(along, 0.0f);
    }
    return sum;
}

INLINE void study_reference(const weigh_args *a, stage *s, place at) {
    FOR_TILE(x, y, SPAN_W / 2, SPAN_H / 2)
        store(&s->colour_ratio[y][x], aliasing_squared(a, at.left / 2 + x, at.top / 2 + y));
    SYNC();
    FOR_TILE(x, y, 2 * PADDED(SPAN_W / 2), SPAN_H) {
        const vf here = read_guide(a->reference.luma, &a->fine, at.left + x, at.top + y);
        const sampling error = sampling_error(a->reference.luma, &a->fine, at.left + x, at.top + y, here);
        const vf sampled = error.slope + error.curvature;
        const vf noise = variance_at(a->luma_noise, here), flicker = square((here - RN_LUMA_ZERO) * FLICKER);
        const vf aliasing = vmax(look_up(s->colour_ratio[y / 2], lane_index(x) >> 1) - noise * 0.5f, 0.0f);
        store(&s->luma[y][x], here);
        store(&s->luma_scale[y][x], 1.0f / (noise * 2.0f + sampled + aliasing * 0.1f + flicker));
        store(&s->one[y][x], noise * 1.2f + aliasing * 2.0f + sampled * 0.4f + flicker);
        const vf scale = 1.0f / error_alone(a, here), aliased = aliasing * scale;
        store(&s->two[y][x], error.curvature * scale * CURVED + aliased * ALIASED + square(aliased * FENCE));
    }
    SYNC();
    FOR_TILE(x, y, TILE_W, TILE_H) {
        vf sum = splat(0.0f);
        UNROLL
        for (int i = 0; i < 9; i++) sum += load(&s->two[y + HALO - 1 + i / 3][x + HALO - 1 + i % 3]);
        const float *luma = &s->luma[y + HALO][x + HALO];
        const vf harm = sum * (1.0f / 9) + square(ripple(luma) * RIPPLED / error_alone(a, load(luma)));
        store_u8(&s->harm[y][x], vmin(vsqrt(harm) * (1 / HARM_STEP), 255.0f));
    }
    FOR_TILE(x, y, SPAN_W / 2, SPAN_H / 2) {
        vf sampled = splat(0.0f);
        UNROLL
        for (int c = 0; c < RN_COLOURS; c++) {
            const uint16_t *plane = colour_plane(a, &a->reference, c);
            const vf here = read_guide(plane, &a->coarse, at.left / 2 + x, at.top / 2 + y);
            const sampling error = sampling_error(plane, &a->coarse, at.left / 2 + x, at.top / 2 + y, here);
            sampled += error.slope + error.curvature;
            store(&s->colour[c][y][x], here);
        }
        const vf tolerated =
            (load_evens(&s->one[2 * y][2 * x]) + load_evens(&s->one[2 * y + 1][2 * x + 1])) * 0.5f;
        store(&s->colour_scale[y][x], 1.0f / (tolerated + sampled * 0.5f));
    }
}

INLINE between node_row(const weigh_args *a, int y) {
    return locate_node(splat(2.0f * (float)rn_clamp(y, 0, a->fine.height - 1) + 0.5f), a->layout.nodes_y);
}

INLINE between node_column(const weigh_args *a, int x) {
    return locate_node(lane_position(x) * 2.0f + 0.5f, a->layout.nodes_x);
}

/* Where pixels of the span, at level 0 or 1, are in the frame whose flow is staged. */
INLINE void follow(const weigh_args *a, const stage *s, place at, int level, int x, int y, between *across,
                   between *down) {
    const rn_level *size = level ? &a->coarse : &a->fine;
    const between nodes = node_row(a, at.top + (y << level));
    const int row = first(nodes.index) - at.first_node;
    vf shift[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float *above = &s->flow[i][row][x << level], *below = above + PITCH;
        shift[i] = level ? mix(load_evens(above), load_evens(below), nodes.fraction) * 0.5f
                         : mix(load(above), load(below), nodes.fraction);
    }
    const vf column = to_float(iclamp(lane_index(at.left / (1 << level) + x), 0, size->width - 1));
    *across = locate(column + shift[0], size->width);
    *down = locate((float)rn_clamp(at.top / (1 << level) + y, 0, size->height - 1) + shift[1], size->height);
}

/* 1 / the tolerated square, for a frame of any exposure. */
INLINE vf tolerance(const rn_guides *guides, vf scale, vf luma) {
    if (!guides->uneven) return scale;
    const vf light = vmax(luma - RN_LUMA_ZERO, 0.0f);
    return scale /
           (1.0f + scale * ((light * guides->excuse[2] + guides->excuse[1]) * light + guides->excuse[0]));
}

/* Leaves in s->one the local mean of the ratio along a flow, two pixels in from the span's corner. */
INLINE void compare(const weigh_args *a, stage *s, place at, const rn_guides *guides, const float *flow,
                    float ceiling) {
    FOR_TILE(x, i, 2 * PADDED(SPAN_W / 2), 2 * NODE_ROWS) {
        const vf column = to_float(iclamp(lane_index(at.left + x), 0, a->fine.width - 1));
        const int row = rn_min(at.first_node + i / 2, a->layout.nodes_y - 1);
        store(&s->flow[i % 2][i / 2][x], flow_across(flow, &a->layout, i % 2, row,
                                                     locate_node(column * 2.0f + 0.5f, a->layout.nodes_x)) *
                                             0.5f);
    }
    SYNC();
    FOR_TILE(x, y, SPAN_W / 2, SPAN_H / 2) {
        between across, down;
        follow(a, s, at, 1, x, y, &across, &down);
        vf difference[RN_COLOURS];
        UNROLL
        for (int c = 0; c < RN_COLOURS; c++)
            difference[c] = square(
                interpolate_u16(colour_plane(a, guides, c), a->coarse.pitch, a->coarse.height, across, down) -
                load(&s->colour[c][y][x]));
        store(&s->colour_ratio[y][x],
              (difference[0] + vmin(difference[1], difference[2])) *
                  tolerance(guides, load(&s->colour_scale[y][x]), load_evens(&s->luma[2 * y][2 * x])));
    }
    SYNC();
    FOR_TILE(x, y, SPAN_W, SPAN_H) {
        between across, down;
        follow(a, s, at, 0, x, y, &across, &down);
        const vf there = interpolate_u16(guides->luma, a->fine.pitch, a->fine.height, across, down);
        const vf here = load(&s->luma[y][x]);
        const vf ratio = vmax(square(there - here) * tolerance(guides, load(&s->luma_scale[y][x]), here),
                              look_up(s->colour_ratio[y / 2], lane_index(x) >> 1));
        const vm outside = beyond(across, down) > 1.0f;
        store(&s->one[y][x], pick(outside, DIFFERS, vmin(ratio, ceiling)));
    }
    SYNC();
    FOR_TILE(x, y, SPAN_W, SPAN_H - 4) {
        const float *p = &s->one[y][x];
        store(&s->two[y][x], load(p) + load(p + 4 * PITCH) +
                                 (load(p + PITCH) + load(p + 2 * PITCH) + load(p + 3 * PITCH)) * 2.0f);
    }
    SYNC();
    FOR_TILE(x, y, SPAN_W - 4, SPAN_H - 4) {
        const float *p = &s->two[y][x];
        const vf mean =
            (load(p) + load(p + 4) + (load(p + 1) + load(p + 2) + load(p + 3)) * 2.0f) * (1.0f / 64);
        store(&s->one[y][x], mean);
    }
    SYNC();
}

/* The worst mean round a pixel of the tile: a margin against motion that no flow follows. */
INLINE vf worst_ratio(const stage *s, int x, int y) {
    vf worst = splat(0.0f);
    UNROLL
    for (int i = 0; i < 9; i++) worst = vmax(worst, load(&s->one[y + 1 + i / 3][x + 1 + i % 3]));
    return worst;
}

/* Whether a second flow has any node in the span. */
INLINE bool reaches(const weigh_args *a, place at, const float *flow) {
    vf found = splat(0.0f);
    FOR_TILE(x, y, NODE_COLUMNS, NODE_ROWS) {
        const int row = rn_min(at.first_node + y, a->layout.nodes_y - 1);
        const vi column = imin(lane_index((at.left + RN_TILE / 2) / RN_TILE + x), a->layout.nodes_x - 1);
        found += pick((look_up(flow + row * a->layout.pitch, column) < RN_NO_FLOW / 2) &
                          (lane_index(x) < NODE_COLUMNS),
                      1.0f, 0.0f);
    }
    return team_sum(found) > 0;
}

/* Notes what compare has found along the second flow. */
INLINE void keep_second(const weigh_args *a, stage *s, place at) {
    FOR_TILE(x, y, TILE_W, TILE_H) {
        between across, down;
        follow(a, s, at, 0, x + HALO, y + HALO, &across, &down);
        store_u8(&s->second[y][x], pick(beyond(across, down) > 1.0f, NO_SECOND,
                                        vmin(load(&s->one[y + 2][x + 2]), DIFFERS) * (1 / RATIO_STEP)));
    }
    SYNC();
}

/* From 0 where a flow is as straight as the camera's own motion makes it, to 1 where it bends. */
INLINE void doubt_flow(const weigh_args *a, stage *s, place at, const float *flow) {
    const rn_flow_layout *layout = &a->layout;
    FOR_TILE(x, y, NODE_COLUMNS, NODE_ROWS) {
        const int row = rn_clamp(at.first_node + y, 1, layout->nodes_y - 2);
        const vi column = iclamp(lane_index(at.first_column + x), 1, layout->nodes_x - 2);
        vf bent = splat(0.0f);
        UNROLL
        for (int i = 0; i < 2; i++) {
            const float *p = flow + (ptrdiff_t)(i * layout->nodes_y + row) * layout->pitch;
            const vf twice = look_up(p, column) * 2.0f;
            bent += square(look_up(p, column - 1) + look_up(p, column + 1) - twice) +
                    square(look_up(p - layout->pitch, column) + look_up(p + layout->pitch, column) - twice);
        }
        store(&s->doubt[y][x], bent / (bent + HALF_DOUBT));
    }
}

INLINE vf doubt_at(const weigh_args *a, const stage *s, place at, int x, int y) {
    const between across = node_column(a, at.left + HALO + x), down = node_row(a, at.top + HALO + y);
    const vi column = across.index - at.first_column;
    vf doubt[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float *nodes = s->doubt[first(down.index) - at.first_node + i];
        doubt[i] = mix(look_up(nodes, column), look_up(nodes + 1, column), across.fraction);
    }
    return mix(doubt[0], doubt[1], down.fraction);
}

/* The harm in the difference that a ratio stands for. Near a moving object, what passes for a slip or for
 * flicker is as likely to be its rim or its ghost. */
INLINE vf unexcused(const weigh_args *a, const stage *s, int x, int y, vf ratio) {
    const vf alone = error_alone(a, load(&s->luma[y + HALO][x + HALO]));
    const vf seen = ratio / (load(&s->luma_scale[y + HALO][x + HALO]) * alone * 2.0f);
    return vmax(seen - BY_CHANCE, 0.0f) * UNEXCUSED;
}

typedef struct verdict {
    vf agreement, weight;
    vm second; /* whether along the second flow */
} verdict;

/* Once a frame has been compared along its flows. The fast quality has no doubt: its flows also bend where
 * nothing moves. */
INLINE verdict judge(const weigh_args *a, const stage *s, place at, int x, int y, bool doubts,
                     bool has_second) {
    const vf code = has_second ? load_u8(&s->second[y][x]) : splat(NO_SECOND), other = code * RATIO_STEP;
    const vm layered = code < NO_SECOND;
    /* Where both sides of a boundary are followed, a margin would only waste frames. */
    const vf own = pick(layered, load(&s->one[y + 2][x + 2]), worst_ratio(s, x, y));
    const vm second = other + FAVOUR < own;
    const vf ratio = pick(second, other, own);
    const vf agreement = square(vclamp((DIFFERS - ratio) * (1 / (DIFFERS - AGREES)), 0.0f, 1.0f));
    verdict v = {agreement, agreement, second};
    if (!doubts) return v;
    const vf doubt = vmax(doubt_at(a, s, at, x, y), pick(layered, LAYERED_DOUBT, 0.0f));
    vf risk = doubt * square(load_u8(&s->harm[y][x]) * HARM_STEP);
    if (has_second) risk += pick(layered, unexcused(a, s, x, y, ratio), 0.0f);
    v.weight = agreement / (1.0f + risk);
    return v;
}

KERNEL(weigh, TILE_W, TILE_H) {
    SCRATCH stage s;
    const int top = a->masks.top + tile.y, tiles_x = rn_ceil_div(a->fine.width, TILE_W);
    const int tiles = tiles_x * rn_ceil_div(a->masks.rows, TILE_H),
              part = tile.y / TILE_H * tiles_x + tile.x / TILE_W;
    const place at = {tile.x - HALO, top - HALO, first(node_row(a, top - HALO).index),
                      first(node_column(a, tile.x).index)};
    study_reference(a, &s, at);

    for (int frame = 0; frame < a->frames; frame++) {
        const bool is_reference = a->frame[frame].luma == a->reference.luma;
        const float *second_flow = a->second_flow[frame];
        const bool has_second = second_flow && reaches(a, at, second_flow);
        const float ceiling = second_flow ? LAYERED_CEILING : CEILING;
        if (second_flow) doubt_flow(a, &s, at, a->flow[frame]);
        for (int layer = has_second; layer >= 0 && !is_reference; layer--) {
            compare(a, &s, at, &a->frame[frame], layer ? second_flow : a->flow[frame], ceiling);
            if (layer) keep_second(a, &s, at);
        }
        uint8_t *mask = a->masks.data + frame * a->masks.plane + (ptrdiff_t)tile.y * a->masks.pitch + tile.x;
        vf sum = splat(0.0f);
        /* Unrolled, this loop would take twice the registers on a GPU. */
        FOR_TILE(x, y, TILE_W, rn_min(TILE_H, a->masks.rows - tile.y)) {
            if (tile.x + x >= a->fine.width) continue;
            verdict v = {splat(1.0f), splat(1.0f), splat(0.0f) > 0.0f};
            if (!is_reference) v = judge(a, &s, at, x, y, second_flow != NULL, has_second);
            store_u8(mask + y * a->masks.pitch + x,
                     second_flow ? mark_layer(v.weight, v.second) : v.weight * 255.0f);
            if (top + y >= a->count_from && top + y < a->count_to)
                sum += pick(lane_index(tile.x + x) < a->fine.width, v.agreement, 0.0f);
        }
        const float total = team_sum(sum);
        if (LEADER) a->parts[frame * tiles + part] = total;
    }
}
