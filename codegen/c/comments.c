// What a reader of a kernel is told: the names of its parameters, and the comment above it.
#include "codegen/c/printer.h"
#include "ir/loops/description.h"

#include <string.h>

enum { LONGEST_PARAMETER = 28 };

static Strings words_of(Ctx *ctx, const char *name) {
    Strings words = {0};
    for (const char *rest = c_identifier(ctx, name, ""); *rest;) {
        size_t length = strcspn(rest, "_");
        if (length)
            PUSH(ctx, words, copy_string(ctx, rest, length));
        rest += length + (rest[length] != '\0');
    }
    return words;
}

// Those of `words` that `name` has too, in that order.
static Strings shared_words(Ctx *ctx, const Strings *words, const char *name) {
    enum { MOST_SKIPPED = 8 };
    Strings others = words_of(ctx, name), shared = {0};
    int next = 0;
    FOR_EACH (const char, word, *words) {
        for (int at = next; at < others.count && at <= next + MOST_SKIPPED; at++) {
            if (strcmp(word, others.items[at]) != 0)
                continue;
            PUSH(ctx, shared, word);
            next = at + 1;
            break;
        }
    }
    return shared;
}

// A function with several calls serves several tensors, so it takes what their names share:
// "layer1.conv.weight" and "layer2.conv.weight" give conv_weight. The end of a name says the most.
const char *parameter_hint(Ctx *ctx, const CKernel *kernel, int parameter) {
    const Description *first = kernel->calls.items[0]->description;
    if (!first)
        return NULL;
    Strings words = words_of(ctx, first->operands[parameter].name);
    for (int i = 1; i < kernel->calls.count && words.count; i++)
        words = shared_words(ctx, &words,
                             kernel->calls.items[i]->description->operands[parameter].name);
    size_t length = 0;
    int start = words.count;
    while (start && (length += strlen(words.items[start - 1]) + 1) <= LONGEST_PARAMETER + 1)
        start--;
    while (start < words.count && words.items[start][0] <= '9') // a digit cannot come first
        start++;
    if (start == words.count)
        return first->operands[parameter].noun;
    Strings kept = {words.items + start, words.count - start, 0};
    return join_strings(ctx, &kept, "_");
}

static void print_comment_line(Text *text, const char *start, const char *words) {
    print(text, "%s", start);
    print_wrapped(text, comment_text(text->ctx, words), " *      ");
}

static void print_description(CFunction *f, const Function *function,
                              const Description *description) {
    Ctx *ctx = f->ctx;
    print_comment_line(f->out, "Computes: ", description->action);
    if (*description->shapes)
        print_comment_line(f->out, "\n * Shapes: ", description->shapes);
    print_comment_line(f->out, "\n * Method: ", description->method);
    FOR_EACH (Buffer, buffer, function->buffers)
        print_comment_line(f->out, format_string(ctx, "\n *   %s: ", spelling_of(f, buffer)),
                           description->operands[buffer_at].text);
    print(f->out, "\n * ");
}

void print_kernel_comment(CFunction *f, const Function *function, const CKernel *kernel) {
    const Description *first = kernel->calls.items[0]->description;
    print(f->out, "\n/* ");
    if (first)
        print_description(f, function, first);
    FOR_EACH (Stmt, call, kernel->calls) {
        print_comment_line(f->out,
                           call_at ? "\n * And for: " : "For: ", call->label ? call->label : "");
        if (first && strcmp(call->description->shapes, first->shapes) != 0)
            print_comment_line(f->out, "\n *   as ", call->description->shapes);
    }
    print(f->out, " */\n");
}
