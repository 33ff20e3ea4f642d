/* A tile goes from pixels to peaks in scratch. The image is mirrored at its edges. */
#include "features/corners_kernel.h"

#include "features/grey_lanes.h"
#include "image/items_lanes.h"
#include "rensha/features.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(122, 58),
    TILE_H = 30,
    WIDE_TILE_H = PER_DEVICE(30, 14),
    STRIP = 4 /* responses that share the sums of their rows */
};

/* A tile's pixels reach this far beyond it: for the slopes, the window and a peak's neighbours. */
#define REACH(window) ((window) / 2 + 2)
#define PITCH(window) (PADDED(TILE_W + 2 * REACH(window)) + LANES - 1)
#define PLANE(window, height) (PITCH(window) * ((height) + 2 * REACH(window)))

INLINE vf response_of(const corner_peaks_args *a, const vf *sums) {
    const vf xx = sums[0] * a->gain, xy = sums[1] * a->gain, yy = sums[2] * a->gain, trace = xx + yy;
    const vf response = a->harris ? xx * yy - xy * xy - trace * trace * a->k
                                  : trace * 0.5f - vsqrt(square((xx - yy) * 0.5f) + xy * xy);
    /* Along a straight edge, rounding is all that is left. */
    const vm real = (response > (a->harris ? trace * trace : trace) * 1e-5f) & (response < 1e30f);
    return pick(real, response, 0.0f);
}

/* Replaces the pixels by the responses, from one row and column before the tile. */
INLINE void find_responses(const corner_peaks_args *a, float *pixels, float *slopes, int room, int window,
                           int height) {
    const int pitch = PITCH(room), plane = PLANE(room, height), columns = TILE_W + 1 + room;
    FOR_TILE(x, y, columns, height + 1 + room) {
        const float *p = pixels + (y + 1) * pitch + x + 1;
        const vf falling = load(p + pitch + 1) - load(p - pitch - 1),
                 rising = load(p - pitch + 1) - load(p + pitch - 1);
        const vf across = falling + rising + (load(p + 1) - load(p - 1)) * 2.0f,
                 down = falling - rising + (load(p + pitch) - load(p - pitch)) * 2.0f;
        store(slopes + y * pitch + x, across), store(slopes + plane + y * pitch + x, down);
    }
    SYNC();
    const int skip = (room - window) / 2;
    FOR_TILE(x, strip, TILE_W + 2, (height + 2) / STRIP) {
        vf sums[STRIP][3] = {0};
        for (int row = 0; row < window + STRIP - 1; row++) {
            const float *p = slopes + (strip * STRIP + skip + row) * pitch + x + skip;
            vf own[3] = {0};
            for (int column = 0; column < window; column++) {
                const vf across = load(p + column), down = load(p + column + plane);
                own[0] += across * across, own[1] += across * down, own[2] += down * down;
            }
            TIMES(y, STRIP)
                if (row >= y && row < y + window)
                    TIMES(i, 3) sums[y][i] += own[i];
        }
        TIMES(y, STRIP) store(pixels + (strip * STRIP + y) * pitch + x, response_of(a, sums[y]));
    }
    SYNC();
}

/* Of equal neighbours the first counts. The image's own edge has no corners. */
INLINE void list_peaks(const corner_peaks_args *a, rn_tile tile, const float *responses, int pitch,
                       int height, rn_item *own) {
    SCRATCH int count, place;
    if (LEADER) count = 0;
    const float least = rn_fmax(rn_float_of((uint32_t)peek(a->strongest)) * a->quality, 1e-36f);
    vf strongest = splat(0.0f);
    SYNC();
    FOR_TILE(x, y, TILE_W, height) {
        const float *p = responses + (y + 1) * pitch + x + 1;
        const vf middle = load(p);
        if (!any_lane(middle >= least)) continue;
        const vf before =
            vmax(vmax(load(p - pitch - 1), load(p - pitch)), vmax(load(p - pitch + 1), load(p - 1)));
        const vf after =
            vmax(vmax(load(p + pitch + 1), load(p + pitch)), vmax(load(p + pitch - 1), load(p + 1)));
        EACH_BIT(lane, own_bits((middle > before) & (middle >= vmax(after, least)))) {
            const int column = tile.x + x + (int)lane, row = tile.y + y;
            if (x + lane >= TILE_W || !column || column >= a->image.width - 1 || !row ||
                row >= a->image.height - 1)
                continue;
            if (a->mask.data && !rn_view_row(&a->mask, row, 0)[column]) continue;
            const rn_item item = {{~rn_bits_of(p[lane]), (uint32_t)row, (uint32_t)column, 0}};
            own[take_place(&count)] = item;
            strongest = vmax(strongest, p[lane]);
        }
    }
    const float most = team_max(strongest);
    SYNC();
    if (!count) return;
    if (LEADER) raise_to(a->strongest, (int)rn_bits_of(most)), place = take_places(a->peaks.count, count);
    SYNC();
    FOR_ITEMS(i, count) a->peaks.data[place + i] = own[i];
}

/* `room` is the widest window that the scratch has room for. */
INLINE void find_peaks(const corner_peaks_args *a, rn_tile tile, float *scratch, rn_item *own, int room,
                       int window, int height) {
    STAGE_GREY(scratch, PITCH(room), &a->image, tile.x - REACH(room), tile.y - REACH(room),
               TILE_W + 2 * REACH(room), height + 2 * REACH(room), false)
    SYNC();
    find_responses(a, scratch, scratch + PLANE(room, height), room, window, height);
    list_peaks(a, tile, scratch, PITCH(room), height, own);
}

KERNEL(corner_peaks, TILE_W, TILE_H) {
    SCRATCH float scratch[3 * PLANE(3, TILE_H)];
    SCRATCH rn_item own[TILE_W * TILE_H / 4];
    find_peaks(a, tile, scratch, own, 3, 3, TILE_H);
}

KERNEL(wide_corner_peaks, TILE_W, WIDE_TILE_H) {
    SCRATCH float scratch[3 * PLANE(RN_MAX_CORNER_WINDOW, WIDE_TILE_H)];
    SCRATCH rn_item own[TILE_W * WIDE_TILE_H / 4];
    find_peaks(a, tile, scratch, own, RN_MAX_CORNER_WINDOW, a->window, WIDE_TILE_H);
}

KERNEL(strong_corners, GRID_TILE, 1) {
    const int count = rn_item_count(&a->peaks);
    const float least = rn_float_of((uint32_t)*a->strongest) * a->quality;
    FOR_GRID(i, count, tile, a->threads)
        if (rn_corner_response(&a->peaks.data[i]) >= least)
            a->strong.data[take_place(a->strong.count)] = a->peaks.data[i];
}

KERNEL(list_corners, LISTING_ROWS, 1) {
    FOR_LISTED(i, a, tile) {
        rn_item item = {{~0U}};
        item_of_row(a, tile.x + i, &item);
        float *to = (float *)rn_view_row(&a->to[0], tile.x + i, 0);
        to[RN_CORNER_X] = (float)item.word[2], to[RN_CORNER_Y] = (float)item.word[1];
        to[RN_CORNER_RESPONSE] = rn_corner_response(&item);
    }
}
