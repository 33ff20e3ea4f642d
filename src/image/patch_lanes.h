/* The part of the source that a warp's tile reads, copied to scratch with its border. A pixel is one word
 * there: a float for one channel, and bytes for more of u8. Sampling it then needs no tests, and no shifts.
 */
#ifndef RN_IMAGE_PATCH_LANES_H
#define RN_IMAGE_PATCH_LANES_H

#include "image/positions_lanes.h"

enum { WIDE = PER_DEVICE(1, RUN) /* vectors in one load */, ROWS_IN_FLIGHT = PER_DEVICE(1, LEAST_BOX_ROWS) };

INLINE bool fits_a_word(rn_type type, int channels) { return channels == 1 || type == RN_U8; }

/* A run, which may be followed by WORD_SLACK bytes more. `plain` tells if runs_are_plain. */
INLINE void load_words(const uint8_t *p, bool plain, rn_type type, int channels, vf *words) {
    if (channels > 1)
        load_padded_pixels(p, channels, plain, words);
    else if (plain)
        load_run(p, type, WIDE, words);
    else
        load_some_run(p, type, WIDE, WIDE * LANES, words);
}

INLINE float word_anywhere(const warp_args *a, int layer, int x, int row, rn_type type, int channels) {
    const int column = row < 0 ? -1 : rn_edge_index(x, a->from.width, a->edge.mode);
    if (column < 0 && channels == 1) return a->edge.value[layer];
    uint32_t bytes = (uint32_t)a->edge.pixel[0];
    if (column >= 0) {
        const uint8_t *p = rn_view_row(&a->from, row, layer) + column * channels * rn_element_bytes(type);
        if (channels == 1) return load_float(p, type);
        bytes = 0;
        TIMES(c, channels) bytes |= (uint32_t)p[c] << 8 * c;
    }
    float word;
    memcpy(&word, &bytes, sizeof word);
    return word;
}

INLINE void stage_inside(const warp_args *a, int layer, const tile_matrix *m, bool plain, rn_type type,
                         int channels, float *patch) {
    const rn_window box = m->box;
    const int runs = (int)((unsigned)box.width / WIDE), pitch = m->pitch;
    const unsigned stride = (unsigned)a->from.stride, bytes = (unsigned)(channels * rn_element_bytes(type));
    const uint8_t *data = rn_view_row(&a->from, 0, layer);
    /* The last band is moved up to end with the box. */
    FOR_AREA(run, band, runs, (int)((unsigned)(box.height + ROWS_IN_FLIGHT - 1) / ROWS_IN_FLIGHT)) {
        const int y = rn_min(band * ROWS_IN_FLIGHT, box.height - ROWS_IN_FLIGHT);
        const unsigned from = (unsigned)(box.top + y) * stride + (unsigned)(box.left + run * WIDE) * bytes;
        float *to = patch + first((vi)opaque((vu)isplat(y * pitch + run * WIDE)));
        vf words[ROWS_IN_FLIGHT][WIDE];
        TIMES(i, ROWS_IN_FLIGHT)
            load_words(data + (from + (unsigned)i * stride), plain, type, channels, words[i]);
        prefetch(data + from, box.width * (ptrdiff_t)bytes);
        TIMES(i, ROWS_IN_FLIGHT) store_run(to + i * pitch, RN_F32, WIDE, words[i]);
    }
}

INLINE void stage_patch(const warp_args *a, int layer, const tile_matrix *m, rn_type type, int channels,
                        float *patch) {
    const rn_view *from = &a->from;
    const rn_window box = m->box;
    const bool plain = runs_are_plain(rn_view_row(from, 0, layer), from->stride, type);
    if (m->inside && plain) {
        stage_inside(a, layer, m, true, type, channels, patch);
    } else if (m->inside) {
        stage_inside(a, layer, m, false, type, channels, patch);
    } else {
        const vf fill =
            channels == 1 ? splat(a->edge.value[layer]) : bits_float(isplat((int)a->edge.pixel[0]));
        FOR_AREA(run, y, box.width / WIDE, box.height) {
            const int x = box.left + run * WIDE, row = rn_edge_index(box.top + y, from->height, a->edge.mode);
            float *to = patch + y * m->pitch + run * WIDE;
            vf words[WIDE];
            /* A CPU's long run may pass a row's end where another row follows. */
            const bool constant = a->edge.mode == RN_BORDER_CONSTANT,
                       runs_on = LANES > 1 && constant && row < from->height - 1 &&
                                 from->width >= LANES + WORD_SLACK;
            if (constant && (row < 0 || x + WIDE * LANES <= 0 || x >= from->width)) {
                TIMES(i, WIDE) words[i] = fill;
            } else if (x >= 0 && (runs_on || x + WIDE * LANES + (row < from->height - 1 ? 0 : WORD_SLACK) <=
                                                 from->width)) {
                load_words(rn_view_row(from, row, layer) + x * channels * rn_element_bytes(type), false, type,
                           channels, words);
                if (runs_on) *words = pick(lane_index(x) < from->width, *words, fill);
            } else {
                UNROLL_ON_GPU
                for (int i = 0; i < WIDE * LANES; i++)
                    to[i] = word_anywhere(a, layer, x + i, row, type, channels);
                continue;
            }
            store_run(to, RN_F32, WIDE, words);
        }
    }
    SYNC();
}

#endif
