/* The descriptor: 4x4 cells of 8 directions. Since the grid turns with the keypoint, a slope's share in each
 * cell is a constant, and separable. Lanes are columns of the grid: they sum down, and then the columns are
 * summed. */
#include "features/describe_kernel.h"

#include "features/patch_lanes.h"
#include "image/items_lanes.h"
#include "rensha/features.h"

enum {
    CELLS = 4,
    DIRECTIONS = 8,
    BANDS = PER_DEVICE(1, WARP / GRID), /* of the grid's rows, which a warp sums side by side */
    SUMS = CELLS * DIRECTIONS,
    SUM_PITCH = GRID + PER_DEVICE(0, 4),
    TURNS = SUMS / WARP
};

#define CELL 3.0f                        /* sigmas */
#define PER_CELL (GRID / (CELLS + 1.0f)) /* samples; the outer cells reach half a cell further */
#define CLIP 0.2f

/* On a GPU, what scratch takes is lost to the cache that the samples come through. */
typedef struct workspace {
#ifdef __CUDACC__
    union {
#else
    struct {
#endif
        float sums[SUMS][SUM_PITCH], patch[PATCH_ROOM], values[RN_SIFT_LENGTH];
    };
    float shares[CELLS][GRID];
} workspace;

INLINE void open_workspace(workspace *w) {
    FOR_TILE(i, cell, GRID, CELLS) {
        const vf place = (lane_position(i) - (GRID - 1) / 2.0f) * (1 / PER_CELL) + (CELLS - 1) / 2.0f;
        store(&w->shares[cell][i], vmax(1.0f - vabs(place - (float)cell), 0.0f) *
                                       window_at(lane_position(i), PER_CELL * CELLS / 2));
    }
}

/* Writes a slope as the sum of the two directions beside it, scaled so that the parts add up to its length.
 * That is within 1% of sharing it by angle, and takes no arctangent. Directions turn from x away from y. */
INLINE void split_slope(vf x, vf y, vf *parts) {
    const float root_2 = 1.41421356f;
    const vf large = vmax(vabs(x), vabs(y)), small = vmin(vabs(x), vabs(y));
    const vf scale = quotient(vsqrt(x * x + y * y), vmax(large + small * (root_2 - 1), 1e-30f));
    const vf straight = (large - small) * scale, slanting = small * scale * root_2;
    const vm wide = vabs(x) > vabs(y), right = x > 0.0f, up = y < 0.0f;
    const vf level = pick(wide, straight, 0.0f), steep = straight - level;
    const vf rising = pick(up, slanting, 0.0f), falling = slanting - rising;
    parts[0] = pick(right, level, 0.0f), parts[4] = level - parts[0];
    parts[2] = pick(up, steep, 0.0f), parts[6] = steep - parts[2];
    parts[1] = pick(right, rising, 0.0f), parts[3] = rising - parts[1];
    parts[7] = pick(right, falling, 0.0f), parts[5] = falling - parts[7];
}

INLINE bool reaches(int row, int cell) {
    const float place = ((float)row - (GRID - 1) / 2.0f) / PER_CELL + (CELLS - 1) / 2.0f - (float)cell;
    return place > -1 && place < 1;
}

/* The second band goes up from the last row, and so has the first one's shares, with the cells reversed. */
INLINE void sum_down(workspace *w) {
    FOR_LANES(lane, BANDS * GRID) {
        const bool reversed = lane >= GRID;
        vf sums[CELLS][DIRECTIONS] = {0};
        TIMES(line, GRID / BANDS) {
            vf x, y, parts[DIRECTIONS];
            slope_at(w->patch + (reversed ? GRID - 1 - line : line) * PATCH_SIDE + lane % GRID, PATCH_SIDE,
                     &x, &y);
            split_slope(x, y, parts);
            TIMES(cell, CELLS)
                if (reaches(line, cell))
                    TIMES(k, DIRECTIONS) sums[cell][k] += parts[k] * w->shares[cell][line];
        }
#ifdef __CUDACC__
        TIMES(k, DIRECTIONS)
            sums[1][k] += __shfl_xor_sync(~0U, sums[2][k], GRID); /* the only cell that they share */
        SYNC();
#endif
        TIMES(cell, CELLS / BANDS)
            TIMES(k, DIRECTIONS)
                store(&w->sums[(reversed ? CELLS - 1 - cell : cell) * DIRECTIONS + k][lane % GRID],
                      sums[cell][k]);
    }
}

/* A lane is now a row of cells and a direction. */
INLINE void sum_across(const workspace *w, vf values[TURNS][CELLS]) {
    TIMES(turn, TURNS) {
        int offsets[LANES];
        store_ints(offsets, lane_index(turn * WARP + own_lane()) * (int)sizeof w->sums[0]);
        TIMES(cell, CELLS) values[turn][cell] = splat(0.0f);
        TIMES(run, GRID / RUN) {
            vi columns[RUN];
            if (LANES == 1)
                copy_aligned(columns, &w->sums[turn * WARP + own_lane()][run * RUN], sizeof columns);
            else
                gather_words((const uint8_t *)&w->sums[0][run * RUN], offsets, sizeof(float), RUN, columns);
            TIMES(i, RUN * CELLS) {
                const int column = run * RUN + i / CELLS, cell = i % CELLS;
                if (reaches(column, cell))
                    values[turn][cell] += bits_float(columns[i / CELLS]) * w->shares[cell][column];
            }
        }
    }
}

#define EACH_VALUE(i) TIMES(i, TURNS * CELLS)

INLINE void normalise(vf *values, bool root, float length) {
    vf sum = splat(0.0f);
    EACH_VALUE(i) sum += square(values[i]);
    const float most = CLIP * sqrtf(team_sum(sum));
    sum = splat(0.0f);
    EACH_VALUE(i) values[i] = vmin(values[i], most), sum += root ? values[i] : square(values[i]);
    const float total = team_sum(sum), scale = total > 1e-30f ? length / sqrtf(total) : 0;
    EACH_VALUE(i) values[i] = (root ? vsqrt(values[i]) : values[i]) * scale;
}

INLINE void write_descriptor(workspace *w, vf values[TURNS][CELLS], uint8_t *to, rn_type type) {
    SYNC();
    TIMES(turn, TURNS)
        TIMES(cell, CELLS) {
            const int each = rn_min(LANES, DIRECTIONS);
            TIMES(part, LANES / each) {
                const int lane = turn * WARP + own_lane() + part * each;
                memcpy(&w->values[(lane / DIRECTIONS * CELLS + cell) * DIRECTIONS + lane % DIRECTIONS],
                       (const float *)&values[turn][cell] + part * each, (size_t)each * sizeof(float));
            }
        }
    SYNC();
    FOR_LANES(run, RN_SIFT_LENGTH / RUN) {
        vf v[RUN];
        load_run(w->values + run * RUN, RN_F32, RUN, v);
        if (type == RN_U8)
            store_some_run(to + run * RUN, RN_U8, RUN, RUN * LANES, v);
        else
            store_some_run((float *)to + run * RUN, RN_F32, RUN, RUN * LANES, v);
    }
}

KERNEL(sift_describe, 1, 1) {
    SCRATCH workspace w;
    open_workspace(&w);
    FOR_SHARE(i, a->keypoints.height, tile, a->tiles) {
        site s;
        if (!find_site(&a->sheets, (const float *)rn_view_row(&a->keypoints, i, 0), false, &s)) continue;
        const float turns =
            a->angles.data ? *(const float *)rn_view_row(&a->angles, i, 0) * (1 / 6.28318531f) : 0;
        const vf spacing = splat(s.sigma * (CELL / PER_CELL));
        const vf dx = vcos_turns(splat(turns)) * spacing, dy = vcos_turns(splat(turns - 0.25f)) * spacing;
        SYNC();
        sample_patch(&s, LANE(dx, 0), LANE(dy, 0), PATCH_SIDE, w.patch);
        SYNC();
        sum_down(&w);
        SYNC();
        vf values[TURNS][CELLS];
        sum_across(&w, values);
        normalise(&values[0][0], a->root, a->descriptors.type == RN_U8 ? 512 : 1);
        write_descriptor(&w, values, rn_view_row(&a->descriptors, i, 0), a->descriptors.type);
    }
}
