/* A tile is compared with the frame as the flow warps it, not merely shifted, so it does not matter where in
 * the tile its detail lies. Pixels that disagree, as across a boundary of motion, lose their say. */
#include "burst/survey_kernel.h"

enum { THREADS = 32, T = RN_TILE, HALF = T / 2 };

#include "burst/survey_lanes.h"

#define SLIP 0.28f   /* the error of alignment that is expected, in pixels of level 0 */
#define OUTLIER 8.0f /* the squared error, over the expected one, that keeps a quarter of its say */

#define GRAIN 0.27f    /* the noise of a slope, over that of a difference between frames, in variance */
#define OVERSHOOT 1.3f /* large errors lose say, and neighbours hold a node back, so steps fall short */

/* The reference. Each thread reads back only what it stored. */
typedef struct stage {
    float luma[T][T], slope_x[T][T], slope_y[T][T], precision[T][T], strictness[T][T];
} stage;

INLINE void study_reference(const survey_args *a, stage *s, rn_tile tile) {
    const rn_level *level = &a->level;
    FOR_TILE(x, half, T, 2) {
        for (int y = half * HALF; y < (half + 1) * HALF; y++) {
            const int column = tile.x * T + x, row = tile.y * T + y;
            const vf here = read_guide(a->reference, level, column, row);
            const point slope = make_point((read_guide(a->reference, level, column + 1, row) -
                                            read_guide(a->reference, level, column - 1, row)) *
                                               0.5f,
                                           (read_guide(a->reference, level, column, row + 1) -
                                            read_guide(a->reference, level, column, row - 1)) *
                                               0.5f);
            const vf noise = variance_at(a->noise, here) * 2.0f;
            const vm inside = (lane_index(column) < level->width) & (isplat(row) < level->height);
            store(&s->luma[y][x], here);
            store(&s->slope_x[y][x], slope.x);
            store(&s->slope_y[y][x], slope.y);
            store(&s->precision[y][x], pick(inside, 1.0f / noise, 0.0f));
            store(&s->strictness[y][x], (1 / OUTLIER) / (noise + dot(slope, slope) * (SLIP * SLIP)));
        }
    }
}

INLINE estimate measure(const survey_args *a, const stage *s, rn_tile tile, const uint16_t *luma,
                        const float *flow) {
    const rn_level *level = &a->level;
    equations e = {0};
    FOR_TILE(x, half, T, 2) {
        const vf column = lane_position(tile.x * T + x);
        const point above = flow_row(flow, &a->layout, tile.y + half, column * 2.0f + 0.5f),
                    below = flow_row(flow, &a->layout, tile.y + half + 1, column * 2.0f + 0.5f);
        vf there[HALF];
        UNROLL
        for (int i = 0; i < HALF; i++) {
            const int y = half * HALF + i;
            const vf t = splat(((float)(i + HALF - half * HALF) + 0.5f) / T);
            const between across = locate(column + mix(above.x, below.x, t) * 0.5f, level->width),
                          down = locate((float)(tile.y * T + y) + mix(above.y, below.y, t) * 0.5f,
                                        level->height);
            there[i] = pick(beyond(across, down) > 0.0f, -1e9f,
                            interpolate_u16(luma, level->pitch, level->height, across, down));
        }
        UNROLL
        for (int i = 0; i < HALF; i++) {
            const int y = half * HALF + i;
            const vf error = load(&s->luma[y][x]) - there[i];
            const vf belief = square(1.0f / (1.0f + square(error) * load(&s->strictness[y][x])));
            add_pixel(&e, make_point(load(&s->slope_x[y][x]), load(&s->slope_y[y][x])), error,
                      belief * load(&s->precision[y][x]));
            e.inliers += belief;
        }
    }
    estimate step = solve_step(&e, T * T, GRAIN);
    step.x *= OVERSHOOT, step.y *= OVERSHOOT;
    return step;
}

KERNEL(survey, 1, 1) {
    SCRATCH stage s;
    study_reference(a, &s, tile);
    for (int i = 0; i < a->frames; i++) {
        for (int layer = 0; layer < RN_LAYERS; layer++) {
            const float *flow = a->frame[i].flow[layer];
            estimate step = {0};
            if (has_flow(flow, &a->layout, tile)) step = measure(a, &s, tile, a->luma[i], flow);
            store_step(&a->frame[i], layer, &a->level, &a->layout, tile, step);
        }
    }
}
