// --held ROWS: a call of a model whose state holds so many rows already, as in a decoding step.
#include "driver/cli/cli.h"
#include "frontend/expand/state_pairs.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_HELD_ROWS = 1 << 24 };

typedef struct {
    Ctx *ctx;
    fusec_model *model;
    const ExpandOptions *options;
} OpenSizes;

static void set_if_open(const OpenSizes *sizes, const char *name, int64_t least, int64_t most) {
    if (!name || find_dim_setting(sizes->options, name))
        return;
    const char *setting = format_string(sizes->ctx, "%s=%" PRId64 "..%" PRId64, name, least, most);
    require_ok(sizes->ctx, sizes->model, fusec_set(sizes->model, "dim", setting));
}

// NULL if the size is fixed, or the file does not say.
static const char *name_of_axis(const ModelInput *tensor, int axis) {
    return tensor && axis < tensor->rank && tensor->shape[axis].size < 0 ? tensor->shape[axis].name
                                                                         : NULL;
}

static const ModelInput *find_declared_output(const ModelGraph *graph, const char *name) {
    FOR_EACH (ModelInput, output, graph->declared_outputs)
        if (strcmp(output->name, name) == 0)
            return output;
    return NULL;
}

// Notes in `grown` the name that each length has after the call. False if there is no length.
static bool bound_lengths(const OpenSizes *sizes, const ModelInput *before, const ModelInput *after,
                          const Map *of_call, int64_t room, Map *grown) {
    bool has_length = false;
    for (int axis = 0; axis < before->rank; axis++) {
        const char *name = name_of_axis(before, axis), *later = name_of_axis(after, axis);
        if (!name || map_get_name(of_call, name) || (later && strcmp(name, later) == 0))
            continue;
        has_length = true;
        set_if_open(sizes, name, 0, room);
        if (later)
            map_put_name(sizes->ctx, grown, later, grown);
    }
    return has_length;
}

// A size that has no --dim is 1, but one that the state grows to, as a mask's, is a row more.
void size_for_held_rows(Ctx *ctx, fusec_model *model, int64_t rows) {
    const Source *source = &model->shared->source;
    const ModelGraph *graph = source->model->graph;
    OpenSizes sizes = {ctx, model, &source->settings.expand};
    StatePairs pairs = match_state_pairs(ctx, source->model, sizes.options);
    Names open = {0};
    Map of_call = {0}, grown = {0};
    FOR_EACH (ModelInput, input, graph->inputs) {
        for (int axis = 0; axis < input->rank && !pair_of_input(&pairs, input->name); axis++) {
            if (!name_of_axis(input, axis))
                continue;
            PUSH(ctx, open, name_of_axis(input, axis));
            map_put_name(ctx, &of_call, name_of_axis(input, axis), input);
        }
    }
    int64_t added = 1; // at most, by the call
    FOR_EACH (DimSetting, dim, sizes.options->dims)
        added = dim->range.hi > added && dim->range.hi < MOST_HELD_ROWS ? dim->range.hi : added;
    bool has_length = false;
    FOR_EACH (ModelInput, input, graph->inputs) {
        const StatePair *pair = pair_of_input(&pairs, input->name);
        has_length |=
            pair && bound_lengths(&sizes, input, find_declared_output(graph, pair->output),
                                  &of_call, rows + added, &grown);
    }
    if (!has_length)
        fail_as(ctx, FAILURE_BAD_CALL,
                "--held needs a state that grows; pair its tensors with --state INPUT=OUTPUT");
    FOR_EACH (const char, name, open) {
        int64_t size = map_get_name(&grown, name) ? rows + 1 : 1;
        set_if_open(&sizes, name, size, size);
    }
    require_ok(ctx, model, require_model(model));
}

int64_t held_rows(Ctx *ctx, CommandLine *arguments) {
    double rows = flag_number(ctx, arguments, "held", 0);
    if (rows > MOST_HELD_ROWS || rows != (double)(int64_t)rows)
        fail_as(ctx, FAILURE_BAD_CALL, "--held: give a whole number of rows, up to %d",
                MOST_HELD_ROWS);
    return (int64_t)rows;
}
