#include "image/edge.h"

#include "core/typed.h"
#include "image/call.h"
#include "rensha/pixels.h"

rn_status rn_make_edge(rn_context *context, const rn_border *border, rn_border_mode usual, rn_type type,
                       rn_edge *edge) {
    *edge = (rn_edge){.mode = border ? border->mode : usual};
    RN_TRY(rn_check_choice(context, "border", (int)edge->mode, RN_BORDER_WRAP));
    for (int c = 0; border && c < 4; c++) {
        union {
            double wide;
            float single;
            int32_t whole;
            uint16_t half;
        } element;
        store_one(&element, type, border->value[c]);
        memcpy((char *)edge->pixel + c * rn_element_bytes(type), &element, rn_type_size(type));
        edge->value[c] = (float)load_one(&element, type);
    }
    return RN_OK;
}

rn_status rn_constant_row(rn_context *context, const rn_edge *edge, const rn_view *like, rn_view *row) {
    *row = (rn_view){0};
    if (edge->mode != RN_BORDER_CONSTANT) return RN_OK;
    RN_TRY(rn_scratch_view(context, like, like->type, like->width, 1, row));
    const rn_array array = rn_array_of(context, row);
    const double values[] = {edge->value[0], edge->value[1], edge->value[2], edge->value[3]};
    return rn_fill(context, &array, values);
}
