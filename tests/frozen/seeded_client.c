/* Uses the code for noise.fuse, with the weights file that the first argument names. */
#include "noise.h"

#include <stdio.h>

enum { COUNT = 8 };

static _Alignas(64) char workspace[NOISE_WORKSPACE_BYTES + 1], weights[NOISE_WEIGHTS_BYTES];

static int show_run(const uint64_t seed) {
    static const float x[COUNT] = {1, 1, 1, 1, 1, 1, 1, 1};
    float y[COUNT];
    int status = noise_run(workspace, weights, x, &seed, y);
    for (int i = 0; status == 0 && i < COUNT; i++)
        printf("%.9g%c", y[i], i + 1 < COUNT ? ' ' : '\n');
    return status;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || !fread(weights, sizeof weights, 1, file) || fclose(file) != 0)
        return 2;
    int (*check)(const void *) = noise_check_weights;
    int status = check(weights);
    if (status != 0) {
        fprintf(stderr, "%s\n", noise_error(status));
        return 1;
    }
    return show_run(7) || show_run(8) || show_run(7) ? 2 : 0;
}
