// Loops over tensors that run at run time: a region of the graph, the values that it carries, and
// those that it stacks.
#include "frontend/language/regions/carried.h"

#include "frontend/strings/strings.h"

enum { FEW_STEPS = 4096 }; // for which a loop that may end early takes room beforehand

typedef LIST(Carried *) CarriedList;

typedef struct {
    const Syntax *syntax;
    Expr *trips;
    Values initial;      // for each carried name: a tensor, a sequence, none, or a list of those
    CarriedList carried; // each tensor in those, in order
    int first_step;      // 1 if step 0 has been taken before the loop

    // Of the current try.
    Node *node;
    Expr *room; // how many steps a stacked result can hold; NULL until something is stacked
    bool grows; // so the room is only a bound
    Map loose;  // a LooseStack for each buffer that has one
    Handover handover;
    Value *last; // of each carried name, at the end of the step
    bool must_try_again;
} TensorLoop;

// Steps must agree on the shape of what they stack, but only a step can tell what it is. Their
// elements are written in a row, and their sizes are stacked beside them.
typedef struct {
    Exprs shape;  // within the step
    Value *sizes; // for each axis: none if it is known outside the loop
} LooseStack;

static bool has_items(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_SEQUENCE;
}

static void note_carried(Interpreter *in, TensorLoop *loop, Value initial) {
    for (int i = 0; has_items(initial) && i < initial.count; i++)
        note_carried(in, loop, initial.items[i]);
    if (has_items(initial) || initial.kind == VALUE_NONE)
        return;
    Carried *carried = new_carried(in, initial);
    PUSH(in->ctx, loop->carried, carried);
}

// A value laid out like `initial`, of the carried tensors from the one at `*next` on.
static Value current_value(Interpreter *in, const TensorLoop *loop, Value initial, int *next) {
    if (initial.kind == VALUE_NONE)
        return initial;
    if (!has_items(initial))
        return carried_value(in, loop->carried.items[(*next)++]);
    Values items = {0};
    for (int i = 0; i < initial.count; i++)
        PUSH(in->ctx, items, current_value(in, loop, initial.items[i], next));
    initial.items = items.items;
    return are_strings_apart(initial) ? put_strings_together(in, initial) : initial;
}

// Takes apart each tensor in `*initial` that gains strings. False if there is none.
static bool open_strings(Interpreter *in, const TensorLoop *loop, Value *initial, int *next) {
    if (initial->kind == VALUE_NONE)
        return false;
    if (!has_items(*initial)) {
        bool gains = loop->carried.items[(*next)++]->gains_strings;
        *initial = gains ? take_strings_apart(in, *initial) : *initial;
        return gains;
    }
    Value *items = COPY_ARRAY(in->ctx, Value, initial->items, initial->count);
    initial->items = items;
    bool has_opened = false;
    for (int i = 0; i < initial->count; i++)
        has_opened |= open_strings(in, loop, &items[i], next);
    return has_opened;
}

// Packs each sequence in `*initial` whose length a step changes. False if there is none.
static bool pack_changed(Interpreter *in, const TensorLoop *loop, Value *initial, Value last) {
    if (need_packing(*initial, last) && !initial->is_packed) {
        *initial = pack_like(in, *initial, last, loop->node);
        return true;
    }
    if (initial->kind != VALUE_LIST || last.kind != VALUE_LIST || last.count != initial->count)
        return false;
    Value *items = COPY_ARRAY(in->ctx, Value, initial->items, initial->count);
    initial->items = items;
    bool has_packed = false;
    for (int i = 0; i < last.count; i++)
        has_packed |= pack_changed(in, loop, &items[i], last.items[i]);
    return has_packed;
}

static void bind_carried(Interpreter *in, const TensorLoop *loop) {
    for (int i = 0, next = 0; i < loop->initial.count; i++)
        bind_name(in, in->scope, loop->syntax->items.items[i]->text,
                  current_value(in, loop, loop->initial.items[i], &next));
}

static void carry(Interpreter *in, TensorLoop *loop, Value initial, Value value, int *next) {
    if (need_packing(initial, value) && initial.is_packed) {
        value = pack_like(in, value, initial, loop->node);
    } else if (need_packing(initial, value)) {
        loop->must_try_again = true;
        *next += initial.count;
        return;
    }
    if (are_strings_apart(initial))
        value = take_strings_apart(in, value);
    if (!has_items(initial) && initial.kind != VALUE_NONE) {
        Carried *carried = loop->carried.items[(*next)++];
        carried->gains_strings = brings_other_pools(in, initial, value);
        loop->must_try_again |=
            carried->gains_strings || !hand_over(in, carried, value, loop->trips, &loop->handover);
        return;
    }
    if (value.kind != initial.kind || value.count != initial.count)
        reject(in, "a value that a loop carries changes from %s to %s", describe_value(in, initial),
               describe_value(in, value));
    for (int i = 0; i < initial.count; i++)
        carry(in, loop, initial.items[i], value.items[i], next);
}

// A run-time loop cannot carry a value whose rank or kind changes.
static bool changes_form(Value initial, Value last) {
    if (initial.kind == VALUE_LIST && last.kind == VALUE_LIST && initial.count == last.count) {
        for (int i = 0; i < last.count; i++)
            if (changes_form(initial.items[i], last.items[i]))
                return true;
        return false;
    }
    if (initial.kind == VALUE_TENSOR && last.kind == VALUE_TENSOR)
        return rank_of(initial) != rank_of(last);
    return (initial.kind == VALUE_NONE) != (last.kind == VALUE_NONE);
}

static bool must_take_first_step(const TensorLoop *loop) {
    Value last = {.kind = VALUE_LIST, .items = loop->last, .count = loop->initial.count};
    return !loop->first_step && changes_form(gathered(VALUE_LIST, loop->initial), last);
}

static void bind_step(Interpreter *in, const TensorLoop *loop, Expr *step) {
    bind_name(in, in->scope, loop->syntax->left->text,
              untyped(offset_by(in->ctx, step, loop->first_step)));
}

// The `while` of a loop, with the carried names as they are in the current scope.
static Expr *goes_on_at(Interpreter *in, const TensorLoop *loop, Expr *step) {
    if (!loop->syntax->condition)
        return boolean(in->ctx, true);
    Scope *scope = enter_scope(in);
    bind_step(in, loop, step);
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

static bool is_loose(Interpreter *in, const TensorLoop *loop, Expr *size) {
    return size->needs_data && changes_within(in, loop->node, size);
}

static Expr *step_in_room(Ctx *ctx, const TensorLoop *loop) {
    Expr *step = loop->node->symbol;
    return loop->room == loop->trips ? step : clamp_index(ctx, step, loop->room);
}

static Value stack(Interpreter *in, TensorLoop *loop, Value value);

static Value stack_loosely(Interpreter *in, TensorLoop *loop, Value value, Exprs whole) {
    Ctx *ctx = in->ctx;
    LooseStack *loose = NEW(ctx, LooseStack);
    *loose = (LooseStack){shape_of(value), NEW_ARRAY(ctx, Value, rank_of(value))};
    FOR_EACH (Expr, size, loose->shape)
        if (is_loose(in, loop, size))
            loose->sizes[size_at] = stack(in, loop, typed(size));
    Value buffer = new_flat_buffer(in, value.type, most_of(whole.items, whole.count));
    Value row = flatten_tensor(in, value);
    add_write_from(in->graph, buffer.node,
                   multiply(ctx, step_in_room(ctx, loop), row.node->shape[0]), row.node);
    map_put(ctx, &loop->loose, buffer.node, loose);
    return buffer;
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
    for (int axis = 0; axis < value.node->rank; axis++)
        PUSH(ctx, shape, value.node->shape[axis]);
    for (int axis = 1; axis < shape.count; axis++)
        if (is_loose(in, loop, shape.items[axis]))
            return stack_loosely(in, loop, value, shape);
    if (!loop->grows)
        check_shape(in, shape);
    Node *buffer = add_buffer(in->graph, value.node->type, shape.count, shape.items);
    buffer->grows = loop->grows;
    Expr *step = step_in_room(ctx, loop);
    add_write(in->graph, buffer, 1, &step, value.node);
    return tensor_value(value.type, buffer);
}

static Value cut_to_steps(Interpreter *in, const TensorLoop *loop, Value stacked, Expr *steps);

// With no step, such a size is 0.
static Value read_loose(Interpreter *in, const TensorLoop *loop, Value buffer, Expr *steps) {
    Ctx *ctx = in->ctx;
    const LooseStack *loose = map_get(&loop->loose, buffer.node);
    Exprs shape = {0};
    PUSH(ctx, shape, steps);
    for (int axis = 0; axis < loose->shape.count; axis++) {
        Expr *size = loose->shape.items[axis];
        if (loose->sizes[axis].kind != VALUE_NONE) {
            Value sizes = cut_to_steps(in, loop, loose->sizes[axis], steps);
            Expr *first =
                as_index(in, element_or(in, sizes, integer_value(in, 0), integer_value(in, 0)));
            size = name_size(in->graph, in->value_name, first, (Range){0, size->range.hi});
            map_put(ctx, &in->invented, size, size);
            Expr *each =
                as_index(in, element_at(in, sizes, (Expr *[]){new_index(ctx, "i", steps)}));
            add_requirement(in->graph, binary(ctx, OP_EQ, each, size),
                            "a value that a loop stacks changes its shape from step to step");
        }
        PUSH(ctx, shape, size);
    }
    return read_flat(in, buffer, shape);
}

static Value cut_to_steps(Interpreter *in, const TensorLoop *loop, Value stacked, Expr *steps) {
    if (stacked.kind == VALUE_TENSOR && map_get(&loop->loose, stacked.node))
        return read_loose(in, loop, stacked, steps);
    if (stacked.kind == VALUE_TENSOR) {
        Exprs shape = shape_of(stacked);
        shape.items = COPY_ARRAY(in->ctx, Expr *, shape.items, shape.count);
        shape.items[0] = steps;
        return resize_tensor(in, stacked, shape);
    }
    Values items = {0};
    for (int i = 0; i < stacked.count; i++)
        PUSH(in->ctx, items, cut_to_steps(in, loop, stacked.items[i], steps));
    return gathered(stacked.kind, items);
}

// Runs the body in the current scope, and returns what it yields.
static Value run_step(Interpreter *in, TensorLoop *loop) {
    Syntaxes body = loop->syntax->body;
    const Syntax *last = body.items[body.count - 1];
    body.count -= last->kind == SYNTAX_YIELD;
    run_statements(in, &body);
    Value yielded = gathered(VALUE_LIST, (Values){0});
    if (last->kind == SYNTAX_YIELD)
        yielded = results_of_all(in, &last->items, 1);
    loop->last = NEW_ARRAY(in->ctx, Value, loop->initial.count);
    FOR_EACH (Syntax, name, loop->syntax->items)
        loop->last[name_at] = value_of(in, name);
    return yielded;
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
    bind_step(in, loop, step);
    Value stacked = run_step(in, loop);
    bool is_idle = is_integer(loop->trips, 0);
    loop->must_try_again = !is_idle && must_take_first_step(loop);
    if (!is_idle && !loop->must_try_again)
        for (int i = 0, next = 0; i < loop->initial.count; i++)
            carry(in, loop, loop->initial.items[i], loop->last[i], &next);
    if (!loop->must_try_again)
        stacked = stack(in, loop, stacked);
    Expr *goes_on = goes_on_at(in, loop, offset_by(ctx, step, 1));
    bool takes_all = is_true(starts) && (is_true(goes_on) || goes_on == held);
    if (!takes_all)
        hand_over(in, going, typed(goes_on), loop->trips, &loop->handover);
    bool counts_steps = loop->room && (!takes_all || loop->room != loop->trips);
    if (counts_steps)
        hand_over(in, count, untyped(offset_by(ctx, step, 1)), loop->trips, &loop->handover);
    const Handover *handover = &loop->handover;
    add_carry(in->graph, handover->states.count, handover->states.items, handover->values.items,
              handover->starts.items);
    in->scope = scope->outer;
    end_region(in->graph, loop->node);
    if (!counts_steps)
        return loop->loose.count ? cut_to_steps(in, loop, stacked, loop->room) : stacked;
    Range range = {0, loop->room->range.hi};
    Expr *steps = new_dimension(in, as_index(in, count->buffer), in->value_name, range);
    map_put(ctx, &in->invented, steps, steps);
    return cut_to_steps(in, loop, stacked, steps);
}

static void remove_node(Nodes *region, const Node *node) {
    int kept = 0;
    FOR_EACH (Node, other, *region)
        if (other != node)
            region->items[kept++] = other;
    region->count = kept;
}

static bool has_empty_sequence(Value value) {
    for (int i = 0; value.kind == VALUE_LIST && i < value.count; i++)
        if (has_empty_sequence(value.items[i]))
            return true;
    return value.kind == VALUE_SEQUENCE && !value.count;
}

// An empty sequence has no type or rank yet, so only the first step, which knows that it is empty,
// can be compiled. That shows what it will hold.
static void try_first_step(Interpreter *in, TensorLoop *loop, Expr *starts) {
    loop->node = begin_loop(in->graph, loop->trips, starts);
    Scope *scope = enter_scope(in);
    bind_step(in, loop, integer(in->ctx, 0));
    run_step(in, loop);
    in->scope = scope->outer;
    end_region(in->graph, loop->node);
    loop->must_try_again = true;
}

static void note_all_carried(Interpreter *in, TensorLoop *loop) {
    loop->carried = (CarriedList){0};
    for (int i = 0; i < loop->initial.count; i++)
        note_carried(in, loop, loop->initial.items[i]);
}

// Runs step 0 before the loop, if there is to be one, and returns what it yields, or none.
static Value take_first_step(Interpreter *in, TensorLoop *loop, Expr *starts) {
    Ctx *ctx = in->ctx;
    Expr *zero = integer(ctx, 0), *runs = binary(ctx, OP_AND, starts, less(ctx, zero, loop->trips));
    if (decide(in, unary(ctx, OP_NOT, runs),
               "a value keeps its first rank, as the loop has no step")) {
        loop->trips = zero;
        return none_value();
    }
    Scope *scope = enter_scope(in);
    bind_step(in, loop, zero);
    Value yielded = run_step(in, loop);
    in->scope = scope->outer;
    FOR_EACH (Syntax, name, loop->syntax->items) {
        loop->initial.items[name_at] = loop->last[name_at];
        bind_name(in, in->scope, name->text, loop->last[name_at]);
    }
    loop->trips = maximum(ctx, offset_by(ctx, loop->trips, -1), zero);
    loop->first_step = 1;
    note_all_carried(in, loop);
    return yielded;
}

static Value stack_after(Interpreter *in, Value first, Value rest) {
    if (rest.kind == VALUE_TENSOR)
        return append_tensor(in, call_with(in, find_global(in, "stack"), &first, 1), rest);
    Values items = {0};
    for (int i = 0; i < rest.count && i < first.count; i++)
        PUSH(in->ctx, items, stack_after(in, first.items[i], rest.items[i]));
    return gathered(rest.kind, items);
}

static void pack_all_changed(Interpreter *in, TensorLoop *loop) {
    bool has_packed = false;
    for (int i = 0; i < loop->initial.count; i++)
        has_packed |= pack_changed(in, loop, &loop->initial.items[i], loop->last[i]);
    bool has_opened = false;
    for (int i = 0, next = 0; i < loop->initial.count && !has_packed; i++)
        has_opened |= open_strings(in, loop, &loop->initial.items[i], &next);
    if (has_packed || has_opened)
        note_all_carried(in, loop);
}

void run_loop(Interpreter *in, const Syntax *syntax) {
    if (in_scalar_code(in))
        reject(in, "'loop' cannot stand in scalar code");
    TensorLoop loop = {.syntax = syntax, .trips = read_trips(in, syntax->left)};
    FOR_EACH (Syntax, name, syntax->items)
        PUSH(in->ctx, loop.initial, value_of(in, name));
    note_all_carried(in, &loop);
    Value first = none_value(), stacked = none_value();
    for (bool is_first_try = true;; is_first_try = false) {
        Expr *starts = goes_on_at(in, &loop, integer(in->ctx, 0));
        int names = in->taken_names.count, suggestions = in->suggested.count;
        if (is_first_try && has_empty_sequence(gathered(VALUE_LIST, loop.initial)))
            try_first_step(in, &loop, starts);
        else
            stacked = try_loop(in, &loop, starts);
        if (!loop.must_try_again)
            break;
        remove_node(in->graph->region, loop.node);
        forget_names_since(in, names);
        in->suggested.count = suggestions;
        if (must_take_first_step(&loop))
            first = take_first_step(in, &loop, starts);
        else
            pack_all_changed(in, &loop);
        loop = (TensorLoop){syntax,       loop.trips,      loop.initial,
                            loop.carried, loop.first_step, .node = NULL};
    }
    bind_carried(in, &loop);
    if (syntax->targets.count)
        assign_results(in, &syntax->targets,
                       loop.first_step ? stack_after(in, first, stacked) : stacked);
}
