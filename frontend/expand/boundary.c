// The inputs and outputs of a model: joins what its file declares with what the user gives.
#include "frontend/expand/input_sizes.h"

#include "frontend/strings/strings.h"

#include <string.h>

const char *sequence_item_name(Ctx *ctx, const char *name, int number) {
    return format_string(ctx, "%s_%d", name, number);
}

typedef struct {
    Interpreter *in;
    InputTensors inputs;
} Boundary;

static void note_input(Boundary *boundary, const ModelInput *declared, const char *name) {
    Ctx *ctx = boundary->in->ctx;
    const InputSetting *setting = find_input_setting(boundary->in->options, name);
    InputTensor input = {name, declared, setting, declared->type, declared->rank, NULL};
    if (setting && setting->array.type && input.type && setting->array.type != input.type)
        fail(ctx, "the input %s is %s, but was given as %s", quote_string(ctx, name),
             type_name(input.type), type_name(setting->array.type));
    if (setting && input.rank >= 0 && setting->array.rank >= 0 && setting->array.rank != input.rank)
        fail(ctx, "the input %s has %d axes, but was given %d", quote_string(ctx, name), input.rank,
             setting->array.rank);
    if (setting && !input.type)
        input.type = setting->array.type ? setting->array.type : declared->default_type;
    if (setting && input.rank < 0)
        input.rank = setting->array.rank;
    if (!input.type || input.rank < 0)
        fail(ctx, "the input %s has no %s; add --shape %s=%s1x2x3", quote_string(ctx, name),
             input.type ? "shape" : "type", name, input.type ? "" : "f32:");
    if (input.rank >= MAX_RANK)
        fail(ctx, "the input %s must have fewer than %d axes", quote_string(ctx, name), MAX_RANK);
    input.shape = NEW_ARRAY(ctx, Expr *, input.rank);
    PUSH(ctx, boundary->inputs, COPY_ARRAY(ctx, InputTensor, &input, 1));
}

static void note_inputs(Boundary *boundary, const ModelInput *declared) {
    const ExpandOptions *options = boundary->in->options;
    if (!declared->is_sequence) {
        if (!declared->is_optional || find_input_setting(options, declared->name))
            note_input(boundary, declared, declared->name);
        return;
    }
    if (!options->inputs.count && !options->is_general && !declared->is_optional)
        fail(boundary->in->ctx,
             "the input %s is a sequence; add --shape %s=1x2x3 and so on, for each of its tensors",
             quote_string(boundary->in->ctx, declared->name),
             sequence_item_name(boundary->in->ctx, declared->name, 0));
    for (int number = 0;; number++) {
        const char *name = sequence_item_name(boundary->in->ctx, declared->name, number);
        if (!find_input_setting(options, name))
            break;
        note_input(boundary, declared, name);
    }
}

static Value add_input_tensor(Interpreter *in, const InputTensor *input) {
    check_element_count(in, (Exprs){input->shape, input->rank, input->rank});
    if (input->setting && input->setting->is_bound) {
        Array array = input->setting->array;
        array.type = input->type;
        return array_value(in, &array);
    }
    if (input->type == TYPE_STRING)
        return add_string_input(in, input->name, (Exprs){input->shape, input->rank, input->rank});
    return tensor_value(input->type,
                        add_input(in->graph, input->name, input->type, input->rank, input->shape));
}

void bind_model_inputs(Interpreter *in, Scope *scope, Scope *dims) {
    Boundary boundary = {.in = in};
    FOR_EACH (ModelInput, declared, in->model->graph->inputs)
        note_inputs(&boundary, declared);
    FOR_EACH (InputSetting, setting, in->options->inputs) {
        bool is_used = false;
        FOR_EACH (InputTensor, input, boundary.inputs)
            is_used |= strcmp(input->name, setting->name) == 0;
        if (!is_used)
            fail(in->ctx, "the model has no input called %s", quote_string(in->ctx, setting->name));
    }
    find_input_shapes(in, &boundary.inputs, dims);
    int next = 0;
    FOR_EACH (ModelInput, declared, in->model->graph->inputs) {
        Values tensors = {0};
        while (next < boundary.inputs.count && boundary.inputs.items[next]->declared == declared)
            PUSH(in->ctx, tensors, add_input_tensor(in, boundary.inputs.items[next++]));
        Value value = tensors.count ? tensors.items[0] : none_value();
        if (declared->is_sequence && (tensors.count || !declared->is_optional))
            value = gathered(VALUE_SEQUENCE, tensors);
        bind_name(in, scope, declared->name, value);
    }
}

static void note_name(Map *seen, Text *list, const char *name) {
    if (!map_get_name(seen, name))
        print(list, "%s%s", list->length ? ", " : "", name);
    map_put_name(list->ctx, seen, name, seen);
}

// Any value may lend its name to a size that comes from data, though other inputs may fold it away.
void check_dim_names(Interpreter *in) {
    Map known = {0};
    Text open = {.ctx = in->ctx};
    FOR_EACH (ModelInput, declared, in->model->graph->inputs) {
        InputTensor input = {.name = declared->name, .declared = declared};
        for (int axis = 0; axis < declared->rank; axis++)
            if (declared->shape[axis].size < 0)
                note_name(&known, &open, declared_dim(in->ctx, &input, axis).name);
    }
    FOR_EACH (DimSetting, setting, in->options->dims) {
        bool is_known =
            map_get_name(&known, setting->name) || map_get_name(&in->symbol_names, setting->name);
        FOR_EACH (Port, value, in->graph->values)
            is_known |= strcmp(value->name, setting->name) == 0;
        if (!is_known)
            fail(in->ctx, "--dim: the model has no dimension called %s; its inputs leave %s open",
                 quote_string(in->ctx, setting->name), open.length ? open.chars : "none");
    }
}

const Names *needed_outputs(Interpreter *in) {
    if (!in->options->outputs.count)
        return &in->model->graph->outputs;
    Names *names = NEW(in->ctx, Names);
    FOR_EACH (const char, name, in->options->outputs)
        PUSH(in->ctx, *names, name);
    FOR_EACH (StatePair, pair, in->state_pairs)
        PUSH(in->ctx, *names, pair->output);
    return names;
}

void add_model_output(Interpreter *in, const char *name, Value value) {
    if (value.is_packed) {
        const Ports *outputs = &in->graph->outputs;
        add_model_output(in, format_string(in->ctx, "%s_data", name), value.items[PACKED_DATA]);
        outputs->items[outputs->count - 1]->sequence = name;
        add_model_output(in, format_string(in->ctx, "%s_table", name), value.items[PACKED_TABLE]);
    } else if (value.kind == VALUE_SEQUENCE) {
        for (int i = 0; i < value.count; i++)
            add_model_output(in, sequence_item_name(in->ctx, name, i), value.items[i]);
    } else if (value.kind != VALUE_NONE) {
        value = as_tensor(in, value, TYPE_NONE);
        if (value.type == TYPE_STRING)
            add_string_output(in, name, value);
        else
            add_output(in->graph, name, value.type, value.node);
    }
}
