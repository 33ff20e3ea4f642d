/* Semi-global matching, in bands of rows. A first pass up the image keeps what the rising paths bring to each
 * band, so the result does not depend on the bands. */
#include "stereo/paths_kernel.h"
#include "stereo/stereo.h"

/* Each path there is followed by the one back. */
enum { DOWN = 2 };
static const int directions[RN_MAX_PATHS][2] = {{1, 0}, {-1, 0},  {0, 1},  {0, -1},
                                                {1, 1}, {-1, -1}, {-1, 1}, {1, -1}};

/* A CPU wants a band in its cache, and as many rows for each thread. Bands lower than the root would only
 * move the memory to what is kept. */
static int rows_of_band(const rn_context *context, int height, size_t bytes_of_row) {
    const bool on_cpu = context->device == RN_CPU;
    const double budget = on_cpu ? 0x1p21 * rn_min(context->threads.count, 32) : 0x1p20 * 2200;
    const int rows = (int)fmin(fmax(budget / (double)bytes_of_row, ceil(sqrt(height) / 2)), height);
    return on_cpu ? rn_min(rn_round_up(rows, rn_min(context->threads.count, 32)), height)
                  : rn_ceil_div(height, rn_ceil_div(height, rows));
}

/* Every `apart`-th path from `first` on, up to `end`. */
static rn_status walk(rn_context *context, const walk_paths_args *args, int first, int end, int apart) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, walk_paths);
    walk_paths_args part = *args;
    part.count = 0;
    for (int p = first; p < end; p += apart) part.paths[part.count++] = args->paths[p];
    if (context->device == RN_CUDA)
        return rn_launch(context, kernel, &part,
                         rn_round_up(rn_max(args->pair.width, args->rows), 4 * kernel->tile_width), 1,
                         part.count);
    /* Each thread gets as many tiles, of up to 64 lines. */
    const int width = args->pair.width;
    part.lines = rn_ceil_div(width, rn_round_up(rn_ceil_div(width, 64), context->threads.count));
    return part.count
               ? rn_launch(context, kernel, &part, first ? rn_ceil_div(width, part.lines) : args->rows, 1, 1)
               : RN_OK;
}

/* A CPU's paths need the straight one down, and one back needs the one there. Both paths across are walked
 * under the name of the first. */
static rn_status walk_band(rn_context *context, const walk_paths_args *args) {
    if (context->device == RN_CUDA) return walk(context, args, 0, args->count, 1);
    RN_TRY(walk(context, args, DOWN, DOWN + 2, 1));
    for (int back = 0; back < 2; back++) RN_TRY(walk(context, args, DOWN + 2 + back, args->count, 2));
    return walk(context, args, 0, 1, 1);
}

rn_status rn_match_paths(rn_context *context, const rn_pair *pair, const rn_stereo_options *options) {
    const int paths = options->paths;
    const bool on_cpu = context->device == RN_CPU;
    const int entry_bytes = RN_KERNEL_FOR(context, mirror_census)->tile_height;
    walk_paths_args args = {.pair = *pair, .step = options->step, .count = paths};
    args.depth = rn_round_up(pair->count, RN_KERNEL_FOR(context, walk_paths)->tile_height);
    args.mirror.length = rn_round_up(pair->width + args.depth, 64);
    /* A jump is cheaper where the image has an edge, and there costs as little as a step. */
    for (int change = 0; change < 256; change++)
        args.jumps[change] = 0x1010101U * (unsigned)rn_clamp(options->jump * 8 / (8 + change),
                                                             rn_min(args.step, options->jump), options->jump);

    const size_t row = (size_t)pair->width * (size_t)args.depth;
    const int rows = rows_of_band(context, pair->height, row * (size_t)paths),
              bands = rn_ceil_div(pair->height, rows);
    const size_t volume =
        row * (size_t)rows + 512; /* the gap keeps a pixel's volumes in different sets of a cache */
    uint8_t *kept[RN_MAX_PATHS] = {0};
    for (rn_arena arena = {0};;) {
        args.mirror.data = rn_arena_take(&arena, (size_t)args.mirror.length * entry_bytes * pair->height);
        if (on_cpu) args.data = rn_arena_take(&arena, volume);
        for (int p = 0; p < paths; p++) {
            args.paths[p] =
                (rn_path){directions[p][0], directions[p][1],
                          .costs = on_cpu && p % 2 ? args.paths[p - 1].costs : rn_arena_take(&arena, volume)};
            if (p >= DOWN) kept[p] = rn_arena_take(&arena, row * (size_t)(p % 2 ? bands : 1));
        }
        if (arena.base) break;
        RN_TRY(rn_open_arena(context, &arena));
    }
    RN_TRY(RN_LAUNCH(context, mirror_census, (&(mirror_census_args){*pair, args.mirror}), args.mirror.length,
                     pair->height * entry_bytes, 1));

    for (int band = bands - 1; band > 0; band--) {
        walk_paths_args rising = args;
        rising.top = band * rows, rising.rows = rn_min(rows, pair->height - rising.top);
        for (int p = DOWN + 1; p < paths; p += 2)
            rising.paths[p] =
                (rn_path){directions[p][0], -1, NULL, band < bands - 1 ? kept[p] + row * band : NULL,
                          kept[p] + row * (band - 1)};
        RN_TRY(walk(context, &rising, DOWN + 1, paths, 2));
    }
    for (int band = 0; band < bands; band++) {
        args.top = band * rows, args.rows = rn_min(rows, pair->height - args.top);
        for (int p = DOWN; p < paths; p++) {
            args.paths[p].after = kept[p] + (p % 2 ? row * band : 0);
            args.paths[p].before = band == (p % 2 ? bands - 1 : 0) ? NULL : args.paths[p].after;
        }
        RN_TRY(walk_band(context, &args));
        RN_TRY(RN_LAUNCH(context, choose_disparities, &args, pair->width, args.rows, 1));
    }
    return RN_OK;
}
