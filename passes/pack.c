// Copies a factor of a contraction into the order in which its tile reads it: panels of the tile's
// width, each running through the inner loops. Weights are packed at compile time.
#include "ir/affine.h"
#include "passes/lowering.h"

enum { FEWEST_REUSES = 4, REUSES_TO_TIDY = 32 }; // to pack a scattered factor, and any large one

Exprs indices_of(Ctx *ctx, Expr *expr) {
    Exprs vars = {0}, indices = {0};
    collect(ctx, expr, OP_VAR, &vars);
    FOR_EACH (Expr, var, vars)
        if (var->var->kind == VAR_INDEX)
            PUSH(ctx, indices, var);
    return indices;
}

bool is_in_factor(Ctx *ctx, const Nest *nest, const Expr *read) {
    Exprs reads = {0};
    if (is_contraction(nest->reduction, nest->term))
        collect(ctx, nest->term, OP_READ, &reads);
    return position_in(reads.items, reads.count, read) >= 0;
}

// Windows that overlap would be copied many times over.
static bool can_copy(const Step *step, Expr *factor, unsigned allowed_in_extents) {
    if (factor->op != OP_READ || step->target->isa == ISA_EVALUATOR ||
        factor->operands[0]->uses & USES_MEMORY || !is_integer(factor->operands[1], 1))
        return false;
    Exprs indices = indices_of(step->lowering->ctx, factor);
    FOR_EACH (Expr, index, indices)
        if (extent_of(index)->uses & ~allowed_in_extents)
            return false;
    return most_rounds(&indices) <= factor->buffer->count;
}

bool is_packed_now(const Step *step, Expr *factor) {
    return can_copy(step, factor, 0) && factor->buffer->kind == BUFFER_CONSTANT &&
           !(factor->uses & USES_SYMBOL);
}

static int64_t rounds_without(Ctx *ctx, const Exprs *indices, Expr *factor) {
    Exprs others = {0};
    FOR_EACH (Expr, index, *indices)
        if (!mentions(ctx, factor, index))
            PUSH(ctx, others, index);
    return most_rounds(&others);
}

int64_t count_rereads(const Step *step, Expr *factor) {
    return rounds_without(step->lowering->ctx, &step->rounds, factor);
}

static double count_reuses(const Step *step, const Nest *nest, Expr *factor) {
    return (double)rounds_without(step->lowering->ctx, &nest->outer, factor) *
           (double)count_rereads(step, factor);
}

bool may_pack_later(const Step *step, const Nest *nest, Expr *factor) {
    if (!can_copy(step, factor, USES_SYMBOL) || !step->target->vector_bytes || step->may_skip)
        return false;
    FOR_EACH (Buffer, buffer, step->written)
        if (buffer == factor->buffer || buffer == factor->buffer->alias_of)
            return false;
    return count_reuses(step, nest, factor) >= FEWEST_REUSES;
}

static bool pays_to_pack_later(const Step *step, const Nest *nest, Expr *factor, Expr *lane) {
    Ctx *ctx = step->lowering->ctx;
    if (!lane || !mentions(ctx, factor, lane) || !may_pack_later(step, nest, factor))
        return false;
    Expr *stride = stride_of(ctx, factor->operands[0], lane);
    return !stride || !is_integer(stride, 1) ||
           (count_reuses(step, nest, factor) >= REUSES_TO_TIDY &&
            factor->buffer->count * type_size(factor->type) > step->target->l1_bytes);
}

// A copy, with the loops that make it and the place of each element in it.
typedef struct {
    Exprs levels;
    Expr *lane; // if the copy is in panels
    int64_t width, count;
    Expr *offset;
} Packing;

static void add_level(Ctx *ctx, Packing *packing, Expr *position, int64_t extent) {
    packing->offset = add(ctx, scale_by(ctx, packing->offset, extent), position);
    packing->count *= extent;
}

static Packing plan_packing(Ctx *ctx, const Nest *nest, const Schedule *schedule, Expr *factor) {
    Packing packing = {.width = (int64_t)schedule->vectors * schedule->lanes, .count = 1};
    packing.offset = integer(ctx, 0);
    if (schedule->lane && !schedule->folds && mentions(ctx, factor, schedule->lane))
        packing.lane = schedule->lane;
    Exprs indices = indices_of(ctx, factor);
    FOR_EACH (Expr, index, indices)
        if (index != packing.lane && position_in(nest->inner.items, nest->inner.count, index) < 0)
            PUSH(ctx, packing.levels, index);
    if (packing.lane)
        PUSH(ctx, packing.levels, packing.lane);
    FOR_EACH (Expr, index, nest->inner)
        if (mentions(ctx, factor, index))
            PUSH(ctx, packing.levels, index);

    FOR_EACH (Expr, index, packing.levels) {
        int64_t width = index == packing.lane ? packing.width : 1;
        add_level(ctx, &packing, divide_by(ctx, index, width), index->range.hi / width + 1);
    }
    if (packing.lane)
        add_level(ctx, &packing, binary(ctx, OP_MOD, packing.lane, integer(ctx, packing.width)),
                  packing.width);
    return packing;
}

static void emit_copy(Lowering *lowering, const Step *reader, const Packing *packing, Expr *target,
                      Expr *source) {
    Ctx *ctx = lowering->ctx;
    Step step = begin_step(lowering, "pack", reader->label);
    Nest *nest =
        copy_nest(ctx, &(Nest){.outer = packing->levels, .target = target, .value = source});
    step.may_split = is_worth_threads(&step, 2.0 * MOVE_OPERATIONS * (double)packing->count);
    Schedule schedule = {.levels = packing->levels, .lane = packing->lane, .rows = 1};
    if (packing->lane) {
        Strand probe = probe_strand(ctx, packing->lane);
        Expr *widened = widen(ctx, &probe, source);
        schedule.lanes = lanes_for(ctx, step.target, &(Exprs){&widened, 1, 1});
        while (packing->width % schedule.lanes)
            schedule.lanes /= 2;
        schedule.vectors = (int)packing->width / schedule.lanes;
    } else {
        schedule = schedule_nest(&step, nest);
    }
    emit_nest(&step, nest, &schedule, &step.body);
    finish_step(&step);
}

static Expr *read_packed(Ctx *ctx, Buffer *buffer, const Packing *packing) {
    return read_lanes(ctx, buffer, packing->offset, 1, integer(ctx, 1), 1);
}

// The same for equal copies of one constant, whichever nest asks.
static Expr *identify(Ctx *ctx, const Packing *packing, Expr *factor) {
    Exprs slots = {0};
    FOR_EACH (Expr, index, packing->levels)
        PUSH(ctx, slots, slot_index(ctx, index_at, extent_of(index)));
    Expr *both = read_lanes(ctx, factor->buffer, factor->operands[0], 1, packing->offset, 1);
    return substitute(ctx, both, packing->levels.items, slots.items, slots.count);
}

static Buffer *pack_now(const Step *step, const Packing *packing, Expr *factor) {
    Ctx *ctx = step->lowering->ctx;
    Expr *identity = identify(ctx, packing, factor);
    Buffer *packed = map_get(&step->lowering->packed, identity);
    if (packed)
        return packed;
    void *data = allocate_folded(ctx, factor->type, packing->count);
    Buffer *output = new_buffer(ctx, BUFFER_OUTPUT, factor->type, packing->count, NULL);
    PassOptions options = {.target = evaluator_target(), .threads = 1};
    Lowering *copier = begin_lowering(ctx, "pack", &options);
    Argument argument = {.type = factor->type, .buffer = output};
    PUSH(ctx, copier->program->outputs, &argument);
    // A buffer is numbered by the program that lists it, so the copier needs its own.
    Buffer *source = COPY_ARRAY(ctx, Buffer, factor->buffer, 1);
    emit_copy(copier, step, packing, read_packed(ctx, output, packing),
              read_lanes(ctx, source, factor->operands[0], 1, factor->operands[1], 1));
    run_now(ctx, copier->program, &data);

    packed = new_buffer(ctx, BUFFER_CONSTANT, factor->type, packing->count, factor->buffer->name);
    packed->data = data;
    map_put(ctx, &step->lowering->packed, identity, packed);
    return packed;
}

static Expr *pack_factor(Step *step, const Nest *nest, Schedule *schedule, Expr *factor) {
    Ctx *ctx = step->lowering->ctx;
    bool is_now = is_packed_now(step, factor);
    if (!is_now && !pays_to_pack_later(step, nest, factor, schedule->lane))
        return factor;
    Packing packing = plan_packing(ctx, nest, schedule, factor);
    if (packing.offset == factor->operands[0])
        return factor;
    if (!is_now) {
        Buffer *buffer =
            new_buffer(ctx, BUFFER_WORKSPACE, factor->type, packing.count, factor->buffer->name);
        emit_copy(step->lowering, step, &packing, read_packed(ctx, buffer, &packing), factor);
        return read_packed(ctx, buffer, &packing);
    }
    Expr *packed = read_packed(ctx, pack_now(step, &packing, factor), &packing);
    if (packing.lane && packing.count * type_size(factor->type) > step->target->l2_bytes / 8)
        schedule->weights = packed;
    return packed;
}

typedef struct {
    Step *step;
    const Nest *nest;
    Schedule *schedule;
} Packer;

static Expr *pack_read(Ctx *ctx, Expr *expr, void *state) {
    (void)ctx;
    const Packer *packer = state;
    return expr->op == OP_READ ? pack_factor(packer->step, packer->nest, packer->schedule, expr)
                               : expr;
}

void pack_operands(Step *step, Nest *nest, Schedule *schedule) {
    if (is_contraction(nest->reduction, nest->term))
        nest->term = rewrite(step->lowering->ctx, nest->term, USES_MEMORY, pack_read,
                             &(Packer){step, nest, schedule});
}
