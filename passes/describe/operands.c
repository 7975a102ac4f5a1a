// Names the buffers of a call, and says what each holds and how that lies in memory.
#include "ir/graph/state.h"
#include "ir/loops/recipe.h"
#include "ir/print/print.h"
#include "passes/describe/describe.h"

#include <string.h>

static bool is_row_major(const Node *tensor) {
    int previous = -1;
    for (int position = 0; position < tensor->rank; position++) {
        int axis = axis_at(tensor, position);
        if (is_integer(tensor->shape[axis], 1))
            continue;
        if (axis < previous)
            return false;
        previous = axis;
    }
    return true;
}

// NULL if it is plainly row-major.
static const char *describe_order(Ctx *ctx, const Buffer *buffer) {
    const Node *tensor = buffer->tensor;
    if (buffer->has_split_bytes)
        return "its even bytes as i16, and then its odd ones";
    if (buffer->is_packed_copy || has_panels(tensor))
        return "packed in panels";
    Text text = {.ctx = ctx};
    for (int position = 0; position < tensor->rank && !is_row_major(tensor); position++)
        print(&text, "%s%d", position ? " " : "axes in memory ", axis_at(tensor, position));
    if (text.chars && tensor->rank > 2 && axis_at(tensor, tensor->rank - 1) == 1)
        print(&text, " (channels last)");
    return text.chars;
}

// From the model's own form to the stored one.
static void print_recipe(Text *text, const Recipe *recipe) {
    if (!recipe->source)
        return;
    print_recipe(text, recipe->source);
    const WindowTransform *transform = recipe->transform;
    if (transform)
        print(text, ", in Winograd's form (%d values for every %d)",
              (int)(transform->cells[0] * transform->cells[1]), TAPS * TAPS);
    else if (recipe->joining)
        print(text, ", %d-bit codes joined into words", (int)recipe->joining->bits);
    else if (recipe->shortened)
        print(text, ", shortened to %s with no loss", type_name(recipe->shortened));
    else
        print(text, ", packed in panels of %lld", (long long)recipe->gathering->width);
}

static const char *describe_buffer(Ctx *ctx, const Buffer *buffer) {
    const Node *tensor = buffer->tensor;
    if (!tensor)
        return format_string(ctx, "scratch of %s", type_name(buffer->type));
    Text text = {.ctx = ctx};
    if (tensor->group && tensor->nest->is_scratch)
        print(&text, "a block of rows of ");
    print(&text, "%s", describe_tensor(ctx, tensor->type, tensor->rank, tensor->shape));
    if (buffer->recipe)
        print_recipe(&text, buffer->recipe);
    else if (describe_order(ctx, buffer))
        print(&text, ", %s", describe_order(ctx, buffer));
    if (tensor->alias_of)
        print(&text, ", a word of codes at a time");
    return text.chars;
}

static bool is_a_name(const char *name) {
    return name && *name;
}

// What the model has no name for is called after its part in a method, the tensor that it is a copy
// of, or the node that needs it: "cells", "relu2 padded", "norm1 constant".
static const char *name_tensor(Ctx *ctx, const Node *tensor) {
    if (tensor->role)
        return tensor->role->noun;
    if (tensor->kind == NODE_CONST) {
        const char *user = tensor->origins.count ? tensor->origins.items[0]->name : NULL;
        return is_a_name(user) ? format_string(ctx, "%s constant", user) : "constant";
    }
    if (tensor->alias_of)
        return "words";
    Action action = action_of(ctx, tensor);
    Exprs loads = action.op ? loads_of(ctx, tensor) : (Exprs){0};
    FOR_EACH (Expr, read, loads)
        if (read->node->kind != NODE_CONST && is_a_name(read->node->name))
            return format_string(ctx, "%s %s", read->node->name, action.noun);
    return action.noun;
}

static const char *name_buffer(Ctx *ctx, const Buffer *buffer) {
    if (!buffer->tensor)
        return "scratch";
    const char *name = is_a_name(buffer->name) ? buffer->name : name_tensor(ctx, buffer->tensor);
    return buffer->is_packed_copy ? format_string(ctx, "%s packed", name) : name;
}

static void note_accesses(Ctx *ctx, const Schedule *schedule, const Map *operands) {
    Exprs accesses = nest_reads(ctx, schedule->nest, OP_READ);
    PUSH(ctx, accesses, schedule->nest->target);
    FOR_EACH (Expr, access, accesses) {
        CallOperand *operand = map_get(operands, access->buffer);
        if (operand)
            PUSH(ctx, operand->accesses, access);
    }
}

CallOperand *describe_buffers(Ctx *ctx, const KernelPlan *plan, const Function *function,
                              const Buffers *passed) {
    CallOperand *operands = NEW_ARRAY(ctx, CallOperand, passed->count);
    Map by_buffer = {0};
    FOR_EACH (Buffer, buffer, *passed) {
        const char *noun = function->buffers.items[buffer_at]->is_written ? "result"
                           : buffer->kind == BUFFER_CONSTANT              ? "weight"
                                                                          : "data";
        operands[buffer_at] =
            (CallOperand){name_buffer(ctx, buffer), noun, .text = describe_buffer(ctx, buffer)};
        map_put(ctx, &by_buffer, buffer, &operands[buffer_at]);
    }
    FOR_EACH (Schedule, schedule, plan->nests)
        note_accesses(ctx, schedule, &by_buffer);
    return operands;
}

// Of the largest tensor that is read, or else written, but for the constants. NULL if there is
// none.
static const char *order_of_largest(Ctx *ctx, const Function *function, const Buffers *passed,
                                    bool is_written) {
    const Buffer *largest = NULL;
    FOR_EACH (Buffer, buffer, *passed)
        if (buffer->tensor && !buffer->recipe &&
            function->buffers.items[buffer_at]->is_written == is_written &&
            (!largest || likely_count(buffer) > likely_count(largest)))
            largest = buffer;
    const char *order = largest ? describe_order(ctx, largest) : NULL;
    return largest && !order ? "row-major" : order;
}

const char *describe_layout(Ctx *ctx, const Function *function, const Buffers *passed) {
    const char *data = order_of_largest(ctx, function, passed, false);
    const char *result = order_of_largest(ctx, function, passed, true);
    if (data && result && strcmp(data, result) != 0)
        return format_string(ctx, "data: %s; result: %s", data, result);
    return result ? result : "row-major";
}

// The largest constant speaks for them all.
const char *describe_weights(Ctx *ctx, const Buffers *passed) {
    const Recipe *largest = NULL;
    FOR_EACH (Buffer, buffer, *passed)
        if (buffer->recipe && (!largest || recipe_bytes(buffer->recipe) > recipe_bytes(largest)))
            largest = buffer->recipe;
    if (!largest)
        return NULL;
    Text text = {.ctx = ctx};
    bool has_codes = false;
    for (const Recipe *step = largest; step; step = step->source)
        has_codes |= step->joining != NULL;
    print(&text, "%s", has_codes ? "" : type_name(largest->type));
    print_recipe(&text, largest);
    return text.chars + strspn(text.chars, ", ");
}
