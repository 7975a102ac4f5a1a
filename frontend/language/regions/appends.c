// Tensors that grow at the end of their first axis. Each remembers what it was made of, so that a
// loop or a branch need only write what is new.
#include "frontend/language/interpreter.h"

typedef struct {
    Value head, tail;
} Appended;

static const Appended *parts_of(const Interpreter *in, Value tensor) {
    return map_get(&in->appended, tensor.node);
}

static Value join(Interpreter *in, Value head, Value tail) {
    return call_with(in, find_global(in, "concat"), (Value[]){head, tail}, 2);
}

Value append_tensor(Interpreter *in, Value head, Value tail) {
    Value whole = join(in, head, tail);
    if (whole.node->id > head.node->id && whole.node->id > tail.node->id)
        map_put(in->ctx, &in->appended, whole.node,
                COPY_ARRAY(in->ctx, Appended, (&(Appended){head, tail}), 1));
    return whole;
}

// A head is older than what is made of it.
Value common_head(const Interpreter *in, Value a, Value b) {
    while (a.node != b.node) {
        Value *newer = a.node->id > b.node->id ? &a : &b;
        const Appended *parts = parts_of(in, *newer);
        if (!parts)
            return none_value();
        *newer = parts->head;
    }
    return a;
}

Value tail_after(Interpreter *in, Value whole, Value head) {
    Exprs nothing = shape_of(head);
    nothing.items = COPY_ARRAY(in->ctx, Expr *, nothing.items, nothing.count);
    nothing.items[0] = integer(in->ctx, 0);
    Value tail = resize_tensor(in, head, nothing);
    for (; whole.node != head.node; whole = parts_of(in, whole)->head)
        tail = join(in, parts_of(in, whole)->tail, tail);
    return tail;
}
