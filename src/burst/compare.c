/* Compares frames by the means of their blocks: how much brighter one is, and whether it shows the same
 * scene. Before frames are placed, blocks are paired by rank. The ends of a bracket share little with the
 * reference, so each frame is compared with the nearest exposure that is already known. */
#include <math.h>
#include <string.h>

#include "burst/merge.h"
#include "core/median.h"

enum { LEAST_BLOCKS = 8, LEAST_EDGES = 12, ROUNDS = 6 };

#define ONE_STEP 1.25f      /* frames within this factor need no guess, and are compared with the reference */
#define STATED_HOLDS 1.4f   /* the factor within which ranks confirm what the frames state */
#define LEAST_CHANGE 0.008f /* aliasing alone can change a mean by nearly this much */
#define MOST_RATIO 65536.0f
#define SAME_SCENE 0.4f /* the part of the edges that agree; in unrelated pictures a fifth do */
#define UNTOLD 0.6f     /* that part where other exposure hides the edges, or a wrong place does */
#define SAME_LIGHT 0.6f /* or the part of the blocks that do */

typedef struct view {
    const rn_swatch *blocks;
    float top;         /* the peak from which a block may have clipped */
    rn_variance noise; /* of a block's mean */
} view;

typedef struct ratio {
    float value, error; /* both 0 if too few blocks tell */
} ratio;

/* A robust line through zero. Each block's scatter grows with the root of its light. */
static ratio fit_ratio(const float *from, const float *to, int count) {
    float sum_from = 0, sum_to = 0, scale[RN_BLOCKS];
    for (int i = 0; i < count; i++) sum_from += from[i], sum_to += to[i];
    if (count < LEAST_BLOCKS || !(sum_from > 0 && sum_to > 0)) return (ratio){0};
    for (int i = 0; i < count; i++) scale[i] = 1 / (fabsf(from[i]) + 0.1f * sum_from / (float)count);
    float value = sum_to / sum_from, spread = INFINITY, evidence = 0;
    for (int round = 0; round < ROUNDS; round++) {
        float pull = 0, squares = 0, trusted = 0;
        const float strictness = 1 / (6 * spread + 1e-20f);
        evidence = 0;
#pragma omp simd reduction(+ : pull, squares, trusted, evidence)
        for (int i = 0; i < count; i++) {
            const float error = to[i] - value * from[i], square = error * error * scale[i],
                        doubt = 1 + square * strictness, trust = 1 / (doubt * doubt);
            pull += trust * scale[i] * from[i] * error, evidence += trust * scale[i] * from[i] * from[i];
            squares += trust * square, trusted += trust;
        }
        if (!(evidence > 0)) return (ratio){0};
        value += pull / evidence, spread = squares / trusted;
    }
    if (!(value > 1 / MOST_RATIO && value < MOST_RATIO)) return (ratio){0};
    return (ratio){value, sqrtf(2 * spread / evidence)};
}

static bool is_usable(const view *v, int block) { return v->blocks[block].peak < v->top; }

static ratio ratio_by_place(const view *anchor, const view *own) {
    float from[RN_BLOCKS], to[RN_BLOCKS];
    int count = 0;
    for (int i = 0; i < RN_BLOCKS; i++)
        if (is_usable(anchor, i) && is_usable(own, i))
            from[count] = anchor->blocks[i].mean, to[count++] = own->blocks[i].mean;
    return fit_ratio(from, to, count);
}

static ratio ratio_by_rank(const view *anchor, const view *own) {
    float from[RN_BLOCKS], to[RN_BLOCKS];
    for (int i = 0; i < RN_BLOCKS; i++) from[i] = anchor->blocks[i].mean, to[i] = own->blocks[i].mean;
    rn_sort_floats(from, RN_BLOCKS), rn_sort_floats(to, RN_BLOCKS);
    int count = 0;
    while (count < RN_BLOCKS && from[count] < anchor->top / 2 && to[count] < own->top / 2) count++;
    return fit_ratio(from, to, count);
}

static float stated_ratio(const rn_member *anchor, const rn_member *own) {
    return anchor->exposure && own->exposure ? own->exposure / anchor->exposure : 0;
}

static float factor_between(float one, float other) { return fmaxf(one / other, other / one); }

static float guess_ratio(const rn_member *anchor, const rn_member *own, const view *views) {
    const float stated = stated_ratio(anchor, own), expected = stated ? stated : 1;
    if (factor_between(own->light / anchor->light, expected) < ONE_STEP) return expected;
    const float ranked = ratio_by_rank(&views[0], &views[1]).value;
    return ranked && factor_between(ranked, expected) > (stated ? STATED_HOLDS : ONE_STEP) ? ranked
                                                                                           : expected;
}

/* The step from one block to the next, and the least that is more than noise or a slip. */
static float step_at(const view *v, int block, int next, float *least) {
    const float one = v->blocks[block].mean, other = v->blocks[next].mean,
                level = fmaxf((one + other) / 2, 0);
    *least = 7 * sqrtf(v->noise.a * level + v->noise.b) + 0.08f * level;
    return other - one;
}

/* In a smooth scene the edges are mostly those of what moves, but the rest keeps its light closely. */
static bool has_the_same_light(const view *anchor, const view *own, float gain) {
    int usable = 0, agreeing = 0;
    for (int i = 0; i < RN_BLOCKS && gain; i++) {
        if (!is_usable(anchor, i) || !is_usable(own, i)) continue;
        const float expected = anchor->blocks[i].mean * gain,
                    noise =
                        sqrtf(own->noise.a * fabsf(expected) * (1 + gain) + own->noise.b * (1 + gain * gain));
        usable++, agreeing += fabsf(own->blocks[i].mean - expected) < 0.025f * expected + 2 * noise &&
                              noise < 0.05f * expected;
    }
    return usable >= 4 * LEAST_BLOCKS && (float)agreeing > SAME_LIGHT * (float)usable;
}

/* The part of the edges between neighbouring blocks that are alike in both. A frame that is black or white
 * throughout has none where the other has many, which only a longer exposure excuses. */
static float likeness(const view *anchor, const view *own, float gain, float guessed) {
    int expected = 0, edges = 0, agreeing = 0;
    for (int i = 0; i < 2 * RN_BLOCKS; i++) {
        const int block = i / 2, next = block + (i % 2 ? RN_BLOCKS_ACROSS : 1);
        if (next >= RN_BLOCKS || (i % 2 == 0 && next % RN_BLOCKS_ACROSS == 0)) continue;
        if (!is_usable(anchor, block) || !is_usable(anchor, next)) continue;
        float least, own_least;
        const float step = step_at(anchor, block, next, &least);
        expected += fabsf(step) > least &&
                    fmaxf(anchor->blocks[block].peak, anchor->blocks[next].peak) * guessed < own->top;
        if (!gain || !is_usable(own, block) || !is_usable(own, next)) continue;
        const float own_step = step_at(own, block, next, &own_least) / gain;
        if (fmaxf(fabsf(step), fabsf(own_step)) <= fmaxf(least, own_least / gain)) continue;
        edges++;
        agreeing += step * own_step > 0 && factor_between(step, own_step) < 2.5f;
    }
    if (edges < LEAST_EDGES)
        return expected >= 4 * LEAST_EDGES ? 0 : gain && factor_between(guessed, 1) < ONE_STEP ? 1 : UNTOLD;
    return (float)agreeing / (float)edges;
}

static view view_of(const rn_merge_state *m, int frame) {
    const float pixels = (float)(rn_block_side(m) * rn_block_side(m));
    const rn_noise *noise = &m->summary.noise;
    return (view){rn_blocks_of(m, frame), rn_block_top(m), {noise->a[1] / pixels, noise->b[1] / pixels, 0}};
}

/* Sets a frame's brightness from its anchor's, and its use. */
static void compare(rn_merge_state *m, int anchor, int frame, bool placed) {
    const view views[] = {view_of(m, anchor), view_of(m, frame)};
    const rn_member *known = &m->members[anchor];
    rn_member *own = &m->members[frame];
    if (!placed) {
        own->brightness = known->brightness * guess_ratio(known, own, views);
        return;
    }
    const ratio found = ratio_by_place(&views[0], &views[1]);
    own->likeness = likeness(&views[0], &views[1], found.value, own->brightness / known->brightness);
    if (own->likeness < SAME_SCENE && !has_the_same_light(&views[0], &views[1], found.value))
        own->use = RN_FRAME_UNLIKE;
    if (!found.value || own->use == RN_FRAME_UNLIKE) return;
    const float stated = stated_ratio(known, own), doubt = fmaxf(4 * found.error, LEAST_CHANGE * found.value);
    if (doubt > found.value / 4) return; /* the guess stands */
    const bool as_stated = stated && fabsf(found.value - stated) < doubt;
    own->brightness = known->brightness * (as_stated                        ? stated
                                           : fabsf(found.value - 1) < doubt ? 1
                                                                            : found.value);
}

float rn_compare_frames(rn_merge_state *m, bool placed) {
    typedef struct ranked {
        float distance;
        int frame;
    } ranked;
    const int reference = m->summary.reference;
    ranked order[RN_MAX_FRAMES];
    for (int i = 0; i < m->count; i++)
        order[i] = (ranked){
            i == reference ? 0 : factor_between(m->members[i].light, m->members[reference].light), i};
    qsort(order, (size_t)m->count, sizeof *order, rn_compare_floats);

    float change = 1;
    int anchor[2] = {reference, reference}; /* of darker frames, and of brighter ones */
    for (int i = 1; i < m->count; i++) {
        rn_member *own = &m->members[order[i].frame];
        int *nearest = &anchor[own->light > m->members[reference].light];
        const float before = own->brightness;
        compare(m, *nearest, order[i].frame, placed);
        own->brightness = rn_fclamp(own->brightness, 1 / MOST_RATIO, MOST_RATIO);
        if (own->use != RN_FRAME_USED) continue;
        if (factor_between(own->brightness, m->members[*nearest].brightness) > 2 * ONE_STEP)
            *nearest = order[i].frame;
        if (own->brightness != before) rn_cache_outdate(m, order[i].frame);
        change = fmaxf(change, factor_between(own->brightness, before));
    }
    return change;
}
