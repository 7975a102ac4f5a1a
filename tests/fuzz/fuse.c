// A graph in text, and then its file of constants.
#include "frontend/text/graph_text.h"
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    Bytes text = take_file(&input);
    const char *path = input.size ? save_file(ctx, "model.fuse.data", input) : "";
    try_model(ctx, read_graph_text(ctx, path, (const char *)text.data, text.size));
}
