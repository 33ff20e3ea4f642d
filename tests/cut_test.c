#include "regions.h"
#include "segment/solve.h"

typedef struct graph {
    rn_array terminals, edges[8];
    int directions;
} graph;

static graph blank_graph(rn_type type, int width, int height, int directions) {
    graph g = {host_array(type, width, height, 1), .directions = directions};
    for (int way = 0; way < directions; way++) g.edges[way] = host_array(type, width, height, 1);
    note("%dx%d of type %d with %d directions", width, height, type, directions);
    return g;
}

/* Whole numbers, a third of them zeros. Edges that leave the grid are rubbish. */
static graph random_graph(rn_type type, int width, int height, double terminal, double edge) {
    const graph g = blank_graph(type, width, height, ONE_OF(4, 8));
    EACH_PIXEL(x, y, &g.terminals) {
        set(&g.terminals, x, y, 0, random_int(0, 2) ? rint(random_real(-terminal, terminal)) : 0);
        for (int way = 0; way < g.directions; way++)
            set(&g.edges[way], x, y, 0,
                !is_inside(&g.terminals, x + steps[way][0], y + steps[way][1]) ? (type == RN_F32 ? NAN : -7)
                : random_int(0, 2)                                             ? rint(random_real(0, edge))
                                                                               : 0);
    }
    return g;
}

static rn_array solve(rn_context *context, const graph *g, double *value) {
    const rn_array terminals = to_awkward(&g->terminals),
                   labels = awkward_array(RN_U8, terminals.width, terminals.height, 1);
    rn_array edges[8];
    for (int way = 0; way < g->directions; way++) edges[way] = to_awkward(&g->edges[way]);
    OK(rn_graph_cut(context, &terminals, edges, g->directions, &labels, value));
    return to_host(&labels);
}

/* Each labelling's cost follows from that of one with a pixel less on the source's side. */
static void enumerate(const graph *g, double *least, unsigned *smallest) {
    double *costs = host_array(RN_F64, 65536, 1, 1).data, gains[16] = {0}, pairs[16][16] = {{0}};
    EACH_PIXEL(x, y, &g->terminals) {
        costs[0] += fmax(get(&g->terminals, x, y, 0), 0), gains[4 * y + x] -= get(&g->terminals, x, y, 0);
        for (int way = 0; way < g->directions; way++) {
            const int u = x + steps[way][0], v = y + steps[way][1];
            if (!is_inside(&g->terminals, u, v)) continue;
            const double edge = get(&g->edges[way], x, y, 0);
            gains[4 * y + x] += edge, pairs[4 * y + x][4 * v + u] += edge,
                pairs[4 * v + u][4 * y + x] += edge;
        }
    }
    *least = costs[0], *smallest = 0;
    for (unsigned side = 1; side < 65536; side++) {
        const int pixel = __builtin_ctz(side);
        costs[side] = costs[side & (side - 1)] + gains[pixel];
        for (int other = pixel + 1; other < rn_min(pixel + 6, 16); other++)
            costs[side] -= (side >> other & 1) * pairs[pixel][other];
        if (costs[side] < *least) *least = costs[side], *smallest = side;
        if (costs[side] == *least) *smallest &= side;
    }
}

TEST(cuts_of_4x4_are_the_least_of_all_labellings) {
    for (int attempt = 0; attempt < 150; attempt++) {
        release_arrays();
        const rn_type type = attempt % 2 ? RN_F32 : RN_S32;
        const double edge =
            type == RN_F32 ? ONE_OF(0, 1, 3, 1000, 1 << 24) : ONE_OF(0, 1, 3, 1000, (1 << 27) - 1, INT32_MAX);
        const graph g = random_graph(type, 4, 4, fmin(edge * ONE_OF(1, 3, 20) + 1, INT32_MAX), edge);
        if (attempt % 10 == 0) set(&g.terminals, 1, 1, 0, INT32_MIN);
        double value, least;
        unsigned smallest;
        const rn_array labels = solve(context, &g, &value);
        enumerate(&g, &least, &smallest);
        NEAR(value, least, 0);
        EACH_PIXEL(x, y, &labels)
            assert_int_equal(get(&labels, x, y, 0), (smallest >> (4 * y + x) & 1) * 255);
    }
}

/* Shortest paths, one at a time. The last search marks the source's side. */
static rn_array by_augmenting(const graph *g, double *flow) {
    const int width = g->terminals.width, height = g->terminals.height;
    const rn_array labels = host_array(RN_U8, width, height, 1);
    double *excess = doubles(&g->terminals).data, *room[8];
    int *queue = host_array(RN_S32, width, height, 1).data, *ways = host_array(RN_S32, width, height, 1).data;
    uint8_t *seen = labels.data;
    for (int way = 0; way < 8; way++) room[way] = doubles(&g->edges[way % g->directions]).data;
    *flow = 0;
    for (bool found = true; found;) {
        int count = 0;
        found = false;
        for (int i = 0; i < width * height; i++)
            if ((seen[i] = excess[i] > 0 ? 255 : 0)) queue[count++] = i, ways[i] = -1;
        for (int next = 0; next < count; next++) {
            const int end = queue[next];
            for (int way = 0; way < g->directions; way++) {
                const int x = end % width + steps[way][0], y = end / width + steps[way][1],
                          other = y * width + x;
                if (is_inside(&labels, x, y) && !seen[other] && room[way][end] > 0)
                    seen[other] = 255, ways[other] = way, queue[count++] = other;
            }
            if (excess[end] >= 0) continue;
            double amount = -excess[end];
            int node = end;
            for (int way; (way = ways[node]) >= 0; amount = fmin(amount, room[way][node]))
                node -= steps[way][1] * width + steps[way][0];
            amount = fmin(amount, excess[node]);
            excess[node] -= amount, excess[end] += amount, *flow += amount, found = true, node = end;
            for (int way; (way = ways[node]) >= 0; room[way][node] -= amount)
                room[way ^ 2][node] += amount, node -= steps[way][1] * width + steps[way][0];
        }
    }
    return labels;
}

/* Terminals lean one way on the left and the other on the right, so that flow has far to go. */
static graph leaning_graph(rn_type type, int attempt) {
    const graph g =
        random_graph(type, ONE_OF(1, 15, 16, 31, 61, 95), ONE_OF(1, 30, 64, 70), 10, ONE_OF(3, 12, 100));
    EACH_PIXEL(x, y, &g.terminals)
        set(&g.terminals, x, y, 0,
            get(&g.terminals, x, y, 0) + attempt % 3 * (2 * x < g.terminals.width ? 1 : -1));
    return g;
}

TEST(cuts_equal_those_of_augmenting_paths) {
    for (int attempt = 0; attempt < 30; attempt++) {
        release_arrays();
        double value, flow;
        const graph g = leaning_graph(attempt % 2 ? RN_F32 : RN_S32, attempt);
        const rn_array labels = solve(context, &g, &value), expected = by_augmenting(&g, &flow);
        check_same_bytes(&labels, &expected);
        NEAR(value, flow, 0);
    }
}

TEST_ONCE(the_solver_of_a_gpu_is_right_on_a_cpu_too) {
    for (int attempt = 0; attempt < 12; attempt++) {
        release_arrays();
        const graph g = leaning_graph(RN_S32, attempt);
        rn_grid grid;
        const int mark = rn_scratch_mark(context);
        OK(rn_take_grid(context, g.terminals.width, g.terminals.height, g.directions, &grid));
        EACH_PIXEL(x, y, &g.terminals) {
            grid.excess[y * grid.pitch + x] = (int)get(&g.terminals, x, y, 0);
            for (int way = 0; way < g.directions; way++)
                grid.room[(y * grid.pitch + x) * g.directions + way] =
                    (uint32_t)fmax(get(&g.edges[way], x, y, 0), 0);
        }
        bool solved;
        OK(rn_push_relabel(context, &grid, &solved));
        assert_true(solved);
        const rn_array sides = rn_sides_of(context, &grid), expected = by_augmenting(&g, &(double){0});
        check_same_bytes(&sides, &expected);
        OK(rn_scratch_rewind(context, mark, RN_OK));
    }
}

/* One path through every pixel, with its narrowest edge two thirds of the way in. */
TEST(a_long_spiral_is_cut_at_its_narrowest) {
    for (int side = 41; side < 400; side *= 9) {
        release_arrays();
        const graph g = blank_graph(RN_S32, side, side, side < 100 ? 8 : 4);
        const rn_array expected = host_array(RN_U8, side, side, 1),
                       visited = host_array(RN_U8, side, side, 1);
        const int narrow = side * side * 2 / 3;
        int x = 0, y = 0;
        for (int i = 0, way = 0; i + 1 < side * side; i++, x += steps[way][0], y += steps[way][1]) {
            const int u = x + steps[way][0], v = y + steps[way][1];
            if (!is_inside(&visited, u, v) || get(&visited, u, v, 0)) way = (way + 1) % 4;
            set(&visited, x, y, 0, 1), set(&expected, x, y, 0, i <= narrow ? 255 : 0);
            set(&g.edges[way], x, y, 0, i == narrow ? 77 : random_int(78, 1000));
        }
        set(&g.terminals, 0, 0, 0, 5000), set(&g.terminals, x, y, 0, -5000);
        double value;
        const rn_array labels = solve(context, &g, &value);
        check_same_bytes(&labels, &expected);
        NEAR(value, 77, 0);
    }
}

/* One path along the rows, whose terminals are much weaker than its edges. */
TEST(weak_terminals_along_a_long_path_are_all_served) {
    for (int attempt = 0; attempt < 7; attempt++) {
        release_arrays();
        const int side = attempt ? 32 : 400;
        const graph g = blank_graph(RN_S32, side, side, ONE_OF(4, 8));
        EACH_PIXEL(x, y, &g.terminals) {
            const bool turns_down = x == (y % 2 ? 0 : side - 1), turns_up = x == (y % 2 ? side - 1 : 0);
            set(&g.terminals, x, y, 0,
                (2 * y < side ? 1 : -1) + (attempt > 1 ? random_int(-attempt, attempt) : 0));
            for (int way = 0; way < 4; way++)
                if (way % 2 == 0 || (way == RN_DOWN ? turns_down : turns_up))
                    set(&g.edges[way], x, y, 0, attempt % 2 ? random_int(500, 5000) : 1000000);
        }
        double value, flow = side * side / 2.0;
        const rn_array labels = solve(context, &g, &value),
                       expected = attempt ? by_augmenting(&g, &flow) : host_array(RN_U8, side, side, 1);
        check_same_bytes(&labels, &expected);
        NEAR(value, flow, 0);
    }
}

TEST(floats_are_cut_as_the_integers_of_the_stated_rule) {
    for (int attempt = 0; attempt < 12; attempt++) {
        release_arrays();
        const double unit = pow(10, ONE_OF(-25, -3, 0, 30));
        const graph real = blank_graph(RN_F32, 37, 33, ONE_OF(4, 8)),
                    whole = blank_graph(RN_F64, 37, 33, real.directions);
        fill_randomly(&real.terminals, -unit, unit);
        set(&real.terminals, 3, 3, 0, INFINITY), set(&real.terminals, 4, 3, 0, -INFINITY);
        for (int way = 0; way < real.directions; way++) fill_randomly(&real.edges[way], 0, unit);
        set(&real.edges[0], 9, 9, 0, unit), set(&real.edges[1], 9, 9, 0, -0.0);
        const double scale = ldexp(1, 26 - ilogb(get(&real.edges[0], 9, 9, 0)));
        EACH_PIXEL(x, y, &real.terminals) {
            set(&whole.terminals, x, y, 0, rint(get(&real.terminals, x, y, 0) * scale));
            for (int way = 0; way < real.directions; way++)
                set(&whole.edges[way], x, y, 0, rint(get(&real.edges[way], x, y, 0) * scale));
        }
        double value, flow;
        const rn_array labels = solve(context, &real, &value), expected = by_augmenting(&whole, &flow);
        check_same_bytes(&labels, &expected);
        NEAR(value, flow / scale, 0);
    }
}

TEST(bad_capacities_are_refused_and_leave_the_labels_alone) {
    const graph g = blank_graph(RN_F32, 40, 9, 8), whole = blank_graph(RN_S32, 40, 9, 4);
    const rn_array labels = host_array(RN_U8, 40, 9, 1);
    set(&labels, 0, 0, 0, 7);
    const double faults[] = {-1e-3, NAN, INFINITY};
    for (int i = 0; i < COUNT(faults); i++) {
        set(&g.edges[RN_UP_LEFT], 39, 8, 0, faults[i]);
        REFUSED(rn_graph_cut(context, &g.terminals, g.edges, 8, &labels, NULL), RN_ERROR_INPUT,
                "edges up and left");
    }
    set(&g.terminals, 17, 4, 0, NAN), set(&whole.edges[RN_DOWN], 0, 0, 0, -1);
    REFUSED(rn_graph_cut(context, &g.terminals, g.edges, 4, &labels, NULL), RN_ERROR_INPUT, "NaN");
    REFUSED(rn_graph_cut(context, &whole.terminals, whole.edges, 4, &labels, NULL), RN_ERROR_INPUT,
            "negative");
    INVALID(rn_graph_cut(context, &g.terminals, g.edges, 6, &labels, NULL), "use 4 or 8");
    INVALID(rn_graph_cut(context, &g.terminals, whole.edges, 4, &labels, NULL), "must be f32");
    UNSUPPORTED(rn_graph_cut(context, &labels, g.edges, 4, &labels, NULL), "s32 or f32");
    assert_true(get(&labels, 0, 0, 0) == 7);
}
