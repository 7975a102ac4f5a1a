// Widens expressions. A read whose address moves evenly with the lane is one vector read; any
// other is a gather. A tail uses the same code with fewer lanes in use.
#include "passes/analysis/widen.h"
#include "ir/expr/affine.h"

Strand new_strand(Ctx *ctx, int lanes, Expr *count) {
    int64_t most = count->range.hi < 2 && lanes > 1 ? 2 : count->range.hi;
    Expr *lane = new_index(ctx, "lane", integer(ctx, most));
    return (Strand){.lane = lane, .lanes = lanes, .count = count, .var_bits = lane->var_bits};
}

Strand probe_strand(Ctx *ctx, Expr *index) {
    Strand strand = {.lane = index, .lanes = 2, .count = integer(ctx, 2), .is_probe = true};
    // Not 0 and 1, which would decide comparisons that more lanes leave open.
    bind_vector(ctx, &strand, index, new_variable(ctx, "probe", TYPE_I64, strand.lanes));
    return strand;
}

void bind_vector(Ctx *ctx, Strand *strand, Expr *var, Expr *vector) {
    map_put(ctx, &strand->vectors, var, vector);
    strand->var_bits |= var->var_bits;
}

// The terms of an offset that are the same in every lane. With those apart, the rows of a tile
// gather by one vector, which is taken to pieces only once.
static Expr *common_to_lanes(Ctx *ctx, Strand *strand, Expr *offset) {
    Sum sum = terms_of(offset);
    Expr *common = integer(ctx, sum.constant);
    for (int i = 0; i < sum.count; i++)
        if (widen(ctx, strand, sum.terms[i].product)->lanes == 1)
            common =
                add(ctx, common, scale_by(ctx, sum.terms[i].product, sum.terms[i].coefficient));
    return common;
}

static Expr *widen_read(Ctx *ctx, Strand *strand, Expr *read) {
    Expr *offset = read->operands[0], *is_there = read->operands[1];
    Expr *count = multiply(ctx, is_there, strand->count);
    Expr *stride = stride_of(ctx, offset, strand->lane);
    if (stride && widen(ctx, strand, stride) == stride) {
        Expr *first =
            widen(ctx, strand, subtract(ctx, offset, multiply(ctx, stride, strand->lane)));
        if (first->lanes == 1 && is_integer(stride, 0))
            return read_lanes(ctx, read->buffer, first, 1, is_there, 1);
        if (first->lanes == 1)
            return read_spaced(ctx, read->buffer, first, stride, count, strand->lanes);
    }
    Expr *start = common_to_lanes(ctx, strand, offset);
    Expr *offsets = widen(ctx, strand, subtract(ctx, offset, start));
    return gather_lanes(ctx, read->buffer, widen(ctx, strand, start),
                        splat(ctx, offsets, strand->lanes), count);
}

static Expr *widen_operation(Ctx *ctx, Strand *strand, Expr *expr) {
    Expr *operands[3];
    int lanes = 1;
    for (int i = 0; i < expr->count; i++) {
        operands[i] = widen(ctx, strand, expr->operands[i]);
        lanes = operands[i]->lanes > lanes ? operands[i]->lanes : lanes;
    }
    for (int i = 0; i < expr->count; i++)
        operands[i] = splat(ctx, operands[i], lanes);
    return rebuild(ctx, expr, operands);
}

// A position that is wanted as an i32 is counted in i32 lanes, of which twice as many fit.
static Expr *widen_cast(Ctx *ctx, Strand *strand, Expr *expr) {
    Expr *position = expr->operands[0];
    bool narrows = position->type == TYPE_I64 && expr->type == TYPE_I32;
    Expr *stride = narrows ? stride_of(ctx, position, strand->lane) : NULL;
    if (!stride || !is_integer(stride, 1))
        return widen_operation(ctx, strand, expr);
    Expr *first = cast(ctx, TYPE_I32, widen(ctx, strand, subtract(ctx, position, strand->lane)));
    return add(ctx, splat(ctx, first, strand->lanes),
               strand->is_probe ? new_variable(ctx, "probe", TYPE_I32, strand->lanes)
                                : iota(ctx, TYPE_I32, strand->lanes));
}

Expr *widen(Ctx *ctx, Strand *strand, Expr *expr) {
    if (!(expr->var_bits & strand->var_bits))
        return expr;
    Expr *vector = map_get(&strand->vectors, expr);
    if (vector)
        return vector;
    vector = expr == strand->lane  ? iota(ctx, TYPE_I64, strand->lanes)
             : expr->op == OP_READ ? widen_read(ctx, strand, expr)
             : expr->op == OP_CAST ? widen_cast(ctx, strand, expr)
                                   : widen_operation(ctx, strand, expr);
    map_put(ctx, &strand->vectors, expr, vector);
    return vector;
}

int lanes_for(Ctx *ctx, const Target *target, const Exprs *widened) {
    if (!target)
        return INTERPRETED_LANES;
    Exprs parts = {0};
    collect_in(ctx, widened, OP_COUNT, &parts);
    int widest = 4; // masks are made of 32-bit lanes
    FOR_EACH (Expr, part, parts)
        if (part->lanes > 1 && type_size(part->type) > widest)
            widest = type_size(part->type);
    if (widest > 4 && target->lacks_64_bit_lanes)
        return 1;
    return target->vector_bytes ? target->vector_bytes / widest : 1;
}

int narrow_to(int lanes, const Expr *index) {
    while (lanes > 2 && lanes / 2 > index->range.hi)
        lanes /= 2;
    return lanes;
}
