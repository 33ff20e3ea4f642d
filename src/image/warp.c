#include "core/matrix.h"
#include "image/call.h"
#include "image/warp_kernel.h"

enum { SLACK_BYTES = 8 }; /* that a gather may read after its pixels */

typedef struct job {
    warp_args args;
    rn_interpolation interpolation;
    const rn_array *map;
} job;

rn_warp_options rn_warp_defaults(void) { return (rn_warp_options){.interpolation = RN_INTERPOLATE_LINEAR}; }

static const rn_kernel *kernel_for(const rn_context *context, rn_interpolation interpolation,
                                   const rn_view *from, int *taps) {
    switch (interpolation) {
    case RN_INTERPOLATE_NEAREST: return *taps = 1, RN_KERNEL_FOR(context, warp_nearest);
    case RN_INTERPOLATE_LINEAR:
        return *taps = 2, RN_SHAPED_KERNEL(context, warp_linear, from->type, from->channels);
    case RN_INTERPOLATE_CUBIC:
        return *taps = 4, RN_SHAPED_KERNEL(context, warp_cubic, from->type, from->channels);
    default: return *taps = 8, RN_SHAPED_KERNEL(context, warp_lanczos, from->type, from->channels);
    }
}

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const job *j = settings;
    warp_args args = j->args;
    int taps;
    const rn_kernel *kernel = kernel_for(context, j->interpolation, in, &taps);
    args.from = in[0], args.to = out[0];
    args.span = in->type == RN_U8 || in->type == RN_F16 ? 1024 : 256;
    /* What is read after a row's last window must be in the next row, so the last has no windows.
     * The nearest pixel of three channels is read as four. */
    const int spare_rows = taps > 1 || in->channels == 3;
    const int64_t within_reach = INT32_MAX / in->stride - 1;
    args.columns = in->width - taps + 1;
    args.rows =
        (int)(within_reach < in->height - spare_rows ? within_reach : in->height - spare_rows) - taps + 1;
    if (args.columns < 1 || args.rows < 1 || in->stride < SLACK_BYTES) args.columns = args.rows = 0;
    return rn_launch(context, kernel, &args, out->width, out->height, out->layers);
}

static rn_status run(rn_context *context, const rn_array *source, const rn_array *destination, job *j) {
    if (j->map) {
        rn_array staged;
        RN_TRY(rn_stage_input(context, j->map, rn_array_overlap(j->map, destination), &staged));
        j->args.map = rn_view_of(&staged);
    }
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED}, body, j);
}

static rn_status warp(rn_context *context, const rn_array *source, const rn_array *destination,
                      const rn_warp_options *options, job *j) {
    const rn_warp_options chosen = options ? *options : rn_warp_defaults();
    j->interpolation = chosen.interpolation;
    RN_TRY(rn_check_choice(context, "interpolation", (int)j->interpolation, RN_INTERPOLATE_LANCZOS));
    if (j->interpolation == RN_INTERPOLATE_AREA)
        return rn_fail(context, RN_ERROR_ARGUMENT, "area interpolation is only for resizing");
    RN_TRY(rn_check_resized(context, source,
                            j->interpolation == RN_INTERPOLATE_NEAREST ? RN_ANY_TYPE : RN_PIXEL_TYPES,
                            destination));
    if (j->args.positions != RN_BY_MATRIX)
        RN_TRY(rn_check_shaped(context, j->map, j->args.positions == RN_BY_MAP ? "map" : "flow",
                               RN_ONLY(RN_F32), destination->width, destination->height, 2));
    RN_TRY(rn_make_edge(context, chosen.border, RN_BORDER_CONSTANT, source->type, &j->args.edge));
    return RN_WITH_SCRATCH(context, run(context, source, destination, j));
}

static bool is_finite(rn_matrix matrix) {
    bool finite = true;
    for (int i = 0; i < 9; i++) finite &= isfinite(matrix.m[i / 3][i % 3]) != 0;
    return finite;
}

static rn_status warp_by_matrix(rn_context *context, const rn_array *source, const rn_array *destination,
                                const double *values, int rows, const rn_warp_options *options) {
    if (!values) return rn_fail(context, RN_ERROR_ARGUMENT, "there is no matrix");
    rn_matrix matrix = rn_diagonal(1, 1, 1);
    memcpy(matrix.m, values, (size_t)rows * sizeof *matrix.m);
    if (!is_finite(matrix)) return rn_fail(context, RN_ERROR_ARGUMENT, "the matrix must be finite");
    if (!(options && options->inverse) && !is_finite(matrix = rn_inverse(matrix)))
        return rn_fail(context, RN_ERROR_ARGUMENT, "the matrix has no inverse");
    job j = {.args.positions = RN_BY_MATRIX};
    memcpy(j.args.matrix, matrix.m, sizeof matrix.m);
    return warp(context, source, destination, options, &j);
}

rn_status rn_warp_affine(rn_context *context, const rn_array *source, const rn_array *destination,
                         const double *matrix, const rn_warp_options *options) {
    return warp_by_matrix(context, source, destination, matrix, 2, options);
}

rn_status rn_warp_perspective(rn_context *context, const rn_array *source, const rn_array *destination,
                              const double *matrix, const rn_warp_options *options) {
    return warp_by_matrix(context, source, destination, matrix, 3, options);
}

rn_status rn_remap(rn_context *context, const rn_array *source, const rn_array *map,
                   const rn_array *destination, const rn_warp_options *options) {
    return warp(context, source, destination, options, &(job){.args.positions = RN_BY_MAP, .map = map});
}

rn_status rn_warp_flow(rn_context *context, const rn_array *source, const rn_array *flow,
                       const rn_array *destination, const rn_warp_options *options) {
    return warp(context, source, destination, options, &(job){.args.positions = RN_BY_FLOW, .map = flow});
}
