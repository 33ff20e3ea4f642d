/* Down first, from the image into scratch rows, since that needs no shuffles and each loaded row serves
 * several results. Then the border's columns, and then across. */
#define RESIDENT_TEAMS 6
#include "image/filter_lanes.h"

enum { SPAN = PER_DEVICE(832, 512), PITCH = SPAN + PER_DEVICE(16, 0), ROWS = 8, MOST_AT_ONCE = 7 };

typedef struct band {
    rn_view from;         /* the tile's layer */
    float *scratch;       /* column 0 is element `left` */
    int left, begin, end; /* the elements that are in the image */
    int top;              /* the first row that is read */
    const uint8_t *constant;
} band;

OUT_OF_LINE const uint8_t *edge_row(const uint8_t *data, int64_t stride, int height, const uint8_t *constant,
                                    rn_border_mode mode, int y) {
    const int row = rn_edge_index(y, height, mode);
    return row < 0 ? constant : data + row * stride;
}

INLINE void add_down(const uint8_t *const *rows, const float *taps, int n, int step, rn_type type, int x,
                     int count, bool plain, bool fresh, float *scratch) {
    vf sums[ROWS][WIDE] = {0};
    if (!fresh)
        TIMES(y, ROWS) load_run(scratch + y * PITCH, RN_F32, WIDE, sums[y]);
    TIMES(i, (ROWS - 1) * step + n) {
        const uint8_t *p = rows[i] + (ptrdiff_t)x * rn_element_bytes(type);
        vf v[WIDE];
        if (plain)
            load_run(p, type, WIDE, v);
        else
            load_some_run(p, type, WIDE, count, v);
        TIMES(y, ROWS) {
            const int tap = i - y * step;
            if (tap >= 0 && tap < n)
                TIMES(k, WIDE) sums[y][k] += v[k] * taps[tap];
        }
    }
    TIMES(y, ROWS) store_run(scratch + y * PITCH, RN_F32, WIDE, sums[y]);
}

/* Applies n taps from the one numbered `done`. */
INLINE void pass_down(const separable_args *a, const band *b, const float *all_taps, int done, int n,
                      int step, rn_type type) {
    const uint8_t *rows[2 * ROWS + MOST_AT_ONCE];
    float taps[MOST_AT_ONCE];
    const int top = b->top + done, count = (ROWS - 1) * step + n, length = rn_row_elements(&b->from);
    if (top >= 0 && top + count <= b->from.height) {
        TIMES(i, count) rows[i] = rn_view_row(&b->from, top, 0) + i * b->from.stride;
    } else {
        UNROLL_ON_GPU
        for (int i = 0; i < count; i++)
            rows[i] = edge_row(b->from.data, b->from.stride, b->from.height, b->constant, a->mode, top + i);
    }
    TIMES(i, n) taps[i] = all_taps[done + i];
    const int begin = b->begin, span = b->end - begin,
              last = runs_are_plain(b->from.data, b->from.stride, type) ? length - WIDE * LANES : -1;
    float *scratch = b->scratch + (begin - b->left);
    FOR_LANES(run, rn_ceil_div(span, WIDE)) {
        const int x = run * WIDE;
        if (begin + x <= last)
            add_down(rows, taps, n, step, type, begin + x, 0, true, done == 0, scratch + x);
        else
            add_down(rows, taps, n, step, type, begin + x, length - begin - x, false, done == 0, scratch + x);
    }
}

INLINE void filter_down(const separable_args *a, const band *b, const float *taps, rn_type type) {
    const int count = a->down.count;
    for (int done = 0, n; done < count; done += n) {
        n = count - done;
        n = n >= MOST_AT_ONCE && a->step == 1 ? MOST_AT_ONCE : n == 6 ? 3 : rn_min(n, 5);
#define PASS(taps_at_once, step)                           \
    pass_down(a, b, taps, done, taps_at_once, step, type); \
    break
        switch (a->step == 1 ? n : -n) {
        case 1: PASS(1, 1);
        case 2: PASS(2, 1);
        case 3: PASS(3, 1);
        case 4: n = 3; PASS(3, 1);
        case 5: PASS(5, 1);
        case 7: PASS(7, 1);
        case -2: PASS(2, 2);
        case -4: PASS(4, 2);
        default: PASS(5, 2);
        }
#undef PASS
    }
}

/* A column beyond the row's ends is nearly always a copy of one in scratch. */
INLINE void fill_column(const separable_args *a, band b, int layer, const float *taps, int x) {
    int channel;
    const int source = element_index(x, b.from.width, b.from.channels, a->mode, &channel);
    float *column = b.scratch + (x - b.left);
    if (source < 0) {
        TIMES(y, ROWS) column[y * PITCH] = a->outside[channel + layer];
    } else if (source >= b.begin && source < b.end) {
        TIMES(y, ROWS) column[y * PITCH] = column[y * PITCH + source - x];
    } else {
        for (int y = 0; y < ROWS; y++) {
            float sum = 0;
            for (int i = 0; i < a->down.count; i++)
                sum += taps[i] * load_float(edge_row(b.from.data, b.from.stride, b.from.height, NULL, a->mode,
                                                     b.top + y * a->step + i) +
                                                source * rn_element_bytes(b.from.type),
                                            b.from.type);
            column[y * PITCH] = sum;
        }
    }
}

/* `distance` is 0 for a step of 2. */
INLINE void filter_across(const separable_args *a, const float *origin, const float *taps, int skip,
                          int distance, uint8_t *to, int left, int count, int rows) {
    const int end = skip + a->across.count, runs = rn_ceil_div(count, RUN);
    const int64_t stride = a->to.stride;
    const rn_type type = a->to.type;
    FOR_TILE(run, pair, PER_DEVICE(runs, SPAN / RUN / (distance ? 1 : 2)),
             PER_DEVICE(rn_ceil_div(rows, 2), ROWS / 2)) {
        if (run >= runs || 2 * pair >= rows) continue;
        const int x = run * RUN, y = 2 * pair;
        vf sums[2][RUN] = {0};
        if (distance)
            add_across(origin + y * PITCH + x, PITCH, distance, taps, skip, end, sums);
        else
            add_across_halving(origin + y * PITCH + 2 * x, PITCH, taps, skip, end, sums);
        store_two(to + y * stride, stride, type, left + x, count - x, y + 1 < rows, sums);
    }
}

KERNEL(separable, SPAN, ROWS) {
    SCRATCH float scratch[ROWS * PITCH + SPARE], across[SPAN / 2 + 16], down[RN_MAX_TAPS + 1];
    const int channels = a->from.channels, anchor = a->across.anchor, skip = -anchor & 3;
    FOR_EACH(i, a->across.count) across[skip + i] = tap_at(&a->taps, i);
    FOR_EACH(i, a->down.count) down[i] = tap_at(&a->taps, a->across.count + i);
    SYNC();

    const int first = tile.x / SPAN * a->run, count = rn_min(a->run, rn_row_elements(&a->to) - first);
    const int lead = rn_filter_lead(anchor, channels), length = rn_row_elements(&a->from);
    const int needed[] = {first * a->step - anchor * channels,
                          (first + count - 1) * a->step + 1 + rn_filter_trail(a->across, channels)};
    band b = {a->from,
              scratch,
              first * a->step - lead,
              rn_max(needed[0] & -(WIDE * LANES), 0),
              rn_min(needed[1], length),
              tile.y * a->step - a->down.anchor,
              a->constant.data ? rn_view_row(&a->constant, 0, tile.z) : NULL};
    b.from.data += a->listed ? a->from_layer[tile.z] : tile.z * b.from.layer_stride;
    BY_PIXEL_TYPE(b.from.type, type, filter_down(a, &b, down, type))
    SYNC();

    const int before = rn_max(-needed[0], 0), after = needed[1] - b.end;
    if (before + after) {
        FOR_EACH(i, before + after)
            fill_column(a, b, tile.z, down, i < before ? i - before : b.end + i - before);
        SYNC();
    }

    const float *origin = scratch + lead - (anchor + skip) * channels;
    uint8_t *to =
        rn_view_row(&a->to, tile.y, 0) + (a->listed ? a->to_layer[tile.z] : tile.z * a->to.layer_stride);
    const int rows = rn_min(ROWS, a->to.height - tile.y);
    if (a->step == 2)
        filter_across(a, origin, across, skip, 0, to, first, count, rows);
    else
        BY_TAP_DISTANCE(channels, C, filter_across(a, origin, across, skip, C, to, first, count, rows))
}
