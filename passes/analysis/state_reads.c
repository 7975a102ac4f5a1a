#include "passes/analysis/state_reads.h"

#include "ir/graph/state.h"
#include "ir/loops/program.h"

static bool reads_panels(Ctx *ctx, Expr *factor) {
    Exprs parts = {0};
    collect(ctx, factor, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        if (part->op == OP_READ ? part->buffer->has_panels
                                : part->op == OP_LOAD && has_panels(resolve_home(ctx, part)->node))
            return true;
    return false;
}

Expr *find_sharer_of_state(Ctx *ctx, const Nest *nest) {
    FOR_EACH (Expr, factor, nest->factors) {
        if (!reads_panels(ctx, factor))
            continue;
        Exprs others = indices_not_in(ctx, &nest->outer, factor);
        Expr *fixed = NULL, *open = NULL;
        FOR_EACH (Expr, index, others)
            *(is_constant(extent_of(index)) ? &fixed : &open) = index;
        return open ? fixed : NULL;
    }
    return NULL;
}

Expr *find_panels_across(Ctx *ctx, const Nest *flat, Expr *lane) {
    Exprs reads = {0};
    if (lane && flat->factors.count)
        collect(ctx, flat->term, OP_READ, &reads);
    FOR_EACH (Expr, read, reads) {
        Exprs remainders = {0};
        if (read->buffer->has_panels)
            collect(ctx, read, OP_MOD, &remainders);
        FOR_EACH (Expr, remainder, remainders)
            if (remainder->operands[0] == lane)
                return read;
    }
    return NULL;
}

static Expr *join_panels(Ctx *ctx, Expr *expr, void *state) {
    (void)state;
    if ((expr->op != OP_FLOORDIV && expr->op != OP_MOD) || expr->operands[0]->op != OP_VAR ||
        expr->operands[0]->var->kind != VAR_INDEX || !is_integer(expr->operands[1], STATE_PANEL))
        return expr;
    return expr->op == OP_MOD ? expr->operands[0] : integer(ctx, 0);
}

static Expr *read_one_panel(Ctx *ctx, Expr *expr, void *has_changed) {
    if (expr->op != OP_READ || !expr->buffer->has_panels)
        return expr;
    Expr *offset = expr->operands[0], *joined = rewrite(ctx, offset, USES_INDEX, join_panels, NULL);
    Exprs indices = indices_of(ctx, offset);
    FOR_EACH (Expr, index, indices)
        if (!mentions(ctx, joined, index))
            return expr;
    *(bool *)has_changed = true;
    return read_lanes(ctx, expr->buffer, joined, 1, expr->operands[1], 1);
}

const Nest *as_if_one_panel(Ctx *ctx, const Nest *flat) {
    bool has_changed = false;
    Nest nest = *flat;
    if (nest.term)
        set_term(&nest, rewrite(ctx, nest.term, USES_MEMORY, read_one_panel, &has_changed));
    nest.value = rewrite(ctx, nest.value, USES_MEMORY, read_one_panel, &has_changed);
    nest.target = rewrite(ctx, nest.target, USES_MEMORY, read_one_panel, &has_changed);
    return has_changed ? copy_nest(ctx, &nest) : flat;
}
