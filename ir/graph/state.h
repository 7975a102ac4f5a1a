// State between calls: an output that the next call takes as an input. One that grows lies in
// memory with room to spare, so that no element moves when rows are added.
#ifndef FUSEC_IR_GRAPH_STATE_H
#define FUSEC_IR_GRAPH_STATE_H

#include "ir/graph/graph.h"

enum { NO_AXIS = -1 };
enum { STATE_PANEL = 16 }; // elements: a line of floats, and a multiple of any target's lanes

// With the axes in the order [head, row, column], and panels along the rows, an element is at
// [head, row / STATE_PANEL, column, row % STATE_PANEL].
struct Room {
    int length_axis; // the one that grows
    Expr *capacity;  // its extent in memory
    int panel_axis;  // or NO_AXIS
};

struct State {
    Port *before, *after; // among the graph's inputs and outputs; both nodes have the same room
    Expr *length;         // the given symbol that counts its rows, or NULL if its size is fixed
    Expr *new_length;     // a formula of the graph's `dims` alone
};

// How far `axis` reaches in memory: in panels, if it is cut into them.
Expr *extent_in_memory(Ctx *ctx, const Node *node, int axis);

bool has_panels(const Node *node);
bool is_state_port(const Graph *graph, const Port *port);

#endif
