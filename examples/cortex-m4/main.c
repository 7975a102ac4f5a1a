// Classifies one handwritten image of each digit with an int8 model, on a bare Cortex-M4.
#include "board.h"
#include "digits.h"

enum { PIXELS = 64, DIGITS = 10 };

static const float samples[DIGITS][PIXELS] = {
#include "../digits/samples.inc"
};

static _Alignas(64) char workspace[DIGITS_WORKSPACE_BYTES + 1];

int main(void) {
    for (uint32_t sample = 0; sample < DIGITS; sample++) {
        float logits[DIGITS];
        int status = digits_run(workspace, samples[sample], logits);
        if (status) {
            print_text(digits_error(status));
            return 1;
        }
        uint32_t best = 0;
        for (uint32_t digit = 1; digit < DIGITS; digit++)
            best = logits[digit] > logits[best] ? digit : best;
        print_text("The image of ");
        print_number(sample);
        print_text(" reads as ");
        print_number(best);
        print_text(".\n");
    }
    return 0;
}
