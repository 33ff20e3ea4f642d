/* words_lanes.h on the GPU, whose products are the tensor cores' work. */
#ifndef RN_FEATURES_CUDA_WORDS_H
#define RN_FEATURES_CUDA_WORDS_H

#include "core/words.h"
#include "features/screen_kernel.h"

#define BY_PACKING(packing, name, ...)               \
    {                                                \
        const rn_packing name = RN_BYTE_DIFFERENCES; \
        __VA_ARGS__;                                 \
    }

INLINE int turns_of(rn_packing) { return 1; }
INLINE vi differences_of_turn(vi sums, int) { return sums; }

INLINE vi add_packed(vi partial, vi query, const int *train, rn_packing) {
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(partial) : "r"(query), "r"(*train));
    return partial;
}

#endif
