// The evaluator's tile. It pays for each step and hardly for each lane, so the longest loop gets
// the lanes, and nothing else matters.
#include "passes/analysis/widen.h"
#include "passes/schedule/choices.h"

static void consider(Tile *best, Expr *index, bool folds) {
    int lanes = narrow_to(INTERPRETED_LANES, index);
    if (index->range.hi == 0 || lanes <= best->lanes)
        return;
    best->lane = index;
    best->lanes = lanes;
    best->folds = folds;
}

Tile choose_interpreted_tile(const Nest *nest) {
    Tile tile = {.lanes = 1, .vectors = 1, .rows = 1};
    for (int i = nest->outer.count - 1; i >= 0; i--)
        consider(&tile, nest->outer.items[i], false);
    if (nest->inner.count)
        consider(&tile, last_of(&nest->inner), true);
    return tile;
}
