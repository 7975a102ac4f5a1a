// Writes the statements of a `kernel` node, with the loops that its plan names on lanes.
#include "passes/analysis/widen.h"
#include "passes/lower/lowering.h"

typedef struct {
    Ctx *ctx;
    Expr *index;
    const LanePlan *plan;
    Segment segment;
    Strand strands[MOST_STATEMENT_VECTORS];
} Widener;

static Expr *vector_of(Widener *widener, int vector, Expr *expr) {
    Ctx *ctx = widener->ctx;
    Strand *strand = &widener->strands[vector];
    Expr *index = add(ctx, offset_by(ctx, widener->segment.start, (int64_t)vector * strand->lanes),
                      strand->lane);
    return splat(ctx, widen(ctx, strand, substitute(ctx, expr, &widener->index, &index, 1)),
                 strand->lanes);
}

static void widen_block(Widener *widener, const Block *from, Block *to) {
    Ctx *ctx = widener->ctx;
    FOR_EACH (Stmt, stmt, *from) {
        if (stmt->kind <= STMT_STORE && mentions_any(ctx, stmt->target, &widener->plan->varying)) {
            for (int vector = 0; vector < widener->segment.size; vector++)
                add_statement(ctx, to, stmt->kind, vector_of(widener, vector, stmt->target),
                              vector_of(widener, vector, stmt->value));
            continue;
        }
        Stmt *copy = COPY_ARRAY(ctx, Stmt, stmt, 1);
        copy->body = copy->otherwise = (Block){0};
        widen_block(widener, &stmt->body, &copy->body);
        widen_block(widener, &stmt->otherwise, &copy->otherwise);
        PUSH(ctx, *to, copy);
    }
}

static void start_strands(Widener *widener) {
    Ctx *ctx = widener->ctx;
    int lanes = widener->plan->lanes;
    for (int vector = 0; vector < widener->segment.size; vector++) {
        Strand *strand = &widener->strands[vector];
        *strand = new_strand(ctx, lanes, lanes_in_use(ctx, &widener->segment, vector, lanes));
        FOR_EACH (Expr, var, widener->plan->varying)
            if (var != widener->index)
                bind_vector(ctx, strand, var, new_variable(ctx, var->var->name, var->type, lanes));
    }
}

static void emit_on_lanes(const Lowering *lowering, const Stmt *loop, const LanePlan *plan,
                          bool is_split, Block *block) {
    Ctx *ctx = lowering->ctx;
    Widener widener = {.ctx = ctx, .index = loop->target, .plan = plan};
    Segments segments = segments_of_lanes(ctx, extent_of(loop->target), plan->lanes, plan->vectors);
    for (int i = 0; i < segments.count; i++) {
        OpenLoop opened = open_loop(lowering, block, segments.items[i].steps, is_split, i);
        Block *body = opened.body;
        if (body == block && segments.count > 1) // its scalars need a scope of their own
            body = &add_statement(ctx, block, STMT_IF, NULL, boolean(ctx, true))->body;
        widener.segment = segment_at(ctx, segments.items[i], opened.round);
        start_strands(&widener);
        widen_block(&widener, &loop->body, body);
    }
}

static void emit_block(const Lowering *lowering, const KernelPlan *plan, const Block *statements,
                       Block *block) {
    FOR_EACH (Stmt, stmt, *statements) {
        const LanePlan *lanes = map_get(&plan->lane_plans, stmt);
        if (lanes) {
            emit_on_lanes(lowering, stmt, lanes, false, block);
            continue;
        }
        Stmt *copy = COPY_ARRAY(lowering->ctx, Stmt, stmt, 1);
        copy->body = copy->otherwise = (Block){0};
        emit_block(lowering, plan, &stmt->body, &copy->body);
        emit_block(lowering, plan, &stmt->otherwise, &copy->otherwise);
        PUSH(lowering->ctx, *block, copy);
    }
}

void emit_statements(const Lowering *lowering, const KernelPlan *plan, Block *block) {
    if (!plan->splits_statements) {
        emit_block(lowering, plan, &plan->statements, block);
        return;
    }
    const Stmt *loop = plan->statements.items[0];
    const LanePlan *lanes = map_get(&plan->lane_plans, loop);
    if (lanes) {
        emit_on_lanes(lowering, loop, lanes, true, block);
        return;
    }
    Block body = {0};
    emit_block(lowering, plan, &loop->body, &body);
    OpenLoop share = open_loop(lowering, block, extent_of(loop->target), true, 0);
    *share.body = substitute_in_block(lowering->ctx, &body, loop->target, share.round);
}
