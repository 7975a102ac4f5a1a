// Expands a model, and again if that shows that a size which was left open must be a constant.
// At the end it reports the bounds that generated C would lack.
#include "frontend/expand/expansion.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LARGE_TENSOR = 1 << 30, MOST_LEAST_BITS = 12 };

static void run_expansion(Ctx *ctx, void *in) {
    (void)ctx;
    expand_once(in);
}

// A guard may have left a dimension only one value.
static void force_settled_dims(Interpreter *in) {
    FOR_EACH (Expr, dim, in->graph->dims)
        if (dim->range.lo == dim->range.hi && !find_dim_setting(in->options, dim->var->name))
            force_constant(in, dim->var->name);
}

static void print_for_shell(Text *text, const char *word) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:=-+,@";
    if (!word[strspn(word, plain)]) {
        print(text, "%s", word);
        return;
    }
    print(text, "'");
    for (; *word; word++)
        print(text, *word == '\'' ? "'\\''" : "%c", *word);
    print(text, "'");
}

// A --dim that names nothing may be a slip for one that is missing.
static const char *describe_stray_dim(Interpreter *in) {
    FOR_EACH (DimSetting, setting, in->options->dims)
        if (!map_get_name(&in->symbol_names, setting->name))
            return format_string(in->ctx, "The model has no dimension called %s. ",
                                 quote_string(in->ctx, setting->name));
    return "";
}

static const char *describe_missing_bounds(Interpreter *in) {
    Ctx *ctx = in->ctx;
    Text flags = {.ctx = ctx};
    Map listed = {0};
    FOR_EACH (DimSetting, dim, in->suggested) {
        if (map_get_name(&listed, dim->name))
            continue;
        map_put_name(ctx, &listed, dim->name, dim);
        Text value = {.ctx = ctx};
        print(&value, "%s=%" PRId64, dim->name, dim->range.lo);
        if (dim->range.hi != dim->range.lo)
            print(&value, "..%" PRId64, dim->range.hi);
        print(&flags, " --dim ");
        print_for_shell(&flags, value.chars);
    }
    const char *cause = in->first_suggestion_cause;
    return format_string(ctx,
                         "%s no value or bound%s. %sAdd these flags, with the sizes that you need "
                         "(a single size gives the fastest code):\n %s",
                         listed.count > 1 ? "some dimensions have" : "a dimension has",
                         cause ? format_string(ctx, " (%s)", cause) : "", describe_stray_dim(in),
                         flags.chars);
}

static double largest_tensor(const Interpreter *in) {
    double largest = 0;
    FOR_EACH (Port, value, in->graph->values)
        largest = fmax(largest, count_at_bounds(value->shape, value->rank));
    return largest;
}

// NULL if the model does not expand so.
static Interpreter *expand_from(const Interpreter *like, int least_bits) {
    Interpreter *in = new_interpreter(like->ctx, like->schemas, like->model, like->options);
    in->options->least_suggested = INT64_C(1) << least_bits;
    bool is_done = protect(in->ctx, run_expansion, in);
    in->options->least_suggested = 0;
    fail_if_interrupted(in->ctx);
    return is_done && in->suggested.count ? in : NULL;
}

// Where an input may be so small that an axis is empty, a Reshape may mean something else, and the
// bounds after it are far too wide. So the suggestion starts at the least size that avoids this.
static Interpreter *with_useful_lower_bounds(Interpreter *in) {
    Interpreter *best = largest_tensor(in) > LARGE_TENSOR ? expand_from(in, MOST_LEAST_BITS) : NULL;
    double enough = best ? 2 * largest_tensor(best) : INFINITY;
    if (largest_tensor(in) <= enough)
        return in;
    for (int too_few = 0, bits = MOST_LEAST_BITS; bits - too_few > 1;) {
        int middle = (too_few + bits) / 2;
        Interpreter *tried = expand_from(in, middle);
        if (tried && largest_tensor(tried) <= enough)
            best = tried, bits = middle;
        else
            too_few = middle;
    }
    return best;
}

Graph *expand_model(Ctx *ctx, Schemas *schemas, const Model *model, ExpandOptions *options) {
    for (;;) {
        int forced = options->forced.count, state_sizes = options->state_sizes.count;
        Interpreter *in = new_interpreter(ctx, schemas, model, options);
        bool is_done = protect(ctx, run_expansion, in);
        fail_if_interrupted(ctx);
        if (is_done)
            force_settled_dims(in);
        if (options->forced.count > forced || options->state_sizes.count > state_sizes)
            continue;
        if (is_done && !in->suggested.count)
            return in->graph;
        if (is_done) {
            in = with_useful_lower_bounds(in);
            make_suggestions_modest(in);
            fit_suggestions_to_caches(in);
            fail(ctx, "%s: %s", model->path, describe_missing_bounds(in));
        }
        if (in->suggested.count && ctx->failure == FAILURE_ORDINARY)
            fail(ctx, "%s\nAlso, %s", format_string(ctx, "%s", ctx->message),
                 describe_missing_bounds(in));
        fail_again(ctx);
    }
}
