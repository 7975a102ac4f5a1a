// Room for a tensor whose shape differs between branches, or from one step of a loop to the next.
// Its elements lie in a row at the start of a buffer, and its sizes travel beside it.
#include "frontend/language/interpreter.h"

Value new_flat_buffer(Interpreter *in, Type type, int64_t capacity) {
    bool grows = in->graph->can_reserve;
    if (grows || capacity > MAX_TENSOR_BYTES)
        capacity = MAX_TENSOR_BYTES;
    Expr *room = integer(in->ctx, capacity);
    Value buffer = buffer_value(in, type, (Exprs){&room, 1, 1});
    buffer.node->grows = grows;
    return buffer;
}

Value flatten_tensor(Interpreter *in, Value tensor) {
    Expr *count = product(in->ctx, tensor.node->shape, rank_of(tensor));
    return reshape_tensor(in, tensor, (Exprs){&count, 1, 1});
}

void write_flat(Interpreter *in, Value buffer, Value tensor) {
    add_write(in->graph, buffer.node, 0, NULL, flatten_tensor(in, tensor).node);
}

typedef struct {
    Value buffer;
    Exprs shape;
} FlatView;

static Value flat_element(Interpreter *in, const Exprs *indices, void *state) {
    const FlatView *view = state;
    Expr *offset = ravel_indices(in->ctx, *indices, view->shape);
    return element_at(in, view->buffer, &offset);
}

Value read_flat(Interpreter *in, Value buffer, Exprs shape) {
    return define_tensor(in, shape, flat_element, &(FlatView){buffer, shape});
}
