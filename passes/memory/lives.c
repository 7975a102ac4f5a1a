#include "passes/memory/lives.h"
#include "passes/memory/overlap.h"
#include "passes/schedule/kernels.h"

Buffers buffers_used_by(Ctx *ctx, const Stmt *stmt) {
    Buffers used = {0};
    Exprs reads = {0};
    if (stmt->value)
        collect(ctx, stmt->value, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        PUSH(ctx, used, read->buffer);
    for (int i = 0; stmt->callee && i < stmt->callee->buffers.count; i++)
        PUSH(ctx, used, stmt->buffers[i]);
    return used;
}

static Life *life_of(const Timeline *timeline, const Buffer *buffer) {
    return &timeline->lives[(buffer->alias_of ? buffer->alias_of : buffer)->index];
}

Life *owner_of(const Timeline *timeline, const Buffer *buffer) {
    Life *life = life_of(timeline, buffer);
    return life->host ? life->host : life;
}

int64_t offset_of(const Timeline *timeline, const Buffer *buffer) {
    const Life *owner = owner_of(timeline, buffer);
    return owner->offset - owner->lowest + life_of(timeline, buffer)->shift;
}

static void touch(Ctx *ctx, Timeline *timeline, const Buffer *buffer, Lives *touched) {
    if (buffer->kind != BUFFER_WORKSPACE)
        return;
    Life *life = life_of(timeline, buffer);
    life->last = timeline->statements.count;
    life->first = life->is_seen ? life->first : life->last;
    life->is_seen = true;
    life->is_carried |= buffer->is_carried;
    PUSH(ctx, *touched, life);
}

// A statement with all that is within it.
typedef struct {
    int first, last;
    Lives touched;
} Stretch;

typedef LIST(Stretch *) Stretches;

static void trace_block(Ctx *ctx, Timeline *timeline, const Block *block, Lives *touched,
                        Stretches *loops) {
    FOR_EACH (Stmt, stmt, *block) {
        Stretch stretch = {.first = timeline->statements.count};
        Buffers used = buffers_used_by(ctx, stmt);
        FOR_EACH (Buffer, buffer, used)
            touch(ctx, timeline, buffer, &stretch.touched);
        PUSH(ctx, timeline->statements, stmt);
        trace_block(ctx, timeline, &stmt->body, &stretch.touched, loops);
        trace_block(ctx, timeline, &stmt->otherwise, &stretch.touched, loops);
        FOR_EACH (Life, life, stretch.touched)
            PUSH(ctx, *touched, life);
        if (stmt->kind == STMT_WHILE) {
            stretch.last = timeline->statements.count;
            PUSH(ctx, timeline->statements, stmt);
            PUSH(ctx, *loops, COPY_ARRAY(ctx, Stretch, &stretch, 1));
        }
    }
}

// What a loop carries, or what is used outside it too, must last through all its rounds.
static void stretch_over(const Stretch *loop) {
    FOR_EACH (Life, life, loop->touched) {
        if (!life->is_carried && life->first > loop->first && life->last < loop->last)
            continue;
        life->first = life->first < loop->first ? life->first : loop->first;
        life->last = life->last > loop->last ? life->last : loop->last;
    }
}

static bool may_take_over(const Timeline *timeline, const Buffer *target, const Buffer *source,
                          int now) {
    const Life *life = &timeline->lives[target->index];
    return !life->host && life->first == now && owner_of(timeline, source)->last == now &&
           target->is_reserved == source->is_reserved;
}

// `shift` is from the start of the source.
static void take_over(Ctx *ctx, const Timeline *timeline, const Buffer *target,
                      const Buffer *source, int64_t shift) {
    Life *life = &timeline->lives[target->index], *owner = owner_of(timeline, source);
    life->host = owner;
    life->shift = life_of(timeline, source)->shift + shift;
    if (!owner->parts.count)
        PUSH(ctx, owner->parts, ((Reservation){owner->first, owner->last, 0, owner->bytes}));
    PUSH(ctx, owner->parts, ((Reservation){life->first, life->last, life->shift, life->bytes}));
    int64_t end = owner->lowest + owner->bytes, own_end = life->shift + life->bytes;
    owner->lowest = owner->lowest < life->shift ? owner->lowest : life->shift;
    owner->bytes = (end > own_end ? end : own_end) - owner->lowest;
    owner->last = life->last;
    owner->size = maximum(ctx, owner->size, life->size);
}

static void reuse_in_place(Ctx *ctx, const Timeline *timeline, const Reuses *reuses, int now) {
    FOR_EACH (Reuse, reuse, *reuses)
        if (may_take_over(timeline, reuse->target, reuse->source, now))
            take_over(ctx, timeline, reuse->target, reuse->source, 0);
}

// Whether the nth buffer of a call is a temporary that no other one of them leads to.
static bool is_sole_temporary(const Timeline *timeline, const Stmt *call, int n) {
    const Buffer *buffer = call->buffers[n];
    bool is_sole = buffer->kind == BUFFER_WORKSPACE && !buffer->alias_of;
    for (int i = 0; is_sole && i < call->callee->buffers.count; i++)
        is_sole = i == n || call->buffers[i]->kind != BUFFER_WORKSPACE ||
                  owner_of(timeline, call->buffers[i]) != owner_of(timeline, buffer);
    return is_sole;
}

static void overlap_in_place(Ctx *ctx, const Timeline *timeline, const Stmt *call, int now) {
    FOR_EACH (Buffer, stored, call->callee->buffers) {
        if (!stored->is_written || !is_sole_temporary(timeline, call, stored_at))
            continue;
        FOR_EACH (Buffer, read, call->callee->buffers) {
            const Buffer *target = call->buffers[stored_at], *source = call->buffers[read_at];
            int64_t shift = 0;
            if (!read->is_written && read->type == stored->type &&
                is_sole_temporary(timeline, call, read_at) &&
                may_take_over(timeline, target, source, now) &&
                find_overlap(ctx, call, stored_at, read_at, &shift)) {
                take_over(ctx, timeline, target, source, shift);
                owner_of(timeline, target)->is_overlapped = true;
                return;
            }
        }
    }
}

Timeline trace_lives(Ctx *ctx, const Program *program, Life *lives, const Map *reuses,
                     bool may_overlap) {
    Timeline timeline = {.lives = lives};
    Lives touched = {0};
    Stretches loops = {0};
    trace_block(ctx, &timeline, &program->entry, &touched, &loops);
    FOR_EACH (Argument, output, program->outputs)
        touch(ctx, &timeline, output->buffer, &touched);
    FOR_EACH (Stretch, loop, loops)
        stretch_over(loop);
    FOR_EACH (Stmt, stmt, timeline.statements) {
        if (stmt->kind != STMT_CALL)
            continue;
        reuse_in_place(ctx, &timeline, map_get(reuses, stmt->buffers), stmt_at);
        if (may_overlap)
            overlap_in_place(ctx, &timeline, stmt, stmt_at);
    }
    return timeline;
}
