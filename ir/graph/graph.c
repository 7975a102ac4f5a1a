// Questions about the nodes of a core graph.
#include "ir/graph/graph.h"

#include <math.h>

enum { MOST_ORIGINS = 256 };

Graph *new_graph(Ctx *ctx, const char *name) {
    Graph *graph = NEW(ctx, Graph);
    graph->ctx = ctx;
    graph->name = name;
    graph->region = &graph->nodes;
    return graph;
}

int64_t most_of(Expr *const *extents, int count) {
    int64_t most = 1;
    for (int i = 0; i < count; i++) {
        if (extents[i]->range.hi <= 0)
            return 0;
        if (__builtin_mul_overflow(most, extents[i]->range.hi, &most))
            most = INT64_MAX;
    }
    return most;
}

int64_t most_elements(const Node *node) {
    return most_of(node->shape, node->rank);
}

double count_at_bounds(Expr *const *extents, int count) {
    double most = 1;
    for (int i = 0; i < count; i++)
        most *= fmax(0, (double)extents[i]->range.hi);
    return most;
}

double likely_elements(const Node *node) {
    double count = 1;
    for (int axis = 0; axis < node->rank; axis++)
        count *= fmax(1, (double)likely_value(node->shape[axis]));
    return count;
}

bool has_static_shape(const Node *node) {
    for (int axis = 0; axis < node->rank; axis++)
        if (!is_constant(node->shape[axis]))
            return false;
    return true;
}

bool has_node(const Nodes *nodes, const Node *node) {
    FOR_EACH (Node, other, *nodes)
        if (other == node)
            return true;
    return false;
}

void collect_expressions(Ctx *ctx, const Node *node, Exprs *roots) {
    for (int axis = 0; axis < node->rank; axis++)
        PUSH(ctx, *roots, node->shape[axis]);
    FOR_EACH (Expr, index, node->inner)
        PUSH(ctx, *roots, index->var->extent);
    if (node->body)
        PUSH(ctx, *roots, node->body);
    if (node->epilogue)
        PUSH(ctx, *roots, node->epilogue);
    for (int axis = 0; node->home && axis < node->home->rank; axis++)
        PUSH(ctx, *roots, node->home_index[axis]);
    collect_roots(ctx, &node->statements, roots);
}

Exprs loads_of(Ctx *ctx, const Node *node) {
    Exprs roots = {0}, loads = {0};
    if (node->body)
        PUSH(ctx, roots, node->body);
    if (node->epilogue)
        PUSH(ctx, roots, node->epilogue);
    collect_roots(ctx, &node->statements, &roots);
    collect_in(ctx, &roots, OP_LOAD, &loads);
    return loads;
}

void collect_sources(Ctx *ctx, const Node *node, Nodes *sources) {
    Exprs loads = loads_of(ctx, node);
    Map seen = {0};
    FOR_EACH (Expr, read, loads) {
        if (!map_get(&seen, read->node))
            PUSH(ctx, *sources, read->node);
        map_put(ctx, &seen, read->node, read);
    }
}

Readers find_readers(const Graph *graph) {
    Ctx *ctx = graph->ctx;
    Readers readers = {NEW_ARRAY(ctx, int, graph->node_count),
                       NEW_ARRAY(ctx, Node *, graph->node_count)};
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        Nodes sources = {0};
        collect_sources(ctx, node, &sources);
        FOR_EACH (Node, source, sources) {
            readers.counts[source->id]++;
            readers.last[source->id] = node;
        }
    }
    return readers;
}

void rewrite_node(Ctx *ctx, Node *node, RewriteRule rule, void *state) {
    if (node->body)
        node->body = rewrite(ctx, node->body, USES_MEMORY, rule, state);
    if (node->epilogue)
        node->epilogue = rewrite(ctx, node->epilogue, USES_MEMORY, rule, state);
    node->statements = rewrite_block(ctx, &node->statements, USES_MEMORY, rule, state);
}

void flatten_region(Ctx *ctx, const Nodes *region, Nodes *all) {
    FOR_EACH (Node, node, *region) {
        PUSH(ctx, *all, node);
        flatten_region(ctx, &node->regions[0], all);
        flatten_region(ctx, &node->regions[1], all);
    }
}

Nodes all_nodes(const Graph *graph) {
    Nodes all = {0};
    flatten_region(graph->ctx, &graph->nodes, &all);
    return all;
}

static bool reads_what_varies(Ctx *ctx, const Node *node) {
    Exprs roots = {0}, loads = loads_of(ctx, node);
    collect_expressions(ctx, node, &roots);
    FOR_EACH (Expr, root, roots)
        if (root->uses & USES_SYMBOL)
            return true;
    FOR_EACH (Expr, read, loads)
        if (read->node->varies && !has_node(&node->targets, read->node))
            return true;
    return false;
}

// No one constant can stand for a buffer that is read between two writes.
static bool changes_once_read(const Node *buffer) {
    return buffer->first_reader && buffer->writers.count &&
           buffer->first_reader->id < buffer->writers.items[buffer->writers.count - 1]->id;
}

// A buffer may be the state of a loop, so it varies until a kernel is seen to fill it.
void update_varies(Ctx *ctx, Node *node) {
    bool may_fold = node->kind == NODE_CONST || node->kind == NODE_COMPUTE ||
                    node->kind == NODE_CHECK || (node->kind == NODE_KERNEL && !node->parent);
    node->varies = !may_fold || node->is_costly || reads_what_varies(ctx, node);
    FOR_EACH (Node, buffer, node->targets) {
        node->varies |= !has_static_shape(buffer) || changes_once_read(buffer);
        FOR_EACH (Node, writer, buffer->writers)
            node->varies |= writer->varies || writer->parent;
    }
    FOR_EACH (Node, buffer, node->targets)
        buffer->varies = node->varies;
}

Expr *reduction_identity(Ctx *ctx, Reduction reduction, Type type) {
    if (reduction == REDUCE_SUM || reduction == REDUCE_PRODUCT)
        return number(ctx, type, reduction == REDUCE_PRODUCT);
    if (type == TYPE_BOOL)
        return boolean(ctx, reduction == REDUCE_MIN);
    return number(ctx, type, reduction == REDUCE_MIN ? INFINITY : -INFINITY); // casts saturate
}

Expr *reduction_step(Ctx *ctx, Reduction reduction, Expr *total, Expr *term) {
    if (total->type == TYPE_BOOL) {
        bool is_any = reduction == REDUCE_SUM || reduction == REDUCE_MAX;
        return binary(ctx, is_any ? OP_OR : OP_AND, total, term);
    }
    if (reduction == REDUCE_MAX)
        return maximum(ctx, term, total);
    if (reduction == REDUCE_MIN)
        return minimum(ctx, term, total);
    return binary(ctx, reduction == REDUCE_SUM ? OP_ADD : OP_MUL, total, term);
}

void merge_origins(Ctx *ctx, Node *node, const Node *other) {
    Origins *origins = &node->origins;
    FOR_EACH (const Origin, origin, other->origins) {
        int at = origins->count;
        while (at > 0 && origins->items[at - 1]->index > origin->index)
            at--;
        if ((at > 0 && origins->items[at - 1] == origin) || origins->count == MOST_ORIGINS)
            continue;
        PUSH(ctx, *origins, origin);
        for (int i = origins->count - 1; i > at; i--)
            origins->items[i] = origins->items[i - 1];
        origins->items[at] = origin;
    }
}
