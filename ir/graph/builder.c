// Adds nodes to a core graph, in canonical form so that equal computations are found.
#include "ir/graph/builder.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"
#include "ir/expr/values.h"
#include "ir/graph/assumptions.h"

#include <assert.h>

enum { MOST_SCANNED = 1 << 16 }; // the elements of a constant that are read to find its range
enum { LONGEST_SIZE = 300 };

static Node *new_node(Graph *graph, NodeKind kind, Type type, int rank, Expr *const *shape) {
    Ctx *ctx = graph->ctx;
    if (graph->node_count >= MAX_NODES)
        fail(ctx, "the graph expands to more than %d nodes", MAX_NODES);
    if (rank > MAX_RANK)
        fail(ctx, "a tensor has more than %d axes", MAX_RANK);
    Node *node = NEW(ctx, Node);
    *node = (Node){.kind = kind, .id = graph->node_count++, .type = type, .rank = rank};
    node->shape = COPY_ARRAY(ctx, Expr *, shape, rank);
    node->maker = graph->origin;
    node->parent = graph->parent;
    node->range = type_range(type);
    node->region = graph->region;
    for (int axis = 0; axis < rank; axis++) {
        assert(!(shape[axis]->uses & ~(unsigned)USES_SYMBOL));
        if (shape[axis]->range.hi < 0)
            fail(ctx, "a tensor would have a negative size");
    }
    if (graph->origin)
        PUSH(ctx, node->origins, graph->origin);
    return node;
}

static Node *append(Graph *graph, Node *node) {
    update_varies(graph->ctx, node);
    PUSH(graph->ctx, *graph->region, node);
    return node;
}

static Port *new_port(Ctx *ctx, const char *name, Type type, Node *node) {
    Port port = {name, type, node->rank - is_complex_type(type), node->shape, .node = node};
    return COPY_ARRAY(ctx, Port, &port, 1);
}

Node *add_input(Graph *graph, const char *name, Type type, int rank, Expr *const *shape) {
    Ctx *ctx = graph->ctx;
    Exprs extents = {0};
    for (int axis = 0; axis < rank + is_complex_type(type); axis++)
        PUSH(ctx, extents, axis < rank ? shape[axis] : integer(ctx, 2));
    Node *node = new_node(graph, NODE_INPUT, storage_type(type), extents.count, extents.items);
    node->name = name;
    PUSH(ctx, graph->inputs, new_port(ctx, name, type, node));
    return append(graph, node);
}

Expr *random_seed(Graph *graph, SeedKind kind) {
    Ctx *ctx = graph->ctx;
    if (!graph->seed) { // it stands first, outside any region
        Nodes first = {0}, *region = graph->region;
        Node *parent = graph->parent;
        graph->region = &first;
        graph->parent = NULL;
        graph->seed = add_input(graph, "random_seed", TYPE_U64, graph->has_seed_of_each_kind,
                                (Expr *[]){integer(ctx, SEED_KINDS)});
        graph->seed->region = &graph->nodes;
        FOR_EACH (Node, node, graph->nodes)
            PUSH(ctx, first, node);
        graph->nodes = first;
        graph->region = region;
        graph->parent = parent;
    }
    Expr *seed = load(ctx, graph->seed, (Expr *[]){integer(ctx, kind)});
    Expr *odd = constant(ctx, TYPE_U64, (Scalar){.i = 0x2545f4914f6cdd1d});
    for (const Node *outer = graph->parent; outer; outer = outer->parent)
        if (outer->kind == NODE_LOOP)
            seed = binary(ctx, OP_ADD, binary(ctx, OP_MUL, seed, odd),
                          cast(ctx, TYPE_U64, outer->symbol));
    return seed;
}

Expr *add_input_dim(Graph *graph, const char *name, Range range, int64_t likely) {
    Var var = {.name = name, .is_given = true, .likely = likely};
    Expr *symbol = new_size(graph->ctx, var, range);
    PUSH(graph->ctx, graph->dims, symbol);
    return symbol;
}

void make_constant(Node *node, const void *data) {
    *node = (Node){.kind = NODE_CONST,
                   .id = node->id,
                   .name = node->name,
                   .origins = node->origins,
                   .parent = node->parent,
                   .region = node->region,
                   .type = node->type,
                   .rank = node->rank,
                   .shape = node->shape,
                   .data = data,
                   .range = node->range};
    int64_t count = most_elements(node);
    if (!data || !is_signed_type(node->type) || count == 0 || count > MOST_SCANNED)
        return;
    node->range = (Range){INT64_MAX, INT64_MIN};
    for (int64_t i = 0; i < count; i++) {
        int64_t value = read_element(node->type, data, i).i;
        node->range.lo = value < node->range.lo ? value : node->range.lo;
        node->range.hi = value > node->range.hi ? value : node->range.hi;
    }
}

Node *add_const(Graph *graph, Type type, int rank, const int64_t *shape, const void *data) {
    Expr **extents = NEW_ARRAY(graph->ctx, Expr *, rank);
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = integer(graph->ctx, shape[axis]);
    Node *node = new_node(graph, NODE_CONST, type, rank, extents);
    make_constant(node, data);
    graph->given_elements += most_elements(node);
    // It goes before the outermost open region, so that it may be used again anywhere.
    const Node *control = graph->parent;
    while (control && control->parent)
        control = control->parent;
    node->parent = NULL;
    node->region = &graph->nodes;
    PUSH(graph->ctx, graph->nodes, node);
    for (Node **at = &graph->nodes.items[graph->nodes.count - 1]; control; at--) {
        at[0] = at[-1];
        at[-1] = node;
        if (at[0] == control)
            break;
    }
    return node;
}

Node *add_const_like(Graph *graph, Type type, const Node *constant, const void *data) {
    int64_t *shape = NEW_ARRAY(graph->ctx, int64_t, constant->rank);
    for (int axis = 0; axis < constant->rank; axis++)
        shape[axis] = constant->shape[axis]->value.i;
    return add_const(graph, type, constant->rank, shape, data);
}

static Expr *extent_or_one(Ctx *ctx, const Expr *index) {
    return is_constant(index) ? integer(ctx, 1) : index->var->extent;
}

Node *new_computation(Graph *graph, int rank, Expr *const *axes, const Exprs *inner, Expr *body) {
    Ctx *ctx = graph->ctx;
    Exprs given = {0}, slots = {0}, extents = {0};
    for (int i = 0; i < rank + inner->count; i++) {
        Expr *index = i < rank ? axes[i] : inner->items[i - rank];
        if (i >= rank && is_constant(index))
            continue;
        PUSH(ctx, given, index);
        PUSH(ctx, extents, extent_or_one(ctx, index));
        Expr *slot = slot_index(ctx, slots.count, extents.items[slots.count]);
        PUSH(ctx, slots, slot);
    }
    Node *node = new_node(graph, NODE_COMPUTE, body->type, rank, extents.items);
    node->axes = slots.items;
    FOR_EACH (Expr, slot, slots)
        if (slot_at >= rank)
            PUSH(ctx, node->inner, slot);
    node->body = substitute(ctx, body, given.items, slots.items, slots.count);
    return node;
}

// The tensor that `node` merely copies, or NULL.
static Node *copied_source(const Node *node) {
    const Expr *body = node->body;
    if (node->reduction || body->op != OP_LOAD || body->count != node->rank)
        return NULL;
    for (int axis = 0; axis < node->rank; axis++)
        if (body->operands[axis] != node->axes[axis] ||
            body->node->shape[axis] != node->shape[axis])
            return NULL;
    return body->node;
}

static bool computes_the_same(const Node *a, const Node *b) {
    if (a->kind != NODE_COMPUTE || a->rank != b->rank || a->reduction != b->reduction ||
        a->inner.count != b->inner.count)
        return false;
    for (int i = 0; i < a->rank + a->inner.count; i++)
        if (a->axes[i] != b->axes[i])
            return false;
    return true;
}

static Node *share_or_append(Graph *graph, Node *node) {
    Node *source = copied_source(node);
    if (source)
        return source;
    Nodes *alike = map_get(&graph->known, node->body);
    if (!alike)
        map_put(graph->ctx, &graph->known, node->body, alike = NEW(graph->ctx, Nodes));
    // Within a loop a state has other values than after it, so only one region's nodes are shared.
    FOR_EACH (Node, other, *alike)
        if (other->region == graph->region && computes_the_same(other, node))
            return other;
    PUSH(graph->ctx, *alike, node);
    return append(graph, node);
}

Node *add_compute(Graph *graph, int rank, Expr *const *axes, Expr *body) {
    return add_reduction(graph, rank, axes, REDUCE_NONE, 0, NULL, body);
}

Node *add_reduction(Graph *graph, int rank, Expr *const *axes, Reduction reduction, int inner_count,
                    Expr *const *inner, Expr *body) {
    Ctx *ctx = graph->ctx;
    Exprs indices = {0};
    for (int i = 0; i < inner_count; i++) {
        if (extent_or_one(ctx, inner[i])->range.hi <= 0)
            return add_compute(graph, rank, axes, reduction_identity(ctx, reduction, body->type));
        PUSH(ctx, indices, inner[i]);
    }
    Node *node = new_computation(graph, rank, axes, &indices, body);
    node->reduction = node->inner.count ? reduction : REDUCE_NONE;
    if (!node->reduction)
        node->range = node->body->range;
    return share_or_append(graph, node);
}

Node *new_copy(Graph *graph, Node *value) {
    Expr *axes[MAX_RANK];
    for (int axis = 0; axis < value->rank; axis++)
        axes[axis] = slot_index(graph->ctx, axis, value->shape[axis]);
    return new_computation(graph, value->rank, axes, &(Exprs){0}, load(graph->ctx, value, axes));
}

void add_output(Graph *graph, const char *name, Type type, Node *value) {
    Node *copy = append(graph, new_copy(graph, value));
    copy->name = name;
    copy->is_pinned = true;
    copy->origins = (Origins){0};
    PUSH(graph->ctx, graph->outputs, new_port(graph->ctx, name, type, copy));
}

const char *locate_message(const Graph *graph, const char *message) {
    const Origin *origin = graph->origin;
    if (!origin)
        return message;
    if (graph->written_at)
        return format_string(graph->ctx, "%s: %s", graph->written_at, message);
    if (!origin->name || !*origin->name)
        return format_string(graph->ctx, "%s: %s", origin->op, message);
    return format_string(graph->ctx, "node %s (%s): %s", quote_string(graph->ctx, origin->name),
                         origin->op, message);
}

static Node *add_action(Graph *graph, NodeKind kind, Expr *body) {
    Node *node = new_node(graph, kind, TYPE_NONE, 0, NULL);
    node->body = body;
    return append(graph, node);
}

void add_requirement(Graph *graph, Expr *condition, const char *message) {
    Ctx *ctx = graph->ctx;
    Exprs vars = {0}, indices = {0};
    collect(ctx, condition, OP_VAR, &vars);
    FOR_EACH (Expr, var, vars)
        if (var->var->kind == VAR_INDEX)
            PUSH(ctx, indices, var);
    if (indices.count) {
        Node *all =
            add_reduction(graph, 0, NULL, REDUCE_MIN, indices.count, indices.items, condition);
        condition = load(ctx, all, NULL);
    }
    if (can_guard(graph, condition))
        condition = boolean(ctx, add_guard(graph, condition));
    if (is_false(condition) && !graph->parent)
        fail(ctx, "%s", message);
    add_answer_check(graph, condition, NO_QUESTION, message);
}

void add_answer_check(Graph *graph, Expr *condition, int question, const char *message) {
    if (is_true(condition))
        return;
    Node *check = add_action(graph, NODE_CHECK, condition);
    check->message = locate_message(graph, message);
    check->question = question;
}

bool is_plain_size(const Expr *size) {
    return !(size->uses & ~(unsigned)USES_SYMBOL) && size->length <= LONGEST_SIZE;
}

Expr *add_dim(Graph *graph, const char *name, Expr *value, Range range) {
    Ctx *ctx = graph->ctx;
    Expr *is_inside = binary(ctx, OP_AND, less_or_equal(ctx, integer(ctx, range.lo), value),
                             less_or_equal(ctx, value, integer(ctx, range.hi)));
    add_requirement(graph, is_inside,
                    format_string(ctx, "the size %s is outside its bounds, %lld..%lld", name,
                                  (long long)range.lo, (long long)range.hi));
    if (is_plain_size(value) && is_true(is_inside))
        return value;
    return name_size(graph, name, value, range);
}

// It is worked out before anything runs, its check included, so it is kept within its range.
static Expr *new_derived_size(Graph *graph, const char *name, Expr *value, Range range) {
    Ctx *ctx = graph->ctx;
    value = minimum(ctx, maximum(ctx, value, integer(ctx, range.lo)), integer(ctx, range.hi));
    Var var = {.name = name, .is_given = true, .definition = value};
    var.likely = value_with(ctx, value, NULL);
    Expr *symbol = new_size(ctx, var, range);
    if (mentions_any(ctx, value, &graph->unguarded))
        PUSH(ctx, graph->unguarded, symbol);
    else if (graph->call_values.count)
        map_put(ctx, &graph->call_values, symbol,
                integer(ctx, value_with(ctx, value, &graph->call_values)));
    return symbol;
}

static Expr *new_found_size(Graph *graph, const char *name, Expr *value, Range range) {
    // Outside a branch that did not run, its symbols are 0.
    if (graph->parent && range.lo > 0)
        range.lo = 0;
    if (!is_plain_size(value))
        return new_symbol(graph->ctx, name, range);
    Var var = {.name = name, .definition = value, .likely = likely_value(value)};
    return new_size(graph->ctx, var, range);
}

Expr *name_size(Graph *graph, const char *name, Expr *value, Range range) {
    if (value->range.lo <= range.hi && value->range.hi >= range.lo) {
        range.lo = value->range.lo > range.lo ? value->range.lo : range.lo;
        range.hi = value->range.hi < range.hi ? value->range.hi : range.hi;
    }
    Node *dim = add_action(graph, NODE_DIM, value);
    dim->symbol = value->needs_data ? new_found_size(graph, name, value, range)
                                    : new_derived_size(graph, name, value, range);
    return dim->symbol;
}

Node *add_buffer(Graph *graph, Type type, int rank, Expr *const *shape) {
    return append(graph, new_node(graph, NODE_BUFFER, type, rank, shape));
}

static void add_writer(Graph *graph, Node *buffer, Node *writer) {
    assert(buffer->kind == NODE_BUFFER);
    PUSH(graph->ctx, buffer->writers, writer);
}

void add_write(Graph *graph, Node *buffer, int leading_count, Expr *const *leading, Node *value) {
    assert(buffer->type == value->type && buffer->rank == leading_count + value->rank);
    Node *copy = new_copy(graph, value);
    copy->is_pinned = true;
    copy->home = buffer;
    copy->home_index = NEW_ARRAY(graph->ctx, Expr *, buffer->rank);
    for (int axis = 0; axis < leading_count; axis++)
        copy->home_index[axis] = leading[axis];
    for (int axis = 0; axis < value->rank; axis++)
        copy->home_index[leading_count + axis] = slot_index(graph->ctx, axis, value->shape[axis]);
    add_writer(graph, buffer, append(graph, copy));
}

void add_write_from(Graph *graph, Node *buffer, Expr *start, Node *value) {
    add_write(graph, buffer, 0, NULL, value);
    Node *copy = buffer->writers.items[buffer->writers.count - 1];
    copy->home_start = start;
    copy->home_index[0] = add(graph->ctx, start, copy->home_index[0]);
}

static void collect_targets(Graph *graph, const Block *block, Nodes *targets) {
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_CHECK)
            stmt->message = locate_message(graph, stmt->message);
        if (stmt->kind == STMT_STORE && !has_node(targets, stmt->target->node))
            PUSH(graph->ctx, *targets, stmt->target->node);
        collect_targets(graph, &stmt->body, targets);
        collect_targets(graph, &stmt->otherwise, targets);
    }
}

void add_kernel(Graph *graph, Block statements) {
    Node *kernel = add_action(graph, NODE_KERNEL, NULL);
    kernel->statements = statements;
    collect_targets(graph, &statements, &kernel->targets);
    FOR_EACH (Node, buffer, kernel->targets)
        add_writer(graph, buffer, kernel);
    Nodes sources = {0};
    collect_sources(graph->ctx, kernel, &sources);
    FOR_EACH (Node, source, sources)
        if (!source->first_reader && !has_node(&kernel->targets, source))
            source->first_reader = kernel;
    update_varies(graph->ctx, kernel);
}

void resume_region(Graph *graph, Node *control, int region) {
    graph->parent = control;
    graph->region = &control->regions[region];
}

static Node *begin_region(Graph *graph, Node *control) {
    resume_region(graph, control, 0);
    return control;
}

void end_region(Graph *graph, Node *control) {
    graph->parent = control->parent;
    graph->region = control->region;
}

Node *begin_if(Graph *graph, Expr *condition) {
    return begin_region(graph, add_action(graph, NODE_IF, condition));
}

void begin_else(Graph *graph, Node *branch) {
    resume_region(graph, branch, 1);
}

Node *begin_loop(Graph *graph, Expr *trips, Expr *condition) {
    Ctx *ctx = graph->ctx;
    if (trips->uses & USES_MEMORY)
        trips = add_dim(graph, "trips", trips, type_range(TYPE_I64));
    Node *loop = add_action(graph, NODE_LOOP, condition);
    loop->symbol = new_step(ctx, trips);
    return begin_region(graph, loop);
}

void add_carry(Graph *graph, int count, Node *const *states, Node *const *values,
               Expr *const *starts) {
    Node **next = NEW_ARRAY(graph->ctx, Node *, count);
    for (int i = 0; i < count; i++) {
        if (values[i] == states[i])
            continue;
        next[i] = append(graph, new_copy(graph, values[i]));
        next[i]->is_pinned = true;
    }
    for (int i = 0; i < count; i++)
        if (next[i] && next[i]->rank < states[i]->rank)
            add_write(graph, states[i], 1, &starts[i], next[i]);
        else if (next[i] && starts && starts[i])
            add_write_from(graph, states[i], starts[i], next[i]);
        else if (next[i])
            add_write(graph, states[i], 0, NULL, next[i]);
}
