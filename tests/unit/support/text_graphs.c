// Runs a model, or a graph in text, on the evaluator.
#include "tests/unit/support/text_graphs.h"

#include "frontend/text/graph_text.h"
#include "ir/check.h"
#include "ir/evaluator/evaluate.h"
#include "ir/expr/values.h"
#include "passes/pipeline.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

ExpandOptions *options_for(Ctx *ctx, const Model *model, Arrays inputs) {
    ExpandOptions *options = NEW(ctx, ExpandOptions);
    FOR_EACH (Array, array, inputs) {
        InputSetting setting = {.name = model->graph->inputs.items[array_at]->name,
                                .array = *array};
        PUSH(ctx, options->inputs, COPY_ARRAY(ctx, InputSetting, &setting, 1));
    }
    static DimSetting for_strings[] = {{"output_0_bytes", {0, 128}}, {"output_0_pieces", {0, 8}}};
    for (int i = 0; i < COUNT(for_strings); i++)
        PUSH(ctx, options->dims, &for_strings[i]);
    options->allows_unused_dims = true;
    return options;
}

static int64_t *given_dims(Ctx *ctx, const Program *program, Arrays inputs) {
    int64_t *dims = NEW_ARRAY(ctx, int64_t, program->dims.count);
    FOR_EACH (Argument, input, program->inputs)
        for (int axis = 0; axis < input->rank; axis++)
            FOR_EACH (Expr, dim, program->dims)
                if (dim == input->shape[axis] && input_at < inputs.count)
                    dims[dim_at] = inputs.items[input_at]->shape[axis];
    return dims;
}

Arrays run_graph(Graph *graph, Arrays inputs) {
    Ctx *ctx = graph->ctx;
    PassOptions options = {.target = NULL, .threads = 1};
    check_graph(graph, "expansion");
    optimise_graph(graph, &options);
    const Program *program = lower_graph(graph, &options);
    int64_t *dims = given_dims(ctx, program, inputs);
    int input_count = program->inputs.count;
    void **tensors = NEW_ARRAY(ctx, void *, input_count + program->outputs.count);
    if (input_count > inputs.count) // the seed of a random op
        tensors[inputs.count] = NEW(ctx, uint64_t);
    FOR_EACH (Array, input, inputs)
        tensors[input_at] = (void *)input->data;
    FOR_EACH (Argument, output, program->outputs) {
        size_t bytes = (size_t)type_size(output->type);
        for (int axis = 0; axis < output->rank; axis++)
            bytes *= (size_t)output->shape[axis]->range.hi;
        if (output->type == TYPE_STRING)
            bytes = (size_t)output->buffer->count;
        tensors[input_count + output_at] = allocate_data(ctx, bytes);
    }
    void *workspace = allocate_data(ctx, (size_t)program->workspace_bytes);
    int status =
        evaluate_program(program, &(Invocation){workspace, .tensors = tensors, .dims = dims});
    if (status)
        fail(ctx, "at run time: %s",
             status < 0 ? "out of memory" : program->messages.items[status - 1]);
    Arrays outputs = {0};
    FOR_EACH (Argument, output, program->outputs) {
        int64_t *shape = NEW_ARRAY(ctx, int64_t, output->rank);
        for (int axis = 0; axis < output->rank; axis++)
            shape[axis] = evaluate_dimension(output->shape[axis], &program->dims, dims);
        PUSH(ctx, outputs, new_array(ctx, output->type, output->rank, shape));
        outputs.items[output_at]->data = tensors[input_count + output_at];
    }
    return outputs;
}

typedef struct {
    const char *graph, *dims;
    const char *const *inputs;
    Text outcome;
} Trial;

static Model *read_text(Ctx *ctx, const char *text) {
    text = format_string(ctx, "fusec 1\n%s", text);
    return read_graph_text(ctx, "test.fuse", text, strlen(text));
}

static Array *constant_from(Ctx *ctx, Schemas *schemas, const char *text) {
    Model *model = read_text(ctx, format_string(ctx, "graph g() -> (y): y = %s", text));
    Arrays outputs =
        run_graph(expand_model(ctx, schemas, model, NEW(ctx, ExpandOptions)), (Arrays){0});
    assert(outputs.count == 1);
    return outputs.items[0];
}

static void read_dims(Ctx *ctx, const char *rest, ExpandOptions *options) {
    while (*rest) {
        DimSetting *dim = NEW(ctx, DimSetting);
        char *end;
        dim->name = copy_string(ctx, rest, strcspn(rest, "="));
        dim->range.lo = strtoll(rest + strlen(dim->name) + 1, &end, 10);
        dim->range.hi = *end == '.' ? strtoll(end + 2, &end, 10) : dim->range.lo;
        PUSH(ctx, options->dims, dim);
        rest = end + (*end == ' ');
    }
}

static void print_array(Text *text, const Array *array) {
    Type type = storage_type(array->type);
    print(text, "%s%s[", text->length ? "; " : "", type_name(array->type));
    for (int axis = 0; axis < array->rank; axis++)
        print(text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    print(text, "]");
    for (int64_t i = 0; i < (int64_t)array_bytes(array) / type_size(type); i++) {
        Scalar value = read_element(type, array->data, i);
        if (is_float_type(type))
            print(text, " %g", value.f);
        else
            print(text, " %" PRId64, value.i);
    }
}

static void run_trial(Ctx *ctx, void *argument) {
    Trial *trial = argument;
    Schemas *schemas = create_schemas(ctx);
    Model *model = read_text(ctx, trial->graph);
    Arrays inputs = {0};
    for (const char *const *input = trial->inputs; *input; input++)
        PUSH(ctx, inputs, constant_from(ctx, schemas, *input));
    ExpandOptions *options = NEW(ctx, ExpandOptions);
    read_dims(ctx, trial->dims, options);
    Arrays outputs = run_graph(expand_model(ctx, schemas, model, options), inputs);
    FOR_EACH (Array, output, outputs)
        print_array(&trial->outcome, output);
}

const char *outcome_of(const char *graph, const char *dims, const char *const *inputs) {
    static char outcome[MESSAGE_SIZE];
    Ctx *ctx = create_context();
    Trial trial = {graph, dims, inputs, {.ctx = ctx}};
    bool has_run = protect(ctx, run_trial, &trial);
    snprintf(outcome, sizeof outcome, "%s", has_run ? text_string(&trial.outcome) : ctx->message);
    destroy_context(ctx);
    return outcome;
}
