/* What a driver and its kernels share. A kernel `name` takes one struct, `name_args`, by value. */
#ifndef RN_CORE_KERNEL_H
#define RN_CORE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define RN_INLINE static __host__ __device__ __forceinline__
#define RN_EXTERN extern "C"
#else
#define RN_INLINE static inline __attribute__((always_inline, unused))
#define RN_EXTERN extern
#endif

enum {
    RN_MAX_LANES = 16, /* rows of scratch planes are padded by this, so kernels need no tails */
    RN_BLOCK = 16,     /* channels of a network that lie together */
    RN_MAX_ARGS = 4088 /* bytes that CUDA passes by value, less the launch's own */
};

/* The first column and row of a tile, and its layer. */
typedef struct rn_tile {
    int x, y, z;
} rn_tile;

typedef struct rn_window {
    int left, top, width, height;
} rn_window;

RN_INLINE bool rn_window_holds(const rn_window *window, int x, int y) {
    return (unsigned)(x - window->left) < (unsigned)window->width &&
           (unsigned)(y - window->top) < (unsigned)window->height;
}

/* One kernel, compiled for one target. */
typedef struct rn_kernel {
    void (*run)(const void *args, rn_tile tile); /* CPU */
    const void *entry;                           /* GPU */
    int tile_width, tile_height, threads;
    int large_scratch; /* bytes; see KERNEL_WITH_SCRATCH */
} rn_kernel;

#ifdef RN_HAVE_X86
#define RN_X86_KERNELS(name) &rn_##name##_avx2, &rn_##name##_avx512
#else
#define RN_X86_KERNELS(name) NULL, NULL
#endif
#ifdef RN_HAVE_CUDA
#define RN_CUDA_KERNEL(name) &rn_##name##_cuda
#else
#define RN_CUDA_KERNEL(name) NULL
#endif

/* In the order of rn_isa, then the GPU. */
#define RN_KERNELS(name) &rn_##name##_baseline, RN_X86_KERNELS(name), RN_CUDA_KERNEL(name)
enum { RN_TARGET_CUDA = 3 };

#define RN_DECLARE_KERNEL(name)                                                                             \
    RN_EXTERN const rn_kernel rn_##name##_baseline, rn_##name##_avx2, rn_##name##_avx512, rn_##name##_cuda; \
    typedef char name##_args_fit[sizeof(name##_args) <= RN_MAX_ARGS ? 1 : -1]

/* name_many does the work of many small launches in one: layer z takes the arguments each[z], which are on
 * the device. It is launched over the largest of them. */
#define RN_DECLARE_MANY(name)         \
    typedef struct name##_many_args { \
        const name##_args *each;      \
    } name##_many_args;               \
    RN_DECLARE_KERNEL(name##_many)

RN_INLINE int rn_min(int a, int b) { return a < b ? a : b; }
RN_INLINE int rn_max(int a, int b) { return a > b ? a : b; }
RN_INLINE int rn_clamp(int a, int low, int high) { return rn_min(rn_max(a, low), high); }
/* Unlike fminf and fmaxf, these are single instructions on a CPU. A NaN first gives the second argument. */
RN_INLINE float rn_fmin(float a, float b) { return a < b ? a : b; }
RN_INLINE float rn_fmax(float a, float b) { return a > b ? a : b; }
RN_INLINE float rn_fclamp(float a, float low, float high) { return rn_fmin(rn_fmax(a, low), high); }

RN_INLINE int rn_ceil_div(int a, int b) { return (a + b - 1) / b; }
RN_INLINE int rn_round_up(int a, int b) { return rn_ceil_div(a, b) * b; }

/* How many of a kernel's tiles cover a volume, along each axis. */
RN_INLINE rn_tile rn_tiles(const rn_kernel *kernel, int width, int height, int depth) {
    const rn_tile tiles = {rn_ceil_div(width, kernel->tile_width), rn_ceil_div(height, kernel->tile_height),
                           depth};
    return tiles;
}

#endif
