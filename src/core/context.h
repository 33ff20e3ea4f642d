/* The inside of a context, and what a device must provide. */
#ifndef RN_CORE_CONTEXT_H
#define RN_CORE_CONTEXT_H

#include "core/cpu/threads.h"
#include "core/kernel.h"
#include "core/queue.h"
#include "core/scratch.h"
#include "core/try.h"

typedef struct rn_backend {
    rn_status (*start)(rn_context *context, const rn_context_options *options);
    void (*stop)(rn_context *context);
    rn_status (*name)(rn_context *context, char *name, size_t size);
    rn_status (*free_memory)(rn_context *context, size_t *bytes);
    /* RN_ERROR_MEMORY need not leave a message. */
    rn_status (*allocate)(rn_context *context, rn_device where, size_t bytes, void **memory);
    void (*release)(rn_context *context, rn_device where, void *memory);
    rn_status (*copy_rows)(rn_context *context, void *to, size_t to_stride, const void *from,
                           size_t from_stride, size_t bytes, size_t rows);
    rn_status (*clear)(rn_context *context, void *memory, size_t bytes);
    rn_status (*launch)(rn_context *context, const rn_kernel *kernel, const void *args, rn_tile tiles);
    /* Work goes to the other of two streams from now on. With `wait`, it follows all that is queued so far.
     */
    rn_status (*swap_streams)(rn_context *context, bool wait);
    rn_status (*join)(rn_context *context); /* work from now on follows that on the other stream */
    rn_status (*synchronize)(rn_context *context);
    const rn_queue *queue;
} rn_backend;

extern const rn_backend rn_cpu_backend, rn_cuda_backend;
extern const char *const rn_isa_names[];

/* State that an area makes on first use, and that ends with the context. */
typedef struct rn_attachment {
    void *state;
    void (*destroy)(rn_context *context, void *state);
} rn_attachment;

enum { RN_ATTACHED_DFT, RN_ATTACHED_CUFFT, RN_ATTACHED_BLAS, RN_ATTACHMENTS };

struct rn_context {
    const rn_backend *backend;
    rn_device device;
    rn_isa isa;
    int target; /* index into RN_KERNELS() */
    int gpu, multiprocessors;
    bool starts_early; /* see follow_earlier_work */
    void *primary;     /* the GPU's CUcontext, and the driver's calls for a thread's current one */
    int (*get_current)(void **), (*set_current)(void *);
    void *stream;
    void *own_stream, *other_stream, *handover; /* made when first needed; the last is an event */
    rn_threads threads;
    rn_scratch scratch;
    rn_attachment attachments[RN_ATTACHMENTS];
    char message[RN_MESSAGE_SIZE];
};

/* Refuses a number outside a range, by name. */
rn_status rn_check_range(rn_context *context, const char *name, double value, double least, double most);

/* The same for a side that must be odd. */
rn_status rn_check_odd(rn_context *context, const char *name, int value, int least, int most);

/* Covers width x height x depth with the kernel's tiles. `args` is read before this returns. */
rn_status rn_launch(rn_context *context, const rn_kernel *kernel, const void *args, int width, int height,
                    int depth);

/* The same by counts of tiles, for kernels whose arguments say how much a tile covers. */
rn_status rn_launch_tiles(rn_context *context, const rn_kernel *kernel, const void *args, rn_tile tiles);

/* Evaluates `call`, whose work is little more than moving `bytes`. If they are few, the calling thread does
 * it alone, in less time than it would take to share. */
enum { RN_FEW_BYTES = 384 << 10 };
#define RN_MOVING(context, bytes, call)                           \
    __extension__({                                               \
        const int threads_ = (context)->threads.count;            \
        if ((bytes) < RN_FEW_BYTES) (context)->threads.count = 1; \
        const rn_status status_ = (call);                         \
        (context)->threads.count = threads_;                      \
        status_;                                                  \
    })

/* Work queued between the first two calls follows all before it, but a GPU may run it beside what comes
 * after. Only rn_join orders that, and it must be called before the library returns. */
rn_status rn_begin_aside(rn_context *context);
rn_status rn_end_aside(rn_context *context);
rn_status rn_join(rn_context *context);

/* Whether work is being recorded in a CUDA graph, and not run. */
bool rn_is_capturing(rn_context *context);

/* The target for work on the host, in any context. AMX has no kernels of its own. */
static inline int rn_host_target(const rn_context *context) { return rn_min(context->isa, RN_ISA_AVX512); }

static inline bool rn_has_avx(const rn_context *context) {
    return context->device == RN_CPU && context->isa >= RN_ISA_AVX2;
}

/* Whether its AVX-512 has products of bytes (VNNI). */
bool rn_has_byte_products(const rn_context *context);

/* About how many tiles keep the whole device busy. */
static inline int rn_busy_tiles(const rn_context *context) {
    return context->device == RN_CUDA ? 4 * context->multiprocessors : 2 * context->threads.count;
}

/* The version of a kernel for a target, and the one that this context runs. */
#define RN_KERNEL_OF(target, name) ((const rn_kernel *const[]){RN_KERNELS(name)}[target])
#define RN_KERNEL_FOR(context, name) RN_KERNEL_OF((context)->target, name)

/* That of a kernel in a cpu/ folder; NULL for a target without AVX2. */
#define RN_AVX_KERNEL(target, name) ((const rn_kernel *const[]){NULL, RN_X86_KERNELS(name), NULL}[target])

#define RN_LAUNCH(context, name, args, width, height, depth) \
    rn_launch(context, RN_KERNEL_FOR(context, name), (const name##_args *){args}, width, height, depth)

/* Plain bytes on the context's device. A download is complete on return; an upload has read its input,
 * which must not be pinned. */
rn_status rn_clear(rn_context *context, void *memory, size_t bytes);
rn_status rn_upload(rn_context *context, void *to, const void *from, size_t bytes);
rn_status rn_download(rn_context *context, void *to, const void *from, size_t bytes);

#endif
