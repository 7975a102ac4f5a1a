// The commands that are little more than a call of the library: compile, dump and run.
#include "driver/cli/cli.h"
#include "driver/inspect/dump.h"
#include "frontend/readers/tensor_files.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { SHOWN_VALUES = 10 };
enum { FORMAT_NPY, FORMAT_PB };

int compile_command(Ctx *ctx, Arguments *arguments) {
    const char *path = required_output(ctx, arguments, "DIR/NAME"), *summary;
    size_t length = strlen(path);
    if (strlen(base_name(path)) > 2 && strcmp(path + length - 2, ".c") == 0)
        path = copy_string(ctx, path, length - 2);
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    require(ctx, model, fusec_emit_c(model, path, &summary));
    fputs(summary, stdout);
    return 0;
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *format_for(const char *path) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    bool is_format = extension && (!strcmp(extension, ".html") || !strcmp(extension, ".dot"));
    return is_format ? extension + 1 : "text";
}

int dump_command(Ctx *ctx, Arguments *arguments) {
    const char *after = flag_value(arguments, "after", NULL);
    const char *stage = after ? format_string(ctx, AFTER_PREFIX "%s", after)
                              : flag_value(arguments, "stage", "fused");
    const char *path = flag_value(arguments, "output", NULL), *text;
    const char *format = flag_value(arguments, "format", format_for(path));
    bool is_timed = flag_value(arguments, "profile", NULL);
    arguments->failure = EXIT_USAGE;
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    if (path && is_same_file(path, arguments->operands.items[0]))
        fail(ctx, "-o %s would write over the model", path);
    if (after && flag_value(arguments, "stage", NULL))
        fail(ctx, "give --stage or --after, not both");
    if (choose_dump(ctx, stage, format).format != DUMP_HTML && is_timed)
        fail(ctx,
             "--profile needs --format html; `fusec bench --profile` prints the times as text");
    arguments->failure = EXIT_FAILED;
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    if (is_timed)
        time_kernels(ctx, arguments, model);
    require(ctx, model, fusec_dump(model, stage, format, path, &text));
    if (!path)
        fputs(text, stdout);
    return 0;
}

static void print_extremes(Ctx *ctx, const Array *array) {
    int64_t least_at = 0, most_at = 0, nans = 0;
    double least = INFINITY, most = -INFINITY;
    for (int64_t i = 0, count = count_numbers(array); i < count; i++) {
        double value = number_at(array, i);
        nans += isnan(value) != 0;
        if (value < least) {
            least = value;
            least_at = i;
        }
        if (value > most) {
            most = value;
            most_at = i;
        }
    }
    printf(", min %s, max %s at %" PRId64, describe_number(ctx, array, least_at),
           describe_number(ctx, array, most_at), most_at);
    if (nans)
        printf(", %" PRId64 " NaN", nans);
}

static void print_result(Ctx *ctx, const Result *result) {
    int64_t count = count_numbers(result->array);
    printf("%s: %s", result->name, describe_array(ctx, result->array));
    for (int64_t i = 0; i < count && count <= SHOWN_VALUES; i++)
        printf("%s%s", i ? ", " : " = ", describe_number(ctx, result->array, i));
    if (count > SHOWN_VALUES)
        print_extremes(ctx, result->array);
    printf("\n");
}

typedef struct {
    const fusec_model *model;
    const Results *results;
    const char *folder;
    int format;
} Saving;

// A .pb file holds a whole sequence; as .npy, each of its tensors is output_N_K.npy.
static void save_results(Ctx *ctx, void *argument) {
    const Saving *saving = argument;
    PendingFiles pending = {0};
    for (int i = 0; i < saving->model->shared->outputs.count; i++) {
        ModelInput declared = declared_output(saving->model, i);
        Arrays arrays = arrays_of_output(ctx, saving->results, declared.name);
        const char *stem = format_string(ctx, "%s/output_%d", saving->folder, i);
        if (saving->format == FORMAT_PB)
            write_pb(ctx, create_file(ctx, &pending, format_string(ctx, "%s.pb", stem)), &declared,
                     arrays);
        for (int k = 0; saving->format == FORMAT_NPY && k < arrays.count; k++) {
            const char *path = declared.is_sequence || arrays.count > 1
                                   ? format_string(ctx, "%s_%d.npy", stem, k)
                                   : format_string(ctx, "%s.npy", stem);
            write_npy(ctx, create_file(ctx, &pending, path), arrays.items[k]);
        }
    }
    commit_files(ctx, &pending);
}

int run_command(Ctx *ctx, Arguments *arguments) {
    int format = flag_choice(ctx, arguments, "format", "npy|pb", FORMAT_NPY);
    const char *folder = flag_value(arguments, "output", "");
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    Tensors inputs = read_inputs(ctx, model, arguments);
    Results results = run_once(ctx, model, &inputs);
    if (*folder && !protect(ctx, save_results, &(Saving){model, &results, folder, format}))
        fail_again(ctx);
    FOR_EACH (Result, result, results)
        print_result(ctx, result);
    return 0;
}
