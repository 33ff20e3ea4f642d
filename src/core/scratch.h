/* Scratch memory on the context's device, taken and given back like a stack.
 *
 * Blocks are kept for the next call, and all idle ones are dropped when none is large enough, so the pool
 * never holds more than one call has used at once. A CUDA graph outlives the call, and so gets blocks of its
 * own. */
#ifndef RN_CORE_SCRATCH_H
#define RN_CORE_SCRATCH_H

#include "core/queue.h"

enum { RN_SCRATCH_BLOCKS = 16 };

typedef struct rn_scratch {
    struct rn_block {
        void *memory;
        size_t bytes;
        bool of_graph;
    } blocks[2 * RN_SCRATCH_BLOCKS]; /* those in use first */
    int used, count;
    rn_event last_use;
    bool moved; /* to a stream that has yet to wait for that */
} rn_scratch;

rn_status rn_scratch_take(rn_context *context, size_t bytes, void **memory);

/* Takes a block, and fills it with a call's settings from the host. Up to 64 KB it never waits, and a graph
 * keeps the values. */
rn_status rn_scratch_put(rn_context *context, const void *from, size_t bytes, void **memory);

int rn_scratch_mark(const rn_context *context);

/* Gives back all that was taken since the mark, and passes `status` through. */
rn_status rn_scratch_rewind(rn_context *context, int mark, rn_status status);

/* Cuts one block into parts. Run the same code twice: with no base to learn the size, then with one. */
typedef struct rn_arena {
    char *base;
    size_t bytes;
} rn_arena;

/* Takes the block that an arena has measured, and readies the arena to cut it. */
rn_status rn_open_arena(rn_context *context, rn_arena *arena);

void *rn_arena_take(rn_arena *arena, size_t bytes);

/* Room for `count` items and for a vector that starts at the last. */
void *rn_arena_take_padded(rn_arena *arena, size_t count, size_t size);

#endif
