// Expands a model into a core graph, by running the schema of each node.
#ifndef FUSEC_FRONTEND_EXPAND_EXPAND_H
#define FUSEC_FRONTEND_EXPAND_EXPAND_H

#include "frontend/model.h"
#include "ir/graph/graph.h"

typedef struct Schemas Schemas;

// --dim. A range of one value fixes the dimension.
typedef struct {
    const char *name;
    Range range;
} DimSetting;

// What is known of an input beyond the file's declaration: from --shape, --bind or an input file.
typedef struct {
    const char *name;
    Array array;        // `type` may be TYPE_NONE and `data` NULL; a size of -1 is left as declared
    uint32_t open_axes; // a bit for each whose size is only that of one call, and stays open
    bool is_bound;      // it is a constant, and not an input of the graph
    // Set by expansion: its `data` decided a shape, so the graph is right for that data alone. It
    // remains an input, which is not read.
    bool was_needed;
} InputSetting;

// What an open axis of the state has proved to be: a length, another dimension, or else `size`.
typedef struct {
    const char *name;
    bool is_length;
    const char *like;
    int64_t size;
} StateSize;

typedef struct {
    LIST(DimSetting *) dims;
    LIST(InputSetting *) inputs;
    Names outputs;              // if any, the values at which to cut the graph
    StatePairs states;          // --state; a `*` in one name stands for the same text in the other
    bool keeps_state;           // otherwise the pairs are inputs and outputs like the rest
    bool allows_unused_dims;    // where one list of dimensions serves many models
    bool exact;                 // --exact, which a body sees as `must_be_exact`
    bool has_seed_of_each_kind; // as in Graph

    // For the library; see ir/graph/assumptions.h.
    bool can_reserve;
    uint64_t answers;
    // The graph should serve other calls than the one that `inputs` describe: open dimensions stay
    // open, and an input's data is taken as a constant only where nothing else will do.
    bool is_general;

    int64_t least_suggested; // set by expansion: the lower bound for a dimension that has none
    Names forced; // set by expansion: the open dimensions and the inputs that had to be constants
    LIST(StateSize *) state_sizes; // likewise; a later one of a name replaces an earlier
} ExpandOptions;

bool is_forced(const ExpandOptions *options, const char *name);

// NULL if there is none of that name.
DimSetting *find_dim_setting(const ExpandOptions *options, const char *name);
InputSetting *find_input_setting(const ExpandOptions *options, const char *name);

// Fails if the file bounds that dimension, and `sizes` go beyond.
void require_declared_bounds(Ctx *ctx, const Model *model, const char *name, Range sizes);

// A dimension with a DimSetting takes its range from there, and an InputSetting must fit it. One
// that the file leaves open and unnamed is called INPUT_AXIS, such as "image_0".
Graph *expand_model(Ctx *ctx, Schemas *schemas, const Model *model, ExpandOptions *options);

// Fails as `expand_model` would if an op has no schema, and expands nothing.
void require_known_ops(Ctx *ctx, Schemas *schemas, const Model *model, ExpandOptions *options);

// A sequence at the model's boundary is so many tensors, with these names: "x_0", "x_1", ... An
// input has as many as have an InputSetting, and an optional one is present if it has any.
const char *sequence_item_name(Ctx *ctx, const char *name, int number);

#endif
