// A signature as bytes. One walk serves both ways, so the two cannot disagree. It goes field by
// field, since pointers and padding would make equal signatures differ.
#include "driver/variants/signature.h"

#include "ir/base/text.h"

#include <string.h>

typedef struct {
    Ctx *ctx;
    Text *written;       // when writing
    const uint8_t *next; // when reading
} Passage;

static void pass_bytes(Passage *passage, void *bytes, size_t size) {
    if (passage->written) {
        print_bytes(passage->written, bytes, size);
        return;
    }
    memcpy(bytes, passage->next, size);
    passage->next += size;
}

#define PASS(field) pass_bytes(passage, &(field), sizeof(field))

// Heads a loop over the items, which it first makes when reading.
#define PASS_EACH(i, list)                                                                         \
    PASS((list).count);                                                                            \
    if (!passage->written)                                                                         \
        (list).items = allocate(passage->ctx, (size_t)(list).count, sizeof *(list).items);         \
    for (int i = 0; (i) < (list).count; (i)++)

static void pass_string(Passage *passage, const char **string) {
    size_t size = *string ? strlen(*string) + 1 : 0;
    PASS(size);
    if (size && !passage->written)
        *string = NEW_ARRAY(passage->ctx, char, size);
    if (size)
        pass_bytes(passage, (char *)*string, size);
}

static void pass_positions(Passage *passage, Positions *positions) {
    PASS_EACH (i, *positions)
        PASS(positions->items[i]);
}

static void pass_axis(Passage *passage, SignatureAxis *axis) {
    PASS(axis->size);
    PASS(axis->most);
    PASS(axis->dim);
    PASS(axis->needs_data);
    pass_string(passage, &axis->name);
}

static void pass_port(Passage *passage, SignaturePort *port) {
    pass_string(passage, &port->name);
    PASS(port->type);
    PASS(port->slot);
    pass_string(passage, &port->sequence);
    pass_axis(passage, &port->block);
    PASS_EACH (i, port->axes)
        pass_axis(passage, &port->axes.items[i]);
}

static void pass_state(Passage *passage, SignatureState *state) {
    pass_port(passage, &state->port);
    PASS(state->layout);
    PASS(state->is_in_place);
    PASS(state->new_length);
    PASS(state->capacity_dim);
}

static void pass_dim(Passage *passage, SignatureDim *dim) {
    PASS(dim->position);
    PASS(dim->range);
}

static void pass_calculation(Passage *passage, Calculation *calculation) {
    PASS(calculation->op);
    PASS(calculation->type);
    PASS(calculation->operand_type);
    PASS(calculation->count);
    PASS(calculation->operands);
    PASS(calculation->value);
    PASS(calculation->function);
}

static void pass_signature(Passage *passage, Signature *signature) {
    PASS_EACH (i, signature->inputs)
        pass_port(passage, &signature->inputs.items[i]);
    PASS_EACH (i, signature->outputs)
        pass_port(passage, &signature->outputs.items[i]);
    PASS(signature->takes_seed);
    PASS_EACH (i, signature->states)
        pass_state(passage, &signature->states.items[i]);
    PASS_EACH (i, signature->dims)
        pass_dim(passage, &signature->dims.items[i]);
    PASS(signature->given_dims);

    PASS_EACH (i, signature->calculations)
        pass_calculation(passage, &signature->calculations.items[i]);
    PASS(signature->before_run);
    pass_positions(passage, &signature->guards);
    pass_positions(passage, &signature->places);
    PASS(signature->workspace_size);
    PASS(signature->reserved_slots);

    PASS_EACH (i, signature->messages)
        pass_string(passage, &signature->messages.items[i]);
    pass_positions(passage, &signature->questions);
    PASS(signature->call_count);
    PASS(signature->constant_count);
    PASS(signature->weight_bytes);
    PASS(signature->live_bytes);
}

Bytes write_signature(Ctx *ctx, const Signature *signature) {
    Text text = {.ctx = ctx};
    pass_signature(&(Passage){ctx, &text, NULL}, (Signature *)signature);
    return (Bytes){(const uint8_t *)text.chars, text.length};
}

Signature *read_signature(Ctx *ctx, Bytes bytes) {
    Signature *signature = NEW(ctx, Signature);
    pass_signature(&(Passage){ctx, NULL, bytes.data}, signature);
    return signature;
}
