// The weights file of generated C, here that of support/layer.fuse, and then the file of constants
// of a graph in text.
#include "frontend/text/graph_text.h"
#include "fuzz_layer.h"
#include "tests/fuzz/support/harness.h"

#include <string.h>

static const char graph[] = "fusec 1\n"
                            "constants \"model.fuse.data\"\n"
                            "graph g(f32[2, 4] x) -> (y, z):\n"
                            "    a = onnx.Reshape(x, stored(i64, [2], 64))\n"
                            "    y = onnx.Add(a, f32(stored(f16, [1], 128)))\n"
                            "    z = onnx.NonZero(stored(bool, [3], 192))\n";

// The caller answers for the size, and the code for knowing a file that is not its own.
static void run_layer(Ctx *ctx, Bytes file) {
    void *weights =
        memset(allocate_data(ctx, FUZZ_LAYER_WEIGHTS_BYTES), 0, FUZZ_LAYER_WEIGHTS_BYTES);
    memcpy(weights, file.data,
           file.size < FUZZ_LAYER_WEIGHTS_BYTES ? file.size : FUZZ_LAYER_WEIGHTS_BYTES);
    const float x[4] = {1, 2, 3, 4};
    float y[4];
    int status = fuzz_layer_check_weights(weights);
    if (!status)
        status = fuzz_layer_run(allocate_data(ctx, FUZZ_LAYER_WORKSPACE_BYTES), weights, x, y);
    if (status)
        fail(ctx, "%s", fuzz_layer_error(status));
}

void try_input(Ctx *ctx, Bytes input) {
    run_layer(ctx, take_file(&input));
    const char *path = save_file(ctx, "model.fuse.data", input);
    try_model(ctx, read_graph_text(ctx, path, graph, strlen(graph)));
}
