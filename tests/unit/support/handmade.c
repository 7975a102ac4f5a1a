// Keeps the books of a hand-made program: numbers, offsets and lists.
#include "tests/unit/support/handmade.h"

#include "codegen/llvm/jit.h"

#include "ir/base/text.h"

enum { MOST_PARAMETERS = 64 };

Program *handmade_program(Ctx *ctx, const char *target) {
    Program *program = NEW(ctx, Program);
    *program = (Program){.name = "handmade", .target = find_target(target), .threads = 1};
    return program;
}

static int64_t take_room(int64_t *used, const Buffer *buffer) {
    int64_t offset = *used, bytes = buffer->count * type_size(buffer->type);
    *used += (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    return offset;
}

Buffer *handmade_buffer(Ctx *ctx, Program *program, BufferKind kind, const char *name, Type type,
                        Expr *extent) {
    Buffer *buffer = NEW(ctx, Buffer);
    *buffer = (Buffer){.kind = kind, .type = type, .count = extent->range.hi, .name = name};
    Argument *argument = NEW(ctx, Argument);
    *argument = (Argument){name, type, 1, COPY_ARRAY(ctx, Expr *, &extent, 1), .buffer = buffer};
    if (kind == BUFFER_INPUT) {
        buffer->index = program->inputs.count;
        PUSH(ctx, program->inputs, argument);
    } else if (kind == BUFFER_OUTPUT) {
        buffer->index = program->outputs.count;
        PUSH(ctx, program->outputs, argument);
    } else if (kind == BUFFER_CONSTANT) {
        buffer->index = program->constants.count;
        buffer->offset = take_room(&program->weight_bytes, buffer);
        PUSH(ctx, program->constants, buffer);
    } else {
        buffer->offset = take_room(&program->workspace_bytes, buffer);
        PUSH(ctx, program->temporaries, buffer);
    }
    return buffer;
}

Stmt *handmade_call(Ctx *ctx, Program *program, Block *block, const char *label) {
    Stmt *call = add_statement(ctx, block, STMT_CALL, NULL, NULL);
    call->label = label;
    call->buffers = NEW_ARRAY(ctx, Buffer *, MOST_PARAMETERS);
    call->arguments = NEW_ARRAY(ctx, Expr *, MOST_PARAMETERS);
    call->callee = NEW(ctx, Function);
    call->callee->name = format_string(ctx, "kernel_%d", program->kernels.count);
    call->callee->parts = 1;
    PUSH(ctx, program->kernels, call->callee);
    program->call_count++;
    return call;
}

Buffer *pass_buffer(Ctx *ctx, Stmt *call, Buffer *buffer) {
    Buffers *parameters = &call->callee->buffers;
    for (int i = 0; i < parameters->count; i++)
        if (call->buffers[i] == buffer)
            return parameters->items[i];
    Buffer *parameter = NEW(ctx, Buffer);
    *parameter = (Buffer){.kind = BUFFER_PARAMETER, .type = buffer->type, .name = buffer->name};
    parameter->index = parameters->count;
    parameter->is_written = buffer->kind == BUFFER_OUTPUT || buffer->kind == BUFFER_WORKSPACE;
    call->buffers[parameter->index] = buffer;
    PUSH(ctx, *parameters, parameter);
    return parameter;
}

Expr *pass_scalar(Ctx *ctx, Stmt *call, Expr *value) {
    Expr *parameter = new_symbol(ctx, "n", value->range);
    call->arguments[call->callee->scalars.count] = value;
    PUSH(ctx, call->callee->scalars, parameter);
    return parameter;
}

Expr *whole_vector(Ctx *ctx, Buffer *buffer, Expr *offset, int lanes) {
    return read_lanes(ctx, buffer, offset, 1, integer(ctx, lanes), lanes);
}

void handmade_check(Ctx *ctx, Program *program, Block *block, Expr *condition,
                    const char *message) {
    PUSH(ctx, program->messages, message);
    add_statement(ctx, block, STMT_CHECK, NULL, condition)->status = program->messages.count;
    block->items[block->count - 1]->message = message;
}

EntryPoint build_with_jit(Ctx *ctx, const Program *program, bool profile) {
    return load_llvm_object(ctx, compile_with_llvm(ctx, program, profile));
}
