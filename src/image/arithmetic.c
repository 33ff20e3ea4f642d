#include "image/arithmetic_kernel.h"
#include "image/call.h"

static bool bytes_can(const rn_context *context, int step) {
    if (step == RN_MULTIPLY) return rn_has_avx(context);
    return step <= RN_MAXIMUM ? step != RN_DIVIDE
                              : step == RN_STEP_FILL || step == RN_STEP_CLAMP || step == RN_STEP_THRESHOLD;
}

static bool suits_bytes(const rn_context *context, const arithmetic_args *args) {
    const rn_type type = args->to.type;
    const bool packs =
        type == RN_U8 || (rn_has_avx(context) && rn_element_bytes(type) <= 2 && type != RN_F16);
    bool suits = packs && (!args->a.data || args->a.type == type) &&
                 (!args->b.data || args->b.type == type) && args->period == 1 &&
                 bytes_can(context, args->step);
    for (int i = 0; i < 4; i++)
        suits &= rn_saturate(args->each[i], type) == args->each[i] &&
                 rn_saturate(args->k[i % 3], type) == args->k[i % 3];
    return suits;
}

static rn_status launch(rn_context *context, const arithmetic_args *args) {
    const rn_view *to = &args->to;
    if (suits_bytes(context, args))
        return RN_LAUNCH(context, arithmetic_bytes, args, to->width * rn_pixel_bytes(to), to->height,
                         to->layers);
    const bool wide = rn_is_wide(args->a.type) || rn_is_wide(args->b.type) || rn_is_wide(to->type);
    return rn_launch(context,
                     wide ? RN_KERNEL_FOR(context, arithmetic_wide) : RN_KERNEL_FOR(context, arithmetic),
                     args, rn_row_elements(to), to->height, to->layers);
}

rn_status rn_launch_arithmetic(rn_context *context, const arithmetic_args *args) {
    return RN_MOVING(context, rn_view_bytes(&args->a) + rn_view_bytes(&args->b) + rn_view_bytes(&args->to),
                     launch(context, args));
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    arithmetic_args args = *(const arithmetic_args *)settings;
    args.a = in[0], args.b = in[1], args.to = out[0], args.period = 1;
    for (int c = 1; c < args.to.channels; c++)
        if (args.each[c] != args.each[0]) args.period = args.to.channels;
    return rn_launch_arithmetic(context, &args);
}

static rn_status run(rn_context *context, const rn_array *a, const rn_array *b, const rn_array *to,
                     const arithmetic_args *args) {
    return rn_run(context, &(rn_operands){{a, b}, {to}, RN_LAYERED | RN_POINTWISE}, body, args);
}

static rn_status run_with_list(rn_context *context, const rn_array *a, const double *list, const rn_array *to,
                               int step) {
    arithmetic_args args = {.step = step};
    if (!list) return rn_fail(context, RN_ERROR_ARGUMENT, "a number for each channel is needed");
    for (int c = 0; c < to->channels; c++) args.each[c] = list[c];
    return run(context, a, NULL, to, &args);
}

static rn_status run_on_two(rn_context *context, const rn_array *a, const rn_array *b, const rn_array *to,
                            const arithmetic_args *args) {
    RN_TRY(rn_check_pair(context, a, RN_ANY_TYPE, to, RN_ANY_TYPE));
    RN_TRY(rn_check_shaped(context, b, "b", RN_ONLY(a->type), a->width, a->height, a->channels));
    return run(context, a, b, to, args);
}

rn_status rn_convert(rn_context *context, const rn_array *source, const rn_array *destination, double scale,
                     double offset) {
    RN_TRY(rn_check_pair(context, source, RN_ANY_TYPE, destination, RN_ANY_TYPE));
    const bool scales = scale != 1 || offset != 0;
    if (!scales && source->type == destination->type) return rn_copy(context, source, destination);
    /* Adding a negative zero keeps the sign of any other. */
    return run(context, source, NULL, destination,
               &(arithmetic_args){.step = RN_STEP_SCALE, .k = {scale, scales ? offset : -0.0}});
}

rn_status rn_fill(rn_context *context, const rn_array *destination, const double *values) {
    RN_TRY(rn_check_input(context, destination, "destination", RN_ANY_TYPE));
    return run_with_list(context, NULL, values, destination, RN_STEP_FILL);
}

rn_status rn_arithmetic(rn_context *context, const rn_array *a, const rn_array *b,
                        const rn_array *destination, rn_arithmetic_op op) {
    RN_TRY(rn_check_choice(context, "arithmetic operation", (int)op, RN_MAXIMUM));
    return run_on_two(context, a, b, destination, &(arithmetic_args){.step = (int)op});
}

rn_status rn_arithmetic_scalar(rn_context *context, const rn_array *a, const double *b,
                               const rn_array *destination, rn_arithmetic_op op) {
    RN_TRY(rn_check_choice(context, "arithmetic operation", (int)op, RN_MAXIMUM));
    RN_TRY(rn_check_pair(context, a, RN_ANY_TYPE, destination, RN_ANY_TYPE));
    return run_with_list(context, a, b, destination, (int)op);
}

rn_status rn_add_weighted(rn_context *context, const rn_array *a, const rn_array *b,
                          const rn_array *destination, double a_weight, double b_weight, double offset) {
    return run_on_two(context, a, b, destination,
                      &(arithmetic_args){.step = RN_STEP_WEIGH, .k = {a_weight, b_weight, offset}});
}

rn_status rn_clamp_values(rn_context *context, const rn_array *source, const rn_array *destination,
                          double low, double high) {
    RN_TRY(rn_check_pair(context, source, RN_ANY_TYPE, destination, 0));
    if (!(low <= high))
        return rn_fail(context, RN_ERROR_ARGUMENT, "low is %g and high %g; low must not be greater", low,
                       high);
    return run(context, source, NULL, destination,
               &(arithmetic_args){.step = RN_STEP_CLAMP,
                                  .k = {rn_saturate(low, source->type), rn_saturate(high, source->type)}});
}

rn_status rn_threshold(rn_context *context, const rn_array *source, const rn_array *destination,
                       rn_threshold_op op, double threshold, double value) {
    RN_TRY(rn_check_pair(context, source, RN_ANY_TYPE, destination, 0));
    RN_TRY(rn_check_choice(context, "threshold operation", (int)op, RN_THRESHOLD_TO_ZERO_INVERTED));
    if (isnan(threshold)) return rn_fail(context, RN_ERROR_ARGUMENT, "the threshold is NaN");
    if (!rn_is_float(source->type)) threshold = floor(threshold);
    arithmetic_args args = {.step = RN_STEP_THRESHOLD,
                            .k = {threshold},
                            .keeps = {op == RN_THRESHOLD_TO_ZERO,
                                      op == RN_THRESHOLD_TRUNCATE || op == RN_THRESHOLD_TO_ZERO_INVERTED}};
    if (op <= RN_THRESHOLD_BINARY_INVERTED) args.k[1 + op] = rn_saturate(value, source->type);
    if (op == RN_THRESHOLD_TRUNCATE) args.k[1] = threshold;
    return run(context, source, NULL, destination, &args);
}
