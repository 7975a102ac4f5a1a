// Adds nodes to a core graph. Equal computations are shared, and a plain copy is its source.
// Indices passed in come from `new_index`, with extents of constants and symbols only.
#ifndef FUSEC_IR_GRAPH_BUILDER_H
#define FUSEC_IR_GRAPH_BUILDER_H

#include "ir/graph/graph.h"

// The shapes of ports are as the user sees them; a complex port's node has one more axis.
Node *add_input(Graph *graph, const char *name, Type type, int rank, Expr *const *shape);
void add_output(Graph *graph, const char *name, Type type, Node *value);

// A u64 that differs with the graph's seed, and with the step of each loop that is being built.
Expr *random_seed(Graph *graph, SeedKind kind);

// A symbol that the caller sets.
Expr *add_input_dim(Graph *graph, const char *name, Range range, int64_t likely);

// `data` must outlive the graph.
Node *add_const(Graph *graph, Type type, int rank, const int64_t *shape, const void *data);
Node *add_const_like(Graph *graph, Type type, const Node *constant, const void *data); // in shape

// Y[axes] = body. An axis that is the constant 0 has size 1.
Node *add_compute(Graph *graph, int rank, Expr *const *axes, Expr *body);

// Y[axes] = the reduction of `body` over `inner`.
Node *add_reduction(Graph *graph, int rank, Expr *const *axes, Reduction reduction, int inner_count,
                    Expr *const *inner, Expr *body);

// Requires `condition` for all values of the indices that it mentions. It vanishes if it is proved,
// and calls `fail` with `message` if it is disproved outside all regions; otherwise it runs, and
// the message is prefixed with the current origin.
const char *locate_message(const Graph *graph, const char *message); // names the current node
void add_requirement(Graph *graph, Expr *condition, const char *message);

// A check of a condition that mentions no index, whose failure corrects the answer to `question`.
void add_answer_check(Graph *graph, Expr *condition, int question, const char *message);

// Whether a size can stand in a shape as it is. One that is read from memory needs a symbol, and so
// does a long one, since a chain of ops that each mention a size twice would double it each time.
bool is_plain_size(const Expr *size);

// A run-time i64, which may load but mention no index, as a symbol. The run fails unless it lies
// in `range`. A plain size that is proved in range is returned as it is.
Expr *add_dim(Graph *graph, const char *name, Expr *value, Range range);

// A symbol for `value` in any case, with no check: the caller vouches for `range`.
Expr *name_size(Graph *graph, const char *name, Expr *value, Range range);

// A tensor for kernels and `add_write` to fill. It may be read only when they have, and an element
// that none wrote may hold anything.
Node *add_buffer(Graph *graph, Type type, int rank, Expr *const *shape);

// buffer[leading..., i...] = value[i...]. Computations read a buffer as it is when the last write
// in their region is done, so `value` must not depend on `buffer`; see `add_carry`.
void add_write(Graph *graph, Node *buffer, int leading_count, Expr *const *leading, Node *value);

// Likewise buffer[start + i] = value[i]. The caller vouches that it fits.
void add_write_from(Graph *graph, Node *buffer, Expr *start, Node *value);

// Runs `statements`, which store to buffers through OP_LOAD targets. An expression is evaluated
// where its statement stands, so a value that must outlast a store or an assignment needs a local.
void add_kernel(Graph *graph, Block statements);

// A condition mentions no index. Buffers that carry results out of a region may be added inside
// it, and the writes that fill them are its last nodes.
Node *begin_if(Graph *graph, Expr *condition);
void begin_else(Graph *graph, Node *branch);

// Runs at most `trips` times, with the step number in the node's `symbol`, and while `condition`
// holds: it is evaluated before each step, and may load from carried buffers.
Node *begin_loop(Graph *graph, Expr *trips, Expr *condition);

// Ends a step: states[n] = values[n], all at once. A state is a buffer, first written before the
// loop, that holds the final value after it. One that has a start is written from there on,
// or if the value has one axis fewer, in that row.
void add_carry(Graph *graph, int count, Node *const *states, Node *const *values,
               Expr *const *starts);

// Goes back to the region around an if or loop; `resume_region` enters one of its regions again.
void end_region(Graph *graph, Node *control);
void resume_region(Graph *graph, Node *control, int region);

// For the passes: nodes that are in no region yet, and turning a tensor into a constant.
Node *new_computation(Graph *graph, int rank, Expr *const *axes, const Exprs *inner, Expr *body);
Node *new_copy(Graph *graph, Node *value);
void make_constant(Node *node, const void *data);

#endif
