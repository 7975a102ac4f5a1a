// Names what a stored node does from the form of its formula, since no pass knows an op by name.
#include "ir/print/print.h"
#include "passes/describe/describe.h"

// Whether neighbouring results read overlapping stretches of `read` along `tap`.
static bool slides_along(Ctx *ctx, const Node *node, const Expr *read, Expr *tap) {
    for (int axis = 0; axis < read->count; axis++) {
        Expr *place = read->operands[axis];
        if (place == tap || !mentions(ctx, place, tap))
            continue;
        double step = typical_stride(ctx, place, tap);
        Exprs outer = indices_in(ctx, &(Exprs){node->axes, node->rank, node->rank}, place);
        FOR_EACH (Expr, index, outer) {
            double stride = typical_stride(ctx, place, index);
            if (stride >= 1 && stride < step * (double)likely_extent(tap) &&
                step < stride * (double)likely_extent(index))
                return true;
        }
    }
    return false;
}

// "3 x 3", or NULL if the reduction is over no sliding window.
static const char *describe_window(Ctx *ctx, const Node *node) {
    Exprs loads = {0};
    collect(ctx, node->body, OP_LOAD, &loads);
    Text sizes = {.ctx = ctx};
    FOR_EACH (Expr, tap, node->inner) {
        bool slides = false;
        FOR_EACH (Expr, read, loads)
            slides |= tap->op == OP_VAR && slides_along(ctx, node, read, tap);
        if (slides)
            print(&sizes, "%s%s", sizes.length ? " x " : "", describe_expr(ctx, extent_of(tap)));
    }
    return sizes.chars;
}

static Action reduction_action(Ctx *ctx, const Node *node) {
    static const char *const nouns[] = {"", "sums", "products", "maxima", "minima"};
    const char *noun = nouns[node->reduction], *window = describe_window(ctx, node);
    if (is_contraction(node) && window)
        return (Action){format_string(ctx, "a convolution with a window of %s", window), noun,
                        NULL};
    if (is_contraction(node))
        return (Action){"a matrix product", "product", NULL};
    if (node->type == TYPE_BOOL && node->reduction == REDUCE_MIN)
        return (Action){"a test that a condition holds everywhere", "all hold", NULL};
    if (window)
        return (Action){format_string(ctx, "%s over windows of %s", noun, window), noun, NULL};
    Text sizes = {.ctx = ctx};
    FOR_EACH (Expr, index, node->inner)
        if (index->op == OP_VAR)
            print(&sizes, "%s%s", sizes.length ? " x " : "", describe_expr(ctx, extent_of(index)));
    return (Action){format_string(ctx, "%s of %s terms", noun, sizes.chars ? sizes.chars : "1"),
                    noun, NULL};
}

// The alternatives among which a formula chooses by position alone.
typedef struct {
    int constants, loads, formulas;
    Map seen;
} Alternatives;

static void count_alternatives(Ctx *ctx, const Expr *value, Alternatives *found) {
    if (map_get(&found->seen, value))
        return;
    map_put(ctx, &found->seen, value, found);
    if (value->op == OP_SELECT && !(value->operands[0]->uses & USES_MEMORY)) {
        count_alternatives(ctx, value->operands[1], found);
        count_alternatives(ctx, value->operands[2], found);
    } else if (value->op == OP_LOAD && most_elements(value->node) > 1) {
        found->loads++;
    } else if (value->op == OP_LOAD || is_constant(value)) {
        found->constants++;
    } else {
        found->formulas++;
    }
}

static bool has_loaded_index(Ctx *ctx, const Node *node) {
    Exprs loads = loads_of(ctx, node);
    FOR_EACH (Expr, read, loads)
        for (int axis = 0; axis < read->count; axis++)
            if (read->operands[axis]->uses & USES_MEMORY)
                return true;
    return false;
}

static bool keeps_order(const Node *node) {
    const Expr *read = node->body;
    bool is_same = read->op == OP_LOAD && read->count == node->rank;
    for (int axis = 0; is_same && axis < node->rank; axis++)
        is_same = read->operands[axis] == node->axes[axis] &&
                  axis_at(read->node, axis) == axis_at(node, axis);
    return is_same;
}

static Action moving_action(const Node *node, const Alternatives *found) {
    if (!found->loads)
        return (Action){"a fill with one value", "filled", "copy"};
    if (found->constants)
        return (Action){node->has_guests
                            ? "padding of the border alone, as the inside is in its place"
                            : "padding, as a copy with a border",
                        "padded", "padding"};
    if (node->room || (node->home && node->home->room))
        return (Action){"a copy into the state", "state", "copy"};
    if (found->loads > 1)
        return (Action){"a copy that joins tensors", "joined", "copy"};
    return (Action){keeps_order(node) ? "a copy" : "a copy in another order", "copy", "copy"};
}

static Action formula_action(Ctx *ctx, const Node *node) {
    if (node->kind != NODE_COMPUTE)
        return (Action){"scalar statements", "buffer", NULL};
    if (node->reduction)
        return reduction_action(ctx, node);
    if (has_loaded_index(ctx, node))
        return (Action){"a lookup at indices from the data", "gathered", NULL};
    Alternatives found = {0};
    count_alternatives(ctx, node->body, &found);
    if (!found.formulas)
        return moving_action(node, &found);
    if (found.constants && found.formulas == 1)
        return (Action){"elementwise arithmetic, with padding", "padded", NULL};
    if (node->body->op == OP_CAST && node->body->operands[0]->op == OP_LOAD)
        return (Action){format_string(ctx, "a conversion to %s", type_name(node->type)),
                        "converted", NULL};
    return (Action){"elementwise arithmetic", "values", NULL};
}

Action action_of(Ctx *ctx, const Node *node) {
    if (node->role)
        return (Action){node->role->action, node->role->noun, NULL};
    return formula_action(ctx, node);
}
