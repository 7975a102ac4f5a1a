// Chooses the loops of a `kernel` node that run on lanes: the innermost independent ones, if all
// lanes take the same path and read memory in runs. The evaluator gains from lanes however they
// read.
#include "passes/analysis/widen.h"
#include "passes/schedule/kernels.h"

// Grows `varying`, and returns false if the lanes would part ways.
static bool trace_lanes(Ctx *ctx, Exprs *varying, const Block *block) {
    FOR_EACH (Stmt, stmt, *block) {
        Expr *value = stmt->kind == STMT_FOR ? extent_of(stmt->target) : stmt->value;
        bool moves = mentions_any(ctx, value, varying);
        if (stmt->kind == STMT_ASSIGN) {
            if (moves && !has_expr(varying, stmt->target))
                PUSH(ctx, *varying, stmt->target);
        } else if (stmt->kind == STMT_STORE) {
            if (!mentions_any(ctx, stmt->target, varying))
                return false;
        } else if (moves || stmt->is_independent) {
            return false;
        }
        if (!trace_lanes(ctx, varying, &stmt->body) || !trace_lanes(ctx, varying, &stmt->otherwise))
            return false;
    }
    return true;
}

// How many lanes the loop can use; 1 if it should stay scalar.
static int count_lanes(const Site *site, const Stmt *loop, Exprs *varying) {
    Ctx *ctx = site->ctx;
    Expr *index = loop->target;
    if (index->range.hi == 0 || extent_of(index)->uses & USES_MEMORY)
        return 1;
    PUSH(ctx, *varying, index);
    for (int known = 0; known != varying->count;) {
        known = varying->count;
        if (!trace_lanes(ctx, varying, &loop->body))
            return 1;
    }
    Strand probe = probe_strand(ctx, index);
    Exprs roots = {0}, parts = {0};
    collect_roots(ctx, &loop->body, &roots);
    FOR_EACH (Expr, var, *varying) {
        if (var != index) {
            bind_vector(ctx, &probe, var, new_variable(ctx, "probe", var->type, probe.lanes));
            PUSH(ctx, roots, var);
        }
    }
    FOR_EACH (Expr, root, roots)
        roots.items[root_at] = widen(ctx, &probe, root);
    collect_in(ctx, &roots, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        if (site->target && (part->op == OP_GATHER || (part->op == OP_READ && part->value.i != 1)))
            return 1;
    return narrow_to(lanes_for(ctx, site->target, &roots), index);
}

void plan_lanes(const Site *site, const Block *statements, Map *lane_plans) {
    FOR_EACH (Stmt, stmt, *statements) {
        LanePlan plan = {.lanes = 1, .vectors = site->target ? MOST_STATEMENT_VECTORS : 1};
        if (stmt->is_independent)
            plan.lanes = count_lanes(site, stmt, &plan.varying);
        if (plan.lanes > 1) {
            map_put(site->ctx, lane_plans, stmt, COPY_ARRAY(site->ctx, LanePlan, &plan, 1));
            continue;
        }
        plan_lanes(site, &stmt->body, lane_plans);
        plan_lanes(site, &stmt->otherwise, lane_plans);
    }
}
