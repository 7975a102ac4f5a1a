// Draws a handwritten digit and classifies it with the C that fusec made from digits.onnx.
// Usage: classify [DIGIT], where DIGIT picks the sample.
#include "digits.h"

#include <stdio.h>

enum { SIDE = 8, FULL_INK = 16, DIGITS = 10 };

static const float samples[DIGITS][SIDE * SIDE] = {
#include "samples.inc"
};

static void draw(const float *image) {
    static const char shades[] = " .:+*#@";
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            int ink = (int)image[row * SIDE + column];
            char shade = shades[ink * (sizeof shades - 2) / FULL_INK];
            printf("%c%c", shade, shade);
        }
        printf("\n");
    }
}

static int most_likely(const float *logits) {
    int best = 0;
    for (int digit = 1; digit < DIGITS; digit++)
        if (logits[digit] > logits[best])
            best = digit;
    return best;
}

int main(int argc, char **argv) {
    const char *choice = argc > 1 ? argv[1] : "3";
    if (argc > 2 || choice[0] < '0' || choice[0] > '9' || choice[1]) {
        fprintf(stderr, "usage: classify [DIGIT]\n");
        return 2;
    }
    if (!digits_supported()) {
        fprintf(stderr, "classify: the model was compiled for another CPU\n");
        return 1;
    }

    // The model allocates nothing. One more byte, because a model may need no workspace at all.
    static _Alignas(64) char workspace[DIGITS_WORKSPACE_BYTES + 1];
    const float *image = samples[choice[0] - '0'];
    float logits[DIGITS];
    int status = digits_run(workspace, image, logits);
    if (status) {
        fprintf(stderr, "classify: %s\n", digits_error(status));
        return 1;
    }
    draw(image);
    printf("The model reads this as %d.\n", most_likely(logits));
    return 0;
}
