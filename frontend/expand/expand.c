// One expansion of a model, from its inputs to its outputs.
#include "frontend/expand/expansion.h"

#include "frontend/expand/state_pairs.h"

Interpreter *new_interpreter(Ctx *ctx, Schemas *schemas, const Model *model,
                             ExpandOptions *options) {
    Interpreter *in = NEW(ctx, Interpreter);
    *in = (Interpreter){.ctx = ctx,
                        .graph = new_graph(ctx, model->graph->name),
                        .schemas = schemas,
                        .options = options,
                        .model = model,
                        .value_name = "size",
                        .steps_left = MAX_STEPS,
                        .place.guard = boolean(ctx, true)};
    in->graph->can_reserve = options->can_reserve;
    in->graph->answers = options->answers;
    in->scope = new_scope(in, NULL);
    return in;
}

// A buffer that was folded is now a constant, so what wrote it must go.
static void drop_folded_writers(Graph *graph) {
    int kept = 0;
    FOR_EACH (Node, node, graph->nodes) {
        const Node *target = node->targets.count ? node->targets.items[0] : node->home;
        if (!target || target->kind != NODE_CONST)
            graph->nodes.items[kept++] = node;
    }
    graph->nodes.count = kept;
}

void require_known_ops(Ctx *ctx, Schemas *schemas, const Model *model, ExpandOptions *options) {
    Interpreter *in = new_interpreter(ctx, schemas, model, options);
    enter_place(ctx, model->path);
    if (model->script)
        check_script(in);
    else
        check_nodes(in, options->outputs.count ? &options->outputs : &model->graph->outputs);
    leave_place(ctx);
}

void expand_once(Interpreter *in) {
    Ctx *ctx = in->ctx;
    const Model *model = in->model;
    const ExpandOptions *options = in->options;
    Scope *scope = new_scope(in, NULL);
    in->graph->has_seed_of_each_kind = options->has_seed_of_each_kind;
    enter_place(ctx, model->path);
    if (options->keeps_state)
        in->state_pairs = match_state_pairs(ctx, model, options);
    const Names *outputs = needed_outputs(in);
    if (model->script)
        expand_script(in, scope);
    else
        expand_nodes(in, scope, outputs);
    FOR_EACH (const char, name, *outputs)
        if (!pair_of_output(&in->state_pairs, name))
            add_model_output(in, name, model_value(in, scope, name));
    FOR_EACH (StatePair, pair, in->state_pairs)
        add_state_output(in, pair, model_value(in, scope, pair->output));
    settle_idle_state_sizes(in);
    if (!options->allows_unused_dims)
        check_dim_names(in);
    drop_folded_writers(in->graph);
    leave_place(ctx);
}
