// A loop is first compiled as if its tensors kept their shapes. Where a step shows otherwise, that
// size becomes a symbol which is carried too, and the loop is compiled again.
#include "frontend/language/regions/carried.h"

#include "ir/print/print.h"

Carried *new_carried(Interpreter *in, Value initial) {
    Carried *carried = NEW(in->ctx, Carried);
    carried->initial = as_tensor(in, initial, TYPE_NONE);
    carried->axes = NEW_ARRAY(in->ctx, CarriedAxis, rank_of(carried->initial));
    carried->bound_name = format_string(in->ctx, "%s_size", in->value_name);
    return carried;
}

static bool changes_shape(const Carried *carried) {
    for (int axis = 0; axis < rank_of(carried->initial); axis++)
        if (carried->axes[axis].change != AXIS_STEADY)
            return true;
    return false;
}

static Value new_state(Interpreter *in, Value initial) {
    Value state = buffer_value(in, initial.type, shape_of(initial));
    add_write(in->graph, state.node, 0, NULL, initial.node);
    return state;
}

static Value size_as_tensor(Interpreter *in, Expr *size) {
    return as_tensor(in, typed(size), TYPE_I64);
}

void start_carrying(Interpreter *in, Carried *carried) {
    Value initial = carried->initial;
    if (carried->never_changes) {
        carried->buffer = initial;
        return;
    }
    if (!changes_shape(carried)) {
        carried->buffer = new_state(in, initial);
        return;
    }
    Exprs room = {0};
    for (int i = 0; i < rank_of(initial); i++) {
        CarriedAxis *axis = &carried->axes[i];
        Expr *size = initial.node->shape[i];
        if (axis->needs_bound) {
            axis->most = choose_bound(in, carried->bound_name);
            check_bound(in, size, carried->bound_name, axis->most);
        }
        if (axis->change != AXIS_STEADY)
            axis->size = new_state(in, size_as_tensor(in, size));
        PUSH(in->ctx, room, axis->change == AXIS_STEADY ? size : integer(in->ctx, axis->most));
    }
    carried->buffer = new_flat_buffer(in, initial.type, most_of(room.items, room.count));
    write_flat(in, carried->buffer, initial);
}

Value carried_value(Interpreter *in, Carried *carried) {
    Exprs shape = {0};
    for (int i = 0; i < rank_of(carried->initial); i++) {
        CarriedAxis *axis = &carried->axes[i];
        axis->now = carried->initial.node->shape[i];
        if (axis->change != AXIS_STEADY) {
            axis->now = name_size(in->graph, carried->bound_name,
                                  load(in->ctx, axis->size.node, NULL), (Range){0, axis->most});
            map_put(in->ctx, &in->invented, axis->now, axis->now);
        }
        PUSH(in->ctx, shape, axis->now);
    }
    carried->now = changes_shape(carried) ? read_flat(in, carried->buffer, shape) : carried->buffer;
    return carried->now;
}

static int64_t larger_of(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// A size that gains a bounded amount in each of a bounded number of steps needs no flag.
static void let_grow(Ctx *ctx, CarriedAxis *axis, const Expr *first, Expr *next,
                     const Expr *trips) {
    double gain = (double)subtract(ctx, next, axis->now)->range.hi;
    double most = (double)first->range.hi + gain * (double)trips->range.hi;
    bool is_additive = !mentions(ctx, subtract(ctx, next, axis->now), axis->now);
    axis->change = AXIS_GROWING;
    axis->needs_bound = !is_additive || most >= LEAST_UNBOUNDED;
    axis->most = axis->needs_bound ? 0 : larger_of((int64_t)most, axis->most);
}

// Returns whether the axis was compiled for `next` already.
static bool allow_for(Interpreter *in, CarriedAxis *axis, const Expr *first, Expr *next,
                      const Expr *trips) {
    if (axis->change == AXIS_STEADY) {
        if (is_assumed(in, binary(in->ctx, OP_EQ, next, axis->now)))
            return true;
        axis->change = AXIS_RANGING;
        axis->most = larger_of(first->range.hi, next->range.hi);
        return false;
    }
    if (axis->change == AXIS_GROWING || next->range.hi <= axis->most)
        return true;
    let_grow(in->ctx, axis, first, next, trips);
    return false;
}

static void add_handover(Interpreter *in, Handover *handover, Value state, Value next,
                         Expr *start) {
    if (next.node == state.node)
        return;
    PUSH(in->ctx, handover->states, state.node);
    PUSH(in->ctx, handover->values, next.node);
    PUSH(in->ctx, handover->starts, start);
}

static void hand_over_sizes(Interpreter *in, const Carried *carried, Value next,
                            Handover *handover) {
    Ctx *ctx = in->ctx;
    for (int i = 0; i < rank_of(next); i++) {
        const CarriedAxis *axis = &carried->axes[i];
        Expr *size = next.node->shape[i];
        if (axis->needs_bound)
            check_bound(in, size, carried->bound_name, axis->most);
        else if (axis->change != AXIS_STEADY)
            REQUIRE(in, less_or_equal(ctx, size, integer(ctx, axis->most)),
                    "the size %s is outside its bounds", describe_expr(ctx, size));
        if (axis->change != AXIS_STEADY)
            add_handover(in, handover, axis->size, size_as_tensor(in, size), NULL);
    }
}

// Writes only the rows in which `next` differs from the state. False if it is not made so.
static bool hand_over_rows(Interpreter *in, Value state, Value next, Handover *handover) {
    LIST(const ReplacedRow *) rows = {0};
    for (const ReplacedRow *row; next.node != state.node; next = row->before) {
        row = replaced_row(in, next);
        if (!row)
            return false;
        PUSH(in->ctx, rows, row);
    }
    for (int i = rows.count - 1; i >= 0; i--)
        add_handover(in, handover, state, rows.items[i]->row, rows.items[i]->position);
    return true;
}

bool hand_over(Interpreter *in, Carried *carried, Value next, Expr *trips, Handover *handover) {
    Value initial = carried->initial;
    next = as_tensor(in, next, initial.type);
    if (next.type != initial.type)
        fail(in->ctx, "a value that a loop carries changes from %s to %s", type_name(initial.type),
             type_name(next.type));
    if (rank_of(next) != rank_of(initial))
        next = conform_tensor(in, next, shape_of(initial), "a value that a loop carries");
    // Weights that an exporter passes round a loop can then be packed.
    if (next.node == carried->buffer.node && initial.node->kind == NODE_CONST &&
        rank_of(initial) > 1) {
        bool was_known = carried->never_changes;
        carried->never_changes = true;
        return was_known;
    }
    bool fits = true;
    for (int i = 0; i < rank_of(next); i++)
        fits &=
            allow_for(in, &carried->axes[i], initial.node->shape[i], next.node->shape[i], trips);
    if (!fits)
        return false;
    if (!changes_shape(carried)) {
        if (!hand_over_rows(in, carried->buffer, next, handover))
            add_handover(in, handover, carried->buffer, resize_tensor(in, next, shape_of(initial)),
                         NULL);
        return true;
    }
    hand_over_sizes(in, carried, next, handover);
    Value now = carried->now;
    Expr *start = NULL;
    if (common_head(in, next, now).node == now.node) {
        start = product(in->ctx, now.node->shape, rank_of(now));
        next = tail_after(in, next, now);
    }
    add_handover(in, handover, carried->buffer, flatten_tensor(in, next), start);
    return true;
}
