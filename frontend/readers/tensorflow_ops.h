// One node of a GraphDef as an op of `ge`: its name, attributes and outputs.
#ifndef FUSEC_FRONTEND_READERS_TENSORFLOW_OPS_H
#define FUSEC_FRONTEND_READERS_TENSORFLOW_OPS_H

#include "frontend/readers/tensorflow_tensor.h"

enum { MAX_NODE_OUTPUTS = 4096 };

const char *name_in_ge(const char *op);

// An empty value if the node has no such attribute.
const Tensorflow__Value *find_node_value(const Tensorflow__Node *from, const char *name);

// All but those that name functions.
void read_node_attributes(Ctx *ctx, const Tensorflow__Node *from, ModelNode *node);

// The file does not list a node's outputs. This many matter even if nothing reads them.
int count_node_outputs(Ctx *ctx, const Tensorflow__Node *from);

// Where the output of this name comes among those of `op`; 0 for a name that is not known.
int place_of_output(const char *op, const char *name);

#endif
