// A Core ML package: its manifest, its model, and its blob of weights.
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    Bytes manifest = take_file(&input);
    const char *package = folder_of(ctx, save_file(ctx, "Manifest.json", manifest));
    save_file(ctx, "Data/com.apple.CoreML/model.mlmodel", take_file(&input));
    save_file(ctx, "Data/com.apple.CoreML/weights/weight.bin", input);
    try_model(ctx, read_model(ctx, package, manifest, &(ReadOptions){0}));
}
