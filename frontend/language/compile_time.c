// The line between compile time and run time: folding a number, binding the inputs that decide it,
// making a symbol of it, or saying which flag would help; and checking what cannot be proved.
#include "frontend/language/interpreter.h"

#include "ir/print/print.h"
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
    Look look = {.graph = in->graph};
    Expr *formula = rewrite(in->ctx, known, USES_MEMORY, look_inside, &look);
    return formula->uses & USES_MEMORY ? known : formula;
}

static void visit_once(Ctx *ctx, Nodes *list, Map *seen, Node *node) {
    if (!node->varies || map_get(seen, node))
        return;
    map_put(ctx, seen, node, node);
    PUSH(ctx, *list, node);
}

// The inputs whose values decide `expr`, if they are all small; otherwise none.
static Ports small_inputs_behind(Interpreter *in, Expr *expr) {
    Ctx *ctx = in->ctx;
    Exprs loads = {0};
    Nodes behind = {0};
    Map seen = {0};
    collect(ctx, expr, OP_LOAD, &loads);
    FOR_EACH (Expr, loaded, loads)
        visit_once(ctx, &behind, &seen, loaded->node);
    FOR_EACH (Node, node, behind) {
        if (node->kind == NODE_INPUT && most_elements(node) > MAX_BOUND_ELEMENTS)
            return (Ports){0};
        Nodes sources = {0};
        collect_sources(ctx, node, &sources);
        FOR_EACH (Node, source, sources)
            visit_once(ctx, &behind, &seen, source);
        FOR_EACH (Node, writer, node->writers)
            visit_once(ctx, &behind, &seen, writer);
    }
    Ports ports = {0};
    FOR_EACH (Port, port, in->graph->inputs)
        if (map_get(&seen, port->node))
            PUSH(ctx, ports, port);
    return ports;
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
    if (!(expr->uses & USES_MEMORY) || (expr->uses & (USES_INDEX | USES_LOCAL)))
        return expr;
    Ports ports = small_inputs_behind(in, expr);
    FOR_EACH (Port, port, ports) {
        const InputSetting *setting = find_input_setting(in->options, port->name);
        if (!setting || !setting->array.data || !has_static_shape(port->node))
            return expr;
    }
    FOR_EACH (Port, port, ports) {
        InputSetting *setting = find_input_setting(in->options, port->name);
        bind_input(in->graph, port->node, setting->array.data);
        setting->was_needed = true;
    }
    if (!ports.count)
        return expr;
    decide_open_checks(in);
    return with_known_elements(in, expr);
}

static void advise_binding(Interpreter *in, Text *text, Expr *expr) {
    Ports ports = small_inputs_behind(in, expr);
    FOR_EACH (Port, port, ports)
        print(text, " --bind %s=FILE", port->name);
}

static const char *unused_symbol_name(Interpreter *in, const char *wanted) {
    const char *name = wanted;
    for (int number = 2; map_get_name(&in->symbol_names, name); number++)
        name = format_string(in->ctx, "%s_%d", wanted, number);
    map_put_name(in->ctx, &in->symbol_names, name, in);
    return name;
}

Expr *new_dimension(Interpreter *in, Expr *expr, const char *name, Range range) {
    if (expr->uses & (USES_INDEX | USES_LOCAL))
        reject(in, "a size cannot depend on an index, or on a kernel's variable");
    name = unused_symbol_name(in, name);
    range.lo = expr->range.lo > range.lo && expr->range.lo <= range.hi ? expr->range.lo : range.lo;
    range.hi = expr->range.hi < range.hi && expr->range.hi >= range.lo ? expr->range.hi : range.hi;
    const DimSetting *setting = find_dim_setting(in->options, name);
    if (setting && setting->range.lo <= range.hi && setting->range.hi >= range.lo) {
        range.lo = setting->range.lo > range.lo ? setting->range.lo : range.lo;
        range.hi = setting->range.hi < range.hi ? setting->range.hi : range.hi;
    }
    Expr *symbol = add_dim(in->graph, name, expr, range);
    if (symbol != expr)
        map_put(in->ctx, &in->definitions, symbol, expr);
    return symbol;
}

// A symbol, and the region in which it is set.
typedef struct {
    Expr *symbol;
    const Nodes *region;
} MadeSymbol;

Expr *as_symbolic(Interpreter *in, Expr *expr, const char *name) {
    expr = settle_at_compile_time(in, expr);
    if (is_plain_size(expr))
        return expr;
    Look look = {.graph = in->graph};
    Expr *formula = rewrite(in->ctx, expr, USES_MEMORY, look_inside, &look);
    MadeSymbol *made = map_get(&in->symbols, formula);
    if (!made || (made->region != in->graph->region && made->region != &in->graph->nodes)) {
        made = NEW(in->ctx, MadeSymbol);
        made->symbol = new_dimension(in, expr, name ? name : in->value_name, formula->range);
        made->region = in->graph->region;
        map_put(in->ctx, &in->symbols, formula, made);
    }
    return made->symbol;
}

bool is_bounded(const Expr *size) {
    return is_constant(size) || size->range.hi < LEAST_UNBOUNDED;
}

void fail_unknown(Interpreter *in, const char *problem, Expr *expr, bool needs_constant) {
    Text binds = {.ctx = in->ctx}, dims = {.ctx = in->ctx};
    Exprs variables = {0};
    advise_binding(in, &binds, expr);
    collect(in->ctx, expr, OP_VAR, &variables);
    FOR_EACH (Expr, symbol, variables) {
        bool has_bounds = is_bounded(symbol) && symbol->range.lo > -LEAST_UNBOUNDED;
        if (symbol->var->kind != VAR_SYMBOL || (has_bounds && !needs_constant))
            continue;
        Expr *definition = map_get(&in->definitions, symbol);
        if (definition)
            advise_binding(in, &binds, definition);
        print(&dims, " --dim %s=%s", symbol->var->name, needs_constant ? "N" : "LO..HI");
    }
    if (!binds.length && !dims.length)
        reject(in, "%s", problem);
    fail(in->ctx, "%s; add%s%s%s", problem, text_string(&binds),
         binds.length && dims.length ? " or" : "", text_string(&dims));
}

int64_t constant_integer(Interpreter *in, Value value) {
    Expr *expr = settle_at_compile_time(in, as_index(in, value));
    if (!is_constant(expr))
        fail_unknown(in, "a number that must be known at compile time is not", expr, true);
    return expr->value.i;
}

Expr *unproved(Interpreter *in, Expr *condition) {
    Ctx *ctx = in->ctx;
    if (is_true(condition))
        return NULL;
    condition = binary(ctx, OP_OR, unary(ctx, OP_NOT, in->place.guard), condition);
    FOR_EACH (Expr, index, in->place.indices) // nothing is computed over an empty axis
        if (index->op == OP_VAR && !mentions(ctx, condition, index))
            condition =
                binary(ctx, OP_OR, less(ctx, index->var->extent, integer(ctx, 1)), condition);
    condition = with_known_elements(in, condition);
    return is_true(condition) ? NULL : condition;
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
