// A fork that is waiting goes before new work, so that busy threads cannot put it off for ever.
#include "driver/library/forks.h"

#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t entrance = PTHREAD_MUTEX_INITIALIZER; // held throughout a fork
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_left = PTHREAD_COND_INITIALIZER;
static int holders; // threads
static _Thread_local int depth;

static void before_fork(void) {
    pthread_mutex_lock(&entrance);
    pthread_mutex_lock(&lock);
    while (holders > (depth > 0))
        pthread_cond_wait(&has_left, &lock);
}

static void after_fork(void) {
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&entrance);
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
}

static void count_holders(int more) {
    pthread_mutex_lock(&lock);
    holders += more;
    pthread_cond_signal(&has_left);
    pthread_mutex_unlock(&lock);
}

void hold_forks(void) {
    pthread_once(&once, watch_forks);
    if (depth++)
        return;
    pthread_mutex_lock(&entrance);
    count_holders(1);
    pthread_mutex_unlock(&entrance);
}

void allow_forks(void) {
    if (!--depth)
        count_holders(-1);
}
