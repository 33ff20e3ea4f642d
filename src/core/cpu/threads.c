#include "core/cpu/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/system.h"

/* Launches come in quick runs, and waking a sleeper takes longer than a small one: look again this often,
 * yielding in between, before sleeping. */
enum { POLLS = 200 };
enum { STACK_BYTES = 4 << 20 }; /* tile scratch is on the stack, and some systems' default is small */

struct rn_pool {
    long process;
    pthread_mutex_t lock;
    pthread_cond_t posted, drained;
    rn_job *job;
    void *user;
    int64_t jobs;
    _Atomic int64_t next;
    atomic_uint round;
    atomic_int busy; /* workers inside the current round */
    bool open;       /* whether a worker may still join it */
    bool stopping;
    int workers;
    pthread_t worker[];
};

/* Takes runs of jobs that shrink as the work runs out: few atomics, near neighbours, an even finish. */
static void drain(struct rn_pool *pool) {
    for (;;) {
        const int64_t left = pool->jobs - atomic_load_explicit(&pool->next, memory_order_relaxed);
        if (left <= 0) return;
        const int64_t run = 1 + left / (8 * ((int64_t)pool->workers + 1));
        const int64_t begin = atomic_fetch_add_explicit(&pool->next, run, memory_order_relaxed);
        for (int64_t i = begin; i < begin + run && i < pool->jobs; i++) pool->job(pool->user, i);
    }
}

static void *work(void *argument) {
    struct rn_pool *pool = argument;
    for (unsigned seen = 0;;) {
        for (int i = 0; i < POLLS && pool->round == seen; i++) sched_yield();
        pthread_mutex_lock(&pool->lock);
        while (pool->round == seen) pthread_cond_wait(&pool->posted, &pool->lock);
        seen = pool->round;
        const bool stopping = pool->stopping, joined = pool->open;
        if (joined) pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        if (stopping) return NULL;
        if (!joined) continue;
        drain(pool);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0) pthread_cond_signal(&pool->drained);
        pthread_mutex_unlock(&pool->lock);
    }
}

static struct rn_pool *start(int workers) {
    struct rn_pool *pool = calloc(1, sizeof *pool + (size_t)workers * sizeof(pthread_t));
    if (!pool) return NULL;
    pool->process = rn_system_process();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->drained, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (pool->workers < workers &&
           pthread_create(&pool->worker[pool->workers], &attributes, work, pool) == 0)
        pool->workers++;
    pthread_attr_destroy(&attributes);
    return pool;
}

/* A forked child has the pool's memory, but not its threads, and its lock may be held for ever. */
static void forget_if_forked(rn_threads *threads) {
    if (!threads->pool || threads->pool->process == rn_system_process()) return;
    free(threads->pool);
    threads->pool = NULL;
}

void rn_threads_run(rn_threads *threads, rn_job *job, void *user, int64_t jobs) {
    struct rn_pool *pool = NULL;
    if (jobs > 1 && threads->count > 1) {
        forget_if_forked(threads);
        if (!threads->pool) threads->pool = start(threads->count - 1);
        pool = threads->pool;
    }
    if (!pool) {
        for (int64_t i = 0; i < jobs; i++) job(user, i);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->user = user;
    pool->jobs = jobs;
    pool->next = 0;
    pool->open = true;
    pool->round++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);

    drain(pool);

    for (int i = 0; i < POLLS && pool->busy > 0; i++) sched_yield();
    pthread_mutex_lock(&pool->lock);
    pool->open = false;
    while (pool->busy > 0) pthread_cond_wait(&pool->drained, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void rn_threads_stop(rn_threads *threads) {
    forget_if_forked(threads);
    struct rn_pool *pool = threads->pool;
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pool->round++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->posted);
    for (int i = 0; i < pool->workers; i++) pthread_join(pool->worker[i], NULL);
    pthread_cond_destroy(&pool->drained);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    threads->pool = NULL;
}
