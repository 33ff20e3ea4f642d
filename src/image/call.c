#include "image/call.h"

#include <stdio.h>

static rn_status check_type(rn_context *context, const rn_array *array, const char *role, unsigned types,
                            rn_status failure) {
    static const char *const names[] = {"u8", "u16", "f32", "s8", "s16", "s32", "f16", "f64"};
    static const rn_type by_size[] = {RN_U8, RN_S8, RN_U16, RN_S16, RN_S32, RN_F16, RN_F32, RN_F64};
    if (types & RN_ONLY(array->type)) return RN_OK;
    char list[64] = "";
    for (int i = 0, length = 0; types; i++) {
        if (!(types & RN_ONLY(by_size[i]))) continue;
        types &= ~RN_ONLY(by_size[i]);
        const char *before = !length ? "" : types ? ", " : " or ";
        length += snprintf(list + length, sizeof list - (size_t)length, "%s%s", before, names[by_size[i]]);
    }
    return rn_fail(context, failure, "%s: %s, but must be %s", role, names[array->type], list);
}

rn_status rn_check_input(rn_context *context, const rn_array *array, const char *role, unsigned types) {
    RN_TRY(rn_array_check(context, array, role));
    return check_type(context, array, role, types, RN_ERROR_UNSUPPORTED);
}

rn_status rn_check_shaped(rn_context *context, const rn_array *array, const char *role, unsigned types,
                          int width, int height, int channels) {
    RN_TRY(rn_array_check_size(context, array, role, width, height, channels));
    return check_type(context, array, role, types, RN_ERROR_ARGUMENT);
}

rn_status rn_scratch_array(rn_context *context, rn_type type, int width, int height, int channels,
                           rn_array *array) {
    *array = rn_array_wrap(NULL, type, context->device, width, height, channels);
    return rn_scratch_take(context, rn_array_row_bytes(array) * (size_t)height, &array->data);
}
