/* Large transforms on a GPU. The few calls are declared here, so that building needs no cuFFT. */
#include <stdlib.h>
#include <string.h>

#include "core/cuda/current.h"
#include "core/loader.h"
#include "image/dft.h"
#include "rensha/pixels.h"

enum {
    LEAST_POINTS = 1 << 18, /* in all; fewer are not worth loading and planning for */
    PLANS = 16,
    ALIGNMENT = 8, /* of a complex number, which it wants of real arrays too */
    REAL_TO_COMPLEX = 0x2a,
    COMPLEX_TO_REAL = 0x2c,
    COMPLEX_TO_COMPLEX = 0x29,
    OUT_OF_MEMORY = 2
};

/* Packed transforms. A height of 1 is one dimension. */
typedef struct shape {
    long long sides[2], count, type;
} shape;

typedef struct plan {
    shape shape;
    int handle;
    size_t work_bytes;
    uint64_t last_use; /* 0 in a free place */
    bool in_graph;     /* which reads the plan's tables for as long as the context lives */
} plan;

typedef struct cufft {
    bool found;
    int (*create)(int *handle);
    int (*destroy)(int handle);
    int (*set_auto_allocation)(int handle, int allocates);
    int (*make_plan)(int handle, int rank, long long *sides, long long *in_sides, long long in_step,
                     long long in_distance, long long *out_sides, long long out_step, long long out_distance,
                     int type, long long count, size_t *work_bytes);
    int (*set_stream)(int handle, cudaStream_t stream);
    int (*set_work_area)(int handle, void *memory);
    int (*from_real)(int handle, void *from, void *to);
    int (*to_real)(int handle, void *from, void *to);
    int (*between_complex)(int handle, void *from, void *to, int sign);
    plan plans[PLANS];
    uint64_t uses;
} cufft;

static bool find_calls(cufft *calls, const char *file) {
    void *library = rn_load_library(file);
    return library && RN_FIND(library, "cufftCreate", calls->create) &&
           RN_FIND(library, "cufftDestroy", calls->destroy) &&
           RN_FIND(library, "cufftSetAutoAllocation", calls->set_auto_allocation) &&
           RN_FIND(library, "cufftMakePlanMany64", calls->make_plan) &&
           RN_FIND(library, "cufftSetStream", calls->set_stream) &&
           RN_FIND(library, "cufftSetWorkArea", calls->set_work_area) &&
           RN_FIND(library, "cufftExecR2C", calls->from_real) &&
           RN_FIND(library, "cufftExecC2R", calls->to_real) &&
           RN_FIND(library, "cufftExecC2C", calls->between_complex);
}

static rn_status finish(rn_context *context, void *previous, int result) {
    leave(context, previous, cudaSuccess);
    if (result == 0) return RN_OK;
    cudaGetLastError();
    if (result == OUT_OF_MEMORY) return rn_fail(context, RN_ERROR_MEMORY, "cuFFT: out of memory");
    return rn_fail(context, RN_ERROR_DEVICE, "cuFFT: error %d", result);
}

static void release(rn_context *context, void *state) {
    cufft *library = state;
    void *previous = enter(context);
    for (int i = 0; i < PLANS; i++)
        if (library->plans[i].last_use) library->destroy(library->plans[i].handle);
    leave(context, previous, cudaSuccess);
    free(library);
}

static rn_status attach(rn_context *context, rn_attachment *attachment) {
    cufft *library = calloc(1, sizeof *library);
    if (!library) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    library->found = find_calls(library, "libcufft.so.12") || find_calls(library, "libcufft.so.11");
    *attachment = (rn_attachment){library, release};
    return RN_OK;
}

static rn_status replace_plan(rn_context *context, cufft *library, plan *p, shape wanted) {
    void *previous = enter(context);
    const int rank = wanted.sides[0] > 1 ? 2 : 1;
    if (p->last_use) library->destroy(p->handle);
    *p = (plan){.shape = wanted};
    int result = library->create(&p->handle);
    if (result != 0) return finish(context, previous, result);
    result = library->set_auto_allocation(p->handle, false);
    if (result == 0)
        result = library->make_plan(p->handle, rank, wanted.sides + 2 - rank, NULL, 1, 0, NULL, 1, 0,
                                    (int)wanted.type, wanted.count, &p->work_bytes);
    if (result != 0) library->destroy(p->handle);
    return finish(context, previous, result);
}

/* Gives NULL if there is no place for a new plan, or if one is needed during a capture: planning allocates.
 */
static rn_status find_plan(rn_context *context, cufft *library, shape wanted, plan **found) {
    const bool capturing = rn_is_capturing(context);
    plan *match = NULL, *oldest = NULL;
    for (plan *p = library->plans; p < library->plans + PLANS; p++) {
        if (p->last_use && memcmp(&p->shape, &wanted, sizeof wanted) == 0) match = p;
        if (!p->in_graph && (!oldest || p->last_use < oldest->last_use)) oldest = p;
    }
    if (!match && oldest && !capturing) RN_TRY(replace_plan(context, library, match = oldest, wanted));
    if (match) match->last_use = ++library->uses, match->in_graph |= capturing;
    *found = match;
    return RN_OK;
}

static bool is_packed(const rn_array *array) {
    return (array->height == 1 || array->row_stride == (int64_t)rn_array_row_bytes(array)) &&
           (uintptr_t)array->data % ALIGNMENT == 0;
}

static rn_status execute(rn_context *context, const cufft *library, const plan *p, void *from, void *to,
                         bool inverse) {
    void *work = NULL;
    if (p->work_bytes) RN_TRY(rn_scratch_take(context, p->work_bytes, &work));
    void *previous = enter(context);
    int result = library->set_stream(p->handle, context->stream);
    if (result == 0 && work) result = library->set_work_area(p->handle, work);
    if (result == 0)
        result = p->shape.type == REAL_TO_COMPLEX ? library->from_real(p->handle, from, to)
                 : p->shape.type == COMPLEX_TO_REAL
                     ? library->to_real(p->handle, from, to)
                     : library->between_complex(p->handle, from, to, inverse ? 1 : -1);
    return finish(context, previous, result);
}

/* cuFFT does not scale, and overwrites its input on the way to real numbers. One pass may serve for both. */
static rn_status run(rn_context *context, const cufft *library, const plan *p, const rn_transform *t) {
    rn_array from = t->from, to = t->to, in, out;
    from.height *= t->layers, to.height *= t->layers;
    const bool copies = !is_packed(&from) || (to.channels == 1 && !t->consumes);
    RN_TRY(rn_stage_output(context, &from, copies, &in));
    RN_TRY(rn_stage_output(context, &to, !is_packed(&to), &out));
    if (copies) RN_TRY(rn_convert(context, &from, &in, t->scale, 0));
    RN_TRY(execute(context, library, p, in.data, out.data, t->inverse));
    if (!copies && t->scale != 1) return rn_convert(context, &out, &to, t->scale, 0);
    return rn_unstage_output(context, &out, &to);
}

rn_status rn_try_cufft(rn_context *context, const rn_transform *t, bool *done) {
    const long long width = rn_transform_width(t), height = t->from.height, rows = height * t->layers;
    *done = false;
    if (context->device != RN_CUDA || width * rows < LEAST_POINTS || width == 1 || rows > RN_MAX_SIDE)
        return RN_OK;
    rn_attachment *attachment = &context->attachments[RN_ATTACHED_CUFFT];
    if (!attachment->state) RN_TRY(attach(context, attachment));
    cufft *library = attachment->state;
    if (!library->found) return RN_OK;
    const shape wanted = {{t->rows ? 1 : height, width},
                          t->rows ? rows : t->layers,
                          t->from.channels == 1 ? REAL_TO_COMPLEX
                          : t->to.channels == 1 ? COMPLEX_TO_REAL
                                                : COMPLEX_TO_COMPLEX};
    plan *p;
    RN_TRY(find_plan(context, library, wanted, &p));
    *done = p != NULL;
    return p ? run(context, library, p, t) : RN_OK;
}
