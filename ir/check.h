// The rules that the IR keeps between passes. A broken one is our mistake: it fails with a message
// that starts "internal error" and names `stage`.
#ifndef FUSEC_IR_CHECK_H
#define FUSEC_IR_CHECK_H

#include "ir/graph/graph.h"
#include "ir/loops/program.h"

void check_graph(const Graph *graph, const char *stage);
void check_program(Ctx *ctx, const Program *program, const char *stage);

#endif
