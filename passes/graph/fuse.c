// Decides which values get a buffer. Going backwards, a value that only one nest reads, at one
// index and no more often than it has elements, is computed in that nest. If the value is a
// reduction, the rest of the nest becomes its epilogue.
#include "passes/graph/passes.h"

enum { MOST_OPERATIONS = 400, MOST_MEMBERS = 128 }; // in one nest
enum { LONGEST_REQUANTISATION = 8 };                // in nodes

typedef struct {
    // How it is read: by which nest, at which of that nest's indices, and how often.
    Node *reader;
    Expr *read;
    double rounds;
    const char *conflict;

    // If it is fused: its value there, before and after its own sources are put in.
    Expr *expansion, *value;

    // If it is stored: the size of its nest, and the reduction that it has taken in.
    int operations, members;
    bool has_own_loops;
    Node *reduced;
    Exprs inner;
    Expr *term;
} Usage;

typedef struct {
    Ctx *ctx;
    Usage *usages; // by node id
} Fuser;

static Usage *usage_of(const Fuser *fuser, const Node *node) {
    return &fuser->usages[node->id];
}

static void note_reads(const Fuser *fuser, Node *reader, const Exprs *loads, double rounds) {
    FOR_EACH (Expr, read, *loads) {
        Usage *usage = usage_of(fuser, read->node);
        if (usage->reader && usage->reader != reader)
            usage->conflict = "several kernels read it";
        else if (usage->reader && usage->read != read && !usage->conflict)
            usage->conflict = "it is read at several indices";
        usage->reader = reader;
        usage->read = read;
        usage->rounds = rounds > usage->rounds ? rounds : usage->rounds;
    }
}

static bool has_operation(Ctx *ctx, Expr *expr, Op op) {
    Exprs found = {0};
    collect(ctx, expr, op, &found);
    return found.count > 0;
}

// Whether, once its loops are split, the reader's indices step through the reduction's evenly.
static bool reads_one_to_one(Ctx *ctx, const Node *reader, Expr *read) {
    Nest trial = {.outer = open_axes(ctx, reader), .target = read, .value = read};
    FOR_EACH (Expr, axis, trial.outer)
        if (!mentions(ctx, read, axis))
            return false;
    split_divided_indices(ctx, &trial);
    static const Op uneven[] = {OP_LOAD, OP_FLOORDIV, OP_MOD, OP_MIN, OP_MAX, OP_SELECT};
    for (int axis = 0; axis < trial.value->count; axis++)
        for (int i = 0; i < COUNT(uneven); i++)
            if (has_operation(ctx, trial.value->operands[axis], uneven[i]))
                return false;
    return true;
}

static bool reads_at_own_indices(const Node *reader, const Expr *read) {
    for (int axis = 0; axis < read->count; axis++)
        if (!is_constant(read->operands[axis]) &&
            position_in(reader->axes, reader->rank, read->operands[axis]) < 0)
            return false;
    return true;
}

// It reduces, or it picks among long formulas, which are cheap only when unrolled.
static bool needs_own_loops(Ctx *ctx, const Node *node) {
    return node->reduction ||
           (find_pickers(ctx, node->body).count && count_operations(ctx, node->body) > 16);
}

// Whether a few elementwise steps lead back from `node` to a reduction wider than `size` bytes.
static bool follows_wide_reduction(Ctx *ctx, const Node *node, int size, int steps) {
    if (node->reduction)
        return type_size(node->type) > size;
    Exprs loads = loads_of(ctx, node);
    FOR_EACH (Expr, read, loads)
        if (steps && read->node->kind == NODE_COMPUTE && type_size(read->type) > size &&
            most_elements(read->node) == most_elements(node) &&
            follows_wide_reduction(ctx, read->node, size, steps - 1))
            return true;
    return false;
}

// Returns why `node` needs a buffer, or NULL if its reader can compute it in place.
static const char *reason_to_store(const Fuser *fuser, const Node *node) {
    const Usage *usage = usage_of(fuser, node);
    if (node->is_pinned && !node->why_stored)
        return node->home     ? "it fills a buffer"
               : node->parent ? "a loop carries it"
                              : "it is a model output";
    if (node->why_stored || usage->conflict)
        return node->why_stored ? node->why_stored : usage->conflict;
    const Node *reader = usage->reader;
    const Usage *nest = usage_of(fuser, reader);
    if (reader->kind != NODE_COMPUTE)
        return reader->kind == NODE_KERNEL ? "scalar code reads it" : "it steers the run";
    if (reader->region != node->region)
        return "it is read inside a branch or a loop";
    if (usage->rounds > count_at_bounds(node->shape, node->rank))
        return "its reader would compute each element more than once";
    if (may_miss(fuser->ctx, usage->read))
        return "it may be empty where its reader is not";
    if (nest->members >= MOST_MEMBERS ||
        nest->operations + count_operations(fuser->ctx, node->body) > MOST_OPERATIONS)
        return "its reader's kernel is large enough";
    if (needs_own_loops(fuser->ctx, node) && nest->has_own_loops)
        return "it needs loops of its own, and so does its reader";
    bool is_code = node->type == TYPE_I8 || node->type == TYPE_U8 || node->type == TYPE_I16;
    if (nest->has_own_loops && is_code &&
        follows_wide_reduction(fuser->ctx, node, type_size(node->type), LONGEST_REQUANTISATION))
        return "it takes less room than the reduction that would be stored instead";
    if (needs_own_loops(fuser->ctx, node) && !node->reduction &&
        !reads_at_own_indices(reader, usage->read))
        return "it picks among formulas, and is not read at plain indices";
    if (node->reduction && !reads_one_to_one(fuser->ctx, reader, usage->read))
        return "it is a reduction, and is not read one to one";
    return NULL;
}

static void fuse_into_reader(const Fuser *fuser, Node *node) {
    Ctx *ctx = fuser->ctx;
    Usage *usage = usage_of(fuser, node), *nest = usage_of(fuser, usage->reader);
    nest->members++;
    if (needs_own_loops(ctx, node)) {
        nest->has_own_loops = true;
        usage->reader->maker = node->maker;
        usage->reader->role = node->role ? node->role : usage->reader->role;
    }
    nest->operations += count_operations(ctx, node->body);
    merge_origins(ctx, usage->reader, node);
    Exprs loads = {0};
    if (!node->reduction) {
        usage->expansion = expand_load(ctx, usage->read);
        collect(ctx, usage->expansion, OP_LOAD, &loads);
        note_reads(fuser, usage->reader, &loads, usage->rounds);
        return;
    }
    Exprs indices = {0};
    for (int axis = 0; axis < node->rank; axis++)
        PUSH(ctx, indices, usage->read->operands[axis]);
    FOR_EACH (Expr, index, node->inner) {
        Expr *renamed = slot_index(ctx, usage->reader->rank + index_at, extent_of(index));
        PUSH(ctx, nest->inner, renamed);
        PUSH(ctx, indices, renamed);
    }
    nest->reduced = node;
    nest->term = substitute(ctx, node->body, node->axes, indices.items, indices.count);
    usage->expansion = new_variable(ctx, "total", node->type, 1);
    collect(ctx, nest->term, OP_LOAD, &loads);
    note_reads(fuser, usage->reader, &loads, usage->rounds * rounds_at_bounds(&nest->inner));
}

static Expr *put_in_sources(Ctx *ctx, Expr *expr, void *state) {
    Usage *usage = expr->op == OP_LOAD ? usage_of(state, expr->node) : NULL;
    if (!usage || !usage->expansion)
        return expr;
    if (!usage->value)
        usage->value = rewrite(ctx, usage->expansion, USES_MEMORY, put_in_sources, state);
    return usage->value;
}

static void finish_nest(Fuser *fuser, Node *node) {
    const Usage *nest = usage_of(fuser, node);
    if (nest->reduced) {
        node->epilogue = node->body;
        node->total = usage_of(fuser, nest->reduced)->expansion;
        node->reduction = nest->reduced->reduction;
        node->inner = nest->inner;
        node->body = nest->term;
    }
    rewrite_node(fuser->ctx, node, put_in_sources, fuser);
}

void fuse_nodes(Graph *graph, const PassOptions *options) {
    (void)options;
    Ctx *ctx = graph->ctx;
    Fuser fuser = {ctx, NEW_ARRAY(ctx, Usage, graph->node_count)};
    Nodes all = all_nodes(graph), stored = {0};
    for (int i = all.count - 1; i >= 0; i--) {
        Node *node = all.items[i];
        Usage *usage = usage_of(&fuser, node);
        if (node->kind == NODE_COMPUTE) {
            if (!usage->reader && !node->is_pinned)
                continue; // its reader's index simplified it away
            node->why_stored = reason_to_store(&fuser, node);
            if (!node->why_stored) {
                fuse_into_reader(&fuser, node);
                continue;
            }
            usage->operations = count_operations(ctx, node->body);
            usage->has_own_loops = needs_own_loops(ctx, node);
            PUSH(ctx, stored, node);
        }
        Exprs loads = loads_of(ctx, node);
        note_reads(&fuser, node, &loads,
                   count_at_bounds(node->shape, node->rank) * rounds_at_bounds(&node->inner));
    }
    FOR_EACH (Node, node, stored)
        finish_nest(&fuser, node);
}
