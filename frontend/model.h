// A model as its file has it: named values and the ops that make them, in no particular format.
// Readers produce it, and `expand_model` turns it into a core graph.
#ifndef FUSEC_FRONTEND_MODEL_H
#define FUSEC_FRONTEND_MODEL_H

#include "ir/base/collections.h"
#include "ir/expr/types.h"

// Dense and row-major, with type_size(type) bytes an element. It is aligned for its type, unless
// it is a large constant that lies in the model's file. Strings are as strings/block.h has them.
typedef struct {
    Type type;
    int rank;
    int64_t *shape;
    const void *data;
} Array;

int64_t array_count(const Array *array);
size_t array_bytes(const Array *array);

// An array with no data yet. Fails if the shape is negative or past the limits.
Array *new_array(Ctx *ctx, Type type, int64_t rank, const int64_t *shape);

typedef LIST(Array *) Arrays;
typedef LIST(const char *) Names;
typedef struct ModelGraph ModelGraph;

typedef enum {
    ATTRIBUTE_INT,
    ATTRIBUTE_FLOAT,
    ATTRIBUTE_STRING,
    ATTRIBUTE_INTS,
    ATTRIBUTE_FLOATS,
    ATTRIBUTE_STRINGS,
    ATTRIBUTE_TENSOR,
    ATTRIBUTE_GRAPH,
    ATTRIBUTE_REFERENCE // in a function: the caller's attribute named strings[0], if it has one
} AttributeKind;

typedef struct {
    const char *name;
    AttributeKind kind;
    int count; // of ints, floats or strings; 1 unless it is a list
    int64_t *ints;
    double *floats;
    const char **strings;
    Array *tensor;
    ModelGraph *graph;
} Attribute;

typedef LIST(Attribute *) Attributes;

typedef struct {
    const char *name; // may be empty
    const char *dialect, *op;
    int version;           // of the dialect, as the file asks; 0 means the newest
    Names inputs, outputs; // an empty name is one that is left out
    Names parameters;      // if not empty, the one that each input fills; NULL goes by position
    Attributes attributes;
    Names after;            // values that it does not read, but whose checks must hold if it runs
    bool has_named_outputs; // the file picks them by names, which are known for built-in ops alone
} ModelNode;

// A dimension as declared: a size, or else -1 and perhaps a name.
typedef struct {
    int64_t size;
    const char *name;
} ModelDim;

typedef struct {
    const char *name;
    Type type; // TYPE_NONE if the file does not say
    int rank;  // -1 if it does not say
    ModelDim *shape;
    const int64_t *fallback_shape; // if set, has the open sizes that nobody gives
    bool is_sequence, is_optional; // of tensors of that type and shape
    Type default_type;             // for a shape that the user gives with no type
    const Attribute *labels;       // if its rows stand for maps: their keys, or none if not known
} ModelInput;

typedef struct {
    const char *name;
    Array *array;
} ModelConstant;

struct ModelGraph {
    const char *name;
    LIST(ModelInput *) inputs; // in the main graph, none of these is also a constant
    LIST(ModelConstant *) constants;
    LIST(ModelNode *) nodes; // each after those that it reads
    Names outputs;
    Names checks; // values that are computed for their checks alone, unless the user picks outputs
    LIST(ModelInput *) declared_outputs; // if not empty, one for each; to show, never to trust
};

// An op that the model defines by a graph, which sees no outer value.
typedef struct {
    const char *dialect, *op;
    Attributes defaults;
    ModelGraph *graph;
} ModelFunction;

void check_node_count(Ctx *ctx, size_t count); // fails past the limit for a model

typedef struct {
    const char *key, *value;
} ModelNote;

typedef LIST(ModelNote *) ModelNotes;

// What `output` holds after one call of a stream, `input` holds in the next. At first that is
// zeros, or nothing if its length is open.
typedef struct {
    const char *input, *output;
} StatePair;

typedef LIST(StatePair *) StatePairs;

// The sizes of a dimension for which the file says that its graph is right.
typedef struct {
    int64_t least, most; // the second is INT64_MAX if it has no end
} ModelBounds;

typedef struct {
    const char *path; // for messages, and for the files beside it
    ModelGraph *graph;
    LIST(ModelFunction *) functions;
    struct Script *script;        // of a .fuse file; `graph` then has only its inputs and outputs
    ModelNotes about, properties; // the format's own fields of text, and those that an author adds
    LIST(ModelInput *) defaulted; // inputs that the file gives a value, and so are constants
    StatePairs states; // the file's own variables, each an input and an output of `graph`
    Map bounds;        // ModelBounds, by the dimension's name
} Model;

#endif
