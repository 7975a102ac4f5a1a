// Lowers a computation, a group of them or a `kernel` node to one step.
#include "ir/text.h"
#include "passes/lowering.h"

#include <assert.h>

enum { MOST_LABELLED = 24, PANEL_VECTORS = 4, MANY_ROWS = 64, MOST_CHUNKS = 16 };

static const char *label_of(Ctx *ctx, Node *const *nodes, int count) {
    Node all = {.kind = NODE_COMPUTE};
    for (int i = 0; i < count; i++)
        merge_origins(ctx, &all, nodes[i]);
    Text label = {.ctx = ctx};
    FOR_EACH (const Origin, origin, all.origins) {
        if (origin_at == MOST_LABELLED) {
            print(&label, ", and %d more", all.origins.count - origin_at);
            break;
        }
        bool has_name = origin->name && *origin->name;
        print(&label, "%s%s%s%s", origin_at ? ", " : "", origin->op, has_name ? " " : "",
              has_name ? origin->name : "");
    }
    return label.chars ? label.chars : "a copy";
}

static double count_work(Ctx *ctx, const Nest *nest) {
    double each = count_operations(ctx, nest->value);
    if (nest->term)
        each += (double)most_rounds(&nest->inner) * (count_operations(ctx, nest->term) + 1);
    return each * (double)most_rounds(&nest->outer);
}

// Formulas that an index picks among are unrolled, so their work is done once for so many elements.
static double count_formulas(Ctx *ctx, const Nest *nest) {
    Exprs pickers = find_pickers(ctx, nest->value);
    int64_t formulas = 1;
    FOR_EACH (Expr, picker, pickers)
        if (!nest->reduction && formulas * (picker->range.hi + 1) <= MOST_FORMULAS)
            formulas *= picker->range.hi + 1;
    return (double)formulas;
}

static bool has_optional_round(const Exprs *indices) {
    FOR_EACH (Expr, index, *indices)
        if (index->range.hi == 0)
            return true;
    return false;
}

static void weigh(Step *step, Node *const *nodes, int count) {
    Ctx *ctx = step->lowering->ctx;
    double work = 0, moved = 0, operations = 0;
    for (int i = 0; i < count; i++) {
        const Nest *nest = nest_of(ctx, nodes[i]);
        work += count_work(ctx, nest);
        operations += count_work(ctx, nest) / count_formulas(ctx, nest);
        step->may_skip |= has_optional_round(&nest->outer) || has_optional_round(&nest->inner);
        moved += (double)most_elements(nodes[i]);
        if (is_contraction(nest->reduction, nest->term)) {
            for (int side = 0; side < 2; side++) {
                Exprs own = indices_of(ctx, nest->term->operands[side]);
                moved +=
                    is_weights(ctx, nest->term->operands[side]) ? (double)most_rounds(&own) : 0;
            }
        }
        PUSH(ctx, step->written, buffer_of(step->lowering, resolve_home(ctx, nest->target)->node));
    }
    step->operations = operations < 1e18 ? (int64_t)operations : INT64_MAX;
    step->may_split = is_worth_threads(step, work + MOVE_OPERATIONS * moved);
}

// The flat pieces of a nest, but for those whose source is in its place already.
static Nests flat_pieces(Lowering *lowering, Nest *nest) {
    Ctx *ctx = lowering->ctx;
    Nests pieces = partition_nest(ctx, nest), flat = {0};
    FOR_EACH (Nest, piece, pieces)
        if (resolve_home(ctx, piece->value) != resolve_home(ctx, piece->target))
            PUSH(ctx, flat, flatten_nest(lowering, piece));
    return flat;
}

// The target may take the room of a buffer of which each round reads only the element it replaces.
static void offer_reuses(Step *step, const Nest *nest) {
    Ctx *ctx = step->lowering->ctx;
    Exprs reads = nest_reads(ctx, nest, OP_READ), in_term = {0};
    if (nest->term)
        collect(ctx, nest->term, OP_READ, &in_term);
    FOR_EACH (Expr, read, reads) {
        bool is_safe = read->buffer->kind == BUFFER_WORKSPACE && !read->buffer->alias_of &&
                       read->type == nest->target->type &&
                       nest->target->buffer->kind == BUFFER_WORKSPACE &&
                       read->buffer != nest->target->buffer;
        FOR_EACH (Expr, other, reads)
            is_safe &= other->buffer == read->buffer
                           ? other->operands[0] == nest->target->operands[0]
                           : other->buffer->alias_of != read->buffer;
        FOR_EACH (Expr, other, in_term)
            is_safe &= other->buffer != read->buffer;
        Reuse reuse = {nest->target->buffer, read->buffer};
        if (is_safe)
            PUSH(ctx, step->reuses, COPY_ARRAY(ctx, Reuse, &reuse, 1));
    }
}

// The inner index of a contraction that is worth cutting into `chunks`, or NULL: with many rows, a
// panel of the other factor should stay in the cache from one tile to the next.
static Expr *find_long_index(const Step *step, const Nest *nest, int64_t *chunks) {
    Ctx *ctx = step->lowering->ctx;
    if (!is_contraction(nest->reduction, nest->term) || !step->target->vector_bytes ||
        step->target->isa == ISA_EVALUATOR || nest->total->type != nest->target->type)
        return NULL;
    int64_t most_steps = step->target->l2_bytes / 2 / (PANEL_VECTORS * step->target->vector_bytes);
    *chunks = most_rounds(&nest->inner) / most_steps;
    for (int side = 0; side < 2; side++) {
        Exprs others = {0};
        FOR_EACH (Expr, index, nest->outer)
            if (!mentions(ctx, nest->term->operands[side], index))
                PUSH(ctx, others, index);
        if (most_rounds(&others) < MANY_ROWS || *chunks < 2)
            return NULL;
    }
    *chunks = *chunks < MOST_CHUNKS / 2 ? 2 * *chunks : MOST_CHUNKS;
    FOR_EACH (Expr, index, nest->inner)
        if (is_constant(extent_of(index)) && index->range.hi >= MANY_ROWS * *chunks)
            return index;
    return NULL;
}

// Each chunk is a kernel that adds to the target, and the last has the epilogue.
static void lower_in_chunks(const Step *whole, const Nest *nest, Expr *index, int64_t chunks) {
    Ctx *ctx = whole->lowering->ctx;
    int64_t extent = index->range.hi + 1;
    for (int64_t n = 0; n < chunks; n++) {
        int64_t first = extent * n / chunks;
        Expr *part = new_index(ctx, "k", integer(ctx, extent * (n + 1) / chunks - first));
        Nest *chunk = copy_nest(ctx, nest);
        replace_index(ctx, chunk, index, offset_by(ctx, part, first), &part, 1);
        Expr *sum = n ? add(ctx, nest->total, nest->target) : nest->total;
        chunk->value = n + 1 < chunks ? sum : substitute(ctx, nest->value, &nest->total, &sum, 1);
        Step step = *whole;
        step.operations /= chunks;
        Schedule schedule = schedule_nest(&step, chunk);
        emit_nest(&step, chunk, &schedule, &step.body);
        finish_step(&step);
    }
}

void lower_computation(Lowering *lowering, Node *node) {
    Ctx *ctx = lowering->ctx;
    // An alias that is being folded has a buffer of its own to fill.
    if (!most_elements(node) || (node->alias_of && buffer_of(lowering, node)->alias_of))
        return;
    const char *kind = is_contraction(node->reduction, node->body) ? "contract"
                       : node->reduction                           ? "reduce"
                                                                   : "map";
    Step step = begin_step(lowering, kind, label_of(ctx, &node, 1));
    weigh(&step, &node, 1);
    Nests pieces = flat_pieces(lowering, nest_of(ctx, node));
    if (node->has_guests) { // most of it is in place already
        step.operations = 0;
        FOR_EACH (Nest, piece, pieces)
            step.operations += (int64_t)(count_work(ctx, piece) / count_formulas(ctx, piece));
    }
    int64_t chunks = 0;
    Expr *long_index = pieces.count == 1 ? find_long_index(&step, pieces.items[0], &chunks) : NULL;
    if (long_index) {
        lower_in_chunks(&step, pieces.items[0], long_index, chunks);
        return;
    }
    if (pieces.count == 1 && !node->has_guests && !lowering->options->unoptimised)
        offer_reuses(&step, pieces.items[0]);
    FOR_EACH (Nest, piece, pieces) {
        Schedule schedule = schedule_nest(&step, piece);
        emit_nest(&step, piece, &schedule, &step.body);
    }
    finish_step(&step);
}

// `rounds` are the values of the shared loops; the last counts blocks, and `row` runs within one.
static void emit_member(Step *step, const Nest *member, Expr *const *rounds, Expr *row,
                        Block *block) {
    Ctx *ctx = step->lowering->ctx;
    Nest *nest = copy_nest(ctx, member);
    FOR_EACH (Expr, index, member->shared)
        replace_index(ctx, nest, index, index, NULL, 0);
    Nests pieces = flat_pieces(step->lowering, nest);
    FOR_EACH (Nest, piece, pieces) {
        FOR_EACH (Expr, index, member->shared) {
            bool is_last = index_at == member->shared.count - 1;
            Expr *value = is_last ? add(ctx, scale_by(ctx, rounds[index_at], member->block), row)
                                  : rounds[index_at];
            replace_index(ctx, piece, index, value, NULL, 0);
        }
        if (!is_constant(row))
            PUSH(ctx, piece->outer, row);
        Schedule schedule = schedule_nest(step, piece);
        emit_nest(step, piece, &schedule, block);
    }
}

void lower_group(Lowering *lowering, const Nodes *members) {
    Ctx *ctx = lowering->ctx;
    Step step = begin_step(lowering, "rows", label_of(ctx, members->items, members->count));
    weigh(&step, members->items, members->count);
    const Nest *first = members->items[0]->nest;
    Exprs steps = {0}, rounds = {0};
    FOR_EACH (Expr, index, first->shared) {
        int64_t block = index_at == first->shared.count - 1 ? first->block : 1;
        PUSH(ctx, steps, divide_by(ctx, offset_by(ctx, extent_of(index), block - 1), block));
        PUSH(ctx, rounds, new_index(ctx, "block", steps.items[index_at]));
    }
    assert(rounds.count > 0);
    step.rounds = rounds;
    int split = level_to_split(&step, steps.items, steps.count);
    step.may_split = false;

    Expr *extent = extent_of(first->shared.items[steps.count - 1]);
    Expr *left = subtract(ctx, extent, scale_by(ctx, rounds.items[steps.count - 1], first->block));
    Expr *row = new_index(ctx, "row", minimum(ctx, left, integer(ctx, first->block)));
    Block body = {0}, *block = &step.body;
    FOR_EACH (Node, member, *members)
        emit_member(&step, member->nest, rounds.items, row, &body);
    if (split < 0 && !is_constant(lowering->part))
        body = substitute_in_block(ctx, &body, lowering->part, integer(ctx, 0));
    FOR_EACH (Expr, index, rounds) {
        Expr *round;
        block = index_at == split ? open_loop(&step, block, steps.items[split], true, 0, &round)
                                  : add_loop(ctx, block, index, false);
        if (index_at == split && !is_constant(index))
            body = substitute_in_block(ctx, &body, index, round);
    }
    *block = body;
    finish_step(&step);
}

void lower_kernel(Lowering *lowering, Node *node) {
    Step step = begin_step(lowering, "scalar", label_of(lowering->ctx, &node, 1));
    Exprs loads = loads_of(lowering->ctx, node);
    FOR_EACH (Expr, read, loads)
        if (step.operations < most_elements(read->node))
            step.operations = most_elements(read->node);
    step.may_split = is_worth_threads(&step, 4.0 * MOVE_OPERATIONS * (double)step.operations);
    Block statements = flatten_block(lowering, &node->statements);
    emit_statements(&step, &statements, &step.body);
    finish_step(&step);
}
