#include <stdlib.h>

#include "core/array.h"
#include "core/context.h"
#include "core/copy_kernel.h"
#include "core/system.h"

static rn_status copy_rows(rn_context *context, const rn_backend *backend, const rn_array *from,
                           const rn_array *to) {
    return backend->copy_rows(context, to->data, (size_t)to->row_stride, from->data, (size_t)from->row_stride,
                              rn_array_row_bytes(to), (size_t)to->height);
}

/* Host arrays are copied by the CPU in any context. */
static int target_for(const rn_context *context, const rn_array *array) {
    return array->device == RN_CPU ? rn_host_target(context) : context->target;
}

static rn_status launch_for(rn_context *context, const rn_array *array, const rn_kernel *kernel,
                            const void *args, int width, int height) {
    const rn_backend *backend = array->device == RN_CPU ? &rn_cpu_backend : context->backend;
    return RN_MOVING(context, 2 * rn_array_row_bytes(array) * (size_t)array->height,
                     backend->launch(context, kernel, args, rn_tiles(kernel, width, height, 1)));
}

#define LAUNCH_OVER(context, name, args, array)                                                      \
    launch_for(context, array, RN_KERNEL_OF(target_for(context, array), name), args, (array)->width, \
               (array)->height)

static bool can_shuffle(const rn_context *context, const rn_array *array) {
    return array->device == RN_CPU && context->isa >= RN_ISA_AVX2;
}

#define SHUFFLE(context, name, args, array, width, height) \
    launch_for(context, array, RN_AVX_KERNEL(target_for(context, array), name), args, width, height)

static bool weaves(const rn_array *image, const rn_array *planes) {
    bool can = image->channels > 1 && image->type != RN_F64 && rn_array_is_dense(image);
    for (int c = 0; can && c < image->channels; c++)
        can = !planes[c].data || (planes[c].device == image->device && rn_array_is_dense(&planes[c]));
    return can;
}

static rn_status weave(rn_context *context, const rn_array *image, const rn_array *planes, bool split) {
    weave_args args = {.image = rn_view_of(image), .split = split};
    for (int c = 0; c < image->channels; c++) args.planes[c] = rn_view_of(&planes[c]);
    if (can_shuffle(context, image) && rn_pixel_bytes(&args.image) == 3 && image->width >= RN_PACKED_TURN)
        return SHUFFLE(context, weave_rgb, &args, image, 1, image->height);
    return LAUNCH_OVER(context, weave, &args, image);
}

static bool is_aligned(const rn_array *a) {
    return ((uintptr_t)a->data | (uintptr_t)(a->row_stride | a->pixel_stride | a->channel_stride)) %
               rn_type_size(a->type) ==
           0;
}

static rn_status transpose(rn_context *context, const rn_array *from, const rn_array *to) {
    const transpose_args args = {rn_view_of(from), rn_view_of(to)};
    const int across = from->width / RN_PACKED_TURN, down = from->height / RN_PACKED_TURN;
    return can_shuffle(context, from) && rn_pixel_bytes(&args.from) <= 4 && across && down
               ? SHUFFLE(context, transpose_packed, &args, from, across * RN_PACKED_TURN,
                         down * RN_PACKED_TURN)
               : LAUNCH_OVER(context, transpose, &args, from);
}

/* False if sixteen bytes do not hold a pixel of both arrays. Loads start at a pixel's first byte, or in a row
 * that runs backwards end at its last. */
static bool plan_gathering(const rn_array *from, const rn_array *to, gather_pixels_args *args) {
    const int element = rn_element_bytes(from->type), pixel = element * from->channels;
    const int64_t reach = from->channel_stride * (from->channels - 1), span = llabs(reach) + element,
                  step = llabs(from->pixel_stride);
    if (!rn_array_has_dense_rows(to) || span > 16 || pixel > 16 || !step || step > 64) return false;
    const int room = 16 - (int)span;
    *args = (gather_pixels_args){*from, rn_view_of(to),
                                 rn_min((int)reach, 0) - (from->pixel_stride < 0 ? room : 0),
                                 .group = rn_min(16 / pixel, room / (int)step + 1),
                                 .spare = rn_max(rn_ceil_div(room, (int)step), 15 / pixel)};
    for (int i = 0; i < args->group * pixel; i++)
        args->order[i] = (uint8_t)(i / pixel * from->pixel_stride +
                                   i % pixel / element * from->channel_stride + i % element - args->start);
    return true;
}

/* Any layouts: by rows, turned, a few pixels at a time, or else by elements. */
static rn_status copy_whole(rn_context *context, const rn_array *from, const rn_array *to) {
    const bool dense_from = rn_array_is_dense(from), dense_to = rn_array_is_dense(to);
    if (dense_from && dense_to)
        return copy_rows(context, to->device == RN_CPU ? &rn_cpu_backend : context->backend, from, to);
    const rn_array turned = rn_array_transposed(dense_to ? from : to);
    if ((dense_from || dense_to) && to->type != RN_F64 && rn_array_is_dense(&turned))
        return transpose(context, dense_to ? &turned : from, dense_to ? to : &turned);
    gather_pixels_args plan;
    if (can_shuffle(context, to) && plan_gathering(from, to, &plan))
        return SHUFFLE(context, gather_pixels, &plan, to, 1, to->height);
    const rearrange_args args = {*from, *to, is_aligned(from) && is_aligned(to)};
    return LAUNCH_OVER(context, rearrange, &args, to);
}

static rn_status copy_on_one_device(rn_context *context, const rn_array *from, const rn_array *to) {
    if (to->channels == 1 || (rn_array_is_dense(from) && rn_array_is_dense(to)))
        return copy_whole(context, from, to);
    rn_array planes[2][4] = {0};
    for (int c = 0; c < to->channels; c++)
        planes[0][c] = rn_array_channels(from, c, 1), planes[1][c] = rn_array_channels(to, c, 1);
    if (weaves(from, planes[1])) return weave(context, from, planes[1], true);
    if (weaves(to, planes[0])) return weave(context, to, planes[0], false);
    if (!rn_array_is_dense(planes[1])) return copy_whole(context, from, to);
    for (int c = 0; c < to->channels; c++) RN_TRY(copy_whole(context, &planes[0][c], &planes[1][c]));
    return RN_OK;
}

static rn_status take_host_block(rn_context *context, const rn_array *like, void **block, rn_array *packed) {
    *block = rn_allocate(rn_array_row_bytes(like) * (size_t)like->height);
    *packed = rn_array_wrap(*block, like->type, RN_CPU, like->width, like->height, like->channels);
    return *block ? RN_OK : rn_fail(context, RN_ERROR_MEMORY, "out of memory: a packed copy");
}

static rn_status copy_through_a_buffer(rn_context *context, const rn_array *from, const rn_array *to,
                                       void **host_block) {
    rn_array buffer;
    if (to->device == context->device) {
        RN_TRY(rn_stage_output(context, to, true, &buffer));
    } else {
        RN_TRY(take_host_block(context, to, host_block, &buffer));
    }
    RN_TRY(copy_on_one_device(context, from, &buffer));
    return copy_on_one_device(context, &buffer, to);
}

/* Only dense rows cross the bus, so another layout passes through a packed copy on its own side. */
static rn_status copy_across(rn_context *context, const rn_array *from, const rn_array *to, bool wait,
                             void **host_block) {
    const rn_array *ends[] = {from, to};
    rn_array dense[2];
    for (int i = 0; i < 2; i++) {
        if (ends[i]->device != RN_CPU) {
            RN_TRY(rn_stage_output(context, ends[i], false, &dense[i]));
        } else if (rn_array_is_dense(ends[i])) {
            dense[i] = *ends[i];
        } else {
            RN_TRY(take_host_block(context, to, host_block, &dense[i]));
        }
    }
    if (dense[0].data != from->data) RN_TRY(copy_on_one_device(context, from, &dense[0]));
    RN_TRY(copy_rows(context, context->backend, &dense[0], &dense[1]));
    if ((wait && to->device == RN_CPU) || *host_block) RN_TRY(rn_synchronize(context));
    return dense[1].data == to->data ? RN_OK : copy_on_one_device(context, &dense[1], to);
}

static rn_status copy(rn_context *context, const rn_array *source, const rn_array *destination, bool wait) {
    RN_TRY(rn_array_check(context, source, "source"));
    RN_TRY(rn_array_check_size(context, destination, "destination", source->width, source->height,
                               source->channels));
    if (source->type != destination->type)
        return rn_fail(context, RN_ERROR_ARGUMENT, "source and destination have different element types");
    if (rn_array_same_place(source, destination)) return RN_OK;
    const int mark = rn_scratch_mark(context);
    void *host_block = NULL;
    const rn_status status = source->device != destination->device
                                 ? copy_across(context, source, destination, wait, &host_block)
                             : rn_array_overlap(source, destination)
                                 ? copy_through_a_buffer(context, source, destination, &host_block)
                                 : copy_on_one_device(context, source, destination);
    free(host_block);
    return rn_scratch_rewind(context, mark, status);
}

rn_status rn_copy(rn_context *context, const rn_array *source, const rn_array *destination) {
    return copy(context, source, destination, true);
}

rn_status rn_copy_async(rn_context *context, const rn_array *source, const rn_array *destination) {
    return copy(context, source, destination, false);
}

rn_status rn_copy_planes(rn_context *context, const rn_array *image, const rn_array *planes, bool split) {
    if (weaves(image, planes)) return weave(context, image, planes, split);
    for (int c = 0; c < image->channels; c++) {
        const rn_array channel = rn_array_channels(image, c, 1);
        if (planes[c].data)
            RN_TRY(rn_copy(context, split ? &channel : &planes[c], split ? &planes[c] : &channel));
    }
    return RN_OK;
}
