/* The methods' defaults, and which options each takes. */
#include "core/options.h"
#include "flow/dense.h"

rn_flow_options rn_flow_defaults(rn_flow_method method) {
    const bool dis = method == RN_FLOW_DIS, windowed = method == RN_FLOW_FARNEBACK || method == RN_FLOW_LK;
    return (rn_flow_options){.method = method,
                             .ratio = 0.5,
                             .finest = dis,
                             .iterations = windowed ? 3
                                           : dis    ? 8
                                                    : 16,
                             .warps = dis ? 2 : 4,
                             .smoothness = 4,
                             .tolerance = 0.01,
                             .median = 5,
                             .window = 13,
                             .shape = RN_WINDOW_BOX,
                             .polynomial = 5,
                             .block = 16,
                             .step = dis ? 4 : 8,
                             .range = 16};
}

#define ONLY(method) (1U << RN_FLOW_##method)
#define VARIATIONAL (ONLY(TVL1) | ONLY(DIS))
#define WINDOWED (ONLY(FARNEBACK) | ONLY(LK))
#define FIELD(...) RN_OPTION(rn_flow_options, __VA_ARGS__)

static const rn_option fields[] = {FIELD(levels, WHOLE, VARIATIONAL | WINDOWED, 0, RN_MAX_FLOW_LEVELS),
                                   FIELD(ratio, REAL, VARIATIONAL | WINDOWED, 0.1, 0.95),
                                   FIELD(finest, WHOLE, VARIATIONAL | WINDOWED, 0, RN_MAX_FLOW_LEVELS - 1),
                                   FIELD(iterations, WHOLE, VARIATIONAL | WINDOWED, 1, 1000),
                                   FIELD(warps, WHOLE, ONLY(TVL1), 1, 100),
                                   FIELD(warps, WHOLE, ONLY(DIS), 0, 100),
                                   FIELD(smoothness, REAL, VARIATIONAL, 0.01, 1000),
                                   FIELD(tolerance, REAL, VARIATIONAL, 0, 1),
                                   FIELD(illumination, REAL, VARIATIONAL, 0, 1),
                                   FIELD(median, ODD, VARIATIONAL, 1, 5),
                                   FIELD(window, ODD, WINDOWED, 3, RN_MAX_FLOW_WINDOW),
                                   FIELD(shape, WHOLE, WINDOWED, RN_WINDOW_BOX, RN_WINDOW_GAUSSIAN),
                                   FIELD(polynomial, ODD, ONLY(FARNEBACK), 5, 7),
                                   FIELD(block, WHOLE, ONLY(BLOCKS), 1, RN_MAX_BLOCK),
                                   FIELD(step, WHOLE, ONLY(BLOCKS), 1, RN_MAX_FLOW_SIDE),
                                   FIELD(step, WHOLE, ONLY(DIS), 1, 8),
                                   FIELD(range, WHOLE, ONLY(BLOCKS), 0, RN_MAX_BLOCK_RANGE),
                                   {0}};

static rn_status check_method(rn_context *context, const rn_flow_options *options) {
    return rn_check_choice(context, "flow method", (int)options->method, RN_FLOW_DIS);
}

rn_status rn_check_flow_options(rn_context *context, const rn_flow_options *options) {
    RN_TRY(check_method(context, options));
    return rn_check_options(context, fields, (int)options->method, options);
}

rn_status rn_set_flow_option(rn_context *context, rn_flow_options *options, const char *name, double value) {
    static const char *const methods[] = {"tvl1", "farneback", "lk", "blocks", "dis"};
    if (!options || !name) return rn_fail(context, RN_ERROR_ARGUMENT, "options and a name are needed");
    RN_TRY(check_method(context, options));
    return rn_set_option(context, fields, (int)options->method, methods[options->method], options, name,
                         value);
}
