// A recipe says how a constant is made from the model's own: packed into panels, say. Passes only
// write recipes. They run after lowering, each straight into the memory where the constant stays.
#ifndef FUSEC_IR_LOOPS_RECIPE_H
#define FUSEC_IR_LOOPS_RECIPE_H

#include "ir/base/digest.h"
#include "ir/graph/graph.h"

typedef struct {
    int64_t extent;
    const int64_t *offsets; // what each value of this loop adds to the place in the source
} GatherLevel;

// A copy in another order. The loops run in turn, outermost first. The one at `lane_level` takes
// `width` values at a time, which come last in the copy, with zeros where it has run out.
typedef struct {
    LIST(GatherLevel) levels;
    int lane_level;
    int64_t width;
    int64_t first; // the place in the source to which the offsets are added
} Gathering;

enum { TAPS = 3, MOST_CELLS = 6 };

// result[filter, y, x, channel] = sum(i, j: matrices[0][y][i] * matrices[1][x][j] * tap[i, j]),
// where the taps are the source at these strides: f32, or pairs of i16 in an i32, for which the
// matrices hold whole numbers.
typedef struct {
    int64_t filters, channels, cells[2];
    int64_t first, per_filter, per_channel, per_tap[2];
    double matrices[2][MOST_CELLS][TAPS];
} WindowTransform;

// result[line, word] is an i32 whose fields, lowest first, are copied from a source of bytes. A
// place is counted in bits, and is that of the line plus that of the field within any line.
typedef struct {
    int64_t bits; // of a field
    int64_t lines, words;
    int64_t flipped; // the bits of each word that are inverted
    const int64_t *line_places, *field_places;
} FieldJoining;

typedef struct Recipe {
    Type type;
    int64_t count;
    // One of these is set.
    const void *data;
    const Gathering *gathering;
    const WindowTransform *transform;
    const FieldJoining *joining;
    Type shortened; // f16 or bf16: each f32 of the source as the bits of that, which holds it

    struct Recipe *source; // of all but `data`
    bool owns_data;        // it is from allocate_data, so may go when nothing needs it any more
    bool is_source;        // of another recipe, which needs its data after its node is gone
    bool has_key;
    Digest key;
} Recipe;

Recipe *recipe_of(Ctx *ctx, Node *constant);
Recipe *gather_from(Ctx *ctx, Recipe *source, const Gathering *gathering);
Recipe *transform_windows(Ctx *ctx, Recipe *source, const WindowTransform *transform);
Recipe *join_fields(Ctx *ctx, Recipe *source, const FieldJoining *joining);
Recipe *shorten_floats(Ctx *ctx, Recipe *source, Type format);

size_t recipe_bytes(const Recipe *recipe);

// Recipes with equal keys make equal bytes, whichever compilation wrote them.
Digest recipe_key(Recipe *recipe);

void run_recipe(Ctx *ctx, const Recipe *recipe, void *destination);

#endif
