// Which outputs of a model are fed back to which of its inputs.
#ifndef FUSEC_FRONTEND_EXPAND_STATE_PAIRS_H
#define FUSEC_FRONTEND_EXPAND_STATE_PAIRS_H

#include "frontend/expand/expand.h"

// The model's own pairs, and then those that the options match. Fails, naming the pair, if the
// declarations show that one cannot be.
StatePairs match_state_pairs(Ctx *ctx, const Model *model, const ExpandOptions *options);

// NULL if there is none.
const StatePair *pair_of_input(const StatePairs *pairs, const char *name);
const StatePair *pair_of_output(const StatePairs *pairs, const char *name);

const char *describe_pair(Ctx *ctx, const StatePair *pair); // for the trail of a failure

#endif
