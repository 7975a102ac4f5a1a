// The names and parameters of a model in C. Private to this folder and to output.c.
#ifndef FUSEC_CODEGEN_C_INTERFACE_INTERFACE_H
#define FUSEC_CODEGEN_C_INTERFACE_INTERFACE_H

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

// The causes of a status that follow the program's own.
enum { OTHER_WEIGHTS = 1, NEWER_WEIGHTS, DAMAGED_WEIGHTS, UNSUPPORTED_PROCESSOR, OTHER_SIZES };

static inline int status_of(const Output *output, int cause) {
    return output->program->messages.count + cause;
}

bool has_strings(const Output *output); // among its tensors
void print_main(Text *text, const Output *output);

// codegen/c/output.c: the work on one program, which a family repeats for each member.
void begin_entry(Output *output, const Program *program);
void print_kernels_and_calls(Output *output);

// family.c. The first and the last also serve a program that is in none.
const char *private_name(const Output *output, const Program *member, const char *ending);
void print_members(Output *leader);
void print_choice(Text *text, const Output *output, const Strings *arguments); // within NAME_run

// weights_check.c, for a model that takes its weights: the functions, and their call in NAME_run.
enum { WEIGHTS_NOTES_BYTES = DATA_ALIGNMENT }; // at the start of the workspace
void print_weights_checks(Text *text, const Output *output);
void print_weights_test(Text *text, const Output *output);

// state.c: what a model with a state adds. Each does nothing for one with none.
void reserve_state_names(const Output *output);
void declare_state_functions(Text *text, const Output *output);
void print_state_functions(Text *text, const Output *output);
void print_state_entry(const Output *output, int status_for_other_sizes); // both within NAME_run
void print_state_exit(const Output *output);
bool is_set_by_caller(const Program *program, int dim); // and not by the state or the run

// layout.c: NAME_workspace_bytes, and the start of NAME_run that shares its work.
void print_layout(const Output *output);
void print_workspace_function(Text *text, const Output *output);
void print_layout_call(const Output *output);

#endif
