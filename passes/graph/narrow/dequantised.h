// Recognises a factor that is (code - zero) * scale, and codes that are some bits of a constant.
#ifndef FUSEC_PASSES_GRAPH_NARROW_DEQUANTISED_H
#define FUSEC_PASSES_GRAPH_NARROW_DEQUANTISED_H

#include "ir/graph/graph.h"

typedef struct {
    Expr *code;  // an integer
    Expr *zero;  // an i32 or an f32
    Expr *scale; // an f32
} Dequantised;

bool find_dequantised(Ctx *ctx, Expr *factor, Dequantised *parts);

// Bits that lie within one byte of a constant.
typedef struct {
    Node *source;
    Expr *place; // of the lowest, counted in bits from the start of `source`
    int bits;
    bool is_signed;
} BitField;

bool find_bit_field(Ctx *ctx, Expr *code, BitField *field);

// `expr` with `block` in place of `index`, if it keeps one value in each block of `size` rounds of
// `index`; otherwise NULL.
Expr *value_in_block(Ctx *ctx, Expr *expr, Expr *index, Expr *block, int64_t size);

#endif
