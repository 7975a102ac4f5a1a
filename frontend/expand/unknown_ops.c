#include "frontend/expand/unknown_ops.h"

void note_unknown(UnknownOps *unknown, const char *op, const char *place) {
    Ctx *ctx = unknown->ctx;
    if (map_get_name(&unknown->noted, op))
        return;
    map_put_name(ctx, &unknown->noted, op, unknown);
    PUSH(ctx, unknown->ops, op);
    PUSH(ctx, unknown->places, place);
}

// A message has a limit, so a long list does without the places, and then counts what is left.
static const char *list_unknown_ops(const UnknownOps *unknown) {
    enum { ROOM = MESSAGE_SIZE * 3 / 4 };
    Text placed = {.ctx = unknown->ctx}, bare = placed;
    int named = 0;
    FOR_EACH (const char, op, unknown->ops) {
        print(&placed, "\n  %s, first at %s", op, unknown->places.items[op_at]);
        if (bare.length < ROOM)
            print(&bare, "%s%.200s", named++ ? ", " : "\n  ", op);
    }
    if (named < unknown->ops.count)
        print(&bare, ", and %d more", unknown->ops.count - named);
    return text_string(placed.length < ROOM ? &placed : &bare);
}

void refuse_unknown_ops(const UnknownOps *unknown) {
    if (unknown->noted.count)
        fail(unknown->ctx, "%s not supported (--schema FILE adds your own):%s",
             unknown->noted.count > 1 ? "these ops are" : "this op is", list_unknown_ops(unknown));
}
