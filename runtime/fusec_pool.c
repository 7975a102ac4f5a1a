/* A thread pool for many short parallel loops. Workers spin for a moment after each loop, so the
 * next starts at once, and then sleep. It needs C99, POSIX threads and the __atomic builtins. */
#if !defined(_POSIX_C_SOURCE) && !defined(_XOPEN_SOURCE) && !defined(__APPLE__)
#define _POSIX_C_SOURCE 200809L
#endif

#include "fusec_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define ADD(place, amount) __atomic_add_fetch(place, amount, __ATOMIC_SEQ_CST)

enum {
    CACHE_LINE = 64,
    SPINS_PER_YIELD = 256,
    SPIN_NANOSECONDS = 1000000 /* longer than most serial stretches of a model */
};

typedef struct {
    fusec_parallel parallel;
    pthread_t *workers;
    int worker_count;
    sigset_t blocked; /* the signals that its maker, and so each worker, does not take */
    unsigned home;    /* the generation that has the workers */
    unsigned busy_in; /* the generation in which a caller owns the loop below, or 0 */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    char apart[CACHE_LINE];

    /* The loop. Its description may be read only by a thread that holds one of its parts, since
     * the caller waits for that thread. */
    int unclaimed; /* parts; taken from the front, so the next is parts - unclaimed */
    int unfinished;
    int sleepers, is_stopping;
    int parts;
    fusec_task task;
    void *closure;
} Pool;

/* One more in a forked child, which has its parent's pools but none of their threads. */
static unsigned generation = 1;

static void count_generation(void) {
    generation++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_generation);
}

/* Now and then it gives up the core, in case the thread that is awaited has none. */
static void relax(unsigned spins) {
    if (spins % SPINS_PER_YIELD == 0)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ __volatile__("yield");
#endif
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void run_parts(Pool *pool) {
    int left = LOAD(&pool->unclaimed), finished = 0;
    while (left > 0) {
        if (__atomic_compare_exchange_n(&pool->unclaimed, &left, left - 1, 1, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST)) {
            pool->task(pool->closure, pool->parts - left);
            finished++;
            left = LOAD(&pool->unclaimed);
        }
    }
    if (finished)
        ADD(&pool->unfinished, -finished);
}

static int has_news(Pool *pool) {
    return LOAD(&pool->unclaimed) > 0 || LOAD(&pool->is_stopping);
}

/* A sleeper counts itself before it looks for work, and a caller posts work before it counts the
 * sleepers, so one of them sees the other. It spins again after any wake-up, even one that came
 * too late for its loop, because more loops are likely to follow. */
static void wait_for_news(Pool *pool) {
    long long deadline = 0;
    for (unsigned spins = 1; !has_news(pool); spins++) {
        relax(spins);
        if (spins % SPINS_PER_YIELD != 0)
            continue;
        if (!deadline)
            deadline = nanoseconds() + SPIN_NANOSECONDS;
        if (nanoseconds() < deadline)
            continue;
        pthread_mutex_lock(&pool->lock);
        ADD(&pool->sleepers, 1);
        if (!has_news(pool))
            pthread_cond_wait(&pool->wake, &pool->lock);
        ADD(&pool->sleepers, -1);
        pthread_mutex_unlock(&pool->lock);
        return;
    }
}

static void *work(void *argument) {
    Pool *pool = (Pool *)argument;
    while (!LOAD(&pool->is_stopping)) {
        run_parts(pool);
        wait_for_news(pool);
    }
    return NULL;
}

static void wake_workers(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

/* Starts as many as it can. Whatever the pool was doing in a parent process is forgotten. */
static void start_workers(Pool *pool, int count) {
    sigset_t callers;
    pool->worker_count = pool->unclaimed = pool->sleepers = 0;
    if (pthread_mutex_init(&pool->lock, NULL) != 0)
        return;
    if (pthread_cond_init(&pool->wake, NULL) != 0) {
        pthread_mutex_destroy(&pool->lock);
        return;
    }
    pool->home = generation;
    pthread_sigmask(SIG_SETMASK, &pool->blocked, &callers);
    while (pool->worker_count < count &&
           pthread_create(&pool->workers[pool->worker_count], NULL, work, pool) == 0)
        pool->worker_count++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

/* A caller that finds the workers taken, by another thread or by its own task, works alone. */
static void run(void *self, fusec_task task, void *closure, int parts) {
    Pool *pool = (Pool *)self;
    if (parts <= 1 ||
        __atomic_exchange_n(&pool->busy_in, generation, __ATOMIC_ACQUIRE) == generation) {
        for (int part = 0; part < parts; part++)
            task(closure, part);
        return;
    }
    if (pool->home != generation)
        start_workers(pool, pool->worker_count);
    pool->task = task;
    pool->closure = closure;
    pool->parts = parts;
    __atomic_store_n(&pool->unfinished, parts, __ATOMIC_RELAXED);
    __atomic_store_n(&pool->unclaimed, parts, __ATOMIC_SEQ_CST);
    if (LOAD(&pool->sleepers))
        wake_workers(pool);
    run_parts(pool);
    for (unsigned spins = 1; LOAD(&pool->unfinished); spins++)
        relax(spins);
    __atomic_store_n(&pool->busy_in, 0, __ATOMIC_RELEASE);
}

fusec_parallel *fusec_pool_create(int threads) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    Pool *pool = threads >= 1 ? (Pool *)calloc(1, sizeof *pool) : NULL;
    if (!pool)
        return NULL;
    pool->parallel.run = run;
    pool->parallel.self = pool;
    pool->workers = (pthread_t *)calloc((size_t)threads, sizeof *pool->workers);
    pthread_sigmask(SIG_BLOCK, NULL, &pool->blocked);
    if (pool->workers)
        start_workers(pool, threads - 1);
    if (pool->worker_count == threads - 1)
        return &pool->parallel;
    fusec_pool_destroy(&pool->parallel);
    return NULL;
}

void fusec_pool_destroy(fusec_parallel *pool) {
    if (!pool)
        return;
    Pool *self = (Pool *)pool->self;
    if (self->home == generation) {
        ADD(&self->is_stopping, 1);
        wake_workers(self);
        for (int n = 0; n < self->worker_count; n++)
            pthread_join(self->workers[n], NULL);
        pthread_cond_destroy(&self->wake);
        pthread_mutex_destroy(&self->lock);
    }
    free(self->workers);
    free(self);
}
