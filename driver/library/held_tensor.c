// The memory of one tensor of a stream's state.
#include "driver/library/stream.h"

#include "ir/graph/state.h"

#include <stdlib.h>
#include <string.h>

// In bytes. Along the panels' axis, a stride is from one panel to the next.
typedef struct {
    size_t strides[MAX_RANK], total;
    const StateLayout *layout;
} Strides;

static Strides find_strides(const StateLayout *layout, const int64_t *shape, int64_t capacity) {
    Strides result = {.total = (size_t)layout->element_bytes, .layout = layout};
    result.total *= layout->panel_axis == ABSENT ? 1 : STATE_PANEL;
    for (int position = layout->rank - 1; position >= 0; position--) {
        int axis = layout->order[position];
        int64_t extent = axis == layout->length_axis ? capacity : shape[axis];
        if (axis == layout->panel_axis)
            extent = (extent + STATE_PANEL - 1) / STATE_PANEL;
        result.strides[axis] = result.total;
        if (__builtin_mul_overflow(result.total, (size_t)extent, &result.total))
            result.total = SIZE_MAX / 2;
    }
    return result;
}

static size_t offset_along(const Strides *strides, int axis, size_t index) {
    if (axis != strides->layout->panel_axis)
        return index * strides->strides[axis];
    return index / STATE_PANEL * strides->strides[axis] +
           index % STATE_PANEL * (size_t)strides->layout->element_bytes;
}

typedef struct {
    Strides from, to;
    const int64_t *shape;
} Move;

static void move_elements(const Move *move, int axis, const char *from, char *to) {
    if (axis == move->to.layout->rank) {
        memcpy(to, from, (size_t)move->to.layout->element_bytes);
        return;
    }
    for (size_t i = 0; i < (size_t)move->shape[axis]; i++)
        move_elements(move, axis + 1, from + offset_along(&move->from, axis, i),
                      to + offset_along(&move->to, axis, i));
}

// With the same layout, each stretch along the length and within it just moves apart from the next.
static void spread_out(const Move *move, const HeldTensor *tensor, int64_t capacity) {
    const StateLayout *layout = &tensor->layout;
    int64_t width = layout->length_axis == layout->panel_axis ? STATE_PANEL : 1;
    size_t stride = move->from.strides[layout->length_axis];
    size_t used = stride * (size_t)((tensor->shape[layout->length_axis] + width - 1) / width);
    size_t old = stride * (size_t)((tensor->capacity + width - 1) / width);
    size_t new = stride *(size_t)((capacity + width - 1) / width);
    for (size_t i = 0; used && i < move->from.total / old; i++)
        memcpy((char *)tensor->spare.data + i * new, (char *)tensor->held.data + i * old, used);
}

void take_spare(HeldTensor *tensor) {
    MemoryBlock held = tensor->held;
    tensor->held = tensor->spare;
    tensor->spare = held;
}

bool rearrange_tensor(HeldTensor *tensor, const StateLayout *layout, int64_t capacity) {
    bool is_alike = memcmp(layout, &tensor->layout, sizeof *layout) == 0;
    if (is_alike && capacity == tensor->capacity)
        return true;
    Move move = {find_strides(&tensor->layout, tensor->shape, tensor->capacity),
                 find_strides(layout, tensor->shape, capacity), tensor->shape};
    if (!give_room(&tensor->spare, move.to.total, false))
        return false;
    if (is_alike)
        spread_out(&move, tensor, capacity);
    else
        move_elements(&move, 0, tensor->held.data, tensor->spare.data);
    free(tensor->held.data);
    tensor->held = (MemoryBlock){0};
    take_spare(tensor);
    tensor->layout = *layout;
    tensor->capacity = capacity;
    return true;
}

bool give_spare_room(HeldTensor *tensor) {
    return give_room(&tensor->spare, tensor->held.needed, false);
}

bool start_tensor(HeldTensor *tensor, const StateLayout *layout, int64_t capacity) {
    size_t bytes = find_strides(layout, tensor->shape, capacity).total;
    if (!give_room(&tensor->held, bytes, false))
        return false;
    if (layout->length_axis == ABSENT)
        memset(tensor->held.data, 0, bytes);
    tensor->layout = *layout;
    tensor->capacity = capacity;
    return true;
}
