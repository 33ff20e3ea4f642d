#include "core/context.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/system.h"

const char *const rn_isa_names[] = {"baseline", "avx2", "avx512", "amx"};

const char *rn_version(void) { return RN_VERSION; }

rn_context_options rn_context_defaults(void) { return (rn_context_options){.max_isa = RN_ISA_AMX}; }

/* AMX has yet to be asked for. */
static rn_isa best_isa(void) {
#ifdef RN_HAVE_X86
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return RN_ISA_BASELINE;
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide ? RN_ISA_AMX : RN_ISA_AVX2;
#else
    return RN_ISA_BASELINE;
#endif
}

rn_status rn_check_range(rn_context *context, const char *name, double value, double least, double most) {
    if (value >= least && value <= most) return RN_OK;
    return isinf(most)
               ? rn_fail(context, RN_ERROR_ARGUMENT, "%s is %.10g; use %.10g or more", name, value, least)
               : rn_fail(context, RN_ERROR_ARGUMENT, "%s is %.10g; use %.10g to %.10g", name, value, least,
                         most);
}

rn_status rn_check_odd(rn_context *context, const char *name, int value, int least, int most) {
    if (value >= least && value <= most && value % 2) return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT, "%s is %d; use an odd number from %d to %d", name, value,
                   least, most);
}

bool rn_has_byte_products(const rn_context *context) {
#ifdef RN_HAVE_X86
    return context->isa >= RN_ISA_AVX512 && __builtin_cpu_supports("avx512vnni");
#else
    (void)context;
    return false;
#endif
}

static rn_status choose_isa(rn_context *context, rn_isa limit) {
    const char *forced = getenv("RENSHA_CPU");
    int named = RN_ISA_AMX;
    while (forced && *forced && strcmp(forced, rn_isa_names[named]) != 0)
        if (named-- == RN_ISA_BASELINE)
            return rn_fail(context, RN_ERROR_ARGUMENT,
                           "RENSHA_CPU is '%s'; use baseline, avx2, avx512 or amx", forced);
    context->isa = (rn_isa)rn_min(rn_min(best_isa(), limit), named);
    if (context->isa == RN_ISA_AMX && !rn_system_grants_amx()) context->isa = RN_ISA_AVX512;
    return RN_OK;
}

rn_status rn_context_create(const rn_context_options *options, rn_context **result) {
    if (!result) return RN_ERROR_ARGUMENT;
    rn_context *context = *result = calloc(1, sizeof *context);
    if (!context) return RN_ERROR_MEMORY;
    const rn_context_options chosen = options ? *options : rn_context_defaults();
    if ((unsigned)chosen.device > RN_CUDA || (unsigned)chosen.max_isa > RN_ISA_AMX)
        return rn_fail(context, RN_ERROR_ARGUMENT, "unknown device or instruction set");
    if (chosen.threads < 0 || chosen.threads > RN_MAX_THREADS)
        return rn_fail(context, RN_ERROR_ARGUMENT, "threads is %d; use 0 to %d", chosen.threads,
                       RN_MAX_THREADS);
    RN_TRY(choose_isa(context, chosen.max_isa));
    context->device = context->scratch.last_use.device = chosen.device;
    context->threads.count = chosen.threads ? chosen.threads : rn_min(rn_system_cpus(), RN_MAX_THREADS);
    const rn_backend *backend = chosen.device == RN_CUDA ? &rn_cuda_backend : &rn_cpu_backend;
    RN_TRY(backend->start(context, &chosen));
    context->backend = backend;
    return RN_OK;
}

void rn_context_destroy(rn_context *context) {
    if (!context) return;
    if (context->backend) {
        rn_context_trim(context);
        for (rn_attachment *a = context->attachments; a < context->attachments + RN_ATTACHMENTS; a++)
            if (a->state) a->destroy(context, a->state);
        context->backend->queue->forget(context, &context->scratch.last_use);
        context->backend->stop(context);
    }
    rn_threads_stop(&context->threads);
    free(context);
}

rn_status rn_context_info(rn_context *context, rn_device_info *info) {
    *info =
        (rn_device_info){.device = context->device, .isa = context->isa, .threads = context->threads.count};
    RN_TRY(context->backend->name(context, info->name, sizeof info->name));
    return context->backend->free_memory(context, &info->free_memory);
}

rn_status rn_synchronize(rn_context *context) { return context->backend->synchronize(context); }

void rn_run_parallel(rn_context *context, rn_job *job, void *user, int64_t count) {
    rn_threads_run(&context->threads, job, user, count);
}

const char *rn_message(const rn_context *context) { return context ? context->message : "out of memory"; }

rn_status rn_fail(rn_context *context, rn_status status, const char *format, ...) {
    char message[RN_MESSAGE_SIZE]; /* an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(context->message, message, sizeof message);
    return status;
}

rn_status rn_launch(rn_context *context, const rn_kernel *kernel, const void *args, int width, int height,
                    int depth) {
    if (width <= 0 || height <= 0 || depth <= 0) return RN_OK;
    return rn_launch_tiles(context, kernel, args, rn_tiles(kernel, width, height, depth));
}

rn_status rn_launch_tiles(rn_context *context, const rn_kernel *kernel, const void *args, rn_tile tiles) {
    return context->backend->launch(context, kernel, args, tiles);
}

rn_status rn_begin_aside(rn_context *context) { return context->backend->swap_streams(context, true); }

rn_status rn_end_aside(rn_context *context) { return context->backend->swap_streams(context, false); }

rn_status rn_join(rn_context *context) { return context->backend->join(context); }

rn_status rn_clear(rn_context *context, void *memory, size_t bytes) {
    return context->backend->clear(context, memory, bytes);
}

rn_status rn_upload(rn_context *context, void *to, const void *from, size_t bytes) {
    return context->backend->copy_rows(context, to, bytes, from, bytes, bytes, 1);
}

rn_status rn_download(rn_context *context, void *to, const void *from, size_t bytes) {
    RN_TRY(context->backend->copy_rows(context, to, bytes, from, bytes, bytes, 1));
    return rn_synchronize(context);
}
