// Computes the tensors that do not vary, by running them on the evaluator.
#include "passes/graph/fold.h"
#include "ir/base/limits.h"
#include "ir/evaluator/evaluate.h"
#include "ir/graph/builder.h"
#include "passes/graph/passes.h"

#include <string.h>

enum { SMALL_ENOUGH = 1 << 16, MOST_GROWTH = 16 }; // for a result, in elements and over its sources
enum { LEAST_STEPS_PER_TERM = 4 };

static bool is_foldable(const Node *node) {
    return !node->varies && (node->kind == NODE_COMPUTE || node->kind == NODE_BUFFER);
}

static Expr *reload(Ctx *ctx, Expr *expr, void *state) {
    (void)state;
    return expr->op == OP_LOAD ? load(ctx, expr->node, expr->operands) : expr;
}

// The part of the graph that must run to give `tensor`: itself, or for a buffer its writers and
// all the buffers that those write.
static Graph *isolate(Graph *graph, Node *tensor) {
    Ctx *ctx = graph->ctx;
    Graph *part = new_graph(ctx, graph->name);
    Nodes results = {0}, *steps = &part->nodes;
    PUSH(ctx, results, tensor);
    if (tensor->kind == NODE_COMPUTE)
        PUSH(ctx, *steps, tensor);
    FOR_EACH (Node, result, results) {
        Port port = {result->name, result->type, result->rank, result->shape, .node = result};
        PUSH(ctx, part->outputs, COPY_ARRAY(ctx, Port, &port, 1));
        FOR_EACH (Node, writer, result->writers) {
            if (has_node(steps, writer))
                continue;
            PUSH(ctx, *steps, writer);
            for (Node **at = &steps->items[steps->count - 1];
                 at > steps->items && at[-1]->id > writer->id; at--) {
                at[0] = at[-1];
                at[-1] = writer;
            }
            FOR_EACH (Node, target, writer->targets)
                if (!has_node(&results, target))
                    PUSH(ctx, results, target);
        }
    }
    return part;
}

// The tensors outside `part` that it reads.
static Nodes sources_of(const Graph *part) {
    Nodes all = {0}, outside = {0};
    FOR_EACH (Node, step, part->nodes)
        collect_sources(part->ctx, step, &all);
    FOR_EACH (Node, source, all) {
        bool is_inside = false;
        FOR_EACH (Port, port, part->outputs)
            is_inside |= port->node == source;
        if (!is_inside)
            PUSH(part->ctx, outside, source);
    }
    return outside;
}

// False if it would take more than `steps`.
static bool run_within(Ctx *ctx, const Program *program, void *const *tensors, int64_t steps) {
    void *workspace = allocate_data(ctx, (size_t)program->workspace_bytes);
    int status = evaluate_within(program, workspace, tensors, steps);
    release_data(ctx, workspace);
    if (status == OUT_OF_STEPS)
        return false;
    if (status < 0)
        fail_out_of_memory(ctx);
    if (status)
        fail(ctx, "%s", program->messages.items[status - 1]);
    return true;
}

static void *allocate_folded(Ctx *ctx, Type type, int64_t count) {
    if (count > MAX_FOLDED_BYTES / type_size(type))
        fail(ctx, "a constant would take more than %lld bytes", (long long)MAX_FOLDED_BYTES);
    size_t bytes = (size_t)(count * type_size(type));
    return memset(allocate_data(ctx, bytes), 0, bytes);
}

// Only the model's own weights earn steps, or each constant of a chain could be many times the
// last.
static int64_t steps_allowed(const Graph *graph, const Nodes *sources) {
    int64_t elements = 0;
    FOR_EACH (Node, source, *sources)
        elements += most_elements(source);
    elements = elements < graph->given_elements ? elements : graph->given_elements;
    return MAX_FOLDING_STEPS + FOLDING_STEPS_PER_ELEMENT * elements;
}

// Judges by the sizes alone, so that nothing is allocated for what cannot be finished.
static bool may_finish(const Graph *part, int64_t steps) {
    double terms = 0;
    FOR_EACH (Port, port, part->outputs) {
        double own = (double)most_elements(port->node);
        if (most_elements(port->node) > MAX_FOLDED_BYTES / type_size(port->type))
            return false;
        FOR_EACH (Expr, index, port->node->inner)
            own *= (double)index->var->extent->range.hi;
        terms += own;
    }
    return terms * LEAST_STEPS_PER_TERM <= (double)steps;
}

static void leave_to_run_time(Graph *part) {
    FOR_EACH (Node, step, part->nodes)
        step->is_costly = step->varies = true;
    FOR_EACH (Port, port, part->outputs)
        port->node->varies = true;
}

// False if it would take more than `steps`.
static bool evaluate_part(Graph *part, int64_t steps) {
    Ctx *ctx = part->ctx;
    if (!may_finish(part, steps))
        return false;
    void **results = NEW_ARRAY(ctx, void *, part->outputs.count);
    FOR_EACH (Port, port, part->outputs)
        results[port_at] = allocate_folded(ctx, port->type, most_elements(port->node));
    PassOptions options = {.target = NULL, .threads = 1, .unoptimised = true};
    if (!run_within(ctx, lower_graph(part, &options), results, steps)) {
        for (int i = 0; i < part->outputs.count; i++)
            release_data(ctx, results[i]);
        return false;
    }
    FOR_EACH (Port, port, part->outputs) {
        make_constant(port->node, results[port_at]);
        port->node->owns_data = true;
    }
    FOR_EACH (Node, step, part->nodes) // it has run, and what it stored to is now constant
        step->statements = (Block){0};
    return true;
}

const void *constant_data(Graph *graph, Node *node) {
    // A stack of our own, since a chain of constants may be as long as the model.
    Nodes pending = {0};
    PUSH(graph->ctx, pending, node);
    while (pending.count && is_foldable(node)) {
        Node *next = pending.items[pending.count - 1];
        if (next->kind == NODE_CONST) {
            pending.count--;
            continue;
        }
        if (!is_foldable(next))
            return NULL;
        Graph *part = isolate(graph, next);
        FOR_EACH (Node, step, part->nodes) // a later kernel may have joined it to what varies
            if (step->varies)
                return NULL;
        Nodes sources = sources_of(part);
        int waiting = pending.count;
        FOR_EACH (Node, source, sources)
            if (source->kind != NODE_CONST)
                PUSH(graph->ctx, pending, source);
        if (pending.count == waiting && !evaluate_part(part, steps_allowed(graph, &sources)))
            leave_to_run_time(part);
    }
    return node->kind == NODE_CONST ? node->data : NULL;
}

static bool would_swell(Ctx *ctx, const Node *node) {
    Nodes sources = {0};
    collect_sources(ctx, node, &sources);
    int64_t room = SMALL_ENOUGH;
    FOR_EACH (Node, source, sources)
        room += source->kind == NODE_CONST ? MOST_GROWTH * most_elements(source) : 0;
    return most_elements(node) > room;
}

static void refresh_varies(Ctx *ctx, const Nodes *all) {
    FOR_EACH (Node, node, *all) {
        update_varies(ctx, node);
        node->is_unknown = false;
    }
}

void bind_input(Graph *graph, Node *input, const void *data) {
    FOR_EACH (Port, port, graph->inputs) {
        if (port->node != input)
            continue;
        port->node = COPY_ARRAY(graph->ctx, Node, input, 1);
        port->node->id = graph->node_count++;
        PUSH(graph->ctx, graph->nodes, port->node);
    }
    make_constant(input, data);
    Nodes all = all_nodes(graph);
    refresh_varies(graph->ctx, &all);
}

void fold_constants(Graph *graph, const PassOptions *options) {
    (void)options;
    Ctx *ctx = graph->ctx;
    Nodes all = all_nodes(graph);
    refresh_varies(ctx, &all);
    FOR_EACH (Node, node, all) {
        rewrite_node(ctx, node, reload, NULL);
        if (node->kind == NODE_COMPUTE && !node->varies) // a source may have proved too costly
            update_varies(ctx, node);
        if (node->kind == NODE_COMPUTE && !node->is_pinned && is_foldable(node) &&
            !would_swell(ctx, node))
            constant_data(graph, node);
        if (node->kind == NODE_KERNEL && node->targets.count) {
            // The last of a buffer's writers folds them all.
            Node *buffer = node->targets.items[0];
            if (buffer->writers.count && buffer->writers.items[buffer->writers.count - 1] == node)
                constant_data(graph, buffer);
        }
        if (node->kind == NODE_CHECK && is_false(node->body) && !node->parent)
            fail(ctx, "%s", node->message);
    }
}
