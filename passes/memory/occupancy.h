// Which bytes of the workspace are taken, and when.
#ifndef FUSEC_PASSES_MEMORY_OCCUPANCY_H
#define FUSEC_PASSES_MEMORY_OCCUPANCY_H

#include "ir/base/context.h"

#include <stdint.h>

typedef struct Period Period;

// An empty workspace for the steps from `first` to `last`.
Period *new_period(Ctx *ctx, int first, int last);

// Takes the lowest `bytes` that are free from step `first` to `last`, and returns their offset.
int64_t take_room(Ctx *ctx, Period *all, int first, int last, int64_t bytes);

#endif
