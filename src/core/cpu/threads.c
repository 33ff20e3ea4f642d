#include "core/cpu/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/system.h"

/* Launches come in quick runs, and waking a sleeper takes longer than a small one: look again this often,
 * yielding in between, before sleeping. */
enum { POLLS = 1000 };
enum { STACK_BYTES = 4 << 20 }; /* tile scratch is on the stack, and some systems' default is small */

struct rn_pool {
    long process;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    rn_job *job;
    void *user;
    int64_t jobs;
    _Atomic int64_t next;
    atomic_uint round;
    atomic_bool open;    /* whether a worker may still join the round */
    atomic_int busy;     /* workers inside it */
    atomic_int sleepers; /* threads that wait on `changed` */
    atomic_bool stopping;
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

static bool has_new_round(const struct rn_pool *pool, unsigned seen) { return pool->round != seen; }

static bool is_drained(const struct rn_pool *pool, unsigned unused) {
    (void)unused;
    return pool->busy == 0;
}

static void wait_until(struct rn_pool *pool, bool (*holds)(const struct rn_pool *, unsigned),
                       unsigned argument) {
    for (int i = 0; i < POLLS; i++, sched_yield())
        if (holds(pool, argument)) return;
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!holds(pool, argument)) pthread_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

/* The lock is touched only when someone sleeps. */
static void wake_sleepers(struct rn_pool *pool) {
    if (pool->sleepers == 0) return;
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
}

/* A worker counts itself in before it looks at `open`, and the caller closes before it looks at the count, so
 * either the worker stays out or the caller waits for it. A worker that is slow to wake delays nothing. */
static void *work(void *argument) {
    struct rn_pool *pool = argument;
    for (unsigned seen = 0;;) {
        wait_until(pool, has_new_round, seen);
        seen = pool->round;
        if (pool->stopping) return NULL;
        pool->busy++;
        if (pool->open) drain(pool);
        if (--pool->busy == 0 && !pool->open) wake_sleepers(pool);
    }
}

static struct rn_pool *start(int workers) {
    struct rn_pool *pool = calloc(1, sizeof *pool + (size_t)workers * sizeof(pthread_t));
    if (!pool) return NULL;
    pool->process = rn_system_process();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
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
    pool->job = job;
    pool->user = user;
    pool->jobs = jobs;
    pool->next = 0;
    pool->open = true;
    pool->round++;
    wake_sleepers(pool);
    drain(pool);
    pool->open = false;
    wait_until(pool, is_drained, 0);
}

void rn_threads_stop(rn_threads *threads) {
    forget_if_forked(threads);
    struct rn_pool *pool = threads->pool;
    if (!pool) return;
    pool->stopping = true;
    pool->round++;
    wake_sleepers(pool);
    for (int i = 0; i < pool->workers; i++) pthread_join(pool->worker[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    threads->pool = NULL;
}
