// The separate choices that make up a schedule. Private to passes/schedule/.
#ifndef FUSEC_PASSES_SCHEDULE_CHOICES_H
#define FUSEC_PASSES_SCHEDULE_CHOICES_H

#include "passes/schedule/schedule.h"

// schedule.c: sets what follows from the nest, the levels and the tile.
void complete_schedule(const Site *site, Schedule *schedule);

// order.c
Nest *arrange_loops(const Site *site, const Nest *nest);
Exprs order_levels(const Site *site, const Nest *nest, const Tile *tile);
// The factor that lanes run across and rows share, as the weights of a matmul; or NULL.
Expr *panel_factor(Ctx *ctx, const Nest *nest, const Tile *tile);
// Orders the levels so that each of its panels meets all the rows in turn.
void put_panel_outside(Ctx *ctx, const Nest *nest, const Tile *tile, Expr *factor, Exprs *levels);
// Turns the first level round, if the result can then lie over a source that is no larger.
void run_away_from_source(const Site *site, Nest *nest, Schedule *schedule);

// tile.c
Tile choose_tile(const Site *site, const Nest *nest);

int lanes_across(const Site *site, const Nest *nest, Expr *lane); // that fit a register

// shared_panels.c
Tile choose_tile_in_family(const Site *site, const Nest *nest); // or in none
bool suits_shared_panels(const Tile *leading, const Tile *tile);

// lane_dots.c
bool choose_lane_dot_tile(const Site *site, const Nest *nest, Tile *tile); // false if it cannot

// block_tile.c: sets all but the lanes of `tile`, if `nest` is a block sum.
bool choose_block_tile(const Site *site, const Nest *nest, Tile *tile);

// transposes.c
bool choose_shuffling_tile(const Site *site, const Nest *nest, Tile *tile); // false if none helps
Expr *find_row_to_zip(const Site *site, const Nest *nest, Expr *lane);      // or NULL

// interpreted.c
Tile choose_interpreted_tile(const Nest *nest);

// packing.c. `read` is in the term of `nest`.
typedef enum { PACK_NEVER, PACK_WHEN_COMPILED, PACK_WHEN_RUN } PackingTime;
PackingTime when_packable(const Site *site, const Nest *nest, Expr *read);
double count_rereads(const Site *site, Expr *read);             // by the site's rounds
bool stays_in_cache(const Site *site, double count, Type type); // while other data passes through
void pack_factors(const Site *site, Nest *nest, Schedule *schedule);

// one_row.c
void add_path_for_one_row(const Site *site, Schedule *schedule);
void skip_packing_for_one_row(const Site *site, const Nest *unpacked, Schedule *schedule);
void give_threads_columns(const Site *site, Schedule *schedule);

// wide_panels.c
Expr *factor_to_widen(const Site *site, const Nest *nest, const Tile *tile); // or NULL
void widen_panels(const Site *site, Schedule *schedule);

// split_bytes.c
void split_bytes(const Site *site, Schedule *schedule);

// threads.c
Expr *when_worth_threads(const Site *site, Expr *operations, Expr *moved_elements);
const Exprs *order_for_threads(const Site *site, const Schedule *schedule); // the best loop first
int level_to_split(const Site *site, const Exprs *steps);                   // -1 for none

// chunks.c: the nests that sum a long contraction in turn, or none if it is better left whole.
Nests cut_into_chunks(const Site *site, const Nest *nest);

#endif
