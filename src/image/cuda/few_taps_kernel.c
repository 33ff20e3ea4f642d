/* Resizes and crops with few taps. A thread keeps one column's weights in registers and reads its windows
 * from the image, so nothing waits at a barrier; the caches serve what neighbours share. */
#define RESIDENT_TEAMS 8
#include "image/box_lanes.h"

enum { THREADS = 128, TILE_H = 64, MOST = RN_FEW_TAPS };

#define FIXED_ONE 16384.0f

/* A result's taps on adjacent pixels inside the image. Those beyond an edge are added to the ones they copy.
 */
typedef struct __attribute__((aligned(16))) window {
    float weights[MOST];
    float kept; /* the share that does not fall on the fill */
    int start;
} window;

INLINE void weigh_taps(rn_axis s, int kind, float phase, float *weights) {
    s.kind = kind;
    TIMES(k, MOST) weights[k] = k < s.taps ? tap_weight(&s, k, phase) : 0;
}

/* A whole tile waits for this, so it has no loops. Gives the weight that falls on the fill. */
INLINE float fold_edge(const rn_axis *s, bool covered, int size, int room, rn_border_mode mode, window *w,
                       float *total) {
    const window unfolded = *w;
    int pixels[MOST];
    float lost = *total = 0;
    *w = {{0}, 0, size - room};
    TIMES(k, MOST) {
        pixels[k] = source_pixel(s, unfolded.start + min(k, s->taps - 1), size, mode);
        w->start = (int)min((unsigned)w->start, (unsigned)pixels[k]);
    }
    TIMES(k, MOST) {
        const int pixel = covered ? pixels[k] : -1;
        const float weight = counted_weight(s, (float)(unfolded.start + k), unfolded.weights[k]);
        *total += weight, lost += pixel < 0 ? weight : 0;
        TIMES(i, MOST)
            if (pixel - w->start == i) w->weights[i] += weight;
    }
    return lost;
}

INLINE window window_for(const rn_axis *axis, int result, int size, int room, rn_border_mode mode) {
    const rn_axis s = *axis;
    const placing p = place(&s, result);
    window w = {{0}, 1, p.first};
    switch (s.kind) {
    case RN_INTERPOLATE_LINEAR: weigh_taps(s, RN_INTERPOLATE_LINEAR, p.phase, w.weights); break;
    case RN_INTERPOLATE_CUBIC: weigh_taps(s, RN_INTERPOLATE_CUBIC, p.phase, w.weights); break;
    case RN_INTERPOLATE_AREA: weigh_taps(s, RN_INTERPOLATE_AREA, p.phase, w.weights); break;
    case RN_PYRAMID_DOWN: weigh_taps(s, RN_PYRAMID_DOWN, 2, w.weights); break;
    case RN_PYRAMID_UP: weigh_taps(s, RN_PYRAMID_UP, p.phase, w.weights); break;
    default: w.weights[0] = 1; break; /* the nearest; Lanczos has too many taps to come here */
    }
    float total = 0;
    TIMES(k, MOST) total += w.weights[k];
    const bool covered = (unsigned)(result - s.begin) < (unsigned)s.size;
    if (!covered || p.first < max(s.low, 0) || p.first + room > min(s.high + 1, size)) {
        const float lost = fold_edge(&s, covered, size, room, mode, &w, &total);
        w.kept = lost == total ? 0 : 1 - lost * (1 / total);
    }
    TIMES(k, MOST) w.weights[k] *= 1 / total;
    return w;
}

typedef struct column {
    const uint8_t *start; /* in the first row */
    float weights[MOST];
    int pairs[MOST / 2 + 1];
} column;

/* A window of u8 starts `skew` bytes after p, which is aligned. No word is read that it does not touch. */
INLINE void weigh_row(const column *x, const uint8_t *p, unsigned skew, rn_type type, int channels, int taps,
                      float *sums) {
    if (type != RN_U8) {
        TIMES(c, channels) sums[c] = 0;
        TIMES(k, taps)
            TIMES(c, channels) {
                const float value = load_vector(p + (k * channels + c) * rn_element_bytes(type), type);
                if (!rn_is_float(type) || x->weights[k] != 0) sums[c] += value * x->weights[k];
            }
        return;
    }
    const int bytes = taps * channels, count = (bytes + 3) / 4;
    unsigned raw[MOST + 2] = {0};
    int words[MOST + 1] = {0};
    TIMES(i, count) raw[i] = ((const unsigned *)p)[i];
    if (bytes % 4 != 1 && skew + bytes > 4 * count) raw[count] = ((const unsigned *)p)[count];
    TIMES(i, count) words[i] = (int)__funnelshift_r(raw[i], raw[i + 1], 8 * skew);
    TIMES(c, channels) {
        int sum = 0;
        TIMES(i, (taps + 1) / 2)
            sum = dot_bytes(words, 2 * i * channels + c, (2 * i + 1) * channels + c, x->pairs[i], sum);
        sums[c] = (float)sum;
    }
}

/* Keeps the compiler from making each row's address anew. */
INLINE const uint8_t *opaque_address(const uint8_t *p) {
    asm("" : "+l"(p));
    return in_image(p);
}

/* `count` windows, each of which starts two rows after the one before. With `even`, the stride is whole
 * words. */
INLINE void weigh_windows(const column *x, const window *rows, int count, int64_t stride, bool even,
                          rn_type type, int channels, int taps, float (*v)[4]) {
    const uint8_t *p = x->start + rows->start * stride;
    unsigned skew = 0;
    TIMES(y, count)
        TIMES(c, channels) v[y][c] = 0;
    TIMES(i, 2 * (count - 1) + taps) {
        float sums[4];
        if (type == RN_U8 && (!even || i == 0)) p += skew, skew = (unsigned)(uintptr_t)p % 4, p -= skew;
        weigh_row(x, p, skew, type, channels, taps, sums);
        p = opaque_address(p + stride);
        TIMES(y, count) {
            if (i < 2 * y || i >= 2 * y + taps) continue;
            const float weight = rows[y].weights[i - 2 * y];
            if (!rn_is_float(type) || weight != 0)
                TIMES(c, channels) v[y][c] += sums[c] * weight;
        }
    }
}

INLINE void weigh_rows(const column *x, const window *rows, int64_t stride, bool halves, rn_type type,
                       int channels, int taps, int together, float (*v)[4]) {
    if (halves && type == RN_U8 && stride % 4) {
        weigh_windows(x, rows, together, stride, false, type, channels, taps, v);
    } else if (halves) {
        weigh_windows(x, rows, together, stride, true, type, channels, taps, v);
    } else if (taps == 2) {
        TIMES(y, together) weigh_windows(x, rows + y, 1, stride, false, type, channels, taps, v + y);
    } else {
        KEEP_LOOP
        for (int y = 0; y < together; y++) {
            TIMES(i, together - 1)
                TIMES(c, channels) v[i][c] = v[i + 1][c];
            weigh_windows(x, rows + y, 1, stride, false, type, channels, taps, v + together - 1);
        }
    }
}

INLINE void store_rows(const rn_view *to, uint8_t *p, int count, int rows, rn_type type, int channels,
                       int together, float (*v)[4]) {
    if (channels == 1 || to->layers > 1) {
        TIMES(y, together)
            TIMES(c, channels)
                if (y < rows && count > 0)
                    store_run(p + y * to->stride + c * to->layer_stride, type, 1, &v[y][c]);
    } else {
        TIMES(y, together) store_pixels(p + y * to->stride, type, channels, y < rows ? count : 0, v[y]);
    }
}

KERNEL_BY_SHAPE(few_taps, THREADS, TILE_H) {
    const int together = type == RN_U8 || channels == 1 || (type == RN_F32 && channels == 2) ? 4 : 1;
    SCRATCH job j;
    SCRATCH window rows[TILE_H];
    tile.y = tile.y / TILE_H * a->rows;
    FOR_DIRECTIONS(down) plan_job(a, tile.z, down, &j);
    SYNC();
    const rn_view to = j.to;
    const int64_t stride = j.from.stride;
    const int x = tile.x + threadIdx.x, height = min(a->rows, to.height - tile.y), count = to.width - x;
    const int most = max(j.axes[0].taps, j.axes[1].taps), taps = most <= 2 ? 2 : max(most, 4);
    window own;
    /* The middle warps take the rows too, since the outer ones may have an edge. */
    const int row = (int)threadIdx.x - SPREAD;
    KEEP_LOOP
    for (int down = row >= 0 && row < rn_round_up(height, 4); down >= 0; down--) {
        own = window_for(&j.axes[down], down ? tile.y + row : min(x, to.width - 1),
                         down ? j.from.height : j.from.width, taps, a->edge.mode);
        if (down) rows[row] = own;
    }
    SYNC();
    if ((x & -SPREAD) >= to.width) return;

    column across = {in_image(j.from.data) + own.start * channels * rn_element_bytes(type)};
    float total = type == RN_U8 ? (1 - own.kept) * FIXED_ONE : 1;
    TIMES(k, MOST) {
        across.weights[k] = type == RN_U8 ? rintf(own.weights[k] * FIXED_ONE) : own.weights[k];
        if (type == RN_U8) total += across.weights[k];
    }
    TIMES(k, MOST / 2 + 1)
        across.pairs[k] =
            fixed_pair(across.weights[2 * k], 2 * k + 1 < MOST ? across.weights[2 * k + 1] : 0, 1);
    bool reorders = false;
    TIMES(c, channels) reorders |= j.source[c] != (float)c;
    uint8_t *result = in_image(rn_view_row(&to, tile.y, 0)) + (ptrdiff_t)x * rn_pixel_bytes(&to);
    const bool plain = to.type == type && to.layers == 1 && (x | (SPREAD - 1)) < to.width &&
                       pixels_are_plain(to.data, to.stride, type, channels);
    const int plain_rows = plain ? height / together * together : 0;

    KEEP_LOOP
    for (int y = 0; y < height; y += together, result += together * to.stride) {
        float v[4][4] = {0};
        bool halves = together > 1 && taps > 2;
        if (halves)
            TIMES(i, together) halves &= rows[y + i].start == rows[y].start + 2 * i;
#define WEIGH(shared, known) weigh_rows(&across, rows + y, stride, shared, type, channels, known, together, v)
        if (taps == 2)
            WEIGH(false, 2);
        else if (halves)
            taps == 4 ? WEIGH(true, 4) : WEIGH(true, MOST);
        else
            taps == 4 ? WEIGH(false, 4) : WEIGH(false, MOST);
#undef WEIGH
        if (reorders)
            TIMES(i, together) {
                const float was[] = {v[i][0], v[i][1], v[i][2], v[i][3]};
                TIMES(c, channels)
                    TIMES(k, channels)
                        if (j.source[c] == (float)k) v[i][c] = was[k];
            }
        TIMES(c, channels)
            TIMES(i, together) v[i][c] = v[i][c] * (j.gain[c] * (1 / total)) + j.offset[c];
        if (j.fills)
            TIMES(i, together) {
                const float share = 1 - own.kept * rows[y + i].kept;
                if (share != 0)
                    TIMES(c, channels) v[i][c] += j.fill[c] * share;
            }
        if (y < plain_rows)
            TIMES(i, together) store_whole_pixels(result + i * to.stride, type, channels, v[i]);
        else
            BY_PIXEL_TYPE(to.type, known,
                          store_rows(&to, result, count, height - y, known, channels, together, v))
    }
}
