/* Means over a box at a cost that does not depend on its size. The sums down slide from row to row, and those
 * across are differences of running sums. All are whole numbers, and exact. */
#include "core/team.h"
#include "image/filter_kernel.h"

enum { THREADS = 1, TILE_H = 96, SLACK = 2 * RUN * LANES };

/* Adds one row to the sums, and takes another from them unless it is NULL. */
INLINE void slide(const uint8_t *entering, const uint8_t *leaving, rn_type type, int length, float *sums) {
    FOR_STRIPS(x, length, RUN) {
        vf in[RUN], out[RUN] = {0};
        load_some_run(entering + x * rn_element_bytes(type), type, RUN, length - x, in);
        if (leaving) load_some_run(leaving + x * rn_element_bytes(type), type, RUN, length - x, out);
        TIMES(i, RUN) store(sums + x + i * LANES, load(sums + x + i * LANES) + (in[i] - out[i]));
    }
}

/* Each channel has its own, and they may wrap round. */
INLINE void run_across(const float *sums, int length, int channels, int *running) {
    const vi lane = lane_index(0), last = LANES - channels + lane % channels;
    vu before = {0};
    FOR_LANES(x, length) {
        vu v = (vu)to_int(load(sums + x));
        TIMES(step, 4) {
            const int back = channels << step;
            if (back < LANES) v += (vu)permute((vf)v, (lane - back) & (LANES - 1)) & (vu)(lane >= back);
        }
        v += before, before = (vu)permute((vf)v, last);
        store_ints(running + x, (vi)v);
    }
}

INLINE void store_means(const int *running, int span, float scale, int length, rn_type type, uint8_t *to) {
    FOR_STRIPS(x, length, RUN) {
        vf means[RUN];
        TIMES(i, RUN) {
            const int *p = running + x + i * LANES;
            means[i] = to_float((vi)((vu)load_ints(p + span) - (vu)load_ints(p))) * scale;
        }
        store_some_run(to + x * rn_element_bytes(type), type, RUN, length - x, means);
    }
}

KERNEL(box_mean, 1, TILE_H) {
    SCRATCH float sums[RN_BOX_ROOM + SLACK];
    SCRATCH int running[RN_BOX_ROOM + SLACK], sources[4 * (RN_MAX_TAPS + 1)];
    const rn_view from = a->from;
    const int channels = from.channels, length = rn_row_elements(&from), span = a->across.count * channels;
    const int lead = (a->across.anchor + 1) * channels, top = tile.y - a->down.anchor;
    memset(sums, 0, (size_t)(length + span + SLACK) * sizeof *sums);
    memset(running + length + span, 0, SLACK * sizeof *running);
    for (int i = 0, channel; i < span; i++) {
        const int pixel = pixel_of(i - lead + (i < lead ? 0 : length), channels, &channel);
        sources[i] = lead + rn_edge_index(pixel, from.width, a->mode) * channels + channel;
    }
    for (int i = 0; i < a->down.count - 1 + rn_min(TILE_H, from.height - tile.y); i++) {
        const int done = i + 1 - a->down.count;
        const uint8_t *entering = rn_view_row(&from, rn_edge_index(top + i, from.height, a->mode), tile.z),
                      *leaving = done > 0
                                     ? rn_view_row(&from, rn_edge_index(top + done - 1, from.height, a->mode),
                                                   tile.z)
                                     : NULL;
        switch (from.type) {
        default:
            AS_TYPE(RN_U8, type, slide(entering, leaving, type, length, sums + lead))
            AS_TYPE(RN_U16, type, slide(entering, leaving, type, length, sums + lead))
            AS_TYPE(RN_S16, type, slide(entering, leaving, type, length, sums + lead))
        }
        if (done < 0) continue;
        for (int k = 0; k < span; k++) sums[k < lead ? k : k + length] = sums[sources[k]];
        BY_CHANNELS(channels, C, run_across(sums, length + span, C, running))
        BY_PIXEL_TYPE(a->to.type, type,
                      store_means(running, span, 1 / (float)(a->across.count * a->down.count), length, type,
                                  rn_view_row(&a->to, tile.y + done, tile.z)))
    }
}
