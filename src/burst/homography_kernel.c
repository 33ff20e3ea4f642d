/* A robust homography by reweighted Gauss-Newton. It is a kernel so that a GPU need not wait for the host. */
#include "burst/homography_kernel.h"

#include "burst/motion_lanes.h"

enum { THREADS = 256, P = 8, ROUNDS = 5, MOST_TILES = 2048 /* more would add nothing to eight parameters */ };

typedef struct sample {
    point place, moved; /* unit coordinates, in the reference and in the frame */
    point residual;     /* pixels of the reference, along whose axes the information is */
    symmetric information;
} sample;

/* What `fitted` leaves unexplained at these tiles of a field measured under `start`. */
INLINE sample read_tiles(const float *field, const rn_level *level, vi index, const rn_motion *start,
                         const rn_motion *fitted) {
    const int pitch = rn_field_pitch(level);
    const vi row = to_int((to_float(index) + 0.5f) / (float)level->tiles_x);
    const point centre = tile_centre(level, index - row * level->tiles_x, row);
    const point shift =
        make_point(gather(field + RN_SHIFT_X * pitch, index), gather(field + RN_SHIFT_Y * pitch, index));
    const point seen = displacement(start, level, make_point(centre.x + shift.x, centre.y + shift.y));
    const point expected = displacement(fitted, level, centre);
    const point place =
        make_point(centre.x * level->step + level->origin_x, centre.y * level->step + level->origin_y);
    const sample s = {place,
                      {place.x + expected.x * level->step, place.y + expected.y * level->step},
                      turn_back(start, shift.x + seen.x - expected.x, shift.y + seen.y - expected.y),
                      {gather(field + RN_INFO_XX * pitch, index), gather(field + RN_INFO_XY * pitch, index),
                       gather(field + RN_INFO_YY * pitch, index)}};
    return s;
}

/* Gaussian elimination on the upper triangle of a positive definite system; the answer is the last column. */
INLINE void solve(float system[P][P + 1]) {
    UNROLL
    for (int i = 0; i < P; i++) {
        UNROLL
        for (int row = i + 1; row < P; row++) {
            const float factor = system[i][row] / system[i][i];
            UNROLL
            for (int k = row; k <= P; k++) system[row][k] -= factor * system[i][k];
        }
    }
    UNROLL
    for (int i = P - 1; i >= 0; i--) {
        UNROLL
        for (int k = i + 1; k < P; k++) system[i][P] -= system[i][k] * system[k][P];
        system[i][P] /= system[i][i];
    }
}

KERNEL(fit_motion, 1, 1) {
    const rn_level *level = &a->level;
    float *field = a->field[tile.z];
    const int tiles = level->tiles_x * level->tiles_y;
    const int stride = rn_ceil_div(tiles, MOST_TILES) | 1, count = rn_ceil_div(tiles, stride);
    /* How far each parameter is expected to be from its start: what holds it when few tiles have detail. */
    const float leeway[P] = {0.01f, 0.01f, 0.05f, 0.01f, 0.01f, 0.05f, 0.003f, 0.003f};
    const rn_motion start = *a->motion[tile.z];
    rn_motion fitted = start;

    float tolerance = 1.6f; /* pixels */
    for (int round = 0; round < ROUNDS; round++, tolerance /= 2) {
        vf sums[P][P + 1] = {0};
        FOR_LANES(i, count) {
            const sample s =
                read_tiles(field, level, imin(lane_index(i) * stride, tiles - 1), &start, &fitted);
            const symmetric information = loosen(s.information, tolerance * tolerance);
            const vf weight = pick(lane_index(i) < count, inlier_weight(information, s.residual), 0.0f);
            const vf x = s.place.x, y = s.place.y;
            const point across = turn_back(&start, splat(1.0f), splat(0.0f)),
                        down = turn_back(&start, splat(0.0f), splat(1.0f));
            const point tilt = turn_back(&start, -s.moved.x, -s.moved.y);
            const point slope[P + 1] = {
                {across.x * x, across.y * x}, {across.x * y, across.y * y}, across,
                {down.x * x, down.y * x},     {down.x * y, down.y * y},     down,
                {tilt.x * x, tilt.y * x},     {tilt.x * y, tilt.y * y},     s.residual};
            UNROLL
            for (int row = 0; row < P; row++) {
                const point pull =
                    times(information, make_point(slope[row].x * weight, slope[row].y * weight));
                UNROLL
                for (int k = row; k <= P; k++) sums[row][k] += dot(pull, slope[k]);
            }
        }
        float system[P][P + 1];
        UNROLL
        for (int row = 0; row < P; row++) {
            UNROLL
            for (int k = row; k <= P; k++) system[row][k] = team_sum(sums[row][k]);
            const float stiffness = level->step * level->step / (leeway[row] * leeway[row]);
            system[row][row] =
                system[row][row] * 1.0001f + stiffness; /* rounding must not make it singular */
            system[row][P] -= stiffness * (fitted.h[row] - start.h[row]) / level->step;
        }
        solve(system);
        UNROLL
        for (int row = 0; row < P; row++) fitted.h[row] += system[row][P] * level->step;
    }

    FOR_LANES(i, tiles) {
        const sample s = read_tiles(field, level, imin(lane_index(i), tiles - 1), &start, &fitted);
        store(field + RN_SHIFT_X * rn_field_pitch(level) + i, s.residual.x);
        store(field + RN_SHIFT_Y * rn_field_pitch(level) + i, s.residual.y);
    }
    if (LEADER) *a->motion[tile.z] = fitted;
}
