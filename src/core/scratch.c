#include "core/scratch.h"

#include "core/context.h"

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

rn_status rn_scratch_take(rn_context *context, size_t bytes, void **memory) {
    rn_scratch *pool = &context->scratch;
    if (pool->used == RN_SCRATCH_BLOCKS)
        return rn_fail(context, RN_ERROR_MEMORY, "calls are nested too deeply");
    int best = -1;
    for (int i = pool->used; i < pool->count; i++)
        if (pool->blocks[i].bytes >= bytes && (best < 0 || pool->blocks[i].bytes < pool->blocks[best].bytes))
            best = i;
    if (best < 0) {
        rn_context_trim(context);
        void *fresh = context->backend->allocate(context, context->device, bytes);
        if (!fresh)
            return rn_fail(context, RN_ERROR_MEMORY, "out of memory: %zu MB of scratch", bytes / 1000000);
        best = pool->count++;
        pool->blocks[best] = (struct rn_block){fresh, bytes};
    }
    const struct rn_block taken = pool->blocks[best];
    pool->blocks[best] = pool->blocks[pool->used];
    pool->blocks[pool->used++] = taken;
    *memory = taken.memory;
    return RN_OK;
}

int rn_scratch_mark(const rn_context *context) { return context->scratch.used; }

rn_status rn_scratch_rewind(rn_context *context, int mark, rn_status status) {
    context->scratch.used = mark;
    return status;
}

void *rn_arena_take(rn_arena *arena, size_t bytes) {
    char *part = arena->base ? arena->base + arena->bytes : NULL;
    arena->bytes += (bytes + 255) / 256 * 256;
    return part;
}

void *rn_arena_take_padded(rn_arena *arena, size_t count, size_t size) {
    return rn_arena_take(arena, count * size + RN_MAX_LANES * sizeof(float));
}
