// `fusec bench`: times a model, and each of its kernels.
#include "driver/cli/cli.h"
#include "driver/library/profile.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LEAST_SAMPLES = 5, MOST_SAMPLES = 100000 };

// A sample is of enough runs to be long beside the clock's own cost.
#define SAMPLE_SECONDS 1e-4

typedef struct {
    Ctx *ctx;
    fusec_model *model;
    Tensors inputs;
    fusec_buffer *outputs;
    double compile_seconds, median_seconds, least_seconds;
    int64_t runs;

    // With --profile.
    Peaks peaks;
    Block calls;
    double *call_seconds;       // of each, in the current sample
    double *least_call_seconds; // in one run, in the sample that was best for it
    int running;                // the call that began at `began`
    double began;
} Bench;

static void mark(void *observer, int call) {
    Bench *bench = observer;
    if (call >= bench->calls.count) // the run was made again, with other code
        call = 0;
    double now = seconds_now();
    if (call < 0)
        bench->call_seconds[bench->running] += now - bench->began;
    bench->running = call;
    bench->began = now;
}

static void start_profile(Bench *bench) {
    bench->calls = profiled_calls(bench->ctx, bench->model);
    bench->call_seconds = NEW_ARRAY(bench->ctx, double, bench->calls.count);
    bench->least_call_seconds = NEW_ARRAY(bench->ctx, double, bench->calls.count);
    observe_calls(bench->model, mark, bench);
}

// Returns the seconds that one run takes.
static double take_sample(Bench *bench, int64_t runs) {
    int output_count = fusec_output_count(bench->model);
    fusec_status status = FUSEC_OK;
    double start = seconds_now();
    for (int64_t i = 0; i < runs && status == FUSEC_OK; i++) {
        status = fusec_call(bench->model, bench->inputs.items, bench->inputs.count, bench->outputs,
                            output_count);
        if (bench->model->stream && fusec_length(bench->model)) // the inputs are for an empty one
            fusec_reset(bench->model);
    }
    double seconds = seconds_now() - start;
    if (status != FUSEC_OK)
        require_ok(bench->ctx, bench->model, status);
    for (int i = 0; i < bench->calls.count; i++) {
        double each = bench->call_seconds[i] / (double)runs;
        if (!bench->runs || each < bench->least_call_seconds[i])
            bench->least_call_seconds[i] = each;
        bench->call_seconds[i] = 0;
    }
    bench->runs += runs;
    return seconds / (double)runs;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void measure(Bench *bench, double seconds) {
    show_progress("timing");
    take_sample(bench, 1); // touches the memory
    int64_t runs = 1;
    while (take_sample(bench, runs) * (double)runs < SAMPLE_SECONDS)
        runs *= 2;
    bench->runs = 0;
    LIST(double) samples = {0};
    for (double end = seconds_now() + seconds;
         samples.count < LEAST_SAMPLES || (samples.count < MOST_SAMPLES && seconds_now() < end);)
        PUSH(bench->ctx, samples, take_sample(bench, runs));
    qsort(samples.items, (size_t)samples.count, sizeof(double), ascending);
    bench->least_seconds = samples.items[0];
    bench->median_seconds = samples.items[samples.count / 2];
    show_progress(NULL);
}

static void print_profile(const Bench *bench, bool is_json) {
    double total = 0;
    for (int i = 0; i < bench->calls.count; i++)
        total += bench->least_call_seconds[i];
    printf(is_json ? ", \"live_bytes\": %" PRId64 : "live       %" PRId64 " bytes at most\n",
           figures_of(bench->model).live_bytes);
    printf(is_json ? ", \"peak_gflops\": %.4g, \"peak_gbytes\": %.4g"
                   : "peaks      %.1f GFLOP/s, %.1f GB/s from memory\n",
           bench->peaks.gflops, bench->peaks.gbytes);
    fputs(is_json ? ",\n \"profile\": [" : "\n       ms   share  GFLOP/s     GB/s  kernel\n",
          stdout);
    for (int i = 0; i < bench->calls.count; i++) {
        const Stmt *call = bench->calls.items[i];
        double ms = 1e3 * bench->least_call_seconds[i];
        double share = ms > 0 ? bench->least_call_seconds[i] / total : 0,
               rate = ms > 0 ? 1e-6 / ms : 0;
        CallWork work = work_in_last_run(bench->model, call);
        double flops = work.operations * rate, bytes = work.bytes * rate;
        const char *label = call->label ? call->label : "";
        if (is_json)
            printf("%s\n  {\"ms\": %.6g, \"share\": %.4f, \"gflops\": %.4g, \"gbytes\": %.4g, "
                   "\"kernel\": \"%s\", \"method\": \"%s\", \"label\": %s}",
                   i ? "," : "", ms, share, flops, bytes, call->callee->name, call->method,
                   quote_string(bench->ctx, label));
        else
            printf("%9.4f %6.1f%% %8.1f %8.1f  %s  %s\n", ms, 100 * share, flops, bytes,
                   call->callee->name, label);
    }
    fputs(is_json ? "]" : "", stdout);
}

static void print_report(const Bench *bench, bool is_json) {
    RunFigures figures = figures_of(bench->model);
    printf(is_json
               ? "{\"version\": 1, \"compile_ms\": %.1f, \"median_ms\": %.6g, \"min_ms\": %.6g, "
                 "\"runs\": %" PRId64 ", \"kernels\": %d, \"weight_bytes\": %" PRId64
                 ", \"workspace_bytes\": %" PRId64
               : "compile    %.1f ms\nmedian     %.4g ms\nfastest    %.4g ms\n"
                 "runs       %" PRId64 "\nkernels    %d\nweights    %" PRId64
                 " bytes\nworkspace  %" PRId64 " bytes\n",
           1e3 * bench->compile_seconds, 1e3 * bench->median_seconds, 1e3 * bench->least_seconds,
           bench->runs, figures.calls, figures.weight_bytes, figures.workspace_bytes);
    if (bench->call_seconds)
        print_profile(bench, is_json);
    fputs(is_json ? "}\n" : "", stdout);
}

static void compile_and_measure(Bench *bench, CommandLine *arguments, double seconds) {
    Ctx *ctx = bench->ctx;
    fusec_model *model = bench->model;
    Settings *settings = &model->shared->source.settings;
    avoid_cache(ctx, model, arguments);
    settings->profile = flag_value(arguments, "profile", NULL);
    if (settings->profile && settings->engine == ENGINE_EVAL)
        fail_as(ctx, FAILURE_BAD_CALL, "--profile needs --engine jit or cc");
    if (settings->profile)
        settings->cache = "off"; // an entry has no labels
    stream_if_stateful(ctx, model);
    bench->inputs = read_inputs(ctx, model, arguments);
    add_random_inputs(ctx, model, &bench->inputs);
    double start = seconds_now();
    bench->outputs = prepare_outputs(ctx, model, &bench->inputs);
    bench->compile_seconds += seconds_now() - start;
    if (settings->profile)
        start_profile(bench);
    measure(bench, seconds);
}

void time_kernels(Ctx *ctx, CommandLine *arguments, fusec_model *model) {
    Bench bench = {.ctx = ctx, .model = model};
    compile_and_measure(&bench, arguments, 1);
    observe_calls(model, NULL, NULL);
    model->shared->source.settings.call_seconds = bench.least_call_seconds;
    model->shared->source.settings.timed_calls = bench.calls.count;
}

int bench_command(Ctx *ctx, CommandLine *arguments) {
    double seconds = flag_number(ctx, arguments, "seconds", 1), start = seconds_now();
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    Bench bench = {.ctx = ctx, .model = model, .compile_seconds = seconds_now() - start};
    compile_and_measure(&bench, arguments, seconds);
    if (bench.call_seconds)
        bench.peaks = measure_peaks(ctx, arguments);
    print_report(&bench, flag_value(arguments, "json", NULL));
    return 0;
}
