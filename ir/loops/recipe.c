#include "ir/loops/recipe.h"

#include "ir/base/limits.h"
#include "ir/expr/arithmetic.h"

#include <assert.h>
#include <string.h>

static Recipe *new_recipe(Ctx *ctx, Recipe recipe) {
    if (recipe.source && recipe.count > MAX_FOLDED_BYTES / type_size(recipe.type))
        fail(ctx, "a constant would take more than %lld bytes", (long long)MAX_FOLDED_BYTES);
    if (recipe.source)
        recipe.source->is_source = true;
    return COPY_ARRAY(ctx, Recipe, &recipe, 1);
}

Recipe *recipe_of(Ctx *ctx, Node *constant) {
    if (!constant->recipe)
        constant->recipe =
            new_recipe(ctx, (Recipe){constant->type, most_elements(constant), constant->data,
                                     .owns_data = constant->owns_data});
    return constant->recipe;
}

Recipe *gather_from(Ctx *ctx, Recipe *source, const Gathering *gathering) {
    int64_t count = 1, width = gathering->width;
    for (int level = 0; level < gathering->levels.count; level++) {
        int64_t extent = gathering->levels.items[level].extent;
        count *= level == gathering->lane_level ? (extent + width - 1) / width * width : extent;
    }
    return new_recipe(ctx, (Recipe){source->type, count, .source = source,
                                    .gathering = COPY_ARRAY(ctx, Gathering, gathering, 1)});
}

Recipe *transform_windows(Ctx *ctx, Recipe *source, const WindowTransform *transform) {
    int64_t count =
        transform->filters * transform->cells[0] * transform->cells[1] * transform->channels;
    return new_recipe(ctx, (Recipe){source->type, count, .source = source,
                                    .transform = COPY_ARRAY(ctx, WindowTransform, transform, 1)});
}

Recipe *join_fields(Ctx *ctx, Recipe *source, const FieldJoining *joining) {
    return new_recipe(ctx, (Recipe){TYPE_I32, joining->lines * joining->words, .source = source,
                                    .joining = COPY_ARRAY(ctx, FieldJoining, joining, 1)});
}

Recipe *shorten_floats(Ctx *ctx, Recipe *source, Type format) {
    return new_recipe(ctx,
                      (Recipe){TYPE_U16, source->count, .source = source, .shortened = format});
}

size_t recipe_bytes(const Recipe *recipe) {
    return (size_t)recipe->count * (size_t)type_size(recipe->type);
}

static void digest_gathering(Digest *key, const Gathering *gathering) {
    int64_t sizes[] = {gathering->lane_level, gathering->width, gathering->first};
    digest_bytes(key, sizes, sizeof sizes);
    for (int i = 0; i < gathering->levels.count; i++) {
        GatherLevel level = gathering->levels.items[i];
        digest_bytes(key, level.offsets, (size_t)level.extent * sizeof *level.offsets);
    }
}

static void digest_joining(Digest *key, const FieldJoining *joining) {
    int64_t sizes[] = {joining->bits, joining->flipped};
    digest_bytes(key, sizes, sizeof sizes);
    digest_bytes(key, joining->line_places, (size_t)joining->lines * sizeof(int64_t));
    digest_bytes(key, joining->field_places,
                 (size_t)(joining->words * 32 / joining->bits) * sizeof(int64_t));
}

Digest recipe_key(Recipe *recipe) {
    if (recipe->has_key)
        return recipe->key;
    Digest key = recipe->source ? recipe_key(recipe->source) : (Digest){0};
    digest_integer(&key, recipe->type);
    if (recipe->gathering)
        digest_gathering(&key, recipe->gathering);
    else if (recipe->transform)
        digest_bytes(&key, recipe->transform, sizeof *recipe->transform);
    else if (recipe->joining)
        digest_joining(&key, recipe->joining);
    else if (recipe->shortened)
        digest_integer(&key, recipe->shortened);
    else
        digest_bytes(&key, recipe->data, recipe_bytes(recipe));
    recipe->has_key = true;
    return recipe->key = key;
}

typedef struct {
    const Gathering *gathering;
    int64_t size; // of an element
    char *next;
    GatherLevel lanes; // of the current panel
} Gatherer;

static inline void copy_lanes(char *to, const char *from, GatherLevel lanes, int64_t size) {
    for (int64_t lane = 0; lane < lanes.extent; lane++)
        memcpy(to + lane * size, from + lanes.offsets[lane] * size, (size_t)size);
}

static void gather_lanes_of_panel(Gatherer *gatherer, const char *from) {
    GatherLevel lanes = gatherer->lanes;
    int64_t size = gatherer->size, width = gatherer->gathering->width;
    // A size that the compiler knows makes each copy one move.
    if (size == sizeof(float))
        copy_lanes(gatherer->next, from, lanes, sizeof(float));
    else if (size == sizeof(int16_t))
        copy_lanes(gatherer->next, from, lanes, sizeof(int16_t));
    else if (size == sizeof(int8_t))
        copy_lanes(gatherer->next, from, lanes, sizeof(int8_t));
    else
        copy_lanes(gatherer->next, from, lanes, sizeof(double));
    if (lanes.extent < width)
        memset(gatherer->next + lanes.extent * size, 0, (size_t)((width - lanes.extent) * size));
    gatherer->next += width * size;
}

static void gather_level(Gatherer *gatherer, int depth, const char *source, int64_t place) {
    const Gathering *gathering = gatherer->gathering;
    if (depth == gathering->levels.count) {
        gather_lanes_of_panel(gatherer, source + place * gatherer->size);
        return;
    }
    GatherLevel level = gathering->levels.items[depth];
    if (depth != gathering->lane_level) {
        for (int64_t i = 0; i < level.extent; i++)
            gather_level(gatherer, depth + 1, source, place + level.offsets[i]);
        return;
    }
    for (int64_t first = 0; first < level.extent; first += gathering->width) {
        int64_t left = level.extent - first;
        gatherer->lanes =
            (GatherLevel){left < gathering->width ? left : gathering->width, level.offsets + first};
        gather_level(gatherer, depth + 1, source, place);
    }
}

// In double precision, so that each cell is rounded once.
static void transform_window(const WindowTransform *transform, const void *source, int64_t first,
                             float *cells) {
    double taps[TAPS][TAPS];
    for (int row = 0; row < TAPS; row++)
        for (int column = 0; column < TAPS; column++)
            taps[row][column] =
                LOOSE_ELEMENT(float, source,
                              first + row * transform->per_tap[0] + column * transform->per_tap[1]);
    double across[MOST_CELLS][TAPS];
    for (int x = 0; x < transform->cells[1]; x++) {
        const double *weights = transform->matrices[1][x];
        for (int row = 0; row < TAPS; row++)
            across[x][row] =
                weights[0] * taps[row][0] + weights[1] * taps[row][1] + weights[2] * taps[row][2];
    }
    for (int y = 0; y < transform->cells[0]; y++) {
        const double *weights = transform->matrices[0][y];
        for (int x = 0; x < transform->cells[1]; x++, cells += transform->channels)
            *cells = (float)(0.0 + weights[0] * across[x][0] + weights[1] * across[x][1] +
                             weights[2] * across[x][2]);
    }
}

static void run_transform(const WindowTransform *transform, const void *source, float *result) {
    for (int64_t filter = 0; filter < transform->filters; filter++) {
        int64_t first = transform->first + filter * transform->per_filter;
        for (int64_t channel = 0; channel < transform->channels; channel++)
            transform_window(transform, source, first + channel * transform->per_channel,
                             result + channel);
        result += transform->cells[0] * transform->cells[1] * transform->channels;
    }
}

static void run_joining(const FieldJoining *joining, const uint8_t *source, uint32_t *result) {
    const int bits = (int)joining->bits;
    const uint32_t mask = (1U << bits) - 1;
    for (int64_t line = 0; line < joining->lines; line++) {
        const int64_t *next = joining->field_places, first = joining->line_places[line];
        for (int64_t word = 0; word < joining->words; word++) {
            uint32_t fields = 0;
            for (int shift = 0; shift < 32; shift += bits) {
                uint64_t place = (uint64_t)(first + *next++);
                fields |= (source[place / 8] >> place % 8 & mask) << shift;
            }
            *result++ = fields ^ (uint32_t)joining->flipped;
        }
    }
}

static void run_shortening(const Recipe *recipe, const void *source, uint16_t *result) {
    if (recipe->shortened == TYPE_F16)
        for (int64_t i = 0; i < recipe->count; i++)
            result[i] = (uint16_t)to_half(LOOSE_ELEMENT(float, source, i));
    else
        for (int64_t i = 0; i < recipe->count; i++)
            result[i] = (uint16_t)(LOOSE_ELEMENT(uint32_t, source, i) >> 16);
}

// Each pair is taken as the number low + 65536 high, so that one sum serves both its halves.
static void transform_pairs(const WindowTransform *transform, const uint32_t *taps, uint32_t *cells,
                            uint32_t matrices[2][MOST_CELLS][TAPS]) {
    uint32_t across[MOST_CELLS][TAPS] = {{0}};
    for (int row = 0; row < TAPS; row++) {
        for (int tap = 0; tap < TAPS; tap++) {
            uint32_t pair = taps[row * transform->per_tap[0] + tap * transform->per_tap[1]];
            for (int x = 0; x < MOST_CELLS; x++)
                across[x][row] += matrices[1][x][tap] * ((pair ^ 0x8000) - 0x8000);
        }
    }
    for (int y = 0; y < transform->cells[0]; y++) {
        const uint32_t *weights = matrices[0][y];
        for (int x = 0; x < transform->cells[1]; x++, cells += transform->channels)
            *cells = (weights[0] * across[x][0] + weights[1] * across[x][1] +
                      weights[2] * across[x][2] + 0x8000) ^
                     0x8000;
    }
}

static void run_pair_transform(const WindowTransform *transform, const uint32_t *source,
                               uint32_t *result) {
    uint32_t matrices[2][MOST_CELLS][TAPS];
    for (int axis = 0; axis < 2; axis++)
        for (int cell = 0; cell < MOST_CELLS; cell++)
            for (int tap = 0; tap < TAPS; tap++)
                matrices[axis][cell][tap] = (uint32_t)(int32_t)transform->matrices[axis][cell][tap];
    for (int64_t filter = 0; filter < transform->filters; filter++) {
        const uint32_t *taps = source + transform->first + filter * transform->per_filter;
        for (int64_t channel = 0; channel < transform->channels; channel++)
            transform_pairs(transform, taps + channel * transform->per_channel, result + channel,
                            matrices);
        result += transform->cells[0] * transform->cells[1] * transform->channels;
    }
}

void run_recipe(Ctx *ctx, const Recipe *recipe, void *destination) {
    if (!recipe->count)
        return;
    if (!recipe->source) {
        assert(recipe->data);
        memcpy(destination, recipe->data, recipe_bytes(recipe));
        return;
    }
    const void *source = recipe->source->data;
    void *temporary = NULL;
    if (!source) {
        source = temporary = allocate_data(ctx, recipe_bytes(recipe->source));
        run_recipe(ctx, recipe->source, temporary);
    }
    if (recipe->gathering) {
        Gatherer gatherer = {recipe->gathering, type_size(recipe->type), .next = destination};
        gather_level(&gatherer, 0, source, recipe->gathering->first);
    } else if (recipe->joining) {
        run_joining(recipe->joining, source, destination);
    } else if (recipe->shortened) {
        run_shortening(recipe, source, destination);
    } else if (recipe->type == TYPE_I32) {
        run_pair_transform(recipe->transform, source, destination);
    } else {
        run_transform(recipe->transform, source, destination);
    }
    if (temporary)
        release_data(ctx, temporary);
}
