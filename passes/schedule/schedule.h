// A schedule says how a nest runs. Choosing one changes nothing, so a test can pin it and a dump
// can print it; passes/lower/ obeys it, and decides nothing.
#ifndef FUSEC_PASSES_SCHEDULE_SCHEDULE_H
#define FUSEC_PASSES_SCHEDULE_SCHEDULE_H

#include "ir/base/text.h"
#include "ir/loops/program.h"
#include "passes/analysis/nest.h"
#include "passes/analysis/segments.h"
#include "passes/schedule/summation.h"

// The results that are computed side by side, in registers: `rows` by `vectors` of `lanes`.
typedef struct {
    Expr *lane; // the index that runs across lanes: an outer one, the last inner one, or NULL
    Expr *row;  // an outer index, or NULL
    int lanes, vectors, rows;
    bool folds; // `lane` is an inner index, so the lanes are folded into one result at the end
    bool interleaves; // the vectors of a long elementwise chain take turns at each operation
    // If not 0, a step down the rows moves the data as far as this many steps of the inner index
    // `tap`, as in a depthwise convolution. That goes last and is unrolled, so rows share reads.
    int slide;
    Expr *tap;
    bool overlaps; // its last vector moves back to end with the lanes' loop
    bool shuffles; // its rows are neighbours in memory where its lanes are not; see shuffles.c
    // If not 0, each result has a scalar total, to which a step adds up to so many terms of the
    // last inner index; see lane_dots.c.
    int depth, steps_in_round;
    int shared_width; // of the panels of its weights, if a family shares them; otherwise 0
} Tile;

// Of such a tile, where so many terms are left.
int terms_in_step(const Tile *tile, int64_t left);

enum { ZIPPED_ROWS = 4, ZIPPED_BYTES = 4 }; // that such a tile has at most, and in an element

typedef struct Schedule Schedule;
typedef LIST(Schedule *) Schedules;

struct Schedule {
    const Nest *nest;    // with its loops merged, and its factors read from their packed copies
    Exprs levels;        // its outer loops, in order
    bool runs_backwards; // along the first of them
    Tile tile;
    Summation summation;
    int longest_inline_epilogue; // in operations of a whole tile; a longer one loops over the rows
    bool stores_by_columns; // its rows are neighbours in the result, and its lanes lie far apart
    bool stores_past_rows;  // its lanes run along padded rows, so the last vector is stored whole

    Schedules packers; // kernels that must run first, to pack a factor that is not constant
    bool packs_weights;
    int panel_vectors; // how wide the weights' panels are; a tile may read several
    Expr *streamed;    // a read of packed weights, whose next panel is worth fetching ahead
    Expr *state_read;  // likewise of the state

    // Inside the first `panel_levels` levels, the narrow weights are decoded to the wide scratch,
    // which the nest then reads. Otherwise both are NULL.
    Expr *narrow_panel, *wide_panel;
    int panel_levels;

    // If the rows are counted at run time, how the nest runs where `is_one_row` holds; or NULL.
    Schedule *for_one_row;
    Expr *is_one_row;
    Expr *is_skipped; // of a packer: when nothing reads its copy; or NULL

    Expr *is_threaded;
    int split_level; // the one that threads share; with none, -1, one thread runs the nest
};

// Where a nest runs: on what, and in which kernel.
typedef struct {
    Ctx *ctx;
    const Target *target; // NULL for the evaluator
    int threads;
    Expr *is_threaded; // when the nest's outer loops are worth sharing among the threads
    Buffers written;   // by the kernel
    Exprs rounds;      // the loops of the kernel that are around the nest
    bool may_skip; // a loop runs once or never; reads that rely on it no longer mention its index
    bool reads_in_place;      // no factor is packed at run time
    Expr *part;               // as in Storage
    const Target *leader;     // as in PassOptions
    const Tile *leading_tile; // while another member chooses its own for the same weights
} Site;

// `nest` is flat: it reads buffers, and loads no nodes.
Schedule *choose_schedule(const Site *site, const Nest *nest);

// How the loop of `index` is covered by steps of the tile.
Segments segments_of_level(Ctx *ctx, const Tile *tile, Expr *index);

// "6 rows x 2 vectors of 8 lanes, packed weights"
void describe_schedule(Text *text, const Schedule *schedule);

#endif
