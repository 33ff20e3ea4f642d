/* Each tile reduces one part, and a second kernel combines the parts in a fixed order. Only the part that
 * holds an extreme is searched for its place. */
#ifndef RN_IMAGE_REDUCE_LANES_H
#define RN_IMAGE_REDUCE_LANES_H

#define RESIDENT_TEAMS 4
#include "core/ahead.h"
#include "image/figures_lanes.h"
#include "image/pixel_lanes.h"

#ifndef __CUDACC__
#include "image/cpu/elements_lanes.h"
#endif

enum {
    THREADS = 256,
    TILE_W = RN_PART_WIDTH,
    MOST = PER_DEVICE(2, 16) /* vectors in a strip */
};

/* Pixels `left` to `right` of a row. Places count from `origin`. In a GPU's `plain` form the pass and type
 * are constants, and strips are whole and have no mask. */
INLINE void reduce_stretch(const reduce_args *a, int y, int left, int right, int origin, const double *others,
                           pass p, rn_type type, int channels, bool plain, figures *f) {
    const int batch = plain ? (channels > 1 ? MOST / 2 : MOST)
                            : PER_DEVICE(channels == 1 ? 2 : 1, channels == 1 ? 8 : 2),
              chains = PER_DEVICE(batch, 1);
    const pixel_row row = {rn_view_row(&a->from, y, 0), plain ? 0 : row_of(&a->from, y).plane},
                    mask = {a->mask.data && !plain ? rn_view_row(&a->mask, y, 0) : NULL, 0};
    vn own[MOST][4][PARTS][2], counted = n_zero(), other[4];
    int whole_strips = 0;
    TIMES(c, channels) other[c] = n_splat(others[c]);
    TIMES(n, chains)
        TIMES(c, channels)
            TIMES(k, PARTS)
                TIMES(i, 2) own[n][c][k][i] = n_splat(neutral(p, i));
    FOR_STRIPS(strip, right - left, batch) {
        const int x = left + strip, count = plain ? batch * SPREAD : right - x;
        vn v[MOST][4][PARTS], chosen[MOST][4][PARTS];
        BY_NUMBER_TYPE(type, known, {
            const int pixel = channels * rn_element_bytes(known);
            read_strip(row, x, count, batch, known, channels, v);
            if (!row.plane) look_ahead(row.data + (ptrdiff_t)x * pixel, batch * LANES * pixel);
        })
        if (!mask.data && count > (batch - 1) * SPREAD + LANES - 1) {
            whole_strips++;
        } else {
            if (mask.data)
                read_strip(mask, x, count, batch, RN_U8, 1, chosen);
            else
                TIMES(n, batch) to_numbers(pick(lane_index(n * SPREAD) < count, 1.0f, 0.0f), chosen[n][0]);
            TIMES(n, batch)
                TIMES(k, PARTS) {
                    const vnm counts = chosen[n][0][k] > n_zero();
                    counted += n_pick(counts, n_splat(1), n_zero());
                    TIMES(c, channels)
                        v[n][c][k] = n_pick(counts, v[n][c][k], p >= EXTREMES ? n_splat(NAN) : other[c]);
                }
        }
        BY_PASS(
            p, KNOWN, TIMES(n, batch) {
                vn places[PARTS];
                to_numbers(lane_position(x - origin + n * SPREAD), places);
                TIMES(c, channels)
                    TIMES(k, PARTS) take((pass)KNOWN, v[n][c][k], other[c], places[k], own[n % chains][c][k]);
            })
    }
    f->count += whole_strips * batch * LANES;
    TIMES(lane, NUMBERS) f->count += LANE(counted, lane);
    TIMES(c, channels)
        TIMES(i, 2) {
            vn all = own[0][c][0][i];
            TIMES(n, chains * PARTS - 1) {
                const vn next = own[(n + 1) / PARTS][c][(n + 1) % PARTS][i];
                all = combine_lanes(p, i, all, next);
            }
            TIMES(lane, NUMBERS) f->of[c][i] = combine(p, i, f->of[c][i], LANE(all, lane));
        }
}

/* Takes as many of those pixels as need no tests, and gives where they end. */
INLINE int reduce_plainly(const reduce_args *a, int y, int left, int right, [[maybe_unused]] int origin,
                          const double *others, pass p, figures *f) {
    const int channels = a->from.channels,
              end = right - (right - left) % PER_DEVICE(RUN * LANES, MOST * SPREAD);
    if (end == left || a->from.layers > 1 || a->mask.data) return left;
#ifdef __CUDACC__
    if (channels == 3 && a->from.type == RN_U8 && sizeof(number) == 4)
        BY_PASS(p, KNOWN, reduce_stretch(a, y, left, end, origin, others, (pass)KNOWN, RN_U8, 3, true, f))
    else if (channels == 1)
        BY_PASS(p, KNOWN,
                BY_NUMBER_TYPE(a->from.type, type,
                               if (is_served_here((pass)KNOWN, type)) reduce_stretch(
                                   a, y, left, end, origin, others, (pass)KNOWN, type, 1, true, f)))
    else
        return left;
#else
    if (p == PLACES) return left;
    reduce_elements(rn_view_row(&a->from, y, 0) + (ptrdiff_t)left * rn_pixel_bytes(&a->from), end - left,
                    a->from.type, channels, others, p, f);
#endif
    return end;
}

/* This thread's share of a part. A place is its column in the part, plus TILE_W for each row. */
INLINE figures reduce_part(const reduce_args *a, int column, int line, const double *others, pass p) {
    figures f = {.count = 0};
    TIMES(c, 4)
        TIMES(i, 2) f.of[c][i] = neutral(p, i);
    const int left = column * TILE_W, right = rn_min(left + TILE_W, a->from.width), top = line * a->rows;
    const int channels = a->from.channels * a->from.layers;
    /* Floats sum only bytes, and a lane holds 256 of their squares exactly. */
    const int stretch = LANES > 1 && p < EXTREMES && sizeof(number) == 4
                            ? 256 * LANES / (channels == 3 ? 1 : channels)
                            : TILE_W;
    for (int y = top; y < rn_min(top + a->rows, a->from.height); y++) {
        for (int x = left; x < right; x += stretch) {
            const int origin = left - (y - top) * TILE_W, end = rn_min(x + stretch, right);
            const int rest = reduce_plainly(a, y, x, end, origin, others, p, &f);
            if (rest < end)
                BY_CHANNELS(channels, C,
                            reduce_stretch(a, y, rest, end, origin, others, p, a->from.type, C, false, &f))
        }
    }
    return f;
}

INLINE double across_team(pass p, int figure, double value) {
    return seeks_least(p, figure)      ? TEAM_COMBINE(value, lesser)
           : seeks_greatest(p, figure) ? TEAM_COMBINE(value, greater)
                                       : TEAM_COMBINE(value, added);
}

INLINE pass pass_for(rn_reduction kind) {
    return kind == RN_REDUCE_SUM        ? VALUES
           : kind == RN_REDUCE_MOMENTS  ? SUMS
           : kind == RN_REDUCE_EXTREMES ? EXTREMES
           : kind == RN_REDUCE_L2       ? SQUARES
                                        : SIZES;
}

NUMBERS_KERNEL(reduce, TILE_W, 1) {
    const int channels = a->from.channels * a->from.layers, column = tile.x / TILE_W;
    double centres[4] = {0};
    TIMES(c, 4)
        if (a->again && c < channels) centres[c] = a->centres[c];
    if (a->again && !centres[0] && !centres[1] && !centres[2] && !centres[3]) return;
    const pass p = pass_for(a->kind);
    const figures f = reduce_part(a, column, tile.y, centres, p);
    double *part = a->parts + tile.y * a->columns + column;
    TIMES(c, 4)
        TIMES(i, 2) {
            if (c >= channels || p == (i ? VALUES : SQUARES)) continue;
            const double figure = across_team(p, i, f.of[c][i]);
            if (LEADER) part[(ptrdiff_t)(2 * c + i) * a->count] = figure;
        }
    const double count = a->kind == RN_REDUCE_MOMENTS ? TEAM_COMBINE(f.count, added) : 0;
    if (LEADER) part[(ptrdiff_t)RN_PART_COUNT * a->count] = count;
}

/* One figure of all the parts, for `channels` channels from `first` together. */
INLINE double of_all_parts(const reduce_args *a, pass p, int figure, int first, int channels) {
    double all = neutral(p, figure);
    for (int c = first; c < first + channels; c++)
        FOR_EACH(i, a->count)
            all = combine(p, figure, all, a->parts[(ptrdiff_t)(2 * c + figure) * a->count + i]);
    return across_team(p, figure, all);
}

INLINE void tell(const reduce_args *a, int figure, int channel, double value) {
    if (LEADER) ((double *)a->to.data)[figure * a->to.channels + channel] = value;
}

INLINE void conclude_moments(const reduce_args *a, int c) {
    const double centre = a->again ? a->centres[c] : 0;
    if (a->again && !centre) return;
    const double count = of_all_parts(a, SUMS, 0, RN_PART_COUNT / 2, 1),
                 mean = of_all_parts(a, SUMS, 0, c, 1) / count;
    const double variance = of_all_parts(a, SUMS, 1, c, 1) / count - mean * mean;
    tell(a, 0, c, centre + mean), tell(a, 1, c, variance < 0 ? 0 : sqrt(variance));
    if (LEADER && a->centres && !a->again) a->centres[c] = variance < 1e-6 * mean * mean ? mean : 0;
}

/* Of a value that the part holds in channel c. */
INLINE int first_place(const reduce_args *a, int column, int line, int c, double value) {
#if LANES > 1
    const int left = column * TILE_W, top = line * a->rows, length = rn_min(TILE_W, a->from.width - left);
    for (int y = 0, x; a->from.channels == 1 && !a->mask.data && y < rn_min(a->rows, a->from.height - top);
         y++) {
        const uint8_t *row = rn_view_row(&a->from, top + y, c) + (ptrdiff_t)left * rn_pixel_bytes(&a->from);
        BY_NUMBER_TYPE(a->from.type, type, x = find_in_row(row, length, type, value))
        if (x >= 0) return y * TILE_W + x;
    }
#endif
    const double sought[] = {value, value, value, value};
    const figures f = reduce_part(a, column, line, sought, PLACES);
    return (int)TEAM_COMBINE(c == 0   ? f.of[0][0]
                             : c == 1 ? f.of[1][0]
                             : c == 2 ? f.of[2][0]
                                      : f.of[3][0],
                             lesser);
}

INLINE void conclude_extreme(const reduce_args *a, int c, int which) {
    const double *least = a->parts + (ptrdiff_t)2 * c * a->count, *greatest = least + a->count;
    const double value = of_all_parts(a, EXTREMES, which, c, 1);
    double part = INFINITY, x = -1, y = -1;
    FOR_EACH(i, a->count)
        if ((which ? greatest : least)[i] == value && least[i] <= greatest[i]) part = lesser(part, i);
    part = TEAM_COMBINE(part, lesser);
    if (part < INFINITY) {
        const int column = (int)part % a->columns, line = (int)part / a->columns;
        const int place = first_place(a, column, line, c, value);
        const int along = column * TILE_W + place % TILE_W,
                  row = line * a->rows + place / TILE_W + along / a->width;
        x = along % a->width, y = row;
    }
    tell(a, which, c, part < INFINITY ? value : NAN), tell(a, 2 + 2 * which, c, x),
        tell(a, 3 + 2 * which, c, y);
}

INLINE void conclude_figure(const reduce_args *a, int i) {
    const int channels = a->from.channels * a->from.layers;
    switch (a->kind) {
    case RN_REDUCE_SUM: tell(a, 0, i, of_all_parts(a, SUMS, 0, i, 1)); break;
    case RN_REDUCE_MOMENTS: conclude_moments(a, i); break;
    case RN_REDUCE_EXTREMES: conclude_extreme(a, i / 2, i % 2); break;
    case RN_REDUCE_L2: tell(a, 0, 0, sqrt(of_all_parts(a, SQUARES, 1, 0, channels))); break;
    default: {
        const double sum = of_all_parts(a, SIZES, 0, 0, channels);
        tell(a, 0, 0, a->kind == RN_REDUCE_L1 || !(sum >= 0) ? sum : of_all_parts(a, SIZES, 1, 0, channels));
    }
    }
}

/* A CPU's threads would take longer to start than to do it. */
NUMBERS_KERNEL(conclude, PER_DEVICE(8, 1), 1) {
    const int count = a->to.channels * (a->kind == RN_REDUCE_EXTREMES ? 2 : 1);
    for (int i = tile.x; i < PER_DEVICE(count, rn_min(count, tile.x + 1)); i++) conclude_figure(a, i);
}

#endif
