/* Corners: list the response's peaks, sort those that are strong enough, and space them. */
#include "features/corners_kernel.h"
#include "features/grey.h"
#include "features/sort.h"
#include "rensha/features.h"

rn_corner_options rn_corner_defaults(void) {
    return (rn_corner_options){.quality = 0.01, .distance = 10, .window = 3, .harris_k = 0.04};
}

static rn_status check_options(rn_context *context, const rn_corner_options *options) {
    RN_TRY(rn_check_range(context, "max_corners", options->max_corners, 0, RN_MAX_FEATURES));
    RN_TRY(rn_check_range(context, "quality", options->quality, 0, 1));
    RN_TRY(rn_check_range(context, "distance", options->distance, 0, INFINITY));
    RN_TRY(rn_check_range(context, "harris_k", options->harris_k, 0, 0.25));
    RN_TRY(rn_check_choice(context, "corner measure", (int)options->measure, RN_HARRIS));
    return rn_check_odd(context, "window", options->window, 3, RN_MAX_CORNER_WINDOW);
}

enum { PEAKS, STRONG, KEPT, STRONGEST, TURN, COUNTS };

/* Changes `list` from the strong corners to those that are kept. */
static rn_status space_out(rn_context *context, const rn_view *image, double distance, int most, int *counts,
                           rn_items *list, rn_item *spare) {
    const double farthest = fmin(distance, 2 * RN_MAX_FEATURE_SIDE);
    const size_t map_bytes = (size_t)list->room * sizeof(int);
    space_corners_args args = {*list,
                               {spare, counts + KEPT, list->room},
                               most,
                               rn_grid_threads(context, list->room),
                               (int64_t)ceil(farthest * farthest),
                               image->width,
                               image->height,
                               .turn = counts + TURN};
    RN_TRY(rn_scratch_take(context, 2 * map_bytes, (void **)&args.map));
    RN_TRY(rn_clear(context, args.map, map_bytes));
    args.fates = args.map + list->room;
    RN_TRY(RN_LAUNCH(context, map_corners, &args, args.threads, 1, 1));
    RN_TRY(RN_LAUNCH(context, space_corners, &args, args.threads, 1, 1));
    *list = args.kept;
    return rn_sort_items(context, list, args.strong.data);
}

static rn_status corners(rn_context *context, const rn_array *image, const rn_array *mask,
                         const rn_corner_options *options, rn_list *list) {
    const rn_column columns[2] = {{"corners", RN_F32, RN_CORNER_COLUMNS}};
    int most = options->max_corners ? options->max_corners : RN_MAX_FEATURES;
    RN_TRY(rn_check_scene(context, image, mask));
    RN_TRY(check_options(context, options));
    RN_TRY(rn_check_list(context, list, columns, &most));
    const double unit = 8 * rn_white_of(image->type) * options->window;
    corner_peaks_args peaks = {.window = options->window,
                               .harris = options->measure == RN_HARRIS,
                               .k = (float)options->harris_k,
                               .quality = (float)options->quality,
                               .gain = (float)(1 / (unit * unit))};
    RN_TRY(rn_stage_scene(context, image, mask, &peaks.image, &peaks.mask));
    rn_items strong;
    RN_TRY(rn_take_items(context, rn_ceil_div(image->width, 2) * rn_ceil_div(image->height, 2), COUNTS,
                         &peaks.peaks, &strong.data));
    int *counts = peaks.peaks.count;
    peaks.strongest = counts + STRONGEST, strong.count = counts + STRONG, strong.room = peaks.peaks.room;
    const rn_kernel *kernel = options->window == 3 ? RN_KERNEL_FOR(context, corner_peaks)
                                                   : RN_KERNEL_FOR(context, wide_corner_peaks);
    RN_TRY(rn_launch(context, kernel, &peaks, image->width, image->height, 1));
    const strong_corners_args sieve = {peaks.peaks, strong, peaks.strongest, peaks.quality,
                                       rn_grid_threads(context, strong.room)};
    RN_TRY(RN_LAUNCH(context, strong_corners, &sieve, sieve.threads, 1, 1));
    RN_TRY(rn_sort_items(context, &strong, peaks.peaks.data));
    if (options->distance > 2) /* peaks are never nearer */
        RN_TRY(space_out(context, &peaks.image, options->distance, most, counts, &strong, peaks.peaks.data));
    return rn_deliver(context, &strong, most, columns, rn_fill_by_kernel,
                      RN_KERNEL_FOR(context, list_corners), list);
}

rn_status rn_corners(rn_context *context, const rn_array *image, const rn_array *mask,
                     const rn_corner_options *options, rn_list *list) {
    const rn_corner_options chosen = options ? *options : rn_corner_defaults();
    return RN_WITH_SCRATCH(context, corners(context, image, mask, &chosen, list));
}
