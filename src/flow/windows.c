#include "flow/dense.h"
#include "flow/windows_kernel.h"
#include "image/filter.h"

rn_status rn_step_windows(const rn_flow_step *step) {
    const rn_flow_options *options = step->options;
    const rn_kernel *kernel = RN_KERNEL_FOR(step->context, fit_windows);
    const bool quadratics = options->method == RN_FLOW_FARNEBACK;
    fit_windows_args args = {rn_pair_at(step->pyramids, step->level, true), .quadratics = quadratics,
                             .window = options->window};
    rn_window_taps(options->shape, options->window, options->window * 0.3, args.taps);

    const int halo = options->window - 1, height = args.pair.height;
    args.columns = (kernel->tile_width - halo) / RN_WINDOW_COLUMNS * RN_WINDOW_COLUMNS;
    const int across = rn_ceil_div(args.pair.width, args.columns),
              most = (kernel->tile_height - halo) / RN_WINDOW_ROWS * RN_WINDOW_ROWS,
              bands = rn_max(rn_ceil_div(height, most), rn_busy_tiles(step->context) / (2 * across));
    args.rows = rn_round_up(rn_ceil_div(height, bands), RN_WINDOW_ROWS);
    for (int i = 0; i < options->iterations; i++) {
        args.from = step->fields[i % 2];
        args.to = i + 1 < options->iterations ? step->fields[1 - i % 2] : step->result;
        RN_TRY(rn_launch_tiles(step->context, kernel, &args,
                               (rn_tile){across, rn_ceil_div(height, args.rows), 1}));
    }
    return RN_OK;
}
