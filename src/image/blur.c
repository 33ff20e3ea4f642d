/* Means over windows. */
#include "image/arithmetic_kernel.h"
#include "image/call.h"
#include "image/filter.h"

void rn_window_taps(rn_window_shape shape, int side, double sigma, float *taps) {
    static const double usual[5][5] = {{1}, {2, 1}, {6, 4, 1}, {18, 14, 7, 2}, {60, 51, 30, 13, 4}};
    const int radius = side / 2;
    const double spread = sigma > 0 ? sigma : 0.15 * side + 0.35;
    double weights[RN_MAX_TAPS / 2 + 1], sum = 0;
    for (int i = 0; i <= radius; i++) {
        weights[i] = shape == RN_WINDOW_BOX     ? 1
                     : sigma == 0 && radius < 5 ? usual[radius][i]
                                                : exp(-0.5 * (i / spread) * (i / spread));
        sum += i && radius + i < side ? 2 * weights[i] : weights[i];
    }
    for (int i = 0; i <= radius; i++) {
        taps[radius - i] = (float)(weights[i] / sum);
        if (radius + i < side) taps[radius + i] = taps[radius - i];
    }
}

rn_status rn_gaussian_blur(rn_context *context, const rn_array *source, const rn_array *destination,
                           int width, int height, double sigma_x, double sigma_y, const rn_border *border) {
    RN_TRY(rn_check_input(context, source, "source", RN_PIXEL_TYPES));
    int sides[] = {width, height};
    const double sigmas[] = {sigma_x, sigma_y}, reach = source->type == RN_U8 ? 6 : 8;
    float taps[2][RN_MAX_TAPS];
    for (int i = 0; i < 2; i++) {
        if (!(sigmas[i] >= 0 && isfinite(sigmas[i])))
            return rn_fail(context, RN_ERROR_ARGUMENT, "sigma is %g; use a finite number of 0 or more",
                           sigmas[i]);
        if (!sides[i] && !sigmas[i])
            return rn_fail(context, RN_ERROR_ARGUMENT, "a side or a sigma is needed");
        if (!sides[i] && sigmas[i] * reach + 1 > RN_MAX_TAPS)
            return rn_fail(context, RN_ERROR_ARGUMENT, "sigma is %g, which needs more than %d taps",
                           sigmas[i], RN_MAX_TAPS);
        if (!sides[i]) sides[i] = (int)lrint(sigmas[i] * reach + 1) | 1;
        RN_TRY(rn_check_side(context, i ? "height" : "width", sides[i], true));
        rn_window_taps(RN_WINDOW_GAUSSIAN, sides[i], sigmas[i], taps[i]);
    }
    return rn_separable_filter(context, source, destination, taps[0], sides[0], taps[1], sides[1], border);
}

rn_status rn_box_blur(rn_context *context, const rn_array *source, const rn_array *destination, int width,
                      int height, const rn_border *border) {
    float taps[2][RN_MAX_TAPS];
    RN_TRY(rn_check_side(context, "width", width, false));
    RN_TRY(rn_check_side(context, "height", height, false));
    rn_window_taps(RN_WINDOW_BOX, width, 0, taps[0]), rn_window_taps(RN_WINDOW_BOX, height, 0, taps[1]);
    return rn_separable_filter(context, source, destination, taps[0], width, taps[1], height, border);
}

typedef struct adaptive {
    rn_separable mean;
    arithmetic_args compare;
} adaptive;

static rn_status compare_with_mean(rn_context *context, const rn_view *in, const rn_view *out,
                                   const void *settings) {
    const adaptive *job = settings;
    arithmetic_args args = job->compare;
    args.a = in[0], args.to = out[0];
    RN_TRY(rn_scratch_view(context, in, RN_F32, in->width, in->height, &args.b));
    RN_TRY(rn_apply_separable(context, in, &args.b, &job->mean));
    return rn_launch_arithmetic(context, &args);
}

rn_status rn_adaptive_threshold(rn_context *context, const rn_array *source, const rn_array *destination,
                                rn_threshold_op op, rn_window_shape shape, int window, double offset,
                                double value, const rn_border *border) {
    RN_TRY(rn_check_pair(context, source, RN_PIXEL_TYPES, destination, 0));
    if ((unsigned)op > RN_THRESHOLD_BINARY_INVERTED)
        return rn_fail(context, RN_ERROR_ARGUMENT, "an adaptive threshold is binary, or binary and inverted");
    RN_TRY(rn_check_choice(context, "window shape", (int)shape, RN_WINDOW_GAUSSIAN));
    RN_TRY(rn_check_side(context, "window", window, true));
    if (!isfinite(offset))
        return rn_fail(context, RN_ERROR_ARGUMENT, "offset is %g; it must be finite", offset);
    float taps[RN_MAX_TAPS];
    rn_window_taps(shape, window, 0, taps);
    adaptive job = {{.taps = {taps, taps}, .reach = {rn_centred(window), rn_centred(window)}},
                    {.step = RN_STEP_EXCEED, .period = 1, .k = {offset}}};
    job.compare.k[1 + op] = value;
    RN_TRY(rn_make_edge(context, border, RN_BORDER_REPLICATE, source->type, &job.mean.edge));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED}, compare_with_mean, &job);
}
