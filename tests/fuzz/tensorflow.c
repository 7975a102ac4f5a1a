// A TensorFlow GraphDef, whose format is told from its content.
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    try_model(ctx, read_model(ctx, "model.pb", input, &(ReadOptions){0}));
}
