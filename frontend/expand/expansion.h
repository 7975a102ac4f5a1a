// What the parts of `expand_model` share. Private to frontend/.
#ifndef FUSEC_FRONTEND_EXPAND_EXPANSION_H
#define FUSEC_FRONTEND_EXPAND_EXPANSION_H

#include "frontend/language/interpreter.h"
#include "frontend/text/graph_text.h"

// boundary.c: adds the model's inputs to the graph and binds their names in `scope`; the names of
// their dimensions go in `dims`.
void bind_model_inputs(Interpreter *in, Scope *scope, Scope *dims);
void check_dim_names(Interpreter *in); // after expansion: each --dim must have named something
const Names *needed_outputs(Interpreter *in); // the model's, or the user's and the state's
void add_model_output(Interpreter *in, const char *name, Value value);

// state_sizes.c
void add_state_output(Interpreter *in, const StatePair *pair, Value value);
void settle_idle_state_sizes(Interpreter *in); // after all of those

// modest_bounds.c: narrows the suggested bounds, where together they would allow huge tensors.
void make_suggestions_modest(Interpreter *in);

// cache_bounds.c: widens the bounds that an expansion, which has ended, suggests.
void fit_suggestions_to_caches(Interpreter *in);

// expand.c
Interpreter *new_interpreter(Ctx *ctx, Schemas *schemas, const Model *model,
                             ExpandOptions *options);

void expand_once(Interpreter *in); // tries.c says how often

// script.c
void check_script(Interpreter *in); // fails on an op that has no schema
void expand_script(Interpreter *in, Scope *scope);

// nodes.c
void check_nodes(Interpreter *in, const Names *outputs); // likewise, among those that are needed
void expand_nodes(Interpreter *in, Scope *scope, const Names *outputs);
Value model_value(Interpreter *in, const Scope *scope, const char *name);
void note_value(Interpreter *in, const char *name, Value value, const Origin *origin);

// The one of a model's `functions`, by full name, that `node` calls; NULL if it calls none.
ModelFunction *function_of(Ctx *ctx, const Map *functions, const ModelNode *node);

// model_size.c: the nodes with each function written out. Fails if that is past a limit.
int count_model_nodes(Ctx *ctx, const ModelGraph *graph, const Map *functions);

// graph_text.c: `stored` and `write`, which only a graph in text has.
void bind_script_functions(Interpreter *in, Scope *scope);

// print_constants.c: what the two dumps share.
typedef struct {
    Text *text;
    const ConstantFile *file;
    FILE *stream;
    int64_t offset;
} ConstantPrinter;

const char *name_as_text(Ctx *ctx, const char *name);
void print_number(Text *text, Type type, Scalar value);
void print_constant(ConstantPrinter *printer, const Array *array);
void print_script(Text *text, const ConstantPrinter *printer); // a header, and the printer's text

#define CONSTANTS_MAGIC "fusec constants 1\n"

#endif
