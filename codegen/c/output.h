// A program as C for users to build: NAME.c, NAME.h and the files that go beside them.
#ifndef FUSEC_CODEGEN_C_OUTPUT_H
#define FUSEC_CODEGEN_C_OUTPUT_H

#include "ir/base/output_files.h"
#include "ir/base/text.h"
#include "ir/loops/program.h"

typedef enum {
    WEIGHTS_DEFAULT, // source; incbin above 16 MB, but not for `portable`; a file above 2 GB
    WEIGHTS_SOURCE,  // in NAME.c
    WEIGHTS_INCBIN,  // in NAME.c.bin, which the assembler includes
    WEIGHTS_FILE     // in NAME.weights, which the caller loads
} WeightStorage;

typedef struct {
    const char *path; // DIR/NAME; NAME, made an identifier, begins every public name
    WeightStorage weights;
    bool with_main;    // NAME.c also has a `main` that runs the model on files
    const char *flags; // the options that made the program, for the header's comment; or NULL
} COptions;

typedef LIST(const char *) Paths;

// Adds the files to `pending`, for the caller to commit, and returns their paths. A stream, such as
// /dev/stdout, gets the header and the source as one file, and the NAME `model`.
Paths write_c_files(Ctx *ctx, PendingFiles *pending, const Program *program,
                    const COptions *options);

// NAME.c for reading: the weights' bytes are left out.
void print_c_source(Text *text, const Program *program, const COptions *options);

int64_t c_workspace_bytes(const Program *program, const COptions *options); // NAME_WORKSPACE_BYTES
int64_t c_state_bytes(const Program *program);                              // NAME_STATE_BYTES

#endif
