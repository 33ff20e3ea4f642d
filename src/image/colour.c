/* Operations that combine a pixel's channels. */
#include "image/call.h"
#include "image/colour_kernel.h"
#include "rensha/pixels.h"

typedef struct conversion {
    const rn_kernel *kernel;
    bool reversed;
} conversion;

static rn_status convert(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const conversion *c = settings;
    return rn_launch(context, c->kernel, &(grey_args){in[0], out[0], c->reversed}, out->width, out->height,
                     1);
}

static rn_status check(rn_context *context, const rn_array *source, unsigned types, rn_channel_order order) {
    RN_TRY(rn_check_input(context, source, "source", types));
    if (source->channels < 3)
        return rn_fail(context, RN_ERROR_ARGUMENT, "source: %d channel%s, but colour takes 3 or 4",
                       source->channels, source->channels > 1 ? "s" : "");
    return rn_check_choice(context, "channel order", (int)order, RN_BGR);
}

static rn_status run(rn_context *context, const rn_array *source, const rn_array *destination, rn_body *body,
                     const void *settings) {
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_ANY_LAYOUT | RN_POINTWISE}, body,
                  settings);
}

rn_status rn_to_grey(rn_context *context, const rn_array *source, const rn_array *destination,
                     rn_channel_order order) {
    RN_TRY(check(context, source, RN_PIXEL_TYPES, order));
    RN_TRY(rn_check_shaped(context, destination, "destination", RN_ONLY(source->type), source->width,
                           source->height, 1));
    return run(
        context, source, destination, convert,
        &(conversion){RN_SHAPED_KERNEL(context, grey, source->type, source->channels), order == RN_BGR});
}

static rn_status hsv(rn_context *context, const rn_array *source, const rn_array *destination,
                     rn_channel_order order, bool forwards) {
    RN_TRY(check(context, source, RN_PIXEL_TYPES & ~RN_ONLY(RN_S16), order));
    RN_TRY(rn_check_pair(context, source, RN_ANY_TYPE, destination, 0));
    const rn_kernel *kernel = forwards ? RN_SHAPED_KERNEL(context, to_hsv, source->type, source->channels)
                                       : RN_SHAPED_KERNEL(context, from_hsv, source->type, source->channels);
    return run(context, source, destination, convert, &(conversion){kernel, order == RN_BGR});
}

rn_status rn_to_hsv(rn_context *context, const rn_array *source, const rn_array *destination,
                    rn_channel_order order) {
    return hsv(context, source, destination, order, true);
}

rn_status rn_from_hsv(rn_context *context, const rn_array *source, const rn_array *destination,
                      rn_channel_order order) {
    return hsv(context, source, destination, order, false);
}

static rn_status select_range(rn_context *context, const rn_view *in, const rn_view *out,
                              const void *settings) {
    in_range_args args = *(const in_range_args *)settings;
    args.from = in[0], args.to = out[0];
    const rn_kernel *kernel =
        rn_is_wide(in->type) ? RN_KERNEL_FOR(context, in_range_wide) : RN_KERNEL_FOR(context, in_range);
    return rn_launch(context, kernel, &args, out->width, out->height, 1);
}

rn_status rn_in_range(rn_context *context, const rn_array *source, const rn_array *mask, const double *low,
                      const double *high) {
    RN_TRY(rn_check_input(context, source, "source", RN_ANY_TYPE));
    RN_TRY(rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), source->width, source->height, 1));
    if (!low || !high) return rn_fail(context, RN_ERROR_ARGUMENT, "two limits for each channel are needed");
    in_range_args args = {0};
    for (int c = 0; c < source->channels; c++) {
        args.low[c] = rn_is_float(source->type) ? low[c] : ceil(low[c]);
        args.high[c] = rn_is_float(source->type) ? high[c] : floor(high[c]);
    }
    return run(context, source, mask, select_range, &args);
}
