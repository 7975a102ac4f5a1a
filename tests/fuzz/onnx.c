// An ONNX model, and then its external data.
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    Bytes model = take_file(&input);
    const char *path = input.size ? save_file(ctx, "weights.bin", input) : "";
    try_model(ctx, read_model(ctx, path, model,
                              &(ReadOptions){.format = FORMAT_ONNX, .do_bytes_last = true}));
}
