// The sizes of arrays and of models.
#include "frontend/model.h"

#include "frontend/strings/block.h"
#include "ir/base/limits.h"

#include <inttypes.h>

int64_t array_count(const Array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t array_bytes(const Array *array) {
    if (array->type == TYPE_STRING)
        return block_bytes(array->data, array_count(array));
    return (size_t)(array_count(array) * type_size(array->type));
}

Array *new_array(Ctx *ctx, Type type, int64_t rank, const int64_t *shape) {
    if (rank < 0 || rank > MAX_RANK)
        fail(ctx, "rank %" PRId64 " is outside the limits of 0 and %d", rank, MAX_RANK);
    int64_t room = MAX_TENSOR_BYTES / type_size(type);
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            fail(ctx, "axis %d has the negative size %" PRId64, axis, shape[axis]);
        if (shape[axis] > room)
            fail(ctx, "the tensor is larger than the limit of %" PRId64 " bytes", MAX_TENSOR_BYTES);
        room /= shape[axis] ? shape[axis] : 1;
    }
    Array *array = NEW(ctx, Array);
    *array = (Array){type, (int)rank, COPY_ARRAY(ctx, int64_t, shape, rank), NULL};
    return array;
}

void check_node_count(Ctx *ctx, size_t count) {
    if (count > MAX_MODEL_NODES)
        fail(ctx, "the number of nodes, with each function written out, is past the limit of %d",
             MAX_MODEL_NODES);
}
