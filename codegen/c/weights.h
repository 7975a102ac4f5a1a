// The three ways in which generated C gets its constants.
#ifndef FUSEC_CODEGEN_C_WEIGHTS_H
#define FUSEC_CODEGEN_C_WEIGHTS_H

#include "codegen/c/output.h"
#include "codegen/c/printer.h"

enum { WEIGHTS_HEADER_BYTES = DATA_ALIGNMENT };

typedef struct {
    Ctx *ctx;
    const Program *program;
    const char *prefix;                   // of the model's public names
    WeightStorage storage;                // not WEIGHTS_DEFAULT
    Buffers constants;                    // those that the code reads, by offset
    uint8_t header[WEIGHTS_HEADER_BYTES]; // of the file, if they go in one
} WeightPlan;

WeightStorage storage_for(const Program *program, WeightStorage chosen); // not WEIGHTS_DEFAULT

// `used` holds the buffers of the entry function.
WeightPlan plan_weights(Ctx *ctx, const Program *program, const Buffers *used, const char *prefix,
                        WeightStorage storage);

// Prints what must come before the entry function: for WEIGHTS_FILE, the array `NAME_header`.
void declare_weights(CFile *file, const WeightPlan *weights);

// A Locator, whose state is the Weights. For WEIGHTS_FILE there must be a parameter `weights`.
const char *locate_constant(Ctx *ctx, const Buffer *buffer, const void *weights);

// Prints statements that return `status` unless what follows the header at `weights` is whole.
void print_checksum_test(Text *text, const WeightPlan *weights, int status);

void write_weights_as_c(FILE *source, const WeightPlan *weights); // for WEIGHTS_SOURCE, at its end
void write_weights_file(FILE *file, const WeightPlan *weights);   // for the others

#endif
