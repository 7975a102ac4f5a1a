// Estimates the cycles that a nest takes with a given tile. One model serves matmuls, convolutions,
// pools and elementwise code: they differ only in which reads the rows and the vectors share.
//
// In y[i, j] = sum(k: a[i, k] * b[k, j]), with i down the rows and j across the lanes, `a` is read
// for each row and `b` for each vector. So one step of a tile of 6 rows x 2 vectors takes 6 + 2
// loads and 12 multiply-adds: 6 cycles, at two of each in a cycle.
#ifndef FUSEC_PASSES_SCHEDULE_COST_H
#define FUSEC_PASSES_SCHEDULE_COST_H

#include "ir/target/instruction.h"
#include "passes/schedule/schedule.h"

// Work in one step of a tile, by how many of its totals share it.
typedef struct {
    double per_tile, per_vector, per_row, per_total;
} Shares;

// What a choice of lane and row means for a nest's work, whatever the size of the tile.
typedef struct {
    Shares loads;
    Shares decoding;         // the operations within the factors, such as widening a weight
    Shares unpacking;        // likewise within the product, where the target lacks its instruction
    double operations;       // the others, in one step of one total
    double steps;            // of the inner loops
    double finish_cycles;    // for the epilogue and the store of one total
    double packing_cycles;   // once
    int taps;                // the extent of the inner index that a sliding tile unrolls, or 1
    InstructionCost product; // of the factors, or else of an ordinary operation
    bool has_far_rows;       // each row needs an address register, or a way of the cache
} Work;

Work measure_work(const Site *site, const Nest *nest, const Tile *tile);
double estimate_cycles(const Machine *machine, const Nest *nest, const Work *work,
                       const Tile *tile);

#endif
