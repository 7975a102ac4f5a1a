// Writes independent stores so that their values take turns, an operation at a time:
//
//   y[0] = f(g(x[0]))          a = g(x[0]); b = g(x[8])
//   y[8] = f(g(x[8]))    ->    c = f(a); d = f(b)
//                              y[0] = c; y[8] = d
#include "passes/lower/lowering.h"

static Expr *local_for(const Map *locals, Expr *expr) {
    Expr *local = map_get(locals, expr);
    return local ? local : expr;
}

// Scalars, such as addresses, stay where they are used.
static void assign_step(Ctx *ctx, Map *locals, Expr *step, Block *block) {
    if (!step->count || step->lanes == 1 || map_get(locals, step))
        return;
    Expr *operands[3];
    for (int i = 0; i < step->count; i++)
        operands[i] = local_for(locals, step->operands[i]);
    Expr *value = rebuild(ctx, step, operands), *local = new_local(ctx, "v", value);
    add_statement(ctx, block, STMT_ASSIGN, local, value)->is_interleaved = true;
    map_put(ctx, locals, step, local);
}

void interleave_stores(Ctx *ctx, const Block *stores, Block *block) {
    Exprs *steps = NEW_ARRAY(ctx, Exprs, stores->count);
    int most = 0;
    FOR_EACH (Stmt, store, *stores) {
        collect(ctx, store->value, OP_COUNT, &steps[store_at]);
        most = steps[store_at].count > most ? steps[store_at].count : most;
    }
    // The lists end together, as they differ only in their addresses, which come first.
    Map locals = {0};
    for (int left = most; left > 0; left--)
        for (const Exprs *own = steps; own < steps + stores->count; own++)
            if (left <= own->count)
                assign_step(ctx, &locals, own->items[own->count - left], block);
    FOR_EACH (Stmt, store, *stores)
        add_statement(ctx, block, STMT_STORE, store->target, local_for(&locals, store->value));
}
