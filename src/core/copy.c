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

static rn_status copy_on_one_device(rn_context *context, const rn_array *from, const rn_array *to) {
    const bool host = to->device == RN_CPU;
    const rn_backend *backend = host ? &rn_cpu_backend : context->backend;
    if (rn_array_is_dense(from) && rn_array_is_dense(to)) return copy_rows(context, backend, from, to);
    const rn_kernel *const kernels[] = {RN_KERNELS(rearrange)};
    const rn_kernel *kernel = kernels[host ? rn_host_target(context) : context->target];
    const rearrange_args args = {*from, *to, (int)rn_type_size(to->type)};
    return backend->launch(context, kernel, &args, rn_tiles(kernel, to->width, to->height, 1));
}

/* Only dense rows cross the bus, so another layout passes through a packed copy on its own side. */
static rn_status copy_across(rn_context *context, const rn_array *from, const rn_array *to,
                             void **host_block) {
    const rn_array *ends[] = {from, to};
    rn_array dense[2];
    for (int i = 0; i < 2; i++) {
        if (ends[i]->device != RN_CPU) {
            RN_TRY(rn_stage_output(context, ends[i], false, &dense[i]));
        } else if (rn_array_is_dense(ends[i])) {
            dense[i] = *ends[i];
        } else {
            *host_block = rn_allocate(rn_array_row_bytes(to) * (size_t)to->height);
            if (!*host_block) return rn_fail(context, RN_ERROR_MEMORY, "out of memory: a packed copy");
            dense[i] = rn_array_wrap(*host_block, to->type, RN_CPU, to->width, to->height, to->channels);
        }
    }
    if (dense[0].data != from->data) RN_TRY(copy_on_one_device(context, from, &dense[0]));
    RN_TRY(copy_rows(context, context->backend, &dense[0], &dense[1]));
    if (to->device == RN_CPU || *host_block) RN_TRY(rn_synchronize(context));
    return dense[1].data == to->data ? RN_OK : copy_on_one_device(context, &dense[1], to);
}

rn_status rn_copy(rn_context *context, const rn_array *source, const rn_array *destination) {
    RN_TRY(rn_array_check(context, source, "source"));
    RN_TRY(rn_array_check_size(context, destination, "destination", source->width, source->height,
                               source->channels));
    if (source->type != destination->type)
        return rn_fail(context, RN_ERROR_ARGUMENT, "source and destination have different element types");
    if (source->device == destination->device) return copy_on_one_device(context, source, destination);
    const int mark = rn_scratch_mark(context);
    void *host_block = NULL;
    const rn_status status = copy_across(context, source, destination, &host_block);
    free(host_block);
    return rn_scratch_rewind(context, mark, status);
}
