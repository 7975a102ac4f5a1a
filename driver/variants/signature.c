#include "driver/variants/signature.h"

#include "ir/base/text.h"
#include "ir/expr/bounds.h"

typedef struct {
    Ctx *home;
    const Program *program;
    Calculator calculator;
} Describer;

static const char *kept(const Describer *describer, const char *text) {
    return format_string(describer->home, "%s", text);
}

// The sizes that need data are left for later.
static SignatureAxis describe_axis(Describer *describer, Expr *size) {
    Calculator *calculator = &describer->calculator;
    const Program *program = describer->program;
    Expr *most = bound_before_run(calculator->ctx, size);
    return (SignatureAxis){.size = size->needs_data ? ABSENT : add_formula(calculator, size),
                           .most = most ? add_formula(calculator, most) : ABSENT,
                           .dim = position_in(program->dims.items, program->given_dims, size),
                           .needs_data = size->needs_data,
                           .name = size->op == OP_VAR ? kept(describer, size->var->name) : NULL};
}

static SignaturePort describe_port(Describer *describer, const Argument *argument) {
    SignaturePort port = {kept(describer, argument->name), argument->type,
                          .slot = argument->buffer->is_reserved ? argument->buffer->slot : ABSENT};
    port.sequence = argument->sequence ? kept(describer, argument->sequence) : NULL;
    for (int i = 0; i < argument->rank; i++)
        PUSH(describer->home, port.axes, describe_axis(describer, argument->shape[i]));
    if (argument->type == TYPE_STRING)
        port.block = describe_axis(describer, argument->buffer->size);
    return port;
}

static SignatureState describe_state(Describer *describer, const KeptTensor *kept) {
    const Program *program = describer->program;
    const Argument *before = kept->before;
    SignatureState state = {
        describe_port(describer, before),
        {type_size(before->type), before->rank, kept->length_axis, kept->panel_axis, {0}},
        .is_in_place = kept->is_in_place};
    for (int position = 0; position < before->rank; position++)
        state.layout.order[position] = kept->order ? kept->order[position] : position;
    if (kept->length) {
        state.new_length = add_formula(&describer->calculator, kept->new_length);
        state.capacity_dim = position_in(program->dims.items, program->given_dims, kept->capacity);
    }
    return state;
}

static Positions add_formulas(Describer *describer, const Exprs *formulas) {
    Positions positions = {0};
    FOR_EACH (Expr, formula, *formulas)
        PUSH(describer->home, positions, add_formula(&describer->calculator, formula));
    return positions;
}

static void describe_dims(Describer *describer, Signature *signature, int first, int end) {
    for (int i = first; i < end; i++) {
        Expr *dim = describer->program->dims.items[i];
        bool is_derived = dim->var->is_given && dim->var->definition;
        int position = is_derived ? ABSENT : add_formula(&describer->calculator, dim);
        PUSH(describer->home, signature->dims, ((SignatureDim){position, dim->range}));
    }
}

static void describe_before_run(Describer *describer, Signature *signature) {
    const Program *program = describer->program;
    Calculator *calculator = &describer->calculator;
    describe_dims(describer, signature, 0, program->given_dims);
    for (int i = 0; i < program->inputs.count - program->takes_seed; i++)
        PUSH(describer->home, signature->inputs,
             describe_port(describer, program->inputs.items[i]));
    FOR_EACH (Argument, output, program->outputs)
        PUSH(describer->home, signature->outputs, describe_port(describer, output));
    FOR_EACH (KeptTensor, state, program->states)
        PUSH(describer->home, signature->states, describe_state(describer, state));
    signature->guards = add_formulas(describer, &program->guards);
    signature->places = add_formulas(describer, &program->places);
    signature->workspace_size = add_formula(
        calculator, program->workspace_size ? program->workspace_size
                                            : integer(calculator->ctx, program->workspace_bytes));
    signature->before_run = calculator->calculations.count;
}

Signature *signature_of(Ctx *ctx, Ctx *home, const Program *program) {
    Describer describer = {home, program, {.ctx = ctx}};
    Signature *signature = NEW(home, Signature);
    *signature = (Signature){.takes_seed = program->takes_seed,
                             .given_dims = program->given_dims,
                             .reserved_slots = program->reserved_slots,
                             .call_count = program->call_count,
                             .constant_count = program->constants.count,
                             .weight_bytes = program->weight_bytes,
                             .live_bytes = program->live_bytes};
    describe_before_run(&describer, signature);
    describe_dims(&describer, signature, program->given_dims, program->dims.count);
    for (int i = 0; i < signature->outputs.count; i++) {
        const Argument *output = program->outputs.items[i];
        SignaturePort *port = &signature->outputs.items[i];
        for (int axis = 0; axis < port->axes.count; axis++)
            port->axes.items[axis].size = add_formula(&describer.calculator, output->shape[axis]);
        if (output->type == TYPE_STRING)
            port->block.size = add_formula(&describer.calculator, output->buffer->size);
    }
    for (int i = 0; i < describer.calculator.calculations.count; i++)
        PUSH(home, signature->calculations, describer.calculator.calculations.items[i]);
    FOR_EACH (const char, message, program->messages) {
        PUSH(home, signature->messages, kept(&describer, message));
        PUSH(home, signature->questions, program->questions.items[message_at]);
    }
    return signature;
}

bool fits_dims(const Signature *signature, const int64_t *dims, Scalar *values) {
    for (int i = 0; i < signature->given_dims; i++) {
        SignatureDim dim = signature->dims.items[i];
        if (dims[i] < dim.range.lo || dims[i] > dim.range.hi)
            return false;
        values[dim.position].i = dims[i];
    }
    if (!run_calculations(&signature->calculations, 0, signature->before_run, values))
        return false;
    for (int i = 0; i < signature->guards.count; i++)
        if (!values[signature->guards.items[i]].i)
            return false;
    return true;
}

void finish_sizes(const Signature *signature, const int64_t *dims, Scalar *values) {
    for (int i = signature->given_dims; i < signature->dims.count; i++)
        if (signature->dims.items[i].position != ABSENT)
            values[signature->dims.items[i].position].i = dims[i];
    run_calculations(&signature->calculations, signature->before_run, signature->calculations.count,
                     values);
}
