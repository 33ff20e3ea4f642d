/* Semi-global matching, in bands of rows. A first pass up the image keeps what the rising paths bring to each
 * band, so the result does not depend on the bands. */
#include "stereo/paths_kernel.h"
#include "stereo/stereo.h"

/* Those that rise come last. */
static const int directions[2][RN_MAX_PATHS][2] = {
    {{1, 0}, {-1, 0}, {0, 1}, {0, -1}},
    {{1, 0}, {-1, 0}, {0, 1}, {1, 1}, {-1, 1}, {0, -1}, {1, -1}, {-1, -1}}};

/* A CPU wants a band in its cache. Lower ones than this would only move the memory to what is kept. */
static int rows_of_band(const rn_context *context, int height, size_t bytes_of_row) {
    const size_t budget = context->device == RN_CUDA ? (size_t)2200 << 20 : (size_t)8 << 20;
    const double rows = fmax(floor((double)budget / (double)bytes_of_row), ceil(sqrt(height) / 2));
    return rn_ceil_div(height, rn_ceil_div(height, (int)fmin(rows, height)));
}

static rn_status walk(rn_context *context, const walk_paths_args *args) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, walk_paths);
    return rn_launch(context, kernel, args, rn_max(args->pair.width, args->rows), 1, args->count);
}

rn_status rn_match_paths(rn_context *context, const rn_pair *pair, const rn_stereo_options *options) {
    const int paths = options->paths, rising = paths / 2 - 1, first_rising = paths - rising;
    const int entry_bytes = RN_KERNEL_FOR(context, mirror_census)->tile_height;
    walk_paths_args args = {.pair = *pair, .step = options->step, .count = paths};
    args.depth = rn_round_up(pair->count, RN_KERNEL_FOR(context, walk_paths)->tile_height);
    args.mirror.length = rn_round_up(pair->width + args.depth, 64);
    /* A jump is cheaper where the image has an edge, and there costs as little as a step. */
    for (int change = 0; change < 256; change++)
        args.jumps[change] = (uint8_t)rn_clamp(options->jump * 8 / (8 + change),
                                               rn_min(args.step, options->jump), options->jump);

    const size_t row = (size_t)pair->width * (size_t)args.depth;
    const int rows = rows_of_band(context, pair->height, row * (size_t)paths),
              bands = rn_ceil_div(pair->height, rows);
    uint8_t *kept[RN_MAX_PATHS] = {0};
    for (rn_arena arena = {0};;) {
        args.mirror.data = rn_arena_take(&arena, (size_t)args.mirror.length * entry_bytes * pair->height);
        for (int p = 0; p < paths; p++) {
            const int *way = directions[paths == 8][p];
            /* The gap keeps the paths' bytes for a pixel in different sets of a cache. */
            args.paths[p] =
                (rn_path){.dx = way[0], .dy = way[1], .costs = rn_arena_take(&arena, row * rows + 512)};
            kept[p] = rn_arena_take(&arena, row * (size_t)(way[1] < 0 ? bands - 1 : way[1] && bands > 1));
        }
        if (arena.base) break;
        RN_TRY(rn_open_arena(context, &arena));
    }
    RN_TRY(RN_LAUNCH(context, mirror_census, (&(mirror_census_args){*pair, args.mirror}), args.mirror.length,
                     pair->height * entry_bytes, 1));

    walk_paths_args first_pass = args;
    first_pass.count = rising;
    for (int band = bands - 1; band > 0; band--) {
        first_pass.top = band * rows, first_pass.rows = rn_min(rows, pair->height - first_pass.top);
        for (int p = first_rising; p < paths; p++)
            first_pass.paths[p - first_rising] =
                (rn_path){args.paths[p].dx, -1, NULL, band < bands - 1 ? kept[p] + row * band : NULL,
                          kept[p] + row * (band - 1)};
        RN_TRY(walk(context, &first_pass));
    }
    for (int band = 0; band < bands; band++) {
        const bool last = band == bands - 1;
        args.top = band * rows, args.rows = rn_min(rows, pair->height - args.top);
        for (int p = 2; p < first_rising; p++)
            args.paths[p].before = band ? kept[p] : NULL, args.paths[p].after = last ? NULL : kept[p];
        for (int p = first_rising; p < paths; p++) args.paths[p].before = last ? NULL : kept[p] + row * band;
        RN_TRY(walk(context, &args));
        RN_TRY(RN_LAUNCH(context, choose_disparities, &args, pair->width, args.rows, 1));
    }
    return RN_OK;
}
