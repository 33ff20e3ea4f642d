/* core/words.h on the GPU. */
#ifndef RN_CORE_CUDA_WORDS_H
#define RN_CORE_CUDA_WORDS_H

#include "core/team.h"

INLINE vi byte_differences(vi a, vi b) { return (int)__vabsdiffu4(a, b); }
INLINE vi sum_bytes(vi a) { return (int)__dp4a((unsigned)a, 0x01010101U, 0U); }
INLINE vi add_squares(vi sum, vi a) { return (int)__dp4a((unsigned)a, (unsigned)a, (unsigned)sum); }
INLINE vi count_bits(vi a) { return __popc(a); }

#endif
