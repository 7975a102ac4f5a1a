// Reads a TensorFlow Lite file: its first subgraph, and those that its ops call.
#include "frontend/readers/readers.h"
#include "frontend/readers/tflite/reader.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <string.h>

enum { SCHEMA_VERSION = 3, IDENTIFIER_AT = 4, CUSTOM_OP = 32 };
enum { SHORT_CODE, CUSTOM_NAME, LONG_CODE = 3 };

bool is_tflite(Bytes bytes) {
    return bytes.size >= IDENTIFIER_AT + 4 && memcmp(bytes.data + IDENTIFIER_AT, "TFL3", 4) == 0;
}

LiteGraph open_lite_graph(LiteReader *reader, int64_t index, ModelGraph *graph) {
    FlatTable table = flat_table_at(flat_tables(reader->root, LITE_SUBGRAPHS), index, "subgraph");
    int count = flat_tables(table, SUBGRAPH_TENSORS).count;
    count_decoded(table.file, (size_t)count * sizeof(LiteTensor *));
    return (LiteGraph){reader, table, graph, NEW_ARRAY(reader->ctx, LiteTensor *, count)};
}

LiteOperator lite_operator_at(LiteGraph *graph, int index) {
    LiteReader *reader = graph->reader;
    check_node_count(reader->ctx, (size_t)++reader->node_count);
    FlatTable table = flat_table_at(flat_tables(graph->table, SUBGRAPH_OPERATORS), index, "op");
    FlatTable codes = flat_table_at(flat_tables(reader->root, LITE_OPERATOR_CODES),
                                    flat_integer(table, LITE_OP_CODE, TYPE_U32), "kind of op");
    // Old files have only the short code, and new ones keep it as far as it reaches.
    int64_t short_code = flat_integer(codes, SHORT_CODE, TYPE_I8);
    int64_t long_code = flat_integer(codes, LONG_CODE, TYPE_I32);
    int64_t code = short_code > long_code ? short_code : long_code;
    LiteOperator op = {table, find_lite_builtin(reader->ctx, code), .is_custom = code == CUSTOM_OP};
    if (op.is_custom)
        op.builtin.name = flat_string(codes, CUSTOM_NAME);
    op.inputs = read_lite_tensors(graph, flat_vector(table, LITE_OP_INPUTS, TYPE_I32));
    op.outputs = read_lite_tensors(graph, flat_vector(table, LITE_OP_OUTPUTS, TYPE_I32));
    return op;
}

// What an op computes or a caller gives is no constant, even if it is empty.
static Names define_values(Ctx *ctx, LiteTensors tensors) {
    Names names = {0};
    FOR_EACH (LiteTensor, tensor, tensors) {
        if (tensor && tensor->constant && array_count(tensor->constant))
            fail(ctx, "%s is a constant, yet is written", quote_string(ctx, tensor->name));
        if (tensor)
            tensor->constant = NULL;
        PUSH(ctx, names, tensor ? tensor->name : "");
    }
    return names;
}

static void read_operator(LiteGraph *graph, int index) {
    Ctx *ctx = graph->reader->ctx;
    LiteOperator op = lite_operator_at(graph, index);
    const char *dialect = op.is_custom ? "tflite_custom" : "tflite";
    enter_place(ctx, format_string(ctx, "op %d (%s.%s)", index, dialect, op.builtin.name));
    if (op.is_custom || !run_variable_op(graph, &op)) {
        ModelNode *node = NEW(ctx, ModelNode);
        *node = (ModelNode){.name = "", .dialect = dialect, .op = op.builtin.name};
        FOR_EACH (LiteTensor, input, op.inputs)
            PUSH(ctx, node->inputs, input ? input->name : "");
        node->outputs = define_values(ctx, op.outputs);
        if (!node->outputs.count) { // it is there for its effect, so it must not be pruned
            PUSH(ctx, node->outputs, unused_lite_name(graph->reader, "effect"));
            PUSH(ctx, graph->graph->checks, node->outputs.items[0]);
        }
        add_lite_options(graph->reader, op.table, node);
        add_lite_grids(graph, &op, node);
        connect_variables(graph, &op, node);
        PUSH(ctx, graph->graph->nodes, node);
    }
    leave_place(ctx);
}

static LiteTensors read_ports(LiteGraph *graph, int field) {
    LiteTensors ports = read_lite_tensors(graph, flat_vector(graph->table, field, TYPE_I32));
    FOR_EACH (LiteTensor, port, ports) {
        if (!port)
            fail(graph->reader->ctx, "the file is damaged: an input or an output is tensor -1");
        if (!graph->reader->depth)
            note_lite_grid(graph->reader->model, port);
    }
    return ports;
}

static void read_graph(LiteReader *reader, int64_t index, ModelGraph *into) {
    Ctx *ctx = reader->ctx;
    LiteGraph graph = open_lite_graph(reader, index, into);
    LiteTensors inputs = read_ports(&graph, SUBGRAPH_INPUTS);
    LiteTensors outputs = read_ports(&graph, SUBGRAPH_OUTPUTS);
    define_values(ctx, inputs);
    FOR_EACH (LiteTensor, input, inputs) {
        if (!reader->depth)
            lite_type(input);
        PUSH(ctx, into->inputs, declare_lite_tensor(input, true));
    }
    for (int i = 0; i < flat_tables(graph.table, SUBGRAPH_OPERATORS).count; i++)
        read_operator(&graph, i);
    FOR_EACH (LiteTensor, output, outputs) {
        PUSH(ctx, into->outputs, output->name);
        PUSH(ctx, into->declared_outputs, declare_lite_tensor(output, true));
    }
    for (int i = 0; i < flat_tables(graph.table, SUBGRAPH_TENSORS).count; i++)
        if (graph.tensors[i] && graph.tensors[i]->constant)
            add_model_constant(ctx, into, graph.tensors[i]->name, graph.tensors[i]->constant);
}

ModelGraph *read_lite_subgraph(LiteReader *reader, int64_t index) {
    if (++reader->depth > MAX_SUBGRAPH_DEPTH)
        fail(reader->ctx, "subgraphs are nested past the limit of %d", MAX_SUBGRAPH_DEPTH);
    ModelGraph *graph = NEW(reader->ctx, ModelGraph);
    graph->name = format_string(reader->ctx, "subgraph%" PRId64, index);
    read_graph(reader, index, graph);
    reader->depth--;
    return graph;
}

Model *read_tflite(Ctx *ctx, const char *path, Bytes bytes) {
    if (!is_tflite(bytes))
        return NULL;
    enter_place(ctx, path);
    LiteReader reader = {ctx, flat_root(ctx, bytes), .model = new_model(ctx, path, "main")};
    int64_t version = flat_integer(reader.root, LITE_VERSION, TYPE_U32);
    if (version != SCHEMA_VERSION)
        fail(ctx, "the file is damaged, or has version %" PRId64 " of the schema; only %d is read",
             version, SCHEMA_VERSION);
    read_graph(&reader, 0, reader.model->graph);
    add_variables_as_states(&reader);
    leave_place(ctx);
    return reader.model;
}
