// What a program needs besides its weights and workspace. The C compiler has the last word on
// both, so these are estimates; docs/devices.md compares them with measurements.
#ifndef FUSEC_CODEGEN_FOOTPRINT_H
#define FUSEC_CODEGEN_FOOTPRINT_H

#include "ir/loops/program.h"

typedef struct {
    int64_t code, stack; // in bytes
} Footprint;

Footprint estimate_footprint(const Program *program);

#endif
