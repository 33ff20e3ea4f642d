/* A search screens all pairs in integers, and measures exactly only the groups of train rows that could hold
 * an answer. Queries are taken in parts, so that the screen's results stay small. */
#include "features/search.h"

enum { BOUND_BYTES = 24 << 20, FEW_QUERIES = 6 /* for which a CPU is sooner done without a screen */ };

static rn_status check_set(rn_context *context, const rn_array *set, const char *name) {
    rn_array like = set ? *set : (rn_array){0};
    if (set && !set->height) like.data = &like, like.height = 1;
    RN_TRY(rn_check_input(context, &like, name, RN_ONLY(RN_U8) | RN_ONLY(RN_F32)));
    return like.channels == 1
               ? RN_OK
               : rn_fail(context, RN_ERROR_ARGUMENT, "%s: %d channels, but must have 1", name, like.channels);
}

static rn_status stage_set(rn_context *context, const rn_array *set, rn_view *view) {
    rn_array staged = *set;
    const int unit = context->device == RN_CUDA ? 16 : 4;
    const int64_t bytes = rn_round_up((int)rn_array_row_bytes(set), unit);
    const bool plain =
        set->device == context->device && rn_array_is_dense(set) &&
        ((uintptr_t)set->data | (uintptr_t)set->row_stride | rn_array_row_bytes(set)) % (size_t)unit == 0;
    if (set->height && !plain) {
        staged = rn_array_wrap(NULL, set->type, context->device, set->width, set->height, 1);
        staged.row_stride = bytes;
        RN_TRY(rn_scratch_take(context, (size_t)(bytes * set->height), &staged.data));
        if (rn_array_row_bytes(set) < (size_t)bytes)
            RN_TRY(rn_clear(context, staged.data, (size_t)(bytes * set->height)));
        RN_TRY(rn_copy(context, set, &staged));
    }
    *view = rn_view_of(&staged);
    return RN_OK;
}

rn_status rn_open_search(rn_context *context, const rn_array *query, const rn_array *train,
                         const rn_array *mask, rn_metric metric, find_nearest_args *job) {
    RN_TRY(check_set(context, query, "query"));
    RN_TRY(check_set(context, train, "train"));
    RN_TRY(rn_check_choice(context, "metric", (int)metric, RN_METRIC_HAMMING));
    if (query->type != train->type || query->width != train->width)
        return rn_fail(context, RN_ERROR_ARGUMENT, "query has descriptors of %d %s, but train of %d %s",
                       query->width, query->type == RN_U8 ? "u8" : "f32", train->width,
                       train->type == RN_U8 ? "u8" : "f32");
    const bool bits = metric == RN_METRIC_HAMMING;
    if (bits && query->type != RN_U8)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "Hamming distance takes u8, not f32");
    if (query->width * (bits ? 8 : 1) > RN_MAX_DESCRIPTOR_LENGTH)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "descriptors have %d %s; %d is the most",
                       query->width * (bits ? 8 : 1), bits ? "bits" : "elements", RN_MAX_DESCRIPTOR_LENGTH);
    *job = (find_nearest_args){
        .search = {.metric = metric, .words = (int)((rn_array_row_bytes(query) + 3) / 4)}};
    if (mask && query->height && train->height) {
        rn_array staged = *mask;
        RN_TRY(rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), train->height, query->height, 1));
        if (mask->device != context->device) RN_TRY(rn_stage_input(context, mask, false, &staged));
        job->mask = staged.data, job->mask_strides[0] = staged.row_stride,
        job->mask_strides[1] = staged.pixel_stride;
    }
    RN_TRY(stage_set(context, query, &job->search.sets[0]));
    return stage_set(context, train, &job->search.sets[1]);
}

find_nearest_args rn_reversed_search(const find_nearest_args *job) {
    find_nearest_args reversed = *job;
    for (int i = 0; i < 2; i++)
        reversed.search.sets[i] = job->search.sets[1 - i],
        reversed.mask_strides[i] = job->mask_strides[1 - i];
    return reversed;
}

/* Sets the packing, and returns the kernel that takes it. */
static const rn_kernel *choose_screen(const rn_context *context, rn_search *s) {
    static const rn_packing on_cpu[] = {RN_WORD_PRODUCTS, RN_BYTE_DIFFERENCES, RN_COMMON_BITS},
                            on_gpu[] = {RN_BYTE_PRODUCTS, RN_BYTE_DIFFERENCES, RN_BIT_PRODUCTS};
    const bool gpu = context->device == RN_CUDA, tensor_cores = gpu && s->metric != RN_METRIC_L1;
    s->packing =
        (gpu || (s->metric == RN_METRIC_L2 && rn_has_byte_products(context)) ? on_gpu : on_cpu)[s->metric];
    s->packed[0].order = tensor_cores                        ? RN_BY_FRAGMENTS
                         : !gpu && s->metric == RN_METRIC_L1 ? RN_BY_PAIRS
                                                             : RN_BY_WORDS;
    const rn_kernel *const products = RN_CUDA_KERNEL(screen_products);
    return tensor_cores ? products : RN_KERNEL_FOR(context, screen);
}

static void lay_out(find_nearest_args *job, bool screened, int part, rn_arena *arena) {
    rn_search *s = &job->search;
    s->bounds = rn_arena_take(arena, (size_t)part * (size_t)s->groups * sizeof(int));
    if (job->k > RN_NEAR_HEAP)
        job->heaps = rn_arena_take(arena, (size_t)job->tiles * (size_t)job->k * sizeof(uint64_t));
    for (int i = 0; screened && i < 2; i++) {
        const size_t rows = (size_t)rn_round_up(s->sets[i].height, RN_PANEL);
        s->packed[i].words = rn_arena_take(arena, rows * (size_t)s->units * RN_UNIT * sizeof(int));
        s->packed[i].own = rn_arena_take(arena, rows * sizeof(int));
    }
    if (!screened || s->sets[0].type == RN_U8) return;
    s->quantiser.offsets = rn_arena_take_padded(arena, (size_t)s->words, sizeof(float));
    s->quantiser.errors =
        rn_arena_take(arena, (size_t)rn_round_up(s->sets[0].height, RN_PANEL) * sizeof(float));
    s->quantiser.worst = rn_arena_take(arena, sizeof(int));
}

static rn_status run(rn_context *context, find_nearest_args job) {
    rn_search *s = &job.search;
    const int queries = s->sets[0].height, rows = s->sets[1].height;
    const rn_kernel *screen = choose_screen(context, s);
    s->marks = !job.indices.data && s->packed[0].order == RN_BY_FRAGMENTS;
    const bool screened = rows && (context->device == RN_CUDA || queries > FEW_QUERIES);
    s->units = rn_ceil_div(rn_ceil_div(s->sets[0].width, 4) * rn_spread(s->packing), RN_UNIT);
    s->groups = rn_round_up(rows, RN_PANEL) / RN_GROUP;
    const int fitting = BOUND_BYTES / (int)sizeof(int) / rn_max(s->groups, 1);
    const int part = screened ? rn_round_up(rn_min(queries, fitting), RN_PANEL) : queries;
    job.k = rn_min(job.indices.width, rows);
    job.tiles = rn_min(
        rn_warp_teams(context, rn_min(part, queries) * (job.indices.data ? 1 : rn_max(s->groups / 32, 1))),
        rn_max(BOUND_BYTES / (int)sizeof(uint64_t) / rn_max(job.k, 1), 1));
    rn_arena arena = {0};
    lay_out(&job, screened, part, &arena);
    if (arena.bytes) RN_TRY(rn_open_arena(context, &arena));
    lay_out(&job, screened, part, &arena);
    if (s->quantiser.offsets) RN_TRY(RN_LAUNCH(context, fit_quantiser, s, 1, 1, 1));
    if (screened)
        RN_TRY(RN_LAUNCH(context, pack_rows, s, rn_round_up(rn_max(queries, rows), RN_PANEL), 1, 2));
    else if (rows)
        RN_TRY(rn_clear(context, s->bounds, (size_t)part * (size_t)s->groups * sizeof(int)));
    const rn_kernel *find =
        job.indices.data ? RN_KERNEL_FOR(context, find_nearest) : RN_KERNEL_FOR(context, find_within);
    for (s->first = 0; s->first < queries; s->first += part) {
        s->count = rn_min(part, queries - s->first);
        if (screened) RN_TRY(rn_launch(context, screen, s, s->groups, s->count, 1));
        RN_TRY(rn_launch(context, find, &job, job.tiles, 1, 1));
    }
    return RN_OK;
}

rn_status rn_run_search(rn_context *context, const find_nearest_args *job) {
    return job->search.sets[0].height ? RN_WITH_SCRATCH(context, run(context, *job)) : RN_OK;
}
