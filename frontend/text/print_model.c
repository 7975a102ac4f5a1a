// Prints a model as `.fuse` text: the `graph` stage. Subgraphs and the model's functions become
// functions of the language.
#include "frontend/expand/expansion.h"

#include "ir/print/print.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Ctx *ctx;
    Text *text;
    ConstantPrinter constants;
    Map values;    // the ports of the expanded graph, by name
    Map functions; // by full name
    int subgraph_count;
} ModelPrinter;

// A function of the model, and the attributes that it refers to, which it takes as parameters.
typedef struct {
    const ModelFunction *function;
    const char *name;
    Names references;
} PrintedFunction;

static const char *value_text(ModelPrinter *printer, const char *name, const char *if_left_out) {
    return *name ? name_as_text(printer->ctx, name) : if_left_out;
}

static void print_names(ModelPrinter *printer, const Names *names, int count,
                        const char *if_left_out) {
    for (int i = 0; i < count; i++)
        print(printer->text, "%s%s", i ? ", " : "",
              value_text(printer, names->items[i], if_left_out));
}

static const char *reference_text(ModelPrinter *printer, const char *attribute) {
    return name_as_text(printer->ctx, format_string(printer->ctx, "@%s", attribute));
}

static void print_attribute(ModelPrinter *printer, const Attribute *attribute,
                            const Map *subgraphs) {
    Text *text = printer->text;
    AttributeKind kind = attribute->kind;
    if (kind == ATTRIBUTE_TENSOR) {
        print_constant(&printer->constants, attribute->tensor);
    } else if (kind == ATTRIBUTE_GRAPH) {
        const char *name = map_get(subgraphs, attribute);
        print(text, "%s", name ? name : "none");
    } else if (kind == ATTRIBUTE_REFERENCE) {
        print(text, "%s", reference_text(printer, attribute->strings[0]));
    } else {
        print(text, "%s", kind >= ATTRIBUTE_INTS ? "[" : "");
        for (int i = 0; i < attribute->count; i++) {
            print(text, "%s", i ? ", " : "");
            if (kind == ATTRIBUTE_INT || kind == ATTRIBUTE_INTS)
                print(text, "%" PRId64, attribute->ints[i]);
            else if (kind == ATTRIBUTE_FLOAT || kind == ATTRIBUTE_FLOATS)
                print_number(text, TYPE_F64, (Scalar){.f = attribute->floats[i]});
            else
                print(text, "%s", quote_string(printer->ctx, attribute->strings[i]));
        }
        print(text, "%s", kind >= ATTRIBUTE_INTS ? "]" : "");
    }
}

static const Attribute *find_attribute(const Attributes *attributes, const char *name) {
    FOR_EACH (Attribute, attribute, *attributes)
        if (strcmp(attribute->name, name) == 0)
            return attribute;
    return NULL;
}

static void print_op_call(ModelPrinter *printer, const ModelNode *node, const Map *subgraphs) {
    Text *text = printer->text;
    print(text, "%s.%s", name_as_text(printer->ctx, node->dialect),
          name_as_text(printer->ctx, node->op));
    if (node->version)
        print(text, "@%d", node->version);
    print(text, "(");
    for (int i = 0; i < node->inputs.count; i++) {
        print(text, "%s", i ? ", " : "");
        if (node->parameters.count && node->parameters.items[i])
            print(text, "%s=", name_as_text(printer->ctx, node->parameters.items[i]));
        print(text, "%s", value_text(printer, node->inputs.items[i], "none"));
    }
    for (int i = 0; i < node->attributes.count; i++) {
        const Attribute *attribute = node->attributes.items[i];
        print(text, "%s%s=", i + node->inputs.count ? ", " : "",
              name_as_text(printer->ctx, attribute->name));
        print_attribute(printer, attribute, subgraphs);
    }
    print(text, ")");
}

static void print_local_call(ModelPrinter *printer, const ModelNode *node,
                             const PrintedFunction *op, const Map *subgraphs) {
    Text *text = printer->text;
    int input_count = op->function->graph->inputs.count;
    print(text, "%s(", op->name);
    for (int i = 0; i < input_count; i++)
        print(text, "%s%s", i ? ", " : "",
              value_text(printer, i < node->inputs.count ? node->inputs.items[i] : "", "none"));
    for (int i = 0; i < op->references.count; i++) {
        const Attribute *given = find_attribute(&node->attributes, op->references.items[i]);
        const Attribute *fallback =
            find_attribute(&op->function->defaults, op->references.items[i]);
        print(text, "%s", i + input_count ? ", " : "");
        if (given)
            print_attribute(printer, given, subgraphs);
        if (given && fallback && given->kind == ATTRIBUTE_REFERENCE)
            print(text, " if %s != none else ", reference_text(printer, given->strings[0]));
        if (fallback && (!given || given->kind == ATTRIBUTE_REFERENCE))
            print_attribute(printer, fallback, subgraphs);
        print(text, "%s", given || fallback ? "" : "none");
    }
    print(text, ")");
}

static void print_definition(ModelPrinter *printer, const char *name, const ModelGraph *graph,
                             const Names *references);

static void print_node(ModelPrinter *printer, const ModelNode *node) {
    Ctx *ctx = printer->ctx;
    Map subgraphs = {0};
    int count = node->outputs.count;
    while (count && !*node->outputs.items[count - 1])
        count--;
    if (!count)
        return;
    FOR_EACH (Attribute, attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        const char *name = format_string(ctx, "%s#%d", attribute->name, ++printer->subgraph_count);
        map_put(ctx, &subgraphs, attribute, (void *)name_as_text(ctx, name));
        print_definition(printer, map_get(&subgraphs, attribute), attribute->graph, &(Names){0});
    }
    print_names(printer, &node->outputs, count, "``");
    print(printer->text, " = ");
    const PrintedFunction *op =
        map_get_name(&printer->functions, format_string(ctx, "%s.%s", node->dialect, node->op));
    if (op)
        print_local_call(printer, node, op, &subgraphs);
    else
        print_op_call(printer, node, &subgraphs);
    const char *separator = "  # ";
    const Origin *origin = NULL;
    for (int i = 0; i < count; i++) {
        const Port *port = map_get_name(&printer->values, node->outputs.items[i]);
        if (!port)
            continue;
        char *type =
            format_string(ctx, "%s", describe_tensor(ctx, port->type, port->rank, port->shape));
        type[strcspn(type, "\r\n")] = '\0'; // a dimension's name must not end the comment
        print(printer->text, "%s%s", separator, type);
        separator = ", ";
        origin = port->origin;
    }
    if (origin && origin->bytes)
        print(printer->text, "; %" PRId64 " operations, %" PRId64 " bytes", origin->operations,
              origin->bytes);
    print(printer->text, "\n");
}

static void print_statements(ModelPrinter *printer, const ModelGraph *graph) {
    FOR_EACH (ModelConstant, constant, graph->constants) {
        print(printer->text, "%s = ", name_as_text(printer->ctx, constant->name));
        print_constant(&printer->constants, constant->array);
        print(printer->text, "\n");
    }
    FOR_EACH (ModelNode, node, graph->nodes)
        print_node(printer, node);
}

static void print_definition(ModelPrinter *printer, const char *name, const ModelGraph *graph,
                             const Names *references) {
    Text *text = printer->text;
    print(text, "def %s(", name);
    for (int i = 0; i < graph->inputs.count; i++)
        print(text, "%s%s", i ? ", " : "",
              name_as_text(printer->ctx, graph->inputs.items[i]->name));
    for (int i = 0; i < references->count; i++)
        print(text, "%s%s", i + graph->inputs.count ? ", " : "",
              reference_text(printer, references->items[i]));
    print(text, "):\n");
    text->indent++;
    print_statements(printer, graph);
    print(text, "return %s", graph->outputs.count ? "" : "[]");
    print_names(printer, &graph->outputs, graph->outputs.count, "none");
    print(text, "\n");
    text->indent--;
}

static void collect_references(Ctx *ctx, const ModelGraph *graph, Map *seen, Names *references) {
    FOR_EACH (ModelNode, node, graph->nodes) {
        FOR_EACH (Attribute, attribute, node->attributes) {
            if (attribute->kind == ATTRIBUTE_GRAPH)
                collect_references(ctx, attribute->graph, seen, references);
            if (attribute->kind != ATTRIBUTE_REFERENCE || map_get_name(seen, attribute->strings[0]))
                continue;
            map_put_name(ctx, seen, attribute->strings[0], attribute);
            PUSH(ctx, *references, attribute->strings[0]);
        }
    }
}

static void print_functions(ModelPrinter *printer, const Model *model) {
    Ctx *ctx = printer->ctx;
    LIST(PrintedFunction *) ops = {0};
    FOR_EACH (ModelFunction, function, model->functions) {
        const char *name = format_string(ctx, "%s.%s", function->dialect, function->op);
        PrintedFunction *op = NEW(ctx, PrintedFunction);
        *op = (PrintedFunction){.function = function, .name = name_as_text(ctx, name)};
        collect_references(ctx, function->graph, &(Map){0}, &op->references);
        map_put_name(ctx, &printer->functions, name, op);
        PUSH(ctx, ops, op);
    }
    FOR_EACH (PrintedFunction, op, ops)
        print_definition(printer, op->name, op->function->graph, &op->references);
}

static void print_input(ModelPrinter *printer, const ModelInput *input) {
    Text *text = printer->text;
    print(text, "%s%s%s%s", input->is_optional ? "optional " : "", input->is_sequence ? "seq " : "",
          input->type ? type_name(input->type) : "tensor", input->rank < 0 ? "" : "[");
    for (int axis = 0; axis < input->rank; axis++) {
        ModelDim dim = input->shape[axis];
        print(text, "%s", axis ? ", " : "");
        if (dim.size >= 0)
            print(text, "%" PRId64, dim.size);
        else
            print(text, "%s", value_text(printer, dim.name ? dim.name : "", "?"));
    }
    print(text, "%s %s", input->rank < 0 ? "" : "]", name_as_text(printer->ctx, input->name));
}

// A graph that was read as text is printed as it stands, beside a copy of its constants.
static void print_script_again(Text *text, const Model *model, const ConstantFile *file) {
    const Script *script = model->script;
    Text body = {.ctx = text->ctx};
    ConstantPrinter constants = {.text = &body, .file = file};
    if (file && script->constants_path) {
        constants.stream = create_file(text->ctx, file->pending, file->path);
        fwrite(script->constants.data, 1, script->constants.size, constants.stream);
    }
    print(&body, "%s", script->graph_text);
    print_script(text, &constants);
}

void print_model_text(Text *text, const Model *model, const Graph *expanded,
                      const ConstantFile *file) {
    if (model->script) {
        print_script_again(text, model, file);
        return;
    }
    const ModelGraph *graph = model->graph;
    Text body = {.ctx = text->ctx};
    ModelPrinter printer = {
        .ctx = text->ctx, .text = &body, .constants = {.text = &body, .file = file}};
    for (int i = 0; expanded && i < expanded->values.count; i++)
        map_put_name(text->ctx, &printer.values, expanded->values.items[i]->name,
                     expanded->values.items[i]);
    print(&body, "graph %s(", value_text(&printer, graph->name ? graph->name : "", "model"));
    for (int i = 0; i < graph->inputs.count; i++) {
        print(&body, "%s", i ? ", " : "");
        print_input(&printer, graph->inputs.items[i]);
    }
    print(&body, ") -> (");
    print_names(&printer, &graph->outputs, graph->outputs.count, "``");
    print(&body, "):\n");
    body.indent++;
    size_t length = body.length;
    print_functions(&printer, model);
    print_statements(&printer, graph);
    print(&body, "%s", body.length == length ? "pass\n" : "");
    print_script(text, &printer.constants);
}
