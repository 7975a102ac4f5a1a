// `fusec bench`: times a model, and each of its kernels.
#include "driver/cli/cli.h"
#include "driver/library/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { LEAST_SAMPLES = 5, MOST_SAMPLES = 100000 };
enum { DESCRIBED_KERNELS = 5 };

// A sample is of enough runs to be long beside the clock's own cost.
#define SAMPLE_SECONDS 1e-4

typedef struct {
    Ctx *ctx;
    fusec_model *model;
    Tensors inputs;
    fusec_buffer *outputs;
    double compile_seconds;
    int64_t runs;
    Timing timing;

    // With --profile.
    Block calls;
    CallTiming *in_sample; // of each, so far
    int running;           // the call that began at `began`
    double began;
} Bench;

static void mark(void *observer, int call) {
    Bench *bench = observer;
    if (call >= bench->calls.count) // the run was made again, with other code
        call = 0;
    double now = seconds_now();
    if (call < 0) {
        bench->in_sample[bench->running].seconds += now - bench->began;
        bench->in_sample[bench->running].calls++;
    }
    bench->running = call;
    bench->began = now;
}

static void start_profile(Bench *bench) {
    bench->calls = profiled_calls(bench->ctx, bench->model);
    bench->in_sample = NEW_ARRAY(bench->ctx, CallTiming, bench->calls.count + 1);
    bench->timing.calls.items = NEW_ARRAY(bench->ctx, CallTiming, bench->calls.count);
    bench->timing.calls.count = bench->calls.count;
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
        if (bench->model->stream && fusec_length(bench->model)) // the inputs are for a new one
            fusec_reset(bench->model);
    }
    double seconds = seconds_now() - start;
    if (status != FUSEC_OK)
        require_ok(bench->ctx, bench->model, status);
    for (int i = 0; i < bench->calls.count; i++) {
        CallTiming each = {bench->in_sample[i].seconds / (double)runs,
                           .calls = bench->in_sample[i].calls / (double)runs};
        if (!bench->runs || each.seconds < bench->timing.calls.items[i].seconds)
            bench->timing.calls.items[i] = each;
        bench->in_sample[i] = (CallTiming){0};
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
    double start = seconds_now();
    clock_t first_tick = clock();
    for (double end = start + seconds;
         samples.count < LEAST_SAMPLES || (samples.count < MOST_SAMPLES && seconds_now() < end);)
        PUSH(bench->ctx, samples, take_sample(bench, runs));
    bench->timing.busy_share =
        (double)(clock() - first_tick) / CLOCKS_PER_SEC / (seconds_now() - start);
    qsort(samples.items, (size_t)samples.count, sizeof(double), ascending);
    bench->timing.least_seconds = samples.items[0];
    bench->timing.median_seconds = samples.items[samples.count / 2];
    show_progress(NULL);
}

static double per_nanosecond(double amount, double seconds) {
    return seconds > 0 ? 1e-9 * amount / seconds : 0;
}

static void print_kernel_as_json(Ctx *ctx, const RankedKernel *kernel) {
    const Stmt *call = kernel->call;
    const Description *description = call->description;
    const char *const texts[][2] = {{"kernel", call->callee->name},
                                    {"method", description->method},
                                    {"label", call->label},
                                    {"op", description->heading},
                                    {"computes", description->action},
                                    {"shapes", description->shapes},
                                    {"layout", description->layout},
                                    {"weights", kernel->weights},
                                    {"limit", kernel->limit}};
    printf("{\"ms\": %.6g, \"share\": %.4f, \"gflops\": %.4g, \"gbytes\": %.4g, \"weight_bytes\": "
           "%.0f",
           1e3 * kernel->seconds, kernel->share,
           per_nanosecond(kernel->work.operations, kernel->seconds),
           per_nanosecond(kernel->work.bytes, kernel->seconds), kernel->work.weight_bytes);
    for (int i = 0; i < COUNT(texts); i++)
        printf(", \"%s\": %s", texts[i][0], quote_string(ctx, texts[i][1]));
    printf("}");
}

static void print_json(const Bench *bench, const Ranking *ranking) {
    RunFigures figures = figures_of(bench->model);
    const Timing *timing = &bench->timing;
    printf("{\"version\": 1, \"compile_ms\": %.1f, \"median_ms\": %.6g, \"min_ms\": %.6g, "
           "\"runs\": %" PRId64 ", \"noisy\": %s, \"kernels\": %d, \"weight_bytes\": %" PRId64
           ", \"workspace_bytes\": %" PRId64,
           1e3 * bench->compile_seconds, 1e3 * timing->median_seconds, 1e3 * timing->least_seconds,
           bench->runs, describe_noise(bench->ctx, timing) ? "true" : "false", figures.calls,
           figures.weight_bytes, figures.workspace_bytes);
    if (ranking) {
        printf(", \"live_bytes\": %" PRId64 ", \"peak_gflops\": %.4g, \"peak_gbytes\": %.4g, "
               "\"peak_cache_gbytes\": %.4g,\n \"profile\": [",
               figures.live_bytes, timing->peaks.gflops, timing->peaks.gbytes,
               timing->peaks.cache_gbytes);
        FOR_EACH (RankedKernel, kernel, ranking->in_order) {
            printf("%s\n  ", kernel_at ? "," : "");
            print_kernel_as_json(bench->ctx, kernel);
        }
        printf("]");
    }
    printf("}\n");
}

// The answer comes last, where a terminal leaves it in view.
static void print_profile(const Bench *bench, const Ranking *ranking) {
    Text text = {.ctx = bench->ctx};
    print(&text, "live       %" PRId64 " bytes at most\n", figures_of(bench->model).live_bytes);
    print(&text, "\nkernel        ms   share  GFLOP/s     GB/s  limit       what\n");
    FOR_EACH (RankedKernel, kernel, ranking->in_order)
        print(&text, "%6d %9.4f %6.1f%% %8.1f %8.1f  %-10s  %s: %s\n", kernel->number,
              1e3 * kernel->seconds, 100 * kernel->share,
              per_nanosecond(kernel->work.operations, kernel->seconds),
              per_nanosecond(kernel->work.bytes, kernel->seconds), kernel->limit,
              describe_maker(bench->ctx, kernel->call), kernel->call->description->action);
    print_kernel_cards(&text, ranking, DESCRIBED_KERNELS);
    print_answer(&text, ranking);
    fputs(text.chars, stdout);
}

static void print_report(const Bench *bench, const Ranking *ranking) {
    RunFigures figures = figures_of(bench->model);
    printf("compile    %.1f ms\nmedian     %.4g ms\nfastest    %.4g ms\nruns       %" PRId64
           "\nkernels    %d\nweights    %" PRId64 " bytes\nworkspace  %" PRId64 " bytes\n",
           1e3 * bench->compile_seconds, 1e3 * bench->timing.median_seconds,
           1e3 * bench->timing.least_seconds, bench->runs, figures.calls, figures.weight_bytes,
           figures.workspace_bytes);
    const char *noise = describe_noise(bench->ctx, &bench->timing);
    if (ranking)
        print_profile(bench, ranking);
    else if (noise)
        printf("noisy      %s\n", noise);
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
    if (model->stream)
        model->stream->first_rows = held_rows(ctx, arguments);
    bench->inputs = read_inputs(ctx, model, arguments);
    add_random_inputs(ctx, model, &bench->inputs);
    double start = seconds_now();
    bench->outputs = prepare_outputs(ctx, model, &bench->inputs);
    bench->compile_seconds += seconds_now() - start;
    if (settings->profile)
        start_profile(bench);
    measure(bench, seconds);
    FOR_EACH (Stmt, call, bench->calls)
        bench->timing.calls.items[call_at].work = work_in_last_run(model, call);
    if (settings->profile)
        bench->timing.peaks = measure_peaks(ctx, arguments);
}

void time_kernels(Ctx *ctx, CommandLine *arguments, fusec_model *model) {
    Bench bench = {.ctx = ctx, .model = model};
    compile_and_measure(&bench, arguments, 1);
    observe_calls(model, NULL, NULL);
    model->shared->source.settings.timing = COPY_ARRAY(ctx, Timing, &bench.timing, 1);
}

int bench_command(Ctx *ctx, CommandLine *arguments) {
    double seconds = flag_number(ctx, arguments, "seconds", 1), start = seconds_now();
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    Bench bench = {.ctx = ctx, .model = model, .compile_seconds = seconds_now() - start};
    compile_and_measure(&bench, arguments, seconds);
    const Ranking *ranking =
        bench.in_sample ? rank_kernels(ctx, &bench.calls, &bench.timing) : NULL;
    (flag_value(arguments, "json", NULL) ? print_json : print_report)(&bench, ranking);
    return 0;
}
