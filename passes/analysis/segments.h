// Covers a loop in steps of a tile's size: 21 columns in tiles of 2 vectors of 4 lanes are a
// segment of two whole steps, and a segment of one step whose second vector uses one lane.
#ifndef FUSEC_PASSES_ANALYSIS_SEGMENTS_H
#define FUSEC_PASSES_ANALYSIS_SEGMENTS_H

#include "ir/expr/expr.h"

// A stretch of a loop that is covered in equal steps.
typedef struct {
    Expr *start, *steps;
    int size;           // of a step, in vectors or rows
    int width;          // of a step, in rounds of the loop
    Expr *count;        // the lanes in use in a step's last vector
    Expr *latest_start; // if set, a step that would start later starts here
} Segment;

typedef struct {
    Segment items[3];
    int count;
} Segments;

// Steps of `vectors` vectors, and then a narrower tail.
Segments segments_of_lanes(Ctx *ctx, Expr *extent, int lanes, int vectors);

// Likewise, but the last vector moves back to end with the loop, and repeats a few rounds. Only a
// loop that is shorter than a vector leaves lanes unused.
Segments overlapping_segments(Ctx *ctx, Expr *extent, int lanes, int vectors);

// Steps of at most `rows` rows, as even as can be.
Segments segments_of_rows(Ctx *ctx, Expr *extent, int rows);

Expr *count_steps(Ctx *ctx, const Segments *segments);
Expr *lanes_in_use(Ctx *ctx, const Segment *segment, int vector, int lanes);

// The segment at one of its steps.
Segment segment_at(Ctx *ctx, Segment segment, Expr *step);

#endif
