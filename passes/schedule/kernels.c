#include "passes/schedule/kernels.h"
#include "passes/schedule/choices.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { MOST_LABELLED = 24, MOST_DESCRIBED = 8 };
enum { MOVES_PER_SCALAR_ELEMENT = 4 }; // a guess at the work of statements, which is not counted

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

static Expr *count_work(Ctx *ctx, const Nest *nest) {
    Expr *each = integer(ctx, count_operations(ctx, nest->value));
    if (nest->term)
        each = add(
            ctx, each,
            scale_by(ctx, count_rounds(ctx, &nest->inner), count_operations(ctx, nest->term) + 1));
    return multiply(ctx, each, count_rounds(ctx, &nest->outer));
}

static int count_multiply_adds(Ctx *ctx, Expr *expr) {
    Exprs operations = operations_in(ctx, expr);
    int count = 0;
    FOR_EACH (Expr, operation, operations)
        count += operation->op == OP_FMA || operation->op == OP_DOT;
    return count;
}

// Tests of the position alone, as for a border, and the choices that they make.
static int count_choices_by_position(Ctx *ctx, Expr *expr) {
    Exprs operations = operations_in(ctx, expr);
    int count = 0;
    FOR_EACH (Expr, operation, operations) {
        const Expr *test = operation->op == OP_SELECT ? operation->operands[0] : operation;
        count += test->type == TYPE_BOOL && !(test->uses & USES_MEMORY);
    }
    return count;
}

// As a processor's peak is counted: a multiply-add is two, and so is the dot product of a word.
static int count_arithmetic(Ctx *ctx, Expr *expr) {
    return count_operations(ctx, expr) + count_multiply_adds(ctx, expr) -
           count_choices_by_position(ctx, expr);
}

// A tile shares the decoding of its factors among many results, so that is left out.
static double likely_work(Ctx *ctx, const Nest *nest) {
    double each = count_arithmetic(ctx, nest->value);
    if (nest->factors.count)
        each += likely_rounds(&nest->inner) * 2 * fmax(1, count_multiply_adds(ctx, nest->term));
    else if (nest->term)
        each += likely_rounds(&nest->inner) * (count_arithmetic(ctx, nest->term) + 1);
    return each * likely_rounds(&nest->outer);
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

// The factor of a block sum is one of its planes. The others, and the scales, are as large.
static int count_streams(Ctx *ctx, const Nest *nest) {
    if (!is_block_sum(nest->reduction, nest->term))
        return 1;
    Exprs loads = {0};
    collect(ctx, nest->term, OP_LOAD, &loads);
    int count = 0;
    FOR_EACH (Expr, read, loads)
        count += read->node->kind == NODE_CONST;
    return count;
}

static Expr *count_moved(Ctx *ctx, const Nest *nest) {
    Expr *count = count_rounds(ctx, &nest->outer);
    if (nest->inner.count == 1 && !nest->factors.count) // it reads rows, which other cores may hold
        return multiply(ctx, count, count_rounds(ctx, &nest->inner));
    FOR_EACH (Expr, factor, nest->factors) {
        Exprs own = indices_of(ctx, factor);
        if (is_weights(ctx, factor))
            count =
                add(ctx, count, scale_by(ctx, count_rounds(ctx, &own), count_streams(ctx, nest)));
    }
    return count;
}

static Site find_site(Storage *storage, Node *const *nodes, int count) {
    Ctx *ctx = storage->ctx;
    Site site = {ctx,
                 storage->target,
                 storage->threads,
                 .is_threaded = boolean(ctx, false),
                 .part = storage->part,
                 .leader = storage->leader};
    Expr *work = integer(ctx, 0), *moved = work;
    for (int i = 0; i < count; i++) {
        const Nest *nest = nest_of(ctx, nodes[i]);
        work = add(ctx, work, count_work(ctx, nest));
        moved = add(ctx, moved, count_moved(ctx, nest));
        site.may_skip |= has_optional_round(&nest->outer) || has_optional_round(&nest->inner);
        PUSH(ctx, site.written, buffer_of(storage, resolve_home(ctx, nest->target)->node));
    }
    site.is_threaded = when_worth_threads(&site, work, moved);
    return site;
}

static void add_operations(Ctx *ctx, KernelPlan *plan, const Nest *nest) {
    double own = likely_work(ctx, nest) / count_formulas(ctx, nest);
    double sum = (double)plan->operations + own;
    if (2 * own > sum) {
        plan->loops = copy_nest(ctx, nest)->outer;
        FOR_EACH (Expr, index, nest->inner)
            PUSH(ctx, plan->loops, index);
    }
    plan->operations = sum < 1e18 ? (int64_t)sum : INT64_MAX;
}

static KernelPlan *new_plan(Ctx *ctx, const char *kind, Node *const *nodes, int count) {
    KernelPlan plan = {.kind = kind, .label = label_of(ctx, nodes, count)};
    plan.nodes = (Nodes){COPY_ARRAY(ctx, Node *, nodes, count), count, count};
    return COPY_ARRAY(ctx, KernelPlan, &plan, 1);
}

static void add_nest(const Site *site, KernelPlan *plan, const Nest *nest) {
    Schedule *schedule = choose_schedule(site, nest);
    PUSH(site->ctx, plan->nests, schedule);
}

// The flat pieces of a nest, but for those whose source is in its place already.
static Nests flat_pieces(Storage *storage, Nest *nest) {
    Ctx *ctx = storage->ctx;
    Nests pieces = partition_nest(ctx, nest), flat = {0};
    FOR_EACH (Nest, piece, pieces)
        if (resolve_home(ctx, piece->value) != resolve_home(ctx, piece->target))
            PUSH(ctx, flat, flatten_nest(storage, piece));
    return flat;
}

// The target may take the room of a buffer of which each round reads only the element it replaces.
static Reuses find_reuses(Ctx *ctx, const Nest *nest) {
    Reuses reuses = {0};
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
            PUSH(ctx, reuses, COPY_ARRAY(ctx, Reuse, &reuse, 1));
    }
    return reuses;
}

static const char *kind_of(const Node *node) {
    if (is_contraction(node))
        return "contract";
    return node->reduction ? "reduce" : "map";
}

static KernelPlans plan_chunks(const Site *site, const KernelPlan *whole, const Nests *chunks) {
    KernelPlans plans = {0};
    FOR_EACH (Nest, chunk, *chunks) {
        KernelPlan *plan = COPY_ARRAY(site->ctx, KernelPlan, whole, 1);
        plan->operations /= chunks->count;
        plan->chunk = chunk_at;
        plan->chunks = chunks->count;
        add_nest(site, plan, chunk);
        PUSH(site->ctx, plans, plan);
    }
    return plans;
}

KernelPlans plan_computation(Storage *storage, Node *node, bool may_reuse) {
    Ctx *ctx = storage->ctx;
    KernelPlans plans = {0};
    // An alias that is being folded has a buffer of its own to fill.
    if (!most_elements(node) || (node->alias_of && buffer_of(storage, node)->alias_of))
        return plans;
    KernelPlan *plan = new_plan(ctx, kind_of(node), &node, 1);
    Site site = find_site(storage, &node, 1);
    plan->is_threaded = site.is_threaded;
    Nest *whole = nest_of(ctx, node);
    Nests pieces = flat_pieces(storage, whole);
    if (node->has_guests) // most of it is in place already
        FOR_EACH (Nest, piece, pieces)
            add_operations(ctx, plan, piece);
    else
        add_operations(ctx, plan, whole);
    if (pieces.count == 1) {
        Nests chunks = cut_into_chunks(&site, pieces.items[0]);
        if (chunks.count)
            return plan_chunks(&site, plan, &chunks);
        if (may_reuse && !node->has_guests && !pieces.items[0]->overhangs)
            plan->reuses = find_reuses(ctx, pieces.items[0]);
    }
    FOR_EACH (Nest, piece, pieces)
        add_nest(&site, plan, piece);
    PUSH(ctx, plans, plan);
    return plans;
}

// The last of the site's rounds counts blocks, and `row` runs within one.
static void add_member(Storage *storage, const Site *site, KernelPlan *plan, const Nest *member,
                       Expr *row) {
    Ctx *ctx = site->ctx;
    Nest *nest = copy_nest(ctx, member);
    FOR_EACH (Expr, index, member->shared)
        replace_index(ctx, nest, index, index, NULL, 0);
    Nests pieces = flat_pieces(storage, nest);
    FOR_EACH (Nest, piece, pieces) {
        FOR_EACH (Expr, index, member->shared) {
            Expr *value = site->rounds.items[index_at];
            if (index == last_of(&member->shared))
                value = add(ctx, scale_by(ctx, value, member->block), row);
            replace_index(ctx, piece, index, value, NULL, 0);
        }
        if (!is_constant(row))
            PUSH(ctx, piece->outer, row);
        add_nest(site, plan, piece);
    }
}

KernelPlan *plan_group(Storage *storage, const Nodes *members) {
    Ctx *ctx = storage->ctx;
    KernelPlan *plan = new_plan(ctx, "rows", members->items, members->count);
    Site site = find_site(storage, members->items, members->count);
    const Nest *first = members->items[0]->nest;
    assert(first->shared.count > 0);
    Expr *rows = last_of(&first->shared);
    FOR_EACH (Expr, index, first->shared) {
        int64_t block = index == rows ? first->block : 1;
        Expr *count = divide_by(ctx, offset_by(ctx, extent_of(index), block - 1), block);
        PUSH(ctx, plan->round_counts, count);
        PUSH(ctx, plan->rounds, new_index(ctx, "block", count));
    }
    plan->is_threaded = site.is_threaded;
    plan->block_rows = first->block;
    site.rounds = plan->rounds;
    site.is_threaded = boolean(ctx, false);

    Expr *done = scale_by(ctx, last_of(&plan->rounds), first->block);
    Expr *left = subtract(ctx, extent_of(rows), done);
    Expr *row = new_index(ctx, "row", minimum(ctx, left, integer(ctx, first->block)));
    FOR_EACH (Node, member, *members) {
        add_operations(ctx, plan, member->nest);
        add_member(storage, &site, plan, member->nest, row);
    }
    return plan;
}

static bool has_checks(const Block *block) {
    FOR_EACH (Stmt, stmt, *block)
        if (stmt->kind == STMT_CHECK || has_checks(&stmt->body) || has_checks(&stmt->otherwise))
            return true;
    return false;
}

KernelPlan *plan_statements(Storage *storage, Node *node) {
    Ctx *ctx = storage->ctx;
    KernelPlan *plan = new_plan(ctx, "scalar", &node, 1);
    Exprs loads = loads_of(ctx, node);
    double likely = 0;
    Expr *moved = integer(ctx, 0);
    FOR_EACH (Expr, read, loads) {
        Expr *elements = product(ctx, read->node->shape, read->node->rank);
        moved = maximum(ctx, moved, scale_by(ctx, elements, MOVES_PER_SCALAR_ELEMENT));
        if (!read->node->grows && !read->node->is_open_ended)
            likely = fmax(likely, likely_elements(read->node));
    }
    plan->operations = (int64_t)fmin(likely, 1e18);
    plan->statements = flatten_block(storage, &node->statements);

    Site site = {ctx, storage->target, storage->threads, .is_threaded = boolean(ctx, false)};
    bool is_one_loop = plan->statements.count == 1 && plan->statements.items[0]->is_independent;
    plan->is_threaded = when_worth_threads(&site, integer(ctx, 0), moved);
    plan->splits_statements =
        is_one_loop && !has_checks(&plan->statements) && !is_false(plan->is_threaded);
    plan_lanes(&site, &plan->statements, &plan->lane_plans);
    return plan;
}

// Pieces that run as the one before them do are not repeated.
const char *describe_plan(Ctx *ctx, const KernelPlan *plan) {
    if (!plan->nests.count)
        return plan->lane_plans.count ? "statements, on lanes" : "statements";
    Text text = {.ctx = ctx};
    if (plan->rounds.count)
        print(&text, "in blocks of %lld: ", (long long)plan->block_rows);
    Map said = {0};
    int described = 0;
    FOR_EACH (Schedule, schedule, plan->nests) {
        Text own = {.ctx = ctx};
        describe_schedule(&own, schedule);
        if (map_get_name(&said, own.chars))
            continue;
        if (plan->rounds.count) // its nests are steps, so only a neighbour's words are left out
            said = (Map){0};
        map_put_name(ctx, &said, own.chars, schedule);
        print(&text, "%s%s", described ? "; " : "", described < MOST_DESCRIBED ? own.chars : "...");
        if (described++ == MOST_DESCRIBED)
            break;
    }
    return text_string(&text);
}
