/* The filter is applied a block of taps at a time, each to the part of the image that it reaches. */
#include "image/filter_lanes.h"

enum {
    THREADS = 256,
    SPAN = PER_DEVICE(512, 256),
    PITCH = SPAN + PER_DEVICE(16, 0),
    ROWS = 16,
    BLOCK = RN_TAP_BLOCK,
    TAP_PITCH = BLOCK + 8
};

/* `count` elements from `left` of `rows` rows from `top`. */
INLINE void stage(const filter_2d_args *a, int layer, int left, int top, int count, int rows, rn_type type,
                  float *scratch) {
    const rn_view from = a->from;
    const int length = rn_row_elements(&from), bytes = rn_element_bytes(type), ahead = a->run * bytes;
    const int before = rn_clamp(-left, 0, count), inside = rn_clamp(length - left, before, count) - before;
    const rn_border_mode mode = a->edge.mode;
    const bool plain = runs_are_plain(rn_view_row(&from, 0, layer), from.stride, type);
    FOR_AREA(run, y, rn_ceil_div(inside, WIDE), rows) {
        const int x = left + before + run * WIDE, row = rn_max(rn_edge_index(top + y, from.height, mode), 0);
        const uint8_t *p = rn_view_row(&from, row, layer) + x * bytes;
        vf v[WIDE];
        if (plain && x + WIDE * LANES <= length)
            load_run(p, type, WIDE, v);
        else
            load_some_run(p, type, WIDE, length - x, v);
        prefetch(p, ahead);
        store_run(scratch + y * PITCH + before + run * WIDE, RN_F32, WIDE, v);
    }
    /* The border replaces what was stored beyond the image, and whole rows if they are its constant. */
    const int most =
        mode == RN_BORDER_CONSTANT && (top < 0 || top + rows > from.height) ? count : count - inside;
    if (!most) return;
    SYNC();
    FOR_AREA(lanes, y, most, rows) {
        const int row = rn_edge_index(top + y, from.height, mode), kept = row < 0 ? 0 : inside;
        const uint8_t *p = rn_view_row(&from, rn_max(row, 0), layer);
        KEEP_LOOP
        for (int i = lanes, channel; i < rn_min(lanes + LANES, count - kept); i++) {
            const int x = i < before ? i : i + kept,
                      source = element_index(left + x, from.width, from.channels, mode, &channel);
            scratch[y * PITCH + x] =
                row < 0 || source < 0 ? a->edge.value[channel + layer] : load_float(p + source * bytes, type);
        }
    }
}

KERNEL(filter_2d, SPAN, ROWS) {
    SCRATCH float scratch[(ROWS + BLOCK) * PITCH + SPARE], taps[BLOCK][TAP_PITCH];
    /* A GPU thread keeps its own sums from block to block. */
    vf own[PER_DEVICE(ROWS / 2 * SPAN / RUN / LANES, ROWS / 2 * SPAN / RUN / THREADS)][2][RUN];
    const int channels = a->from.channels, first = tile.x / SPAN * a->run;
    const int count = rn_min(a->run, rn_row_elements(&a->to) - first),
              rows = rn_min(ROWS, a->to.height - tile.y);
    for (int top = 0; top < a->down.count; top += BLOCK) {
        for (int left = 0; left < a->across.count; left += BLOCK) {
            const int high = rn_min(BLOCK, a->down.count - top), wide = rn_min(BLOCK, a->across.count - left);
            const int skip = (left - a->across.anchor) & 3, reach = (skip + wide - 1) * channels;
            const bool last = top + high == a->down.count && left + wide == a->across.count;
            SYNC();
            FOR_ITEMS(i, high * wide)
                taps[i / wide][skip + i % wide] =
                    tap_at(&a->taps, (top + i / wide) * a->across.count + left + i % wide);
            BY_PIXEL_TYPE(a->from.type, type,
                          stage(a, tile.z, first + (left - a->across.anchor - skip) * channels,
                                tile.y + top - a->down.anchor, count + reach, rows + high - 1, type, scratch))
            SYNC();
            FOR_TURNS(item, SPAN / RUN * ROWS / 2) {
                const int x = item % (SPAN / RUN) * RUN, y = item / (SPAN / RUN) * 2;
                if (x >= count || y >= rows) continue;
                vf(*kept)[RUN] = own[item / PER_DEVICE(LANES, THREADS)], sums[2][RUN] = {0};
                if (last)
                    TIMES(i, 2)
                        prefetch_run(rn_view_row(&a->to, tile.y + y, tile.z), a->to.type,
                                     i * a->to.stride +
                                         (ptrdiff_t)(first + x) * rn_element_bytes(a->to.type));
                if (top || left) memcpy(sums, kept, sizeof sums);
                BY_TAP_DISTANCE(channels, C,
                                add_block(scratch + y * PITCH + x, PITCH, C, *taps, TAP_PITCH, high, skip,
                                          skip + wide, sums))
                if (last)
                    store_two(rn_view_row(&a->to, tile.y + y, tile.z), a->to.stride, a->to.type, first + x,
                              count - x, y + 1 < rows, sums);
                else
                    memcpy(kept, sums, sizeof sums);
            }
        }
    }
}
