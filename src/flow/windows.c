#include "flow/dense.h"
#include "flow/windows_kernel.h"
#include "image/filter.h"

/* A tile stages its halo again, so a CPU has only as many as share the work evenly. */
enum { TILES_A_HELPER = 8 };

rn_status rn_step_windows(const rn_flow_step *step) {
    const rn_flow_options *options = step->options;
    const rn_kernel *kernel = RN_KERNEL_FOR(step->context, fit_windows);
    const bool quadratics = options->method == RN_FLOW_FARNEBACK;
    fit_windows_args args = {rn_pair_at(step->pyramids, step->level, true), .quadratics = quadratics,
                             .window = options->window};
    rn_window_taps(options->shape, options->window, options->window * 0.3, args.taps);

    const int halo = options->window - 1, height = args.pair.height;
    args.columns = (kernel->tile_width - halo) / RN_WINDOW_COLUMNS * RN_WINDOW_COLUMNS;
    args.band = (kernel->tile_height - halo) / RN_WINDOW_ROWS * RN_WINDOW_ROWS;
    const int across = rn_ceil_div(args.pair.width, args.columns), busy = rn_busy_tiles(step->context);
    int down = rn_ceil_div(height, args.band);
    if (step->context->device == RN_CPU)
        down = rn_min(down, rn_ceil_div(1 + TILES_A_HELPER * (step->context->threads.count - 1), across));
    down = rn_max(down, busy / (2 * across));
    args.rows = rn_round_up(rn_ceil_div(height, down), RN_WINDOW_ROWS);
    for (int i = 0; i < options->iterations; i++) {
        args.from = step->fields[i % 2];
        args.to = i + 1 < options->iterations ? step->fields[1 - i % 2] : step->result;
        RN_TRY(rn_launch_tiles(step->context, kernel, &args,
                               (rn_tile){across, rn_ceil_div(height, args.rows), 1}));
    }
    return RN_OK;
}
