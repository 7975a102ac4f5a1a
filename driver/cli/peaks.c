// Measures what this machine can do, with two small graphs that do nothing else.
#include "driver/cli/cli.h"

#include <string.h>

enum { SAMPLES = 20 };

// A matmul whose operands stay in the cache.
static const char arithmetic[] = "fusec 1\n"
                                 "graph peak(f32[240, 192] x) -> (y):\n"
                                 "  y = matmul(x, slice(x, 0, 0, 192, 1))\n";
static const double ARITHMETIC_OPERATIONS = 2.0 * 240 * 192 * 192;

// A sum of more data than a cache holds.
static const char memory[] = "fusec 1\n"
                             "graph peak(f32[256, 262144] x) -> (y):\n"
                             "  y = reduce_sum(x, [1])\n";
static const double MEMORY_BYTES = 256.0 * 262144 * 4;

static double least_seconds(Ctx *ctx, CommandLine *arguments, const char *text) {
    static const char *const kept[] = {"engine", "target", "threads"};
    fusec_model *model = create_model(ctx, &(CommandLine){0});
    for (int i = 0; i < COUNT(kept); i++)
        if (flag_value(arguments, kept[i], NULL))
            require_ok(ctx, model, fusec_set(model, kept[i], flag_value(arguments, kept[i], NULL)));
    require_ok(ctx, model, fusec_set(model, "cache", "off"));
    require_ok(ctx, model, fusec_load_bytes(model, text, strlen(text)));
    const fusec_port *port = fusec_input(model, 0);
    Array array = {TYPE_F32, port->rank, COPY_ARRAY(ctx, int64_t, port->shape, port->rank), NULL};
    array.data =
        memset(allocate_data(ctx, array_bytes(&array)), 0x3e, array_bytes(&array)); // 0.186
    Tensors inputs = {0};
    add_tensor(ctx, &inputs, NULL, &array);
    fusec_buffer *outputs = prepare_outputs(ctx, model, &inputs);
    double least = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double start = seconds_now();
        require_ok(ctx, model, fusec_run(model, inputs.items, 1, outputs, 1));
        double seconds = seconds_now() - start;
        least = i == 0 || seconds < least ? seconds : least;
    }
    release_data(ctx, (void *)array.data);
    return least;
}

Peaks measure_peaks(Ctx *ctx, CommandLine *arguments) {
    return (Peaks){1e-9 * ARITHMETIC_OPERATIONS / least_seconds(ctx, arguments, arithmetic),
                   1e-9 * MEMORY_BYTES / least_seconds(ctx, arguments, memory)};
}
