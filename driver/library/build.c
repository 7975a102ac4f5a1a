// The public library: building a model node by node. Only the form of a call is checked here; ops,
// types and shapes are checked when the model is compiled, as a file's are.
#include "driver/library/library.h"

#include "ir/base/limits.h"

#include <string.h>

_Static_assert((int)FUSEC_ATTRIBUTE_TENSOR == (int)ATTRIBUTE_TENSOR, "the kinds are the model's");

static void start_model(Ctx *ctx, fusec_model *handle, void *argument) {
    (void)argument;
    Model *model = NEW(ctx, Model);
    model->path = "<model>";
    model->graph = NEW(ctx, ModelGraph);
    model->graph->name = "model";
    handle->shared->source.model = model;
    handle->shared->is_built = true;
}

typedef struct {
    ModelTask add;
    const void *argument;
} Addition;

static void add_as_asked(Ctx *ctx, fusec_model *model, void *argument) {
    const Addition *addition = argument;
    blame_caller(ctx, true);
    addition->add(ctx, model, (void *)addition->argument);
}

static fusec_status extend(fusec_model *model, ModelTask work, const void *argument) {
    if (!model || !argument)
        return refuse(model, FUSEC_BAD_CALL, "an argument is a null pointer");
    if (!model->shared->source.model && load_with(model, start_model, NULL) != FUSEC_OK)
        return FUSEC_FAILED;
    if (!model->shared->is_built)
        return refuse(model, FUSEC_BAD_CALL, "a model that was loaded cannot be added to");
    return change(model, model->shared->model_ctx, add_as_asked, &(Addition){work, argument});
}

static ModelGraph *graph_of(const fusec_model *model) {
    return model->shared->source.model->graph;
}

static const char *copy_name(Ctx *ctx, const char *name) {
    if (!name)
        fail(ctx, "a name is a null pointer");
    return copy_string(ctx, name, strlen(name));
}

static void check_list(Ctx *ctx, const void *items, int count) {
    if (count < 0 || (count && !items))
        fail(ctx, "a list is a null pointer or has a negative count");
}

static Names copy_names(Ctx *ctx, const char *const *names, int count) {
    Names copy = {0};
    check_list(ctx, names, count);
    for (int i = 0; i < count; i++)
        PUSH(ctx, copy, copy_name(ctx, names[i]));
    return copy;
}

static void append_model_input(Ctx *ctx, fusec_model *model, void *argument) {
    const fusec_port *port = argument;
    ModelInput *input = NEW(ctx, ModelInput);
    input->name = copy_name(ctx, port->name);
    enter_place(ctx, input->name);
    input->type = check_type(ctx, port->type);
    check_list(ctx, port->shape, port->rank);
    if (port->rank > MAX_RANK)
        fail(ctx, "rank %d is past the limit of %d", port->rank, MAX_RANK);
    input->rank = port->rank;
    input->shape = NEW_ARRAY(ctx, ModelDim, port->rank);
    for (int axis = 0; axis < port->rank; axis++) {
        bool is_open = port->shape[axis] < 0;
        input->shape[axis].size = is_open ? -1 : port->shape[axis];
        if (is_open && port->dim_names && port->dim_names[axis])
            input->shape[axis].name = copy_name(ctx, port->dim_names[axis]);
    }
    PUSH(ctx, graph_of(model)->inputs, input);
}

fusec_status fusec_add_input(fusec_model *model, const char *name, fusec_type type, int rank,
                             const int64_t *shape, const char *const *dim_names) {
    fusec_port port = {
        .name = name, .type = type, .rank = rank, .shape = shape, .dim_names = dim_names};
    return extend(model, append_model_input, &port);
}

static void add_constant(Ctx *ctx, fusec_model *model, void *argument) {
    const fusec_tensor *tensor = argument;
    ModelConstant *constant = NEW(ctx, ModelConstant);
    constant->name = copy_name(ctx, tensor->name);
    enter_place(ctx, constant->name);
    constant->array = copy_array(ctx, check_tensor(ctx, tensor));
    PUSH(ctx, graph_of(model)->constants, constant);
}

fusec_status fusec_add_constant(fusec_model *model, const fusec_tensor *constant) {
    return extend(model, add_constant, constant);
}

static Attribute *copy_attribute(Ctx *ctx, const fusec_attribute *from) {
    Attribute *to = NEW(ctx, Attribute);
    *to = (Attribute){.name = copy_name(ctx, from->name),
                      .kind = (AttributeKind)from->kind,
                      .count = from->count};
    check_list(ctx, from->values, from->count);
    if (from->count != 1 && (to->kind < ATTRIBUTE_INTS || to->kind > ATTRIBUTE_STRINGS))
        fail(ctx, "attribute '%s' is not a list, so its count must be 1", to->name);
    if (to->kind == ATTRIBUTE_INT || to->kind == ATTRIBUTE_INTS)
        to->ints = COPY_ARRAY(ctx, int64_t, from->values, from->count);
    else if (to->kind == ATTRIBUTE_FLOAT || to->kind == ATTRIBUTE_FLOATS)
        to->floats = COPY_ARRAY(ctx, double, from->values, from->count);
    else if (to->kind == ATTRIBUTE_STRING || to->kind == ATTRIBUTE_STRINGS)
        to->strings = copy_names(ctx, from->values, from->count).items;
    else if (to->kind == ATTRIBUTE_TENSOR)
        to->tensor = copy_array(ctx, check_tensor(ctx, from->values));
    else
        fail(ctx, "attribute '%s' is of no known kind", to->name);
    return to;
}

static void add_node(Ctx *ctx, fusec_model *model, void *argument) {
    const fusec_node *from = argument;
    const char *op = copy_name(ctx, from->op), *dot = strrchr(op, '.');
    enter_place(ctx, op);
    if (!dot || from->version < 0)
        fail(ctx, "expected an op such as onnx.Add, and a version of 0 or more");
    ModelNode *node = NEW(ctx, ModelNode);
    node->name = "";
    node->dialect = copy_string(ctx, op, (size_t)(dot - op));
    node->op = dot + 1;
    node->version = from->version;
    node->inputs = copy_names(ctx, from->inputs, from->input_count);
    node->outputs = copy_names(ctx, from->outputs, from->output_count);
    check_list(ctx, from->attributes, from->attribute_count);
    for (int i = 0; i < from->attribute_count; i++)
        PUSH(ctx, node->attributes, copy_attribute(ctx, &from->attributes[i]));
    PUSH(ctx, graph_of(model)->nodes, node);
}

fusec_status fusec_add_node(fusec_model *model, const fusec_node *node) {
    return extend(model, add_node, node);
}

static void append_model_output(Ctx *ctx, fusec_model *model, void *name) {
    PUSH(ctx, graph_of(model)->outputs, copy_name(ctx, name));
}

fusec_status fusec_add_output(fusec_model *model, const char *name) {
    return extend(model, append_model_output, name);
}
