// Lets the members of a family read one copy of the packed weights. The leader's tile decides which
// index runs across the lanes, and a panel is at most 16 wide, whatever the tiles are:
//
//   4 vectors of 16 lanes    read four panels side by side
//   2 vectors of 8 lanes     read one
//   2 vectors of 4 lanes     read each half of one in turn
#include "passes/schedule/choices.h"

enum { WIDEST_SHARED_PANEL = 16 }; // a line of the cache, in words

static bool reads_weights(const Site *site, const Nest *nest) {
    Exprs reads = nest_reads(site->ctx, nest, OP_READ);
    FOR_EACH (Expr, read, reads)
        if (when_packable(site, nest, read) == PACK_WHEN_COMPILED)
            return true;
    return false;
}

bool suits_shared_panels(const Tile *leading, const Tile *tile) {
    int width = tile->lanes * tile->vectors;
    return tile->folds || width % leading->shared_width == 0 || leading->shared_width % width == 0;
}

Tile choose_tile_in_family(const Site *site, const Nest *nest) {
    if (!site->leader || !reads_weights(site, nest))
        return choose_tile(site, nest);
    Site of_leader = *site;
    of_leader.target = site->leader;
    Tile leading = choose_tile(&of_leader, nest);
    leading.shared_width = WIDEST_SHARED_PANEL;
    while (leading.lanes * leading.vectors % leading.shared_width)
        leading.shared_width /= 2;
    if (site->target == site->leader)
        return leading;
    Site held = *site;
    held.leading_tile = &leading;
    Tile tile = choose_tile(&held, nest);
    tile.shared_width = leading.shared_width;
    return tile;
}
