// Where even one row is too long for the cache, scratch keeps nothing close, and only takes room.
// There a member of a group is written over a value that it is the last to read.
#ifndef FUSEC_PASSES_GRAPH_ROW_OVERWRITES_H
#define FUSEC_PASSES_GRAPH_ROW_OVERWRITES_H

#include "ir/graph/graph.h"

// Sets `overwrites` in the members' nests. `last_readers` is by node id.
void choose_overwrites(Ctx *ctx, const Nodes *members, Node *const *last_readers);

#endif
