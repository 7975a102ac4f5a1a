// `verify --locate`: finds the first of a model's values that departs from the evaluator's.
//
// One run with every value as an output finds most faults. But an output is never fused, so if all
// then agree, the graph is cut at one value at a time, which leaves what precedes it fused.
#include "driver/cli/cli.h"

typedef struct {
    Ctx *ctx;
    CommandLine *arguments;
    fusec_model *model;
    const Tensors *inputs;
    const Graph *graph;
    Ports values;      // in order
    Map expected;      // their arrays, by name
    const char *cause; // of the last departure
} DepartureSearch;

static void set_outputs(Ctx *ctx, fusec_model *model, void *values) {
    Names *outputs = &model->shared->source.settings.expand.outputs;
    *outputs = (Names){0};
    FOR_EACH (Port, value, *(const Ports *)values)
        PUSH(ctx, *outputs, value->name);
}

static Results compute(const DepartureSearch *search, fusec_model *model, Ports values) {
    require_ok(search->ctx, model, change(model, model->shared->ctx, set_outputs, &values));
    return run_once(search->ctx, model, search->inputs);
}

typedef struct {
    const DepartureSearch *search;
    const Result *result;
} Comparison;

static void compare(Ctx *ctx, void *argument) {
    const Comparison *of = argument;
    require_like_reference(ctx, of->search->arguments, of->result->array,
                           map_get_name(&of->search->expected, of->result->name));
}

// Which of these values is the first to depart when they are the model's outputs, or -1.
static int first_departure(DepartureSearch *search, Ports values) {
    Results results = compute(search, search->model, values);
    FOR_EACH (Result, result, results) {
        if (protect(search->ctx, compare, &(Comparison){search, result}))
            continue;
        search->cause = format_string(search->ctx, "%s", search->ctx->message);
        return result_at;
    }
    return -1;
}

// The graph can be cut only at a name's last meaning, and not within a subgraph or a function.
static void list_values(DepartureSearch *search) {
    Ctx *ctx = search->ctx;
    Job *job = begin_job(ctx, &search->model->shared->source);
    job->options.can_reserve = true;
    for (int i = 0; i < search->inputs->count; i++) {
        const fusec_tensor *tensor = &search->inputs->items[i];
        InputSetting *input = find_input_setting(&job->options, tensor->name);
        if (!input)
            PUSH(ctx, job->options.inputs, input = NEW(ctx, InputSetting));
        *input = (InputSetting){.name = tensor->name, .array = *check_tensor(ctx, tensor)};
    }
    advance_job(job, STAGE_CORE);
    search->graph = job->graph;
    Map last = {0};
    FOR_EACH (ModelNode, node, job->model->graph->nodes)
        FOR_EACH (const char, name, node->outputs)
            map_put_name(ctx, &last, name, node);
    FOR_EACH (Port, value, job->graph->values)
        if (job->model->script || map_get_name(&last, value->name))
            map_put_name(ctx, &last, value->name, value);
    FOR_EACH (Port, value, job->graph->values)
        if (map_get_name(&last, value->name) == value && value->node->kind != NODE_CONST)
            PUSH(ctx, search->values, value);
}

// Those of `values` that `root` is computed from, or else the others. Neither includes `root`.
static Ports select_ancestors(const DepartureSearch *search, Ports values, const Port *root,
                              bool are_wanted) {
    Ctx *ctx = search->ctx;
    bool *is_ancestor = NEW_ARRAY(ctx, bool, search->graph->node_count);
    Nodes found = {0};
    PUSH(ctx, found, root->node);
    FOR_EACH (Node, node, found) {
        Nodes sources = {0};
        FOR_EACH (Node, writer, node->writers)
            PUSH(ctx, sources, writer);
        collect_sources(ctx, node, &sources);
        FOR_EACH (Node, source, sources) {
            if (!is_ancestor[source->id])
                PUSH(ctx, found, source);
            is_ancestor[source->id] = true;
        }
    }
    Ports chosen = {0};
    FOR_EACH (Port, value, values)
        if (value->node != root->node && is_ancestor[value->node->id] == are_wanted)
            PUSH(ctx, chosen, value);
    return chosen;
}

// As one bisects a history: a value that agrees clears its ancestors, and one that departs clears
// all the rest. Until one departs the last is tried, which is an output.
static Port *bisect(DepartureSearch *search) {
    Port *wrong = NULL;
    for (Ports suspects = search->values; suspects.count;) {
        Port *value = suspects.items[wrong ? suspects.count / 2 : suspects.count - 1];
        bool departs = first_departure(search, (Ports){&value, 1, 1}) >= 0;
        wrong = departs ? value : wrong;
        suspects = select_ancestors(search, suspects, value, departs);
    }
    return wrong;
}

const char *locate_departure(Ctx *ctx, CommandLine *arguments, fusec_model *model,
                             fusec_model *reference, const Tensors *inputs) {
    DepartureSearch search = {ctx, arguments, model, .inputs = inputs};
    list_values(&search);
    if (!search.values.count)
        return "the model computes no value to compare with the evaluator's";
    Results expected = compute(&search, reference, search.values);
    FOR_EACH (Result, result, expected)
        map_put_name(ctx, &search.expected, result->name, result->array);
    int unfused = first_departure(&search, search.values);
    const Port *value = unfused >= 0 ? search.values.items[unfused] : bisect(&search);
    if (!value)
        return "no single value departs from the evaluator";
    return format_string(
        ctx, "the first value to depart from the evaluator is %s, of node %s (%s)%s: %s",
        quote_string(ctx, value->name), quote_string(ctx, value->origin->name), value->origin->op,
        unfused >= 0 ? "" : ", and only when fused", search.cause);
}
