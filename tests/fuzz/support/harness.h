// What the fuzzers share. Each tests/fuzz/NAME.c defines `try_input`, and becomes fuzz_NAME.
#ifndef FUSEC_TESTS_FUZZ_HARNESS_H
#define FUSEC_TESTS_FUZZ_HARNESS_H

#include "frontend/expand/expand.h"
#include "frontend/readers/readers.h"
#include "frontend/schemas/schemas.h"

// It may fail, as for any bad input. A crash, a hang or an internal error is a finding.
void try_input(Ctx *ctx, Bytes input);

// Runs `try_input` in a new context, and returns why it failed; NULL if it did not.
const char *refusal_of(Bytes input);

// An input may hold several files. This takes the first off it.
#define FILE_SEPARATOR "\n--next file--\n"
Bytes take_file(Bytes *input);

// Writes a file in a folder of this process's own, and returns its path.
const char *save_file(Ctx *ctx, const char *name, Bytes contents);

// Expands a model with the built-in ops, giving a size to whatever it leaves open.
void try_model(Ctx *ctx, const Model *model);

// Reads every byte, so that a sanitizer sees any that are out of bounds.
void touch_array(const Array *array);

#endif
