// The memory of a stream's state. It is one block, so that huge pages can hold it: with small ones,
// attention takes a quarter longer.
#include "driver/library/stream.h"

#include "ir/graph/state.h"

#include <stdlib.h>
#include <string.h>

// In bytes. Along the panels' axis, a stride is from one panel to the next.
typedef struct {
    size_t strides[MAX_RANK], total;
    const StateLayout *layout;
} Strides;

static Strides find_strides(const Arrangement *arrangement, const int64_t *shape) {
    const StateLayout *layout = &arrangement->layout;
    Strides result = {.total = (size_t)layout->element_bytes, .layout = layout};
    result.total *= layout->panel_axis == ABSENT ? 1 : STATE_PANEL;
    for (int position = layout->rank - 1; position >= 0; position--) {
        int axis = layout->order[position];
        int64_t extent = axis == layout->length_axis ? arrangement->capacity : shape[axis];
        if (axis == layout->panel_axis)
            extent = (extent + STATE_PANEL - 1) / STATE_PANEL;
        result.strides[axis] = result.total;
        if (__builtin_mul_overflow(result.total, (size_t)extent, &result.total) ||
            result.total > MAX_TENSOR_BYTES)
            result.total = MAX_TENSOR_BYTES; // for which there is no memory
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

static size_t bytes_of_rows(const Strides *strides, int64_t rows) {
    const StateLayout *layout = strides->layout;
    int64_t width = layout->length_axis == layout->panel_axis ? STATE_PANEL : 1;
    return strides->strides[layout->length_axis] * (size_t)((rows + width - 1) / width);
}

static bool has_same_layout(const HeldTensor *tensor) {
    return memcmp(&tensor->now.layout, &tensor->wanted.layout, sizeof(StateLayout)) == 0;
}

// Where only the capacity changes, each stretch of rows just moves apart from the next.
static void move_tensor(const HeldTensor *tensor, char *to) {
    Move move = {find_strides(&tensor->now, tensor->shape),
                 find_strides(&tensor->wanted, tensor->shape), tensor->shape};
    int axis = tensor->now.layout.length_axis;
    if (!has_same_layout(tensor) || axis == ABSENT) {
        move_elements(&move, 0, tensor->held, to);
        return;
    }
    size_t used = bytes_of_rows(&move.from, tensor->shape[axis]);
    size_t old = bytes_of_rows(&move.from, tensor->now.capacity);
    for (size_t i = 0; used && i < move.from.total / old; i++)
        memcpy(to + i * bytes_of_rows(&move.to, tensor->wanted.capacity), tensor->held + i * old,
               used);
}

static size_t copies_of(const Arrangement *arrangement) {
    return arrangement->is_in_place ? 1 : 2;
}

static bool move_to_new_memory(Stream *stream, size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, bytes < HUGE_PAGE ? DATA_ALIGNMENT : HUGE_PAGE, bytes + 1) != 0)
        return false;
    prefer_huge_pages(memory, bytes);
    char *next = stream->first_rows ? memset(memory, 0, bytes) : memory;
    for (int i = 0; i < stream->count; i++) {
        HeldTensor *tensor = &stream->tensors[i];
        if (stream->has_run)
            move_tensor(tensor, next);
        tensor->now = tensor->wanted;
        tensor->held = next;
        next += copies_of(&tensor->now) * tensor->now.bytes;
        tensor->spare = next - tensor->now.bytes;
    }
    free(stream->memory);
    stream->memory = memory;
    return true;
}

bool arrange_state(Stream *stream) {
    bool is_as_wanted = stream->memory != NULL;
    size_t total = 0;
    for (int i = 0; i < stream->count; i++) {
        HeldTensor *tensor = &stream->tensors[i];
        Arrangement *now = &tensor->now, *wanted = &tensor->wanted;
        wanted->bytes = find_strides(wanted, tensor->shape).total;
        wanted->bytes += -wanted->bytes % DATA_ALIGNMENT;
        total += copies_of(wanted) * wanted->bytes;
        is_as_wanted &= has_same_layout(tensor) && now->capacity == wanted->capacity &&
                        now->is_in_place == wanted->is_in_place && now->bytes == wanted->bytes;
    }
    if (!is_as_wanted && (total >= MAX_TENSOR_BYTES || !move_to_new_memory(stream, total)))
        return false;
    for (int i = 0; !stream->has_run && i < stream->count; i++)
        if (stream->tensors[i].now.layout.length_axis == ABSENT)
            memset(stream->tensors[i].held, 0, stream->tensors[i].now.bytes);
    return true;
}
