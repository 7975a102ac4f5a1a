// What the page calls. It writes the pixels at image(), and reads the scores at logits().
#include "digits.h"

enum { PIXELS = 8 * 8, DIGITS = 10 };

static float pixels[PIXELS], scores[DIGITS];

__attribute__((export_name("image"))) float *image(void) {
    return pixels;
}

__attribute__((export_name("logits"))) const float *logits(void) {
    return scores;
}

__attribute__((export_name("classify"))) int classify(void) {
    static _Alignas(64) char workspace[DIGITS_WORKSPACE_BYTES + 1];
    return digits_run(workspace, pixels, scores);
}
