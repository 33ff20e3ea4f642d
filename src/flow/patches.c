/* Dense inverse search, after Kroeger, Timofte, Dai and Van Gool (2016). Its refinement is TV-L1. */
#include "flow/dense.h"
#include "flow/patches_kernel.h"

static int patches_along(int side, int step) {
    return rn_ceil_div(rn_max(side - RN_FLOW_PATCH, 0), step) + 1;
}

rn_status rn_step_patches(const rn_flow_step *step) {
    const rn_flow_options *options = step->options;
    search_patches_args args = {rn_pair_at(step->pyramids, step->level, false), step->fields[0],
                                .step = options->step};
    args.grid = rn_grid_field(step, patches_along(args.pair.width, args.step),
                              patches_along(args.pair.height, args.step));
    RN_TRY(RN_LAUNCH(step->context, search_patches, &args, args.grid.width, args.grid.height, 1));
    if (!options->warps) args.dense = step->result;
    RN_TRY(RN_LAUNCH(step->context, spread_patches, &args, args.pair.width, args.pair.height, 1));
    return options->warps ? rn_step_tvl1(step) : RN_OK;
}
