/* Each output pixel gathers raw samples with the round kernel (1 - d^2 / radius^2)^4. That is close to a
 * Gaussian of 0.29 radius, but ends within one pixel: only the 2x2 samples round a position count, and they
 * are one of each Bayer site. */
#include "burst/accumulate_kernel.h"

#define RESIDENT_TEAMS 4
#include "burst/layers.h"
#include "burst/motion_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 32),
    TILE_H = 32,
    /* Frames taken through each step together. One frame's steps wait on each other for longer than a CPU
     * looks ahead; a GPU has other threads to run. */
    GROUP = PER_DEVICE(RN_BATCH, 1),
    COLUMNS = PER_DEVICE(LANES, TILE_W),
    NODE_ROWS = 3 /* that a tile can lie between */
};

/* A position on one axis, and its offset to the sample on red's line, in sensor pixels. Blue's line is one
 * further on, or one back if it comes first. In other patterns "red" is just the first of the two. */
typedef struct axis {
    vi index;
    vm swapped;
    vf to_red, to_blue;
} axis;

INLINE axis place_on_axis(vf position, int side, int red, bool bayer) {
    const between at = locate(position, side);
    const vm swapped = (at.index & 1) == (bayer ? 1 - red : 2);
    const vf red_at = pick(swapped, 1.0f, 0.0f);
    const axis placed = {at.index, swapped, red_at - at.fraction, (1.0f - red_at) - at.fraction};
    return placed;
}

/* One frame's samples round a pixel, by site. */
typedef struct samples {
    axis across, down;
    vf code[4], mask;
} samples;

INLINE void fetch(samples *s, const accumulate_args *a, const rn_mosaic *mosaic, int channel) {
    const int size = (a->sensor.height - 1) * mosaic->pitch + a->sensor.width;
    gather_square(mosaic->data + channel * mosaic->plane, mosaic->pitch, size,
                  s->down.index * mosaic->pitch + s->across.index, s->across.swapped, s->down.swapped,
                  s->code);
}

/* A sample's offset and weight. */
typedef struct pull {
    vf x, y, weight, kernel;
} pull;

INLINE pull pull_of(const samples *s, int site, vf robustness, float falloff) {
    const vf x = site & 1 ? s->across.to_blue : s->across.to_red,
             y = site & 2 ? s->down.to_blue : s->down.to_red;
    const vf kernel = square(square(vmax((1.0f - square(y) * falloff) - square(x) * falloff, 0.0f)));
    const pull p = {x, y, kernel * robustness, kernel};
    return p;
}

/* `planes` is how many sums there are, which tells their kind. */
INLINE void add_offset(vf *sums, int planes, pull p, int colour, vf weight) {
    if (planes == RN_SENSOR_SUMS) return;
    vf *offset = sums + (planes == RN_FINE_SUMS ? RN_OFFSET : RN_MOMENTS + 2 * colour);
    offset[0] += weight * p.x, offset[1] += weight * p.y;
}

/* The inverse of a frame's variance, from the mean and the greatest of its signals round a pixel. What has
 * clipped keeps a trace of weight, for places that no shorter exposure covers. */
INLINE vf worth_of(const accumulate_args *a, int frame, vf mean, vf greatest) {
    const rn_envelope *usual = &a->envelope;
    const rn_worth *own = &a->worth[frame];
    const vf level = vmax(mean, 0.0f);
    const vf precision =
        vmax(level * usual->a + usual->b, square(level) * usual->c) / (level * own->a + own->b);
    return vmin(precision, 2.0f) * vclamp((own->clip - greatest) * own->fade, 1e-5f, 1.0f);
}

INLINE void add_bayer(vf *sums, int planes, const samples *s, const accumulate_args *a, int frame,
                      vf robustness, float falloff, bool uneven) {
    const rn_mosaic *mosaic = &a->mosaic[frame];
    vf v[4];
    UNROLL
    for (int site = 0; site < 4; site++) v[site] = s->code[site] * mosaic->gain[site] + mosaic->offset[site];
    if (uneven)
        robustness *=
            worth_of(a, frame, (v[0] + v[1] + v[2] + v[3]) * 0.25f, vmax(vmax(v[0], v[1]), vmax(v[2], v[3])));
    UNROLL
    for (int site = 0; site < 4; site++) {
        const int colour = (site + 1) / 2;
        const pull p = pull_of(s, site, robustness, falloff);
        sums[RN_SUM + colour] += p.weight * v[site];
        sums[RN_WEIGHT + colour] += p.weight;
        if (planes != RN_FINE_SUMS) sums[RN_NEARNESS] += p.weight * p.kernel;
        add_offset(sums, planes, p, colour, p.weight);
    }
}

INLINE void add_patterned(vf *sums, int planes, samples *s, const accumulate_args *a, int frame,
                          vf robustness, float falloff, bool planar) {
    const rn_mosaic *mosaic = &a->mosaic[frame];
    const int period = a->sensor.period;
    const vi channels = period == 1 ? isplat(0xfff)
                                    : gather_pairs(&a->sensor.channels[0][0],
                                                   remainder_of(s->down.index, period) * RN_MAX_PERIOD +
                                                       remainder_of(s->across.index, period));
    vf code[3][4], sum = splat(0.0f), greatest = sum;
    UNROLL
    for (int c = 0; c < 3; c++) {
        if (c && planar) fetch(s, a, mosaic, c);
        UNROLL
        for (int site = 0; site < 4; site++) code[c][site] = s->code[site];
    }
    if (a->uneven) {
        UNROLL
        for (int i = 0; i < 12; i++) {
            const vf signal =
                code[i / 4][i % 4] * mosaic->gain[i / 4 + i / 8] + mosaic->offset[i / 4 + i / 8];
            sum += signal, greatest = vmax(greatest, signal);
        }
        robustness *= worth_of(a, frame, sum * (1.0f / 12), greatest);
    }
    pull p[4];
    vf nearness = splat(0.0f);
    UNROLL
    for (int site = 0; site < 4; site++)
        p[site] = pull_of(s, site, robustness, falloff), nearness += p[site].weight * p[site].kernel;
    if (planes != RN_FINE_SUMS) sums[RN_NEARNESS] += nearness * (period == 1 ? 3.0f : 1.0f);
    UNROLL
    for (int c = 0; c < 3; c++) {
        vf codes = splat(0.0f), total = codes;
        UNROLL
        for (int site = 0; site < 4; site++) {
            const vf weight = pick((channels & 1 << (3 * site + c)) == 0, 0.0f, p[site].weight);
            codes += weight * code[c][site], total += weight;
            add_offset(sums, planes, p[site], c, weight);
        }
        sums[RN_SUM + c] += codes * mosaic->gain[c + c / 2] + total * mosaic->offset[c + c / 2];
        sums[RN_WEIGHT + c] += total;
    }
}

/* Where a pixel is in a frame with two flows. Few take the second, so it is not staged. */
INLINE point choose_layer(const float *second_flow, const rn_flow_layout *layout, vf mask, point pixel,
                          point there) {
    const vm second = in_second_layer(mask);
    if (!any_lane(second)) return there;
    const point other = follow_flow(second_flow, layout, pixel.x, pixel.y);
    return make_point(pick(second, other.x, there.x), pick(second, other.y, there.y));
}

/* The flows at one vector's columns, already interpolated across. All that a pixel reads lies together. */
typedef float flow_columns[NODE_ROWS][RN_BATCH][2][COLUMNS];

typedef struct stage {
    flow_columns flow[TILE_W / COLUMNS];
    int has_second[RN_BATCH]; /* whether a frame's second flow reaches the tile */
} stage;

/* A frame adds offsets along its own axes, so their sums are turned to those and back. */
INLINE void turn_offsets(vf *sums, int planes, const rn_motion *motion, bool back) {
    UNROLL
    for (int i = planes == RN_FINE_SUMS ? RN_OFFSET : RN_MOMENTS; i < planes; i += 2) {
        const point turned =
            back ? turn_back(motion, sums[i], sums[i + 1]) : turn_forth(motion, sums[i], sums[i + 1]);
        sums[i] = turned.x, sums[i + 1] = turned.y;
    }
}

/* `layered` has a bit for each frame whose second flow counts, and `turned` for each that has a turn. */
INLINE void accumulate_rows(const accumulate_args *a, rn_tile tile, flow_columns *flow, int first_node,
                            int layered, int turned, bool uneven, int planes, bool bayer) {
    const rn_band *band = &a->sums;
    const int top = band->top + tile.y, width = band->width - tile.x, height = band->rows - tile.y;
    const float falloff = planes != RN_SENSOR_SUMS && a->fine ? 1 / (a->radius * a->radius) : 1;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const vf sensor_x = to_sensor(lane_position(tile.x + x), a->sensor.width, band->width);
        const vf sensor_y = to_sensor(splat((float)(top + y)), a->sensor.height, band->height);
        const between down = locate_node(sensor_y, a->layout.nodes_y);
        const int row = first(down.index) - first_node;
        const vi mask_x = imin(to_int(sensor_x + 0.5f) >> 1, a->sensor.width / 2 - 1);
        const int mask_y = rn_min(first(to_int(sensor_y + 0.5f)) >> 1, a->sensor.height / 2 - 1);
        const uint8_t *mask = a->masks.data + (ptrdiff_t)(mask_y - a->masks.top) * a->masks.pitch;

        vf sums[RN_MOMENT_SUMS];
        UNROLL
        for (int i = 0; i < planes; i++)
            sums[i] = a->first ? splat(0.0f) : load(rn_band_row(band, i, top + y) + tile.x + x);
        for (int begin = 0; begin < a->frames; begin += GROUP) {
            const int count = rn_min(GROUP, a->frames - begin);
            samples s[GROUP];
            for (int i = 0; i < GROUP && i < count; i++) {
                const float *above = &flow[x / COLUMNS][row][begin + i][0][x % COLUMNS],
                            *below = above + RN_BATCH * 2 * COLUMNS;
                point there =
                    make_point(sensor_x + mix(load(above), load(below), down.fraction),
                               sensor_y + mix(load(above + COLUMNS), load(below + COLUMNS), down.fraction));
                s[i].mask = look_up_u8(mask + (begin + i) * a->masks.plane, mask_x);
                if (layered >> (begin + i) & 1)
                    there = choose_layer(a->second_flow[begin + i], &a->layout, s[i].mask,
                                         make_point(sensor_x, sensor_y), there);
                s[i].across = place_on_axis(there.x, a->sensor.width, a->sensor.red_x, bayer);
                s[i].down = place_on_axis(there.y, a->sensor.height, a->sensor.red_y, bayer);
            }
            for (int i = 0; i < GROUP && i < count; i++) fetch(&s[i], a, &a->mosaic[begin + i], 0);
            for (int i = 0; i < GROUP && i < count; i++) {
                const vf robustness = s[i].mask * (1.0f / 255);
                if (turned >> (begin + i) & 1) turn_offsets(sums, planes, &a->turn[begin + i], false);
                if (bayer)
                    add_bayer(sums, planes, &s[i], a, begin + i, robustness, falloff, uneven);
                else if (a->mosaic[0].plane)
                    add_patterned(sums, planes, &s[i], a, begin + i, robustness, falloff, true);
                else
                    add_patterned(sums, planes, &s[i], a, begin + i, robustness, falloff, false);
                if (turned >> (begin + i) & 1) turn_offsets(sums, planes, &a->turn[begin + i], true);
            }
        }
        UNROLL
        for (int i = 0; i < planes; i++) store(rn_band_row(band, i, top + y) + tile.x + x, sums[i]);
    }
}

INLINE bool reaches(const accumulate_args *a, const float *second_flow, rn_tile tile, int first_node) {
    if (!second_flow) return false;
    int column[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        column[i] = first(
            locate_node(to_sensor(splat((float)(tile.x + i * (TILE_W - 1))), a->sensor.width, a->sums.width),
                        a->layout.nodes_x)
                .index);
    bool found = false;
    for (int y = first_node; y < rn_min(first_node + NODE_ROWS, a->layout.nodes_y); y++)
        for (int x = column[0]; x <= column[1] + 1; x++)
            found |= second_flow[y * a->layout.pitch + x] < RN_NO_FLOW / 2;
    return found;
}

INLINE void accumulate_area(const accumulate_args *a, rn_tile tile, stage *s, bool bayer) {
    const rn_band *band = &a->sums;
    const vf top = to_sensor(splat((float)(band->top + tile.y)), a->sensor.height, band->height);
    const int first_node = first(locate_node(top, a->layout.nodes_y).index);
    FOR_EACH(i, a->frames) s->has_second[i] = reaches(a, a->second_flow[i], tile, first_node);
    FOR_TILE(x, i, TILE_W, a->frames * 2 * NODE_ROWS) {
        const int frame = i / (2 * NODE_ROWS), plane = i / NODE_ROWS % 2, row = i % NODE_ROWS;
        const between across = locate_node(to_sensor(lane_position(tile.x + x), a->sensor.width, band->width),
                                           a->layout.nodes_x);
        const int node_row = rn_min(first_node + row, a->layout.nodes_y - 1);
        store(&s->flow[x / COLUMNS][row][frame][plane][x % COLUMNS],
              flow_across(a->flow[frame], &a->layout, plane, node_row, across));
    }
    SYNC();
    int layered = 0;
    for (int i = 0; i < a->frames; i++) layered |= s->has_second[i] << i;
    /* Most tiles have one flow and one exposure, and get a loop that looks for no other. */
    const int planes = a->moments ? RN_MOMENT_SUMS : a->fine ? RN_FINE_SUMS : RN_SENSOR_SUMS;
    const bool plain = bayer && !layered && !a->turned && !a->uneven;
    if (planes == RN_FINE_SUMS)
        accumulate_rows(a, tile, s->flow, first_node, 0, a->turned, a->uneven, RN_FINE_SUMS, bayer);
    else if (planes == RN_MOMENT_SUMS && plain)
        accumulate_rows(a, tile, s->flow, first_node, 0, 0, false, RN_MOMENT_SUMS, bayer);
    else if (planes == RN_MOMENT_SUMS)
        accumulate_rows(a, tile, s->flow, first_node, layered, a->turned, a->uneven, RN_MOMENT_SUMS, bayer);
    else if (plain)
        accumulate_rows(a, tile, s->flow, first_node, 0, 0, false, RN_SENSOR_SUMS, bayer);
    else
        accumulate_rows(a, tile, s->flow, first_node, layered, 0, a->uneven, RN_SENSOR_SUMS, bayer);
}

KERNEL(accumulate, TILE_W, TILE_H) {
    SCRATCH stage s;
    if (!a->frames || tile.x >= a->sums.width || tile.y >= a->sums.rows) return;
    if (a->sensor.period)
        accumulate_area(a, tile, &s, false);
    else
        accumulate_area(a, tile, &s, true);
}
KERNEL_MANY(accumulate, TILE_W, TILE_H)
