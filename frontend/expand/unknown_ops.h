// Gathers the ops that have no schema, so that one message names them all.
#ifndef FUSEC_FRONTEND_EXPAND_UNKNOWN_OPS_H
#define FUSEC_FRONTEND_EXPAND_UNKNOWN_OPS_H

#include "frontend/language/interpreter.h"

typedef struct {
    Ctx *ctx;
    Map noted;
    Names ops, places; // in order
} UnknownOps;

void note_unknown(UnknownOps *unknown, const char *op, const char *place);
void refuse_unknown_ops(const UnknownOps *unknown); // fails if any was noted

#endif
