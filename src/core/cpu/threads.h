/* A context's worker threads. They start on first use, and again in a forked child. */
#ifndef RN_CORE_CPU_THREADS_H
#define RN_CORE_CPU_THREADS_H

#include <stdint.h>

typedef struct rn_threads {
    int count; /* the calling thread included */
    struct rn_pool *pool;
} rn_threads;

typedef void rn_job(void *user, int64_t index);

/* Calls job(user, i) for each i below `jobs`, and returns when all are done. Jobs must not call it again.
 * If threads cannot be started, fewer do the work. */
void rn_threads_run(rn_threads *threads, rn_job *job, void *user, int64_t jobs);

void rn_threads_stop(rn_threads *threads);

#endif
