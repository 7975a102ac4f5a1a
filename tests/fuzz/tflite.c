// A TensorFlow Lite file.
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    try_model(ctx, read_model(ctx, "model.tflite", input, &(ReadOptions){0}));
}
