#include "passes/memory/overlap.h"
#include "ir/base/limits.h"
#include "ir/expr/affine.h"

// Past these, the tensors are left apart. No microcontroller has the memory for more.
enum { MOST_ELEMENTS = 1 << 21, MOST_VISITS_PER_ELEMENT = 256, DEEPEST_LOOP = 16 };

typedef struct {
    Expr *index;
    int64_t rounds, duration; // of one round, in statements
    int64_t stride;           // of the access that is being traced
} TimedLoop;

// For each element of a buffer, the statement that reads it last, or that stores to it first.
typedef struct {
    const Buffer *parameter;
    int64_t count, *times;
    bool is_stored;
} UseTimes;

typedef struct {
    Ctx *ctx;
    UseTimes stores, reads;
    TimedLoop loops[DEEPEST_LOOP];
    int depth;
    int64_t visits_left;
} Tracer;

// How many statements a block runs, counting both ways of a branch; -1 if that is not known.
static double duration_of(const Block *block) {
    double total = 0;
    FOR_EACH (Stmt, stmt, *block) {
        double body = duration_of(&stmt->body), otherwise = duration_of(&stmt->otherwise);
        bool is_loop = stmt->kind == STMT_FOR;
        if (body < 0 || otherwise < 0 || stmt->kind == STMT_WHILE ||
            (is_loop && (!is_constant(stmt->target->var->extent) || stmt->target->range.hi < 0)))
            return -1;
        total += is_loop ? body * (double)(stmt->target->range.hi + 1) : 1 + body + otherwise;
    }
    return total;
}

static void visit_rounds(Tracer *tracer, UseTimes *uses, int depth, int64_t place, int64_t time) {
    if (depth == tracer->depth) {
        tracer->visits_left--;
        if (place >= 0 && place < uses->count && (time < uses->times[place]) == uses->is_stored)
            uses->times[place] = time;
        return;
    }
    const TimedLoop *loop = &tracer->loops[depth];
    int64_t first = 0, last = loop->rounds - 1;
    if (!loop->stride) // only one round can matter
        first = last = uses->is_stored ? first : last;
    for (int64_t round = first; round <= last && tracer->visits_left > 0; round++)
        visit_rounds(tracer, uses, depth + 1, place + round * loop->stride,
                     time + round * loop->duration);
}

// Lanes that are not in use count too.
static bool trace_access(Tracer *tracer, UseTimes *uses, const Expr *access, int64_t time) {
    if (access->op != OP_READ || !access->value.i)
        return false;
    Sum offset = terms_of(access->operands[0]);
    int matched = 0;
    for (TimedLoop *loop = tracer->loops; loop < tracer->loops + tracer->depth; loop++) {
        loop->stride = 0;
        for (int i = 0; i < offset.count; i++)
            if (offset.terms[i].product == loop->index)
                loop->stride = offset.terms[i].coefficient;
        matched += loop->stride != 0;
    }
    for (int lane = 0; matched == offset.count && lane < access->lanes; lane++)
        visit_rounds(tracer, uses, 0, offset.constant + lane * access->value.i, time);
    return matched == offset.count && tracer->visits_left > 0;
}

static bool trace_statement(Tracer *tracer, const Stmt *stmt, int64_t time) {
    Exprs roots = {0}, parts = {0};
    if (stmt->value)
        PUSH(tracer->ctx, roots, stmt->value);
    for (int i = 0; stmt->kind == STMT_STORE && i < stmt->target->count; i++)
        PUSH(tracer->ctx, roots, stmt->target->operands[i]);
    collect_in(tracer->ctx, &roots, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts)
        if ((part->op == OP_READ || part->op == OP_GATHER) &&
            part->buffer == tracer->reads.parameter &&
            !trace_access(tracer, &tracer->reads, part, time))
            return false;
    return stmt->kind != STMT_STORE || stmt->target->buffer != tracer->stores.parameter ||
           trace_access(tracer, &tracer->stores, stmt->target, time);
}

static bool trace_uses(Tracer *tracer, const Block *block, int64_t time) {
    FOR_EACH (Stmt, stmt, *block) {
        int64_t body = (int64_t)duration_of(&stmt->body);
        if (stmt->kind != STMT_FOR) {
            if (!trace_statement(tracer, stmt, time) ||
                !trace_uses(tracer, &stmt->body, time + 1) ||
                !trace_uses(tracer, &stmt->otherwise, time + 1 + body))
                return false;
            time += 1 + body + (int64_t)duration_of(&stmt->otherwise);
            continue;
        }
        int64_t rounds = stmt->target->range.hi + 1;
        if (tracer->depth == DEEPEST_LOOP)
            return false;
        tracer->loops[tracer->depth++] = (TimedLoop){stmt->target, rounds, body, 0};
        if (!trace_uses(tracer, &stmt->body, time))
            return false;
        tracer->depth--;
        time += rounds * body;
    }
    return true;
}

// `clash` is where the last try failed, which is where the next is likeliest to.
static bool is_safe(Tracer *tracer, int64_t shift, int64_t *clash) {
    int64_t first = shift < 0 ? -shift : 0, end = tracer->reads.count - shift;
    end = end < tracer->stores.count ? end : tracer->stores.count;
    int64_t place = *clash < first || *clash >= end ? first : *clash;
    for (int64_t left = end - first; left > 0; left--) {
        tracer->visits_left--;
        if (tracer->stores.times[place] < tracer->reads.times[place + shift]) {
            *clash = place;
            return false;
        }
        place = place + 1 < end ? place + 1 : first;
    }
    return first < end;
}

static bool find_nearest_shift(Tracer *tracer, int64_t step, int64_t *shift) {
    int64_t clashes[2] = {0, 0}, farthest = tracer->stores.count + tracer->reads.count;
    for (int64_t distance = 0; distance < farthest && tracer->visits_left > 0; distance += step) {
        for (int side = 0; side < 2; side++) {
            *shift = side ? distance : -distance;
            if (is_safe(tracer, *shift, &clashes[side]))
                return true;
        }
    }
    return false;
}

static UseTimes begin_uses(Ctx *ctx, const Stmt *call, int number, bool is_stored) {
    int64_t count = call->buffers[number]->count;
    int64_t *times = allocate_data(ctx, (size_t)count * sizeof(int64_t));
    for (int64_t i = 0; i < count; i++)
        times[i] = is_stored ? INT64_MAX : -1;
    return (UseTimes){call->callee->buffers.items[number], count, times, is_stored};
}

bool find_overlap(Ctx *ctx, const Stmt *call, int target, int source, int64_t *shift) {
    const Function *kernel = call->callee;
    int64_t elements = call->buffers[target]->count + call->buffers[source]->count;
    double duration = duration_of(&kernel->body);
    if (elements > MOST_ELEMENTS || kernel->parts > 1 || duration < 0 || duration > 0x1p52)
        return false;
    Tracer tracer = {ctx, begin_uses(ctx, call, target, true), begin_uses(ctx, call, source, false),
                     .visits_left = elements * MOST_VISITS_PER_ELEMENT};
    int size = type_size(call->buffers[target]->type);
    bool is_found = trace_uses(&tracer, &kernel->body, 0) &&
                    find_nearest_shift(&tracer, DATA_ALIGNMENT / size, shift);
    release_data(ctx, tracer.stores.times);
    release_data(ctx, tracer.reads.times);
    *shift *= size;
    return is_found;
}
