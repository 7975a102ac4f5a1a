// Tensors of which one slice along the first axis is replaced. Each remembers what it was made of,
// so that a loop need only write that slice.
#include "frontend/language/interpreter.h"

static Value pick_element(Interpreter *in, const Exprs *indices, void *state) {
    const ReplacedRow *parts = state;
    return scalar_select(in, binary(in->ctx, OP_EQ, indices->items[0], parts->position),
                         element_at(in, parts->row, indices->items + 1),
                         element_at(in, parts->before, indices->items));
}

Value with_row(Interpreter *in, Value tensor, Expr *position, Value row) {
    Ctx *ctx = in->ctx;
    Exprs shape = shape_of(tensor);
    if (in_scalar_code(in) || !shape.count || row.type != tensor.type || row.type == TYPE_STRING)
        reject(in, "%s cannot take %s as a row here", describe_value(in, tensor),
               describe_value(in, row));
    Exprs rest = {shape.items + 1, shape.count - 1, shape.count - 1};
    REQUIRE(in, is_within(ctx, position, shape.items[0]), "an index is out of range");
    // As a symbol, it keeps its value while the end of a step writes what it was read from.
    position = as_symbolic(in, position, NULL);
    ReplacedRow parts = {tensor, conform_tensor(in, row, rest, "the new row"),
                         clamp_index(ctx, position, shape.items[0])};
    Value whole = define_tensor(in, shape, pick_element, &parts);
    if (whole.node->id > tensor.node->id)
        map_put(ctx, &in->replaced, whole.node, COPY_ARRAY(ctx, ReplacedRow, &parts, 1));
    return whole;
}

const ReplacedRow *replaced_row(const Interpreter *in, Value tensor) {
    return map_get(&in->replaced, tensor.node);
}
