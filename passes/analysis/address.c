#include "passes/analysis/address.h"
#include "ir/base/limits.h"
#include "ir/graph/state.h"

#include <math.h>

enum { AMPLE_SIZE = 4096 };

int axis_at(const Node *node, int position) {
    return node->order ? node->order[position] : position;
}

Expr *resolve_home(Ctx *ctx, Expr *read) {
    while (read->op == OP_LOAD && read->node->home) {
        const Node *node = read->node;
        Expr *axes[MAX_RANK], *indices[MAX_RANK];
        for (int axis = 0; axis < node->rank; axis++)
            axes[axis] = slot_index(ctx, axis, node->shape[axis]);
        for (int axis = 0; axis < node->home->rank; axis++)
            indices[axis] =
                substitute(ctx, node->home_index[axis], axes, read->operands, node->rank);
        read = load(ctx, node->home, indices);
    }
    return read;
}

Expr *offset_in_tensor(Ctx *ctx, const Expr *read) {
    Expr *offset = integer(ctx, 0), *panel = integer(ctx, STATE_PANEL);
    int panel_axis = read->node->room ? read->node->room->panel_axis : NO_AXIS;
    for (int position = 0; position < read->count; position++) {
        int axis = axis_at(read->node, position);
        Expr *index = read->operands[axis];
        offset = add(ctx, multiply(ctx, offset, extent_in_memory(ctx, read->node, axis)),
                     axis == panel_axis ? binary(ctx, OP_FLOORDIV, index, panel) : index);
    }
    if (panel_axis == NO_AXIS)
        return offset;
    return add(ctx, multiply(ctx, offset, panel),
               binary(ctx, OP_MOD, read->operands[panel_axis], panel));
}

// Large enough that no size derived from it is 1, and small enough that no offset overflows.
static int64_t ample_value(const Expr *var) {
    int64_t ample = var->range.lo > AMPLE_SIZE ? var->range.lo : AMPLE_SIZE;
    return var->range.hi < ample || (var->var->extent && is_constant(var->var->extent))
               ? var->range.hi
               : ample;
}

double typical_stride(Ctx *ctx, Expr *offset, Expr *index) {
    if (!mentions(ctx, offset, index))
        return 0;
    Exprs vars = {0}, first = {0}, last = {0};
    collect(ctx, offset, OP_VAR, &vars);
    FOR_EACH (Expr, var, vars) {
        Expr *value = var->var->kind == VAR_LOCAL    ? var
                      : var->var->kind == VAR_SYMBOL ? integer(ctx, ample_value(var))
                                                     : integer(ctx, 0);
        PUSH(ctx, first, value);
        PUSH(ctx, last, var == index ? integer(ctx, ample_value(var)) : value);
    }
    Expr *distance = subtract(ctx, substitute(ctx, offset, vars.items, last.items, vars.count),
                              substitute(ctx, offset, vars.items, first.items, vars.count));
    if (!is_constant(distance) || index->range.hi == 0)
        return INFINITY;
    return fabs((double)distance->value.i) / (double)ample_value(index);
}

void sort_by_stride(Ctx *ctx, Exprs *indices, Expr *offset) {
    double *strides = NEW_ARRAY(ctx, double, indices->count);
    for (int i = 0; i < indices->count; i++) {
        Expr *index = indices->items[i];
        double stride = typical_stride(ctx, offset, index);
        int at = i;
        for (; at > 0 && strides[at - 1] < stride; at--) {
            strides[at] = strides[at - 1];
            indices->items[at] = indices->items[at - 1];
        }
        strides[at] = stride;
        indices->items[at] = index;
    }
}
