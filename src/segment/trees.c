/* Maximum flow by two forests of search trees (Boykov and Kolmogorov 2004). Bands of rows are solved side by
 * side and then joined in pairs, which keeps their trees (Liu and Sun 2010). */
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "rensha/cut.h"
#include "segment/solve.h"

/* A node's state: the direction of its parent or one of the next two, its forest, whether it is queued, and
 * whether it is a root that was overdrawn.
 */
enum {
    ROOT = 8,
    ORPHAN = 9,
    PARENT = 15,
    SOURCE = 16,
    SINK = 32,
    FOREST = SOURCE | SINK,
    ACTIVE = 64,
    DEBTOR = 128
};

/* The depth of a node was right at that time. */
typedef struct mark {
    int64_t time : 36, depth : 28;
} mark;

/* A ring with room for each node of a band, and one more. */
typedef struct queue {
    int *places;
    int room, head, tail;
} queue;

typedef struct work {
    rn_grid grid;
    uint8_t *states;
    mark *marks;
    int *places[2];
    int bands, joined; /* in all, and in a job */
    int64_t *times;    /* by a job's first band */
} work;

typedef struct search {
    int *restrict excess;
    uint32_t *restrict room;
    uint8_t *restrict states;
    mark *restrict marks;
    int steps[8], first, nodes;
    int64_t time;
    queue active, orphans;
} search;

RN_INLINE void put(queue *q, int node) {
    q->places[q->tail] = node;
    if (++q->tail == q->room) q->tail = 0;
}

RN_INLINE int take(queue *q) {
    const int node = q->places[q->head];
    if (++q->head == q->room) q->head = 0;
    return node;
}

RN_INLINE bool holds(const search *s, int node) { return (unsigned)(node - s->first) < (unsigned)s->nodes; }

RN_INLINE void activate(search *s, int node) {
    if (!(s->states[node] & ACTIVE)) s->states[node] |= ACTIVE, put(&s->active, node);
}

RN_INLINE void set_parent(search *s, int node, int parent) {
    s->states[node] = (uint8_t)((s->states[node] & ~PARENT) | parent);
}

RN_INLINE void orphan(search *s, int node) { set_parent(s, node, ORPHAN), put(&s->orphans, node); }

/* Of the edge by which a node of this forest would be the parent of its neighbour. */
RN_INLINE uint32_t *room_down(const search *s, int n, int forest, int node, int direction) {
    return forest == SOURCE ? s->room + (size_t)node * n + direction
                            : s->room + (size_t)(node + s->steps[direction]) * n + rn_opposite(direction);
}

RN_INLINE uint32_t *room_up(const search *s, int n, int forest, int node, int direction) {
    return room_down(s, n, forest ^ FOREST, node, direction);
}

typedef struct path {
    uint32_t room; /* of its narrowest edge */
    int length;
} path;

/* Gives the root. */
RN_INLINE int measure(const search *s, int n, int forest, int node, path *p) {
    for (int way; (way = s->states[node] & PARENT) != ROOT; node += s->steps[way], p->length++)
        if (*room_up(s, n, forest, node, way) < p->room) p->room = *room_up(s, n, forest, node, way);
    return node;
}

/* Many weak terminals at the end of a long path would each walk it, in quadratic time. So a root may once
 * give or take more than it has, and its neighbours then make that good. */
RN_INLINE uint32_t limit_to_root(const search *s, int root, int length, uint32_t flow) {
    enum { LONG_PATH = 256, STEPS_A_LOAN = 16 };
    uint64_t most = s->excess[root] > 0 ? (uint32_t)s->excess[root] : -(uint32_t)s->excess[root];
    if (length > LONG_PATH && most < RN_LIGHT_EDGE && !(s->states[root] & DEBTOR)) {
        most = most * (unsigned)length / STEPS_A_LOAN;
        if (most > RN_LIGHT_EDGE) most = RN_LIGHT_EDGE;
    }
    return most < flow ? (uint32_t)most : flow;
}

/* A root that was overdrawn goes over to the other forest, without its children. */
static void change_forest(search *s, int n, int forest, int node) {
    s->states[node] ^= FOREST | DEBTOR, s->marks[node] = (mark){s->time, 0};
    activate(s, node);
    for (int way = 0; way < n; way++) {
        const int other = node + s->steps[way];
        if (!holds(s, other) || !(s->states[other] & forest)) continue;
        activate(s, other);
        if ((s->states[other] & PARENT) == rn_opposite(way)) orphan(s, other);
    }
}

RN_INLINE void send(search *s, int n, int forest, int node, uint32_t flow) {
    for (int way; (way = s->states[node] & PARENT) != ROOT; node += s->steps[way]) {
        *room_down(s, n, forest, node, way) += flow;
        if (!(*room_up(s, n, forest, node, way) -= flow)) orphan(s, node);
    }
    const int left = s->excess[node] += forest == SOURCE ? -(int)flow : (int)flow;
    if (!left) orphan(s, node);
    if (forest == SOURCE ? left < 0 : left > 0) change_forest(s, n, forest, node);
}

/* Or -1 if it hangs from an orphan. What is learnt is marked along the way. */
RN_INLINE int depth_of(search *s, int start) {
    int depth = 0, node = start;
    for (int way; s->marks[node].time != s->time; node += s->steps[way], depth++) {
        if ((way = s->states[node] & PARENT) == ORPHAN) return -1;
        if (way == ROOT) {
            s->marks[node] = (mark){s->time, 0};
            break;
        }
    }
    depth += (int)s->marks[node].depth;
    for (int left = depth; start != node; start += s->steps[s->states[start] & PARENT])
        s->marks[start] = (mark){s->time, left--};
    return depth;
}

RN_INLINE void adopt(search *s, int n, int forest, int node) {
    int best = ORPHAN, least = INT32_MAX;
    unsigned kin = 0, open = 0;
    for (int way = 0; way < n; way++) {
        const int other = node + s->steps[way];
        if (!holds(s, other)) continue;
        const unsigned same = (s->states[other] & forest) != 0;
        kin |= same << way, open |= (same & (*room_up(s, n, forest, node, way) != 0)) << way;
    }
    for (unsigned rest = open; rest; rest &= rest - 1) {
        const int way = __builtin_ctz(rest), depth = depth_of(s, node + s->steps[way]);
        if (depth >= 0 && depth < least) least = depth, best = way;
        if (least == 0) break;
    }
    if (best != ORPHAN) {
        set_parent(s, node, best);
        s->marks[node] = (mark){s->time, least + 1};
        return;
    }
    s->states[node] &= ACTIVE;
    for (; kin; kin &= kin - 1) {
        const int way = __builtin_ctz(kin), other = node + s->steps[way];
        if (open >> way & 1) activate(s, other);
        if ((s->states[other] & PARENT) == rn_opposite(way)) orphan(s, other);
    }
}

RN_INLINE void augment(search *s, int n, int node, int way) {
    const int other = node + s->steps[way];
    path p = {*room_down(s, n, SOURCE, node, way), 0};
    const int source = measure(s, n, SOURCE, node, &p), sink = measure(s, n, SINK, other, &p);
    const uint32_t flow = limit_to_root(s, sink, p.length, limit_to_root(s, source, p.length, p.room));
    s->time++;
    *room_down(s, n, SOURCE, node, way) -= flow, *room_up(s, n, SOURCE, node, way) += flow;
    send(s, n, SOURCE, node, flow);
    send(s, n, SINK, other, flow);
    while (s->orphans.head != s->orphans.tail) {
        const int lost = take(&s->orphans);
        if (s->states[lost] & SOURCE)
            adopt(s, n, SOURCE, lost);
        else
            adopt(s, n, SINK, lost);
    }
}

/* Returns a direction in which the other forest is met, or -1. */
RN_INLINE int grow(search *s, int n, int forest, int node) {
    const mark own = s->marks[node];
    for (int way = 0; way < n; way++) {
        const int other = node + s->steps[way];
        if (!holds(s, other) || !*room_down(s, n, forest, node, way)) continue;
        const int state = s->states[other];
        if (state & (forest ^ FOREST)) return way;
        if (state & forest && (s->marks[other].time > own.time || s->marks[other].depth <= own.depth + 1))
            continue;
        s->states[other] = (uint8_t)((state & ACTIVE) | forest | rn_opposite(way));
        s->marks[other] = (mark){own.time, own.depth + 1};
        if (!(state & forest)) activate(s, other);
    }
    return -1;
}

RN_INLINE void run(search *s, int n) {
    while (s->active.head != s->active.tail) {
        const int node = take(&s->active);
        while (s->states[node] & FOREST) {
            const bool source = s->states[node] & SOURCE;
            const int way = source ? grow(s, n, SOURCE, node) : grow(s, n, SINK, node);
            if (way < 0) break;
            augment(s, n, source ? node : node + s->steps[way], source ? way : rn_opposite(way));
        }
        s->states[node] &= (uint8_t)~ACTIVE;
    }
}

/* Wakes the nodes of some rows that have a neighbour in the band which is not of their forest. Eight are
 * compared at once, and those at the band's ends are not compared at all. */
static void wake(search *s, const rn_grid *grid, int top, int bottom) {
    for (int node = top * grid->pitch; node < bottom * grid->pitch; node += 8) {
        uint64_t own, other, differ = 0;
        memcpy(&own, s->states + node, sizeof own);
        for (int way = 0; way < grid->directions; way++) {
            const int start = node + s->steps[way];
            if (holds(s, start) && holds(s, start + 7))
                memcpy(&other, s->states + start, sizeof other), differ |= own ^ other;
            else
                differ = UINT64_MAX;
        }
        for (int i = 0; differ && i < 8; i++)
            if (((const uint8_t *)&differ)[i] & FOREST && s->states[node + i] & FOREST) activate(s, node + i);
    }
}

/* Moves all of a node's excess or lack to a neighbour, if the edge has the room. */
RN_INLINE void hand_on(search *s, int n, int node, int way) {
    const int excess = s->excess[node], other = node + s->steps[way], forest = excess > 0 ? SOURCE : SINK;
    const uint32_t size = excess > 0 ? (uint32_t)excess : -(uint32_t)excess;
    int sum;
    if (size > *room_down(s, n, forest, node, way) || ckd_add(&sum, s->excess[other], excess)) return;
    *room_down(s, n, forest, node, way) -= size, *room_up(s, n, forest, node, way) += size;
    s->excess[node] = 0, s->excess[other] = sum;
}

/* A path carries no more than its weakest terminal. So weak ones are first pooled in the middles of small
 * squares, which halves the time. */
static void pool(search *s, const rn_grid *grid, int top, int bottom) {
    enum { SIDE = 8 };
    const int n = grid->directions, pitch = grid->pitch;
    for (int y = top; y < bottom; y++)
        for (int corner = y * pitch; corner + SIDE <= y * pitch + grid->width; corner += SIDE) {
            for (int i = 0; i < SIDE / 2; i++) hand_on(s, n, corner + i, RN_RIGHT);
            for (int i = SIDE - 1; i > SIDE / 2; i--) hand_on(s, n, corner + i, RN_LEFT);
            if ((y - top) % SIDE != SIDE - 1) continue;
            for (int i = 0; i < SIDE / 2; i++) hand_on(s, n, corner + SIDE / 2 - i * pitch, RN_UP);
            for (int i = SIDE - 1; i > SIDE / 2; i--) hand_on(s, n, corner + SIDE / 2 - i * pitch, RN_DOWN);
        }
}

static int top_of(const work *w, int band) { return (int)((int64_t)w->grid.height * band / w->bands); }

static void solve_bands(void *user, int64_t job) {
    const work *w = user;
    const rn_grid *grid = &w->grid;
    const int band = (int)job * w->joined, second = band + w->joined / 2, seam = top_of(w, second);
    const int top = top_of(w, band), bottom = top_of(w, band + w->joined);
    search s = {grid->excess,
                grid->room,
                w->states,
                w->marks,
                .first = top * grid->pitch,
                .nodes = (bottom - top) * grid->pitch};
    for (int way = 0; way < 8; way++) s.steps[way] = rn_step(way, grid->pitch);
    s.active = (queue){w->places[0] + s.first + band, s.nodes + 1, 0, 0};
    s.orphans = (queue){w->places[1] + s.first + band, s.nodes + 1, 0, 0};
    if (w->joined == 1) {
        pool(&s, grid, top, bottom);
#pragma omp simd
        for (int i = s.first; i < s.first + s.nodes; i++)
            s.states[i] = s.excess[i] > 0 ? SOURCE | ROOT : s.excess[i] < 0 ? SINK | ROOT : 0;
        memset(s.marks + s.first, 0, (size_t)s.nodes * sizeof(mark));
        wake(&s, grid, top, bottom);
    } else {
        s.time = w->times[band] > w->times[second] ? w->times[band] : w->times[second];
        wake(&s, grid, seam - 1, seam + 1);
    }
    if (grid->directions == 4)
        run(&s, 4);
    else
        run(&s, 8);
    w->times[band] = s.time;
}

rn_status rn_grow_trees(rn_context *context, const rn_grid *grid) {
    enum { MOST_BANDS = 64, LEAST_ROWS = 16 };
    int64_t times[MOST_BANDS];
    work w = {.grid = *grid, .states = grid->sides, .bands = 1, .times = times};
    const int wanted = context->threads.count > 1 ? 2 * context->threads.count : 1;
    while (w.bands < rn_min(wanted, MOST_BANDS) && 2 * w.bands * LEAST_ROWS <= grid->height) w.bands *= 2;

    const size_t nodes = (size_t)grid->pitch * (size_t)grid->height, places = nodes + MOST_BANDS;
    const size_t bytes = nodes * sizeof(mark) + 2 * places * sizeof(int);
    void *memory = NULL;
    if (context->device == RN_CPU)
        RN_TRY(rn_scratch_take(context, bytes, &memory));
    else if (!(memory = rn_allocate(bytes)))
        return rn_fail(context, RN_ERROR_MEMORY, "out of memory for search trees of %zu MB", bytes / 1000000);
    w.marks = memory, w.places[0] = (int *)(w.marks + nodes), w.places[1] = w.places[0] + places;
    for (w.joined = 1; w.joined <= w.bands; w.joined *= 2)
        rn_run_parallel(context, solve_bands, &w, w.bands / w.joined);
    uint8_t *sides = grid->sides;
#pragma omp simd
    for (size_t i = 0; i < nodes; i++) sides[i] = sides[i] & SOURCE ? 255 : 0;
    if (context->device != RN_CPU) free(memory);
    return RN_OK;
}
