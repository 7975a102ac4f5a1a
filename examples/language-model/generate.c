// Continues a text with a language model that was compiled to C, always by its likeliest token.
#include "lm.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "vocabulary.inc"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// STEP and CONTEXT, the bounds of a call's tokens and of the cache, come from the build.
static _Alignas(64) char workspace[LM_WORKSPACE_BYTES], state[LM_STATE_BYTES];
static int64_t tokens[CONTEXT], mask[CONTEXT];
static float logits[COUNT(token_texts)];

// All that is not ASCII counts as a letter, which a full tokeniser would look up.
static int kind_of(unsigned char c) {
    return isalpha(c) || c > 127 ? 'a' : isdigit(c) ? '0' : isspace(c) ? ' ' : '.';
}

// A word is a run of one kind, and takes the space or the apostrophe before it.
static int starts_word(const unsigned char *text, int at) {
    if (text[at] == ' ' && text[at + 1] && !isspace(text[at + 1]))
        return 1;
    int is_led = text[at - 1] == ' ' || (text[at - 1] == '\'' && isalpha(text[at]));
    return kind_of(text[at]) != kind_of(text[at - 1]) && !is_led;
}

// Applies the merges in their order, and returns how many tokens are left.
static int merge_word(int64_t *word, int count) {
    for (int m = 0; m < COUNT(merges) && count > 1; m++) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int is_pair =
                i + 1 < count && word[i] == merges[m].left && word[i + 1] == merges[m].right;
            word[kept++] = is_pair ? merges[m].merged : word[i];
            i += is_pair;
        }
        count = kept;
    }
    return count;
}

// Returns how many tokens it has, or 0 if they do not fit.
static int tokenise(const unsigned char *text) {
    int count = 0, word = 0;
    for (int at = 0; text[at]; at++) {
        if (at && starts_word(text, at))
            count = word += merge_word(tokens + word, count - word);
        if (count == CONTEXT)
            return 0;
        if (byte_tokens[text[at]] >= 0)
            tokens[count++] = byte_tokens[text[at]];
    }
    return word + merge_word(tokens + word, count - word);
}

static void feed(const int64_t *first, int count) {
    lm_dims dims = {.sequence_length = count, .total_sequence_length = lm_length(state) + count};
    int status = lm_run(workspace, state, &dims, first, mask, logits);
    if (status) {
        fprintf(stderr, "\n%s\n", lm_error(status));
        exit(1);
    }
}

int main(int argc, char **argv) {
    int count = argc > 1 ? tokenise((const unsigned char *)argv[1]) : 0;
    long wanted = argc > 2 ? strtol(argv[2], NULL, 10) : 64;
    if (!count) {
        fprintf(stderr, "usage: %s TEXT [TOKENS], with a text of 1 to %d tokens\n", argv[0],
                CONTEXT);
        return 2;
    }
    for (int i = 0; i < CONTEXT; i++)
        mask[i] = 1;
    lm_reset(state);
    for (int done = 0; done < count; done += STEP)
        feed(tokens + done, count - done < STEP ? count - done : STEP);
    fputs(argv[1], stdout);
    for (; wanted > 0; wanted--) {
        int64_t best = 0;
        for (int token = 1; token < COUNT(logits); token++)
            best = logits[token] > logits[best] ? token : best;
        if (!token_texts[best])
            break;
        fputs(token_texts[best], stdout);
        fflush(stdout);
        feed(&best, 1);
    }
    putchar('\n');
    return 0;
}
