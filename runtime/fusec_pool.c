/* A thread pool for many short parallel loops. Workers spin for a moment after each loop, so the
 * next starts at once, and then sleep. It needs C99, the __atomic builtins of GCC and Clang, and
 * the threads of POSIX or of Windows. */
#if !defined(_POSIX_C_SOURCE) && !defined(_XOPEN_SOURCE) && !defined(__APPLE__) && !defined(_WIN32)
#define _POSIX_C_SOURCE 200809L
#endif
#if defined(_MSC_VER) && !defined(__clang__)
#error "build this file with clang-cl, or leave it out and fill in a fusec_parallel of your own"
#endif

#include "fusec_pool.h"

#include <stdlib.h>

/* One more in a forked child, which has its parent's pools but none of their threads. */
static unsigned generation = 1;

static void work(void *pool);

/* What each system provides: threads, a room for them to sleep in, and a clock. */
#if defined(_WIN32)
#include <windows.h>

typedef HANDLE Thread;
typedef char ThreadSettings;
typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE wake;
} WaitingRoom;

static void prepare_threads(ThreadSettings *settings) {
    (void)settings;
}

static DWORD WINAPI run_thread(void *pool) {
    work(pool);
    return 0;
}

static int start_thread(Thread *thread, const ThreadSettings *settings, void *pool) {
    (void)settings;
    *thread = CreateThread(NULL, 0, run_thread, pool, 0, NULL);
    return *thread != NULL;
}

static void join_thread(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static int open_room(WaitingRoom *room) {
    InitializeSRWLock(&room->lock);
    InitializeConditionVariable(&room->wake);
    return 1;
}

static long long nanoseconds(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (long long)((double)ticks.QuadPart * 1e9 / (double)per_second.QuadPart);
}

#define CLOSE_ROOM(room) (void)(room)
#define LOCK(room) AcquireSRWLockExclusive(&(room)->lock)
#define UNLOCK(room) ReleaseSRWLockExclusive(&(room)->lock)
#define SLEEP_IN(room) SleepConditionVariableSRW(&(room)->wake, &(room)->lock, INFINITE, 0)
#define WAKE_ALL(room) WakeAllConditionVariable(&(room)->wake)
#define GIVE_UP_CORE() SwitchToThread()

#else
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

typedef pthread_t Thread;
typedef sigset_t ThreadSettings; /* the signals that a pool's maker, and so each worker, blocks */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t wake;
} WaitingRoom;

static void count_generation(void) {
    generation++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_generation);
}

static void prepare_threads(ThreadSettings *blocked) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_sigmask(SIG_BLOCK, NULL, blocked);
}

static void *run_thread(void *pool) {
    work(pool);
    return NULL;
}

static int start_thread(Thread *thread, const ThreadSettings *blocked, void *pool) {
    sigset_t callers;
    pthread_sigmask(SIG_SETMASK, blocked, &callers);
    int error = pthread_create(thread, NULL, run_thread, pool);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return !error;
}

static void join_thread(Thread thread) {
    pthread_join(thread, NULL);
}

static int open_room(WaitingRoom *room) {
    if (pthread_mutex_init(&room->lock, NULL) != 0)
        return 0;
    if (pthread_cond_init(&room->wake, NULL) == 0)
        return 1;
    pthread_mutex_destroy(&room->lock);
    return 0;
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#define CLOSE_ROOM(room) (pthread_cond_destroy(&(room)->wake), pthread_mutex_destroy(&(room)->lock))
#define LOCK(room) pthread_mutex_lock(&(room)->lock)
#define UNLOCK(room) pthread_mutex_unlock(&(room)->lock)
#define SLEEP_IN(room) pthread_cond_wait(&(room)->wake, &(room)->lock)
#define WAKE_ALL(room) pthread_cond_broadcast(&(room)->wake)
#define GIVE_UP_CORE() sched_yield()
#endif

#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define ADD(place, amount) __atomic_add_fetch(place, amount, __ATOMIC_SEQ_CST)

enum {
    CACHE_LINE = 64,
    SPINS_PER_YIELD = 256,
    SPIN_NANOSECONDS = 1000000 /* longer than most serial stretches of a model */
};

typedef struct {
    fusec_parallel parallel;
    Thread *workers;
    int worker_count;
    ThreadSettings settings;
    unsigned home;    /* the generation that has the workers */
    unsigned busy_in; /* the generation in which a caller owns the loop below, or 0 */
    WaitingRoom room;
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

/* Now and then it gives up the core, in case the thread that is awaited has none. */
static void relax(unsigned spins) {
    if (spins % SPINS_PER_YIELD == 0)
        GIVE_UP_CORE();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ __volatile__("yield");
#endif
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
        LOCK(&pool->room);
        ADD(&pool->sleepers, 1);
        if (!has_news(pool))
            SLEEP_IN(&pool->room);
        ADD(&pool->sleepers, -1);
        UNLOCK(&pool->room);
        return;
    }
}

static void work(void *argument) {
    Pool *pool = (Pool *)argument;
    while (!LOAD(&pool->is_stopping)) {
        run_parts(pool);
        wait_for_news(pool);
    }
}

static void wake_workers(Pool *pool) {
    LOCK(&pool->room);
    WAKE_ALL(&pool->room);
    UNLOCK(&pool->room);
}

/* Starts as many as it can. Whatever the pool was doing in a parent process is forgotten. */
static void start_workers(Pool *pool, int count) {
    pool->worker_count = pool->unclaimed = pool->sleepers = 0;
    if (!open_room(&pool->room))
        return;
    pool->home = generation;
    while (pool->worker_count < count &&
           start_thread(&pool->workers[pool->worker_count], &pool->settings, pool))
        pool->worker_count++;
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
    Pool *pool = threads >= 1 ? (Pool *)calloc(1, sizeof *pool) : NULL;
    if (!pool)
        return NULL;
    pool->parallel.run = run;
    pool->parallel.self = pool;
    pool->workers = (Thread *)calloc((size_t)threads, sizeof *pool->workers);
    prepare_threads(&pool->settings);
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
            join_thread(self->workers[n]);
        CLOSE_ROOM(&self->room);
    }
    free(self->workers);
    free(self);
}
