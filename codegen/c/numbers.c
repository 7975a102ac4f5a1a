// Defines each number that has a meaning (ir/expr/meanings.h) at its first use:
//
//   /* 1.5 * 2^23. A float of that size has no bits for a fraction, so ... */
//   #define ROUNDER 12582912.0f
#include "codegen/c/helpers.h"
#include "ir/expr/meanings.h"

#include <math.h>
#include <string.h>

// The macros that share a name, and so a comment.
struct NumberSeries {
    Text definitions;
    int count;
};

static NumberSeries *series_of(Helpers *helpers, const char *stem, const Meaning *meaning) {
    Ctx *ctx = helpers->ctx;
    NumberSeries *series = map_get_name(&helpers->series_by_name, stem);
    if (series)
        return series;
    series = NEW(ctx, NumberSeries);
    series->definitions.ctx = ctx;
    print(&series->definitions, "\n/* ");
    print_wrapped(&series->definitions, comment_text(ctx, meaning->text), " *");
    print(&series->definitions, " */\n");
    map_put_name(ctx, &helpers->series_by_name, stem, series);
    PUSH(ctx, helpers->numbers, series);
    return series;
}

const char *use_number(Helpers *helpers, Type type, Scalar value) {
    Ctx *ctx = helpers->ctx;
    const Meaning *meaning = meaning_of(ctx, type, value);
    if (!meaning)
        return NULL;
    bool is_negated = is_float_type(type) && value.f < 0;
    const char *literal = c_literal(ctx, type, is_negated ? (Scalar){.f = -value.f} : value);
    const char *macro = map_get_name(&helpers->printed, literal);
    if (!macro) {
        const char *stem = upper_case(ctx, c_identifier(ctx, meaning->name, "number"));
        NumberSeries *series = series_of(helpers, stem, meaning);
        // With a letter before the number, it differs from every name that `claim_name` gives.
        macro = meaning->is_shared ? format_string(ctx, "%s_K%d", stem, ++series->count) : stem;
        print(&series->definitions, literal[0] == '-' ? "#define %s (%s)\n" : "#define %s %s\n",
              macro, literal);
        map_put_name(ctx, &helpers->printed, literal, (void *)macro);
    }
    return is_negated ? format_string(ctx, "-%s", macro) : macro;
}

void print_numbers(Text *text, const Helpers *helpers) {
    FOR_EACH (NumberSeries, series, helpers->numbers)
        print_text(text, &series->definitions);
}
