// Where the elements of a tensor are in memory.
#ifndef FUSEC_PASSES_ANALYSIS_ADDRESS_H
#define FUSEC_PASSES_ANALYSIS_ADDRESS_H

#include "ir/graph/graph.h"

// The axis of `node` that is `position`th in memory, outermost first.
int axis_at(const Node *node, int position);

// The tensor whose buffer holds the element that `read` loads, and where it is in that tensor.
Expr *resolve_home(Ctx *ctx, Expr *read);

// The place of that element among its own tensor's, in memory order.
Expr *offset_in_tensor(Ctx *ctx, const Expr *read);

// How far `offset` moves, on average, for a step of `index`; very far if data decides.
double typical_stride(Ctx *ctx, Expr *offset, Expr *index);

// Orders indices by how far `offset` moves with each, the farthest first.
void sort_by_stride(Ctx *ctx, Exprs *indices, Expr *offset);

#endif
