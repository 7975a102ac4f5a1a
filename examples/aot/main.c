// Runs a model that was compiled to C as part of this program's build.
#include "standardise.h"

#include <stdio.h>

int main(void) {
    // One more byte, because a model may need no workspace at all.
    static _Alignas(64) char workspace[STANDARDISE_WORKSPACE_BYTES + 1];
    const float x[2][4] = {{1, 1, 3, 3}, {9, 5, 9, 5}};
    float y[2][4];
    standardise_dims dims = {.rows = 2};
    if (!standardise_supported()) {
        fprintf(stderr, "the model was compiled for another CPU\n");
        return 1;
    }
    int status = standardise_run(workspace, &dims, x[0], y[0]);
    if (status) {
        fprintf(stderr, "%s\n", standardise_error(status));
        return 1;
    }
    for (int row = 0; row < 2; row++)
        printf("%g %g %g %g\n", y[row][0], y[row][1], y[row][2], y[row][3]);
    return 0;
}
