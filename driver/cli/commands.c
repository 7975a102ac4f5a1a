// The commands that are little more than a call of the library: compile, dump and run.
#include "driver/cli/cli.h"
#include "driver/inspect/dump.h"
#include "frontend/readers/tensor_files.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_VALUES = 10 };
enum { FORMAT_NPY, FORMAT_PB };

static const char *spell_out_dash(const char *output) {
    return strcmp(output, "-") == 0 ? "/dev/stdout" : output;
}

// A command's report must not land among the bytes of its output. /dev/null and a terminal keep
// none.
static FILE *report_stream(const char *output) {
    struct stat written, standard;
    bool is_shared = stat(output, &written) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                     written.st_dev == standard.st_dev && written.st_ino == standard.st_ino;
    return is_shared && !S_ISCHR(written.st_mode) ? stderr : stdout;
}

int compile_command(Ctx *ctx, CommandLine *arguments) {
    const char *path = spell_out_dash(required_output(ctx, arguments, "DIR/NAME")), *summary;
    size_t length = strlen(path);
    if (strlen(base_name(path)) > 2 && strcmp(path + length - 2, ".c") == 0)
        path = copy_string(ctx, path, length - 2);
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    require_ok(ctx, model, fusec_emit_c(model, path, &summary));
    fputs(summary, report_stream(path));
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

int dump_command(Ctx *ctx, CommandLine *arguments) {
    const char *after = flag_value(arguments, "after", NULL);
    const char *stage = after ? format_string(ctx, AFTER_PREFIX "%s", after)
                              : flag_value(arguments, "stage", "fused");
    const char *path = flag_value(arguments, "output", NULL), *text;
    const char *format = flag_value(arguments, "format", format_for(path));
    bool is_timed = flag_value(arguments, "profile", NULL);
    blame_caller(ctx, true);
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    if (path && is_same_file(path, arguments->operands.items[0]))
        fail(ctx, "-o %s would write over the model", path);
    if (after && flag_value(arguments, "stage", NULL))
        fail(ctx, "give --stage or --after, not both");
    Dump dump = choose_dump(ctx, stage, format);
    bool ranks_kernels = dump.format == DUMP_HTML ||
                         (dump.format == DUMP_TEXT && dump.stage == STAGE_FUSED && !after);
    if (is_timed && !ranks_kernels)
        fail(ctx, "--profile needs --format html, or the text of --stage fused");
    blame_caller(ctx, false);
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    if (is_timed)
        time_kernels(ctx, arguments, model);
    require_ok(ctx, model, fusec_dump(model, stage, format, path, &text));
    if (!path)
        fputs(text, stdout);
    return 0;
}

static void print_extremes(Ctx *ctx, FILE *report, const Array *array) {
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
    fprintf(report, ", min %s, max %s at %" PRId64, describe_number(ctx, array, least_at),
            describe_number(ctx, array, most_at), most_at);
    if (nans)
        fprintf(report, ", %" PRId64 " NaN", nans);
}

static void print_result(Ctx *ctx, FILE *report, const Result *result) {
    int64_t count = count_numbers(result->array);
    fprintf(report, "%s: %s", result->name, describe_array(ctx, result->array));
    for (int64_t i = 0; i < count && count <= SHOWN_VALUES; i++)
        fprintf(report, "%s%s", i ? ", " : " = ", describe_number(ctx, result->array, i));
    if (count > SHOWN_VALUES && result->array->type == TYPE_STRING)
        fprintf(report, " = %s, ...", describe_number(ctx, result->array, 0));
    else if (count > SHOWN_VALUES)
        print_extremes(ctx, report, result->array);
    fprintf(report, "\n");
}

typedef struct {
    const fusec_model *model;
    const Results *results;
    const char *folder;
    int format;
    PendingFiles pending;
    FILE *stream; // if `folder` is one
} Saving;

// A stream takes the files one after another, as numpy.load reads them.
static FILE *open_result(Ctx *ctx, Saving *saving, const char *name) {
    if (!is_stream(ctx, saving->folder))
        return create_file(ctx, &saving->pending,
                           format_string(ctx, "%s/%s", saving->folder, name));
    if (!saving->stream)
        saving->stream = create_file(ctx, &saving->pending, saving->folder);
    return saving->stream;
}

// A .pb file holds a whole sequence; as .npy, each of its tensors is output_N_K.npy.
static void save_results(Ctx *ctx, void *argument) {
    Saving *saving = argument;
    int count = outputs_of(saving->model)->count;
    if (saving->format == FORMAT_PB && count > 1 && is_stream(ctx, saving->folder))
        fail(ctx, "%s can take one .pb file only; give a folder, or choose one with --outputs",
             saving->folder);
    for (int i = 0; i < count; i++) {
        ModelInput declared = declared_output(saving->model, i);
        Arrays arrays = arrays_of_output(ctx, saving->results, declared.name);
        if (saving->format == FORMAT_PB)
            write_pb(ctx, open_result(ctx, saving, format_string(ctx, "output_%d.pb", i)),
                     &declared, arrays);
        for (int k = 0; saving->format == FORMAT_NPY && k < arrays.count; k++) {
            const char *name = declared.is_sequence || arrays.count > 1
                                   ? format_string(ctx, "output_%d_%d.npy", i, k)
                                   : format_string(ctx, "output_%d.npy", i);
            write_npy(ctx, open_result(ctx, saving, name), arrays.items[k]);
        }
    }
    commit_files(ctx, &saving->pending);
}

int run_command(Ctx *ctx, CommandLine *arguments) {
    int format = flag_choice(ctx, arguments, "format", "npy|pb", FORMAT_NPY);
    const char *folder = spell_out_dash(flag_value(arguments, "output", ""));
    fusec_model *model = open_model(ctx, arguments, arguments->operands.items[0]);
    stream_if_stateful(ctx, model);
    Tensors inputs = read_inputs(ctx, model, arguments);
    Results results = run_once(ctx, model, &inputs);
    Saving saving = {.model = model, .results = &results, .folder = folder, .format = format};
    if (*folder && !protect(ctx, save_results, &saving))
        fail_again(ctx);
    FOR_EACH (Result, result, results)
        print_result(ctx, report_stream(folder), result);
    return 0;
}
