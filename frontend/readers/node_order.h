// The order of a graph's nodes.
#ifndef FUSEC_FRONTEND_READERS_NODE_ORDER_H
#define FUSEC_FRONTEND_READERS_NODE_ORDER_H

#include "frontend/model.h"

// Puts each node, in subgraphs too, after those that it reads; a sorted graph stays as it is.
// Returns the names that the graph reads from outside itself.
Names order_nodes(Ctx *ctx, ModelGraph *graph);

#endif
