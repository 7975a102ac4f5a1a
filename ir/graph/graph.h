// The core graph: tensors of machine types, defined by expressions. It knows no op by name.
// Nodes are listed in an order in which they can run.
#ifndef FUSEC_IR_GRAPH_GRAPH_H
#define FUSEC_IR_GRAPH_GRAPH_H

#include "ir/graph/statement.h"

typedef LIST(Node *) Nodes;
typedef struct Room Room; // both in state.h
typedef struct State State;

// The node of the model that a core node came from.
typedef struct {
    const char *name;          // may be empty
    const char *op;            // "onnx.Conv"
    int index;                 // in order of expansion
    int64_t operations, bytes; // if it ran alone, as expanded; counted for the dumps only
} Origin;

typedef LIST(const Origin *) Origins;

typedef enum {
    // Tensors.
    NODE_INPUT,
    NODE_CONST,
    NODE_COMPUTE, // `body` at each of `axes`, or its `reduction` over `inner`
    NODE_BUFFER,  // filled by its `writers`: a kernel, or computations that have it as their home
    // Actions.
    NODE_KERNEL, // runs `statements`
    NODE_IF,     // runs regions[0] if `body` holds, otherwise regions[1]
    NODE_LOOP,   // runs regions[0] for `symbol` = 0, 1, ... below its extent, while `body` holds
    NODE_DIM,    // sets `symbol` to `body`
    NODE_CHECK   // ends the run with `message` unless `body` holds
} NodeKind;

// The part that a node plays in a method that a pass has chosen, for people to read.
typedef struct {
    const char *noun;   // for its result
    const char *action; // what it does
    bool is_rare;       // on usual data it has nothing to do
} Role;

typedef enum { REDUCE_NONE, REDUCE_SUM, REDUCE_PRODUCT, REDUCE_MAX, REDUCE_MIN } Reduction;

struct Node {
    NodeKind kind;
    int id;              // unique in the graph
    const char *name;    // of the model's value that it holds, or NULL
    Origins origins;     // one at first; fusion adds more
    const Origin *maker; // the one of those whose loops it runs; or NULL
    const Role *role;    // or NULL
    Node *parent;        // the if or loop whose region holds it, or NULL
    Nodes *region;
    bool varies;    // depends on an input or a symbol, so cannot be folded
    bool is_costly; // too much work to fold, so it counts as varying

    // Tensors.
    Type type;
    int rank;
    Expr **shape;     // constants and symbols only
    const void *data; // NODE_CONST: dense and row-major, perhaps unaligned: see LOOSE_ELEMENT
    bool owns_data;   // `data` is from allocate_data, so may be released when the node is dropped
    struct Recipe *recipe; // NODE_CONST: see `recipe_of`. With no `data`, it is made after lowering
    Range range;           // of its elements

    // Computations. axes[n] is slot_index(n, shape[n]); `inner` continues the numbering.
    Expr **axes;
    Exprs inner;
    Reduction reduction;
    Expr *body;
    Expr *total, *epilogue; // after fusion: the value is `epilogue`, where `total` is the reduction
    Node *home;             // if set, element `axes` is kept in this tensor, at `home_index`
    Expr **home_index;
    Expr *home_start; // if set, both have one axis, and it fills its home from here on
    bool has_guests;  // it is the home of a tensor that it would otherwise copy
    Node *alias_of;   // its elements are the bytes of this pinned tensor, so need no computing
    bool is_pinned;   // must run where it stands, and fill a buffer
    bool is_whole;    // a sum of floats that stand for integers, so no method may round it

    Nodes writers;       // NODE_BUFFER
    Node *first_reader;  // NODE_BUFFER: the first kernel that reads it without writing it
    bool grows;          // NODE_BUFFER: it needs room only as far as it has been written
    bool is_open_ended;  // NODE_INPUT: a block of strings, whose shape is only its limit
    Block statements;    // NODE_KERNEL
    Nodes targets;       // NODE_KERNEL: the buffers that it stores to
    Nodes regions[2];    // NODE_IF, NODE_LOOP
    Expr *symbol;        // NODE_DIM, NODE_LOOP
    const char *message; // NODE_CHECK
    int question;        // NODE_CHECK: the one whose answer it tests, or NO_QUESTION

    // What the passes decide.
    Expr **elements;        // memo of known_elements
    bool is_unknown;        // likewise, when there are none
    const char *why_stored; // why it was not fused into its readers
    int *order;             // its axes in memory, outermost first; NULL means row-major
    Room *room;             // of a state that grows
    struct Nest *nest;      // its loops; see passes/analysis/nest.h
    int group;              // nodes that share one loop over rows have the same number; 0 for none
    // Its calls in the entry function, counted from 1. It has several if it packs operands first,
    // or sums in chunks.
    int first_call, call_count;
};

// An input or output of the model.
typedef struct {
    const char *name;
    Type type; // of any kind; `node` has its storage type, or for strings is their block of u8
    int rank;
    Expr **shape;
    Node *node;
    const char *sequence; // of an output: the sequence whose data it is. The next is its table
    const Origin *origin; // of one of the graph's `values`: the node that gives it
} Port;

typedef LIST(Port *) Ports;

// A run's seed for the nodes that have none of their own, and for those that have.
typedef enum { SEED_FRESH, SEED_REPEATABLE, SEED_KINDS } SeedKind;

typedef struct {
    Ctx *ctx;
    const char *name;
    Ports inputs, outputs;
    Node *seed; // if it draws random numbers: a last input, which the model does not declare
    bool has_seed_of_each_kind; // in that input; otherwise one serves for all
    Ports values;           // the model's named tensors as they were expanded, for the `graph` dump
    LIST(Origin *) origins; // by index
    Exprs dims;             // the symbols that the caller sets
    Nodes nodes;            // the top region
    LIST(State *) states;

    // For the library, which can do more than generated C; see assumptions.h.
    bool can_reserve; // memory while it runs
    Exprs guards;     // conditions on the given symbols, without all of which it is not right
    Map call_values;  // a constant for each given symbol, if there is a call to assume things of
    Map guarded;      // the truth of each condition that has been assumed
    Exprs unguarded;  // the lengths of the state, and the symbols that follow from them
    uint64_t answers; // a bit for each question, set if the usual answer has proved wrong
    int question_count;

    // While it is being built.
    const Origin *origin;   // given to each new node
    const char *written_at; // if set, messages name this line of a user's code instead
    Nodes *region;          // where new nodes go
    Node *parent;
    Map known; // for common subexpressions
    int node_count;
    int64_t given_elements; // of its constants, not counting those that were folded
} Graph;

Graph *new_graph(Ctx *ctx, const char *name);

// The size of a tensor when each dimension is at its bound; INT64_MAX if there is none.
int64_t most_elements(const Node *node);
int64_t most_of(Expr *const *extents, int count);        // likewise, their product
double count_at_bounds(Expr *const *extents, int count); // likewise, with no limit
double likely_elements(const Node *node);
bool has_static_shape(const Node *node);
bool has_node(const Nodes *nodes, const Node *node);

// The distinct loads of `node`, and the rewriting of them; neither looks into its regions.
Exprs loads_of(Ctx *ctx, const Node *node);
void rewrite_node(Ctx *ctx, Node *node, RewriteRule rule, void *state);

// Appends the distinct tensors that `node` reads, not counting its regions.
void collect_sources(Ctx *ctx, const Node *node, Nodes *sources);

// By node id: how many nodes read each tensor, and which of them runs last.
typedef struct {
    int *counts;
    Node **last;
} Readers;

Readers find_readers(const Graph *graph);

// Appends every expression of `node` itself: shape, body, statements and so on.
void collect_expressions(Ctx *ctx, const Node *node, Exprs *roots);

// Appends the nodes of `region` and of the regions within it; an if or loop precedes its own.
void flatten_region(Ctx *ctx, const Nodes *region, Nodes *all);
Nodes all_nodes(const Graph *graph);

// Gives `node` the origins of `other` too, in the model's order.
void merge_origins(Ctx *ctx, Node *node, const Node *other);

// Sets `varies` from what the node reads, and for a kernel that of its targets too.
void update_varies(Ctx *ctx, Node *node);

// The value of a reduction over nothing, and one step of it. Max and min propagate NaN.
Expr *reduction_identity(Ctx *ctx, Reduction reduction, Type type);
Expr *reduction_step(Ctx *ctx, Reduction reduction, Expr *total, Expr *term);

#endif
