#include "rensha/reduce.h"

#include "image/call.h"
#include "image/reduce_kernel.h"

enum { MOST_ROWS = 512 }; /* in a part, so that a float holds any place in it */

static bool suits_bytes(const reduce_args *args) {
    return (args->kind == RN_REDUCE_SUM || args->kind == RN_REDUCE_EXTREMES) && args->from.type == RN_U8 &&
           args->from.channels % 2 && args->from.layers == 1 && !args->mask.data;
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    rn_view views[] = {in[0], in[1]};
    reduce_args args = {.to = out[0], .kind = *(const rn_reduction *)settings, .width = in->width};
    rn_join_rows(views, 2);
    args.from = views[0], args.mask = views[1];
    if (args.kind >= RN_REDUCE_L1 && !args.mask.data)
        args.from.width *= args.from.channels, args.from.channels = 1;
    const bool wide = rn_reduces_wide(args.kind, in->type);
    const rn_kernel *reduce = wide ? RN_KERNEL_FOR(context, reduce_wide) : RN_KERNEL_FOR(context, reduce);
    if (rn_has_avx(context) && suits_bytes(&args)) reduce = RN_AVX_KERNEL(context->target, reduce_bytes);
    const rn_kernel *conclude =
        wide ? RN_KERNEL_FOR(context, conclude_wide) : RN_KERNEL_FOR(context, conclude);
    args.rows = rn_clamp(rn_min(reduce->tile_width / args.from.width, args.from.height / 256), 1, MOST_ROWS);
    args.columns = rn_ceil_div(args.from.width, reduce->tile_width);
    const int lines = rn_ceil_div(args.from.height, args.rows);
    args.count = args.columns * lines;
    RN_TRY(rn_scratch_take(context, ((size_t)args.count * RN_PART_FIGURES + 4) * sizeof(double),
                           (void **)&args.parts));
    if (wide && args.kind == RN_REDUCE_MOMENTS)
        args.centres = args.parts + (size_t)args.count * RN_PART_FIGURES;
    for (int round = 0; round < (args.centres ? 2 : 1); round++, args.again = true) {
        RN_TRY(RN_MOVING(context, rn_view_bytes(in),
                         rn_launch(context, reduce, &args, args.from.width, lines, 1)));
        RN_TRY(rn_launch(context, conclude, &args, out->channels * (args.kind == RN_REDUCE_EXTREMES ? 2 : 1),
                         1, 1));
    }
    return RN_OK;
}

static rn_status stage_result(rn_context *context, const rn_array *source, const rn_array *mask,
                              const rn_array *result, rn_reduction kind) {
    rn_array staged;
    RN_TRY(rn_stage_output(context, result, false, &staged));
    RN_TRY(rn_run(context, &(rn_operands){{source, mask}, {&staged}, RN_ANY_LAYOUT | RN_UPSIDE_DOWN}, body,
                  &kind));
    return rn_unstage_output(context, &staged, result);
}

static rn_status run(rn_context *context, const rn_array *source, const rn_array *mask,
                     const rn_array *result, rn_reduction kind, int figures) {
    RN_TRY(rn_check_input(context, source, "source", RN_ANY_TYPE));
    if (mask)
        RN_TRY(rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), source->width, source->height, 1));
    RN_TRY(rn_check_shaped(context, result, "result", RN_ONLY(RN_F64), figures, 1,
                           kind >= RN_REDUCE_L1 ? 1 : source->channels));
    return RN_WITH_SCRATCH(context, stage_result(context, source, mask, result, kind));
}

rn_status rn_sum(rn_context *context, const rn_array *source, const rn_array *mask, const rn_array *result) {
    return run(context, source, mask, result, RN_REDUCE_SUM, 1);
}

rn_status rn_mean_deviation(rn_context *context, const rn_array *source, const rn_array *mask,
                            const rn_array *result) {
    return run(context, source, mask, result, RN_REDUCE_MOMENTS, 2);
}

rn_status rn_min_max(rn_context *context, const rn_array *source, const rn_array *mask,
                     const rn_array *result) {
    return run(context, source, mask, result, RN_REDUCE_EXTREMES, RN_EXTREME_FIGURES);
}

rn_status rn_norm(rn_context *context, const rn_array *source, const rn_array *mask, const rn_array *result,
                  rn_norm_kind kind) {
    RN_TRY(rn_check_choice(context, "norm", (int)kind, RN_NORM_INFINITY));
    return run(context, source, mask, result, (rn_reduction)(RN_REDUCE_L1 + kind), 1);
}
