// Reads a Core ML model that holds an ML Program.
#include "frontend/readers/coreml_values.h"
#include "frontend/readers/readers.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Ctx *ctx;
    BlobFiles files;
    ModelGraph *graph; // of the block that is being read
    int depth;         // of that block
    Map strings;       // the constants that are strings, which become attributes
    Map states;        // the name of the value that each state holds by now
} CoremlReader;

static void read_block(CoremlReader *reader, const Coreml__Block *block);

static const Coreml__TensorType *tensor_type_of(const Coreml__Variable *variable) {
    const Coreml__Type *type = variable->type;
    if (type && type->state && type->state->wrapped)
        return type->state->wrapped->tensor;
    return type ? type->tensor : NULL;
}

static ModelInput *read_variable(Ctx *ctx, const Coreml__Variable *variable) {
    return declare_coreml_value(ctx, variable->name, tensor_type_of(variable));
}

static void define_constant(CoremlReader *reader, const char *name, const Coreml__Value *from) {
    const Coreml__Tensor *tensor = from->immediate ? from->immediate->tensor : NULL;
    if (tensor && tensor->strings && tensor->strings->n_values == 1)
        map_put_name(reader->ctx, &reader->strings, name, tensor->strings->values);
    else
        add_model_constant(reader->ctx, reader->graph, name,
                           read_coreml_array(reader->ctx, &reader->files, from));
}

static void read_const(CoremlReader *reader, const Coreml__Operation *from) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        if (strcmp(from->attributes[i]->name, "val") == 0 && from->attributes[i]->value) {
            define_constant(reader, from->outputs[0]->name, from->attributes[i]->value);
            return;
        }
    }
    fail(reader->ctx, "it has no value");
}

// Gives `node` one of the `count` values of a parameter. Several are the op's variadic one, so
// those go by position.
static void read_binding(CoremlReader *reader, ModelNode *node, const char *parameter,
                         const Coreml__Binding *binding, size_t count) {
    Ctx *ctx = reader->ctx;
    const char *name = binding->name;
    const Coreml__Value *value = binding->value;
    if (value && value->immediate && value->immediate->list) {
        PUSH(ctx, node->attributes, read_coreml_list(ctx, parameter, value->immediate->list));
        return;
    }
    if (value) { // Core ML's own names have no colon
        name = format_string(ctx, "%s:%s:%d", node->name, parameter, node->inputs.count);
        define_constant(reader, name, value);
    }
    const ProtobufCBinaryData *string = map_get_name(&reader->strings, name);
    if (string && strcmp(parameter, "elem_shape") == 0)
        fail(ctx, "a list whose items have open sizes is not supported");
    if (string) {
        PUSH(ctx, node->attributes, string_attribute(ctx, parameter, ATTRIBUTE_STRING, string, 1));
        return;
    }
    const char *held = map_get_name(&reader->states, name);
    PUSH(ctx, node->inputs, held ? held : name);
    PUSH(ctx, node->parameters, count == 1 ? parameter : NULL);
}

// An op has one variadic parameter, so further tuples, which are written in place, become lists.
static Attribute *read_tuple(CoremlReader *reader, const Coreml__Parameter *from) {
    Ctx *ctx = reader->ctx;
    size_t count = from->argument->n_bindings;
    int64_t *ints = NEW_ARRAY(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        const Coreml__Value *value = from->argument->bindings[i]->value;
        const Array *item = value ? read_coreml_array(ctx, &reader->files, value) : NULL;
        if (!item || array_count(item) != 1 || (item->type != TYPE_I32 && item->type != TYPE_BOOL))
            fail(ctx, "'%s' must be a tuple of constant integers", from->name);
        ints[i] = read_element(item->type, item->data, 0).i;
    }
    return int_attribute(ctx, from->name, ATTRIBUTE_INTS, ints, count);
}

static void read_parameter(CoremlReader *reader, const Coreml__Parameter *from, ModelNode *node) {
    if (strcmp(node->op, "reshape_like") == 0 && is_one_of(from->name, "begins ends end_masks")) {
        PUSH(reader->ctx, node->attributes, read_tuple(reader, from));
        return;
    }
    size_t count = from->argument->n_bindings;
    for (size_t i = 0; i < count; i++)
        read_binding(reader, node, from->name, from->argument->bindings[i], count);
}

// Before iOS 18, the ops of compressed weights have their parameters as attributes.
static void read_weight_attributes(CoremlReader *reader, const Coreml__Operation *from,
                                   ModelNode *node) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        const Coreml__Attribute *attribute = from->attributes[i];
        if (attribute->value && strcmp(attribute->name, "name") != 0)
            read_binding(reader, node, attribute->name,
                         &(Coreml__Binding){.value = attribute->value}, 1);
    }
}

static Attribute *read_inner_block(CoremlReader *reader, const char *name, Bytes bytes) {
    Ctx *ctx = reader->ctx;
    if (++reader->depth > MAX_SUBGRAPH_DEPTH)
        fail(ctx, "blocks are nested past the limit of %d", MAX_SUBGRAPH_DEPTH);
    const Coreml__Block *block = unpack_message(ctx, &coreml__block__descriptor, bytes);
    if (!block)
        fail(ctx, "its block '%s' is damaged", name);
    ModelGraph *outer = reader->graph, *inner = NEW(ctx, ModelGraph);
    inner->name = name;
    for (size_t i = 0; i < block->n_inputs; i++)
        PUSH(ctx, inner->inputs, read_variable(ctx, block->inputs[i]));
    reader->graph = inner;
    read_block(reader, block);
    reader->graph = outer;
    reader->depth--;
    Attribute attribute = {.name = name, .kind = ATTRIBUTE_GRAPH, .count = 1, .graph = inner};
    return COPY_ARRAY(ctx, Attribute, &attribute, 1);
}

static void read_inner_blocks(CoremlReader *reader, const Coreml__Operation *from,
                              ModelNode *node) {
    static const char *const of_branch[] = {"true_block", "false_block"};
    static const char *const of_loop[] = {"condition", "body"};
    const char *const *names = strcmp(from->op, "cond") == 0 ? of_branch : of_loop;
    if (from->n_blocks > COUNT(of_loop))
        fail(reader->ctx, "it has %zu blocks, but no op has more than two", from->n_blocks);
    for (size_t i = 0; i < from->n_blocks; i++)
        PUSH(reader->ctx, node->attributes,
             read_inner_block(reader, names[i], field_bytes(from->blocks[i])));
}

static int compare_parameters(const void *left, const void *right) {
    const Coreml__Parameter *a = *(Coreml__Parameter *const *)left;
    const Coreml__Parameter *b = *(Coreml__Parameter *const *)right;
    int order = (b->argument->n_bindings > 1) - (a->argument->n_bindings > 1);
    return order ? order : strcmp(a->name, b->name);
}

static ModelNode *read_node(CoremlReader *reader, const Coreml__Operation *from) {
    Ctx *ctx = reader->ctx;
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = from->outputs[0]->name, .dialect = "mil", .op = from->op};
    for (size_t i = 0; i < from->n_outputs; i++)
        PUSH(ctx, node->outputs, from->outputs[i]->name);
    for (size_t i = 0; i < from->n_parameters; i++)
        if (!from->parameters[i]->argument)
            fail(ctx, "'%s' has no value", from->parameters[i]->name);
    // A file's order is arbitrary. Positions come before names, as in a call.
    if (from->n_parameters)
        qsort(from->parameters, from->n_parameters, sizeof *from->parameters, compare_parameters);
    for (size_t i = 0; i < from->n_parameters; i++)
        read_parameter(reader, from->parameters[i], node);
    if (strncmp(from->op, "constexpr_", strlen("constexpr_")) == 0)
        read_weight_attributes(reader, from, node);
    read_inner_blocks(reader, from, node);
    return node;
}

static const char *argument_name(Ctx *ctx, const Coreml__Operation *from, const char *parameter) {
    for (size_t i = 0; i < from->n_parameters; i++) {
        const Coreml__Argument *argument = from->parameters[i]->argument;
        if (strcmp(from->parameters[i]->name, parameter) == 0 && argument &&
            argument->n_bindings == 1)
            return argument->bindings[0]->name;
    }
    fail(ctx, "mil.%s has no '%s'", from->op, parameter);
}

static void write_state(CoremlReader *reader, const Coreml__Operation *from) {
    Ctx *ctx = reader->ctx;
    const char *state = argument_name(ctx, from, "input");
    if (!map_get_name(&reader->states, state))
        fail(ctx, "mil.write_state writes to '%s', which is not a state", state);
    if (reader->depth)
        fail(ctx, "the state '%s' is written in a branch or a loop, which is not supported", state);
    map_put_name(ctx, &reader->states, state, (void *)argument_name(ctx, from, "data"));
}

// What a state holds at the end is one more output.
static void add_final_state(CoremlReader *reader, Model *model, const ModelInput *state) {
    Ctx *ctx = reader->ctx;
    ModelInput *output = COPY_ARRAY(ctx, ModelInput, state, 1);
    output->name = format_string(ctx, "%s:next", state->name);
    ModelNode *node = NEW(ctx, ModelNode);
    *node = (ModelNode){.name = output->name, .dialect = "mil", .op = "identity"};
    PUSH(ctx, node->inputs, map_get_name(&reader->states, state->name));
    PUSH(ctx, node->outputs, output->name);
    PUSH(ctx, model->graph->nodes, node);
    PUSH(ctx, model->graph->outputs, output->name);
    PUSH(ctx, model->graph->declared_outputs, output);
    StatePair pair = {state->name, output->name};
    PUSH(ctx, model->states, COPY_ARRAY(ctx, StatePair, &pair, 1));
}

// The dictionary that `classify` makes is a row of probabilities, whose labels are the classes.
static void label_probabilities(ModelGraph *graph) {
    const ModelNode *last = graph->nodes.count ? graph->nodes.items[graph->nodes.count - 1] : NULL;
    if (!last || strcmp(last->op, "classify") != 0 || last->outputs.count != 2 ||
        last->attributes.count != 1)
        return;
    FOR_EACH (ModelInput, output, graph->declared_outputs)
        if (strcmp(output->name, last->outputs.items[1]) == 0)
            output->labels = last->attributes.items[0];
}

static void read_block(CoremlReader *reader, const Coreml__Block *block) {
    Ctx *ctx = reader->ctx;
    Map variables = {0};
    for (size_t i = 0; i < block->n_operations; i++) {
        const Coreml__Operation *from = block->operations[i];
        if (strcmp(from->op, "write_state") == 0) {
            write_state(reader, from);
            continue;
        }
        if (!from->n_outputs)
            fail(ctx, "mil.%s has no output", from->op);
        enter_place(ctx,
                    format_string(ctx, "node '%s' (mil.%s)", from->outputs[0]->name, from->op));
        if (strcmp(from->op, "const") == 0)
            read_const(reader, from);
        else
            PUSH(ctx, reader->graph->nodes, read_node(reader, from));
        leave_place(ctx);
        for (size_t j = 0; j < from->n_outputs; j++)
            map_put_name(ctx, &variables, from->outputs[j]->name, from->outputs[j]);
    }
    for (size_t i = 0; i < block->n_outputs; i++) {
        const Coreml__Variable *output = map_get_name(&variables, block->outputs[i]);
        Coreml__Variable untyped = {.name = block->outputs[i]};
        PUSH(ctx, reader->graph->outputs, block->outputs[i]);
        PUSH(ctx, reader->graph->declared_outputs, read_variable(ctx, output ? output : &untyped));
    }
}

static const Coreml__Function *find_function(Ctx *ctx, const Coreml__Program *program,
                                             const char *name) {
    for (size_t i = 0; i < program->n_functions; i++)
        if (strcmp(program->functions[i]->name, name) == 0 && program->functions[i]->function)
            return program->functions[i]->function;
    fail(ctx, "the program has no function '%s'", name);
}

static const Coreml__Block *find_block(Ctx *ctx, const Coreml__Function *function) {
    for (size_t i = 0; i < function->n_blocks; i++)
        if (strcmp(function->blocks[i]->opset, function->opset) == 0 && function->blocks[i]->block)
            return function->blocks[i]->block;
    fail(ctx, "the function has no block for its opset '%s'", function->opset);
}

Model *read_coreml(Ctx *ctx, const char *path, Bytes bytes) {
    const Coreml__Model *from = unpack_message(ctx, &coreml__model__descriptor, bytes);
    if (!from || (!from->description && !from->program))
        return NULL;
    enter_place(ctx, path);
    if (!from->program)
        fail(ctx, "this kind of Core ML model is not supported, only an ML Program; convert the "
                  "original with coremltools.convert(..., convert_to=\"mlprogram\")");
    const char *name = from->description ? from->description->default_function : "";
    Model *model = new_model(ctx, path, *name ? name : "main");
    const Coreml__Function *function = find_function(ctx, from->program, model->graph->name);
    CoremlReader reader = {.ctx = ctx, .files = {.path = path}, .graph = model->graph};
    for (size_t i = 0; i < function->n_inputs; i++) {
        const Coreml__Variable *input = function->inputs[i];
        enter_place(ctx, format_string(ctx, "input '%s'", input->name));
        require_coreml_type(ctx, tensor_type_of(input));
        PUSH(ctx, model->graph->inputs, read_variable(ctx, input));
        if (input->type->state)
            map_put_name(ctx, &reader.states, input->name, input->name);
        leave_place(ctx);
    }
    read_block(&reader, find_block(ctx, function));
    label_probabilities(model->graph);
    FOR_EACH (ModelInput, input, model->graph->inputs)
        if (map_get_name(&reader.states, input->name))
            add_final_state(&reader, model, input);
    leave_place(ctx);
    return model;
}
