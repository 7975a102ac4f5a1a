// A state whose output starts with all of its input is kept in place, so that a step writes only
// the new rows:
//
//   present[i, j] = i < n ? past[i, j] : new[i - n, j]    becomes    present[n + i, j] = new[i, j]
//
// The input gets the output as its home, and that part of the copy then has no code. If a product
// reads the state, it is kept in the panels that the product would otherwise pack at each step.
#include "ir/graph/state.h"
#include "ir/graph/assumptions.h"
#include "passes/graph/passes.h"

enum { MOST_STEPS_BACK = 8, MOST_OPERATIONS_ON_READING = 4 };

static bool is_formula(const Node *node) {
    return node->kind == NODE_COMPUTE && !node->reduction;
}

// What first fills the whole of a buffer that only kernels change afterwards, or NULL.
static Node *first_filling(const Node *buffer) {
    if (buffer->kind != NODE_BUFFER || buffer->parent || !buffer->writers.count)
        return NULL;
    FOR_EACH (Node, writer, buffer->writers)
        if (writer->kind != (writer_at ? NODE_KERNEL : NODE_COMPUTE))
            return NULL;
    Node *first = buffer->writers.items[0];
    return is_formula(first) && !first->parent && first->rank == buffer->rank ? first : NULL;
}

// The tensor that the output merely copies, if that can be computed in its place; else the output.
static Node *find_holder(Node *output) {
    const Expr *body = output->body;
    if (body->op != OP_LOAD || body->count != output->rank)
        return output;
    Node *source = body->node;
    for (int axis = 0; axis < output->rank; axis++)
        if (body->operands[axis] != output->axes[axis] ||
            source->shape[axis] != output->shape[axis])
            return output;
    bool may_move =
        is_formula(source) ? !source->is_pinned && !source->parent : first_filling(source) != NULL;
    return may_move && !source->home ? source : output;
}

static bool starts_with_input(Ctx *ctx, const State *state, Node *filling) {
    Node *input = state->before->node;
    if (!is_true(less_or_equal(ctx, state->length, filling->shape[input->room->length_axis])))
        return false;
    Exprs indices = {0};
    for (int axis = 0; axis < input->rank; axis++)
        PUSH(ctx, indices, new_index(ctx, "i", input->shape[axis]));
    Expr *value = load(ctx, filling, indices.items);
    for (int step = 0; step < MOST_STEPS_BACK && value->op == OP_LOAD && is_formula(value->node);
         step++)
        value = expand_load(ctx, value);
    return value == load(ctx, input, indices.items);
}

// A run that fails must leave the old rows as they were, so no kernel may store to one.
static Block guard_old_rows(Ctx *ctx, const Block *block, const State *state, const Node *buffer) {
    Block guarded = {0};
    FOR_EACH (Stmt, stmt, *block) {
        if (stmt->kind == STMT_STORE && stmt->target->node == buffer) {
            Expr *row = stmt->target->operands[state->before->node->room->length_axis];
            add_check(ctx, &guarded, less_or_equal(ctx, state->length, row),
                      "the model changes rows that the state holds already, as for a padded "
                      "batch; compile with --disable state")
                ->question = STATE_QUESTION;
        }
        Stmt *copy = COPY_ARRAY(ctx, Stmt, stmt, 1);
        copy->body = guard_old_rows(ctx, &stmt->body, state, buffer);
        copy->otherwise = guard_old_rows(ctx, &stmt->otherwise, state, buffer);
        PUSH(ctx, guarded, copy);
    }
    return guarded;
}

static void move_into(Ctx *ctx, Node *guest, Node *home) {
    guest->home = home;
    guest->home_index = NEW_ARRAY(ctx, Expr *, guest->rank);
    for (int axis = 0; axis < guest->rank; axis++)
        guest->home_index[axis] = slot_index(ctx, axis, guest->shape[axis]);
    home->has_guests = true;
}

// Notes in `holders` each tensor that is now the state's own memory.
static void try_in_place(Ctx *ctx, State *state, Map *holders) {
    Node *input = state->before->node, *output = state->after->node, *holder = find_holder(output);
    Node *filling = holder->kind == NODE_BUFFER ? first_filling(holder) : holder;
    if (!starts_with_input(ctx, state, filling))
        return;
    while (filling->body->op == OP_LOAD && is_formula(filling->body->node) &&
           !may_miss(ctx, filling->body))
        filling->body = expand_load(ctx, filling->body);
    filling->has_guests = true;
    filling->why_stored = "it is the state";
    FOR_EACH (Node, writer, holder->writers)
        writer->statements = guard_old_rows(ctx, &writer->statements, state, holder);
    if (holder != output)
        move_into(ctx, holder, output);
    move_into(ctx, input, output);
    map_put(ctx, holders, holder, state);
    map_put(ctx, holders, input, state);
}

// Such as the keys times a number. To store that would be to copy the state after all.
static bool is_state_scaled(Ctx *ctx, const Node *node, const Map *holders) {
    if (!is_formula(node) || node->is_pinned || map_get(holders, node))
        return false;
    Exprs loads = loads_of(ctx, node);
    int of_state = 0, others = 0;
    FOR_EACH (Expr, read, loads) {
        of_state += map_get(holders, read->node) != NULL;
        others += !map_get(holders, read->node) && most_elements(read->node) != 1;
    }
    return of_state == 1 && !others &&
           count_operations(ctx, node->body) <= MOST_OPERATIONS_ON_READING;
}

static Expr *scale_on_reading(Ctx *ctx, Expr *expr, void *scaled) {
    bool is_scaled = expr->op == OP_LOAD && map_get(scaled, expr->node) && !may_miss(ctx, expr);
    return is_scaled ? expand_load(ctx, expr) : expr;
}

static bool is_short_position(const Expr *expr) {
    return expr->type == TYPE_I64 && expr->uses & USES_INDEX && !(expr->uses & USES_MEMORY) &&
           expr->range.lo >= INT32_MIN && expr->range.hi <= INT32_MAX;
}

// A causal mask in i64 would halve the lanes of the product that it is fused with.
static Expr *compare_in_i32(Ctx *ctx, Expr *expr, void *state) {
    (void)state;
    if ((expr->op != OP_LT && expr->op != OP_LE) || !is_short_position(expr->operands[0]) ||
        !is_short_position(expr->operands[1]))
        return expr;
    return binary(ctx, expr->op, cast(ctx, TYPE_I32, expr->operands[0]),
                  cast(ctx, TYPE_I32, expr->operands[1]));
}

// The last axis of `read` that a tile would put across its lanes, or NO_AXIS.
static int find_panel_axis(Ctx *ctx, const Node *product, const Expr *read, Expr *other_factor) {
    for (int axis = read->count - 1; axis >= 0; axis--) {
        Expr *index = read->operands[axis];
        if (position_in(product->axes, product->rank, index) >= 0 &&
            index->range.hi + 1 >= STATE_PANEL && !mentions(ctx, other_factor, index))
            return axis;
    }
    return NO_AXIS;
}

// Each panel runs through the axes that are summed.
static void pack_for(Ctx *ctx, const Node *product, const Expr *read, int panel_axis,
                     const State *state) {
    enum { OUTSIDE, ACROSS, SUMMED };
    int *order = NEW_ARRAY(ctx, int, read->count), next = 0;
    for (int place = OUTSIDE; place <= SUMMED; place++) {
        for (int axis = 0; axis < read->count; axis++) {
            bool is_summed = mentions_any(ctx, read->operands[axis], &product->inner);
            if (place == (axis == panel_axis ? ACROSS : is_summed ? SUMMED : OUTSIDE))
                order[next++] = axis;
        }
    }
    state->before->node->order = state->after->node->order = order;
    state->after->node->room->panel_axis = panel_axis;
}

// The first product that reads a state decides.
static void pack_factors_of(Ctx *ctx, const Node *node, const Map *holders) {
    Factors factors = find_factors(node->reduction, node->body);
    FOR_EACH (Expr, factor, factors) {
        Exprs loads = {0};
        collect(ctx, factor, OP_LOAD, &loads);
        FOR_EACH (Expr, read, loads) {
            const State *state = map_get(holders, read->node);
            if (!state || has_panels(state->after->node))
                continue;
            int axis = find_panel_axis(ctx, node, read, factors.items[1 - factor_at]);
            if (axis != NO_AXIS)
                pack_for(ctx, node, read, axis, state);
        }
    }
}

void keep_state_in_place(Graph *graph, const PassOptions *options) {
    (void)options;
    Ctx *ctx = graph->ctx;
    Map holders = {0}, scaled = {0};
    FOR_EACH (State, state, graph->states)
        if (state->length && !is_answered(graph->answers, STATE_QUESTION))
            try_in_place(ctx, state, &holders);
    Nodes all = holders.count ? all_nodes(graph) : (Nodes){0};
    FOR_EACH (Node, node, all) {
        if (node->kind != NODE_COMPUTE)
            continue;
        rewrite_node(ctx, node, scale_on_reading, &scaled);
        if (!node->has_guests)
            node->body = rewrite(ctx, node->body, USES_INDEX, compare_in_i32, NULL);
        if (is_state_scaled(ctx, node, &holders))
            map_put(ctx, &scaled, node, node);
        pack_factors_of(ctx, node, &holders);
    }
}
