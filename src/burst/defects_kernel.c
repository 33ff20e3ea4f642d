/* A suspect stands out from the nearest pixels of its colour. It is a defect if it stays at its site while
 * the scene moves on. Otherwise it must be sharper than a lens allows: a star or a glint also lights the
 * pixels beside it. */
#include "burst/defects_kernel.h"

#include <stdlib.h>

#include "burst/mosaic_lanes.h"
#include "burst/motion_lanes.h"

enum {
    THREADS = 256,
    TILE_W = 128,
    TILE_H = 32,
    MOST_HALO = 2 + RN_MAX_PERIOD,
    PITCH = PADDED(TILE_W + 2 * MOST_HALO),
    BAYER_KIN = 0x1504415 /* the eight that are two away */
};

/* Scores. A lone spike starts high enough to be missed by half of the witnesses. */
#define SUSPECT 64.0f
#define MOVED_AND_STAYED 2.0f
#define MISSED 3.0f
#define PROVEN (SUSPECT + 5.0f)
#define DEFECT 255.0f

/* A lone spike is this many times the roughness round it, and adds at most this part of itself to a
 * neighbour. */
#define CALM 32.0f
#define SPREAD 0.06f
#define STUCK 0.3f /* of that proof is enough for a pixel at white or black */

#define FAR_ENOUGH 2.0f /* sensor pixels of motion, for detail to have left a site */

/* From three repeats away, a pixel at the edge never meets itself. */
INLINE vf read_signal(const rn_defects *d, const rn_mosaic *mosaic, int x, int y) {
    return read_codes(mosaic->data, mosaic->pitch, &d->sensor, x, y, 3) * mosaic->gain[1] + mosaic->offset[1];
}

/* A pixel of a witness, or of the reference, which is staged. */
typedef struct site {
    const rn_witness *frame;
    int x, y;
    const float *staged;
} site;

INLINE vf read_near(const rn_defects *d, site at, int across, int down, bool staged) {
    return staged ? load(at.staged + down * PITCH + across)
                  : read_signal(d, &at.frame->mosaic, at.x + across, at.y + down);
}

INLINE vi kin_of(const rn_defects *d, int x, int y) {
    return gather_pairs(d->kin[0], phase_of(&d->sensor, x, y) * 2);
}

/* What lies between the second lowest and second highest of a pixel's kin is usual: one may be a defect too.
 */
typedef struct standing {
    vf excess; /* beyond that, with its sign */
    vf level, spread, deviation;
} standing;

INLINE standing stand_among(const rn_witness *frame, vf own, vf low, vf high) {
    const vf level = vclamp(own, low, high);
    const standing s = {own - level, vmax(level, 0.0f), high - low, vsqrt(variance_at(frame->noise, level))};
    return s;
}

typedef struct extremes {
    vf lowest, low, high, highest;
} extremes;

INLINE void include(extremes *e, vf for_low, vf for_high) {
    e->low = vmin(e->low, vmax(e->lowest, for_low)), e->lowest = vmin(e->lowest, for_low);
    e->high = vmax(e->high, vmin(e->highest, for_high)), e->highest = vmax(e->highest, for_high);
}

INLINE standing stand(const rn_defects *d, site at, bool staged) {
    extremes e = {splat(1e9f), splat(1e9f), splat(-1e9f), splat(-1e9f)};
    if (d->any_kin == BAYER_KIN) {
        UNROLL
        for (int i = 0; i < 9; i++) {
            if (i == 4) continue;
            const vf value = read_near(d, at, i % 3 * 2 - 2, i / 3 * 2 - 2, staged);
            include(&e, value, value);
        }
    } else {
        const vi kin = kin_of(d, at.x, at.y);
        for (int i = 0; i < 25; i++) {
            const vm counts = (kin & 1 << i) != 0;
            if (!any_lane(counts)) continue;
            const vf value = read_near(d, at, i % 5 - 2, i / 5 - 2, staged);
            include(&e, pick(counts, value, 1e9f), pick(counts, value, -1e9f));
        }
    }
    const vf low = d->few_kin ? e.lowest : e.low, high = d->few_kin ? e.highest : e.high;
    return stand_among(at.frame, read_near(d, at, 0, 0, staged), vmin(low, high), vmax(low, high));
}

INLINE vm stands_out(standing s) {
    return vabs(s.excess) > s.deviation * 3.5f + s.level * 0.15f + s.spread * 0.5f;
}

/* A quick look at four of the kin, which clears nearly every pixel. */
INLINE vm may_stand_out(const rn_defects *d, site at) {
    const int repeat = rn_repeat(&d->sensor);
    const vf left = load(at.staged - repeat), right = load(at.staged + repeat),
             above = load(at.staged - repeat * PITCH), below = load(at.staged + repeat * PITCH);
    const vf one = vmax(vmin(left, right), vmin(above, below)),
             other = vmin(vmax(left, right), vmax(above, below));
    return stands_out(stand_among(at.frame, load(at.staged), vmin(one, other), vmax(one, other)));
}

/* Each pixel near it is compared with the next of that one's colour, further out. */
INLINE vm is_lone_spike(const rn_defects *d, const float *staged, standing s, float white) {
    const int repeat = rn_repeat(&d->sensor);
    const vf size = vabs(s.excess);
    const vf own = s.level + s.excess, doubt = pick((own > white) | (own < s.level * 0.03f), STUCK, 1.0f);
    const vm tall = size > s.deviation * 4.5f +
                               (s.level * 0.5f + vmax(s.spread - s.deviation * 2.0f, 0.0f) * 4.0f) * doubt;
    if (!any_lane(tall)) return tall;
    vf unrest = splat(0.0f), lift = unrest;
    for (int i = 0; i < 25; i++) {
        const int across = i % 5 - 2, down = i / 5 - 2, far = across * across + down * down;
        const int out_x = far > 2 && abs(across) < 2 ? 0 : rn_clamp(across, -1, 1),
                  out_y = far > 2 && abs(down) < 2 ? 0 : rn_clamp(down, -1, 1);
        const float *near = staged + down * PITCH + across;
        const vf step = load(near) - load(near + (out_y * PITCH + out_x) * repeat);
        unrest += vabs(step) * (1.0f / 24);
        if (far == 1) lift += step * 0.25f;
    }
    return tall & (size > (unrest - s.deviation * 1.13f) * CALM * doubt) &
           (pick(s.excess > 0.0f, lift, -lift) < size * SPREAD + s.deviation * 0.5f);
}

INLINE vf ask_witnesses(const seek_defects_args *a, vf score, vf excess, int x, int y) {
    for (int i = 0; i < a->witnesses; i++) {
        const vm open =
            (score > 0.0f) & (score + MOVED_AND_STAYED * (float)(a->total - a->asked - i) >= PROVEN);
        score = pick(open, score, 0.0f);
        if (!any_lane(open)) break;
        const rn_witness *witness = &a->witness[i];
        const site at = {witness, x, y, NULL};
        const standing s = stand(&a->defects, at, false);
        const point moved = displacement(witness->motion, &a->level,
                                         make_point(lane_position(x) * 0.5f, splat((float)y / 2)));
        /* Lines are mostly level or upright, and motion along one proves little. */
        const vf aslant = pick(vmin(vabs(moved.x), vabs(moved.y)) * 2.0f >= FAR_ENOUGH * 0.7f, 1.0f, 0.5f);
        const vf gained =
            pick(dot(moved, moved) * 4.0f >= FAR_ENOUGH * FAR_ENOUGH, aslant * MOVED_AND_STAYED, 0.0f);
        const vf least = vmax(s.deviation * 1.5f + s.level * 0.08f + s.spread * 0.5f, vabs(excess) * 0.4f);
        score += pick(open, pick(pick(excess > 0.0f, s.excess, -s.excess) > least, gained, -MISSED), 0.0f);
    }
    return score;
}

/* `score` is what earlier launches left. */
INLINE vf judge(const seek_defects_args *a, vf score, site at) {
    const rn_defects *d = &a->defects;
    const vm possible = a->first ? may_stand_out(d, at) : score > 0.0f;
    if (!any_lane(possible)) return splat(0.0f);
    const standing s = stand(d, at, true);
    if (a->first) {
        const vm suspect = possible & stands_out(s);
        if (!any_lane(suspect)) return splat(0.0f);
        const vm spike = is_lone_spike(d, at.staged, s, a->white);
        score = pick(suspect, pick(spike, PROVEN + MISSED * (float)(a->total >> 1), SUSPECT), 0.0f);
    }
    score = ask_witnesses(a, score, s.excess, at.x, at.y);
    return a->asked + a->witnesses < a->total ? score : pick(score >= PROVEN, DEFECT, 0.0f);
}

INLINE float *count_of(const rn_defects *d, rn_tile tile) {
    return d->counts + tile.y / TILE_H * rn_ceil_div(d->sensor.width, TILE_W) + tile.x / TILE_W;
}

KERNEL(seek_defects, TILE_W, TILE_H) {
    const rn_defects *d = &a->defects;
    SCRATCH float staged[TILE_H + 2 * MOST_HALO][PITCH];
    const int width = d->sensor.width - tile.x, height = rn_min(TILE_H, d->sensor.height - tile.y);
    const int halo = 2 + rn_repeat(&d->sensor);
    FOR_TILE(x, y, PITCH, height + 2 * halo) {
        if (x < PADDED(rn_min(width, TILE_W)) + 2 * halo)
            store(&staged[y][x], read_signal(d, &a->reference.mosaic, tile.x + x - halo, tile.y + y - halo));
    }
    SYNC();
    vf found = splat(0.0f);
    FOR_TILE(x, y, TILE_W, height) {
        if (x >= width) continue;
        const site at = {&a->reference, tile.x + x, tile.y + y, &staged[y + halo][x + halo]};
        uint8_t *place = d->map + (ptrdiff_t)(tile.y + y) * d->pitch + tile.x + x;
        const vf before = a->first && !a->keeps ? splat(0.0f) : load_u8(place);
        const vf judged = judge(a, pick(before == DEFECT, 0.0f, before), at);
        const vf score = pick(lane_index(x) < width, pick(before == DEFECT, DEFECT, judged), 0.0f);
        store_u8(place, score);
        found += pick(score == DEFECT, 1.0f, 0.0f);
    }
    const float total = team_sum(found);
    if (LEADER) *count_of(d, tile) = total;
}

/* Defects are few, so this is scalar. It reads only sound pixels and writes only the others. */
INLINE void mend(const rn_defects *d, uint16_t *data, int pitch, int x, int y) {
    const int repeat = rn_repeat(&d->sensor);
    const uint16_t *halves = d->kin[y % repeat * RN_MAX_PERIOD + x % repeat];
    int sum = 0, count = 0, lowest = 65535, highest = 0;
    for (int i = 0; i < 25; i++) {
        const int column = x + i % 5 - 2, row = y + i / 5 - 2;
        if (!(halves[i / 16] >> i % 16 & 1) || (unsigned)column >= (unsigned)d->sensor.width ||
            (unsigned)row >= (unsigned)d->sensor.height || d->map[(ptrdiff_t)row * d->pitch + column])
            continue;
        const int code = data[(ptrdiff_t)row * pitch + column];
        sum += code, count++, lowest = rn_min(lowest, code), highest = rn_max(highest, code);
    }
    if (count > 3) sum -= lowest + highest, count -= 2;
    if (count) data[(ptrdiff_t)y * pitch + x] = (uint16_t)((sum + count / 2) / count);
}

KERNEL(repair, TILE_W, TILE_H) {
    const rn_defects *d = &a->defects;
    if (*count_of(d, tile) == 0) return;
    FOR_TILE(x, y, TILE_W, rn_min(TILE_H, d->sensor.height - tile.y)) {
        const uint8_t *marks = d->map + (ptrdiff_t)(tile.y + y) * d->pitch + tile.x + x;
        if (tile.x + x >= d->sensor.width || !any_lane(load_u8(marks) > 0.0f)) continue;
        for (int i = 0; i < LANES; i++)
            if (marks[i]) mend(d, a->data[tile.z], a->pitch[tile.z], tile.x + x + i, tile.y + y);
    }
}
