/* A keypoint's orientations: the peaks of a histogram of the slopes' directions. */
#include "features/orient_kernel.h"

#include "features/patch_lanes.h"
#include "image/items_lanes.h"
#include "rensha/features.h"

enum {
    BINS = 36,
    LEAD = 4 /* bins that repeat before the first */,
    BIN_ROOM = 80,
    TURNS = GRID * GRID / WARP
};

#define SPACING 0.55f /* of the grid, in sigmas */
#define WINDOW 1.5f
#define RIVAL 0.8f /* the least part of the highest peak that another needs */

typedef struct workspace {
    float patch[PATCH_ROOM], window[GRID], circle[BIN_ROOM], smooth[BIN_ROOM];
    int bins[BINS + 1];
} workspace;

INLINE void open_workspace(workspace *w) {
    FOR_LANES(i, GRID) store(w->window + i, window_at(lane_position(i), WINDOW / SPACING));
    FOR_EACH(i, BIN_ROOM) w->circle[i] = w->smooth[i] = 0;
}

/* Votes are integers, whose sum has no order. */
INLINE void vote(workspace *w) {
    vf weights[TURNS], places[TURNS], most = splat(1e-30f);
    TIMES(turn, TURNS) {
        const int i = turn * WARP + own_lane(), column = i % GRID, row = i / GRID;
        vf x, y;
        slope_at(w->patch + row * PATCH_SIDE + column, PATCH_SIDE, &x, &y);
        weights[turn] = vsqrt(x * x + y * y) * load(w->window + column) * w->window[row];
        places[turn] = vmin(vangle(x, y) * (BINS / 6.28318531f), BINS - 1e-4f);
        most = vmax(weights[turn], most);
    }
    const float scale = 0x1p22f / team_max(most);
    TIMES(turn, TURNS) {
        const vi bin = to_int(places[turn]);
        const vf whole = weights[turn] * scale, next = whole * (places[turn] - to_float(bin));
        add_to_bins(w->bins, bin, to_int(whole - next));
        add_to_bins(w->bins, bin + 1, to_int(next));
    }
}

/* Leaves the smoothed bin i in smooth[i + 1], and the ends' neighbours beside them. */
INLINE void make_histogram(const site *s, workspace *w) {
    SYNC();
    FOR_EACH(i, BINS + 1) w->bins[i] = 0;
    sample_patch(s, s->sigma * SPACING, 0, PATCH_SIDE, w->patch);
    SYNC();
    vote(w);
    SYNC();
    FOR_EACH(i, BINS + 2 * LEAD) {
        const int bin = (i + BINS - LEAD) % BINS;
        w->circle[i] = (float)(w->bins[bin] + (bin ? 0 : w->bins[BINS]));
    }
    SYNC();
    FOR_LANES(i, BINS + 2) {
        const float *p = w->circle + LEAD - 1 + i;
        store(w->smooth + i, (load(p - 3) + load(p + 3)) + (load(p - 2) + load(p + 2)) * 6.0f +
                                 (load(p - 1) + load(p + 1)) * 15.0f + load(p) * 20.0f);
    }
    SYNC();
}

/* Writes angle codes, strongest first, and returns how many: at least one. */
INLINE int find_orientations(const site *s, workspace *w, int most, int *codes) {
    enum { PARTS = (BINS + WARP - 1) / WARP };
    make_histogram(s, w);
    vf peaks[PARTS];
    TIMES(part, PARTS) {
        const int bin = part * WARP + own_lane();
        const vf own = load(w->smooth + bin + 1);
        const vm is_peak =
            (lane_index(bin) < BINS) & (own > load(w->smooth + bin)) & (own >= load(w->smooth + bin + 2));
        peaks[part] = pick(is_peak, own, 0.0f);
    }
    float least = 1;
    codes[0] = 0;
    TIMES(found, RN_MAX_ORIENTATIONS) {
        vf highest = peaks[0];
        TIMES(part, PARTS) highest = vmax(highest, peaks[part]);
        const float height = found < most ? team_max(highest) : 0;
        if (height < least) return rn_max(found, 1);
        if (!found) least = RIVAL * height;
        vi bins = isplat(BINS);
        TIMES(part, PARTS)
            bins = imin(bins, ipick(peaks[part] == height, lane_index(part * WARP + own_lane()), BINS));
        const int bin = warp_least(bins);
        TIMES(part, PARTS) peaks[part] = pick(lane_index(part * WARP + own_lane()) == bin, 0.0f, peaks[part]);
        const float rise = height - w->smooth[bin], fall = height - w->smooth[bin + 2];
        const float place = (float)(bin + BINS) + (rise - fall) / (2 * (rise + fall));
        codes[found] = (int)(place * ((float)RN_ANGLE_CODES / BINS) + 0.5f) % RN_ANGLE_CODES;
    }
    return RN_MAX_ORIENTATIONS;
}

KERNEL(orient_extrema, 1, 1) {
    SCRATCH workspace w;
    open_workspace(&w);
    const int count = rn_item_count(&a->extrema);
    FOR_SHARE(i, count, tile, a->tiles) {
        rn_item item = a->extrema.data[i];
        float keypoint[RN_KEYPOINT_COLUMNS];
        rn_read_feature(&item, keypoint);
        site s;
        if (!find_site(&a->sheets, keypoint, true, &s)) continue;
        int codes[RN_MAX_ORIENTATIONS] = {0};
        const int found = find_orientations(&s, &w, a->most, codes);
        const int place = LEADER ? take_places(a->features.count, found) : a->features.room;
        const uint32_t level = item.word[3];
        TIMES(k, RN_MAX_ORIENTATIONS) {
            item.word[3] = level + (uint32_t)codes[k];
            if (k < found && place + k < a->features.room) a->features.data[place + k] = item;
        }
    }
}

KERNEL(orient_keypoints, 1, 1) {
    SCRATCH workspace w;
    open_workspace(&w);
    FOR_SHARE(i, a->keypoints.height, tile, a->tiles) {
        site s;
        if (!find_site(&a->sheets, (const float *)rn_view_row(&a->keypoints, i, 0), false, &s)) continue;
        int codes[RN_MAX_ORIENTATIONS] = {0};
        const int found = find_orientations(&s, &w, a->angles.width, codes);
        float *angles = (float *)rn_view_row(&a->angles, i, 0);
        TIMES(k, RN_MAX_ORIENTATIONS)
            if (LEADER && k < a->angles.width) angles[k] = k < found ? rn_angle_of(codes[k]) : NAN;
    }
}
