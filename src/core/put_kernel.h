#ifndef RN_CORE_PUT_KERNEL_H
#define RN_CORE_PUT_KERNEL_H

#include "core/kernel.h"

enum { RN_PUT_WORDS = 1016 };

/* Writes words that travel in the launch itself. Launched 1 x 1 x 1. */
typedef struct put_words_args {
    uint32_t *to;
    int count;
    uint32_t words[RN_PUT_WORDS];
} put_words_args;
RN_DECLARE_KERNEL(put_words);

#endif
