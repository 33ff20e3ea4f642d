/* Muon (Jordan and others, 2024) steps along the nearest orthogonal matrix to the momentum. The polynomial
 * x (A + B x^2 + C x^4) is theirs, and the step is scaled to Adam's usual size as by Liu and others (2025).
 */
#include "train/muon_kernel.h"

#include "core/lanes.h"

enum { THREADS = 32, ROWS = 4, COLUMNS = 4, MIXED_ROWS = 8, MIXED_COLUMNS = 32 };

#define A 3.4445f
#define B (-4.775f)
#define C 2.0315f

/* 1 / the square of X's Frobenius norm, if that is asked for. */
INLINE float normaliser(const muon_args *a, int layer) {
    if (!a->normalise) return 1;
    const int side = a->shape.layer[layer].outputs;
    vf trace = splat(0.0f);
    FOR_LANES(i, side) trace += gather(a->gram + layer * RN_SQUARE, lane_index(i) * (side + 1));
    return 1 / (team_sum(trace) + 1e-18f);
}

/* A tile of m m', where m's rows have `length` items. */
INLINE void multiply_rows(const float *m, int length, rn_tile tile, float *products) {
    vf sum[ROWS * COLUMNS] = {0};
    FOR_LANES(k, length) {
        UNROLL
        for (int i = 0; i < ROWS * COLUMNS; i++)
            sum[i] +=
                load(m + (tile.y + i / COLUMNS) * length + k) * load(m + (tile.x + i % COLUMNS) * length + k);
    }
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) products[i] = team_sum(sum[i]);
}

INLINE int place(rn_tile tile, int side, int i) {
    return tile.z * RN_SQUARE + (tile.y + i / COLUMNS) * side + tile.x + i % COLUMNS;
}

KERNEL(gram, COLUMNS, ROWS) {
    const rn_layer *layer = &a->shape.layer[tile.z];
    if (tile.x >= layer->outputs || tile.y >= layer->outputs) return;
    float products[ROWS * COLUMNS];
    multiply_rows(a->from + a->first[tile.z], layer->inputs * RN_TAPS, tile, products);
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++)
        if (LEADER) a->gram[place(tile, layer->outputs, i)] = products[i];
}

KERNEL(mixer, COLUMNS, ROWS) {
    const int side = a->shape.layer[tile.z].outputs;
    if (tile.x >= side || tile.y >= side) return;
    float products[ROWS * COLUMNS];
    multiply_rows(a->gram + tile.z * RN_SQUARE, side, tile, products);
    const float scale = normaliser(a, tile.z);
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const int at = place(tile, side, i);
        const float identity = tile.y + i / COLUMNS == tile.x + i % COLUMNS ? A : 0;
        if (LEADER)
            a->mixer[at] = (identity + (B * a->gram[at] + C * products[i] * scale) * scale) * sqrtf(scale);
    }
}

KERNEL(orthogonalise, MIXED_COLUMNS, MIXED_ROWS) {
    const int side = a->shape.layer[tile.z].outputs, length = a->shape.layer[tile.z].inputs * RN_TAPS;
    if (tile.y >= side) return;
    const float *mixer = a->mixer + tile.z * RN_SQUARE + tile.y * side;
    FOR_LANES(x, rn_min(MIXED_COLUMNS, length - tile.x)) {
        const int column = a->first[tile.z] + tile.x + x;
        vf sum[MIXED_ROWS] = {0};
        for (int block = 0; block < side; block += RN_BLOCK) {
            UNROLL
            for (int k = 0; k < RN_BLOCK; k++) {
                const vf value = load(a->from + column + (block + k) * length);
                UNROLL
                for (int i = 0; i < MIXED_ROWS; i++) sum[i] += value * mixer[i * side + block + k];
            }
        }
        UNROLL
        for (int i = 0; i < MIXED_ROWS; i++) {
            float *to = a->to + column + (tile.y + i) * length;
            store(to, a->rate == 0 ? sum[i] : load(to) - sum[i] * (a->rate * 0.2f * sqrtf((float)length)));
        }
    }
}
