// Stands in for libFuzzer in an ordinary build: runs each file once, and says which are refused.
#include "tests/fuzz/support/harness.h"

static void replay(Ctx *ctx, void *path) {
    const char *refusal = refusal_of(read_file(ctx, path));
    if (refusal)
        printf("refused %s: %s\n", base_name(path), refusal);
}

int main(int argc, char **argv) {
    Ctx *ctx = create_context();
    bool has_read = true;
    for (int i = 1; i < argc && has_read; i++)
        has_read = protect(ctx, replay, argv[i]);
    if (!has_read)
        fprintf(stderr, "%s\n", ctx->message);
    destroy_context(ctx);
    return !has_read;
}
