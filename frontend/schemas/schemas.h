// The ops that fusec knows: those built in, each file read on first use, and a user's own.
// docs/schemas.md describes the files.
#ifndef FUSEC_FRONTEND_SCHEMAS_SCHEMAS_H
#define FUSEC_FRONTEND_SCHEMAS_SCHEMAS_H

#include "frontend/model.h"
#include "ir/base/text.h"

typedef struct Schemas Schemas;

// Lives in `ctx`, and takes its memory from there whichever context a model has.
Schemas *create_schemas(Ctx *ctx);

// A user's op comes before a built-in one of the same name. `path` is for messages.
void add_schema_text(Schemas *schemas, const char *path, const char *chars, size_t size);

// Sorted names such as "onnx.Add": of one dialect, which must exist, or of all if it is NULL.
Names list_ops(Schemas *schemas, const char *dialect);

// Likewise, the ops of the user's files alone.
Names list_user_ops(Schemas *schemas);

// Either list, with the internal ops and the unsupported ones.
Names list_all_ops(Schemas *schemas, const char *dialect, bool only_users);

// The page of an op such as "onnx.Add", in Markdown. Fails if there is no such op.
void print_op_page(Text *text, Schemas *schemas, const char *name);

// One of an op's examples, as a model to compile and run.
typedef struct {
    const char *place; // "schemas/onnx/math.yaml:12"
    const char *text;
    Model *model;
    Arrays inputs;     // one for each of model->graph->inputs, which are fully declared
    Arrays outputs;    // expected, one for each output of the expanded graph
    const char *error; // if set, compiling or running must fail with a message that contains it
} Example;

// Examples are numbered through all the entries of an op. Reading one fails if it is malformed.
// Expand its model with an InputSetting that has `data` for each input, as `run` does.
int count_examples(Schemas *schemas, const char *name);
Example *read_example(Schemas *schemas, const char *name, int number);

#endif
