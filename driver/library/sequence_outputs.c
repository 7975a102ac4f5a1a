// Compiled code gives a sequence of run-time length as two tensors, its data and its table. The
// caller sees the tensors "y_0", "y_1", ... as for any other, and each points into those two.
#include "driver/library/run_state.h"

#include "frontend/strings/block.h"
#include "ir/base/limits.h"

#include <stdio.h>
#include <string.h>

static int64_t count_items(const fusec_port *table, bool has_run) {
    return has_run ? table->shape[0] : 0;
}

static size_t name_room(const char *sequence) {
    return strlen(sequence) + sizeof "_2147483647";
}

// Strings are copied, as each item needs a block of its own: at most one more offset, and padding.
static size_t room_for_blocks(const fusec_port *data, int64_t count) {
    if (data->type != FUSEC_STRING || !count)
        return 0;
    return (data->bytes / sizeof(int64_t) + 2 * (size_t)count) * sizeof(int64_t);
}

static void copy_strings(fusec_port *item, const fusec_port *data, int64_t first, int64_t **room) {
    const int64_t *offsets = (const int64_t *)data->data + first;
    const char *bytes = (const char *)data->data + offsets_bytes(data->shape[0]);
    int64_t count = (int64_t)(item->bytes / sizeof *offsets), *block = *room;
    for (int64_t i = 0; i <= count; i++)
        block[i] = offsets[i] - offsets[0];
    memcpy(block + count + 1, bytes + offsets[0], (size_t)block[count]);
    item->data = block;
    item->bytes = block_bytes(block, count);
    *room += (item->bytes + sizeof *block - 1) / sizeof *block;
}

static fusec_port item_port(const fusec_port *data, const fusec_port *table, int number,
                            int64_t **blocks) {
    static const char *const no_names[MAX_RANK];
    const int64_t *row = (const int64_t *)table->data + number * table->shape[1];
    size_t element = (size_t)type_size((Type)data->type);
    fusec_port port = {.type = data->type,
                       .rank = (int)table->shape[1] - 1,
                       .shape = row + 1,
                       .dim_names = no_names,
                       .bytes = element};
    for (int axis = 0; axis < port.rank; axis++)
        port.bytes *= (size_t)port.shape[axis];
    port.data = port.bytes ? (const char *)data->data + (size_t)row[0] * element : table->data;
    if (data->type == FUSEC_STRING)
        copy_strings(&port, data, row[0], blocks);
    return port;
}

bool show_outputs(RunState *state, MemoryBlock *room, bool has_run) {
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    int64_t most = outputs->count;
    size_t name_bytes = 0, string_bytes = 0;
    for (int i = 0; i < outputs->count; i++) {
        const char *sequence = outputs->items[i].sequence;
        int64_t count = sequence ? count_items(&state->outputs[i + 1], has_run) : 0;
        most += count;
        string_bytes += room_for_blocks(&state->outputs[i], count);
        name_bytes += count ? (size_t)count * name_room(sequence) : 0;
    }
    state->shown_count = 0;
    if (most > INT32_MAX ||
        !give_room(room, (size_t)most * sizeof(fusec_port) + string_bytes + name_bytes, false))
        return false;
    state->shown = room->data;
    int64_t *blocks = (int64_t *)(state->shown + most);
    char *name = (char *)blocks + string_bytes;
    for (int i = 0; i < outputs->count; i++) {
        const char *sequence = outputs->items[i].sequence;
        if (!sequence) {
            state->shown[state->shown_count++] = state->outputs[i];
            continue;
        }
        const fusec_port *data = &state->outputs[i], *table = &state->outputs[++i];
        for (int number = 0; number < count_items(table, has_run); number++) {
            fusec_port *port = &state->shown[state->shown_count++];
            *port = item_port(data, table, number, &blocks);
            port->name = name;
            name += snprintf(name, name_room(sequence), "%s_%d", sequence, number) + 1;
        }
    }
    return true;
}
