/* Each output pixel gathers raw samples with the round kernel (1 - d^2 / radius^2)^4. That is close to a
 * Gaussian of 0.29 radius, but ends within one pixel: only the 2x2 samples round a position count, and they
 * are one of each Bayer site. */
#include "burst/accumulate_kernel.h"

#include "burst/motion_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(128, 32),
    TILE_H = 32,
    NODE_ROWS = 3 /* that a tile can lie between */
};

/* A position on one axis, and its offsets to the samples on red's and on blue's line, in kernel radii. */
typedef struct axis {
    vi index;
    vm swapped; /* blue's line comes first */
    vf to_red, to_blue;
} axis;

INLINE axis place_on_axis(vf position, int side, int red, float inverse_radius) {
    const between at = locate(position, side);
    const vm swapped = (at.index & 1) == 1 - red;
    const vf red_at = pick(swapped, inverse_radius, 0.0f), here = at.fraction * inverse_radius;
    const axis placed = {at.index, swapped, red_at - here, (inverse_radius - red_at) - here};
    return placed;
}

INLINE void add_frame(vf *sums, const accumulate_args *a, const rn_mosaic *mosaic, vf x, vf y, vf robustness,
                      bool fine) {
    const float inverse_radius = fine ? 1 / a->radius : 1;
    const axis across = place_on_axis(x, a->sensor.width, a->sensor.red_x, inverse_radius);
    const axis down = place_on_axis(y, a->sensor.height, a->sensor.red_y, inverse_radius);
    const int size = (a->sensor.height - 1) * mosaic->pitch + a->sensor.width;
    vf code[4], weight[4];
    gather_square(mosaic->data, mosaic->pitch, size, down.index * mosaic->pitch + across.index,
                  across.swapped, down.swapped, code);
    UNROLL
    for (int site = 0; site < 4; site++) {
        const vf inside = (1.0f - square(site & 2 ? down.to_blue : down.to_red)) -
                          square(site & 1 ? across.to_blue : across.to_red);
        const vf kernel = square(square(vmax(inside, 0.0f)));
        const int colour = (site + 1) / 2;
        weight[site] = kernel * robustness;
        sums[RN_SUM + colour] += weight[site] * (code[site] * mosaic->gain[site] + mosaic->offset[site]);
        sums[RN_WEIGHT + colour] += weight[site];
        if (!fine) sums[RN_NEARNESS] += weight[site] * kernel;
    }
    if (!fine) return;
    sums[RN_OFFSET] +=
        ((weight[0] + weight[2]) * across.to_red + (weight[1] + weight[3]) * across.to_blue) * a->radius;
    sums[RN_OFFSET + 1] +=
        ((weight[0] + weight[1]) * down.to_red + (weight[2] + weight[3]) * down.to_blue) * a->radius;
}

typedef float flow_rows[2][NODE_ROWS][TILE_W]; /* a frame's flow, already interpolated across */

INLINE void accumulate_rows(const accumulate_args *a, rn_tile tile, flow_rows *flow, int first_node,
                            bool fine) {
    const rn_band *band = &a->sums;
    const int top = band->top + tile.y, width = band->width - tile.x, height = band->rows - tile.y;
    const int planes = fine ? RN_FINE_SUMS : RN_SENSOR_SUMS;
    FOR_TILE(x, y, TILE_W, TILE_H) {
        if (x >= width || y >= height) continue;
        const vf sensor_x = to_sensor(lane_position(tile.x + x), a->sensor.width, band->width);
        const vf sensor_y = to_sensor(splat((float)(top + y)), a->sensor.height, band->height);
        const between down = locate_node(sensor_y, a->layout.nodes_y);
        const int row = first(down.index) - first_node;
        const vi mask_x = imin(to_int(sensor_x + 0.5f) >> 1, a->sensor.width / 2 - 1);
        const int mask_y = rn_min(first(to_int(sensor_y + 0.5f)) >> 1, a->sensor.height / 2 - 1);
        const uint8_t *mask = a->masks.data + (ptrdiff_t)(mask_y - a->masks.top) * a->masks.pitch;

        vf sums[RN_FINE_SUMS];
        UNROLL
        for (int i = 0; i < planes; i++)
            sums[i] = a->first ? splat(0.0f) : load(rn_band_row(band, i, top + y) + tile.x + x);
        for (int frame = 0; frame < a->frames; frame++, mask += a->masks.plane) {
            const vf dx =
                mix(load(&flow[frame][0][row][x]), load(&flow[frame][0][row + 1][x]), down.fraction);
            const vf dy =
                mix(load(&flow[frame][1][row][x]), load(&flow[frame][1][row + 1][x]), down.fraction);
            add_frame(sums, a, &a->mosaic[frame], sensor_x + dx, sensor_y + dy,
                      look_up_u8(mask, mask_x) * (1.0f / 255), fine);
        }
        UNROLL
        for (int i = 0; i < planes; i++) store(rn_band_row(band, i, top + y) + tile.x + x, sums[i]);
    }
}

KERNEL(accumulate, TILE_W, TILE_H) {
    SCRATCH flow_rows flow[RN_BATCH];
    const rn_band *band = &a->sums;
    const vf top = to_sensor(splat((float)(band->top + tile.y)), a->sensor.height, band->height);
    const int first_node = first(locate_node(top, a->layout.nodes_y).index);
    FOR_TILE(x, i, TILE_W, a->frames * 2 * NODE_ROWS) {
        const int frame = i / (2 * NODE_ROWS), plane = i / NODE_ROWS % 2, row = i % NODE_ROWS;
        const between across = locate_node(to_sensor(lane_position(tile.x + x), a->sensor.width, band->width),
                                           a->layout.nodes_x);
        const int node_row = rn_min(first_node + row, a->layout.nodes_y - 1);
        store(&flow[frame][plane][row][x], flow_across(a->flow[frame], &a->layout, plane, node_row, across));
    }
    SYNC();
    if (a->fine)
        accumulate_rows(a, tile, flow, first_node, true);
    else
        accumulate_rows(a, tile, flow, first_node, false);
}
