/* Derivatives, and what is made of the two first ones. */
#include "image/call.h"
#include "image/filter.h"
#include "image/slope_kernel.h"

enum { MOST_TAPS = 31 };

typedef struct stencil {
    int count;
    float taps[MOST_TAPS];
} stencil;

static rn_status check_size(rn_context *context, int size) {
    if (size == RN_SCHARR || (size > 0 && size <= MOST_TAPS && size % 2)) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "size is %d; use an odd number from 1 to %d, or Scharr's %d",
                   size, MOST_TAPS, RN_SCHARR);
}

static stencil make_stencil(int order, int size, double scale) {
    stencil s = {.count = size == 1 && !order ? 1 : rn_max(size, 3)};
    double taps[MOST_TAPS] = {1};
    for (int n = 1; n < s.count; n++)
        for (int i = n; i >= 0; i--) taps[i] = (i ? taps[i - 1] : 0) + (n <= order ? -taps[i] : taps[i]);
    if (size == RN_SCHARR && !order) taps[0] = taps[2] = 3, taps[1] = 10;
    for (int i = 0; i < s.count; i++) s.taps[i] = (float)(taps[i] * scale);
    return s;
}

rn_status rn_derivative(rn_context *context, const rn_array *source, const rn_array *destination, int order_x,
                        int order_y, int size, double scale, const rn_border *border) {
    RN_TRY(check_size(context, size));
    if ((unsigned)order_x > 2 || (unsigned)order_y > 2 || !(order_x + order_y) ||
        (size == RN_SCHARR && order_x + order_y > 1))
        return rn_fail(context, RN_ERROR_ARGUMENT, "the orders are %d and %d; use %s", order_x, order_y,
                       size == RN_SCHARR ? "0 and 1 with Scharr's taps" : "0 to 2, not both 0");
    if (!isfinite(scale)) return rn_fail(context, RN_ERROR_ARGUMENT, "scale is %g; it must be finite", scale);
    const stencil across = make_stencil(order_x, size, scale), down = make_stencil(order_y, size, 1);
    return rn_separable_filter(context, source, destination, across.taps, across.count, down.taps, down.count,
                               border);
}

typedef struct slopes {
    int size;
    double scale;
    rn_edge edge;
    rn_separable window; /* of the structure tensor */
} slopes;

static rn_status find_slopes(rn_context *context, const rn_view *from, const slopes *job, rn_view *xy) {
    for (int i = 0; i < 2; i++) {
        const stencil across = make_stencil(1 - i, job->size, job->scale),
                      down = make_stencil(i, job->size, 1);
        const rn_separable filter = {
            {across.taps, down.taps}, {rn_centred(across.count), rn_centred(down.count)}, job->edge};
        RN_TRY(rn_scratch_view(context, from, RN_F32, from->width, from->height, &xy[i]));
        RN_TRY(rn_apply_separable(context, from, &xy[i], &filter));
    }
    return RN_OK;
}

static rn_status polar(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    (void)settings;
    const polar_args args = {in[0], in[1], out[0], out[1]};
    return RN_LAUNCH(context, polar, &args, rn_row_elements(in), in->height, in->layers);
}

static rn_status check_polar(rn_context *context, const rn_array *like, const rn_array *magnitude,
                             const rn_array *angle) {
    if (magnitude)
        RN_TRY(rn_check_shaped(context, magnitude, "magnitude", RN_ONLY(RN_F32), like->width, like->height,
                               like->channels));
    return angle ? rn_check_shaped(context, angle, "angle", RN_ONLY(RN_F32), like->width, like->height,
                                   like->channels)
                 : RN_OK;
}

rn_status rn_to_polar(rn_context *context, const rn_array *x, const rn_array *y, const rn_array *magnitude,
                      const rn_array *angle) {
    RN_TRY(rn_check_input(context, x, "x", RN_PIXEL_TYPES));
    RN_TRY(rn_check_shaped(context, y, "y", RN_ONLY(x->type), x->width, x->height, x->channels));
    RN_TRY(check_polar(context, x, magnitude, angle));
    return rn_run(context, &(rn_operands){{x, y}, {magnitude, angle}, RN_LAYERED | RN_POINTWISE}, polar,
                  NULL);
}

static rn_status gradient(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    rn_view xy[2];
    RN_TRY(find_slopes(context, in, settings, xy));
    return polar(context, xy, out, NULL);
}

rn_status rn_gradient(rn_context *context, const rn_array *source, const rn_array *magnitude,
                      const rn_array *angle, int size, const rn_border *border) {
    RN_TRY(rn_check_input(context, source, "source", RN_PIXEL_TYPES));
    RN_TRY(check_polar(context, source, magnitude, angle));
    RN_TRY(check_size(context, size));
    slopes job = {.size = size, .scale = 1};
    RN_TRY(rn_make_edge(context, border, RN_BORDER_REFLECT_101, source->type, &job.edge));
    return rn_run(context, &(rn_operands){{source}, {magnitude, angle}, RN_LAYERED}, gradient, &job);
}

static rn_status tensor_of(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const slopes *job = settings;
    rn_view xy[2];
    RN_TRY(find_slopes(context, in, job, xy));
    products_args args = {.x = xy[0], .y = xy[1]};
    RN_TRY(rn_scratch_view(context, out, RN_F32, in->width, in->height, &args.to));
    RN_TRY(RN_LAUNCH(context, products, &args, in->width, in->height, 1));
    return rn_apply_separable(context, &args.to, out, &job->window);
}

rn_status rn_structure_tensor(rn_context *context, const rn_array *source, const rn_array *tensor, int size,
                              rn_window_shape shape, int window, const rn_border *border) {
    RN_TRY(rn_check_input(context, source, "source", RN_PIXEL_TYPES));
    RN_TRY(rn_array_check_size(context, source, "source", source->width, source->height, 1));
    RN_TRY(rn_check_shaped(context, tensor, "tensor", RN_ONLY(RN_F32), source->width, source->height, 3));
    RN_TRY(check_size(context, size));
    RN_TRY(rn_check_choice(context, "window shape", (int)shape, RN_WINDOW_GAUSSIAN));
    RN_TRY(rn_check_side(context, "window", window, true));
    float taps[RN_MAX_TAPS];
    rn_window_taps(shape, window, 0, taps);
    slopes job = {.size = size,
                  .scale = size == RN_SCHARR ? 1.0 / 32
                           : size == 1       ? 0.5
                                             : ldexp(1, 3 - 2 * size)};
    RN_TRY(rn_make_edge(context, border, RN_BORDER_REFLECT_101, source->type, &job.edge));
    job.window =
        (rn_separable){{taps, taps}, {rn_centred(window), rn_centred(window)}, {.mode = job.edge.mode}};
    return rn_run(context, &(rn_operands){{source}, {tensor}, 0}, tensor_of, &job);
}
