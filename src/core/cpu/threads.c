#include "core/cpu/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/system.h"

/* Launches come in quick runs, and waking a sleeper takes longer than a small one: look again this often,
 * yielding in between, before sleeping. */
enum { POLLS = 1000 };
enum { STACK_BYTES = 4 << 20 }; /* tile scratch is on the stack, and some systems' default is small */

/* A thread, the caller first, and the jobs that it does unless others get to them first. */
typedef struct member {
    alignas(64) _Atomic int64_t next;
    int64_t end;
    struct rn_pool *pool;
    pthread_t thread;
} member;

struct rn_pool {
    long process;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    rn_job *job;
    void *user;
    atomic_uint round;
    atomic_bool open;    /* whether a worker may still join the round */
    atomic_int busy;     /* workers inside it */
    atomic_int sleepers; /* threads that wait on `changed` */
    atomic_bool stopping;
    int workers;
    member members[];
};

/* A thread gets the same part of every launch, so what it wrote in one is in its own cache for the next. Then
 * it helps the others. Runs of jobs shrink as a part runs out: few atomics, and an even finish. */
static void drain(struct rn_pool *pool, int own) {
    for (int turn = 0; turn <= pool->workers; turn++) {
        member *m = &pool->members[(own + turn) % (pool->workers + 1)];
        for (int64_t left; (left = m->end - atomic_load_explicit(&m->next, memory_order_relaxed)) > 0;) {
            const int64_t run = 1 + left / 8,
                          begin = atomic_fetch_add_explicit(&m->next, run, memory_order_relaxed);
            for (int64_t i = begin; i < begin + run && i < m->end; i++) pool->job(pool->user, i);
        }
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

static void *work(void *argument);

/* Starts member `index`, if there is one. */
static bool start_member(struct rn_pool *pool, int index) {
    if (index > pool->workers || pool->stopping) return false;
    member *m = &pool->members[index];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    m->pool = pool;
    const bool started = pthread_create(&m->thread, &attributes, work, m) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* A worker counts itself in before it looks at `open`, and the caller closes before it looks at the count, so
 * either the worker stays out or the caller waits for it. A worker that is slow to wake delays nothing. */
static void serve(struct rn_pool *pool, int own) {
    for (unsigned seen = 0;;) {
        wait_until(pool, has_new_round, seen);
        seen = pool->round;
        if (pool->stopping) return;
        pool->busy++;
        if (pool->open) drain(pool, own);
        if (--pool->busy == 0 && !pool->open) wake_sleepers(pool);
    }
}

/* The first worker starts the others, so the caller pays for one. No more do so, as malloc would reserve a
 * heap for each. The part of one that is missing goes to the others. */
static void *work(void *argument) {
    const member *self = argument;
    struct rn_pool *pool = self->pool;
    const int own = (int)(self - pool->members);
    int last = own;
    while (own == 1 && start_member(pool, last + 1)) last++;
    serve(pool, own);
    for (; last > own; last--) pthread_join(pool->members[last].thread, NULL);
    return NULL;
}

static struct rn_pool *start(int workers) {
    const size_t bytes = sizeof(struct rn_pool) + (size_t)(workers + 1) * sizeof(member);
    struct rn_pool *pool = rn_allocate(bytes);
    if (!pool) return NULL;
    memset(pool, 0, bytes);
    pool->process = rn_system_process(), pool->workers = workers;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    if (!start_member(pool, 1)) pool->workers = 0;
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
    for (int i = 0, count = pool->workers + 1; i < count; i++) {
        atomic_store_explicit(&pool->members[i].next, (jobs * i + count - 1) / count, memory_order_relaxed);
        pool->members[i].end = (jobs * (i + 1) + count - 1) / count;
    }
    pool->open = true;
    pool->round++;
    wake_sleepers(pool);
    drain(pool, 0);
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
    if (pool->workers) pthread_join(pool->members[1].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    threads->pool = NULL;
}
