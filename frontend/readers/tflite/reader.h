// The parts of the reader of TensorFlow Lite files.
#ifndef FUSEC_FRONTEND_READERS_TFLITE_READER_H
#define FUSEC_FRONTEND_READERS_TFLITE_READER_H

#include "frontend/readers/fields.h"
#include "frontend/readers/tflite/flatbuffer.h"

// The numbers of the fields of the file's tables.
enum { LITE_VERSION, LITE_OPERATOR_CODES, LITE_SUBGRAPHS, LITE_DESCRIPTION, LITE_BUFFERS };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPERATORS, SUBGRAPH_NAME };
enum { LITE_OP_CODE, LITE_OP_INPUTS, LITE_OP_OUTPUTS, LITE_OP_OPTIONS_KIND, LITE_OP_OPTIONS };
enum { LITE_OP_INTERMEDIATES = 8 };

typedef struct LiteVariable LiteVariable;

typedef struct {
    FlatTable table;
    const char *name;       // unique in the model
    Array *constant;        // if the file has its elements
    LiteVariable *variable; // if it is one, or the handle of one
} LiteTensor;

typedef LIST(LiteTensor *) LiteTensors; // NULL for an operand that is left out

typedef struct {
    Ctx *ctx;
    FlatTable root;
    Model *model;
    Map names; // those taken, each with the last number that was put after it
    int depth, node_count;
    Map variables_by_name;
    LIST(LiteVariable *) variables;
} LiteReader;

typedef struct {
    LiteReader *reader;
    FlatTable table;
    ModelGraph *graph;
    LiteTensor **tensors; // each is read when it is first used
} LiteGraph;

typedef struct {
    const char *name;
    // A word for each input, and after `>` for each output, that says what the schema is told of
    // it:
    //   -   nothing
    //   x   its scale and zero point, as `x_grid`
    //   x*  those of this input and of all the rest, one pair after the other
    //   w[  its scales and zero points along an axis, as `w_scales`, `w_zeros` and `w_axis`
    // A `:` at the end of a word adds the type, as `y_type`.
    const char *operands;
} LiteBuiltin;

typedef struct {
    FlatTable table;
    LiteBuiltin builtin;
    bool is_custom;
    LiteTensors inputs, outputs;
} LiteOperator;

// graphs.c
LiteGraph open_lite_graph(LiteReader *reader, int64_t index, ModelGraph *graph);
LiteOperator lite_operator_at(LiteGraph *graph, int index);
ModelGraph *read_lite_subgraph(LiteReader *reader, int64_t index);

// builtins.c
LiteBuiltin find_lite_builtin(Ctx *ctx, int64_t code);

// options.c
void add_lite_options(LiteReader *reader, FlatTable op, ModelNode *node);

// tensors.c
const char *unused_lite_name(LiteReader *reader, const char *wanted);
LiteTensors read_lite_tensors(LiteGraph *graph, FlatVector indices);
Type lite_type(const LiteTensor *tensor); // fails unless fusec has that type
bool is_lite_variable(const LiteTensor *tensor);
ModelInput *declare_lite_tensor(const LiteTensor *tensor, bool may_be_open);

// grids.c
void add_lite_grids(LiteGraph *graph, const LiteOperator *op, ModelNode *node);
void note_lite_grid(Model *model, const LiteTensor *port);
int64_t lite_zero_point(const LiteTensor *tensor);

// variables.c
bool run_variable_op(LiteGraph *graph, const LiteOperator *op); // false if it is another op
void connect_variables(LiteGraph *graph, const LiteOperator *op, ModelNode *node);
void add_variables_as_states(LiteReader *reader);

#endif
