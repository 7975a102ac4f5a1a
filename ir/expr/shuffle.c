// The few orders in which two vectors' lanes can be mixed.
#include "ir/expr/intern.h"

enum { ZIPPED_LANES = 4 };

Expr *shuffle(Ctx *ctx, Shuffle order, Expr *a, Expr *b) {
    int lanes = order == SHUFFLE_JOIN ? 2 * a->lanes : a->lanes;
    Expr form = {.op = OP_SHUFFLE, .type = a->type, .lanes = lanes, .count = 2};
    form.value.i = order;
    return intern(ctx, &form, (Expr *[]){a, b});
}

int shuffled_lane(const Expr *shuffle, int lane) {
    Shuffle order = (Shuffle)shuffle->value.i;
    if (order == SHUFFLE_JOIN)
        return lane;
    if (order == SHUFFLE_ALTERNATE)
        return 2 * lane + (2 * lane >= shuffle->lanes);
    int group = order >= SHUFFLE_ZIP_LOW ? ZIPPED_LANES : shuffle->lanes;
    bool is_high = order == SHUFFLE_WEAVE_HIGH || order == SHUFFLE_ZIP_HIGH;
    int first = lane / group * group + (is_high ? group / 2 : 0);
    return first + lane % group / 2 + lane % 2 * shuffle->lanes;
}

const char *shuffle_name(const Expr *shuffle) {
    static const char *const names[] = {"join",       "alternate", "weave_low",
                                        "weave_high", "zip_low",   "zip_high"};
    return names[shuffle->value.i];
}
