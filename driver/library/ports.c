// Declares a model's inputs and outputs, and explains why a call does not fit them.
#include "driver/library/ports.h"

#include "frontend/strings/block.h"

#include <inttypes.h>
#include <string.h>

_Static_assert((int)FUSEC_F16 == (int)TYPE_F16 && (int)FUSEC_STRING == TYPE_COUNT - 1,
               "the public types are the IR's");

static const fusec_labels *declare_labels(Ctx *ctx, const Attribute *keys) {
    if (!keys)
        return NULL;
    fusec_labels labels = {keys->count, keys->ints, keys->strings};
    return COPY_ARRAY(ctx, fusec_labels, &labels, 1);
}

// `setting`, from --shape, may be NULL.
static fusec_port *declare_port(Ctx *ctx, const ModelInput *value, const ExpandOptions *options,
                                const InputSetting *setting, bool is_input) {
    int rank = setting ? setting->array.rank : value->rank;
    int64_t *shape = NEW_ARRAY(ctx, int64_t, rank + 1);
    const char **names = NEW_ARRAY(ctx, const char *, rank + 1);
    for (int axis = 0; axis < rank; axis++) {
        ModelDim dim = rank == value->rank ? value->shape[axis] : (ModelDim){-1, NULL};
        if (dim.size < 0 && !dim.name && is_input)
            dim.name = format_string(ctx, "%s_%d", value->name, axis);
        const DimSetting *given = dim.name ? find_dim_setting(options, dim.name) : NULL;
        if (given)
            dim.size = given->range.lo == given->range.hi ? given->range.lo : -1;
        else if (setting && setting->array.shape[axis] >= 0)
            dim.size = setting->array.shape[axis];
        shape[axis] = dim.size;
        names[axis] = dim.name;
    }
    Type type = setting && setting->array.type ? setting->array.type : value->type;
    if (setting && !type)
        type = value->default_type;
    fusec_port *port = NEW(ctx, fusec_port);
    *port = (fusec_port){.name = value->name,
                         .type = (fusec_type)type,
                         .rank = rank,
                         .shape = shape,
                         .dim_names = names,
                         .is_sequence = value->is_sequence,
                         .is_optional = value->is_optional,
                         .labels = declare_labels(ctx, value->labels)};
    return port;
}

PortList declare_inputs(Ctx *ctx, const Source *source) {
    const ExpandOptions *options = &source->settings.expand;
    PortList ports = {0};
    FOR_EACH (ModelInput, input, source->model->graph->inputs) {
        const InputSetting *setting = find_input_setting(options, input->name);
        if (!setting || !setting->is_bound)
            PUSH(ctx, ports, declare_port(ctx, input, options, setting, true));
    }
    return ports;
}

PortList declare_defaulted(Ctx *ctx, const Source *source) {
    PortList ports = {0};
    FOR_EACH (ModelInput, input, source->model->defaulted)
        PUSH(ctx, ports, declare_port(ctx, input, &source->settings.expand, NULL, true));
    return ports;
}

PortList declare_outputs(Ctx *ctx, const Source *source) {
    const ExpandOptions *options = &source->settings.expand;
    const ModelGraph *graph = source->model->graph;
    const Names *names = options->outputs.count ? &options->outputs : &graph->outputs;
    Map declared = {0};
    FOR_EACH (ModelInput, output, graph->declared_outputs)
        map_put_name(ctx, &declared, output->name, output);
    PortList ports = {0};
    FOR_EACH (const char, name, *names) {
        const ModelInput *output = map_get_name(&declared, name);
        ModelInput unknown = {.name = name, .rank = -1};
        PUSH(ctx, ports, declare_port(ctx, output ? output : &unknown, options, NULL, false));
    }
    return ports;
}

static const char *describe_sizes(Ctx *ctx, Type type, int rank, const int64_t *shape,
                                  const char *const *names) {
    Text text = {.ctx = ctx};
    print(&text, "%s[%s", type ? type_name(type) : "any", rank < 0 ? "..." : "");
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0 && names)
            print(&text, "%s%s", axis ? ", " : "", names[axis]);
        else
            print(&text, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    }
    print(&text, "]");
    return text.chars;
}

const char *describe_array(Ctx *ctx, const Array *array) {
    return describe_sizes(ctx, array->type, array->rank, array->shape, NULL);
}

Type check_type(Ctx *ctx, fusec_type type) {
    if (!fusec_type_name(type))
        fail(ctx, "there is no element type %d", (int)type);
    return (Type)type;
}

Array *check_tensor(Ctx *ctx, const fusec_tensor *tensor) {
    if (tensor->rank > 0 && !tensor->shape)
        fail(ctx, "its shape is a null pointer");
    Array *array = new_array(ctx, check_type(ctx, tensor->type), tensor->rank, tensor->shape);
    bool has_strings = array->type == TYPE_STRING;
    if (!has_strings && !array_bytes(array)) {
        array->data = NEW(ctx, Scalar);
        return array;
    }
    if (!tensor->data)
        fail(ctx, "its data is a null pointer");
    if (!has_strings && tensor->bytes < array_bytes(array))
        fail(ctx, "it has %zu bytes, but %s takes %zu", tensor->bytes, describe_array(ctx, array),
             array_bytes(array));
    if ((uintptr_t)tensor->data % (uintptr_t)type_size(storage_type(array->type)))
        fail(ctx, "its data is not aligned for %s", type_name(array->type));
    Bytes room = {tensor->data, tensor->bytes};
    if (has_strings && fault_of_block(room, array_count(array)))
        fail(ctx, "%s", fault_of_block(room, array_count(array)));
    array->data = tensor->data;
    return array;
}

static _Noreturn void fail_on_name(Ctx *ctx, const PortList *ports, const char *problem) {
    Text names = {.ctx = ctx};
    FOR_EACH (fusec_port, port, *ports)
        print(&names, "%s%s", names.length ? ", " : "", port->name);
    fail(ctx, "%s; the model takes %s", problem, names.length ? names.chars : "no input");
}

// The tensors of a sequence come in order, so `name` must be the one after those in `call`.
static bool continues_sequence(Ctx *ctx, const Call *call, const fusec_port *port,
                               const char *name) {
    int count = 0;
    FOR_EACH (CallInput, input, call->inputs)
        count += input->port == port;
    return strcmp(name, sequence_item_name(ctx, port->name, count)) == 0;
}

static const fusec_port *find_port(Ctx *ctx, const PortList *ports, const Call *call,
                                   const char *name) {
    if (!name && call->inputs.count >= ports->count)
        fail_on_name(ctx, ports, "there are too many inputs");
    name = name ? name : ports->items[call->inputs.count]->name;
    FOR_EACH (fusec_port, port, *ports) {
        if (strcmp(name, port->name) != 0)
            continue;
        if (port->is_sequence)
            fail(ctx, "input '%s' is a sequence: name its tensors %s and so on", name,
                 sequence_item_name(ctx, name, 0));
        return port;
    }
    FOR_EACH (fusec_port, port, *ports)
        if (port->is_sequence && continues_sequence(ctx, call, port, name))
            return port;
    fail_on_name(ctx, ports, format_string(ctx, "there is no input '%s'", name));
}

// A name is only a hint that two sizes are one, unless the user has given it bounds.
static void check_bounded_size(Ctx *ctx, const Source *source, Map *sizes, const char *name,
                               const int64_t *size) {
    require_declared_bounds(ctx, source->model, name, (Range){*size, *size});
    const DimSetting *given = find_dim_setting(&source->settings.expand, name);
    if (!given)
        return;
    if (*size < given->range.lo || *size > given->range.hi)
        fail(ctx, "%s is %" PRId64 ", outside its bounds of %" PRId64 "..%" PRId64, name, *size,
             given->range.lo, given->range.hi);
    const int64_t *before = map_get_name(sizes, name);
    if (before && *before != *size)
        fail(ctx,
             "%s is %" PRId64 " here, but %" PRId64
             " before; if they may differ, leave out --dim %s",
             name, *size, *before, name);
    map_put_name(ctx, sizes, name, (void *)size);
}

static bool fits_port(const Array *array, const fusec_port *port) {
    if ((port->type && (Type)port->type != array->type) ||
        (port->rank >= 0 && port->rank != array->rank))
        return false;
    for (int axis = 0; axis < port->rank; axis++)
        if (port->shape[axis] >= 0 && port->shape[axis] != array->shape[axis])
            return false;
    return true;
}

Call check_call(Ctx *ctx, const Source *source, const PortList *ports, const fusec_tensor *tensors,
                int count) {
    Call call = {.tensors = tensors};
    Map given = {0}, sizes = {0};
    for (int i = 0; i < count; i++) {
        const fusec_port *port = find_port(ctx, ports, &call, tensors[i].name);
        CallInput *input = NEW(ctx, CallInput);
        input->port = port;
        input->name = port->is_sequence ? tensors[i].name : port->name;
        enter_place(ctx, format_string(ctx, "input '%s'", input->name));
        if (map_get_name(&given, input->name))
            fail(ctx, "it is given twice");
        input->array = check_tensor(ctx, &tensors[i]);
        if (!fits_port(input->array, port))
            fail(ctx, "it is %s, but the model takes %s", describe_array(ctx, input->array),
                 describe_sizes(ctx, (Type)port->type, port->rank, port->shape, port->dim_names));
        for (int axis = 0; axis < port->rank && !port->is_sequence; axis++)
            if (port->shape[axis] < 0)
                check_bounded_size(ctx, source, &sizes, port->dim_names[axis],
                                   &input->array->shape[axis]);
        leave_place(ctx);
        map_put_name(ctx, &given, input->name, input);
        PUSH(ctx, call.inputs, input);
    }
    FOR_EACH (fusec_port, port, *ports)
        if (!port->is_sequence && !port->is_optional && !map_get_name(&given, port->name))
            fail_on_name(ctx, ports, format_string(ctx, "input '%s' is missing", port->name));
    return call;
}
