// The thread pool runs every part exactly once, whoever calls it and however long it has slept.
#include "runtime/fusec_pool.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { MOST_PARTS = 37, ROUNDS = 2000, CALLERS = 4 };

// Not atomic, so ThreadSanitizer sees whether `run` orders the parts before its return.
static void count_part(void *closure, int part) {
    ((int *)closure)[part]++;
}

// Returns NULL if all went well.
static void *run_rounds(void *argument) {
    fusec_parallel *pool = argument;
    for (int round = 0; round < ROUNDS; round++) {
        int counts[MOST_PARTS] = {0}, parts = round % (MOST_PARTS + 1);
        pool->run(pool->self, count_part, counts, parts);
        for (int part = 0; part < MOST_PARTS; part++)
            if (counts[part] != (part < parts))
                return pool;
    }
    return NULL;
}

Test(pool, runs_each_part_once) {
    for (int threads = 1; threads <= 5; threads++) {
        fusec_parallel *pool = fusec_pool_create(threads);
        cr_assert_not_null(pool);
        cr_assert_null(run_rounds(pool));
        fusec_pool_destroy(pool);
    }
}

Test(pool, serves_several_callers) {
    fusec_parallel *pool = fusec_pool_create(3);
    pthread_t callers[CALLERS];
    for (int n = 0; n < CALLERS; n++)
        cr_assert_eq(pthread_create(&callers[n], NULL, run_rounds, pool), 0);
    for (int n = 0; n < CALLERS; n++) {
        void *failure;
        pthread_join(callers[n], &failure);
        cr_assert_null(failure);
    }
    fusec_pool_destroy(pool);
}

typedef struct {
    fusec_parallel *pool;
    int counts[3][2];
} Nested;

static void run_inner_loop(void *closure, int part) {
    Nested *nested = closure;
    nested->pool->run(nested->pool->self, count_part, nested->counts[part], 2);
}

Test(pool, lets_a_task_call_it) {
    Nested nested = {.pool = fusec_pool_create(2)};
    const int ones[] = {1, 1, 1, 1, 1, 1};
    nested.pool->run(nested.pool->self, run_inner_loop, &nested, 3);
    cr_assert_arr_eq(nested.counts, ones, sizeof ones);
    fusec_pool_destroy(nested.pool);
}

// Returns only when three threads are inside it at once.
static void meet(void *closure, int part) {
    (void)part;
    atomic_int *arrived = closure;
    atomic_fetch_add(arrived, 1);
    while (atomic_load(arrived) < 3)
        nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
}

Test(pool, wakes_workers_that_sleep, .timeout = 60) {
    fusec_parallel *pool = fusec_pool_create(3);
    for (int round = 0; round < 3; round++) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        atomic_int arrived = 0;
        pool->run(pool->self, meet, &arrived, 3);
        cr_assert_eq(atomic_load(&arrived), 3);
    }
    fusec_pool_destroy(pool);
}

Test(pool, refuses_no_threads) {
    cr_assert_null(fusec_pool_create(0));
    cr_assert_null(fusec_pool_create(-1));
    fusec_pool_destroy(NULL);
}
