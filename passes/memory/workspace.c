#include "passes/memory/workspace.h"
#include "ir/base/text.h"
#include "passes/memory/occupancy.h"
#include "passes/schedule/kernels.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_NAMED = 5 }; // tensors, in a message

typedef struct Life {
    int first, last; // in statements of the entry function
    int64_t bytes, offset;
    struct Life *host; // the buffer whose room it takes over
    bool is_seen, is_carried;
} Life;

typedef LIST(Life *) Lives;

typedef struct {
    Ctx *ctx;
    const Program *program;
    Life *lives; // by buffer index
    int now;
    LIST(const Stmt *) statements;
} Planner;

static Life *life_of(const Planner *planner, const Buffer *buffer) {
    return &planner->lives[(buffer->alias_of ? buffer->alias_of : buffer)->index];
}

static void touch(Planner *planner, const Buffer *buffer, Lives *touched) {
    if (buffer->kind != BUFFER_WORKSPACE)
        return;
    Life *life = life_of(planner, buffer);
    life->first = life->is_seen ? life->first : planner->now;
    life->last = planner->now;
    life->is_seen = true;
    life->is_carried |= buffer->is_carried;
    PUSH(planner->ctx, *touched, life);
}

static void touch_statement(Planner *planner, const Stmt *stmt, Lives *touched) {
    Exprs reads = {0};
    if (stmt->value)
        collect(planner->ctx, stmt->value, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        touch(planner, read->buffer, touched);
    for (int i = 0; stmt->callee && i < stmt->callee->buffers.count; i++)
        touch(planner, stmt->buffers[i], touched);
}

typedef struct {
    int first, last;
    Lives touched;
} Loop;

typedef LIST(Loop *) Loops;

static void trace_block(Planner *planner, const Block *block, Lives *touched, Loops *loops) {
    Ctx *ctx = planner->ctx;
    FOR_EACH (Stmt, stmt, *block) {
        Loop loop = {.first = planner->now = planner->statements.count};
        PUSH(ctx, planner->statements, stmt);
        touch_statement(planner, stmt, &loop.touched);
        trace_block(planner, &stmt->body, &loop.touched, loops);
        trace_block(planner, &stmt->otherwise, &loop.touched, loops);
        FOR_EACH (Life, life, loop.touched)
            PUSH(ctx, *touched, life);
        if (stmt->kind == STMT_WHILE) {
            loop.last = planner->statements.count;
            PUSH(ctx, planner->statements, stmt);
            PUSH(ctx, *loops, COPY_ARRAY(ctx, Loop, &loop, 1));
        }
    }
}

// What a loop carries, or what is used outside it too, must last through all its rounds.
static void stretch_over(const Loop *loop) {
    FOR_EACH (Life, life, loop->touched) {
        if (!life->is_carried && life->first > loop->first && life->last < loop->last)
            continue;
        life->first = life->first < loop->first ? life->first : loop->first;
        life->last = life->last > loop->last ? life->last : loop->last;
    }
}

static Life *host_of(Life *life) {
    return life->host ? life->host : life;
}

static void reuse_in_place(Planner *planner, const Reuses *reuses, int now) {
    FOR_EACH (Reuse, reuse, *reuses) {
        Life *target = &planner->lives[reuse->target->index];
        Life *source = host_of(&planner->lives[reuse->source->index]);
        if (target->host || target->first != now || source->last != now)
            continue;
        target->host = source;
        source->last = target->last;
        source->bytes = source->bytes > target->bytes ? source->bytes : target->bytes;
    }
}

static int largest_first(const void *a, const void *b) {
    const Life *x = *(Life *const *)a, *y = *(Life *const *)b;
    return x->bytes != y->bytes ? (x->bytes < y->bytes) - (x->bytes > y->bytes) : (x > y) - (x < y);
}

// By bytes times the length of the life.
static int bulkiest_first(const void *a, const void *b) {
    const Life *x = *(Life *const *)a, *y = *(Life *const *)b;
    double difference =
        (double)y->bytes * (y->last - y->first + 1) - (double)x->bytes * (x->last - x->first + 1);
    return difference != 0 ? (difference > 0) - (difference < 0) : largest_first(a, b);
}

typedef int (*Order)(const void *a, const void *b);

// Gives each buffer its offset, and returns the size of the workspace.
static int64_t place_in_order(const Planner *planner, Lives *hosts, Order order) {
    Ctx *ctx = planner->ctx;
    if (hosts->count)
        qsort(hosts->items, (size_t)hosts->count, sizeof(Life *), order);
    Period *taken = new_period(ctx, 0, planner->statements.count);
    int64_t size = 0;
    FOR_EACH (Life, life, *hosts) {
        life->offset = take_room(ctx, taken, life->first, life->last, life->bytes);
        size = size > life->offset + life->bytes ? size : life->offset + life->bytes;
    }
    return size;
}

// Neither order is always the better. `hosts` is left largest first.
static int64_t place_tightly(const Planner *planner, Lives *hosts, int64_t live_bytes) {
    int64_t size = place_in_order(planner, hosts, largest_first);
    if (size - live_bytes <= live_bytes / 10)
        return size;
    Lives copy = *hosts;
    copy.items = COPY_ARRAY(planner->ctx, Life *, hosts->items, hosts->count);
    int64_t other = place_in_order(planner, &copy, bulkiest_first);
    return other < size ? other : place_in_order(planner, hosts, largest_first);
}

static int64_t most_live_bytes(Ctx *ctx, const Lives *lives, int steps, int *peak) {
    int64_t *change = NEW_ARRAY(ctx, int64_t, steps + 1), live = 0, most = 0;
    FOR_EACH (Life, life, *lives) {
        change[life->first] += life->bytes;
        change[life->last + 1] -= life->bytes;
    }
    for (int step = 0; step < steps; step++) {
        live += change[step];
        *peak = live > most ? step : *peak;
        most = live > most ? live : most;
    }
    return most;
}

static bool is_live(const Life *life, int now) {
    return life->first <= now && now <= life->last;
}

static const char *label_at(const Planner *planner, int now) {
    const char *label = planner->statements.items[now]->label;
    return label ? label : "a branch or a loop";
}

// Names the largest tensors that are live at the step `peak`. `hosts` is largest first.
static void refuse_workspace(const Planner *planner, const Lives *hosts, int peak, int64_t limit) {
    const Program *program = planner->program;
    int named = 0;
    Text text = {.ctx = planner->ctx};
    FOR_EACH (Life, life, *hosts) {
        if (!is_live(life, peak) || named++ >= MOST_NAMED)
            continue;
        const char *name = program->temporaries.items[life - planner->lives]->name;
        print(&text, "\n  %" PRId64 " bytes: ", life->bytes);
        if (name)
            print(&text, "'%.80s', ", name);
        print(&text, "written by %.160s", label_at(planner, life->first));
    }
    fail(text.ctx,
         "the workspace takes %" PRId64 " bytes, and --max-workspace allows %" PRId64
         ". The largest tensors that are live at once:%s",
         program->workspace_bytes, limit, text_string(&text));
}

int64_t aligned_size(int64_t bytes) {
    return (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}

void plan_workspace(Ctx *ctx, Program *program, const Map *reuses, const int64_t *limit) {
    Planner planner = {ctx, program, .lives = NEW_ARRAY(ctx, Life, program->temporaries.count)};
    FOR_EACH (Buffer, buffer, program->temporaries)
        planner.lives[buffer_at].bytes = aligned_size(buffer->count * type_size(buffer->type));
    Lives touched = {0}, hosts = {0};
    Loops loops = {0};
    trace_block(&planner, &program->entry, &touched, &loops);
    FOR_EACH (Loop, loop, loops)
        stretch_over(loop);
    FOR_EACH (const Stmt, stmt, planner.statements)
        if (stmt->kind == STMT_CALL)
            reuse_in_place(&planner, map_get(reuses, stmt->buffers), stmt_at);

    for (int i = 0; i < program->temporaries.count; i++)
        if (planner.lives[i].is_seen && !planner.lives[i].host)
            PUSH(ctx, hosts, &planner.lives[i]);
    int peak = 0;
    program->live_bytes = most_live_bytes(ctx, &hosts, planner.statements.count, &peak);
    program->workspace_bytes = place_tightly(&planner, &hosts, program->live_bytes);
    if (limit && program->workspace_bytes > *limit)
        refuse_workspace(&planner, &hosts, peak, *limit);
    FOR_EACH (Buffer, buffer, program->temporaries)
        buffer->offset = host_of(life_of(&planner, buffer))->offset;
}
