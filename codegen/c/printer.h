// Prints the loop IR as C. Whoever starts a file prints the entry function's first lines, which
// say where its tensors are: output.c does for users, and cc_engine.c for this process.
#ifndef FUSEC_CODEGEN_C_PRINTER_H
#define FUSEC_CODEGEN_C_PRINTER_H

#include "codegen/c/helpers.h"
#include "ir/loops/program.h"

typedef struct {
    const char *name;
    const char *task; // what a thread calls, or NULL; also the tag of its arguments' structure
    Block calls;
} CKernel;

// One C file.
typedef struct {
    Ctx *ctx;
    const Program *program;
    bool has_threads;          // the entry function has a variable `parallel`
    bool has_tasks;            // a kernel runs on them
    bool has_weights_as_bytes; // from a file, and so little-endian
    bool profile;              // it has `invocation`, and marks its calls
    TakenNames names;
    Map kernels; // Function -> CKernel
    Helpers helpers;
    Text code; // all that follows the helpers
} CFile;

// One function in it.
typedef struct {
    Ctx *ctx;
    CFile *file;
    Text *out;
    TakenNames names;
    Map spellings;   // Var or Buffer -> its C
    Map used;        // the Vars and Buffers that the body needs
    Buffers buffers; // those Buffers, in order
    Map declared;    // the locals in scope
    int calls;       // printed so far
    bool is_entry, has_status;
} CFunction;

// file.c

CFile *begin_c_file(Ctx *ctx, const Program *program);
void print_kernels(CFile *file);

// Prints the statements of the entry function, all but its last return. `locate` gives the
// address of each input, output and constant that has no spelling yet.
typedef const char *(*Locator)(Ctx *ctx, const Buffer *buffer, const void *state);
void print_entry_body(CFunction *entry, Locator locate, const void *state);

void print_feature_macros(Text *text, const Target *target); // for the `target` attribute

// Prints the prelude, the helpers that were used, and the code.
void finish_c_file(CFile *file, Text *text);

// comments.c

const char *parameter_hint(Ctx *ctx, const CKernel *kernel, int parameter); // or NULL
void print_kernel_comment(CFunction *f, const Function *function, const CKernel *kernel);

// statements.c

CFunction *begin_c_function(CFile *file, const Block *body);
void set_spelling(CFunction *function, const void *subject, const char *spelling);
void excuse_if_unused(CFunction *function, const void *subject); // prints "(void)name;"
const char *spelling_of(const CFunction *function, const void *subject);
// Its spelling, which is first made from `hint`, or from `stem` if that is NULL.
const char *claim_spelling(CFunction *function, const void *subject, const char *hint,
                           const char *stem);
const char *variable_name(CFunction *function, const Expr *variable);
void print_c_block(CFunction *function, const Block *block);

// Expressions; see code.h. Each may first print declarations of temporaries, to keep lines short.

// The type in which to hold the value: with 32-bit indices, an i64 that is proved small is an i32.
Type held_type(const CFunction *function, const Expr *expr);
const char *c_expression(CFunction *function, Expr *expr);
const char *c_negation(CFunction *function, Expr *condition);
const char *c_bound(CFunction *function, Expr *extent, bool may_change); // to follow a `<`
const char *c_address(CFunction *function, const Buffer *buffer, Expr *offset);
void print_store(CFunction *function, Expr *place, Expr *value);
void print_prefetch(CFunction *function, Expr *place);

#endif
