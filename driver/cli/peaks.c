// Measures what this machine can do, with small graphs that do nothing else. Each sample is short,
// so that even on a busy machine many run undisturbed.
#include "driver/cli/cli.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 200 };
enum { ROW = 2048, CACHED_ROWS = 24 }; // of floats; any second-level cache holds so many rows
enum { FAR_ROWS = 512, MOST_FAR_ROWS = 4096 }; // in a sample: for each thread, and in all
enum { FAR_BYTES = 256 << 20 };                // more than any cache holds

// A matmul whose operands stay in the cache.
static const char arithmetic[] = "fusec 1\n"
                                 "graph peak(f32[240, 192] x) -> (y):\n"
                                 "  y = matmul(x, slice(x, 0, 0, 192, 1))\n";
static const double ARITHMETIC_OPERATIONS = 2.0 * 240 * 192 * 192;

static fusec_model *load_graph(Ctx *ctx, CommandLine *arguments, const char *text) {
    static const char *const kept[] = {"engine", "target", "threads"};
    fusec_model *model = create_model(ctx, &(CommandLine){0});
    for (int i = 0; i < COUNT(kept); i++)
        if (flag_value(arguments, kept[i], NULL))
            require_ok(ctx, model, fusec_set(model, kept[i], flag_value(arguments, kept[i], NULL)));
    require_ok(ctx, model, fusec_set(model, "cache", "off"));
    require_ok(ctx, model, fusec_load_bytes(model, text, strlen(text)));
    return model;
}

// The samples take their input in turn from `pool_bytes` of memory, or with 0 all the same.
static double least_seconds(Ctx *ctx, CommandLine *arguments, const char *text, size_t pool_bytes) {
    fusec_model *model = load_graph(ctx, arguments, text);
    const fusec_port *port = fusec_input(model, 0);
    Array array = {TYPE_F32, port->rank, COPY_ARRAY(ctx, int64_t, port->shape, port->rank), NULL};
    size_t bytes = array_bytes(&array), pieces = pool_bytes ? pool_bytes / bytes : 1;
    char *pool = memset(allocate_data(ctx, pieces * bytes), 0x3e, pieces * bytes); // 0.186
    array.data = pool;
    Tensors inputs = {0};
    add_tensor(ctx, &inputs, NULL, &array);
    fusec_buffer *outputs = prepare_outputs(ctx, model, &inputs);
    double least = INFINITY;
    for (size_t i = 0; i < (pool_bytes ? 2 * pieces : SAMPLES); i++) {
        inputs.items[0].data = pool + i % pieces * bytes;
        double start = seconds_now();
        require_ok(ctx, model, fusec_run(model, inputs.items, 1, outputs, 1));
        least = fmin(least, seconds_now() - start);
    }
    release_data(ctx, pool);
    return least;
}

static double reading_rate(Ctx *ctx, CommandLine *arguments, int rows, size_t pool_bytes) {
    const char *sum = format_string(
        ctx, "fusec 1\ngraph peak(f32[%d, %d] x) -> (y):\n  y = reduce_sum(x, [1])\n", rows, ROW);
    return 1e-9 * rows * ROW * sizeof(float) / least_seconds(ctx, arguments, sum, pool_bytes);
}

Peaks measure_peaks(Ctx *ctx, CommandLine *arguments) {
    show_progress("measuring the peaks");
    double threads = flag_number(ctx, arguments, "threads", 1);
    Peaks peaks = {.gflops =
                       1e-9 * ARITHMETIC_OPERATIONS / least_seconds(ctx, arguments, arithmetic, 0)};
    peaks.gbytes =
        reading_rate(ctx, arguments, (int)fmin(threads * FAR_ROWS, MOST_FAR_ROWS), FAR_BYTES);
    // So small a sum runs on one thread, but each has a cache of its own.
    peaks.cache_gbytes = fmax(peaks.gbytes, threads * reading_rate(ctx, arguments, CACHED_ROWS, 0));
    show_progress(NULL);
    return peaks;
}
