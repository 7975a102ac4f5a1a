// Eight threads compile and run at once: on models of their own, through one disk cache, and on
// handles of one shared model.
#include "tests/library/clients/client.h"

#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 6 };

typedef struct {
    int number;
    fusec_model *shared;
    const char *cache;
} Worker;

// LLVM is not instrumented, so ThreadSanitizer sees its allocations but not the atomics that order
// them. Accesses that fusec's own code makes are all still checked.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((visibility("default"))) const char *__tsan_default_options(void) {
    return "ignore_noninstrumented_modules=1";
}

static void *work(void *argument) {
    const Worker *worker = argument;
    fusec_model *own = create_quick_model();
    EXPECT(fusec_set(own, "threads", worker->number % 2 ? "2" : "1") == FUSEC_OK);
    EXPECT(fusec_set(own, "cache", worker->cache) == FUSEC_OK);
    EXPECT(load_affine(own) == FUSEC_OK);
    for (int round = 0; round < ROUNDS; round++) {
        run_affine(own, 1 + 7 * round);
        run_affine(worker->shared, 1 + (worker->number * 5 + round * 11) % MOST_ROWS);
    }
    fusec_destroy(own);
    fusec_destroy(worker->shared);
    return NULL;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    EXPECT(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

int main(void) {
    char cache[] = "/tmp/fusec-threads-XXXXXX";
    EXPECT(mkdtemp(cache) != NULL);
    fusec_model *model = create_quick_model();
    EXPECT(load_affine(model) == FUSEC_OK);
    pthread_t threads[THREADS];
    Worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (Worker){i, fusec_share(model), cache};
        EXPECT(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    }
    fusec_destroy(model);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    remove_folder(cache);
    return 0;
}
