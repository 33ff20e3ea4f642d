#include "segment/capacities_kernel.h"

#include "segment/grid_lanes.h"

enum { THREADS = 256, INFINITE = 0x7f800000 };

INLINE vi load_bits(const rn_view *plane, int x, int y) {
    return load_words((const int *)rn_view_row(plane, y, 0) + x, rn_max(plane->width - x, 0));
}

/* Minus zero is no fault. */
INLINE vi edge_bits(const survey_capacities_args *a, int x, int y, int way) {
    const vi bits = load_bits(&a->edges[way], x, y);
    return ipick(edge_is_inside(&a->grid, x, y, way) &
                     (bits != (a->terminals.type == RN_F32 ? INT32_MIN : 0)),
                 bits, 0);
}

/* A terminal beyond all its pixel's edges is never cut, so its size does not matter. */
INLINE vi whole_of(const survey_capacities_args *a, vi bits) {
    if (a->terminals.type == RN_S32) return bits;
    return round_to_int(vclamp(bits_float(bits) * a->scale, -0x1p30f, 0x1p30f));
}

KERNEL(survey_capacities, NODES_W, NODES_H) {
    const bool real = a->terminals.type == RN_F32;
    const int most = real ? INFINITE - 1 : INT32_MAX;
    vi greatest = isplat(0), faults = isplat(0);
    FOR_NODES(x, y, &a->grid, tile) {
        if (real) faults = imax(faults, ipick((load_bits(&a->terminals, x, y) & INT32_MAX) > INFINITE, 9, 0));
        BY_DIRECTIONS(
            a->grid.directions, n, TIMES(way, n) {
                const vi bits = edge_bits(a, x, y, way);
                greatest = imax(greatest, bits),
                faults = imax(faults, ipick((bits < 0) | (bits > most), way + 1, 0));
            })
    }
    const int all_greatest = ~warp_least(~greatest), fault = ~warp_least(~faults);
    if (own_lane() == 0) raise_to(&a->survey->greatest, all_greatest), raise_to(&a->survey->faults, fault);
}

KERNEL(load_capacities, NODES_W, NODES_H) {
    const rn_grid *grid = &a->grid;
    const int firm = a->light ? RN_FIRM_TERMINAL : INT32_MAX;
    FOR_NODES(x, y, grid, tile) {
        const vi terminal = whole_of(a, load_bits(&a->terminals, x, y));
        store_ints(grid->excess + y * grid->pitch + x, iclamp(terminal, a->light ? -firm : INT32_MIN, firm));
        BY_DIRECTIONS(
            grid->directions, n, TIMES(half, n / 4) {
                vi rooms[4];
                TIMES(i, 4) rooms[i] = whole_of(a, edge_bits(a, x, y, 4 * half + i));
                store_rooms(grid, x, y, n, 4 * half, rooms);
            })
    }
}

/* In halves of 16 bits, whose sums over a vector fit 32. */
INLINE void add_cut(vi *sums, vm cut, vi size) {
    sums[0] += ipick(cut, size & 0xffff, 0), sums[1] += ipick(cut, (vi)((vu)size >> 16), 0);
}

KERNEL(measure_cut, NODES_W, NODES_H) {
    const rn_grid *grid = &a->grid;
    uint64_t value = 0;
    FOR_NODES(x, y, grid, tile) {
        const uint8_t *sides = grid->sides + y * grid->pitch + x;
        const vm source = load_u8(sides) > 0.0f;
        const vi terminal = whole_of(a, load_bits(&a->terminals, x, y));
        vi sums[] = {isplat(0), isplat(0)};
        add_cut(sums, source == (terminal < 0), ipick(terminal < 0, (vi) - (vu)terminal, terminal));
        for (int way = 0; any_lane(source) && way < grid->directions; way++) {
            if (!rn_grid_holds(grid, 0, y + rn_step_y(way))) continue;
            const vm cut = source & (load_u8(sides + rn_step(way, grid->pitch)) == 0.0f);
            if (any_lane(cut)) add_cut(sums, cut, whole_of(a, edge_bits(a, x, y, way)));
        }
        if (any_lane((sums[0] | sums[1]) != 0))
            value += (uint64_t)own_total(sums[0]) + ((uint64_t)own_total(sums[1]) << 16);
    }
    add_from_warp(&a->survey->value, value);
}
