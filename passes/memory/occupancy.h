// Which bytes of the workspace are taken, and when.
#ifndef FUSEC_PASSES_MEMORY_OCCUPANCY_H
#define FUSEC_PASSES_MEMORY_OCCUPANCY_H

#include "ir/base/collections.h"

#include <stdint.h>

typedef struct Period Period;

typedef struct {
    int first, last; // steps
    int64_t offset, bytes;
} Reservation;

typedef LIST(Reservation) Reservations;

// An empty workspace for the steps from `first` to `last`.
Period *new_period(Ctx *ctx, int first, int last);

// Takes the lowest `bytes` that are free from step `first` to `last`, and returns their offset.
int64_t take_room(Ctx *ctx, Period *all, int first, int last, int64_t bytes);

// Likewise for several parts that must keep their distances. Their offsets are from the one that it
// returns, which is `least` or more.
int64_t take_rooms(Ctx *ctx, Period *all, const Reservations *parts, int64_t least);

#endif
