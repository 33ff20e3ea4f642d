#include "image/call.h"

#include <stdio.h>
#include <stdlib.h>

#include "rensha/pixels.h"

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

rn_status rn_scratch_view(rn_context *context, const rn_view *like, rn_type type, int width, int height,
                          rn_view *view) {
    const int64_t stride = rn_round_up(width * like->channels * rn_element_bytes(type), 16);
    *view = (rn_view){NULL, stride, stride * height, width, height, like->channels, like->layers, type};
    return rn_scratch_take(context, (size_t)(view->layer_stride * view->layers) + RN_VIEW_SLACK,
                           (void **)&view->data);
}

rn_status rn_view_as(rn_context *context, const rn_view *view, rn_type type, double scale,
                     rn_view *converted) {
    const rn_view source = *view;
    *converted = source;
    if (source.type == type && scale == 1) return RN_OK;
    RN_TRY(rn_scratch_view(context, &source, type, source.width, source.height, converted));
    const rn_array from = rn_array_of(context, &source), to = rn_array_of(context, converted);
    return rn_convert(context, &from, &to, scale, 0);
}

rn_status rn_check_size(rn_context *context, const char *name, const char *work, int width, int height,
                        int most_side, int most_pixels) {
    if (rn_max(width, height) <= most_side && (int64_t)width * height <= most_pixels) return RN_OK;
    return rn_fail(context, RN_ERROR_UNSUPPORTED,
                   "%s: is %dx%d; %s takes up to %d megapixels and a side of %d", name, width, height, work,
                   most_pixels / 1000000, most_side);
}

rn_status rn_check_pair(rn_context *context, const rn_array *source, unsigned types,
                        const rn_array *destination, unsigned results) {
    RN_TRY(rn_check_input(context, source, "source", types));
    return rn_check_shaped(context, destination, "destination", results ? results : RN_ONLY(source->type),
                           source->width, source->height, source->channels);
}

rn_status rn_check_resized(rn_context *context, const rn_array *source, unsigned types,
                           const rn_array *destination) {
    RN_TRY(rn_check_input(context, source, "source", types));
    RN_TRY(rn_array_check(context, destination, "destination"));
    return rn_check_shaped(context, destination, "destination", RN_ONLY(source->type), destination->width,
                           destination->height, source->channels);
}

rn_status rn_check_choice(rn_context *context, const char *name, int value, int last) {
    return value >= 0 && value <= last ? RN_OK
                                       : rn_fail(context, RN_ERROR_ARGUMENT, "unknown %s: %d", name, value);
}

rn_status rn_stage_settings(rn_context *context, const rn_array *array, bool always, rn_array *staged) {
    const size_t row = rn_array_row_bytes(array), bytes = row * (size_t)array->height;
    if (array->device == context->device)
        return rn_stage_input(context, array,
                              always || (array->height > 1 && array->row_stride != (int64_t)row), staged);
    const rn_array packed =
        rn_array_wrap(malloc(bytes), array->type, RN_CPU, array->width, array->height, array->channels);
    if (!packed.data) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    *staged = packed, staged->device = context->device;
    rn_status status = rn_copy(context, array, &packed);
    if (status == RN_OK) status = rn_scratch_put(context, packed.data, bytes, &staged->data);
    free(packed.data);
    return status;
}

rn_array rn_array_of(const rn_context *context, const rn_view *view) {
    rn_array array =
        rn_array_wrap(view->data, view->type, context->device, view->width, view->height, view->channels);
    array.row_stride = view->stride;
    if (view->layers > 1) array.channels = view->layers, array.channel_stride = view->layer_stride;
    return array;
}

bool rn_try_view(const rn_context *context, const rn_array *array, rn_view *view) {
    rn_array plain = *array;
    const int element = rn_element_bytes(array->type);
    /* A stride along a side of 1 means nothing. */
    if (plain.width == 1)
        plain.pixel_stride = plain.channel_stride == element ? element * plain.channels : element;
    if (plain.height == 1) plain.row_stride = (int64_t)rn_array_row_bytes(array);
    const bool interleaved = rn_array_has_dense_rows(&plain);
    if (!interleaved) plain.channels = 1;
    *view = rn_view_of(&plain);
    if (!interleaved) view->layers = array->channels, view->layer_stride = array->channel_stride;
    return array->device == context->device &&
           (interleaved || (rn_array_has_dense_rows(&plain) && array->channel_stride % element == 0));
}

void rn_join_rows(rn_view *views, int count) {
    for (const rn_view *v = views; v < views + count; v++)
        if (v->data &&
            (v->stride != (int64_t)v->width * rn_pixel_bytes(v) || v->stride * v->height > 1 << 30))
            return;
    for (rn_view *v = views; v < views + count; v++) v->width *= v->height, v->height = 1, v->stride = 0;
}

static bool is_spoiled(const rn_operands *operands, const rn_array *input) {
    for (int i = 0; i < 2; i++) {
        const rn_array *output = operands->out[i];
        if (output && rn_array_overlap(input, output) &&
            !(operands->traits & RN_POINTWISE && rn_array_same_place(input, output)))
            return true;
    }
    return false;
}

static rn_status run(rn_context *context, const rn_operands *operands, rn_body *body, const void *settings) {
    enum { INPUTS = 2, ALL = 4 };
    const rn_array *const arrays[] = {operands->in[0], operands->in[1], operands->out[0], operands->out[1]};
    rn_view views[ALL] = {0};
    rn_array staged[ALL];
    bool direct[ALL] = {0}, layered = operands->traits & RN_LAYERED;
    for (int i = 0; i < ALL; i++) {
        if (!arrays[i]) continue;
        const bool any_order = i < INPUTS && operands->traits & (RN_UPSIDE_DOWN | RN_POINTWISE);
        direct[i] = rn_try_view(context, arrays[i], &views[i]) && (views[i].stride > 0 || any_order) &&
                    !(i < INPUTS && is_spoiled(operands, arrays[i]));
        layered &= arrays[i]->channels == 1 || (direct[i] && views[i].layers > 1);
    }
    for (int i = 0; i < ALL; i++) {
        if (!arrays[i]) continue;
        direct[i] &= views[i].layers == 1 || layered || operands->traits & RN_ANY_LAYOUT;
        if (direct[i]) continue;
        RN_TRY((i < INPUTS ? rn_stage_input : rn_stage_output)(context, arrays[i], true, &staged[i]));
        views[i] = rn_view_of(&staged[i]);
    }
    if (operands->traits & RN_POINTWISE) rn_join_rows(views, ALL);
    RN_TRY(body(context, views, views + INPUTS, settings));
    for (int i = INPUTS; i < ALL; i++)
        if (arrays[i] && !direct[i]) RN_TRY(rn_unstage_output(context, &staged[i], arrays[i]));
    return RN_OK;
}

rn_status rn_run(rn_context *context, const rn_operands *operands, rn_body *body, const void *settings) {
    if (operands->out[0] && operands->out[1] && rn_array_same_place(operands->out[0], operands->out[1]))
        return rn_fail(context, RN_ERROR_ARGUMENT, "one array is given for two results");
    return RN_WITH_SCRATCH(context, run(context, operands, body, settings));
}
