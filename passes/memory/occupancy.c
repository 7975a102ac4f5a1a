// A tree that halves time, so that finding room does not look at every buffer placed so far.
#include "passes/memory/occupancy.h"

#include <string.h>

typedef struct {
    int64_t start, end;
} Span;

typedef LIST(Span) Spans; // in order, with a gap after each

struct Period {
    int first, last;
    Spans throughout; // of the buffers that live through this period, but not through its parent
    Spans ever;       // of those, and of the buffers in its halves
    Period *halves[2];
};

Period *new_period(Ctx *ctx, int first, int last) {
    Period *period = NEW(ctx, Period);
    *period = (Period){.first = first, .last = last};
    if (first < last) {
        int middle = first + (last - first) / 2;
        period->halves[0] = new_period(ctx, first, middle);
        period->halves[1] = new_period(ctx, middle + 1, last);
    }
    return period;
}

static int first_to_reach(const Spans *spans, int64_t offset) {
    int low = 0, high = spans->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (spans->items[middle].end < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_span(Ctx *ctx, Spans *spans, Span span) {
    int at = first_to_reach(spans, span.start), after = at, count = spans->count;
    for (; after < count && spans->items[after].start <= span.end; after++) {
        const Span *touching = &spans->items[after];
        span.start = touching->start < span.start ? touching->start : span.start;
        span.end = touching->end > span.end ? touching->end : span.end;
    }
    if (after == at)
        PUSH(ctx, *spans, span);
    memmove(&spans->items[at + 1], &spans->items[after], (size_t)(count - after) * sizeof(Span));
    spans->items[at] = span;
    spans->count = at + 1 + count - after;
}

static bool meets(const Reservation *request, const Period *period) {
    return request->first <= period->last && period->first <= request->last;
}

static bool covers(const Reservation *request, const Period *period) {
    return request->first <= period->first && period->last <= request->last;
}

static void move_past(const Period *period, Reservation *request) {
    if (!meets(request, period))
        return;
    const Spans *taken = covers(request, period) ? &period->ever : &period->throughout;
    for (int i = first_to_reach(taken, request->offset);
         i < taken->count && taken->items[i].start < request->offset + request->bytes; i++)
        request->offset = taken->items[i].end;
    for (int half = 0; half < 2 && !covers(request, period); half++)
        move_past(period->halves[half], request);
}

static void occupy(Ctx *ctx, Period *period, const Reservation *request) {
    if (!meets(request, period))
        return;
    Span span = {request->offset, request->offset + request->bytes};
    add_span(ctx, &period->ever, span);
    if (covers(request, period))
        add_span(ctx, &period->throughout, span);
    for (int half = 0; half < 2 && !covers(request, period); half++)
        occupy(ctx, period->halves[half], request);
}

static Reservation moved_by(Reservation part, int64_t distance) {
    part.offset += distance;
    return part;
}

int64_t take_rooms(Ctx *ctx, Period *all, const Reservations *parts, int64_t least) {
    int64_t base = least;
    for (int64_t tried = -1; tried != base;) {
        tried = base;
        for (int i = 0; i < parts->count; i++) {
            Reservation request = moved_by(parts->items[i], base);
            move_past(all, &request);
            base = request.offset - parts->items[i].offset;
        }
    }
    for (int i = 0; i < parts->count; i++) {
        Reservation request = moved_by(parts->items[i], base);
        occupy(ctx, all, &request);
    }
    return base;
}

int64_t take_room(Ctx *ctx, Period *all, int first, int last, int64_t bytes) {
    Reservation whole = {first, last, .bytes = bytes};
    return take_rooms(ctx, all, &(Reservations){&whole, 1, 1}, 0);
}
