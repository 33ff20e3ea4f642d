/* Down first, from the image into scratch rows, since that needs no shuffles and each loaded row serves
 * several results. Then the border's columns, and then across. */
#define RESIDENT_TEAMS 7
#include "image/filter_lanes.h"

enum {
    THREADS = 128,
    SPAN = PER_DEVICE(832, 512),
    PITCH = SPAN + PER_DEVICE(16, 0),
    ROWS = 8,
    MOST_AT_ONCE = 7
};

typedef struct band {
    rn_view from;               /* the tile's layer */
    const uint8_t *const *rows; /* those that are read, or their stand-ins */
    const float *taps;
    float *scratch;       /* column 0 is element `left` */
    int left, begin, end; /* the elements that are in the image */
    int plain_end;        /* of those that can be loaded in whole runs */
} band;

/* Applies n taps from the one numbered `done`. */
INLINE void pass_down(const band *b, int done, int n, rn_type type, bool aligned) {
    const uint8_t *const *rows = b->rows + done;
    float taps[MOST_AT_ONCE];
    TIMES(i, n) taps[i] = b->taps[done + i];
    const int begin = b->begin, runs = (int)((unsigned)(b->plain_end - begin) / WIDE);
    float *const first_column = b->scratch + (begin - b->left);
    FOR_LANES(run, PER_DEVICE(runs, THREADS)) {
        const spread s = spread_of(run, runs, aligned || type == RN_U8);
        if (s.left <= 0) continue;
        const ptrdiff_t at = (ptrdiff_t)(begin + s.first) * rn_element_bytes(type);
        float *scratch = first_column + s.first;
        vf sums[ROWS][WIDE] = {0};
        if (done)
            TIMES(y, ROWS) load_spread(scratch + y * PITCH, s, RN_F32, true, sums[y]);
        TIMES(i, ROWS - 1 + n) {
            vf v[WIDE];
            load_spread(in_image(rows[i]) + at, s, type, aligned, v);
            TIMES(y, ROWS) {
                const int tap = i - y;
                if (tap >= 0 && tap < n)
                    TIMES(k, WIDE) sums[y][k] += v[k] * taps[tap];
            }
        }
        TIMES(y, ROWS) store_spread(scratch + y * PITCH, s, sums[y]);
    }
}

INLINE float sum_down(const band *b, int x, int y, int count, rn_type type) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum +=
            b->taps[i] * load_float(in_image(b->rows[y + i]) + (ptrdiff_t)x * rn_element_bytes(type), type);
    return sum;
}

/* All the taps, for the runs that are partial. A GPU has few such elements, and a thread for each. */
INLINE void pass_down_the_rest(const band *b, int count, rn_type type) {
#if LANES == 1
    FOR_AREA(y, i, ROWS, b->end - b->plain_end)
        b->scratch[y * PITCH + b->plain_end + i - b->left] = sum_down(b, b->plain_end + i, y, count, type);
#else
    FOR_TURNS(run, rn_ceil_div(b->end - b->plain_end, WIDE)) {
        const int x = b->plain_end + run * WIDE;
        vf sums[ROWS][WIDE] = {0};
        for (int i = 0; i < ROWS - 1 + count; i++) {
            vf v[WIDE];
            load_some_run(in_image(b->rows[i]) + (ptrdiff_t)x * rn_element_bytes(type), type, WIDE,
                          b->end - x, v);
            TIMES(y, ROWS) {
                const int tap = i - y;
                if ((unsigned)tap < (unsigned)count)
                    TIMES(k, WIDE) sums[y][k] += v[k] * b->taps[tap];
            }
        }
        TIMES(y, ROWS) store_run(b->scratch + (x - b->left) + y * PITCH, RN_F32, WIDE, sums[y]);
    }
#endif
}

INLINE void filter_down(const band *b, int count, rn_type type, bool aligned) {
    for (int done = 0, n; done < count; done += n) {
        n = count - done;
        n = n >= MOST_AT_ONCE ? MOST_AT_ONCE : n % 2 ? n : n == 2 ? 1 : 3;
        switch (n) {
        case 1: pass_down(b, done, 1, type, aligned); break;
        case 3: pass_down(b, done, 3, type, aligned); break;
        case 5: pass_down(b, done, 5, type, aligned); break;
        default: pass_down(b, done, 7, type, aligned); break;
        }
    }
}

/* A column beyond the row's ends is nearly always a copy of one in scratch. */
INLINE void fill_column(const separable_args *a, const band *b, int layer, int x) {
    int channel;
    const rn_type type = b->from.type;
    const int source = element_index(x, b->from.width, b->from.channels, a->mode, &channel);
    float *column = b->scratch + (x - b->left);
    if (source < 0) {
        TIMES(y, ROWS) column[y * PITCH] = a->outside[channel + layer];
    } else if (source >= b->begin && source < b->end) {
        TIMES(y, ROWS) column[y * PITCH] = column[y * PITCH + source - x];
    } else {
        KEEP_LOOP
        for (int y = 0; y < ROWS; y++) column[y * PITCH] = sum_down(b, source, y, a->down.count, type);
    }
}

INLINE void filter_across(const separable_args *a, const float *origin, const float *taps, int skip,
                          int distance, uint8_t *to, int left, int count, int rows) {
    const int end = skip + a->across.count, runs = (int)((unsigned)(count + RUN - 1) / RUN);
    const int64_t stride = a->to.stride;
    const rn_type type = a->to.type;
    KEEP_LOOP
    for (int y = 0; y < rows; y += 2, to += 2 * stride)
        FOR_LANES(run, PER_DEVICE(runs, SPAN / RUN)) {
            if (run >= runs) continue;
            const int x = run * RUN;
            vf sums[2][RUN] = {0};
            add_across(origin + y * PITCH + x, PITCH, distance, taps, skip, end, sums);
            store_two(to, stride, type, left + x, count - x, y + 1 < rows, sums);
        }
}

KERNEL(separable, SPAN, ROWS) {
    SCRATCH float scratch[ROWS * PITCH + SPARE], across[SPAN / 2 + 16], down[RN_MAX_TAPS + 1];
    SCRATCH const uint8_t *row_list[RN_MAX_TAPS + 2 * ROWS];
    const int channels = a->from.channels, anchor = a->across.anchor, skip = -anchor & 3;
    const int top = tile.y - a->down.anchor, reach = ROWS - 1 + a->down.count;
    rn_view from = a->from;
    from.data += tile.z * from.layer_stride;
    FOR_ITEMS(i, a->across.count) across[skip + i] = tap_at(&a->taps, i);
    FOR_ITEMS(i, a->down.count) down[i] = tap_at(&a->taps, a->across.count + i);
    FOR_ITEMS(i, reach) {
        const int row = rn_edge_index(top + i, from.height, a->mode);
        row_list[i] = row < 0 ? rn_view_row(&a->constant, 0, tile.z) : rn_view_row(&from, row, 0);
    }
    SYNC();

    const int first = tile.x / SPAN * a->run, count = rn_min(a->run, rn_row_elements(&a->to) - first);
    const int lead = a->lead, length = rn_row_elements(&from), whole = WIDE * LANES;
    const int needed[] = {first - anchor * channels, first + count + a->trail};
    band b = {
        from, row_list, down, scratch, first - lead, rn_max(needed[0] & -whole, 0), rn_min(needed[1], length),
        0};
    /* A run may pass a row's end where another row follows. */
    const bool followed = top >= 0 && top + reach < from.height && length >= whole && from.stride > 0;
    b.plain_end =
        rn_max(rn_min((b.end + whole - 1) & -whole, followed ? INT32_MAX : length & -whole), b.begin);
    BY_PIXEL_TYPE(from.type, type, {
        if (runs_are_plain(from.data, from.stride, type))
            filter_down(&b, a->down.count, type, true);
        else
            filter_down(&b, a->down.count, type, false);
        if (b.plain_end < b.end) pass_down_the_rest(&b, a->down.count, type);
    })
    SYNC();

    const int before = rn_max(-needed[0], 0), after = needed[1] - b.end;
    if (before + after) {
        FOR_ITEMS(i, before + after) fill_column(a, &b, tile.z, i < before ? i - before : b.end + i - before);
        SYNC();
    }

    const float *origin = scratch + lead - (anchor + skip) * channels;
    uint8_t *to = rn_view_row(&a->to, tile.y, tile.z);
    const int rows = rn_min(ROWS, a->to.height - tile.y);
    BY_TAP_DISTANCE(channels, C, filter_across(a, origin, across, skip, C, to, first, count, rows))
}
