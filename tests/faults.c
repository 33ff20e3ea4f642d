#include "faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_LIVE = 4096, NEVER = -1, CUDA_OUT_OF_MEMORY = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool watching;
static atomic_int turn, fatal_turn, live_count;
static void *live[MOST_LIVE];

static bool fails(void) {
    if (!watching || turn++ != fatal_turn) return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *block) {
    if (!watching || !block) return block;
    pthread_mutex_lock(&lock);
    if (live_count == MOST_LIVE) abort();
    live[live_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

static void *forget(void *block) {
    if (!live_count) return block;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < live_count; i++)
        if (live[i] == block) live[i] = live[--live_count];
    pthread_mutex_unlock(&lock);
    return block;
}

/* These are the linker's names, and only it calls them. */
// NOLINTBEGIN(*-reserved-identifier,*-macro-parentheses,cert-dcl*,misc-use-internal-linkage)
#define WRAP(type, name, ...)                                    \
    type __real_##name(__VA_ARGS__), __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

typedef void *block;
WRAP(block, malloc, size_t size) { return fails() ? NULL : remember(__real_malloc(size)); }
WRAP(block, calloc, size_t count, size_t size) {
    return fails() ? NULL : remember(__real_calloc(count, size));
}
WRAP(block, realloc, void *old, size_t size) {
    return fails() ? NULL : remember(__real_realloc(forget(old), size));
}
WRAP(block, strdup, const char *text) { return fails() ? NULL : remember(__real_strdup(text)); }
WRAP(block, strndup, const char *text, size_t most) {
    return fails() ? NULL : remember(__real_strndup(text, most));
}
WRAP(void, free, void *memory) { __real_free(forget(memory)); }

static int remember_made(int error, void **memory) {
    if (!error) remember(*memory);
    return error;
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size) {
    return fails() ? 1 : remember_made(__real_posix_memalign(memory, alignment, size), memory);
}

WRAP(int, vasprintf, char **text, const char *format, va_list values) {
    const int length = fails() ? -1 : __real_vasprintf(text, format, values);
    remember_made(length < 0, (void **)text);
    return length;
}

WRAP(int, asprintf, char **text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const int length = __wrap_vasprintf(text, format, values);
    va_end(values);
    return length;
}

#ifdef RN_HAVE_CUDA
WRAP(int, cudaMalloc, void **memory, size_t size) {
    return fails() ? CUDA_OUT_OF_MEMORY : remember_made(__real_cudaMalloc(memory, size), memory);
}
WRAP(int, cudaMallocHost, void **memory, size_t size) {
    return fails() ? CUDA_OUT_OF_MEMORY : remember_made(__real_cudaMallocHost(memory, size), memory);
}
WRAP(int, cudaFree, void *memory) { return __real_cudaFree(forget(memory)); }
WRAP(int, cudaFreeHost, void *memory) { return __real_cudaFreeHost(forget(memory)); }
#endif
// NOLINTEND(*-reserved-identifier,*-macro-parentheses,cert-dcl*,misc-use-internal-linkage)

static rn_status attempt(const faulty_work *work, rn_context **context) {
    const rn_context_options options = target_options();
    watching = true;
    rn_status status = *context ? RN_OK : rn_context_create(&options, context);
    if (status == RN_OK) status = work->run(*context, work->user);
    if (status == RN_OK) status = rn_synchronize(*context);
    watching = false;
    if (status != RN_OK && (status != RN_ERROR_MEMORY || fatal_turn == NEVER))
        fail_msg("with allocation %d failing: status %d, %s", fatal_turn, status, rn_message(*context));
    work->check(status, work->user);
    return status;
}

/* The first round fails nothing, and lets the system's libraries take what they keep. */
int fail_each_allocation(const faulty_work *work) {
    for (int fatal = NEVER;; fatal++) {
        rn_context *context = NULL;
        turn = 0;
        live_count = 0;
        fatal_turn = fatal;
        const rn_status status = attempt(work, &context);
        const bool reached = turn > fatal;
        fatal_turn = NEVER;
        if (status != RN_OK && context) attempt(work, &context);
        rn_context_destroy(context);
        if (live_count && fatal != NEVER)
            fail_msg("with allocation %d failing, %d blocks leak", fatal, live_count);
        if (!reached) return fatal;
    }
}
