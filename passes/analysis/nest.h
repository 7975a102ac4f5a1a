// A computation as a nest of loops, which is the form that scheduling works on.
#ifndef FUSEC_PASSES_ANALYSIS_NEST_H
#define FUSEC_PASSES_ANALYSIS_NEST_H

#include "passes/analysis/address.h"
#include "passes/analysis/formulas.h"

// for each of `outer`: total = the reduction of `term` over `inner`; target = value
typedef struct Nest {
    Exprs outer, inner;
    Reduction reduction;
    Expr *term, *total; // NULL without a reduction
    Factors factors;    // of `term`, if this is a contraction; `set_term` keeps them
    Expr *target, *value;
    Exprs unrolled; // more outer indices, each value of which is written out
    bool overhangs; // some of those store rubbish where a lower one stores the value

    // In a group of nests that share their loops over rows: those of `outer` that are shared.
    Exprs shared;
    int64_t block;    // how many values of the last shared index make one round
    bool is_scratch;  // nothing outside the group reads the target
    Node *overwrites; // if set, the target takes this value's buffer
} Nest;

typedef LIST(Nest *) Nests;

Exprs open_axes(Ctx *ctx, const Node *node); // the indices of those whose size is not 1

// The node's nest, in which an index that was divided by a factor of its extent is two indices.
Nest *nest_of(Ctx *ctx, Node *node);

// Splits indices in that way, in place.
void split_divided_indices(Ctx *ctx, Nest *nest);

// Cuts a nest where a comparison of an index changes its answer, so that each piece of a padding
// or a concatenation is a plain copy.
Nests partition_nest(Ctx *ctx, Nest *nest);

Nest *copy_nest(Ctx *ctx, const Nest *nest);
void set_term(Nest *nest, Expr *term);
bool is_in_factor(Ctx *ctx, const Nest *nest, const Expr *read);
Exprs nest_roots(Ctx *ctx, const Nest *nest);

// Whether it is a maximum of terms x > -inf ? x : -inf, so that no total needs a test for NaN.
bool skips_nan(Reduction reduction, const Expr *term);

// The distinct OP_LOAD or OP_READ of its term and value.
Exprs nest_reads(Ctx *ctx, const Nest *nest, Op op);

// Puts `value` for `index` everywhere, and the `count` new indices in its place among the loops.
void replace_index(Ctx *ctx, Nest *nest, Expr *index, Expr *value, Expr *const *indices, int count);

void move_to_end(Exprs *indices, const Expr *index); // if it is among them
Expr *last_of(const Exprs *indices);                 // NULL if there are none
Expr *extent_of(const Expr *index);

// How many rounds these indices make together, at their bounds.
int64_t most_rounds(const Exprs *indices);
double rounds_at_bounds(const Exprs *indices); // likewise, with no limit

Expr *count_rounds(Ctx *ctx, const Exprs *indices); // as the run finds them

// What schedules are chosen for. An open extent counts as a few rounds at least, as it may be many.
int64_t likely_extent(const Expr *index);
double likely_rounds(const Exprs *indices);

#endif
