/* Resizes and crops. A tile works out its own weights, so boxes can stay on the device and differ in any way.
 *
 * Source rows are resampled across into "slots" of scratch, and results are made from those. Results go in
 * groups whose slots fit. Where few would, slots come in several batches, and the last rows of scratch keep
 * the sums. */
#define RESIDENT_TEAMS 4
#include "image/axis_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 32),
    TILE_H = 64,
    PLANES = 216, /* rows of scratch, each one channel of a slot */
    MOST_SLOTS = 136,
    KEPT = 16,        /* results whose sums can be kept */
    TAPS_ACROSS = 32, /* at a time */
    TAPS_DOWN = 1024  /* for all the results of a group */
};

#define FIXED_ONE 16384.0f

enum { CONSTANT_ROW = 1, LAST_ROW = 2 };

typedef struct job {
    rn_view from, to; /* at the tile's layer */
    axis x, y;
    int channel; /* of the result, if layers are done one by one */
    bool empty;
} job;

typedef struct workspace {
    float planes[PLANES][TILE_W], across[TAPS_ACROSS][TILE_W];
    float phase[TILE_W], sum[TILE_W];
    int first[TILE_W], start[TILE_W]; /* the first tap, and the first pixel that is read */
    int offset[TILE_W];               /* of that in a row; 0 if the window is not inside */
    int trouble[TILE_W];              /* kinds of row in which it cannot be read at once */
    float down[TAPS_DOWN], row_phase[TILE_H], row_sum[TILE_H];
    int row_first[TILE_H], row_start[TILE_H];
    const uint8_t *rows[MOST_SLOTS];
    int row_kind[MOST_SLOTS];
    job job;
} workspace;

INLINE bool read_box(const resample_args *a, int index, float *box, rn_view *image) {
    const uint8_t *row = rn_view_row(&a->boxes, index, 0);
    const int bytes = rn_element_bytes(a->boxes.type), skip = a->boxes.width - 4;
    const float chosen = skip ? (float)load_one(row, a->boxes.type) : 0;
    bool valid = chosen >= 0 && chosen < (float)a->image_count && chosen == floorf(chosen);
    TIMES(i, 4)
        box[i] = (float)load_one(row + (skip + i) * bytes, a->boxes.type), valid &= fabsf(box[i]) <= 0x1p22f;
    if (valid && a->images) *image = a->images[(int)chosen];
    return valid && box[2] > box[0] && box[3] > box[1];
}

/* A GPU gives each direction to a thread. */
INLINE void plan(const resample_args *a, rn_tile tile, int down, job *j) {
    const int index = a->first_box + tile.z / a->layers, channel = tile.z % a->layers;
    rn_view from = a->from, to = a->crops ? a->crops[index] : a->to;
    float box[] = {0, 0, (float)from.width, (float)from.height};
    const bool valid = !a->boxes.data || read_box(a, index, box, &from);
    if (!valid) box[0] = box[1] = 0, box[2] = box[3] = 1;
    const double start = down ? box[1] : box[0], end = down ? box[3] : box[2];
    const int room = down ? to.height : to.width;
    int size = room;
    if (a->letterbox) {
        const double other = down ? (double)box[2] - box[0] : (double)box[3] - box[1];
        size = (int)fmin(fmax(rint((end - start) * (down ? to.width : to.height) / other), 1), room);
    }
    *(down ? &j->y : &j->x) = make_axis(a, start, end, size, room);
    if (down) return;
    to.data += index * a->crop_stride;
    if (from.layers > 1)
        from.data += a->order[channel] * from.layer_stride, to.data += channel * to.layer_stride,
            to.layers = 1;
    j->from = from, j->to = to, j->channel = channel, j->empty = !valid;
}

INLINE int padded_taps(const axis *x) { return x->taps <= 2 ? 2 : rn_round_up(x->taps, 4); }

INLINE void place_column(workspace *w, const job *j, int x, int result) {
    const placing p = place(&j->x, result);
    const int low = rn_clamp(p.first, j->x.low, j->x.high),
              high = rn_clamp(p.first + j->x.taps - 1, j->x.low, j->x.high);
    const int width = j->from.width, window = padded_taps(&j->x), pixel = rn_pixel_bytes(&j->from);
    const bool inside = low >= 0 && high < width && window <= width;
    const int start = inside ? rn_min(low, width - window) : low;
    w->first[x] = p.first, w->phase[x] = p.phase, w->start[x] = start, w->sum[x] = 0;
    w->offset[x] = inside ? start * pixel : 0;
    w->trouble[x] =
        !inside ? -1 : CONSTANT_ROW | ((width - start - window) * pixel < WORD_SLACK ? LAST_ROW : 0);
}

INLINE vi load_ints(const int *p) {
    vi v;
    memcpy(&v, p, sizeof v);
    return v;
}

INLINE void weigh_across(workspace *w, const job *j, int width, int done, int taps) {
    FOR_TILE(x, k, PER_DEVICE(width, TILE_W), taps) {
        const vf weight = pixel_weight(&j->x, load_ints(w->start + x) + (done + k), load_ints(w->first + x),
                                       load(w->phase + x));
        store(&w->across[k][x],
              j->from.type == RN_U8 ? vround(weight * FIXED_ONE) * (1 / FIXED_ONE) : weight);
    }
}

/* One column of one slot, wherever its taps are. */
OUT_OF_LINE void across_anywhere(const resample_args *a, workspace *w, int x, int slot, int done, int taps,
                                 bool fresh) {
    const rn_view *from = &w->job.from;
    const int bytes = rn_element_bytes(from->type), layer = from->layers > 1 ? a->order[w->job.channel] : 0;
    float sums[4] = {0};
    for (int k = 0; k < taps; k++) {
        const float weight = w->across[k][x];
        if (weight == 0) continue;
        const int column = w->row_kind[slot] & CONSTANT_ROW
                               ? -1
                               : rn_edge_index(w->start[x] + done + k, from->width, a->edge.mode);
        TIMES(c, 4)
            if (c < from->channels)
                sums[c] +=
                    weight * (column < 0 ? a->edge.value[c + layer]
                                         : load_float(w->rows[slot] + (column * from->channels + c) * bytes,
                                                      from->type));
    }
    TIMES(c, 4)
        if (c < from->channels) {
            float *to = &w->planes[slot * from->channels + c][x];
            *to = fresh ? sums[c] : *to + sums[c];
        }
}

INLINE void resample_across(const resample_args *a, workspace *w, int width, int slots, int done, int taps,
                            rn_type type, int channels, int group) {
    enum { MOST = 4 };
    const int words = words_in(type, channels, group);
    const int together = PER_DEVICE(channels == 1, words <= 3) ? MOST : words <= 8 ? 2 : 1;
    const int pixel = channels * rn_element_bytes(type), all = group == 2 ? 2 : taps;
    const bool readable = w->job.from.width * pixel >= 2 * WORD_SLACK + padded_taps(&w->job.x) * pixel;
    FOR_TILE(x, batch, PER_DEVICE(width, TILE_W), rn_ceil_div(slots, together)) {
        const vi trouble = load_ints(w->trouble + x);
        const uint8_t *rows[MOST];
        int kinds = 4;
        TIMES(n, together) {
            const int slot = rn_min(batch * together + n, slots - 1);
            rows[n] = w->rows[slot] + done * pixel, kinds |= w->row_kind[slot];
            prefetch(rows[n], w->offset[x] + w->offset[width - 1] - w->offset[0] + 64);
        }
        const vm anywhere = readable ? (trouble & kinds) != 0 : isplat(0) == 0;
        if (any_lane(anywhere == 0)) {
            const vi safe = ipick(anywhere, 0, load_ints(w->offset + x));
            const int *at = LANES > 1 && !any_lane(anywhere) ? w->offset + x : (const int *)&safe;
            vf sums[MOST][4] = {0};
            vi fixed[MOST][4] = {0};
            KEEP_LOOP
            for (int k = 0; k < all; k += group) {
                vf weights[4];
                vi pairs[2];
                TIMES(i, group) weights[i] = load(&w->across[k + i][x]);
                TIMES(i, group / 2) pairs[i] = fixed_pair(weights[2 * i], weights[2 * i + 1], FIXED_ONE);
                TIMES(n, together) {
                    if (type == RN_U8)
                        add_byte_taps(rows[n] + k * pixel, at, channels, group, pairs, fixed[n]);
                    else
                        add_taps(rows[n] + k * pixel, at, type, channels, group, weights, true, sums[n]);
                }
            }
            TIMES(n, together)
                TIMES(c, channels) {
                    float *to = &w->planes[(batch * together + n) * channels + c][x];
                    const vf sum = type == RN_U8 ? to_float(fixed[n][c]) * (1 / FIXED_ONE) : sums[n][c];
                    store(to, done ? load(to) + pick(anywhere, 0.0f, sum) : sum);
                }
        }
        if (!any_lane(anywhere)) continue;
        EACH_LANE_IN_TURN(i) {
            for (int slot = batch * together;
                 LANE(anywhere, i) && slot < rn_min((batch + 1) * together, slots); slot++)
                across_anywhere(a, w, x + i, slot, done, taps, done == 0);
        }
    }
}

/* Results `top` to `top` + `count` of the tile, and their slots from `base` to `base` + `slots`. */
typedef struct stage {
    int top, count, base, slots;
    int span;    /* weights that each result has in `down` */
    bool sparse; /* results share no rows, and the rows between them have no slots */
} stage;

INLINE int first_slot(const workspace *w, const stage *s, int y) {
    return s->sparse ? y * w->job.y.taps : w->row_start[s->top + y] - w->row_start[s->top];
}

INLINE void list_rows(const resample_args *a, workspace *w, const stage *s) {
    const job *j = &w->job;
    const int taps = j->y.taps;
    FOR_EACH(i, s->slots) {
        const int slot = s->base + i, wanted = s->sparse ? w->row_start[s->top + slot / taps] + slot % taps
                                                         : w->row_start[s->top] + slot;
        const int row = rn_edge_index(rn_min(wanted, j->y.high), j->from.height, a->edge.mode);
        w->rows[i] = rn_view_row(&j->from, rn_max(row, 0), 0);
        w->row_kind[i] = row < 0 ? CONSTANT_ROW : row == j->from.height - 1 ? LAST_ROW : 0;
    }
    FOR_LANES(i, s->count * s->span) {
        vi pixel, first_tap;
        vf phase;
        EACH_LANE_IN_TURN(n) {
            const int item = rn_min(i + n, s->count * s->span - 1), y = item / s->span;
            LANE(pixel, n) =
                w->row_start[s->top + y] + rn_max(s->base - first_slot(w, s, y), 0) + item - y * s->span;
            LANE(first_tap, n) = w->row_first[s->top + y], LANE(phase, n) = w->row_phase[s->top + y];
        }
        store(w->down + i, pixel_weight(&j->y, pixel, first_tap, phase));
    }
}

/* `channels` are the result's. */
INLINE void resample_down(const resample_args *a, workspace *w, const stage *s, rn_tile tile, int width,
                          int channels) {
    const job *j = &w->job;
    const rn_view to = j->to;
    const int pitch = j->from.channels * TILE_W, taps = j->y.taps, bytes = rn_element_bytes(to.type);
    const bool whole = !j->empty && !a->letterbox;
    int source[4];
    float gain[4], offset[4], fill[4];
    TIMES(c, channels) {
        const int own = j->channel + c;
        source[c] = j->from.layers > 1 ? 0 : a->order[own] * TILE_W;
        gain[c] = a->gain[own], offset[c] = a->offset[own], fill[c] = a->edge.value[a->order[own]];
    }
    for (int y = PER_DEVICE(0, threadIdx.x / TILE_W); y < s->count; y += PER_DEVICE(1, THREADS / TILE_W)) {
        const int slot = j->empty ? 0 : first_slot(w, s, y) - s->base, end = j->empty ? 0 : slot + taps;
        if (slot >= rn_max(s->slots, 1) || (end <= 0 && !j->empty)) continue;
        const int begin = rn_max(slot, 0), count = rn_min(end, s->slots) - begin;
        const float *weights = w->down + y * s->span;
        float total = slot < 0 ? w->row_sum[y] : 0;
        for (int k = 0; k < count; k++) total += weights[k];
        uint8_t *row = rn_view_row(&to, tile.y + s->top + y, 0);
        const bool covered = !j->empty && (unsigned)(tile.y + s->top + y - j->y.begin) < (unsigned)j->y.size;
        for (int x = PER_DEVICE(0, threadIdx.x % TILE_W); x < PER_DEVICE(width, TILE_W); x += SPREAD) {
            float *kept = &w->planes[PLANES - (y % KEPT + 1) * channels][x];
            const float *p = &w->planes[0][x] + begin * pitch;
            vf v[4] = {0};
            if (slot < 0)
                TIMES(c, channels) v[c] = load(kept + c * TILE_W);
            for (int k = 0; k < count; k++, p += pitch)
                if (weights[k] != 0)
                    TIMES(c, channels) v[c] += load(p + source[c]) * weights[k];
            if (end > s->slots) {
                TIMES(c, channels) store(kept + c * TILE_W, v[c]);
                continue;
            }
            const vf scale = 1.0f / (load(w->sum + x) * total);
            TIMES(c, channels) v[c] *= scale;
            if (!whole)
                TIMES(c, channels)
                    v[c] =
                        pick((vu)(lane_index(tile.x + x) - j->x.begin) < (unsigned)(covered ? j->x.size : 0),
                             v[c], fill[c]);
            TIMES(c, channels) v[c] = v[c] * gain[c] + offset[c];
            uint8_t *place = row + (ptrdiff_t)(tile.x + x) * bytes * to.channels;
            BY_PIXEL_TYPE(to.type, type, {
                if (to.layers > 1 || channels == 1)
                    TIMES(c, channels) store_pixels(place + c * to.layer_stride, type, 1, width - x, v + c);
                else
                    store_pixels(place, type, channels, width - x, v);
            })
        }
        SYNC_ROW();
        if (end > s->slots) w->row_sum[y] = total;
    }
}

INLINE void fill_slots(const resample_args *a, workspace *w, const stage *s, int width) {
    const job *j = &w->job;
    const int all = padded_taps(&j->x);
    const bool fresh = s->top == 0 && s->base == 0;
    list_rows(a, w, s);
    for (int done = 0; done < all; done += TAPS_ACROSS) {
        const int taps = rn_min(TAPS_ACROSS, all - done);
        if (fresh || all > TAPS_ACROSS) weigh_across(w, j, width, done, taps);
        SYNC();
        if (fresh)
            FOR_LANES(x, width)
                for (int k = 0; k < taps; k++) store(w->sum + x, load(w->sum + x) + load(&w->across[k][x]));
        BY_PIXEL_TYPE(j->from.type, type, BY_CHANNELS(j->from.channels, C, {
                          if (all == 2)
                              resample_across(a, w, width, s->slots, done, taps, type, C, 2);
                          else
                              resample_across(a, w, width, s->slots, done, taps, type, C, 4);
                      }))
        SYNC();
    }
}

KERNEL(resample, TILE_W, TILE_H) {
    SCRATCH workspace w;
    const job *j = &w.job;
    tile.y = tile.y / TILE_H * a->rows;
    FOR_EACH(down, 2) plan(a, tile, down, &w.job);
    SYNC();
    const int width = rn_min(TILE_W, j->to.width - tile.x), height = rn_min(a->rows, j->to.height - tile.y);
    if (width <= 0 || height <= 0) return;
    FOR_EACH(i, PADDED(PER_DEVICE(width, TILE_W)) + height) {
        const int y = i - PADDED(PER_DEVICE(width, TILE_W));
        if (y < 0) {
            place_column(&w, j, i, tile.x + i);
            continue;
        }
        const placing p = place(&j->y, tile.y + y);
        w.row_first[y] = p.first, w.row_phase[y] = p.phase,
        w.row_start[y] = rn_clamp(p.first, j->y.low, j->y.high);
    }
    SYNC();

    const int taps = j->y.taps, channels = j->to.channels * j->to.layers;
    const int room = rn_min(PLANES / j->from.channels, MOST_SLOTS) / 4 * 4;
    const bool sparse = j->y.step > (float)taps;
    const int fit =
        rn_min(sparse ? room / taps : (int)fminf((float)(room - taps - 1) / j->y.step, TILE_H) + 1,
               TAPS_DOWN / taps);
    const bool keeps = fit < rn_min(KEPT / 2, height) || taps >= room;
    const int group = j->empty ? height : keeps ? KEPT : rn_ceil_div(height, rn_ceil_div(height, fit));
    const int batch =
        keeps ? rn_min((PLANES - KEPT * channels) / j->from.channels, TAPS_DOWN / KEPT) / 4 * 4 : room;
    for (int top = 0; top < height; top += group) {
        stage s = {top, rn_min(group, height - top), 0, 0, rn_min(taps, batch), sparse};
        const int slots = j->empty ? 0 : first_slot(&w, &s, s.count - 1) + taps;
        do {
            s.slots = rn_min(batch, slots - s.base);
            if (top || s.base) SYNC();
            if (slots) fill_slots(a, &w, &s, width);
            BY_CHANNELS(channels, C, resample_down(a, &w, &s, tile, width, C))
        } while ((s.base += batch) < slots);
    }
}
