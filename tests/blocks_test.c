#include "motions.h"

typedef struct block {
    int x, y, width, height;
} block;

static double cost_of(const rn_array *first, const rn_array *second, block b, int across, int down) {
    double sum = 0;
    for (int y = b.y; y < b.y + b.height; y++)
        for (int x = b.x; x < b.x + b.width; x++)
            sum += fabs(*at(first, x, y, 0) - *at(second, x + across, y + down, 0));
    return sum;
}

static void search(const rn_array *first, const rn_array *second, block b, int range, double *flow) {
    const int start[] = {(int)rint(flow[0]), (int)rint(flow[1])};
    double least = INFINITY;
    flow[0] = start[0], flow[1] = start[1];
    for (int v = -range, shortest = 0; v <= range; v++)
        for (int u = -range; u <= range; u++) {
            const int across = start[0] + u, down = start[1] + v;
            if (b.x + across < 0 || b.x + across + b.width > first->width || b.y + down < 0 ||
                b.y + down + b.height > first->height)
                continue;
            const double cost = cost_of(first, second, b, across, down);
            if (cost < least || (cost == least && u * u + v * v < shortest))
                least = cost, shortest = u * u + v * v, flow[0] = across, flow[1] = down;
        }
}

static int nearest_block(int pixel, int side, int step, int blocks) {
    int best = 0;
    for (int i = 1; i < blocks; i++)
        if (abs(2 * (i * step - pixel) + side - 1) <= abs(2 * (best * step - pixel) + side - 1)) best = i;
    return best;
}

/* Few values make many ties, and whole ones keep sums of floats exact. */
TEST(blocks_equal_brute_force) {
    for (int attempt = 0; attempt < 40; attempt++) {
        release_arrays();
        rn_flow_options o = rn_flow_defaults(RN_FLOW_BLOCKS);
        if (attempt > 2) o.block = ONE_OF(1, 3, 4, 8, 9, 13, 21, 40), o.range = ONE_OF(0, 1, 5, 6, 12, 127);
        if (attempt > 2) o.step = random_int(1 + o.block / 3 + (o.range > 12) * 6, o.block + 8);
        const rn_type type = attempt < 3 ? (rn_type)attempt : pixel_type();
        const int width = ONE_OF(1, 17, 50, 75), height = ONE_OF(9, 9, 31, 44);
        const double most = attempt % 2 ? 1 : rn_is_float(type) ? 1000 : rn_greatest(type);
        const rn_array first = host_array(type, width, height, 1),
                       second = host_array(type, width, height, 1),
                       initial = host_array(RN_F32, width, height, 2);
        EACH_PIXEL(x, y, &first)
            for (int i = 0; i < 2; i++)
                set(i ? &first : &second, x, y, 0, rint(random_real(type == RN_S16 ? -most : 0, most)));
        if (attempt % 3 == 0) fill_randomly(&initial, -20, 20);
        note("%dx%d of type %d: block %d, step %d, range %d", width, height, type, o.block, o.step, o.range);

        const block size = {0, 0, rn_min(o.block, width), rn_min(o.block, height)};
        const rn_array one = doubles(&first), other = doubles(&second),
                       grid = host_array(RN_F64, (width - size.width) / o.step + 1,
                                         (height - size.height) / o.step + 1, 2),
                       expected = host_array(RN_F64, width, height, 2);
        EACH_PIXEL(i, j, &grid) {
            const block b = {i * o.step, j * o.step, size.width, size.height};
            for (int c = 0; c < 2; c++)
                *at(&grid, i, j, c) = get(&initial, b.x + b.width / 2, b.y + b.height / 2, c);
            search(&one, &other, b, o.range, at(&grid, i, j, 0));
        }
        EACH_ELEMENT(x, y, c, &expected)
            *at(&expected, x, y, c) = *at(&grid, nearest_block(x, size.width, o.step, grid.width),
                                          nearest_block(y, size.height, o.step, grid.height), c);
        const rn_array flow = flow_between(context, &first, &second, attempt % 3 ? NULL : &initial, &o);
        EXACT(&flow, &expected);
    }
}
