// Symbols for run-time numbers, and bounds for those that are sizes.
//
// Every size has a bound, if only so that the simplifier knows that indices do not overflow. Where
// the model gives none, the library invents one, and compiles again with a wider one if it must.
// Generated C takes its memory beforehand, so there the user must choose: expansion goes on with a
// suggestion, and all the suggestions are reported together at its end.
#include "frontend/language/interpreter.h"

#include "ir/expr/calculator.h"
#include "ir/expr/values.h"
#include "ir/graph/assumptions.h"
#include "ir/print/print.h"

enum { INVENTED_BOUND = 1 << 24, SUGGESTED_BOUND = 4096 };
enum { SCALED_SIZE_BITS = 14, BAND_BITS = 6 };
enum { MOST_TRIED_SHAPES = 1 << 22 };

static const char *unused_symbol_name(Interpreter *in, const char *wanted) {
    const char *name = wanted;
    for (int number = 2; map_get_name(&in->symbol_names, name); number++)
        name = format_string(in->ctx, "%s_%d", wanted, number);
    map_put_name(in->ctx, &in->symbol_names, name, in);
    PUSH(in->ctx, in->taken_names, name);
    return name;
}

void forget_names_since(Interpreter *in, int taken_count) {
    while (in->taken_names.count > taken_count)
        map_put_name(in->ctx, &in->symbol_names, in->taken_names.items[--in->taken_names.count],
                     NULL);
}

static Range narrowed(Range range, Range limit) {
    if (limit.lo > range.hi || limit.hi < range.lo)
        return range;
    return (Range){limit.lo > range.lo ? limit.lo : range.lo,
                   limit.hi < range.hi ? limit.hi : range.hi};
}

static Expr *note_definition(Interpreter *in, Expr *symbol, Expr *value) {
    if (symbol != value)
        map_put(in->ctx, &in->definitions, symbol, value);
    return symbol->range.lo == symbol->range.hi ? integer(in->ctx, symbol->range.lo) : symbol;
}

Expr *new_dimension(Interpreter *in, Expr *expr, const char *name, Range range) {
    if (expr->uses & (USES_INDEX | USES_LOCAL))
        reject(in, "a size cannot depend on an index, or on a kernel's variable");
    name = unused_symbol_name(in, name);
    range = narrowed(range, expr->range);
    const DimSetting *setting = find_dim_setting(in->options, name);
    if (setting)
        range = narrowed(range, setting->range);
    return note_definition(in, add_dim(in->graph, name, expr, range), expr);
}

// A symbol, and the region in which it is set.
typedef struct {
    Expr *symbol;
    const Nodes *region;
} MadeSymbol;

static Expr *recall_symbol(const Interpreter *in, const Map *symbols, const Expr *formula) {
    const MadeSymbol *made = map_get(symbols, formula);
    bool is_set_here = made && made->region == in->graph->region;
    for (const Node *outer = in->graph->parent; made && outer; outer = outer->parent)
        is_set_here |= made->region == outer->region;
    return is_set_here ? made->symbol : NULL;
}

static Expr *remember_symbol(Interpreter *in, Map *symbols, const Expr *formula, Expr *symbol) {
    MadeSymbol made = {symbol, in->graph->region};
    map_put(in->ctx, symbols, formula, COPY_ARRAY(in->ctx, MadeSymbol, &made, 1));
    return symbol;
}

Expr *as_symbolic(Interpreter *in, Expr *expr, const char *name) {
    expr = settle_at_compile_time(in, expr);
    if (is_plain_size(expr))
        return expr;
    Expr *formula = formula_of(in, expr), *symbol = recall_symbol(in, &in->symbols, formula);
    if (symbol)
        return symbol;
    symbol = new_dimension(in, expr, name ? name : in->value_name, formula->range);
    return remember_symbol(in, &in->symbols, formula, symbol);
}

Range range_around(int64_t size, int bits) {
    Range band = {1, INT64_C(1) << bits};
    while (size > band.hi && band.hi < MAX_TENSOR_BYTES)
        band = (Range){band.hi + 1, band.hi << BAND_BITS};
    return band;
}

int64_t choose_bound(Interpreter *in, const char *name) {
    const DimSetting *setting = find_dim_setting(in->options, name);
    map_put_name(in->ctx, &in->symbol_names, name, in);
    if (setting)
        return setting->range.hi;
    if (in->graph->can_reserve)
        return is_answered(in->graph->answers, BOUNDS_QUESTION) ? MAX_TENSOR_BYTES : INVENTED_BOUND;
    DimSetting suggestion = {name, {0, SUGGESTED_BOUND}};
    PUSH(in->ctx, in->suggested, COPY_ARRAY(in->ctx, DimSetting, &suggestion, 1));
    if (in->suggested.count == 1)
        in->first_suggestion_cause = locate_message(
            in->graph, format_string(in->ctx, "the size %s comes from the data", name));
    return SUGGESTED_BOUND;
}

void check_bound(Interpreter *in, Expr *size, const char *name, int64_t bound) {
    Ctx *ctx = in->ctx;
    Expr *fits = less_or_equal(ctx, size, integer(ctx, bound));
    if (!in->graph->can_reserve || find_dim_setting(in->options, name)) {
        add_requirement(in->graph, fits,
                        format_string(ctx, "the size %s is outside its bounds, 0..%lld", name,
                                      (long long)bound));
        return;
    }
    const char *message = "a size that comes from the data is too large for memory";
    add_requirement(in->graph, less_or_equal(ctx, size, integer(ctx, MAX_TENSOR_BYTES)), message);
    add_answer_check(in->graph, fits, BOUNDS_QUESTION, message);
}

// Products of bounded sizes may be large, but need no bound of their own.
static bool needs_bound(Interpreter *in, Expr *size) {
    if (size->range.hi < LEAST_UNBOUNDED)
        return false;
    Exprs parts = {0};
    collect(in->ctx, size, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts) {
        bool is_wide = part->range.hi >= LEAST_UNBOUNDED || part->range.lo <= -LEAST_UNBOUNDED;
        bool is_source = part->op == OP_CAST || (part->op == OP_VAR && !part->var->is_given);
        if (part->type == TYPE_I64 && is_wide && is_source && !map_get(&in->invented, part))
            return true;
    }
    return size->range.hi == INT64_MAX && !in->graph->can_reserve;
}

static Expr *bound_size(Interpreter *in, Expr *size) {
    const char *name = unused_symbol_name(in, in->value_name);
    int64_t bound = choose_bound(in, name);
    check_bound(in, size, name, bound);
    Expr *symbol = name_size(in->graph, name, size, (Range){0, bound});
    map_put(in->ctx, &in->invented, symbol, symbol);
    return note_definition(in, symbol, size);
}

static bool is_worked_out_in_floats(Ctx *ctx, Expr *size) {
    Exprs casts = {0};
    collect(ctx, size, OP_CAST, &casts);
    FOR_EACH (Expr, conversion, casts)
        if (is_float_type(conversion->operands[0]->type))
            return true;
    return false;
}

// Intervals lose too much in a formula such as h * (320 / min(h, w)), so every shape is tried.
static Range range_over_all_shapes(Interpreter *in, Expr *size) {
    Calculator calculator = {.ctx = in->ctx};
    int result = add_formula(&calculator, size);
    Exprs dims = {0};
    double shapes = 1;
    FOR_EACH (Expr, dim, in->graph->dims) {
        if (!map_get(&calculator.positions, dim))
            continue;
        PUSH(in->ctx, dims, dim);
        shapes *= (double)(dim->range.hi - dim->range.lo) + 1;
    }
    if (shapes > MOST_TRIED_SHAPES)
        return size->range;
    Scalar *values = NEW_ARRAY(in->ctx, Scalar, calculator.calculations.count);
    Range range = {INT64_MAX, INT64_MIN};
    for (int64_t shape = 0; shape < (int64_t)shapes; shape++) {
        int64_t rest = shape;
        FOR_EACH (Expr, dim, dims) {
            int64_t count = dim->range.hi - dim->range.lo + 1;
            values[add_formula(&calculator, dim)].i = dim->range.lo + rest % count;
            rest /= count;
        }
        run_calculations(&calculator.calculations, 0, calculator.calculations.count, values);
        range.lo = values[result].i < range.lo ? values[result].i : range.lo;
        range.hi = values[result].i > range.hi ? values[result].i : range.hi;
    }
    return range;
}

// A size that follows from the inputs' shapes, but not by arithmetic that the simplifier knows.
static Expr *name_scaled_size(Interpreter *in, Expr *size) {
    Ctx *ctx = in->ctx;
    Range range;
    if (can_guard(in->graph, size)) {
        int64_t now = value_with(ctx, size, &in->graph->call_values);
        range = now < 1 ? (Range){now, now} : range_around(now, SCALED_SIZE_BITS);
        add_guard(in->graph, less_or_equal(ctx, integer(ctx, range.lo), size));
        add_guard(in->graph, less_or_equal(ctx, size, integer(ctx, range.hi)));
    } else {
        range = range_over_all_shapes(in, size);
    }
    if (range.hi >= LEAST_UNBOUNDED && !can_guard(in->graph, size))
        return bound_size(in, size);
    const char *name = unused_symbol_name(in, in->value_name);
    return note_definition(in, name_size(in->graph, name, size, range), size);
}

Expr *as_size(Interpreter *in, Expr *size) {
    Ctx *ctx = in->ctx;
    size = as_symbolic(in, size, NULL);
    REQUIRE(in, less(ctx, integer(ctx, -1), size), "the size %s is negative",
            describe_expr(ctx, size));
    if (is_constant(size))
        return size->value.i < 0 ? integer(ctx, 0) : size; // in a branch, which fails if it runs
    bool is_scaled = !size->needs_data && is_worked_out_in_floats(ctx, size);
    if (is_scaled || needs_bound(in, size)) {
        Expr *formula = maximum(ctx, size, integer(ctx, 0));
        Expr *symbol = recall_symbol(in, &in->sizes, formula);
        if (symbol)
            return symbol;
        symbol = is_scaled ? name_scaled_size(in, formula) : bound_size(in, formula);
        return remember_symbol(in, &in->sizes, formula, symbol);
    }
    // Code is much simpler where it need not allow for an empty axis.
    if (!has_expr(&in->sizes_that_may_be_empty, size))
        is_assumed(in, less(ctx, integer(ctx, 0), size));
    return size->range.hi <= 0 ? integer(ctx, 0) : size;
}
