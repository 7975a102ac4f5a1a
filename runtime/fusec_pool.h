/* Threads for generated code: the parallel-for that it calls, and a pool that provides one. */
#ifndef FUSEC_POOL_H
#define FUSEC_POOL_H

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*fusec_task)(void *closure, int part);

/* `run` calls task(closure, part) once for each part in [0, parts), in any order and on any
 * threads, and returns when all have returned. Fill one in to use threads of your own. */
typedef struct fusec_parallel {
    void (*run)(void *self, fusec_task task, void *closure, int parts);
    void *self;
} fusec_parallel;

/* A pool in which the calling thread is one of `threads`. Returns NULL if it cannot be made.
 * In a forked child it starts threads of its own when it is first used. */
fusec_parallel *fusec_pool_create(int threads);
void fusec_pool_destroy(fusec_parallel *pool);

#ifdef __cplusplus
}
#endif

#endif
