#include "passes/memory/lives.h"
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

static void reuse_in_place(Ctx *ctx, const Timeline *timeline, const Reuses *reuses, int now) {
    FOR_EACH (Reuse, reuse, *reuses) {
        Life *target = &timeline->lives[reuse->target->index];
        Life *source = owner_of(timeline, reuse->source);
        if (target->host || target->first != now || source->last != now ||
            reuse->target->is_reserved != reuse->source->is_reserved)
            continue;
        target->host = source;
        source->last = target->last;
        source->bytes = source->bytes > target->bytes ? source->bytes : target->bytes;
        source->size = maximum(ctx, source->size, target->size);
    }
}

Timeline trace_lives(Ctx *ctx, const Program *program, Life *lives, const Map *reuses) {
    Timeline timeline = {.lives = lives};
    Lives touched = {0};
    Stretches loops = {0};
    trace_block(ctx, &timeline, &program->entry, &touched, &loops);
    FOR_EACH (Argument, output, program->outputs)
        touch(ctx, &timeline, output->buffer, &touched);
    FOR_EACH (Stretch, loop, loops)
        stretch_over(loop);
    FOR_EACH (Stmt, stmt, timeline.statements)
        if (stmt->kind == STMT_CALL)
            reuse_in_place(ctx, &timeline, map_get(reuses, stmt->buffers), stmt_at);
    return timeline;
}
