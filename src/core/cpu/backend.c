#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/system.h"

static rn_status start(rn_context *context, const rn_context_options *options) {
    (void)options;
    context->target = rn_host_target(context);
    return RN_OK;
}

static void stop(rn_context *context) { (void)context; }

static rn_status name(rn_context *context, char *text, size_t size) {
    snprintf(text, size, "%s", rn_isa_names[context->isa]);
    return RN_OK;
}

static rn_status free_memory(rn_context *context, size_t *bytes) {
    (void)context;
    *bytes = rn_system_free_memory();
    return RN_OK;
}

static rn_status allocate(rn_context *context, rn_device where, size_t bytes, void **memory) {
    (void)context, (void)where;
    return (*memory = rn_allocate(bytes)) ? RN_OK : RN_ERROR_MEMORY;
}

static void release(rn_context *context, rn_device where, void *memory) {
    (void)context, (void)where;
    free(memory);
}

typedef struct rows_job {
    char *to;
    const char *from;
    size_t to_stride, from_stride, bytes, rows, rows_per_job;
} rows_job;

static void copy_some_rows(void *user, int64_t index) {
    const rows_job *job = user;
    const size_t begin = (size_t)index * job->rows_per_job;
    for (size_t y = begin; y < begin + job->rows_per_job && y < job->rows; y++)
        memcpy(job->to + y * job->to_stride, job->from + y * job->from_stride, job->bytes);
}

static rn_status copy_rows(rn_context *context, void *to, size_t to_stride, const void *from,
                           size_t from_stride, size_t bytes, size_t rows) {
    rows_job job = {to, from, to_stride, from_stride, bytes, rows, 1 + RN_FEW_BYTES / (2 * bytes)};
    rn_threads_run(&context->threads, copy_some_rows, &job, (int64_t)(1 + (rows - 1) / job.rows_per_job));
    return RN_OK;
}

static rn_status clear(rn_context *context, void *memory, size_t bytes) {
    (void)context;
    memset(memory, 0, bytes);
    return RN_OK;
}

typedef struct tiles_job {
    const rn_kernel *kernel;
    const void *args;
    rn_tile tiles;
} tiles_job;

static void run_tile(void *user, int64_t index) {
    const tiles_job *job = user;
    const int64_t row = index / job->tiles.x;
    const rn_tile tile = {(int)(index % job->tiles.x) * job->kernel->tile_width,
                          (int)(row % job->tiles.y) * job->kernel->tile_height, (int)(row / job->tiles.y)};
    job->kernel->run(job->args, tile);
}

static rn_status launch(rn_context *context, const rn_kernel *kernel, const void *args, rn_tile tiles) {
    tiles_job job = {kernel, args, tiles};
    rn_threads_run(&context->threads, run_tile, &job, (int64_t)tiles.x * tiles.y * tiles.z);
    return RN_OK;
}

static rn_status swap_streams(rn_context *context, bool wait) {
    (void)context, (void)wait;
    return RN_OK;
}

static rn_status nothing_to_wait_for(rn_context *context) {
    (void)context;
    return RN_OK;
}

const rn_backend rn_cpu_backend = {start,
                                   stop,
                                   name,
                                   free_memory,
                                   allocate,
                                   release,
                                   copy_rows,
                                   clear,
                                   launch,
                                   swap_streams,
                                   nothing_to_wait_for,
                                   nothing_to_wait_for,
                                   &rn_cpu_queue};
