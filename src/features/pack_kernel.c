/* Descriptors as the screen takes them. A team is one warp. */
#include "features/words_lanes.h"

enum {
    THREADS = WARP,
    SAMPLES = 32,
    TILE_ROWS = PER_DEVICE(RN_PANEL, 2),
    MOST_WORDS = RN_MAX_DESCRIPTOR_LENGTH / 4
};

/* The bytes cover somewhat more than the second least to the second greatest of the samples, so that one wild
 * row does not blunt them. */
KERNEL(fit_quantiser, 1, 1) {
    (void)tile;
    const rn_view *train = &a->sets[1];
    vf widest = splat(0.0f);
    FOR_TURNS(i, a->words) {
        vf low[2] = {splat(1e30f), splat(1e30f)}, high[2] = {splat(-1e30f), splat(-1e30f)};
        TIMES(sample, SAMPLES) {
            const uint8_t *row = rn_view_row(train, sample * train->height / SAMPLES, 0);
            const vf v = vclamp(bits_float(load_words(row + i * sizeof(float), a->words - i)), -1e30f, 1e30f);
            low[1] = vmin(vmax(v, low[0]), low[1]), low[0] = vmin(v, low[0]);
            high[1] = vmax(vmin(v, high[0]), high[1]), high[0] = vmax(v, high[0]);
        }
        store(a->quantiser.offsets + i, (low[1] + high[1]) * 0.5f);
        widest = vmax(high[1] - low[1], widest);
    }
    const float span = rn_fmax(team_max(widest) * 1.4f, 1e-30f);
    SYNC();
    if (LEADER) a->quantiser.offsets[a->words] = 255 / span, *a->quantiser.worst = 0;
}

/* Writes a row of floats as bytes, with zeros to a whole word, and returns how far rounding moved it. */
INLINE float quantise(const rn_search *a, const uint8_t *row, uint8_t *bytes) {
    const float *offsets = a->quantiser.offsets, scale = offsets[a->words];
    vf errors = splat(0.0f);
    FOR_LANES(i, rn_round_up(a->words, 4)) {
        const int count = rn_max(a->words - i, 0);
        const vf value = bits_float(load_words(row + i * sizeof(float), count)) -
                         bits_float(load_words(offsets + i, count));
        const vf exact = pick(lane_index(0) < count, vclamp(value * scale + 127.5f, 0.0f, 255.0f), 0.0f);
        const vf code = to_float(round_to_int(exact));
        errors += a->metric == RN_METRIC_L2 ? square(code - exact) : vabs(code - exact);
        store_run(bytes + i, RN_U8, 1, &code);
    }
    const float error = team_sum(errors), rounding = 1e-4f * (float)a->words;
    return (a->metric == RN_METRIC_L2 ? sqrtf(error) : error) + rounding;
}

INLINE vi own_terms(vi word, rn_packing packing, bool is_train) {
    switch (packing) {
    case RN_BYTE_PRODUCTS: return is_train ? sum_squares(word) : sum_squares(word) - 256 * sum_bytes(word);
    case RN_WORD_PRODUCTS: return sum_squares(word);
    case RN_BYTE_DIFFERENCES: return isplat(0);
    default: return count_bits(word);
    }
}

/* Returns the row's own term. */
INLINE int pack_row(const rn_search *a, int set, const uint8_t *bytes, int words, int row) {
    const rn_packed *to = &a->packed[set];
    const int spread = rn_spread(a->packing), packed_words = a->units * RN_UNIT;
    const int shift = a->packing == RN_WORD_PRODUCTS ? 8 : 8 / spread;
    const int mask = a->packing == RN_WORD_PRODUCTS ? 0x00ff00ff : (int)(((1U << shift) - 1) * 0x01010101U);
    const int offset = set && a->packing == RN_BYTE_PRODUCTS ? (int)0x80808080U : 0;
    uint32_t *panel = to->words + (size_t)(row / RN_PANEL) * RN_PANEL * packed_words;
    const int part = packed_words / spread;
    vi own = isplat(0);
    FOR_LANES(i, part) {
        const vi word = load_words(bytes + i * sizeof(int), rn_max(words - i, 0));
        own += own_terms(word, a->packing, set);
        for (int s = 0; s < spread; s++) {
            const vi packed = (word >> s * shift & mask) ^ offset;
            EACH_LANE(k)
                if (i + k < part)
                    panel[rn_word_index(to->order, (unsigned)row % RN_PANEL, (unsigned)(s * part + i + k))] =
                        (uint32_t)LANE(packed, k);
        }
    }
    return warp_total(own);
}

KERNEL(pack_rows, TILE_ROWS, 1) {
    SCRATCH uint8_t quantised[4 * MOST_WORDS + RN_MAX_LANES];
    const rn_view *from = &a->sets[tile.z];
    if (tile.x >= rn_round_up(from->height, RN_PANEL)) return;
    float worst = 0;
    for (int row = tile.x; row < tile.x + TILE_ROWS; row++) {
        const uint8_t *bytes = rn_view_row(from, rn_min(row, from->height - 1), 0);
        int words = a->words;
        if (a->quantiser.offsets) {
            SYNC();
            const float error = quantise(a, bytes, quantised);
            if (LEADER && !tile.z) a->quantiser.errors[row] = error;
            worst = rn_fmax(error, worst), bytes = quantised, words = rn_ceil_div(words, 4);
            SYNC();
        }
        const int own = pack_row(a, tile.z, bytes, words, row);
        if (LEADER) a->packed[tile.z].own[row] = own;
    }
    if (LEADER && tile.z && a->quantiser.offsets)
        raise_to(a->quantiser.worst, first(float_bits(splat(worst))));
}
