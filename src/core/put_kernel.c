#include "core/put_kernel.h"

#include "core/lanes.h"

enum { THREADS = 1024 };

KERNEL(put_words, 1, 1) {
    (void)tile;
    FOR_EACH(i, a->count) a->to[i] = a->words[i];
}
