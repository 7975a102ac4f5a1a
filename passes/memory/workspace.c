#include "passes/memory/workspace.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"
#include "passes/memory/lives.h"
#include "passes/memory/occupancy.h"
#include "passes/schedule/storage.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_NAMED = 5 }; // tensors, in a message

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

// What a chain of overlapping tensors has left of its room is free for others.
static int64_t take_room_for(Ctx *ctx, Period *taken, const Life *life) {
    if (!life->is_overlapped)
        return take_room(ctx, taken, life->first, life->last, life->bytes);
    return take_rooms(ctx, taken, &life->parts, -life->lowest) + life->lowest;
}

// Gives each buffer its offset, and returns the size of the workspace.
static int64_t place_in_order(Ctx *ctx, int steps, Lives *hosts, Order order) {
    if (hosts->count)
        qsort(hosts->items, (size_t)hosts->count, sizeof(Life *), order);
    Period *taken = new_period(ctx, 0, steps);
    int64_t size = 0;
    FOR_EACH (Life, life, *hosts) {
        life->offset = take_room_for(ctx, taken, life);
        size = size > life->offset + life->bytes ? size : life->offset + life->bytes;
    }
    return size;
}

// Neither order is always the better. `hosts` is left largest first.
static int64_t place_tightly(Ctx *ctx, int steps, Lives *hosts, int64_t live_bytes) {
    int64_t size = place_in_order(ctx, steps, hosts, largest_first);
    if (size - live_bytes <= live_bytes / 10)
        return size;
    Lives copy = *hosts;
    copy.items = COPY_ARRAY(ctx, Life *, hosts->items, hosts->count);
    int64_t other = place_in_order(ctx, steps, &copy, bulkiest_first);
    return other < size ? other : place_in_order(ctx, steps, hosts, largest_first);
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

static const char *label_at(const Timeline *timeline, int now) {
    const char *label =
        now < timeline->statements.count ? timeline->statements.items[now]->label : NULL;
    return label ? label : "a branch or a loop";
}

// Names the largest tensors that are live at the step `peak`. `hosts` is largest first.
static const char *describe_peak(Ctx *ctx, const Timeline *timeline, const Lives *hosts, int peak) {
    int named = 0;
    Text text = {.ctx = ctx};
    FOR_EACH (Life, life, *hosts) {
        if (peak < life->first || peak > life->last || named++ >= MOST_NAMED)
            continue;
        print(&text, "\n  %" PRId64 " bytes: ", life->bytes);
        if (life->buffer->name)
            print(&text, "'%.80s', ", life->buffer->name);
        print(&text, "written by %.160s", label_at(timeline, life->first));
    }
    return text_string(&text);
}

int64_t aligned_size(int64_t bytes) {
    return (bytes + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}

static void check_size(Ctx *ctx, const Buffer *buffer) {
    if (buffer->count > MAX_TENSOR_BYTES / type_size(buffer->type))
        fail(ctx,
             "%s may take more than %lld bytes; if its size is open, bound it with --dim, from "
             "below too",
             buffer->name ? quote_string(ctx, buffer->name) : "a tensor",
             (long long)MAX_TENSOR_BYTES);
}

static Life begin_life(Ctx *ctx, const Buffer *buffer, bool has_bounds) {
    Life life = {.buffer = buffer, .size = integer(ctx, 0)};
    int64_t element = type_size(buffer->type), count = buffer->count;
    bool is_planned_at_bounds = has_bounds || (buffer->size && is_constant(buffer->size));
    if (buffer->is_reserved || !is_planned_at_bounds) {
        count = likely_count(buffer);
        count = count < 1 ? 1 : count > MAX_TENSOR_BYTES ? MAX_TENSOR_BYTES : count;
    } else {
        check_size(ctx, buffer);
    }
    life.bytes = aligned_size(count * element);
    if (buffer->is_reserved)
        return life;
    Expr *size = buffer->size && !buffer->size->needs_data ? buffer->size : integer(ctx, count);
    if (is_planned_at_bounds) // the range of a product may be wider than the product of the bounds
        size = minimum(ctx, size, integer(ctx, count));
    Expr *bytes = offset_by(ctx, scale_by(ctx, size, element), DATA_ALIGNMENT - 1);
    life.size = scale_by(ctx, divide_by(ctx, bytes, DATA_ALIGNMENT), DATA_ALIGNMENT);
    return life;
}

// Lives that do not overlap share a slot, the larger ones first, so that each slot suits its own.
static void share_reserved_slots(Ctx *ctx, Program *program, Lives *lives, int statement_count) {
    qsort(lives->items, (size_t)lives->count, sizeof(Life *), largest_first);
    Period *taken = new_period(ctx, 0, statement_count);
    FOR_EACH (Life, life, *lives) {
        int number = (int)take_room(ctx, taken, life->first, life->last, 1);
        life->has_slot = true;
        life->slot = program->places.count + number;
        program->reserved_slots =
            number < program->reserved_slots ? program->reserved_slots : number + 1;
    }
}

static Timeline trace_program(Ctx *ctx, const Program *program, const MemoryOptions *options,
                              bool overlaps) {
    Life *lives = NEW_ARRAY(ctx, Life, program->temporaries.count);
    FOR_EACH (Buffer, buffer, program->temporaries)
        lives[buffer_at] = begin_life(ctx, buffer, options->has_bounds);
    FOR_EACH (Argument, output, program->outputs)
        if (options->has_bounds && !output->buffer->is_reserved)
            check_size(ctx, output->buffer);
    return trace_lives(ctx, program, lives, options->reuses, overlaps);
}

typedef struct {
    Timeline timeline;
    Lives planned, reserved;
    bool has_open_sizes;
    int64_t bytes, live_bytes;
    int peak; // the step at which `live_bytes` are needed
} MemoryPlan;

static MemoryPlan make_plan(Ctx *ctx, const Program *program, const MemoryOptions *options,
                            bool overlaps) {
    MemoryPlan plan = {.timeline = trace_program(ctx, program, options, overlaps)};
    Life *lives = plan.timeline.lives;
    for (Life *life = lives; life < lives + program->temporaries.count; life++) {
        if (!life->is_seen || life->host)
            continue;
        Lives *kind = life->buffer->is_reserved ? &plan.reserved : &plan.planned;
        PUSH(ctx, *kind, life);
        plan.has_open_sizes |= !is_constant(life->size);
    }
    int steps = plan.timeline.statements.count;
    plan.live_bytes = most_live_bytes(ctx, &plan.planned, steps + 1, &plan.peak);
    plan.bytes = place_tightly(ctx, steps, &plan.planned, plan.live_bytes);
    return plan;
}

// The tensors of an overlapping chain must keep their distances, which may cost more.
static MemoryPlan choose_plan(Ctx *ctx, const Program *program, const MemoryOptions *options) {
    MemoryPlan apart = make_plan(ctx, program, options, false);
    if (!options->may_overlap || apart.has_open_sizes || apart.reserved.count)
        return apart;
    MemoryPlan overlapping = make_plan(ctx, program, options, true);
    return overlapping.bytes < apart.bytes ? overlapping : apart;
}

void plan_workspace(Ctx *ctx, Program *program, const MemoryOptions *options) {
    MemoryPlan plan = choose_plan(ctx, program, options);
    int steps = plan.timeline.statements.count;
    program->live_bytes = plan.live_bytes < plan.bytes ? plan.live_bytes : plan.bytes;
    program->workspace_bytes = plan.bytes;
    if (options->limit && options->has_bounds && program->workspace_bytes > *options->limit)
        fail(ctx,
             "the workspace takes %" PRId64 " bytes, and --max-workspace allows %" PRId64
             ". The largest tensors that are live at once:%s",
             program->workspace_bytes, *options->limit,
             describe_peak(ctx, &plan.timeline, &plan.planned, plan.peak));
    if (plan.has_open_sizes)
        place_at_run_time(ctx, program, plan.planned, steps);
    if (plan.reserved.count)
        share_reserved_slots(ctx, program, &plan.reserved, steps);
    FOR_EACH (Buffer, buffer, program->temporaries) {
        const Life *owner = owner_of(&plan.timeline, buffer);
        buffer->offset = offset_of(&plan.timeline, buffer);
        buffer->has_slot = owner->has_slot;
        buffer->slot = owner->slot;
    }
}
