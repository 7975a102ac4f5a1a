// Saves a microcontroller's RAM where a few neighbouring layers make a large tensor and shrink it
// again, as a convolution and its pool do. They run on one band of rows at a time, so the large
// tensor is never whole:
//
//   h[r in 48] = f(x[r])                    h0[r in 24] = f(x[r]),       y0[r in 12] = g(h0[2r..])
//   y[r in 24] = g(h[2r], h[2r + 1])        h1[r in 24] = f(x[r + 24]),  y1[r in 12] = g(h1[2r..])
//                                           y = concat(y0, y1)
//
// Each band has kernels of its own, and rows that two bands read are computed twice. So only the
// layers at the peak are cut, and into no more bands than it takes.
#include "ir/expr/affine.h"
#include "passes/graph/passes.h"

enum { MOST_LAYERS = 4, MOST_BANDS = 8, MOST_CUTS = 4 };
enum { KERNEL_BYTES = 1024 }; // of flash, so each new kernel must save as much RAM

static const double MOST_REPEATED_WORK = 1.34, WORTHWHILE_PEAK = 0.75;

// A node, and the bytes of the workspace that are in use while it runs.
typedef struct {
    Node *node;
    int last_reader; // its position among the steps
    int readers;
    int64_t waiting; // of earlier tensors that later nodes read
    int64_t dying;   // of those that it is the last to read
    int64_t need;    // all that is in use, with its own result
    bool is_cut;
} MemoryStep;

typedef LIST(MemoryStep) MemorySteps;

// Steps, each of which is the only reader of the one before.
typedef struct {
    MemoryStep *first, *last;
    int bands;
    int64_t need;
} Cut;

static int64_t bytes_of(const Node *node) {
    bool is_in_workspace = node->kind == NODE_COMPUTE && !node->is_pinned;
    return is_in_workspace ? most_elements(node) * type_size(node->type) : 0;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// A layer is taken to write over the tensors that it is the last to read.
static MemorySteps trace_steps(Graph *graph) {
    Ctx *ctx = graph->ctx;
    MemorySteps steps = {0};
    int *step_of = NEW_ARRAY(ctx, int, graph->node_count);
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        if (node->kind == NODE_CONST || node->kind == NODE_INPUT)
            continue;
        Nodes sources = {0};
        collect_sources(ctx, node, &sources);
        FOR_EACH (Node, source, sources) {
            if (source->kind != NODE_COMPUTE)
                continue;
            steps.items[step_of[source->id]].last_reader = steps.count;
            steps.items[step_of[source->id]].readers++;
        }
        step_of[node->id] = steps.count;
        MemoryStep step = {node, .last_reader = steps.count};
        PUSH(ctx, steps, step);
    }
    int64_t live = 0;
    for (int i = 0; i < steps.count; i++) {
        MemoryStep *step = &steps.items[i];
        step->waiting = live - step->dying;
        step->need = step->waiting + larger(bytes_of(step->node), step->dying);
        int64_t kept = step->readers ? bytes_of(step->node) : 0;
        steps.items[step->last_reader].dying += kept;
        live = step->waiting + kept;
    }
    return steps;
}

static Expr *sole_load_of(Ctx *ctx, const Node *reader, const Node *source) {
    Exprs loads = loads_of(ctx, reader);
    Expr *found = NULL;
    FOR_EACH (Expr, read, loads) {
        if (read->node == source && found)
            return NULL;
        found = read->node == source ? read : found;
    }
    return found;
}

static bool may_cut(const MemoryStep *step) {
    const Node *node = step->node;
    return !step->is_cut && node->kind == NODE_COMPUTE && !node->parent && !node->home &&
           !node->room && !node->alias_of && most_elements(node) > 1;
}

static bool feeds_next(Ctx *ctx, const MemoryStep *step) {
    return step->readers == 1 && !step->node->is_pinned &&
           sole_load_of(ctx, step[1].node, step->node);
}

// A node that computes only the elements of `whole` in `box`, which has a range for each axis.
static Node *copy_box(Graph *graph, const Node *whole, const Range *box) {
    Ctx *ctx = graph->ctx;
    Node *part = COPY_ARRAY(ctx, Node, whole, 1);
    part->name = NULL;
    part->is_pinned = false;
    part->elements = NULL;
    part->why_stored = "it is a band of rows";
    part->shape = NEW_ARRAY(ctx, Expr *, whole->rank);
    part->axes = NEW_ARRAY(ctx, Expr *, whole->rank);
    Expr **moved = NEW_ARRAY(ctx, Expr *, whole->rank);
    for (int axis = 0; axis < whole->rank; axis++) {
        part->shape[axis] = integer(ctx, box[axis].hi - box[axis].lo + 1);
        part->axes[axis] = slot_index(ctx, axis, part->shape[axis]);
        moved[axis] = offset_by(ctx, part->axes[axis], box[axis].lo);
    }
    part->body = substitute(ctx, whole->body, whole->axes, moved, whole->rank);
    if (whole->epilogue)
        part->epilogue = substitute(ctx, whole->epilogue, whole->axes, moved, whole->rank);
    return part;
}

static int axis_of_rows(const Node *node) {
    int position = 0;
    while (is_constant(node->axes[axis_at(node, position)]))
        position++;
    return axis_at(node, position);
}

static int64_t first_row(const Cut *cut, int band) {
    const Node *result = cut->last->node;
    return result->shape[axis_of_rows(result)]->value.i * band / cut->bands;
}

static Expr *replace_load(Ctx *ctx, Expr *expr, void *state) {
    (void)ctx;
    Expr **old_and_new = state;
    return expr == old_and_new[0] ? old_and_new[1] : expr;
}

// The nodes of one band, last first. They are in no region yet, and have no ids of their own.
static Nodes make_band(Graph *graph, const Cut *cut, int band) {
    Ctx *ctx = graph->ctx;
    const Node *result = cut->last->node;
    Range *box = NEW_ARRAY(ctx, Range, result->rank);
    for (int axis = 0; axis < result->rank; axis++)
        box[axis] = result->axes[axis]->range;
    box[axis_of_rows(result)] = (Range){first_row(cut, band), first_row(cut, band + 1) - 1};
    Nodes parts = {0};
    PUSH(ctx, parts, copy_box(graph, result, box));
    for (const MemoryStep *step = cut->last; step > cut->first; step--) {
        Node *reader = parts.items[parts.count - 1];
        Expr *read = sole_load_of(ctx, reader, step[-1].node);
        if (!read) // the band lies wholly in a border
            break;
        box = NEW_ARRAY(ctx, Range, read->count);
        Expr **indices = NEW_ARRAY(ctx, Expr *, read->count);
        for (int axis = 0; axis < read->count; axis++) {
            Range used = read->operands[axis]->range, all = read->node->axes[axis]->range;
            box[axis] = (Range){larger(used.lo, 0), used.hi < all.hi ? used.hi : all.hi};
            indices[axis] = offset_by(ctx, read->operands[axis], -box[axis].lo);
        }
        Node *part = copy_box(graph, read->node, box);
        rewrite_node(ctx, reader, replace_load, (Expr *[]){read, load(ctx, part, indices)});
        PUSH(ctx, parts, part);
    }
    return parts;
}

static double work_of(const Node *node) {
    return (double)most_elements(node) * rounds_at_bounds(&node->inner);
}

// All that the steps read must last until the last band, and their result from the first one on.
static int64_t need_in_bands(Graph *graph, const Cut *cut) {
    const Node *result = cut->last->node;
    if (cut->bands > result->shape[axis_of_rows(result)]->value.i)
        return INT64_MAX;
    int64_t largest = 0;
    double whole_work = 0, work = 0;
    for (const MemoryStep *step = cut->first; step <= cut->last; step++)
        whole_work += work_of(step->node);
    for (int band = 0; band < cut->bands; band++) {
        Nodes parts = make_band(graph, cut, band);
        FOR_EACH (Node, part, parts) {
            bool is_band_of_result = part_at == 0;
            if (!is_band_of_result)
                largest = larger(largest, bytes_of(part));
            work += work_of(part);
        }
    }
    if (work > MOST_REPEATED_WORK * whole_work)
        return INT64_MAX;
    return cut->first->waiting + cut->first->dying + largest + bytes_of(result);
}

static int64_t count_new_kernels(const Cut *cut) {
    return (cut->bands - 1) * (cut->last - cut->first + 1);
}

// The best way to lower the need of `peak`, among those that repay their code. It has no bands if
// there is none. Any need up to `enough` is as good as another, and then fewer kernels win.
static Cut choose_cut(Graph *graph, const MemorySteps *steps, MemoryStep *peak, int64_t enough) {
    Cut best = {.need = peak->need};
    int64_t best_kernels = 0;
    for (MemoryStep *first = peak; peak - first < MOST_LAYERS && may_cut(first); first--) {
        for (MemoryStep *last = first + 1; last < steps->items + steps->count; last++) {
            if (last - first == MOST_LAYERS || !may_cut(last) || !feeds_next(graph->ctx, last - 1))
                break;
            for (int bands = 2; last >= peak && bands <= MOST_BANDS; bands++) {
                Cut cut = {first, last, bands, 0};
                int64_t kernels = count_new_kernels(&cut);
                if (kernels * KERNEL_BYTES >= peak->need)
                    break;
                cut.need = larger(need_in_bands(graph, &cut), enough);
                if (cut.need <= peak->need - kernels * KERNEL_BYTES &&
                    (cut.need < best.need || (cut.need == best.need && kernels < best_kernels))) {
                    best = cut;
                    best_kernels = kernels;
                }
            }
        }
        if (first == steps->items)
            break;
    }
    return best;
}

static MemoryStep *find_peak(const MemorySteps *steps) {
    MemoryStep *peak = steps->items;
    for (MemoryStep *step = steps->items; step < steps->items + steps->count; step++)
        peak = step->need > peak->need ? step : peak;
    return peak;
}

typedef LIST(Cut) Cuts;

// Cuts one peak after another, down to `enough` if it can, and leaves the new needs in `steps`.
static Cuts lower_peaks(Graph *graph, const MemorySteps *steps, int64_t enough) {
    Cuts cuts = {0};
    while (cuts.count < MOST_CUTS) {
        Cut cut = choose_cut(graph, steps, find_peak(steps), enough);
        if (!cut.bands)
            break;
        for (MemoryStep *step = cut.first; step <= cut.last; step++) {
            step->need = cut.need;
            step->is_cut = true;
        }
        PUSH(graph->ctx, cuts, cut);
    }
    return cuts;
}

// The last node becomes a concatenation, into which `place` has the bands computed.
static void apply_cut(Graph *graph, const Cut *cut) {
    Ctx *ctx = graph->ctx;
    Node *result = cut->last->node;
    int rows = axis_of_rows(result);
    Expr *joined = NULL, *row = result->axes[rows];
    for (int band = 0; band < cut->bands; band++) {
        Nodes parts = make_band(graph, cut, band);
        for (int i = parts.count - 1; i >= 0; i--) {
            parts.items[i]->id = graph->node_count++;
            PUSH(ctx, *graph->region, parts.items[i]);
        }
        int64_t start = first_row(cut, band);
        Expr **indices = COPY_ARRAY(ctx, Expr *, result->axes, result->rank);
        indices[rows] = minimum(ctx, maximum(ctx, offset_by(ctx, row, -start), integer(ctx, 0)),
                                offset_by(ctx, parts.items[0]->shape[rows], -1));
        Expr *piece = load(ctx, parts.items[0], indices);
        joined = band ? choose(ctx, less(ctx, row, integer(ctx, start)), joined, piece) : piece;
    }
    result->body = joined;
    result->reduction = REDUCE_NONE;
    result->inner = (Exprs){0};
    result->total = result->epilogue = NULL;
}

static void apply_cut_that_ends_at(Graph *graph, Node *node, void *state) {
    const Cuts *cuts = state;
    for (const Cut *cut = cuts->items; cut < cuts->items + cuts->count; cut++)
        if (cut->last->node == node)
            apply_cut(graph, cut);
}

void cut_into_bands(Graph *graph, const PassOptions *options) {
    if (!options->target->saves_memory)
        return;
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all)
        if (!has_static_shape(node))
            return;
    MemorySteps trial = trace_steps(graph);
    if (!trial.count)
        return;
    // The first try finds how low the peak can go, and the second gets there with the least code.
    int64_t uncut = find_peak(&trial)->need;
    lower_peaks(graph, &trial, 0);
    int64_t lowest = find_peak(&trial)->need;
    if ((double)lowest > WORTHWHILE_PEAK * (double)uncut)
        return;
    MemorySteps steps = trace_steps(graph);
    Cuts cuts = lower_peaks(graph, &steps, lowest);
    rewrite_each_node(graph, apply_cut_that_ends_at, &cuts);
}
