#include "passes/graph/narrow/planes.h"
#include "ir/expr/affine.h"
#include "ir/expr/values.h"
#include "ir/graph/builder.h"
#include "ir/loops/recipe.h"
#include "passes/analysis/nest.h"

static int count_layers(const Planes *planes) {
    return planes->layout.part_bits / planes->field.bits;
}

static int count_planes(const Planes *planes) {
    return planes->layout.step * planes->field.bits / WORD_BITS;
}

static bool is_flipped(const Planes *planes) {
    return planes->field.is_signed != planes->layout.is_signed;
}

bool can_store_as_planes(Ctx *ctx, const BitField *field, const Expr *line, const Expr *position) {
    Sum sum = terms_of(field->place);
    for (int i = 0; i < sum.count; i++) {
        Exprs indices = indices_of(ctx, sum.terms[i].product);
        if (indices.count != 1 || (indices.items[0] != line && indices.items[0] != position))
            return false;
    }
    return field->bits > 1 && WORD_BITS % field->bits == 0;
}

static bool has_same_codes(Ctx *ctx, const Planes *planes, const BitField *field, Expr *line,
                           Expr *position) {
    if (field->source->data != planes->field.source->data || field->bits != planes->field.bits ||
        field->is_signed != planes->field.is_signed || is_constant(line) || is_constant(position) ||
        extent_of(line) != extent_of(planes->line) ||
        extent_of(position) != extent_of(planes->position))
        return false;
    return planes->field.place == substitute(ctx, field->place, (Expr *[]){line, position},
                                             (Expr *[]){planes->line, planes->position}, 2);
}

// What each value of `index` adds to the place.
static int64_t *tabulate_places(Ctx *ctx, Expr *place, Expr *index, int64_t first) {
    Sum sum = terms_of(place);
    Expr *own = integer(ctx, first);
    for (int i = 0; i < sum.count; i++)
        if (mentions(ctx, sum.terms[i].product, index))
            own = add(ctx, own, scale_by(ctx, sum.terms[i].product, sum.terms[i].coefficient));
    int64_t *places = NEW_ARRAY(ctx, int64_t, index->range.hi + 1);
    for (int64_t value = 0; value <= index->range.hi; value++)
        places[value] = evaluate_dimension(own, &(Exprs){&index, 1, 1}, &value);
    return places;
}

// The places of the fields of one plane's words, from those along a whole line.
static int64_t *places_in_plane(Ctx *ctx, const Planes *planes, const int64_t *along, int plane) {
    int fields = WORD_BITS / planes->field.bits, layers = count_layers(planes);
    int64_t *places = NEW_ARRAY(ctx, int64_t, planes->layout.steps * fields);
    int64_t last = planes->position->range.hi;
    for (int64_t step = 0; step < planes->layout.steps; step++) {
        for (int field = 0; field < fields; field++) {
            int in_step = plane * fields + field % layers * (fields / layers) + field / layers;
            int64_t position = step * planes->layout.step + in_step;
            places[step * fields + field] = along[position < last ? position : last];
        }
    }
    return places;
}

static uint32_t repeat_bits(uint32_t pattern, int period) {
    for (; period < WORD_BITS; period *= 2)
        pattern |= pattern << period;
    return pattern;
}

static void add_planes(Graph *graph, Planes *planes) {
    Ctx *ctx = graph->ctx;
    const BitField *field = &planes->field;
    int64_t shape[] = {planes->line->range.hi + 1, planes->layout.steps};
    const int64_t *along = tabulate_places(ctx, field->place, planes->position, 0);
    FieldJoining joining = {
        .bits = field->bits,
        .lines = shape[0],
        .words = shape[1],
        .flipped = is_flipped(planes) ? repeat_bits(1U << (field->bits - 1), field->bits) : 0,
        .line_places =
            tabulate_places(ctx, field->place, planes->line, terms_of(field->place).constant)};
    for (int plane = 0; plane < count_planes(planes); plane++) {
        joining.field_places = places_in_plane(ctx, planes, along, plane);
        Node *words = planes->words[plane] = add_const(graph, TYPE_I32, COUNT(shape), shape, NULL);
        words->recipe = join_fields(ctx, recipe_of(ctx, field->source), &joining);
        words->name = field->source->name;
        words->is_costly = true; // it has no data yet, so nothing that reads it can be folded
    }
}

const Planes *store_as_planes(Graph *graph, PlanesList *stored, BitField field, Expr *line,
                              Expr *position, PlaneLayout layout) {
    FOR_EACH (Planes, planes, *stored) {
        PlaneLayout other = planes->layout;
        if (has_same_codes(graph->ctx, planes, &field, line, position) &&
            other.part_bits == layout.part_bits && other.step == layout.step &&
            other.steps == layout.steps && other.is_signed == layout.is_signed)
            return planes;
    }
    Planes *planes = NEW(graph->ctx, Planes);
    *planes = (Planes){field, line, position, layout, .words = {0}};
    add_planes(graph, planes);
    PUSH(graph->ctx, *stored, planes);
    return planes;
}

static Expr *word_of(Ctx *ctx, int64_t bits) {
    return constant(ctx, TYPE_I32, (Scalar){.i = bits});
}

// The field of `word` that starts at the bit `shift`, an i32.
static Expr *take_field(Ctx *ctx, Expr *word, Expr *shift, int bits, bool is_signed) {
    if (!is_signed)
        return binary(ctx, OP_AND, binary(ctx, OP_SHR, word, shift), word_of(ctx, (1 << bits) - 1));
    Expr *spare = word_of(ctx, WORD_BITS - bits);
    Expr *raised = binary(ctx, OP_SHL, cast(ctx, TYPE_U32, word),
                          cast(ctx, TYPE_U32, subtract(ctx, spare, shift)));
    return binary(ctx, OP_SHR, cast(ctx, TYPE_I32, raised), spare);
}

Expr *load_codes(Ctx *ctx, const Planes *planes, Expr *line, Expr *step, int n) {
    int layers = count_layers(planes), bits = planes->field.bits;
    Expr *word = load(ctx, planes->words[n / layers], (Expr *[]){line, step});
    Expr *shift = word_of(ctx, (int64_t)(n % layers) * bits);
    if (layers == 1)
        return word;
    if (planes->layout.is_signed)
        return take_field(ctx, word, shift, bits, true);
    return binary(ctx, OP_AND, binary(ctx, OP_SHR, word, shift),
                  word_of(ctx, repeat_bits((1U << bits) - 1, planes->layout.part_bits)));
}

static Expr *modulo(Ctx *ctx, Expr *index, int64_t period) {
    return binary(ctx, OP_MOD, index, integer(ctx, period));
}

// One code, as the model has it.
static Expr *load_code(Ctx *ctx, const Planes *planes, Expr *line, Expr *position) {
    int bits = planes->field.bits, fields = WORD_BITS / bits;
    int parts = WORD_BITS / planes->layout.part_bits;
    Expr *indices[] = {line, divide_by(ctx, position, planes->layout.step)};
    Expr *plane = modulo(ctx, divide_by(ctx, position, fields), count_planes(planes));
    Expr *word = load(ctx, planes->words[0], indices);
    for (int n = 1; n < count_planes(planes); n++)
        word = choose(ctx, binary(ctx, OP_EQ, plane, integer(ctx, n)),
                      load(ctx, planes->words[n], indices), word);
    if (is_flipped(planes))
        word = binary(ctx, OP_XOR, word, word_of(ctx, repeat_bits(1U << (bits - 1), bits)));
    Expr *layer = modulo(ctx, divide_by(ctx, position, parts), count_layers(planes));
    Expr *shift = add(ctx, scale_by(ctx, modulo(ctx, position, parts), planes->layout.part_bits),
                      scale_by(ctx, layer, bits));
    return take_field(ctx, word, cast(ctx, TYPE_I32, shift), bits, planes->field.is_signed);
}

void share_planes(Graph *graph, const PlanesList *stored) {
    Ctx *ctx = graph->ctx;
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        BitField field;
        if (node->kind != NODE_COMPUTE || node->varies || node->reduction || node->rank != 2 ||
            !find_bit_field(ctx, node->body, &field))
            continue;
        FOR_EACH (Planes, planes, *stored) {
            for (int axis = 0; axis < 2; axis++) {
                Expr *line = node->axes[axis], *position = node->axes[1 - axis];
                if (has_same_codes(ctx, planes, &field, line, position))
                    node->body = cast(ctx, node->type, load_code(ctx, planes, line, position));
            }
        }
    }
}
