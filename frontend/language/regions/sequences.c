// A sequence is a list of tensors while its length is a constant. Otherwise it is packed into a
// fixed number of tensors, which branches and loops pass on like any others.
// schemas/core/sequences.yaml works on those.
#include "frontend/language/interpreter.h"

#include <string.h>

// A tensor with no elements, which is there for its other sizes.
static Value size_holder(Interpreter *in, Type type, Exprs sizes) {
    Exprs shape = {0};
    PUSH(in->ctx, shape, integer(in->ctx, 0));
    FOR_EACH (Expr, size, sizes)
        PUSH(in->ctx, shape, size);
    return expand_tensor(in, cast_scalar(in, integer_value(in, 0), type), shape);
}

static Exprs held_sizes(Value holder) {
    return (Exprs){holder.node->shape + 1, rank_of(holder) - 1, rank_of(holder) - 1};
}

Value packed_sequence(Interpreter *in, Value data, Value table, Exprs least, Exprs most) {
    if (data.kind != VALUE_TENSOR || rank_of(data) != 1)
        reject_value(in, "a tensor of rank 1", data);
    if (table.kind != VALUE_TENSOR || table.type != TYPE_I64 || rank_of(table) != 2 ||
        !is_integer(table.node->shape[1], least.count + 1) || most.count != least.count)
        reject_value(in, "a table with a start and a shape in each row", table);
    Value parts[PACKED_PARTS] = {[PACKED_DATA] = data,
                                 [PACKED_TABLE] = table,
                                 [PACKED_LEAST] = size_holder(in, TYPE_U8, least),
                                 [PACKED_MOST] = size_holder(in, TYPE_U8, most)};
    return (Value){.kind = VALUE_SEQUENCE,
                   .is_packed = true,
                   .count = PACKED_PARTS,
                   .items = COPY_ARRAY(in->ctx, Value, parts, PACKED_PARTS)};
}

Value member_of_sequence(Interpreter *in, Value sequence, const char *name) {
    static const char *const names[PACKED_PARTS] = {"data", "table", "least", "most"};
    if (strcmp(name, "is_packed") == 0)
        return bool_value(in, sequence.is_packed);
    for (int part = 0; sequence.is_packed && part < PACKED_PARTS; part++) {
        if (strcmp(name, names[part]) != 0)
            continue;
        if (part == PACKED_DATA || part == PACKED_TABLE)
            return sequence.items[part];
        Exprs sizes = held_sizes(sequence.items[part]);
        return list_of_exprs(in, sizes.items, sizes.count);
    }
    reject(in, "this sequence has no member '%s'", name);
}

Value unpack_sequence(Interpreter *in, Value sequence) {
    return call_with(in, find_global(in, "unpack_sequence"), &sequence, 1);
}

bool need_packing(Value a, Value b) {
    return a.kind == VALUE_SEQUENCE && b.kind == VALUE_SEQUENCE &&
           (a.is_packed != b.is_packed || a.count != b.count);
}

static bool is_set_within(Ctx *ctx, const Node *control, Expr *size) {
    Nodes inside = {0};
    flatten_region(ctx, &control->regions[0], &inside);
    flatten_region(ctx, &control->regions[1], &inside);
    FOR_EACH (Node, node, inside)
        if (node->symbol && mentions(ctx, size, node->symbol))
            return true;
    return control->symbol && mentions(ctx, size, control->symbol);
}

// Any sizes are right for no tensors. Those of the model are likely to stay as they are.
static Value empty_like(Interpreter *in, Value model, const Node *control) {
    Ctx *ctx = in->ctx;
    Exprs likely =
        model.is_packed ? held_sizes(model.items[PACKED_MOST]) : shape_of(model.items[0]);
    Exprs sizes = {0};
    FOR_EACH (Expr, size, likely)
        PUSH(ctx, sizes, is_set_within(ctx, control, size) ? integer(ctx, 0) : size);
    Expr *columns = integer(ctx, sizes.count + 1);
    Value data = size_holder(in, model.items[0].type, (Exprs){0});
    return packed_sequence(in, data, size_holder(in, TYPE_I64, (Exprs){&columns, 1, 1}), sizes,
                           sizes);
}

Value pack_like(Interpreter *in, Value sequence, Value model, const Node *control) {
    if (!sequence.count)
        return empty_like(in, model, control);
    return call_with(in, find_global(in, "pack_sequence"), &sequence, 1);
}
