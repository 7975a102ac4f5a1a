// Compiled code gives a sequence of run-time length as two tensors, its data and its table. The
// caller sees the tensors "y_0", "y_1", ... as for any other, and each points into those two.
#include "driver/library/run_state.h"

#include "ir/base/limits.h"

#include <stdio.h>
#include <string.h>

static int64_t count_items(const fusec_port *table, bool has_run) {
    return has_run ? table->shape[0] : 0;
}

static size_t name_room(const char *sequence) {
    return strlen(sequence) + sizeof "_2147483647";
}

static fusec_port item_port(const fusec_port *data, const fusec_port *table, int number) {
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
    return port;
}

bool show_outputs(RunState *state, MemoryBlock *room, bool has_run) {
    const SignaturePorts *outputs = &state->variant->signature->outputs;
    int64_t most = outputs->count;
    size_t name_bytes = 0;
    for (int i = 0; i < outputs->count; i++) {
        const char *sequence = outputs->items[i].sequence;
        int64_t count = sequence ? count_items(&state->outputs[i + 1], has_run) : 0;
        most += count;
        name_bytes += count ? (size_t)count * name_room(sequence) : 0;
    }
    state->shown_count = 0;
    if (most > INT32_MAX || !give_room(room, (size_t)most * sizeof(fusec_port) + name_bytes, false))
        return false;
    state->shown = room->data;
    char *name = (char *)(state->shown + most);
    for (int i = 0; i < outputs->count; i++) {
        const char *sequence = outputs->items[i].sequence;
        if (!sequence) {
            state->shown[state->shown_count++] = state->outputs[i];
            continue;
        }
        const fusec_port *data = &state->outputs[i], *table = &state->outputs[++i];
        for (int number = 0; number < count_items(table, has_run); number++) {
            fusec_port *port = &state->shown[state->shown_count++];
            *port = item_port(data, table, number);
            port->name = name;
            name += snprintf(name, name_room(sequence), "%s_%d", sequence, number) + 1;
        }
    }
    return true;
}
