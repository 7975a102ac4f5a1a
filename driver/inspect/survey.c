// Notes the model's nodes, their edges and their costs from the graph as it is expanded, and then
// sorts them into the kernels that the passes make of it.
#include "driver/inspect/survey.h"

#include "ir/print/print.h"
#include "passes/analysis/nest.h"
#include "passes/graph/passes.h"

#include <math.h>

// RunSizes at their bounds can be too large to multiply.
static int64_t saturate(double count) {
    return count < 9e18 ? (int64_t)count : INT64_MAX;
}

static Item *add_item(Survey *survey, const char *name, const char *op) {
    Item *item = NEW(survey->job->ctx, Item);
    *item = (Item){survey->items.count, name ? name : "", op, .type = ""};
    PUSH(survey->job->ctx, survey->items, item);
    return item;
}

static void add_result(Ctx *ctx, Item *item, const Port *port) {
    item->type = format_string(ctx, "%s%s%s", item->type, *item->type ? ", " : "",
                               describe_tensor(ctx, port->type, port->rank, port->shape));
    item->varies |= port->node->varies;
}

static Item *maker_of(const Survey *survey, const Node *node) {
    return map_get(&survey->item_of,
                   node->origins.count ? (const void *)node->origins.items[0] : node);
}

static void add_source(Ctx *ctx, Item *item, Item *source) {
    if (source && source != item &&
        (!item->sources.count || item->sources.items[item->sources.count - 1] != source))
        PUSH(ctx, item->sources, source);
}

// A line of graph text that only calls an op has nothing of its own, and is left out.
static void add_model_nodes(Survey *survey, const Nodes *all) {
    Ctx *ctx = survey->job->ctx;
    const Graph *graph = survey->job->graph;
    bool *is_used = NEW_ARRAY(ctx, bool, graph->origins.count);
    FOR_EACH (Node, node, *all)
        FOR_EACH (const Origin, origin, node->origins)
            is_used[origin->index] = true;
    FOR_EACH (Port, value, graph->values)
        is_used[value->origin->index] = true;
    FOR_EACH (Origin, origin, graph->origins) {
        if (!is_used[origin_at] && survey->job->model->script)
            continue;
        Item *item = add_item(survey, origin->name, origin->op);
        item->origin = origin;
        map_put(ctx, &survey->item_of, origin, item);
        survey->node_count++;
    }
}

static double operations_of(Ctx *ctx, const Node *node, double rounds) {
    Exprs roots = {0};
    collect_roots(ctx, &node->statements, &roots);
    if (node->kind == NODE_COMPUTE)
        PUSH(ctx, roots, node->body);
    double each = node->reduction != REDUCE_NONE;
    FOR_EACH (Expr, root, roots)
        each += count_operations(ctx, root);
    return each * rounds;
}

// Scalar code has no count of its rounds, so it is taken to visit its largest tensor once.
static double rounds_of(const Node *node, const Nodes *sources) {
    double rounds = (double)most_elements(node) * (double)most_rounds(&node->inner);
    FOR_EACH (Node, source, *sources)
        if (node->kind == NODE_KERNEL && !source->is_open_ended)
            rounds = fmax(rounds, (double)most_elements(source));
    return rounds;
}

static void add_bytes(Origin *origin, const Node *tensor, double elements) {
    if (!tensor->is_open_ended)
        origin->bytes = saturate((double)origin->bytes + elements * type_size(tensor->type));
}

// `last_reader` holds, for each tensor, the item that has paid for reading it.
static void note_reads(Survey *survey, const Node *node, Map *last_reader) {
    Ctx *ctx = survey->job->ctx;
    Item *item = maker_of(survey, node);
    if (!item || !item->origin)
        return;
    Nodes sources = {0};
    collect_sources(ctx, node, &sources);
    item->varies |= node->varies;
    double rounds = rounds_of(node, &sources);
    item->origin->operations =
        saturate((double)item->origin->operations + operations_of(ctx, node, rounds));
    if (node->home && maker_of(survey, node->home))
        add_source(ctx, maker_of(survey, node->home), item);
    FOR_EACH (Node, source, sources) {
        if (maker_of(survey, source) == item || map_get(last_reader, source) == item)
            continue;
        map_put(ctx, last_reader, source, item);
        if (source->kind != NODE_CONST) // whose origin is only the first node that needed it
            add_source(ctx, item, maker_of(survey, source));
        add_bytes(item->origin, source, fmin(rounds, (double)most_elements(source)));
    }
}

static void add_items(Survey *survey) {
    Ctx *ctx = survey->job->ctx;
    const Graph *graph = survey->job->graph;
    Nodes all = all_nodes(graph);
    FOR_EACH (Port, port, graph->inputs) {
        Item *item = add_item(survey, port->name, "input");
        add_result(ctx, item, port);
        map_put(ctx, &survey->item_of, port->node, item);
    }
    add_model_nodes(survey, &all);
    Map last_reader = {0};
    FOR_EACH (Node, node, all)
        note_reads(survey, node, &last_reader);
    FOR_EACH (Port, value, graph->values) {
        Item *item = map_get(&survey->item_of, value->origin);
        add_result(ctx, item, value);
        add_source(ctx, item, maker_of(survey, value->node));
        add_bytes(item->origin, value->node, (double)most_elements(value->node));
    }
    FOR_EACH (Port, port, graph->outputs) {
        Item *item = add_item(survey, port->name, "output");
        Nodes sources = {0};
        collect_sources(ctx, port->node, &sources);
        add_result(ctx, item, port);
        FOR_EACH (Node, source, sources)
            add_source(ctx, item, maker_of(survey, source));
    }
}

static Group *add_group(Survey *survey, const char *title) {
    Group *group = NEW(survey->job->ctx, Group);
    *group = (Group){.index = survey->groups.count, .title = title};
    PUSH(survey->job->ctx, survey->groups, group);
    return group;
}

static SurveyRow *last_row(const Item *item) {
    return item->rows.count ? item->rows.items[item->rows.count - 1] : NULL;
}

// A source that has no row yet needs no code, so the edge goes on to what that reads.
static void link_row(Ctx *ctx, SurveyRow *row) {
    Map seen = {0};
    Items pending = {0};
    PUSH(ctx, pending, row->item);
    FOR_EACH (Item, reader, pending) {
        FOR_EACH (Item, source, reader->sources) {
            if (map_get(&seen, source))
                continue;
            map_put(ctx, &seen, source, source);
            if (last_row(source))
                PUSH(ctx, row->sources, last_row(source));
            else if (source->varies)
                PUSH(ctx, pending, source);
        }
    }
}

static SurveyRow *add_row(Survey *survey, Group *group, Item *item) {
    Ctx *ctx = survey->job->ctx;
    SurveyRow *row = NEW(ctx, SurveyRow), *earlier = last_row(item);
    *row = (SurveyRow){.index = survey->rows.count, .item = item, .group = group};
    if (earlier && item->origin->operations) // it goes on from there, which a view does not
        PUSH(ctx, row->sources, earlier);
    else
        link_row(ctx, row);
    PUSH(ctx, survey->rows, row);
    PUSH(ctx, group->rows, row);
    PUSH(ctx, item->rows, row);
    return row;
}

static void add_run(Survey *survey, const char *title, int first, int count) {
    Group *group = add_group(survey, title);
    for (int i = first; i < first + count; i++)
        add_row(survey, group, survey->items.items[i]);
}

// The fuse pass gives its own reasons; these are the ones that it never sees.
static void explain(Ctx *ctx, Node *node) {
    if (node->kind == NODE_BUFFER)
        node->why_stored = node->writers.count && node->writers.items[0]->kind == NODE_KERNEL
                               ? "scalar code fills it"
                               : "a branch or a loop fills it";
    else if (node->kind == NODE_COMPUTE && !node->why_stored)
        node->why_stored = "the fuse pass is off";
    if (node->group && node->nest->is_scratch)
        node->why_stored = format_string(ctx, "%s; only a block of rows is kept", node->why_stored);
    if (node->group && node->nest->overwrites)
        node->why_stored = format_string(ctx, "%s; it overwrites its source", node->why_stored);
}

static void survey_kernel(Survey *survey, const Nodes *nodes) {
    Ctx *ctx = survey->job->ctx;
    const Node *first = nodes->items[0];
    bool steers = first->kind == NODE_IF || first->kind == NODE_LOOP;
    const char *title = first->kind == NODE_IF ? "branch" : "loop";
    Group *group = add_group(survey, steers ? title : describe_calls(ctx, first));
    group->nodes = *nodes;
    group->first_call = first->first_call - 1;
    group->call_count = steers ? 0 : first->call_count;
    Node all = {0};
    FOR_EACH (Node, node, *nodes)
        merge_origins(ctx, &all, node);
    FOR_EACH (const Origin, origin, all.origins)
        add_row(survey, group, map_get(&survey->item_of, origin));
}

static void add_kernels(Survey *survey) {
    Ctx *ctx = survey->job->ctx;
    Nodes all = all_nodes(survey->job->graph), members = {0};
    FOR_EACH (Node, node, all) {
        explain(ctx, node);
        if (node->kind != NODE_COMPUTE && node->kind != NODE_KERNEL && node->kind != NODE_IF &&
            node->kind != NODE_LOOP)
            continue;
        if (members.count && (!node->group || node->group != members.items[0]->group)) {
            survey_kernel(survey, &members);
            members = (Nodes){0};
        }
        PUSH(ctx, members, node);
    }
    if (members.count)
        survey_kernel(survey, &members);
    collect_calls(ctx, &survey->job->program->entry, &survey->calls);
    survey->ranking = rank_kernels(ctx, &survey->calls, survey->job->settings->timing);
    FOR_EACH (RankedKernel, kernel, survey->ranking->in_order) {
        CallWork work = kernel->work;
        survey->operations = saturate((double)survey->operations + work.operations);
        survey->bytes = saturate((double)survey->bytes + work.bytes);
    }
}

static void add_the_rest(Survey *survey, const char *title, bool varies) {
    Group *group = NULL;
    FOR_EACH (Item, item, survey->items) {
        if (item->rows.count || item->varies != varies)
            continue;
        group = group ? group : add_group(survey, title);
        add_row(survey, group, item)->sources.count = 0;
    }
}

Survey *survey_job(Job *job, bool by_kernel) {
    Survey *survey = NEW(job->ctx, Survey);
    survey->job = job;
    advance_job(job, STAGE_CORE);
    add_items(survey);
    if (!by_kernel) {
        add_run(survey, NULL, 0, survey->items.count);
        return survey;
    }
    advance_job(job, STAGE_LOOPS);
    int inputs = job->graph->inputs.count;
    add_run(survey, "inputs", 0, inputs);
    add_kernels(survey);
    add_run(survey, "outputs", inputs + survey->node_count, job->graph->outputs.count);
    add_the_rest(survey, "no code of its own", true);
    add_the_rest(survey, "folded", false);
    return survey;
}
