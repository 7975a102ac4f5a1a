// Lowers the statements of a `kernel` node. The outermost independent loop goes on threads, and
// the innermost on lanes if they all take the same path and read memory in runs.
#include "passes/lowering.h"

enum { MOST_VECTORS = 4 };

typedef struct {
    Ctx *ctx;
    Expr *index;
    Exprs varying; // the index, and the locals that differ from lane to lane
    int vectors;
    Strand strands[MOST_VECTORS];
    Expr *start;
} Widener;

static bool varies(const Widener *widener, Expr *expr) {
    FOR_EACH (Expr, var, widener->varying)
        if (mentions(widener->ctx, expr, var))
            return true;
    return false;
}

// Grows `varying`, and returns false if the lanes would part ways.
static bool trace_lanes(Widener *widener, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        bool moves =
            varies(widener, stmt->kind == STMT_FOR ? extent_of(stmt->target) : stmt->value);
        if (stmt->kind == STMT_ASSIGN && moves && !varies(widener, stmt->target))
            PUSH(widener->ctx, widener->varying, stmt->target);
        if (stmt->kind == STMT_STORE ? !varies(widener, stmt->target)
                                     : stmt->is_independent || (moves && stmt->kind != STMT_ASSIGN))
            return false;
        if (!trace_lanes(widener, &stmt->body) || !trace_lanes(widener, &stmt->otherwise))
            return false;
    }
    return true;
}

// How many lanes the loop can use; 1 if it should stay scalar.
static int count_lanes(const Step *step, Widener *widener, const Block *body) {
    Ctx *ctx = widener->ctx;
    for (int known = 0; known != widener->varying.count;) {
        known = widener->varying.count;
        if (!trace_lanes(widener, body))
            return 1;
    }
    Strand probe = probe_strand(ctx, widener->index);
    Exprs roots = {0}, parts = {0};
    collect_roots(ctx, body, &roots);
    FOR_EACH (Expr, var, widener->varying) {
        if (var != widener->index) {
            bind_vector(ctx, &probe, var, new_variable(ctx, "probe", var->type, probe.lanes));
            PUSH(ctx, roots, var);
        }
    }
    FOR_EACH (Expr, root, roots)
        roots.items[root_at] = widen(ctx, &probe, root);
    collect_in(ctx, &roots, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        if (part->op == OP_GATHER || (part->op == OP_READ && part->value.i != 1))
            return 1;
    return narrow_to(lanes_for(ctx, step->target, &roots), widener->index);
}

static Expr *vector_of(Widener *widener, int vector, Expr *expr) {
    Ctx *ctx = widener->ctx;
    Strand *strand = &widener->strands[vector];
    Expr *index =
        add(ctx, offset_by(ctx, widener->start, (int64_t)vector * strand->lanes), strand->lane);
    return splat(ctx, widen(ctx, strand, substitute(ctx, expr, &widener->index, &index, 1)),
                 strand->lanes);
}

static void widen_block(Widener *widener, const Block *from, Block *to) {
    Ctx *ctx = widener->ctx;
    FOR_EACH (Stmt, stmt, *from) {
        if (stmt->kind <= STMT_STORE && varies(widener, stmt->target)) {
            for (int vector = 0; vector < widener->vectors; vector++)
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

static void emit_segment(Widener *widener, const Segment *segment, int lanes, const Block *from,
                         Block *to) {
    Ctx *ctx = widener->ctx;
    widener->vectors = segment->size;
    for (int vector = 0; vector < segment->size; vector++) {
        Strand *strand = &widener->strands[vector];
        *strand = new_strand(ctx, lanes,
                             vector == segment->size - 1 ? segment->count : integer(ctx, lanes));
        FOR_EACH (Expr, var, widener->varying)
            if (var != widener->index)
                bind_vector(ctx, strand, var, new_variable(ctx, var->var->name, var->type, lanes));
    }
    widen_block(widener, from, to);
}

static bool emit_on_lanes(Step *step, const Stmt *loop, bool is_split, Block *block) {
    Ctx *ctx = step->lowering->ctx;
    Widener widener = {.ctx = ctx, .index = loop->target};
    PUSH(ctx, widener.varying, loop->target);
    int lanes = count_lanes(step, &widener, &loop->body);
    if (lanes == 1 || loop->target->range.hi == 0 || extent_of(loop->target)->uses & USES_MEMORY)
        return false;
    int vectors = step->target->isa == ISA_EVALUATOR ? 1 : MOST_VECTORS;
    Segments segments = segments_of_lanes(ctx, extent_of(loop->target), lanes, vectors);
    for (int i = 0; i < segments.count; i++) {
        Expr *round;
        Block *body = open_loop(step, block, segments.items[i].steps, is_split, i, &round);
        if (body == block && segments.count > 1) // its scalars need a scope of their own
            body = &add_statement(ctx, block, STMT_IF, NULL, boolean(ctx, true))->body;
        widener.start =
            add(ctx, segments.items[i].start, scale_by(ctx, round, segments.items[i].width));
        emit_segment(&widener, &segments.items[i], lanes, &loop->body, body);
    }
    return true;
}

static void emit_block(Step *step, const Block *statements, Block *block) {
    Ctx *ctx = step->lowering->ctx;
    FOR_EACH (Stmt, stmt, *statements) {
        if (stmt->is_independent && emit_on_lanes(step, stmt, false, block))
            continue;
        Stmt *copy = COPY_ARRAY(ctx, Stmt, stmt, 1);
        copy->body = copy->otherwise = (Block){0};
        emit_block(step, &stmt->body, &copy->body);
        emit_block(step, &stmt->otherwise, &copy->otherwise);
        PUSH(ctx, *block, copy);
    }
}

static bool has_checks(const Block *block) {
    FOR_EACH (Stmt, stmt, *block)
        if (stmt->kind == STMT_CHECK || has_checks(&stmt->body) || has_checks(&stmt->otherwise))
            return true;
    return false;
}

void emit_statements(Step *step, const Block *statements, Block *block) {
    const Stmt *loop = statements->count == 1 ? statements->items[0] : NULL;
    if (!step->may_split || !loop || !loop->is_independent || has_checks(statements)) {
        emit_block(step, statements, block);
    } else if (!emit_on_lanes(step, loop, true, block)) {
        Expr *round;
        block = open_loop(step, block, extent_of(loop->target), true, 0, &round);
        Block body = substitute_in_block(step->lowering->ctx, &loop->body, loop->target, round);
        emit_block(step, &body, block);
    }
}
