// The IR as text for people to read.
#ifndef FUSEC_IR_PRINT_PRINT_H
#define FUSEC_IR_PRINT_PRINT_H

#include "ir/base/text.h"
#include "ir/graph/graph.h"
#include "ir/loops/program.h"

// For messages: "2 * seq + 1", and "f32[batch, 512]".
const char *describe_expr(Ctx *ctx, Expr *expr);
const char *describe_tensor(Ctx *ctx, Type type, int rank, Expr *const *shape);

// The calls that compute a node of a lowered graph: "kernel 3", "kernels 3-4" or "no kernel".
const char *describe_calls(Ctx *ctx, const Node *node);

// The graph after any pass: what each kernel computes, from which of the model's nodes, and why
// its value is stored.
void print_graph(Text *text, const Graph *graph);

// Variables are numbered within a function, so equal functions print alike.
void print_function_body(Text *text, const Function *function);
void print_program(Text *text, const Program *program);

#endif
