/* Uses the code for scale.fuse twice over: as `plain`, with n fixed at 2, and as `full`, with n
 * left open, a weights file and threads. The first argument names that file. */
#include "full.h"
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>

static const float x[2][4] = {{2, 1, -1, 0}, {-4, 0, 5, -3}};

static void show(const char *name, const float *values, int64_t count) {
    printf("%s", name);
    for (int64_t i = 0; i < count; i++)
        printf(" %g", values[i] + 0.0);
    printf("\n");
}

static void one_by_one(void *self, fusec_task task, void *closure, int parts) {
    (void)self;
    while (parts--)
        task(closure, parts);
}

static int run_full(const void *weights, int64_t n, int32_t row, const fusec_parallel *parallel) {
    static _Alignas(64) char workspace[FULL_WORKSPACE_BYTES + 1];
    float y[8], first[4], positives[8];
    full_dims dims = {.n = n};
    int status = full_run(workspace, &dims, weights, x[0], &row, y, first, positives, parallel);
    if (status != 0) {
        fprintf(stderr, "%s\n", full_error(status));
        return status;
    }
    show("y", y, 4 * n);
    show("first", first, 4);
    show("positives", positives, dims.positives);
    return 0;
}

int main(int argc, char **argv) {
    static _Alignas(64) char workspace[PLAIN_WORKSPACE_BYTES + 1], weights[FULL_WEIGHTS_BYTES];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || !fread(weights, sizeof weights, 1, file) || fclose(file) != 0)
        return 2;
    float y[8];
    if (!plain_supported() || !full_supported() || plain_run(workspace, x[0], &(int32_t){0}, y))
        return 2;
    show("plain", y, 8);

    fusec_parallel own = {one_by_one, NULL}, *pool = fusec_pool_create(2);
    int failed = run_full(weights, 2, 1, pool) || run_full(weights, 1, 0, &own);
    fusec_pool_destroy(pool);
    return failed || !run_full(weights, 1, 1, NULL) || !run_full(weights, 3, 0, NULL);
}
