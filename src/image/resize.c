/* Resizing and pyramids. */
#include "image/call.h"
#include "image/filter.h"
#include "image/resample_kernel.h"

rn_resize_options rn_resize_defaults(void) {
    return (rn_resize_options){.interpolation = RN_INTERPOLATE_LINEAR};
}

rn_status rn_launch_resample(rn_context *context, resample_args *args, int width, int height, int count) {
    enum { MOST_LAYERS = 65535, FEWEST_ROWS = 4 };
    const rn_kernel *kernel = RN_KERNEL_FOR(context, resample);
    args->layers = args->from.layers > 1 ? args->to.layers : 1;
    const int64_t columns = (int64_t)rn_ceil_div(width, kernel->tile_width) * count * args->layers;
    int bands = rn_ceil_div(height, kernel->tile_height);
    while (columns * bands < rn_busy_tiles(context) && height / (2 * bands) >= FEWEST_ROWS) bands *= 2;
    args->rows = rn_ceil_div(height, bands), bands = rn_ceil_div(height, args->rows);
    for (int boxes; args->first_box < count; args->first_box += boxes) {
        boxes = rn_min(count - args->first_box, MOST_LAYERS / args->layers);
        RN_TRY(rn_launch(context, kernel, args, width, bands * kernel->tile_height, boxes * args->layers));
    }
    return RN_OK;
}

/* The filter that halves one channel, where every result has the same taps. */
static bool find_halving(const resample_args *args, rn_separable *filter) {
    static const float mean[] = {0.5f, 0.5f}, cubic[] = {-3.0f / 32, 19.0f / 32, 19.0f / 32, -3.0f / 32};
    static const float binomial[] = {1.0f / 16, 4.0f / 16, 6.0f / 16, 4.0f / 16, 1.0f / 16};
    const bool halves = args->from.width == 2 * args->to.width && args->from.height == 2 * args->to.height;
    const bool is_mean = halves && (args->method == RN_INTERPOLATE_AREA ||
                                    (args->method == RN_INTERPOLATE_LINEAR && !args->antialias));
    const bool is_cubic = halves && args->method == RN_INTERPOLATE_CUBIC && !args->antialias;
    const rn_reach reach = is_mean ? (rn_reach){2, 0} : is_cubic ? (rn_reach){4, 1} : (rn_reach){5, 2};
    const float *taps = is_mean ? mean : is_cubic ? cubic : binomial;
    *filter = (rn_separable){{taps, taps}, {reach, reach}, 2, args->edge};
    return args->from.channels == 1 && (is_mean || is_cubic || args->method == RN_PYRAMID_DOWN);
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    resample_args args = *(const resample_args *)settings;
    args.from = in[0], args.to = out[0];
    if (args.method == RN_INTERPOLATE_NEAREST)
        return RN_LAUNCH(context, resize_nearest, (&(resize_nearest_args){in[0], out[0]}), out->width,
                         out->height, out->layers);
    rn_separable filter;
    if (find_halving(&args, &filter)) return rn_apply_separable(context, in, out, &filter);
    return rn_launch_resample(context, &args, out->width, out->height, 1);
}

static rn_status resample(rn_context *context, const rn_array *source, const rn_array *destination,
                          int method, bool antialias, const rn_border *border) {
    resample_args args = {
        .method = method, .antialias = antialias, .order = {0, 1, 2, 3}, .gain = {1, 1, 1, 1}};
    const bool pyramid = method >= RN_PYRAMID_DOWN;
    RN_TRY(rn_make_edge(context, border, pyramid ? RN_BORDER_REFLECT_101 : RN_BORDER_REPLICATE, source->type,
                        &args.edge));
    args.bounded = !pyramid && (!border || (border->mode == RN_BORDER_REPLICATE && !antialias));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED}, body, &args);
}

rn_status rn_resize(rn_context *context, const rn_array *source, const rn_array *destination,
                    const rn_resize_options *options) {
    const rn_resize_options chosen = options ? *options : rn_resize_defaults();
    RN_TRY(rn_check_choice(context, "interpolation", (int)chosen.interpolation, RN_INTERPOLATE_LANCZOS));
    RN_TRY(rn_check_resized(context, source,
                            chosen.interpolation == RN_INTERPOLATE_NEAREST ? RN_ANY_TYPE : RN_PIXEL_TYPES,
                            destination));
    return resample(context, source, destination, (int)chosen.interpolation, chosen.antialias, chosen.border);
}

static rn_status check_down(rn_context *context, const rn_array *source, const rn_array *destination) {
    RN_TRY(rn_check_input(context, source, "source", RN_PIXEL_TYPES));
    return rn_check_shaped(context, destination, "destination", RN_ONLY(source->type),
                           (source->width + 1) / 2, (source->height + 1) / 2, source->channels);
}

rn_status rn_pyramid_down(rn_context *context, const rn_array *source, const rn_array *destination,
                          const rn_border *border) {
    RN_TRY(check_down(context, source, destination));
    return resample(context, source, destination, RN_PYRAMID_DOWN, false, border);
}

rn_status rn_pyramid_up(rn_context *context, const rn_array *source, const rn_array *destination,
                        const rn_border *border) {
    RN_TRY(rn_check_resized(context, source, RN_PIXEL_TYPES, destination));
    if ((destination->width + 1) / 2 != source->width || (destination->height + 1) / 2 != source->height)
        return rn_fail(context, RN_ERROR_ARGUMENT, "destination: %dx%d, but must be %dx%d, or 1 less",
                       destination->width, destination->height, 2 * source->width, 2 * source->height);
    return resample(context, source, destination, RN_PYRAMID_UP, false, border);
}

rn_status rn_pyramid(rn_context *context, const rn_array *levels, int count, const rn_border *border) {
    if (!levels || count < 1) return rn_fail(context, RN_ERROR_ARGUMENT, "a pyramid has at least one level");
    for (int i = 1; i < count; i++) RN_TRY(check_down(context, &levels[i - 1], &levels[i]));
    for (int i = 1; i < count; i++) RN_TRY(rn_pyramid_down(context, &levels[i - 1], &levels[i], border));
    return RN_OK;
}
