// The names and parameters of a model in C. Private to output.c and main.c.
#ifndef FUSEC_CODEGEN_C_INTERFACE_H
#define FUSEC_CODEGEN_C_INTERFACE_H

#include "codegen/c/weights.h"

typedef struct {
    Ctx *ctx;
    const Program *program;
    const COptions *options;
    const char *file_name; // NAME
    const char *prefix;    // NAME as an identifier
    const char *macros;    // and in capitals
    CFile *file;
    CFunction *entry;
    WeightPlan weights;
    LIST(Argument *) tensors; // the inputs, then the outputs
    Exprs sizes;        // the program's dimensions, then the outputs' sizes that follow from them
    Strings members;    // of NAME_dims, one for each of those
    Strings parameters; // of NAME_run
} Output;

static inline bool takes_weights(const Output *output) {
    return output->weights.storage == WEIGHTS_FILE;
}

void print_main(Text *text, const Output *output);

// layout.c: NAME_workspace_bytes, and the start of NAME_run that shares its work.
void print_layout(const Output *output);
void print_layout_call(const Output *output);

#endif
