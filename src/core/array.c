#include "core/array.h"

#include <stdlib.h>

#include "core/context.h"
#include "core/types.h"

enum { MAX_CHANNELS = 4 };

size_t rn_type_size(rn_type type) { return (size_t)rn_element_bytes(type); }

size_t rn_array_row_bytes(const rn_array *array) {
    return (size_t)array->width * (size_t)array->channels * rn_type_size(array->type);
}

rn_array rn_array_wrap(void *data, rn_type type, rn_device device, int width, int height, int channels) {
    const int64_t element = (int64_t)rn_type_size(type), pixel = element * channels;
    return (rn_array){data, type, device, width, height, channels, pixel * width, pixel, element};
}

rn_array rn_array_region(const rn_array *array, int x, int y, int width, int height) {
    rn_array region = *array;
    const bool inside = array->data && x >= 0 && y >= 0 && width > 0 && height > 0 &&
                        width <= array->width - x && height <= array->height - y;
    region.data = inside ? (char *)array->data + y * array->row_stride + x * array->pixel_stride : NULL;
    region.width = width;
    region.height = height;
    return region;
}

rn_array rn_array_channels(const rn_array *array, int first, int count) {
    rn_array view = *array;
    const bool inside = array->data && first >= 0 && count > 0 && count <= array->channels - first;
    view.data = inside ? (char *)array->data + first * array->channel_stride : NULL;
    view.channels = count;
    return view;
}

static rn_status check_description(rn_context *context, const rn_array *array, const char *role) {
    if ((unsigned)array->type > RN_F64)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: unknown element type", role);
    if (array->device != RN_CPU && array->device != context->device)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: on a device that this context does not use", role);
    if (array->width < 1 || array->width > RN_MAX_SIDE || array->height < 1 || array->height > RN_MAX_SIDE ||
        array->channels < 1 || array->channels > MAX_CHANNELS)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: %dx%dx%d; sides are 1 to %d and channels 1 to %d",
                       role, array->width, array->height, array->channels, RN_MAX_SIDE, MAX_CHANNELS);
    return RN_OK;
}

rn_status rn_array_check(rn_context *context, const rn_array *array, const char *role) {
    if (!array || !array->data) return rn_fail(context, RN_ERROR_ARGUMENT, "%s: no data", role);
    return check_description(context, array, role);
}

rn_status rn_array_check_size(rn_context *context, const rn_array *array, const char *role, int width,
                              int height, int channels) {
    RN_TRY(rn_array_check(context, array, role));
    if (array->width == width && array->height == height && array->channels == channels) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "%s: %dx%dx%d, but must be %dx%dx%d", role, array->width,
                   array->height, array->channels, width, height, channels);
}

rn_status rn_array_create(rn_context *context, rn_type type, rn_device device, int width, int height,
                          int channels, rn_array *array) {
    *array = rn_array_wrap(NULL, type, device, width, height, channels);
    RN_TRY(check_description(context, array, "new array"));
    const rn_status status =
        context->backend->allocate(context, device, rn_array_row_bytes(array) * (size_t)height, &array->data);
    if (status != RN_ERROR_MEMORY) return status;
    return rn_fail(context, RN_ERROR_MEMORY, "out of memory: a %dx%dx%d array", width, height, channels);
}

void rn_array_destroy(rn_context *context, rn_array *array) {
    if (array->data) context->backend->release(context, array->device, array->data);
    *array = (rn_array){0};
}

void rn_array_extent(const rn_array *array, intptr_t *begin, intptr_t *end) {
    const int64_t spans[] = {array->row_stride * (array->height - 1),
                             array->pixel_stride * (array->width - 1),
                             array->channel_stride * (array->channels - 1)};
    *begin = (intptr_t)array->data;
    *end = *begin + (intptr_t)rn_type_size(array->type);
    for (int i = 0; i < 3; i++) *(spans[i] < 0 ? begin : end) += spans[i];
}

bool rn_array_overlap(const rn_array *a, const rn_array *b) {
    intptr_t a_begin, a_end, b_begin, b_end;
    rn_array_extent(a, &a_begin, &a_end);
    rn_array_extent(b, &b_begin, &b_end);
    return a->device == b->device && a_begin < b_end && b_begin < a_end;
}

bool rn_array_same_place(const rn_array *a, const rn_array *b) {
    return a->data == b->data && a->device == b->device && rn_type_size(a->type) == rn_type_size(b->type) &&
           a->channels == b->channels && a->row_stride == b->row_stride &&
           a->pixel_stride == b->pixel_stride && a->channel_stride == b->channel_stride;
}

rn_array rn_array_transposed(const rn_array *array) {
    rn_array view = *array;
    view.width = array->height, view.row_stride = array->pixel_stride;
    view.height = array->width, view.pixel_stride = array->row_stride;
    return view;
}

bool rn_array_is_dense(const rn_array *array) {
    return array->row_stride > 0 && rn_array_has_dense_rows(array);
}

bool rn_array_has_dense_rows(const rn_array *array) {
    const int64_t element = (int64_t)rn_type_size(array->type);
    return (array->channels == 1 || array->channel_stride == element) &&
           array->pixel_stride == element * array->channels &&
           llabs(array->row_stride) >= (int64_t)rn_array_row_bytes(array) &&
           array->row_stride % element == 0 && (uintptr_t)array->data % (uintptr_t)element == 0;
}

rn_status rn_stage_output(rn_context *context, const rn_array *array, bool always, rn_array *staged) {
    *staged = *array;
    if (!always && array->device == context->device && rn_array_is_dense(array)) return RN_OK;
    *staged = rn_array_wrap(NULL, array->type, context->device, array->width, array->height, array->channels);
    return rn_scratch_take(context, rn_array_row_bytes(array) * (size_t)array->height, &staged->data);
}

rn_status rn_stage_input(rn_context *context, const rn_array *array, bool always, rn_array *staged) {
    RN_TRY(rn_stage_output(context, array, always, staged));
    return staged->data == array->data ? RN_OK : rn_copy(context, array, staged);
}

rn_status rn_unstage_output(rn_context *context, const rn_array *staged, const rn_array *array) {
    return staged->data == array->data ? RN_OK : rn_copy(context, staged, array);
}
