/* Resizing and pyramids. */
#include "image/call.h"
#include "image/resample.h"
#include "rensha/filter.h"

rn_resize_options rn_resize_defaults(void) {
    return (rn_resize_options){.interpolation = RN_INTERPOLATE_LINEAR};
}

/* NULL if the kernel for few taps cannot do the work, or would weigh each row too often. */
static const rn_kernel *quick_kernel(const rn_context *context, const resample_args *args) {
    const rn_view *from = &args->from, *to = &args->to;
    const rn_method method = args->method;
    const bool few = args->boxes.data ? !method.antialias && method.kind <= RN_INTERPOLATE_CUBIC
                                      : rn_max(args->axes[0].taps, args->axes[1].taps) <=
                                            (args->axes[1].step < 0.8f ? 2 : RN_FEW_TAPS);
    const bool fits = few && args->shortest_side >= RN_FEW_TAPS && args->edge.mode != RN_BORDER_WRAP &&
                      (from->layers > 1 || from->channels == to->channels * to->layers);
    return fits && context->device == RN_CUDA ? RN_CUDA_SHAPE(few_taps, from->type, from->channels) : NULL;
}

rn_status rn_launch_resample(rn_context *context, resample_args *args, int width, int height, int count) {
    enum { MOST_LAYERS = 65535, FEWEST_ROWS = 8 };
    if (!count) return RN_OK;
    const rn_kernel *quick = quick_kernel(context, args),
                    *kernel = quick ? quick : RN_KERNEL_FOR(context, resample);
    const int span = kernel->tile_width;
    args->layers = args->from.layers > 1 ? args->to.layers : 1;
    args->columns = quick              ? span
                    : args->boxes.data ? span / 2
                                       : rn_column_group(args->axes, span, &args->from, &args->to, width);
    const int across = rn_ceil_div(width, args->columns),
              wanted = rn_busy_tiles(context) * (quick ? 8 : 5) / 4;
    /* A GPU holds about as many tiles at once as are wanted. Where they cannot be so few, half as high keeps
     * the last ones short. */
    const int fewest = rn_ceil_div(height, kernel->tile_height),
              filling = (int)(wanted / ((int64_t)across * count * args->layers));
    const int bands = filling >= fewest ? filling
                      : quick           ? rn_ceil_div(height, kernel->tile_height / 2)
                                        : fewest;
    args->rows = rn_round_up(rn_ceil_div(height, bands), quick ? FEWEST_ROWS / 2 : FEWEST_ROWS);
    for (int boxes; args->first_box < count; args->first_box += boxes) {
        boxes = rn_min(count - args->first_box, MOST_LAYERS / args->layers);
        RN_TRY(rn_launch_tiles(context, kernel, args,
                               (rn_tile){across, rn_ceil_div(height, args->rows), boxes * args->layers}));
    }
    return RN_OK;
}

static resample_args unscaled(rn_method method) {
    return (resample_args){.method = method, .order = {0, 1, 2, 3}, .gain = {1, 1, 1, 1}};
}

/* Resizes the top left `width` x `height` of each source. */
static rn_status launch_whole(rn_context *context, resample_args *args, int width, int height, int count) {
    args->shortest_side = rn_min(args->from.width, args->from.height);
    args->axes[0] = rn_make_axis(args->method, 0, width, args->to.width, args->to.width);
    args->axes[1] = rn_make_axis(args->method, 0, height, args->to.height, args->to.height);
    return rn_launch_resample(context, args, args->to.width, args->to.height, count);
}

rn_status rn_halve_planes(rn_context *context, const rn_view *from, const rn_view *to, void *const *sources,
                          void *const *results, int count) {
    resample_args args = unscaled((rn_method){RN_INTERPOLATE_LINEAR, .antialias = true});
    args.from = *from, args.to = *to, args.edge.mode = RN_BORDER_REPLICATE;
    for (int i = 0; i < count; i++) {
        args.from_plane[i] = (uint8_t *)sources[i] - from->data;
        args.to_plane[i] = (uint8_t *)results[i] - to->data;
    }
    return launch_whole(context, &args, 2 * to->width, 2 * to->height, count);
}

rn_status rn_rescale(rn_context *context, const rn_view *from, const rn_view *to, const float *gains) {
    const bool reduces = to->width < from->width || to->height < from->height;
    resample_args args = unscaled((rn_method){RN_INTERPOLATE_LINEAR, reduces, !reduces});
    args.from = *from, args.to = *to, args.edge.mode = RN_BORDER_REPLICATE;
    for (int c = 0; gains && c < 4; c++) args.gain[c] = gains[c];
    return launch_whole(context, &args, from->width, from->height, 1);
}

/* NULL if those for halving and doubling cannot do the work. */
static const rn_kernel *twofold_kernel(const rn_context *context, const resample_args *args) {
    const rn_method method = args->method;
    const bool halves = args->from.width == 2 * args->to.width && args->from.height == 2 * args->to.height;
    const bool mean =
        method.kind == RN_INTERPOLATE_AREA || (method.kind == RN_INTERPOLATE_LINEAR && !method.antialias);
    if (args->edge.mode == RN_BORDER_CONSTANT) return NULL;
    if (args->from.type != RN_U8) {
        const bool fits = method.kind == RN_PYRAMID_DOWN && args->edge.mode != RN_BORDER_WRAP &&
                          rn_row_elements(&args->from) >= RN_MAX_LANES;
        return fits ? RN_AVX_KERNEL(context->target, halve_floats) : NULL;
    }
    if (method.kind == RN_PYRAMID_UP) return RN_AVX_KERNEL(context->target, expand);
    return method.kind == RN_PYRAMID_DOWN || (halves && mean) ? RN_AVX_KERNEL(context->target, halve) : NULL;
}

/* A small image has lower tiles, so that each thread gets one. */
static rn_status launch_twofold(rn_context *context, const rn_kernel *kernel, const resample_args *args) {
    const rn_view *to = &args->to;
    rn_tile tiles = rn_tiles(kernel, to->width, to->height, to->layers);
    const int share = rn_ceil_div(to->height, rn_ceil_div(context->threads.count, tiles.x * tiles.z));
    const halve_args own = {args->from, *to, args->edge.mode, args->method.kind == RN_PYRAMID_DOWN,
                            rn_min(rn_round_up(share, RN_TWOFOLD_ROWS), kernel->tile_height)};
    tiles.y = rn_ceil_div(to->height, own.rows);
    return rn_launch_tiles(context, kernel, &own, tiles);
}

static bool thins(const resample_args *args) {
    const rn_view *from = &args->from, *to = &args->to;
    return args->method.kind == RN_INTERPOLATE_LINEAR && !args->method.antialias && from->width >= 16 &&
           from->width >= 3 * to->width && from->height >= 3 * to->height;
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    resample_args args = *(const resample_args *)settings;
    args.from = in[0], args.to = out[0];
    if (args.method.kind == RN_INTERPOLATE_NEAREST)
        return RN_LAUNCH(context, resize_nearest, (&(resize_nearest_args){in[0], out[0]}), out->width,
                         out->height, out->layers);
    if (rn_has_avx(context) && thins(&args))
        return rn_launch(context, RN_AVX_KERNEL(context->target, thin), &(thin_args){*in, *out}, out->width,
                         out->height, out->layers);
    const rn_kernel *twofold = twofold_kernel(context, &args);
    if (twofold) return launch_twofold(context, twofold, &args);
    return launch_whole(context, &args, in->width, in->height, 1);
}

static rn_status resample(rn_context *context, const rn_array *source, const rn_array *destination,
                          int method, bool antialias, const rn_border *border) {
    resample_args args = unscaled((rn_method){method, antialias, false});
    const bool pyramid = method >= RN_PYRAMID_DOWN;
    RN_TRY(rn_make_edge(context, border, pyramid ? RN_BORDER_REFLECT_101 : RN_BORDER_REPLICATE, source->type,
                        &args.edge));
    args.method.bounded = !pyramid && (!border || (border->mode == RN_BORDER_REPLICATE && !antialias));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED | RN_UPSIDE_DOWN}, body, &args);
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
