#include "core/array.h"
#include "core/context.h"
#include "image/morphology_kernel.h"

static rn_status run(rn_context *context, const rn_array *source, const rn_array *destination,
                     rn_morphology_op op, int radius) {
    rn_array in, out;
    RN_TRY(rn_stage_input(context, source, rn_array_overlap(source, destination), &in));
    RN_TRY(rn_stage_output(context, destination, false, &out));
    const morphology_args args = {in.data,  out.data,  in.row_stride, out.row_stride,
                                  in.width, in.height, radius,        op};
    RN_TRY(RN_LAUNCH(context, morphology, &args, in.width, in.height, 1));
    return rn_unstage_output(context, &out, destination);
}

rn_status rn_morphology(rn_context *context, const rn_array *source, const rn_array *destination,
                        rn_morphology_op op, int size) {
    RN_TRY(rn_array_check(context, source, "source"));
    RN_TRY(rn_array_check_size(context, destination, "destination", source->width, source->height,
                               source->channels));
    if (source->type != RN_U8 || destination->type != RN_U8 || source->channels != 1)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "morphology takes one channel of u8");
    if ((unsigned)op > RN_CLOSE) return rn_fail(context, RN_ERROR_ARGUMENT, "unknown morphology operation");
    if (size < 3 || size % 2 == 0 || size / 2 > RN_MORPHOLOGY_MAX_RADIUS)
        return rn_fail(context, RN_ERROR_ARGUMENT, "size is %d; use 3, 5 or 7", size);
    const int mark = rn_scratch_mark(context);
    return rn_scratch_rewind(context, mark, run(context, source, destination, op, size / 2));
}
