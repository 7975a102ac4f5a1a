// `fusec verify`: test folders against their outputs, and bare models against the evaluator.
#include "driver/cli/cli.h"
#include "frontend/readers/tensor_files.h"
#include "ir/base/pipes.h"
#include "passes/pipeline.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Reordering a sum moves a small result by a share of the large terms that cancelled in it.
#define SHARE_OF_LARGEST 1e-5

typedef struct {
    CommandLine *arguments;
    const char *path;
    Tolerance tolerance;
    Bytes piped; // a model from a pipe, kept since it is loaded more than once
    // The run whose outputs are being compared, for --locate.
    bool has_run;
    ModelFile file;
    Tensors inputs;
} Case;

// The caret under an excerpt is dropped, as it would point at nothing.
static void put_on_one_line(char *message) {
    char *last = strrchr(message, '\n');
    if (last && strcmp(last + strspn(last, "\n "), "^") == 0)
        *last = '\0';
    for (char *c = message; (c = strpbrk(c, "\r\n"));)
        *c = ' ';
}

void run_case(Tally *tally, const char *name, void (*work)(Ctx *, void *), void *argument) {
    Ctx *ctx = create_context();
    bool has_passed = ctx && protect(ctx, work, argument);
    show_progress(NULL);
    if (ctx && !has_passed)
        put_on_one_line(ctx->message);
    if (has_passed)
        printf("PASS %s\n", name);
    else
        printf("FAIL %s: %s\n", name, ctx ? ctx->message : OUT_OF_MEMORY);
    fflush(stdout);
    tally->passed += has_passed;
    tally->failed += !has_passed;
    destroy_context(ctx);
}

int report_tally(Tally tally) {
    printf("%d passed, %d failed\n", tally.passed, tally.failed);
    return tally.failed ? EXIT_FAILED : 0;
}

Tolerance read_tolerance(Ctx *ctx, CommandLine *arguments) {
    return (Tolerance){flag_number(ctx, arguments, "rtol", 1e-3),
                       flag_number(ctx, arguments, "atol", 1e-7)};
}

static fusec_model *open_piped_model(Ctx *ctx, Case *test) {
    if (!test->piped.data)
        test->piped = read_file_or_pipe(ctx, test->path);
    fusec_model *model = create_model(ctx, test->arguments);
    require_ok(ctx, model, fusec_load_bytes(model, test->piped.data, test->piped.size));
    return model;
}

static fusec_model *open_case(Ctx *ctx, Case *test, const char *path) {
    test->file.path = path;
    fusec_model *model = is_pipe(test->path) ? open_piped_model(ctx, test)
                                             : open_model_again(ctx, test->arguments, &test->file);
    model->shared->source.settings.never_binds = flag_value(test->arguments, "no-bind", NULL);
    model->shared->source.settings.expand.allows_unused_dims = path != test->path; // in a folder
    model->shared->source.settings.has_seed = true; // so that the reference draws the same numbers
    avoid_cache(ctx, model, test->arguments);
    return model;
}

static fusec_model *open_reference(Ctx *ctx, Case *test) {
    fusec_model *reference = open_case(ctx, test, test->file.path);
    Settings *settings = &reference->shared->source.settings;
    settings->engine = ENGINE_EVAL;
    settings->target = NULL;
    settings->threads = 1;
    settings->disabled = passes_after(0);
    return reference;
}

static const char *data_file(Ctx *ctx, const char *set, const char *kind, int number) {
    const char *npy = format_string(ctx, "%s/%s_%d.npy", set, kind, number);
    return access(npy, F_OK) == 0 ? npy : format_string(ctx, "%s/%s_%d.pb", set, kind, number);
}

// The files are numbered by the model's inputs, bound ones included.
static Tensors read_set_inputs(Ctx *ctx, fusec_model *model, const char *set) {
    const ModelGraph *graph = model->shared->source.model->graph;
    Tensors inputs = {0};
    for (int i = 0, next = 0; i < graph->inputs.count; i++) {
        const fusec_port *port = fusec_input(model, next);
        if (!port || strcmp(port->name, graph->inputs.items[i]->name) != 0)
            continue;
        const char *path = data_file(ctx, set, "input", i);
        if (!port->is_optional || access(path, F_OK) == 0)
            add_input_file(ctx, &inputs, port, path);
        next++;
    }
    return inputs;
}

static void verify_set(Ctx *ctx, Case *test, fusec_model *model, const char *name) {
    const char *set = format_string(ctx, "%s/%s", test->path, name);
    test->has_run = false;
    test->inputs = read_set_inputs(ctx, model, set);
    Results results = run_once(ctx, model, &test->inputs);
    test->has_run = true;
    int count = model->shared->outputs.count;
    for (int i = 0; i < count; i++) {
        ModelInput declared = declared_output(model, i);
        Arrays expected = read_tensor_file(ctx, data_file(ctx, set, "output", i), &declared);
        Arrays actual = arrays_of_output(ctx, &results, declared.name);
        enter_place(ctx, format_string(ctx, "%s: output '%s'", name, declared.name));
        if (actual.count != expected.count)
            fail(ctx, "it has %d tensors, expected %d", actual.count, expected.count);
        for (int k = 0; k < actual.count; k++)
            require_close(ctx, actual.items[k], expected.items[k], test->tolerance);
        leave_place(ctx);
    }
    if (access(data_file(ctx, set, "output", count), F_OK) == 0)
        fail(ctx, "%s has more outputs than the model's %d", name, count);
}

static int is_data_set(const struct dirent *entry) {
    return strncmp(entry->d_name, "test_data_set_", strlen("test_data_set_")) == 0;
}

static void verify_folder(Ctx *ctx, void *argument) {
    Case *test = argument;
    const char *text = format_string(ctx, "%s/model.fuse", test->path);
    fusec_model *model =
        open_case(ctx, test,
                  access(text, F_OK) == 0 ? text : format_string(ctx, "%s/model.onnx", test->path));
    struct dirent **sets;
    int count = scandir(test->path, &sets, is_data_set, alphasort);
    if (count >= 0)
        defer(ctx, free, sets);
    for (int i = 0; i < count; i++)
        defer(ctx, free, sets[i]);
    if (count <= 0)
        fail(ctx, "there is no folder test_data_set_0");
    for (int i = 0; i < count; i++)
        verify_set(ctx, test, model, sets[i]->d_name);
}

static double largest_magnitude(const Array *array) {
    double largest = 0;
    for (int64_t i = 0, count = count_numbers(array); i < count; i++)
        if (isfinite(number_at(array, i)))
            largest = fmax(largest, fabs(number_at(array, i)));
    return largest;
}

void require_like_reference(Ctx *ctx, CommandLine *arguments, const Array *actual,
                            const Array *expected) {
    Tolerance tolerance = read_tolerance(ctx, arguments);
    if (!flag_value(arguments, "atol", NULL) && expected->type != TYPE_STRING)
        tolerance.absolute += SHARE_OF_LARGEST * largest_magnitude(expected);
    require_close(ctx, actual, expected, tolerance);
}

static void verify_model(Ctx *ctx, void *argument) {
    Case *test = argument;
    fusec_model *model = open_case(ctx, test, test->path);
    add_random_inputs(ctx, model, &test->inputs);
    Results actual = run_once(ctx, model, &test->inputs);
    Results expected = run_once(ctx, open_reference(ctx, test), &test->inputs);
    test->has_run = true;
    FOR_EACH (Result, wanted, expected) {
        enter_place(ctx, format_string(ctx, "output '%s'", wanted->name));
        require_like_reference(ctx, test->arguments, actual.items[wanted_at]->array, wanted->array);
        leave_place(ctx);
    }
}

static bool is_test_folder(Ctx *ctx, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && !is_model_package(ctx, path);
}

static void verify_case(Ctx *ctx, void *argument) {
    Case test = *(const Case *)argument;
    if (protect(ctx, is_test_folder(ctx, test.path) ? verify_folder : verify_model, &test))
        return;
    if (!test.has_run || !flag_value(test.arguments, "locate", NULL))
        fail_again(ctx);
    const char *cause = format_string(ctx, "%s", ctx->message);
    fail(ctx, "%s; %s", cause,
         locate_departure(ctx, test.arguments, open_case(ctx, &test, test.file.path),
                          open_reference(ctx, &test), &test.inputs));
}

int verify_command(Ctx *ctx, CommandLine *arguments) {
    Case test = {.arguments = arguments, .tolerance = read_tolerance(ctx, arguments)};
    create_model(ctx, arguments); // a wrong flag is one error, not one for each case
    Tally tally = {0};
    FOR_EACH (const char, path, arguments->operands) {
        test.path = path;
        run_case(&tally, path, verify_case, &test);
    }
    return report_tally(tally);
}
