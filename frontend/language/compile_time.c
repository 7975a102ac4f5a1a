// The line between compile time and run time: folding a number, binding the inputs that decide it,
// assuming an answer, or saying which flag would help; and checking what cannot be proved.
#include "frontend/language/interpreter.h"

#include "ir/graph/assumptions.h"
#include "passes/graph/fold.h"

#include <string.h>

enum { MOST_LOOKS = 2000, DEEPEST_LOOK = 64 };

bool in_scalar_code(const Interpreter *in) {
    return in->place.block || in->place.in_formula || in->place.indices.count;
}

DimSetting *find_dim_setting(const ExpandOptions *options, const char *name) {
    FOR_EACH (DimSetting, setting, options->dims)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

InputSetting *find_input_setting(const ExpandOptions *options, const char *name) {
    FOR_EACH (InputSetting, setting, options->inputs)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

typedef struct {
    Graph *graph;
    int looks, depth;
} Look;

// Replaces a load from a small computation by its formula. A shape that is joined from constants
// and one run-time size thus keeps its constants, and that size is the same wherever it appears.
static Expr *look_inside(Ctx *ctx, Expr *expr, void *state) {
    Look *look = state;
    if (expr->op != OP_LOAD)
        return expr;
    Node *node = expr->node;
    if (node->kind != NODE_COMPUTE || node->reduction || !node->varies ||
        most_elements(node) > MAX_KNOWN_ELEMENTS || look->looks++ > MOST_LOOKS ||
        look->depth > DEEPEST_LOOK)
        return resolve_loads(look->graph, expr);
    look->depth++;
    Expr *formula = substitute(ctx, node->body, node->axes, expr->operands, node->rank);
    formula = rewrite(ctx, formula, USES_MEMORY, look_inside, look);
    look->depth--;
    return formula;
}

Expr *with_known_elements(Interpreter *in, Expr *expr) {
    if (!(expr->uses & USES_MEMORY) || (expr->uses & (USES_INDEX | USES_LOCAL)))
        return expr;
    if (in->place.block) { // a buffer may be changing
        Exprs loads = {0};
        collect(in->ctx, expr, OP_LOAD, &loads);
        FOR_EACH (Expr, loaded, loads)
            if (loaded->node->kind == NODE_BUFFER)
                return expr;
    }
    Expr *known = resolve_loads(in->graph, expr);
    if (!(known->uses & USES_MEMORY))
        return known;
    Expr *formula = formula_of(in, known);
    return formula->uses & USES_MEMORY ? known : formula;
}

static void visit_once(Ctx *ctx, Nodes *list, Map *seen, Node *node) {
    if (!node->varies || map_get(seen, node))
        return;
    map_put(ctx, seen, node, node);
    PUSH(ctx, *list, node);
}

// What decides a number: the inputs that it reads, and the symbols that the caller sets.
typedef struct {
    Ports inputs;
    Exprs dims;
    bool has_large_data;
} Causes;

static bool is_small_input(Interpreter *in, const Node *node) {
    const InputSetting *setting = find_input_setting(in->options, node->name);
    return most_elements(node) <= MAX_BOUND_ELEMENTS || (setting && setting->array.data);
}

// Notes what `expr` mentions, and what the symbols in it stand for.
static void note_causes(Interpreter *in, Expr *expr, Causes *causes, Nodes *behind, Map *seen) {
    Ctx *ctx = in->ctx;
    Exprs roots = {0};
    PUSH(ctx, roots, expr);
    FOR_EACH (Expr, root, roots) {
        Exprs parts = {0};
        collect(ctx, root, OP_COUNT, &parts);
        FOR_EACH (Expr, part, parts) {
            if (part->op == OP_LOAD)
                visit_once(ctx, behind, seen, part->node);
            if (part->op != OP_VAR || part->var->kind != VAR_SYMBOL || map_get(seen, part))
                continue;
            map_put(ctx, seen, part, part);
            Expr *definition = map_get(&in->definitions, part);
            if (definition)
                PUSH(ctx, roots, definition);
            else if (has_expr(&in->graph->dims, part))
                PUSH(ctx, causes->dims, part);
            else
                causes->has_large_data = true; // a loop's step, say
        }
    }
}

static Causes find_causes(Interpreter *in, Expr *expr) {
    Ctx *ctx = in->ctx;
    Causes causes = {.has_large_data = false};
    Nodes behind = {0};
    Map seen = {0};
    note_causes(in, expr, &causes, &behind, &seen);
    for (int i = 0; i < behind.count && !causes.has_large_data; i++) {
        Node *node = behind.items[i];
        causes.has_large_data = node->kind == NODE_INPUT && !is_small_input(in, node);
        Exprs roots = {0};
        collect_expressions(ctx, node, &roots);
        FOR_EACH (Expr, root, roots)
            note_causes(in, root, &causes, &behind, &seen);
        FOR_EACH (Node, writer, node->writers)
            visit_once(ctx, &behind, &seen, writer);
    }
    FOR_EACH (Port, port, in->graph->inputs)
        if (map_get(&seen, port->node))
            PUSH(ctx, causes.inputs, port);
    causes.has_large_data |= map_get(&seen, in->graph->seed) != NULL;
    return causes;
}

bool depends_on_large_data(Interpreter *in, Expr *expr) {
    return find_causes(in, expr).has_large_data;
}

bool is_forced(const ExpandOptions *options, const char *name) {
    FOR_EACH (const char, forced, options->forced)
        if (strcmp(forced, name) == 0)
            return true;
    return false;
}

void force_constant(Interpreter *in, const char *name) {
    if (!is_forced(in->options, name))
        PUSH(in->ctx, in->options->forced, name);
}

static bool may_bind(Interpreter *in, const Port *port) {
    const InputSetting *setting = find_input_setting(in->options, port->name);
    return setting && setting->array.data && has_static_shape(port->node) &&
           (!in->options->is_general || is_forced(in->options, port->name));
}

// So that a node reports the check that its bound inputs fail, and not some size that follows.
static void decide_open_checks(Interpreter *in) {
    for (int i = 0; i < in->open_checks.count; i++) {
        const OpenCheck *check = &in->open_checks.items[i];
        if (check->node_number == in->node_number &&
            is_false(with_known_elements(in, check->condition)))
            fail(in->ctx, "%s", check->message);
    }
}

Expr *settle_at_compile_time(Interpreter *in, Expr *expr) {
    expr = with_known_elements(in, expr);
    if (!(expr->uses & USES_MEMORY) || (expr->uses & (USES_INDEX | USES_LOCAL)) ||
        (in->options->is_general && !in->options->forced.count))
        return expr;
    Causes causes = find_causes(in, expr);
    if (causes.has_large_data || !causes.inputs.count)
        return expr;
    FOR_EACH (Port, port, causes.inputs)
        if (!may_bind(in, port))
            return expr;
    FOR_EACH (Port, port, causes.inputs) {
        InputSetting *setting = find_input_setting(in->options, port->name);
        bind_input(in->graph, port->node, setting->array.data);
        setting->was_needed = true;
    }
    decide_open_checks(in);
    return with_known_elements(in, expr);
}

Expr *formula_of(Interpreter *in, Expr *expr) {
    return rewrite(in->ctx, expr, USES_MEMORY, look_inside, &(Look){.graph = in->graph});
}

// What the user has not bounded is forced, and expansion starts again. The flags are for the rest.
void fail_unknown(Interpreter *in, const char *problem, Expr *expr) {
    Causes causes = find_causes(in, expr);
    if (causes.has_large_data)
        reject(in, "%s, since it depends on the data", problem);
    Text flags = {.ctx = in->ctx};
    FOR_EACH (Port, port, causes.inputs) {
        if (in->options->is_general)
            force_constant(in, port->name);
        print(&flags, " --bind %s=FILE", port->name);
    }
    FOR_EACH (Expr, dim, causes.dims) {
        if (!find_dim_setting(in->options, dim->var->name))
            force_constant(in, dim->var->name);
        print(&flags, " --dim %s=N", dim->var->name);
    }
    if (!flags.length)
        reject(in, "%s", problem);
    fail(in->ctx, "%s; add%s", problem, flags.chars);
}

int64_t constant_integer(Interpreter *in, Value value) {
    Expr *expr = settle_at_compile_time(in, as_index(in, value));
    if (!is_constant(expr))
        fail_unknown(in, "a number that must be known at compile time is not", expr);
    return expr->value.i;
}

bool is_assumed(Interpreter *in, Expr *condition) {
    return can_guard(in->graph, condition) ? add_guard(in->graph, condition) : is_true(condition);
}

bool decide(Interpreter *in, Expr *condition, const char *message) {
    condition = settle_at_compile_time(in, condition);
    if (is_constant(condition) || can_guard(in->graph, condition))
        return is_assumed(in, condition);
    if (in_scalar_code(in))
        reject(in, "a run-time condition cannot be decided in scalar code");
    return add_question(in->graph, condition, message);
}

Expr *unproved(Interpreter *in, Expr *condition) {
    Ctx *ctx = in->ctx;
    if (is_true(condition))
        return NULL;
    learn_state_sizes(in, condition);
    condition = binary(ctx, OP_OR, unary(ctx, OP_NOT, in->place.guard), condition);
    FOR_EACH (Expr, index, in->place.indices) // nothing is computed over an empty axis
        if (index->op == OP_VAR && !mentions(ctx, condition, index))
            condition =
                binary(ctx, OP_OR, less(ctx, index->var->extent, integer(ctx, 1)), condition);
    condition = with_known_elements(in, condition);
    return is_assumed(in, condition) ? NULL : condition;
}

void add_unproved(Interpreter *in, Expr *condition, const char *message) {
    if (in->place.block) {
        add_check(in->ctx, in->place.block, condition, message);
        return;
    }
    add_requirement(in->graph, condition, message);
    if (!in->graph->parent)
        PUSH(in->ctx, in->open_checks, ((OpenCheck){condition, message, in->node_number}));
}
