// From parsed arguments to values and to a model with its options, and the line of progress.
#include "driver/cli/cli.h"
#include "driver/options/values.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

const char *flag_value(const CommandLine *arguments, const char *name, const char *otherwise) {
    FOR_EACH (Flag, flag, arguments->flags)
        if (strcmp(flag->name, name) == 0)
            otherwise = flag->value;
    return otherwise;
}

int flag_choice(Ctx *ctx, CommandLine *arguments, const char *name, const char *words,
                int otherwise) {
    const char *word = flag_value(arguments, name, NULL);
    blame_caller(ctx, true);
    enter_place(ctx, format_string(ctx, "--%s", name));
    int choice = word ? choose_word(ctx, words, word) : otherwise;
    leave_place(ctx);
    blame_caller(ctx, false);
    return choice;
}

double flag_number(Ctx *ctx, CommandLine *arguments, const char *name, double otherwise) {
    const char *text = flag_value(arguments, name, NULL), *end;
    if (!text)
        return otherwise;
    double value = parse_float(ctx, text, &end);
    if (end != text && !*end && value >= 0)
        return value;
    fail_as(ctx, FAILURE_BAD_CALL, "--%s: '%s' is not a number of 0 or more", name, text);
}

const char *required_output(Ctx *ctx, CommandLine *arguments, const char *form) {
    const char *path = flag_value(arguments, "output", "");
    if (*base_name(path))
        return path;
    fail_as(ctx, FAILURE_BAD_CALL, "say where to write, with -o %s", form);
}

void require_ok(Ctx *ctx, const fusec_model *model, fusec_status status) {
    if (model->shared->source.settings.on_stage)
        show_progress(NULL);
    if (status != FUSEC_OK)
        fail(ctx, "%s", fusec_error(model));
}

static void destroy_model(void *model) {
    fusec_destroy(model);
}

fusec_model *create_model(Ctx *ctx, CommandLine *arguments) {
    fusec_model *model = fusec_create();
    if (!model)
        fail_out_of_memory(ctx);
    adopt(ctx, destroy_model, model);
    FOR_EACH (Flag, flag, arguments->flags) {
        fusec_status status =
            flag->is_option ? fusec_set(model, flag->name, flag->value) : FUSEC_OK;
        if (status == FUSEC_BAD_CALL)
            fail_as(ctx, FAILURE_BAD_CALL, "%s", fusec_error(model));
        require_ok(ctx, model, status);
    }
    if (isatty(STDERR_FILENO))
        model->shared->source.settings.on_stage = show_progress;
    return model;
}

fusec_model *open_model(Ctx *ctx, CommandLine *arguments, const char *path) {
    return open_model_again(ctx, arguments, &(ModelFile){.path = path});
}

fusec_model *open_model_again(Ctx *ctx, CommandLine *arguments, ModelFile *file) {
    fusec_model *model = create_model(ctx, arguments);
    export_if_program(ctx, model, file);
    note_input_files(ctx, &model->shared->source.settings.reading, arguments);
    show_progress("reading");
    require_ok(ctx, model, fusec_load_file(model, file->path));
    require_ok(ctx, model, require_model(model));
    if (flag_value(arguments, "held", NULL))
        size_for_held_rows(ctx, model, held_rows(ctx, arguments));
    return model;
}

void stream_if_stateful(Ctx *ctx, fusec_model *model) {
    const Source *source = &model->shared->source;
    if (source->model->states.count || source->settings.expand.states.count)
        require_ok(ctx, model, begin_stream(model));
}

void avoid_cache(Ctx *ctx, fusec_model *model, const CommandLine *arguments) {
    if (!flag_value(arguments, "cache", NULL))
        require_ok(ctx, model, fusec_set(model, "cache", "off"));
    require_ok(ctx, model, require_model(model));
}

void show_progress(const char *stage) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s%s\r", stage ? stage : "", stage ? "..." : "");
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
