// Stores a matrix of codes as 32-bit words. One step along a line fills a few words, and the nth
// word of every step is a tensor of its own, a plane. So a kernel reads several streams at once,
// which memory serves faster than one.
//
// A word is cut into parts, as wide as those of the dot product that will take it, and a part holds
// a code in each of its layers. With codes of 4 bits and parts of 8, the codes 0..7 of a step are
//
//   byte 0: 0, 4    byte 1: 1, 5    byte 2: 2, 6    byte 3: 3, 7
//
// so that one mask gives the bytes 0..3, and a shift and a mask the bytes 4..7.
#ifndef FUSEC_PASSES_GRAPH_NARROW_PLANES_H
#define FUSEC_PASSES_GRAPH_NARROW_PLANES_H

#include "passes/graph/narrow/dequantised.h"

enum { WORD_BITS = 32, LONGEST_STEP = 32, MOST_PLANES = 8 };

typedef struct {
    int part_bits;
    int step; // in codes
    int64_t steps;
    bool is_signed; // the stored codes are; those of the other kind have their top bit flipped
} PlaneLayout;

typedef struct {
    BitField field;
    Expr *line, *position; // the indices of field.place
    PlaneLayout layout;
    Node *words[MOST_PLANES]; // each of [lines, steps]
} Planes;

typedef LIST(Planes *) PlanesList;

// Whether `line` and `position` each add their own amount to the field's place.
bool can_store_as_planes(Ctx *ctx, const BitField *field, const Expr *line, const Expr *position);

// Finds them in `stored`, or adds them. Past the end of a line they hold any codes.
const Planes *store_as_planes(Graph *graph, PlanesList *stored, BitField field, Expr *line,
                              Expr *position, PlaneLayout layout);

// The nth word of codes in a step, with one code in each part. Signed codes take a whole word.
Expr *load_codes(Ctx *ctx, const Planes *planes, Expr *line, Expr *step, int n);

// Makes every other reader of the same codes, such as a tied embedding, read the planes too.
void share_planes(Graph *graph, const PlanesList *stored);

#endif
