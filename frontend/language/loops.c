// Loops over tensors that run at run time: a region of the graph, the values that it carries, and
// those that it stacks.
#include "frontend/language/carried.h"

enum { FEW_STEPS = 4096 }; // for which a loop that may end early takes room beforehand

typedef LIST(Carried *) CarriedList;

typedef struct {
    const Syntax *syntax;
    Expr *trips;
    Values initial;      // for each carried name: a tensor, a list of them, or none
    CarriedList carried; // each tensor in those, in order

    // Of the current try.
    Node *node;
    Expr *room; // how many steps a stacked result can hold; NULL until something is stacked
    bool grows; // so the room is only a bound
    Handover handover;
    bool must_try_again;
} TensorLoop;

static void note_carried(Interpreter *in, TensorLoop *loop, Value initial) {
    for (int i = 0; initial.kind == VALUE_LIST && i < initial.count; i++)
        note_carried(in, loop, initial.items[i]);
    if (initial.kind == VALUE_LIST || initial.kind == VALUE_NONE)
        return;
    Carried *carried = new_carried(in, initial);
    PUSH(in->ctx, loop->carried, carried);
}

// A value laid out like `initial`, of the carried tensors from the one at `*next` on.
static Value current_value(Interpreter *in, const TensorLoop *loop, Value initial, int *next) {
    if (initial.kind == VALUE_NONE)
        return initial;
    if (initial.kind != VALUE_LIST)
        return carried_value(in, loop->carried.items[(*next)++]);
    Values items = {0};
    for (int i = 0; i < initial.count; i++)
        PUSH(in->ctx, items, current_value(in, loop, initial.items[i], next));
    return gathered(VALUE_LIST, items);
}

static void bind_carried(Interpreter *in, const TensorLoop *loop) {
    for (int i = 0, next = 0; i < loop->initial.count; i++)
        bind_name(in, in->scope, loop->syntax->items.items[i]->text,
                  current_value(in, loop, loop->initial.items[i], &next));
}

static void carry(Interpreter *in, TensorLoop *loop, Value initial, Value value, int *next) {
    if (initial.kind != VALUE_LIST && initial.kind != VALUE_NONE) {
        Carried *carried = loop->carried.items[(*next)++];
        loop->must_try_again |= !hand_over(in, carried, value, loop->trips, &loop->handover);
        return;
    }
    if (value.kind != initial.kind || value.count != initial.count)
        reject(in, "a value that a loop carries changes from %s to %s", describe_value(in, initial),
               describe_value(in, value));
    for (int i = 0; i < initial.count; i++)
        carry(in, loop, initial.items[i], value.items[i], next);
}

// The `while` of a loop, with the carried names as they are in the current scope.
static Expr *goes_on_at(Interpreter *in, const TensorLoop *loop, Expr *step) {
    if (!loop->syntax->condition)
        return boolean(in->ctx, true);
    Scope *scope = enter_scope(in);
    bind_name(in, scope, loop->syntax->left->text, untyped(step));
    Expr *condition = condition_of(in, loop->syntax->condition);
    in->scope = scope->outer;
    return condition;
}

static void find_room(Interpreter *in, TensorLoop *loop) {
    Expr *trips = loop->trips;
    const char *name = in->value_name;
    bool may_end_early =
        loop->syntax->condition && is_constant(trips) && trips->range.hi > FEW_STEPS;
    bool is_too_many =
        trips->range.hi >= LEAST_UNBOUNDED || (in->graph->can_reserve && may_end_early);
    loop->room = trips;
    if (!is_too_many && !find_dim_setting(in->options, name))
        return;
    int64_t bound = choose_bound(in, name);
    loop->grows = in->graph->can_reserve;
    loop->room = integer(in->ctx, bound < trips->range.hi ? bound : trips->range.hi);
    check_bound(in, offset_by(in->ctx, loop->node->symbol, 1), name, bound);
}

static bool changes_within(Interpreter *in, const Node *loop, Expr *size) {
    Nodes inside = {0};
    flatten_region(in->ctx, &loop->regions[0], &inside);
    FOR_EACH (Node, node, inside)
        if (node->symbol && !node->symbol->var->is_given && mentions(in->ctx, size, node->symbol))
            return true;
    return mentions(in->ctx, size, loop->symbol);
}

// Writes a yielded value at this step of a new buffer.
static Value stack(Interpreter *in, TensorLoop *loop, Value value) {
    Ctx *ctx = in->ctx;
    if (value.kind == VALUE_LIST || value.kind == VALUE_RESULTS) {
        Values items = {0};
        for (int i = 0; i < value.count; i++)
            PUSH(ctx, items, stack(in, loop, value.items[i]));
        return gathered(value.kind, items);
    }
    if (!loop->room)
        find_room(in, loop);
    value = as_tensor(in, value, TYPE_NONE);
    Exprs shape = {0};
    PUSH(ctx, shape, loop->room);
    for (int axis = 0; axis < value.node->rank; axis++) {
        Expr *size = value.node->shape[axis];
        if (size->needs_data && changes_within(in, loop->node, size))
            fail_unknown(in, "a value that a loop stacks may change its shape from step to step",
                         size);
        PUSH(ctx, shape, size);
    }
    if (!loop->grows)
        check_shape(in, shape);
    Node *buffer = add_buffer(in->graph, value.node->type, shape.count, shape.items);
    buffer->grows = loop->grows;
    Expr *step = loop->node->symbol;
    step = loop->room == loop->trips ? step : clamp_index(ctx, step, loop->room);
    add_write(in->graph, buffer, 1, &step, value.node);
    return tensor_value(value.type, buffer);
}

static Value cut_to_steps(Interpreter *in, Value stacked, Expr *steps) {
    if (stacked.kind == VALUE_TENSOR) {
        Exprs shape = shape_of(stacked);
        shape.items = COPY_ARRAY(in->ctx, Expr *, shape.items, shape.count);
        shape.items[0] = steps;
        return resize_tensor(in, stacked, shape);
    }
    Values items = {0};
    for (int i = 0; i < stacked.count; i++)
        PUSH(in->ctx, items, cut_to_steps(in, stacked.items[i], steps));
    return gathered(stacked.kind, items);
}

// Runs the body in the current scope, and returns the buffers of what it yields.
static Value run_step(Interpreter *in, TensorLoop *loop) {
    Syntaxes body = loop->syntax->body;
    const Syntax *last = body.items[body.count - 1];
    body.count -= last->kind == SYNTAX_YIELD;
    run_statements(in, &body);
    Value yielded = gathered(VALUE_LIST, (Values){0});
    if (last->kind == SYNTAX_YIELD)
        yielded = results_of_all(in, &last->items, 1);
    for (int i = 0, next = 0; i < loop->initial.count; i++)
        carry(in, loop, loop->initial.items[i], value_of(in, loop->syntax->items.items[i]), &next);
    return loop->must_try_again ? yielded : stack(in, loop, yielded);
}

static Expr *read_trips(Interpreter *in, const Syntax *binder) {
    Value trips = value_of(in, binder->left);
    if (trips.kind == VALUE_NONE)
        return integer(in->ctx, INT64_MAX);
    const char *name = format_string(in->ctx, "%s_trips", in->value_name);
    return maximum(in->ctx, as_symbolic(in, as_index(in, trips), name), integer(in->ctx, 0));
}

static Carried *start_scalar(Interpreter *in, Value initial) {
    Carried *carried = new_carried(in, initial);
    start_carrying(in, carried);
    return carried;
}

// Besides the named values, a loop with a `while` carries that condition and a count of its steps.
static Value try_loop(Interpreter *in, TensorLoop *loop, Expr *starts) {
    Ctx *ctx = in->ctx;
    const Syntax *syntax = loop->syntax;
    FOR_EACH (Carried, carried, loop->carried)
        start_carrying(in, carried);
    Carried *going = start_scalar(in, typed(starts)),
            *count = start_scalar(in, integer_value(in, 0));

    loop->node = begin_loop(in->graph, loop->trips,
                            syntax->condition ? truth_of(in, going->buffer) : starts);
    Scope *scope = enter_scope(in);
    bind_carried(in, loop);
    Expr *step = loop->node->symbol, *held = goes_on_at(in, loop, step);
    bind_name(in, scope, syntax->left->text, untyped(step));
    Value stacked = run_step(in, loop);
    Expr *goes_on = goes_on_at(in, loop, offset_by(ctx, step, 1));
    bool takes_all = is_true(starts) && (is_true(goes_on) || goes_on == held);
    if (!takes_all)
        hand_over(in, going, typed(goes_on), loop->trips, &loop->handover);
    bool counts_steps = loop->room && (!takes_all || loop->room != loop->trips);
    if (counts_steps)
        hand_over(in, count, untyped(offset_by(ctx, step, 1)), loop->trips, &loop->handover);
    const Handover *handover = &loop->handover;
    add_carry(in->graph, handover->states.count, handover->states.items, handover->values.items);
    in->scope = scope->outer;
    end_region(in->graph, loop->node);
    if (!counts_steps)
        return stacked;
    Range range = {0, loop->room->range.hi};
    Expr *steps = new_dimension(in, as_index(in, count->buffer), in->value_name, range);
    map_put(ctx, &in->invented, steps, steps);
    return cut_to_steps(in, stacked, steps);
}

static void remove_node(Nodes *region, const Node *node) {
    int kept = 0;
    FOR_EACH (Node, other, *region)
        if (other != node)
            region->items[kept++] = other;
    region->count = kept;
}

void run_loop(Interpreter *in, const Syntax *syntax) {
    if (in_scalar_code(in))
        reject(in, "'loop' cannot stand in scalar code");
    TensorLoop loop = {.syntax = syntax, .trips = read_trips(in, syntax->left)};
    Expr *starts = goes_on_at(in, &loop, integer(in->ctx, 0));
    FOR_EACH (Syntax, name, syntax->items) {
        PUSH(in->ctx, loop.initial, value_of(in, name));
        note_carried(in, &loop, loop.initial.items[name_at]);
    }
    int names = in->taken_names.count, suggestions = in->suggested.count;
    Value stacked = try_loop(in, &loop, starts);
    while (loop.must_try_again) {
        remove_node(in->graph->region, loop.node);
        forget_names_since(in, names);
        in->suggested.count = suggestions;
        loop = (TensorLoop){syntax, loop.trips, loop.initial, loop.carried, .node = NULL};
        stacked = try_loop(in, &loop, starts);
    }
    bind_carried(in, &loop);
    if (syntax->targets.count)
        assign_results(in, &syntax->targets, stacked);
}
