#include "flow/dense.h"

#include "flow/start_kernel.h"
#include "image/resample.h"

/* Resizes a flow, and its vectors with it. */
static rn_status carry(rn_context *context, const rn_view *from, const rn_view *to) {
    const float gains[] = {(float)to->width / (float)from->width, (float)to->height / (float)from->height, 1,
                           1};
    return rn_rescale(context, from, to, gains);
}

static rn_status start(rn_context *context, const rn_view *initial, const rn_view *field) {
    return RN_LAUNCH(context, start_flow, (&(start_flow_args){*initial, *field}), field->width, field->height,
                     1);
}

static rn_status take_step(const rn_flow_step *step) {
    switch (step->options->method) {
    case RN_FLOW_TVL1: return rn_step_tvl1(step);
    case RN_FLOW_DIS: return rn_step_patches(step);
    case RN_FLOW_BLOCKS: return rn_step_blocks(step);
    default: return rn_step_windows(step);
    }
}

static rn_status solve(rn_context *context, const rn_view *initial, const rn_view *flow,
                       const void *settings) {
    const rn_pyramids *pyramids = settings;
    const rn_flow_options *options = &pyramids->options;
    const rn_flow_level *levels = pyramids->levels.at;
    const bool variational =
        options->method == RN_FLOW_TVL1 || (options->method == RN_FLOW_DIS && options->warps);
    const int channels = variational && options->illumination > 0 ? 3 : 2, top = pyramids->levels.count - 1;
    rn_flow_step step = {context, pyramids, .options = options};
    void *memory[3];
    for (rn_arena arena = {0};;) {
        for (int i = 0; i < 3; i++)
            memory[i] = rn_arena_take(
                &arena, rn_field_bytes(&levels[i == 2 && initial->data ? 0 : pyramids->finest], channels));
        step.room = rn_arena_take(&arena, variational ? rn_tvl1_room(pyramids, channels) : 0);
        if (arena.base) break;
        RN_TRY(rn_open_arena(context, &arena));
    }

    if (initial->data && top) {
        step.result = rn_field_like(levels, memory[2], channels);
        RN_TRY(start(context, initial, &step.result));
    }
    for (step.level = top; step.level >= pyramids->finest; step.level--) {
        for (int i = 0; i < 3; i++) step.fields[i] = rn_field_like(&levels[step.level], memory[i], channels);
        RN_TRY(step.result.data ? carry(context, &step.result, step.fields)
                                : start(context, initial, step.fields));
        const bool last = step.level == pyramids->finest;
        step.result = step.level ? rn_field_like(&levels[step.level], memory[2], last ? 2 : channels) : *flow;
        RN_TRY(take_step(&step));
    }
    return pyramids->finest ? carry(context, &step.result, flow) : RN_OK;
}

rn_status rn_solve_flow(rn_context *context, const rn_pyramids *pyramids, const rn_array *initial,
                        const rn_array *flow) {
    const int width = pyramids->levels.at[0].width, height = pyramids->levels.at[0].height;
    if (initial) RN_TRY(rn_check_shaped(context, initial, "initial flow", RN_ONLY(RN_F32), width, height, 2));
    RN_TRY(rn_check_shaped(context, flow, "flow", RN_ONLY(RN_F32), width, height, 2));
    return rn_run(context, &(rn_operands){{initial}, {flow}, 0}, solve, pyramids);
}

static rn_status flow_of_pair(rn_context *context, const rn_array *first, const rn_array *second,
                              const rn_array *initial, const rn_array *flow, const rn_flow_options *options) {
    rn_pyramids pyramids;
    RN_TRY(rn_check_flow_options(context, options));
    RN_TRY(rn_prepare_pair(context, first, second, options, false, &pyramids));
    return rn_solve_flow(context, &pyramids, initial, flow);
}

rn_status rn_flow(rn_context *context, const rn_array *first, const rn_array *second, const rn_array *initial,
                  const rn_array *flow, const rn_flow_options *options) {
    const rn_flow_options chosen = options ? *options : rn_flow_defaults(RN_FLOW_TVL1);
    return RN_WITH_SCRATCH(context, flow_of_pair(context, first, second, initial, flow, &chosen));
}
