// Branches and loops that are decided at run time: regions of the graph, and the buffers that
// carry values out of them.
#include "frontend/language/interpreter.h"

#include <string.h>

// The two ways of a run-time condition. In scalar code both are computed and there is no `node`.
typedef struct {
    Expr *condition;
    Node *node;
    Map symbols;   // the node that sets each one within the branches
    bool disagree; // on a value, which cannot then be merged
} Branches;

static void write_in_branch(Interpreter *in, const Branches *branches, int branch, Value buffer,
                            Value value) {
    resume_region(in->graph, branches->node, branch);
    if (value.kind == VALUE_SCALAR)
        value = as_tensor(in, value, buffer.type);
    add_write(in->graph, buffer.node, 0, NULL, resize_tensor(in, value, shape_of(buffer)).node);
    end_region(in->graph, branches->node);
}

static Value through_buffer(Interpreter *in, const Branches *branches, const Value pair[2],
                            Exprs shape) {
    resume_region(in->graph, branches->node, 0);
    Value buffer = buffer_value(in, pair[0].type, shape);
    for (int branch = 0; branch < 2; branch++)
        write_in_branch(in, branches, branch, buffer, pair[branch]);
    return buffer;
}

// Whether `expr` needs a tensor or a symbol that only a branch computes.
static bool is_inner(Interpreter *in, const Branches *branches, Expr *expr) {
    Exprs parts = {0};
    collect(in->ctx, expr, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts) {
        const Node *node = part->op == OP_LOAD ? part->node : map_get(&branches->symbols, part);
        if (node && node->kind != NODE_CONST && node->id > branches->node->id)
            return true;
    }
    return false;
}

static void note_symbols(Interpreter *in, Branches *branches) {
    Nodes inside = {0};
    flatten_region(in->ctx, &branches->node->regions[0], &inside);
    flatten_region(in->ctx, &branches->node->regions[1], &inside);
    FOR_EACH (Node, node, inside)
        if (node->symbol)
            map_put(in->ctx, &branches->symbols, node->symbol, node);
}

static Value merge_scalars(Interpreter *in, const Branches *branches, Value a, Value b) {
    if (!branches->node ||
        (!a.imaginary && !is_inner(in, branches, a.expr) && !is_inner(in, branches, b.expr)))
        return scalar_select(in, branches->condition, a, b);
    unify_types(in, "if", &a, &b);
    Value merged = as_scalar(in, through_buffer(in, branches, (Value[]){a, b}, (Exprs){0}));
    merged.is_untyped = a.is_untyped;
    return merged;
}

// Where the sizes differ, the buffer has room for either, and is then cut to the one that ran.
static Value merge_tensors(Interpreter *in, const Branches *branches, Value a, Value b) {
    Exprs room = {0}, shape = {0};
    for (int axis = 0; axis < rank_of(a); axis++) {
        Expr *x = a.node->shape[axis], *y = b.node->shape[axis], *size = x, *most = x;
        if (x != y) {
            Range range = {x->range.lo < y->range.lo ? x->range.lo : y->range.lo,
                           x->range.hi > y->range.hi ? x->range.hi : y->range.hi};
            size = merge_scalars(in, branches, untyped(x), untyped(y)).expr;
            size = new_dimension(in, size, in->value_name, range);
            most = integer(in->ctx, range.hi);
        }
        PUSH(in->ctx, room, most);
        PUSH(in->ctx, shape, size);
    }
    return resize_tensor(in, through_buffer(in, branches, (Value[]){a, b}, room), shape);
}

static Value conflict(Interpreter *in, Branches *branches, Value a, Value b) {
    branches->disagree = true;
    return (Value){.kind = VALUE_CONFLICT,
                   .condition = branches->condition,
                   .disagreement = format_string(in->ctx, "give %s and %s", describe_value(in, a),
                                                 describe_value(in, b))};
}

void fail_on_conflict(Interpreter *in, Value value) {
    const char *problem =
        format_string(in->ctx, "the branches of a run-time condition %s", value.disagreement);
    if (value.condition)
        fail_unknown(in, problem, value.condition, true);
    reject(in, "%s", problem);
}

static Value merge(Interpreter *in, Branches *branches, Value a, Value b);

static Value merge_items(Interpreter *in, Branches *branches, Value a, Value b) {
    Values items = {0};
    for (int i = 0; i < a.count; i++) {
        Value item = merge(in, branches, a.items[i], b.items[i]);
        if (item.kind == VALUE_CONFLICT)
            return item;
        PUSH(in->ctx, items, item);
    }
    return gathered(a.kind, items);
}

static bool is_number(Value value) {
    return value.kind == VALUE_SCALAR || (value.kind == VALUE_TENSOR && !rank_of(value));
}

static Value merge(Interpreter *in, Branches *branches, Value a, Value b) {
    bool has_one_type = a.type == b.type || a.is_untyped || b.is_untyped;
    bool is_pair = a.kind == b.kind;
    if (is_pair && a.kind == VALUE_TENSOR && has_one_type && a.node == b.node)
        return a;
    if (is_pair && a.kind == VALUE_TENSOR && has_one_type && branches->node &&
        rank_of(a) == rank_of(b))
        return merge_tensors(in, branches, a, b);
    if (is_number(a) && is_number(b) && has_one_type)
        return merge_scalars(in, branches, as_scalar(in, a), as_scalar(in, b));
    if (is_pair && a.count == b.count &&
        (a.kind == VALUE_LIST || a.kind == VALUE_SEQUENCE || a.kind == VALUE_RESULTS))
        return merge_items(in, branches, a, b);
    if (is_pair && (a.kind == VALUE_NONE || (a.kind == VALUE_TYPE && has_one_type) ||
                    (a.kind == VALUE_STRING && strcmp(a.string, b.string) == 0)))
        return a;
    return conflict(in, branches, a, b);
}

static void merge_names(Interpreter *in, Branches *branches, Scope *const scopes[2],
                        Scope *merged) {
    for (int branch = 0; branch < 2; branch++) {
        FOR_EACH (NamedValue, binding, scopes[branch]->bindings) {
            const char *name = binding->name;
            if (branch == 1 && map_get_name(&scopes[0]->by_name, name))
                continue;
            const NamedValue *a = find_binding(scopes[0], name), *b = find_binding(scopes[1], name);
            Value unset = {.kind = VALUE_CONFLICT, .disagreement = "do not both set this name"};
            bind_name(in, merged, name, a && b ? merge(in, branches, a->value, b->value) : unset);
        }
    }
}

Value run_branches(Interpreter *in, Expr *condition, BranchRule rule, const void *state) {
    Ctx *ctx = in->ctx;
    Branches branches = {.condition = condition};
    Expr *guard = in->place.guard;
    Scope *scopes[2];
    Value results[2];
    if (!in_scalar_code(in))
        branches.node = begin_if(in->graph, condition);
    for (int branch = 0; branch < 2; branch++) {
        if (!branches.node)
            in->place.guard =
                binary(ctx, OP_AND, guard, branch ? unary(ctx, OP_NOT, condition) : condition);
        else if (branch)
            begin_else(in->graph, branches.node);
        scopes[branch] = enter_scope(in);
        results[branch] = rule(in, branch, state);
        in->scope = scopes[branch]->outer;
    }
    in->place.guard = guard;
    if (branches.node) {
        end_region(in->graph, branches.node);
        note_symbols(in, &branches);
    }
    Scope *merged = new_scope(in, NULL);
    merge_names(in, &branches, scopes, merged);
    Value result = merge(in, &branches, results[0], results[1]);
    Nodes *region = in->graph->region; // a choice between scalars has left its node with no work
    if (branches.node && !branches.node->regions[0].count && !branches.node->regions[1].count &&
        region->items[region->count - 1] == branches.node)
        region->count--;
    if (branches.disagree && branches.node && is_constant(settle_at_compile_time(in, condition)))
        return rule(in, is_false(settle_at_compile_time(in, condition)), state);
    if (result.kind == VALUE_CONFLICT)
        fail_on_conflict(in, result);
    FOR_EACH (NamedValue, binding, merged->bindings)
        bind_name(in, in->scope, binding->name, binding->value);
    return result;
}

typedef struct {
    const Syntax *syntax;
    Node *node;
    Expr *trips;
    Expr *room;     // how many steps a stacked result can hold; NULL if that has no bound
    Values carried; // for each name: its buffer, or a list of them
    Nodes states, next;
} LoopExpansion;

static Value new_state(Interpreter *in, Value initial) {
    if (initial.kind == VALUE_NONE)
        return initial;
    if (initial.kind == VALUE_LIST) {
        Values states = {0};
        for (int i = 0; i < initial.count; i++)
            PUSH(in->ctx, states, new_state(in, initial.items[i]));
        return gathered(VALUE_LIST, states);
    }
    initial = as_tensor(in, initial, TYPE_NONE);
    Value state = buffer_value(in, initial.type, shape_of(initial));
    add_write(in->graph, state.node, 0, NULL, initial.node);
    return state;
}

static void carry(Interpreter *in, LoopExpansion *loop, Value state, Value next) {
    if (state.kind == VALUE_TENSOR) {
        next = as_tensor(in, next, state.type);
        if (next.type != state.type)
            fail(in->ctx, "a value that a loop carries changes from %s to %s",
                 type_name(state.type), type_name(next.type));
        next = conform_tensor(in, next, shape_of(state), "a value that a loop carries");
        if (next.node != state.node) {
            PUSH(in->ctx, loop->states, state.node);
            PUSH(in->ctx, loop->next, next.node);
        }
        return;
    }
    if (next.kind != state.kind || next.count != state.count)
        reject(in, "a value that a loop carries changes from %s to %s", describe_value(in, state),
               describe_value(in, next));
    for (int i = 0; i < state.count; i++)
        carry(in, loop, state.items[i], next.items[i]);
}

// The `while` of a loop, with the carried names as they are in the current scope.
static Expr *goes_on_at(Interpreter *in, const LoopExpansion *loop, Expr *step) {
    if (!loop->syntax->condition)
        return boolean(in->ctx, true);
    Scope *scope = enter_scope(in);
    bind_name(in, scope, loop->syntax->left->text, untyped(step));
    Expr *condition = condition_of(in, loop->syntax->condition);
    in->scope = scope->outer;
    return condition;
}

static Expr *room_for_steps(Interpreter *in, Expr *trips) {
    Ctx *ctx = in->ctx;
    const DimSetting *setting = find_dim_setting(in->options, in->value_name);
    if (setting)
        return minimum(ctx, trips, integer(ctx, setting->range.hi));
    return trips->range.hi < LEAST_UNBOUNDED ? trips : NULL;
}

// Writes a yielded value at this step of a new buffer.
static Value stack(Interpreter *in, const LoopExpansion *loop, Value value) {
    if (value.kind == VALUE_LIST || value.kind == VALUE_RESULTS) {
        Values items = {0};
        for (int i = 0; i < value.count; i++)
            PUSH(in->ctx, items, stack(in, loop, value.items[i]));
        return gathered(value.kind, items);
    }
    if (!loop->room)
        fail(in->ctx, "the number of steps of a loop has no bound; add --dim %s=0..MOST",
             in->value_name);
    value = as_tensor(in, value, TYPE_NONE);
    Expr *step = loop->node->symbol;
    Exprs shape = {0}, own = shape_of(value);
    PUSH(in->ctx, shape, loop->room);
    FOR_EACH (Expr, size, own) {
        FOR_EACH (Node, node, loop->node->regions[0])
            if (mentions(in->ctx, size, node->kind == NODE_DIM ? node->symbol : step))
                fail_unknown(in,
                             "a value that a loop stacks may change its shape from step to step",
                             loop->trips, true);
        PUSH(in->ctx, shape, size);
    }
    if (loop->room != loop->trips)
        REQUIRE(in, less(in->ctx, step, loop->room),
                "the loop takes more steps than --dim %s allows", in->value_name);
    Value buffer = buffer_value(in, value.type, shape);
    step = loop->room == loop->trips ? step : clamp_index(in->ctx, step, loop->room);
    add_write(in->graph, buffer.node, 1, &step, value.node);
    return buffer;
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

static void bind_carried(Interpreter *in, const LoopExpansion *loop) {
    for (int i = 0; i < loop->carried.count; i++)
        bind_name(in, in->scope, loop->syntax->items.items[i]->text, loop->carried.items[i]);
}

// Runs the body in the current scope, and returns the buffers of what it yields.
static Value run_step(Interpreter *in, LoopExpansion *loop) {
    Syntaxes body = loop->syntax->body;
    const Syntax *last = body.items[body.count - 1];
    body.count -= last->kind == SYNTAX_YIELD;
    run_statements(in, &body);
    Value stacked = gathered(VALUE_LIST, (Values){0});
    if (last->kind == SYNTAX_YIELD)
        stacked = stack(in, loop, results_of_all(in, &last->items, 1));
    for (int i = 0; i < loop->carried.count; i++)
        carry(in, loop, loop->carried.items[i], value_of(in, loop->syntax->items.items[i]));
    return stacked;
}

static Expr *read_trips(Interpreter *in, const Syntax *binder) {
    Value trips = value_of(in, binder->left);
    if (trips.kind == VALUE_NONE)
        return integer(in->ctx, INT64_MAX);
    const char *name = format_string(in->ctx, "%s_trips", in->value_name);
    return maximum(in->ctx, as_symbolic(in, as_index(in, trips), name), integer(in->ctx, 0));
}

// Besides the named values, a loop with a `while` carries that condition and a count of its steps.
void run_loop(Interpreter *in, const Syntax *syntax) {
    Ctx *ctx = in->ctx;
    if (in_scalar_code(in))
        reject(in, "'loop' cannot stand in scalar code");
    LoopExpansion loop = {.syntax = syntax, .trips = read_trips(in, syntax->left)};
    loop.room = room_for_steps(in, loop.trips);
    Expr *starts = goes_on_at(in, &loop, integer(ctx, 0));
    FOR_EACH (Syntax, name, syntax->items)
        PUSH(ctx, loop.carried, new_state(in, value_of(in, name)));
    bind_carried(in, &loop);
    Value going = syntax->condition ? new_state(in, typed(starts)) : typed(starts);
    Value count = syntax->condition ? new_state(in, integer_value(in, 0)) : none_value();

    loop.node = begin_loop(in->graph, loop.trips, truth_of(in, going));
    Scope *scope = enter_scope(in);
    Expr *step = loop.node->symbol, *held = goes_on_at(in, &loop, step);
    bind_name(in, scope, syntax->left->text, untyped(step));
    Value stacked = run_step(in, &loop);
    Expr *goes_on = goes_on_at(in, &loop, offset_by(ctx, step, 1));
    bool takes_all = is_true(starts) && (is_true(goes_on) || goes_on == held);
    if (!takes_all) {
        carry(in, &loop, going, typed(goes_on));
        carry(in, &loop, count, untyped(offset_by(ctx, step, 1)));
    }
    add_carry(in->graph, loop.states.count, loop.states.items, loop.next.items);
    in->scope = scope->outer;
    end_region(in->graph, loop.node);

    if (!takes_all && loop.room && (stacked.kind == VALUE_TENSOR || stacked.count)) {
        Range range = {0, loop.room->range.hi};
        stacked = cut_to_steps(in, stacked,
                               new_dimension(in, as_index(in, count), in->value_name, range));
    }
    if (syntax->targets.count)
        assign_results(in, &syntax->targets, stacked);
}
