// What the client programs share. They use fusec.h alone and no test framework, so that they can
// watch the allocator, and run under ThreadSanitizer.
#ifndef FUSEC_TESTS_LIBRARY_CLIENTS_CLIENT_H
#define FUSEC_TESTS_LIBRARY_CLIENTS_CLIENT_H

#include "driver/fusec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

enum { MOST_ROWS = 40, COLUMNS = 512 };

static inline void expect(int holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold\n", line, condition);
    exit(1);
}

// The C compiler would take too long for so many models.
static inline fusec_model *create_quick_model(void) {
    fusec_model *model = fusec_create();
#ifndef FUSEC_HAVE_LLVM
    EXPECT(fusec_set(model, "engine", "eval") == FUSEC_OK);
#endif
    EXPECT(fusec_set(model, "cache", "off") == FUSEC_OK);
    return model;
}

static inline fusec_status load_affine(fusec_model *model) {
    const char *text = "fusec 1\ngraph affine(f32[rows, 512] x) -> (y):\n  y = 2 * x + 1\n";
    return fusec_load_bytes(model, text, strlen(text));
}

static inline void run_affine(fusec_model *model, int rows) {
    float x[MOST_ROWS * COLUMNS], y[MOST_ROWS * COLUMNS];
    for (int i = 0; i < rows * COLUMNS; i++)
        x[i] = (float)i;
    fusec_tensor input = {"x", FUSEC_F32, 2, (int64_t[]){rows, COLUMNS}, x, sizeof x};
    EXPECT(fusec_run(model, &input, 1, &(fusec_buffer){y, sizeof y}, 1) == FUSEC_OK);
    for (int i = 0; i < rows * COLUMNS; i++)
        EXPECT(y[i] == (float)(2 * i + 1));
}

#endif
