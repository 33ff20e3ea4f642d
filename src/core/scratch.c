#include "core/scratch.h"

#include <string.h>

#include "core/context.h"
#include "core/put_kernel.h"
#include "core/system.h"

enum { GRAIN = 16 }; /* so that the aligned word round any byte is inside */

void rn_context_trim(rn_context *context) {
    rn_scratch *pool = &context->scratch;
    while (pool->count > pool->used)
        context->backend->release(context, context->device, pool->blocks[--pool->count].memory);
}

rn_status rn_default_budget(rn_context *context, size_t *bytes) {
    const rn_scratch *pool = &context->scratch;
    RN_TRY(context->backend->free_memory(context, bytes));
    for (int i = pool->used; i < pool->count; i++) *bytes += pool->blocks[i].bytes;
    *bytes /= 2;
    return RN_OK;
}

/* These two give the index of an idle block. */
static rn_status find_in_pool(rn_context *context, size_t bytes, int *found) {
    rn_scratch *pool = &context->scratch;
    if (pool->moved) RN_TRY(rn_event_follow(context, &pool->last_use));
    pool->moved = false;
    int best = -1;
    for (int i = pool->used; i < pool->count; i++)
        if (pool->blocks[i].bytes >= bytes && (best < 0 || pool->blocks[i].bytes < pool->blocks[best].bytes))
            best = i;
    if (best < 0) {
        rn_context_trim(context);
        void *fresh;
        if (context->device == RN_CPU) bytes = rn_quickest_size(bytes);
        const rn_status status = context->backend->allocate(context, context->device, bytes, &fresh);
        if (status == RN_ERROR_MEMORY)
            return rn_fail(context, status, "out of memory: %zu MB of scratch", bytes / 1000000);
        RN_TRY(status);
        best = pool->count++;
        pool->blocks[best] = (struct rn_block){fresh, bytes, false};
    }
    *found = best;
    return RN_OK;
}

static rn_status add_to_graph(rn_context *context, size_t bytes, int *found) {
    rn_scratch *pool = &context->scratch;
    void *fresh;
    RN_TRY(context->backend->queue->allocate(context, bytes, &fresh));
    pool->blocks[ *found = pool->count++] = (struct rn_block){fresh, bytes, true};
    return RN_OK;
}

rn_status rn_scratch_take(rn_context *context, size_t bytes, void **memory) {
    rn_scratch *pool = &context->scratch;
    if (pool->used == RN_SCRATCH_BLOCKS)
        return rn_fail(context, RN_ERROR_MEMORY, "calls are nested too deeply");
    int found = 0;
    RN_TRY((rn_is_capturing(context) ? add_to_graph
                                     : find_in_pool)(context, (bytes + GRAIN - 1) / GRAIN * GRAIN, &found));
    const struct rn_block taken = pool->blocks[found];
    pool->blocks[found] = pool->blocks[pool->used];
    pool->blocks[pool->used++] = taken;
    *memory = taken.memory;
    return RN_OK;
}

rn_status rn_scratch_put(rn_context *context, const void *from, size_t bytes, void **memory) {
    enum { MOST_LAUNCHES = 16 };
    put_words_args args;
    RN_TRY(rn_scratch_take(context, bytes, memory));
    if (bytes > MOST_LAUNCHES * sizeof args.words && !rn_is_capturing(context))
        return rn_upload(context, *memory, from, bytes);
    for (size_t done = 0; done < bytes; done += sizeof args.words) {
        const size_t part = bytes - done < sizeof args.words ? bytes - done : sizeof args.words;
        args.to = (uint32_t *)((char *)*memory + done), args.count = (int)(part + 3) / 4;
        args.words[args.count - 1] = 0;
        memcpy(args.words, (const char *)from + done, part);
        RN_TRY(RN_LAUNCH(context, put_words, &args, 1, 1, 1));
    }
    return RN_OK;
}

int rn_scratch_mark(const rn_context *context) { return context->scratch.used; }

rn_status rn_scratch_rewind(rn_context *context, int mark, rn_status status) {
    rn_scratch *pool = &context->scratch;
    bool pooled = false;
    while (pool->used > mark) {
        struct rn_block *block = &pool->blocks[--pool->used];
        pooled |= !block->of_graph;
        if (!block->of_graph) continue;
        if (status == RN_OK) status = context->backend->queue->release(context, block->memory);
        *block = pool->blocks[--pool->count];
    }
    if (!pooled || mark > 0) return status;
    /* The stream may be gone by the time that another needs the blocks. */
    const rn_status marked = rn_event_record(context, &pool->last_use);
    return status == RN_OK ? marked : status;
}

rn_status rn_open_arena(rn_context *context, rn_arena *arena) {
    const size_t bytes = arena->bytes;
    arena->bytes = 0;
    return rn_scratch_take(context, bytes, (void **)&arena->base);
}

void *rn_arena_take(rn_arena *arena, size_t bytes) {
    char *part = arena->base ? arena->base + arena->bytes : NULL;
    arena->bytes += (bytes + 255) / 256 * 256;
    return part;
}

void *rn_arena_take_padded(rn_arena *arena, size_t count, size_t size) {
    return rn_arena_take(arena, count * size + RN_MAX_LANES * sizeof(float));
}
