#include "image/call.h"
#include "image/look_up_kernel.h"
#include "rensha/pixels.h"

static rn_status body(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const rn_array *table = settings;
    look_up_args args = {in[0], out[0], table->data, table->channels};
    if (table->channels == 1 || out->channels == 1) {
        args.from.width = args.to.width = rn_row_elements(out), args.from.channels = args.to.channels = 1;
        if (in->type == RN_U8 && rn_element_bytes(out->type) == 1)
            return RN_LAUNCH(context, byte_table, &args, args.to.width, out->height, out->layers);
    }
    return RN_LAUNCH(context, look_up, &args, args.to.width, out->height, out->layers);
}

static rn_status run(rn_context *context, const rn_array *source, const rn_array *table,
                     const rn_array *destination) {
    rn_array staged;
    RN_TRY(rn_stage_settings(context, table, rn_array_overlap(table, destination), &staged));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED | RN_POINTWISE}, body, &staged);
}

rn_status rn_look_up(rn_context *context, const rn_array *source, const rn_array *table,
                     const rn_array *destination) {
    RN_TRY(rn_check_input(context, source, "source", RN_ONLY(RN_U8) | RN_ONLY(RN_U16)));
    RN_TRY(rn_array_check_size(context, table, "table", source->type == RN_U8 ? 256 : 65536, 1,
                               table && table->channels == 1 ? 1 : source->channels));
    RN_TRY(rn_check_pair(context, source, RN_ANY_TYPE, destination, RN_ONLY(table->type)));
    return RN_WITH_SCRATCH(context, run(context, source, table, destination));
}
