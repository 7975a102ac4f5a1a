// The shapes of the state, which no call gives. An open axis takes the size of another input's axis
// of that name. Failing that it is a new symbol, until the model shows what it stands for:
//
//   a check that it equals 64, or the batch   it is that size, and expansion starts again
//   the output has it unchanged               nothing cares, so it is 1
//   the output has another size               it is a length, which starts at 0
#include "frontend/expand/input_sizes.h"

#include "frontend/expand/state_pairs.h"
#include "ir/base/limits.h"
#include "ir/graph/state.h"
#include "ir/print/print.h"

#include <inttypes.h>
#include <string.h>

enum { LIKELY_LENGTH = 256, SUGGESTED_LENGTH = 2048 };

static const StateSize *find_lesson(const Interpreter *in, const char *name) {
    const StateSize *found = NULL;
    FOR_EACH (StateSize, lesson, in->options->state_sizes)
        found = strcmp(lesson->name, name) == 0 ? lesson : found;
    return found;
}

static void learn(Interpreter *in, StateSize lesson) {
    PUSH(in->ctx, in->options->state_sizes, COPY_ARRAY(in->ctx, StateSize, &lesson, 1));
}

static Expr *new_length(Interpreter *in, const char *name) {
    const DimSetting *setting = find_dim_setting(in->options, name);
    Range range = {0, setting ? setting->range.hi : MAX_STATE_ROWS};
    if (!setting && !in->graph->can_reserve) {
        range.hi = SUGGESTED_LENGTH;
        PUSH(in->ctx, in->suggested,
             COPY_ARRAY(in->ctx, DimSetting, (&(DimSetting){name, range}), 1));
    }
    Expr *length = add_input_dim(in->graph, name, range, LIKELY_LENGTH);
    PUSH(in->ctx, in->graph->unguarded, length);
    map_put_name(in->ctx, &in->symbol_names, name, length);
    map_put_name(in->ctx, &in->state_lengths, name, length);
    return length;
}

Expr *open_state_size(Interpreter *in, Scope *dims, const char *name) {
    const StateSize *lesson = find_lesson(in, name);
    const DimSetting *setting = find_dim_setting(in->options, name);
    Expr *size = map_get_name(&in->state_lengths, name);
    if (size)
        return size;
    if (lesson && lesson->is_length)
        return new_length(in, name);
    const NamedValue *namesake = find_binding(dims, lesson && lesson->like ? lesson->like : name);
    if (namesake)
        size = namesake->value.expr;
    else if (setting && setting->range.lo == setting->range.hi)
        size = integer(in->ctx, setting->range.lo);
    else
        size = lesson ? integer(in->ctx, lesson->size) : new_length(in, name);
    if (!find_binding(dims, name))
        bind_name(in, dims, name, untyped(size));
    return size;
}

static bool is_length(const Interpreter *in, const Expr *size) {
    return size->op == OP_VAR && size->var->name &&
           map_get_name(&in->state_lengths, size->var->name) == size;
}

// An equality that is only one way to pass says nothing by 0 or 1, which broadcast or are empty.
static void learn_from_equality(Interpreter *in, Expr *open, Expr *other, bool is_needed) {
    if (!is_length(in, open) || find_lesson(in, open->var->name))
        return;
    if (is_constant(other) && (is_needed || other->value.i > 1))
        learn(in, (StateSize){open->var->name, .size = other->value.i});
    else if (has_expr(&in->graph->dims, other) && !is_length(in, other))
        learn(in, (StateSize){open->var->name, .like = other->var->name});
    else
        return;
    fail(in->ctx, "the size of the state is known now");
}

static void learn_from(Interpreter *in, const Expr *condition, bool is_needed) {
    if (condition->op != OP_EQ && condition->op != OP_AND && condition->op != OP_OR)
        return;
    for (int side = 0; side < 2; side++) {
        Expr *operand = condition->operands[side];
        if (condition->op == OP_EQ)
            learn_from_equality(in, operand, condition->operands[1 - side], is_needed);
        else if (operand->uses & USES_SYMBOL)
            learn_from(in, operand, is_needed && condition->op == OP_AND);
    }
}

void learn_state_sizes(Interpreter *in, Expr *required) {
    if (in->state_lengths.count && mentions_any(in->ctx, required, &in->graph->unguarded))
        learn_from(in, required, is_true(in->place.guard));
}

// The outputs

static Expr *put_in_definition(Ctx *ctx, Expr *expr, void *state) {
    if (expr->op != OP_VAR || !expr->var->definition)
        return expr;
    return rewrite(ctx, expr->var->definition, USES_SYMBOL, put_in_definition, state);
}

// It comes before every other node, since any may write straight into the state.
static void check_room(Interpreter *in, const State *state) {
    Ctx *ctx = in->ctx;
    Graph *graph = in->graph;
    const char *name = state->length->var->name;
    int64_t most = state->length->range.hi;
    Nodes rest = graph->nodes;
    graph->nodes = (Nodes){0};
    add_answer_check(
        graph, less_or_equal(ctx, state->new_length, integer(ctx, most)), NO_QUESTION,
        format_string(ctx, "the state is full: %s would pass its bound of %" PRId64, name, most));
    FOR_EACH (Node, node, rest)
        PUSH(ctx, graph->nodes, node);
}

// The library chooses the capacity at each call. Generated C has room for the bound.
static Expr *new_capacity(Interpreter *in, const Expr *length) {
    Range range = {0, length->range.hi};
    if (!in->graph->can_reserve)
        return integer(in->ctx, range.hi);
    return add_input_dim(in->graph, "capacity", range, LIKELY_LENGTH);
}

static const State *first_with_length(const Graph *graph, const Expr *length) {
    FOR_EACH (State, state, graph->states)
        if (state->length == length)
            return state;
    return NULL;
}

// Gives the state its room, and returns the length that its output must have.
static Expr *let_grow(Interpreter *in, State *state, int axis, Expr *size) {
    Ctx *ctx = in->ctx;
    Node *before = state->before->node;
    if (state->length)
        fail(ctx, "its sizes %s and %s both change, but only one may; fix the other with --dim",
             state->length->var->name, before->shape[axis]->var->name);
    Expr *formula = rewrite(ctx, size, USES_SYMBOL, put_in_definition, NULL);
    if (formula->needs_data)
        fail(ctx, "axis %d of the output depends on the data, and not on shapes alone", axis);
    const State *first = first_with_length(in->graph, before->shape[axis]);
    state->length = before->shape[axis];
    state->new_length = first ? first->new_length : formula;
    Room room = {axis, .panel_axis = NO_AXIS};
    room.capacity = first ? first->before->node->room->capacity : new_capacity(in, state->length);
    before->room = COPY_ARRAY(ctx, Room, &room, 1);
    if (!first)
        check_room(in, state);
    return first ? first->after->shape[first->after->node->room->length_axis] : size;
}

// Whether an axis that was taken for a size of the call grows instead, as where a mask has the
// past's length.
static bool outgrows_its_namesake(Interpreter *in, const char *name, Expr *held, Expr *given) {
    const StateSize *lesson = name ? find_lesson(in, name) : NULL;
    return name && !(lesson && lesson->is_length) && is_true(less(in->ctx, held, given));
}

static Exprs shape_after(Interpreter *in, State *state, Value value) {
    const Port *before = state->before;
    Exprs shape = {0};
    for (int axis = 0; axis < before->rank; axis++) {
        Expr *held = before->shape[axis], *given = value.node->shape[axis];
        const char *const *names = map_get_name(&in->state_axes, before->name);
        if (is_length(in, held) && given != held)
            held = let_grow(in, state, axis, given);
        else if (outgrows_its_namesake(in, names[axis], held, given))
            learn(in, (StateSize){names[axis], .is_length = true});
        PUSH(in->ctx, shape, held);
    }
    return shape;
}

static Port *find_port(const Ports *ports, const char *name) {
    FOR_EACH (Port, port, *ports)
        if (strcmp(port->name, name) == 0)
            return port;
    return NULL;
}

void add_state_output(Interpreter *in, const StatePair *pair, Value value) {
    Ctx *ctx = in->ctx;
    Graph *graph = in->graph;
    State *state = NEW(ctx, State);
    Port *before = state->before = find_port(&graph->inputs, pair->input);
    enter_place(ctx, describe_pair(ctx, pair));
    if (!before)
        fail(ctx, "the input is bound to a constant");
    if (before->type == TYPE_STRING)
        fail(ctx, "strings cannot be kept as a state; pass them with each call");
    value = as_tensor(in, value, TYPE_NONE);
    if (value.type != before->type || rank_of(value) != before->rank)
        fail(ctx, "the input is %s, but the output is %s",
             describe_tensor(ctx, before->type, before->rank, before->shape),
             describe_value(in, value));
    const char *what = format_string(ctx, "the output %s", quote_string(ctx, pair->output));
    value = conform_tensor(in, value, shape_after(in, state, value), what);
    add_output(graph, pair->output, value.type, value.node);
    state->after = graph->outputs.items[graph->outputs.count - 1];
    state->after->node->room = before->node->room;
    PUSH(ctx, graph->states, state);
    leave_place(ctx);
}

void settle_idle_state_sizes(Interpreter *in) {
    FOR_EACH (Expr, dim, in->graph->dims)
        if (is_length(in, dim) && !first_with_length(in->graph, dim) &&
            !find_lesson(in, dim->var->name))
            learn(in, (StateSize){dim->var->name, .size = 1});
}
