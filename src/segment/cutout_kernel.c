/* The energy of Rother, Kolmogorov and Blake (2004). */
#include "segment/cutout_kernel.h"

#include "core/lanes_math.h"
#include "image/colours_lanes.h"
#include "segment/grid_lanes.h"

enum { THREADS = 256, UNITS = 256 }; /* of capacity in a cost of 1 */

/* In a cell with strokes of both kinds, the object's win. */
KERNEL(mark_states, NODES_W, 1) {
    const rn_window *region = &a->region, *box = &a->box;
    const int width = a->states.width, height = a->states.height;
    const int top = region->top + tile.y * region->height / height,
              bottom = region->top + (tile.y + 1) * region->height / height;
    FOR_ITEMS(i, rn_min(NODES_W, width - tile.x)) {
        const int x = tile.x + i,
                  left = region->left + (width == region->width ? x : x * region->width / width);
        const int right = width == region->width ? left + 1 : region->left + (x + 1) * region->width / width;
        uint8_t *state = rn_view_row(&a->states, tile.y, 0) + x;
        bool ground = right <= box->left || left >= box->left + box->width || bottom <= box->top ||
                      top >= box->top + box->height,
             object = false;
        for (int y = top; a->strokes.data && y < bottom; y++)
            for (const uint8_t *line = rn_view_row(&a->strokes, y, 0), *p = line + left; p < line + right;
                 p++)
                ground |= *p == RN_GROUND, object |= *p == RN_OBJECT;
        *state = (uint8_t)(object ? RN_OBJECT : ground ? RN_GROUND : a->guessed ? *state : RN_UNDECIDED);
    }
}

INLINE vi contrast_at(const weigh_edges_args *a, vi own, int x, int y, int way) {
    return squared_colour_distance(own, load_colour_words(&a->image, x + rn_step_x(way), y + rn_step_y(way)));
}

KERNEL(measure_contrast, NODES_W, NODES_H) {
    uint64_t sum = 0;
    FOR_NODES(x, y, &a->grid, tile) {
        const vi own = load_colour_words(&a->image, x, y);
        const vi four = contrast_at(a, own, x, y, 0) + contrast_at(a, own, x, y, 1) +
                        contrast_at(a, own, x, y, 4) + contrast_at(a, own, x, y, 5);
        sum += (uint64_t)own_total(ipick(lane_index(x) < a->grid.width, four, 0));
    }
    add_from_warp(a->contrast, sum);
}

KERNEL(weigh_edges, NODES_W, NODES_H) {
    const rn_grid *grid = &a->grid;
    const float mean = (float)*a->contrast / (4.0f * (float)(grid->width * grid->height)),
                fall = -0.72134752f / rn_fmax(mean, 1);
    FOR_NODES(x, y, grid, tile) {
        const vi own = load_colour_words(&a->image, x, y);
        TIMES(half, 2) {
            const float most = a->smoothness * UNITS * (half ? 0.70710678f : 1);
            vi rooms[4];
            TIMES(i, 4)
                rooms[i] = ipick(
                    edge_is_inside(grid, x, y, 4 * half + i),
                    round_to_int(vexp2(to_float(contrast_at(a, own, x, y, 4 * half + i)) * fall) * most), 0);
            store_rooms(grid, x, y, 8, 4 * half, rooms);
        }
        store_ints(grid->excess + y * grid->pitch + x, isplat(0));
        store_ints(a->terminals + y * grid->pitch + x, isplat(0));
    }
}

INLINE vf mixture_cost(const rn_mixture *mixture, const vf *rgb) {
    vf least = splat(1e9f);
    for (int k = 0; k < mixture->count; k++) least = vmin(least, RN_GAUSSIAN_COST(&mixture->parts[k], rgb));
    return least;
}

KERNEL(weigh_colours, NODES_W, NODES_H) {
    const rn_grid *grid = &a->grid;
    const float firm = 8 * a->smoothness + 1;
    FOR_NODES(x, y, grid, tile) {
        const int node = y * grid->pitch + x;
        vf state, rgb[3];
        load_some_run(rn_view_row(&a->states, y, 0) + x, RN_U8, 1, grid->width - x, &state);
        vf cost = pick(state > 0.0f, firm, -firm);
        const vm open = (state != (float)RN_GROUND) & (state != (float)RN_OBJECT);
        if (any_lane(open)) {
            load_colours(&a->image, RN_U8, x, y, rgb);
            cost = pick(
                open,
                vclamp(mixture_cost(&a->mixtures[0], rgb) - mixture_cost(&a->mixtures[1], rgb), -firm, firm),
                cost);
        }
        const vi terminal = ipick(lane_index(x) < grid->width, round_to_int(cost * (float)UNITS), 0);
        store_ints(grid->excess + node,
                   load_ints(grid->excess + node) + terminal - load_ints(a->terminals + node));
        store_ints(a->terminals + node, terminal);
    }
}
