/* From slots to the result, normalised and in any layout. */
#ifndef RN_IMAGE_RESAMPLE_DOWN_LANES_H
#define RN_IMAGE_RESAMPLE_DOWN_LANES_H

#include "image/resample_lanes.h"

INLINE int first_slot(const workspace *w, const stage *s, int y) {
    return s->sparse ? y * w->job.y.taps : w->row_start[s->top + y] - w->row_start[s->top];
}

INLINE void weigh_down(workspace *w, const stage *s) {
    const float per_span = 1 / (float)s->span;
    FOR_LANES(i, s->count * s->span) {
        vi pixel = {0}, first_tap = {0};
        vf phase = {0};
        EACH_LANE(n) {
            const int item = rn_min(i + n, s->count * s->span - 1),
                      y = (int)(((float)item + 0.5f) * per_span);
            LANE(pixel, n) =
                w->row_start[s->top + y] + rn_max(s->base - first_slot(w, s, y), 0) + item - y * s->span;
            LANE(first_tap, n) = w->row_first[s->top + y], LANE(phase, n) = w->row_phase[s->top + y];
        }
        store(w->down + i, pixel_weight(&w->job.y, pixel, first_tap, phase));
    }
}

INLINE void write_recipes(workspace *w, const stage *s) {
    FOR_EACH(y, s->count) {
        const int slot = first_slot(w, s, y) - s->base, end = slot + w->job.y.taps;
        recipe r = {slot, rn_min(end, s->slots) - rn_max(slot, 0), slot < 0 ? w->recipes[y].total : 0,
                    end <= s->slots};
        for (int k = 0; k < r.count; k++) r.total += w->down[y * s->span + k];
        w->recipes[y] = r;
    }
}

/* How each channel of a result is made. */
typedef struct finish {
    int source[4]; /* floats from a slot's first plane */
    float gain[4], offset[4];
} finish;

INLINE finish finish_for(const resample_args *a, const job *j, int channels) {
    finish f;
    TIMES(c, channels) {
        f.source[c] = j->from.layers > 1 ? 0 : a->order[c] * TILE_W;
        f.gain[c] = a->gain[j->channel + c], f.offset[c] = a->offset[j->channel + c];
    }
    return f;
}

/* n vectors of pixels. */
INLINE void store_results(const rn_view *to, uint8_t *row, int x, int count, int channels, int n,
                          vf (*v)[RUN]){
    BY_PIXEL_TYPE(to->type, type,
                  {
                      if (channels == 1 || to->layers > 1) {
                          uint8_t *p = row + x * rn_element_bytes(type);
                          TIMES(c, channels) store_some_run(p + c * to->layer_stride, type, n, count, v[c]);
                      } else {
                          TIMES(i, n) {
                              vf pixel[4];
                              TIMES(c, channels) pixel[c] = v[c][i];
                              store_pixels(row + (x + i * LANES) * rn_element_bytes(type) * channels, type,
                                           channels, count - i * LANES, pixel);
                          }
                      }
                  })}

/* `channels` are the result's. `taps` is 0, or the constant count of a stage that is whole and has no fill.
 */
INLINE void resample_down(const resample_args *a, workspace *w, const stage *s, rn_tile tile, int width,
                          int channels, int taps) {
    const job *j = &w->job;
    const rn_view to = j->to;
    const finish f = finish_for(a, j, channels);
    const int pitch = j->from.channels * TILE_W, n = PER_DEVICE(channels == 1   ? RUN
                                                                : channels == 4 ? 1
                                                                                : 2,
                                                                1);
    const bool guarded = rn_is_float(j->from.type), fills = !taps && (j->empty || a->letterbox);
    uint8_t *corner = rn_view_row(&to, tile.y + s->top, 0) + (ptrdiff_t)tile.x * rn_pixel_bytes(&to);
    FOR_ROWS(y, s->count) {
        const recipe whole = {0, 0, 1, true}, r = !taps && j->empty ? whole : w->recipes[y];
        if (!taps && r.count <= 0 && !j->empty) continue;
        const float *weights = w->down + y * s->span,
                    *slots = w->planes[0] + (taps ? r.slot : rn_max(r.slot, 0)) * pitch;
        const float row_scale = 1 / r.total;
        uint8_t *row = corner + y * to.stride;
        FOR_ALONG(strip, PER_DEVICE(rn_ceil_div(width, n), TILE_W)) {
            const int x = strip * n;
            float *kept = &w->planes[PLANES - (y % KEPT + 1) * channels][x];
            vf v[4][RUN] = {0};
            if (!taps && r.slot < 0)
                TIMES(c, channels) load_run(kept + c * TILE_W, RN_F32, n, v[c]);
#define ADD_TAP(k)     \
    TIMES(c, channels) \
        TIMES(i, n) v[c][i] += load(slots + (k)*pitch + f.source[c] + x + i * LANES) * weights[k]
            TIMES(k, taps)
                if (!guarded || weights[k] != 0) ADD_TAP(k);
            for (int k = 0; !taps && k < r.count; k++)
                if (weights[k] != 0) ADD_TAP(k);
#undef ADD_TAP
            if (!taps && !r.ends) {
                TIMES(c, channels) store_run(kept + c * TILE_W, RN_F32, n, v[c]);
                continue;
            }
            TIMES(i, n) {
                const vf scale = load(w->scale + x + i * LANES) * row_scale;
                TIMES(c, channels) v[c][i] *= scale;
                if (!fills) continue;
                const bool covered =
                    !j->empty && (unsigned)(tile.y + s->top + y - j->y.begin) < (unsigned)j->y.size;
                const vm inside =
                    (vu)lane_index(tile.x + x + i * LANES - j->x.begin) < (unsigned)(covered ? j->x.size : 0);
                TIMES(c, channels) v[c][i] = pick(inside, v[c][i], a->edge.value[a->order[j->channel + c]]);
            }
            TIMES(c, channels)
                TIMES(i, n) v[c][i] = v[c][i] * f.gain[c] + f.offset[c];
            store_results(&to, row, x, width - x, channels, n, v);
        }
    }
}

#endif
