// Turns scalar code into explicit vectors, and cuts a loop into steps of a tile's size.
#ifndef FUSEC_PASSES_VECTORISE_H
#define FUSEC_PASSES_VECTORISE_H

#include "ir/program.h"

// One vector's worth of a loop's rounds.
typedef struct {
    Expr *lane; // the index that runs across the lanes
    int lanes;
    Expr *count; // of the lanes that are in use, at least 1
    Map vectors; // for each expression, its vector form
    uint64_t var_bits;
    bool is_probe;
} Strand;

Strand new_strand(Ctx *ctx, int lanes, Expr *count);

// Two lanes along `index` itself: enough to see what widening would give.
Strand probe_strand(Ctx *ctx, Expr *index);

// From now on the scalar local `var` stands for `vector`.
void bind_vector(Ctx *ctx, Strand *strand, Expr *var, Expr *vector);

// `expr` on every lane. What is the same on all lanes stays a scalar.
Expr *widen(Ctx *ctx, Strand *strand, Expr *expr);

// The most lanes that fit the target, for widened expressions.
int lanes_for(Ctx *ctx, const Target *target, const Exprs *widened);

// Fewer lanes, if half of them would cover all of `index`.
int narrow_to(int lanes, const Expr *index);

// A stretch of a loop that is covered in equal steps.
typedef struct {
    Expr *start, *steps;
    int size;    // of a step, in vectors or rows
    int width;   // of a step, in rounds of the loop
    Expr *count; // the lanes in use in a step's last vector
} Segment;

typedef struct {
    Segment items[3];
    int count;
} Segments;

// Steps of `vectors` vectors, and then a narrower tail.
Segments segments_of_lanes(Ctx *ctx, Expr *extent, int lanes, int vectors);

// Steps of at most `rows` rows, as even as can be.
Segments segments_of_rows(Ctx *ctx, Expr *extent, int rows);

#endif
