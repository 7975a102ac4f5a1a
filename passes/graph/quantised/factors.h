// Sees the bytes behind a dequantised tensor, and states them in the type that a reader wants.
#ifndef FUSEC_PASSES_GRAPH_QUANTISED_FACTORS_H
#define FUSEC_PASSES_GRAPH_QUANTISED_FACTORS_H

#include "ir/expr/meanings.h"
#include "ir/graph/graph.h"

// A value that is (codes - zero) * scale. `codes` is NULL for one that is not of this form.
typedef struct {
    Expr *codes, *zero, *scale; // the scale is NULL for an integer
} Quantised;

// How codes are held. A byte type takes them 128 further on if they have the other signedness. A
// wider type takes them as unsigned bytes, less `centre`.
typedef struct {
    Type type;
    int64_t centre;
    bool is_padded; // so wide codes are stored, which puts them straight into the padded tensor
} Holding;

// Adds the nodes that hold the codes of `value` in that way.
Quantised find_codes(Graph *graph, Expr *value, Holding holding);

// One factor of a contraction. `read` loads a computation; the codes are over that computation's
// own axes, and the zero point and the scale are at the load.
typedef struct {
    Expr *read;
    Quantised parts;
} Factor;

// As bytes of the type `wanted`, with a zero point and a scale that are the same all along the sum.
bool match_factor(Graph *graph, const Node *node, Expr *read, Type wanted, Factor *factor);

// A factor of unsigned bytes in the wider `type`, and less its zero point if that is a constant. No
// code is then further than 255 from 0.
Factor widen_factor(Graph *graph, const Factor *factor, Type type);

Expr *read_codes(Graph *graph, const Factor *factor); // at the load

bool fits_type(Range range, Type type);

// The i32 that is nearest to an f32 within 2^22, plus `offset`.
Expr *round_to_integer(Ctx *ctx, Expr *value, Expr *offset);

#endif
