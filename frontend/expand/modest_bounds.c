// Each suggested bound is ample alone, but a tensor may have their product. So while the largest
// is too large, the bound that is farthest above its likely value is halved.
#include "frontend/expand/expansion.h"

#include <math.h>

enum { MOST_ELEMENTS = 1 << 29 };

// `sizes` stand for the graph's dimensions.
static double largest_tensor_at(Interpreter *in, Expr *const *sizes) {
    const Exprs *dims = &in->graph->dims;
    double largest = 0;
    FOR_EACH (Port, value, in->graph->values) {
        double count = 1;
        for (int axis = 0; axis < value->rank; axis++) {
            Expr *size = substitute(in->ctx, value->shape[axis], dims->items, sizes, dims->count);
            count *= (double)size->range.hi;
        }
        largest = fmax(largest, count);
    }
    return largest;
}

static DimSetting *suggestion_for(const Interpreter *in, const Expr *dim) {
    FOR_EACH (DimSetting, suggestion, in->suggested)
        if (map_get_name(&in->symbol_names, suggestion->name) == dim)
            return suggestion;
    return NULL;
}

// It stays at twice the likely value, or more.
static int64_t halved_bound(Expr *dim, int64_t bound) {
    int64_t least = 2 * likely_value(dim);
    least = least > dim->range.lo ? least : dim->range.lo;
    return bound / 2 > least ? bound / 2 : least;
}

// The position of the dimension to halve, or -1 if none would shrink the largest tensor.
static int choose_dim(Interpreter *in, Expr **sizes, double largest) {
    int chosen = -1;
    double most_excess = 0;
    FOR_EACH (Expr, dim, in->graph->dims) {
        Expr *bound = sizes[dim_at];
        int64_t halved = halved_bound(dim, bound->value.i);
        double excess = (double)bound->value.i / (double)halved_bound(dim, 0);
        if (!suggestion_for(in, dim) || halved >= bound->value.i || excess <= most_excess)
            continue;
        sizes[dim_at] = integer(in->ctx, halved);
        if (largest_tensor_at(in, sizes) < largest) {
            chosen = dim_at;
            most_excess = excess;
        }
        sizes[dim_at] = bound;
    }
    return chosen;
}

void make_suggestions_modest(Interpreter *in) {
    Expr **sizes = NEW_ARRAY(in->ctx, Expr *, in->graph->dims.count);
    FOR_EACH (Expr, dim, in->graph->dims)
        sizes[dim_at] = integer(in->ctx, dim->range.hi);
    for (;;) {
        double largest = largest_tensor_at(in, sizes);
        int at = largest > MOST_ELEMENTS ? choose_dim(in, sizes, largest) : -1;
        if (at < 0)
            return;
        Expr *dim = in->graph->dims.items[at];
        sizes[at] = integer(in->ctx, halved_bound(dim, sizes[at]->value.i));
        suggestion_for(in, dim)->range.hi = sizes[at]->value.i;
    }
}
