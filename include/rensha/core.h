/* Contexts, arrays and errors.
 *
 * A context serves one thread at a time; any number of contexts run side by side. The library keeps no
 * global state and never prints, aborts or exits. */
#ifndef RENSHA_CORE_H
#define RENSHA_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RN_API extern "C" __attribute__((visibility("default")))
#else
#define RN_API __attribute__((visibility("default")))
#endif

#define RN_MESSAGE_SIZE 1024
#define RN_MAX_THREADS 1024
#define RN_MAX_SIDE 1048576 /* of any array, in pixels */

typedef enum rn_status {
    RN_OK = 0,
    RN_ERROR_ARGUMENT,    /* the call was wrong */
    RN_ERROR_INPUT,       /* a frame or file is unreadable, damaged or does not fit the others */
    RN_ERROR_OUTPUT,      /* a file could not be written */
    RN_ERROR_UNSUPPORTED, /* valid, but not something this version does */
    RN_ERROR_MEMORY,
    RN_ERROR_DEVICE,
    RN_ERROR_CANCELLED
} rn_status;

typedef enum rn_device { RN_CPU = 0, RN_CUDA } rn_device;

/* CPU instruction sets, lowest first. AMX is AVX-512 with bf16 products in the networks. */
typedef enum rn_isa { RN_ISA_BASELINE = 0, RN_ISA_AVX2, RN_ISA_AVX512, RN_ISA_AMX } rn_isa;

typedef enum rn_type { RN_U8 = 0, RN_U16, RN_F32, RN_S8, RN_S16, RN_S32, RN_F16, RN_F64 } rn_type;

/* A view of pixels that it does not own. Strides are in bytes and may be negative or unaligned. */
typedef struct rn_array {
    void *data;
    rn_type type;
    rn_device device; /* where `data` lives */
    int width, height, channels;
    int64_t row_stride, pixel_stride, channel_stride;
} rn_array;

typedef struct rn_context rn_context;

/* Called on the caller's thread with the part of a long call that is done, 0 to 1. Return false to cancel. */
typedef bool rn_progress(void *user, double done);

typedef struct rn_context_options {
    rn_device device; /* default RN_CPU */
    int gpu;          /* CUDA device number; default 0 */
    void *stream;     /* the caller's cudaStream_t; default NULL: the context makes its own */
    int threads;      /* 0 (default): one for each CPU in the affinity mask; at most RN_MAX_THREADS */
    rn_isa max_isa;   /* default: no limit. RENSHA_CPU=baseline|avx2|avx512|amx lowers it too */
} rn_context_options;

typedef struct rn_device_info {
    char name[256]; /* the instruction set, or the GPU's name */
    rn_device device;
    rn_isa isa;
    int threads;
    size_t free_memory; /* bytes */
} rn_device_info;

RN_API const char *rn_version(void);

RN_API rn_context_options rn_context_defaults(void);

/* `options` may be NULL. After a failure *context serves only rn_message and rn_context_destroy. */
RN_API rn_status rn_context_create(const rn_context_options *options, rn_context **context);
RN_API void rn_context_destroy(rn_context *context);
RN_API rn_status rn_context_info(rn_context *context, rn_device_info *info);

/* Half of the memory that is free on the context's device, counting the scratch that it keeps. */
RN_API rn_status rn_default_budget(rn_context *context, size_t *bytes);

/* Gives back the scratch memory kept for the next call. */
RN_API void rn_context_trim(rn_context *context);

/* Waits for the work queued on a GPU context's stream. */
RN_API rn_status rn_synchronize(rn_context *context);

/* Calls job(user, i) for each i below `count` on the context's threads, and returns when all are done. Jobs
 * must not use the context. */
RN_API void rn_run_parallel(rn_context *context, void (*job)(void *user, int64_t index), void *user,
                            int64_t count);

/* The cause of the last failure, in one line. `context` may be NULL. */
RN_API const char *rn_message(const rn_context *context);

/* Sets the message and returns `status`: how a callback reports its failure. */
RN_API rn_status rn_fail(rn_context *context, rn_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Describes tightly packed, interleaved pixels. */
RN_API rn_array rn_array_wrap(void *data, rn_type type, rn_device device, int width, int height,
                              int channels);

/* A view of a rectangle; one with NULL data, which every call refuses, if it is not inside. */
RN_API rn_array rn_array_region(const rn_array *array, int x, int y, int width, int height);

/* A view of `count` channels from `first`, likewise. */
RN_API rn_array rn_array_channels(const rn_array *array, int first, int count);

/* Bytes in one element. */
RN_API size_t rn_type_size(rn_type type);

/* Allocates packed pixels. `device` is RN_CPU or the context's; a GPU context pins host memory. */
RN_API rn_status rn_array_create(rn_context *context, rn_type type, rn_device device, int width, int height,
                                 int channels, rn_array *array);

/* Host memory for free(), aligned for any vector; NULL if there is none. Large blocks ask for huge pages. */
RN_API void *rn_allocate(size_t bytes);

/* Frees an array made by rn_array_create with this context, and zeroes it. */
RN_API void rn_array_destroy(rn_context *context, rn_array *array);

/* Copies between arrays of one shape and type, in any layout, on or across devices.
 * A copy to the host is complete on return; other GPU work is queued on the stream. */
RN_API rn_status rn_copy(rn_context *context, const rn_array *source, const rn_array *destination);

#endif
