#include "flow/blocks_kernel.h"
#include "flow/dense.h"

rn_status rn_step_blocks(const rn_flow_step *step) {
    const rn_flow_options *options = step->options;
    const rn_type type = step->pyramids->type;
    match_blocks_args args = {rn_pair_at(step->pyramids, 0, !rn_is_float(type)), step->fields[0],
                              .type = type, .step = options->step, .range = options->range};
    args.width = rn_min(options->block, args.pair.width),
    args.height = rn_min(options->block, args.pair.height);
    args.grid = rn_grid_field(step, (args.pair.width - args.width) / args.step + 1,
                              (args.pair.height - args.height) / args.step + 1);
    RN_TRY(RN_LAUNCH(step->context, match_blocks, &args, args.grid.width, args.grid.height, 1));
    args.dense = step->result;
    return RN_LAUNCH(step->context, spread_blocks, &args, args.pair.width, args.pair.height, 1);
}
