// Runs a product with weights that are quantised in blocks as a sum over steps of 32 terms, each of
// which is written out and scaled once:
//
//   sum(k: x[k] * (w[k] - z) s)    becomes    sum(step: (x[0] (w[0] - z) + x[1] ... ) * s)
//
// If the data is bytes with a scale for each step too, a step is a chain of dot products:
//
//   sum(k: q[k] r * (w[k] - z) s)
//       becomes    sum(step: f32(dot(w, q, dot(..., -z sum(q)))) * (r s))
#include "ir/graph/builder.h"
#include "ir/target/dots.h"
#include "passes/graph/narrow/planes.h"
#include "passes/graph/passes.h"
#include "passes/graph/quantised/words.h"

enum { FEWEST_WEIGHTS = 1024, SHORTEST_BLOCK = 16, LONGEST_BLOCK = 1024 };
enum { ONE_IN_EACH_HALF = 0x10001 };

// The data as bytes, in steps.
typedef struct {
    Node *words, *sums;
    Exprs indices; // of the product that stored them: its rows, and its inner one
    int part_bits, step;
    int64_t steps;
} DataWords;

typedef struct {
    const Target *target;
    PlanesList planes;
    Map data; // DataWords, by the expression of their codes
} Blocker;

// The contraction that is being rewritten.
typedef struct {
    Graph *graph;
    Node *node;
    Expr *line, *position; // the weights' two indices: an outer one, and the inner one
    Exprs rows;            // the data's outer indices
    Expr *data;

    BitField field;
    Expr *zero, *scale; // of the weights, at `block`; the zero is that of unsigned codes
    Expr *block;
    int64_t block_size;

    PlaneLayout layout;
    Expr *step;
} BlockProduct;

static int64_t depth_of(const BlockProduct *product) {
    return product->position->range.hi + 1;
}

static Expr *index_of_blocks(const BlockProduct *product, int64_t size) {
    Ctx *ctx = product->graph->ctx;
    return new_index(ctx, "block", integer(ctx, (depth_of(product) + size - 1) / size));
}

static bool try_block_size(BlockProduct *product, const Dequantised *weights, int64_t size) {
    Ctx *ctx = product->graph->ctx;
    product->block_size = size;
    product->block = index_of_blocks(product, size);
    product->scale = value_in_block(ctx, weights->scale, product->position, product->block, size);
    product->zero = value_in_block(ctx, weights->zero, product->position, product->block, size);
    return product->scale && product->zero;
}

static bool find_blocks(BlockProduct *product, const Dequantised *weights) {
    int64_t whole_line = (depth_of(product) + LONGEST_STEP - 1) / LONGEST_STEP * LONGEST_STEP;
    if (try_block_size(product, weights, whole_line))
        return true;
    for (int64_t size = LONGEST_BLOCK; size >= SHORTEST_BLOCK; size /= 2)
        if (size < whole_line && try_block_size(product, weights, size))
            return true;
    return false;
}

static bool fits(const Expr *expr, int64_t lo, int64_t hi) {
    return is_integer_type(expr->type) && expr->range.lo >= lo && expr->range.hi <= hi;
}

static bool match_weights(BlockProduct *product, Expr *factor) {
    Ctx *ctx = product->graph->ctx;
    Exprs axes = open_axes(ctx, product->node), own = indices_in(ctx, &axes, factor);
    Dequantised weights;
    if (factor->op != OP_LOAD || factor->node->varies || own.count != 1 ||
        !is_constant(extent_of(own.items[0])) || mentions(ctx, product->data, own.items[0]) ||
        most_elements(factor->node) < FEWEST_WEIGHTS || !find_dequantised(ctx, factor, &weights))
        return false;
    product->line = own.items[0];
    product->rows = indices_in(ctx, &axes, product->data);
    if (!find_bit_field(ctx, weights.code, &product->field) ||
        !can_store_as_planes(ctx, &product->field, product->line, product->position) ||
        !find_blocks(product, &weights))
        return false;
    if (product->field.is_signed && is_float_type(product->zero->type))
        return false; // moving it would round
    if (product->field.is_signed)
        product->zero =
            add(ctx, product->zero, number(ctx, TYPE_I32, 1 << (product->field.bits - 1)));
    return is_float_type(product->zero->type) || fits(product->zero, 0, UINT8_MAX);
}

static void choose_step(BlockProduct *product, int step) {
    int64_t blocks = product->block->range.hi + 1;
    product->layout.step = step;
    product->layout.steps = blocks * product->block_size / step;
    product->step =
        new_index(product->graph->ctx, "step", integer(product->graph->ctx, product->layout.steps));
}

// A scale or a zero point of the weights at the current step, from a table that will be folded.
static Expr *load_for_block(const BlockProduct *product, Expr *value) {
    Ctx *ctx = product->graph->ctx;
    if (!is_constant(value) && value->op != OP_LOAD) {
        Exprs own =
            indices_in(ctx, &(Exprs){(Expr *[]){product->line, product->block}, 2, 2}, value);
        value = load(ctx, add_compute(product->graph, own.count, own.items, value), own.items);
    }
    Expr *block = divide_by(ctx, product->step, product->block_size / product->layout.step);
    return substitute(ctx, value, &product->block, &block, 1);
}

static Expr *load_zero(const BlockProduct *product, Type type) {
    Ctx *ctx = product->graph->ctx;
    Expr *zero = product->zero;
    zero = is_float_type(zero->type) ? zero : cast(ctx, TYPE_U8, zero);
    return cast(ctx, type, load_for_block(product, zero));
}

// The data's outer indices, and then `last`.
static Exprs in_row(const BlockProduct *product, Expr *last) {
    Exprs indices = {0};
    FOR_EACH (Expr, row, product->rows)
        PUSH(product->graph->ctx, indices, row);
    PUSH(product->graph->ctx, indices, last);
    return indices;
}

static Expr *load_in_row(const BlockProduct *product, Node *node, Expr *last) {
    return load(product->graph->ctx, node, in_row(product, last).items);
}

static Node *tabulate_rows(const BlockProduct *product, Expr *last, Expr *value) {
    Exprs axes = in_row(product, last);
    return add_compute(product->graph, axes.count, axes.items, value);
}

// `value` at the new index `*position`, which runs over whole steps. Past the data's end it is 0.
static Expr *pad_to_steps(const BlockProduct *product, Expr *value, Expr **position) {
    Ctx *ctx = product->graph->ctx;
    *position = new_index(ctx, "k", integer(ctx, product->layout.steps * product->layout.step));
    Expr *depth = extent_of(product->position), *inside = clamp_index(ctx, *position, depth);
    return choose(ctx, less(ctx, *position, depth),
                  substitute(ctx, value, &product->position, &inside, 1),
                  number(ctx, value->type, 0));
}

static Expr *nth_in_step(const BlockProduct *product, int count, Expr *n) {
    Ctx *ctx = product->graph->ctx;
    return add(ctx, scale_by(ctx, product->step, count), n);
}

static const Planes *store_weights(Blocker *blocker, const BlockProduct *product) {
    return store_as_planes(product->graph, &blocker->planes, product->field, product->line,
                           product->position, product->layout);
}

// One step, for data that stays in floats.
static Expr *sum_in_floats(Blocker *blocker, BlockProduct *product) {
    Ctx *ctx = product->graph->ctx;
    product->layout.part_bits = WORD_BITS;
    product->layout.is_signed = is_integer(product->zero, 1 << (product->field.bits - 1));
    const Planes *planes = store_weights(blocker, product);
    Expr *position, *padded = pad_to_steps(product, product->data, &position);
    if (padded->op != OP_LOAD)
        padded = load_in_row(product, tabulate_rows(product, position, padded), position);
    Expr *zero =
        product->layout.is_signed ? number(ctx, TYPE_F32, 0) : load_zero(product, TYPE_F32);
    Expr *sum = NULL;
    for (int n = 0; n < product->layout.step; n++) {
        Expr *code = load_codes(ctx, planes, product->line, product->step, n);
        Expr *weight = subtract(ctx, cast(ctx, TYPE_F32, code), zero);
        Expr *k = nth_in_step(product, product->layout.step, integer(ctx, n));
        Expr *x = substitute(ctx, padded, &position, &k, 1);
        sum = sum ? multiply_add(ctx, weight, x, sum) : multiply(ctx, weight, x);
    }
    return multiply(ctx, sum, load_for_block(product, product->scale));
}

// The same codes may be summed along another index, or repeated over other rows.
static bool serves(const DataWords *data, const BlockProduct *product, const Exprs *indices) {
    if (data->indices.count != indices->count)
        return false;
    FOR_EACH (Expr, index, *indices)
        if (index != data->indices.items[index_at])
            return false;
    PlaneLayout layout = product->layout;
    return data->words->region == product->graph->region && data->part_bits == layout.part_bits &&
           data->step == layout.step && data->steps == layout.steps;
}

static const DataWords *store_data(Blocker *blocker, const BlockProduct *product, Expr *code) {
    Ctx *ctx = product->graph->ctx;
    PlaneLayout layout = product->layout;
    Exprs indices = in_row(product, product->position);
    DataWords *data = map_get(&blocker->data, code);
    if (data && serves(data, product, &indices))
        return data;
    data = NEW(ctx, DataWords);
    *data = (DataWords){.indices = indices,
                        .part_bits = layout.part_bits,
                        .step = layout.step,
                        .steps = layout.steps};
    map_put(ctx, &blocker->data, code, data);

    Expr *position, *part = cast(ctx, layout.part_bits == 8 ? TYPE_I8 : TYPE_I16, code);
    part = pad_to_steps(product, part, &position);
    Exprs part_axes = in_row(product, position);
    Node *parts = store_codes(product->graph, &part_axes, part);
    Expr *within = new_index(ctx, "k", integer(ctx, layout.step));
    Expr *term = load_in_row(product, parts, nth_in_step(product, layout.step, within));
    Exprs axes = in_row(product, product->step);
    data->sums = add_reduction(product->graph, axes.count, axes.items, REDUCE_SUM, 1, &within,
                               cast(ctx, TYPE_I32, term));
    data->words = view_as_words(product->graph, parts);
    return data;
}

// Whether `form` gives a step's exact sum, from unsigned codes of so many bits and signed bytes.
static bool is_exact_for(const DotForm *form, int bits, int step) {
    int64_t highest = (1 << bits) - 1;
    return highest <= type_range(form->a).hi &&
           (!form->is_in_halves || highest * INT8_MIN * (step / 2) >= INT16_MIN);
}

static const DotForm *choose_dot(const Target *target, int bits, int step) {
    const DotForm *forms[] = {&dot_i16_i16, &dot_u8_i8, &dot_i8_i8, &dot_in_halves};
    const DotForm *best = forms[0];
    for (int i = 1; i < COUNT(forms); i++)
        if (is_exact_for(forms[i], bits, step) &&
            cost_of_dot(target, forms[i]).cycles / forms[i]->count <
                cost_of_dot(target, best).cycles / best->count)
            best = forms[i];
    return best;
}

// What the weights' zero point adds to a step's sum. If there is just one, it is worked out once.
static Expr *offset_for_zero(const BlockProduct *product, Node *sums) {
    Ctx *ctx = product->graph->ctx;
    Expr *zero = unary(ctx, OP_NEG, load_zero(product, TYPE_I32));
    Expr *offset = multiply(ctx, load_in_row(product, sums, product->step), zero);
    return mentions(ctx, zero, product->line)
               ? offset
               : load_in_row(product, tabulate_rows(product, product->step, offset), product->step);
}

// One step, for data that is `code` times `scale`.
static Expr *sum_in_integers(Blocker *blocker, BlockProduct *product, Expr *code, Expr *scale) {
    Ctx *ctx = product->graph->ctx;
    const DotForm *dot = choose_dot(blocker->target, product->field.bits, product->layout.step);
    product->layout.part_bits = WORD_BITS / dot->count;
    const Planes *planes = store_weights(blocker, product);
    Expr *scales =
        load_in_row(product, tabulate_rows(product, product->step, scale), product->step);

    const DataWords *data = store_data(blocker, product, code);
    Expr *offset = offset_for_zero(product, data->sums);
    Expr *sum = dot->is_in_halves ? number(ctx, TYPE_I32, 0) : offset;
    int count = product->layout.step / dot->count;
    for (int n = 0; n < count; n++)
        sum = dot_product(
            ctx, dot, load_codes(ctx, planes, product->line, product->step, n),
            load_in_row(product, data->words, nth_in_step(product, count, integer(ctx, n))), sum);
    if (dot->is_in_halves)
        sum = dot_product(ctx, &dot_i16_i16, sum, number(ctx, TYPE_I32, ONE_IN_EACH_HALF), offset);
    return multiply(ctx, cast(ctx, TYPE_F32, sum),
                    multiply(ctx, scales, load_for_block(product, product->scale)));
}

// The scale at each step, if the data is bytes that have one; otherwise NULL.
static Expr *find_data_scale(const BlockProduct *product, const Dequantised *data) {
    Ctx *ctx = product->graph->ctx;
    if (!is_integer(data->zero, 0) || !fits(data->code, INT8_MIN, INT8_MAX))
        return NULL;
    Expr *own_step = index_of_blocks(product, product->layout.step);
    Expr *scale =
        value_in_block(ctx, data->scale, product->position, own_step, product->layout.step);
    Expr *step = clamp_index(ctx, product->step, integer(ctx, own_step->range.hi + 1));
    return scale ? substitute(ctx, scale, &own_step, &step, 1) : NULL;
}

static Expr *sum_one_step(Blocker *blocker, BlockProduct *product) {
    choose_step(product, product->block_size < LONGEST_STEP ? SHORTEST_BLOCK : LONGEST_STEP);
    if (is_constant(product->step))
        return NULL;
    Dequantised data;
    bool is_quantised = !is_float_type(product->zero->type) &&
                        find_dequantised(product->graph->ctx, product->data, &data);
    Expr *scale = is_quantised ? find_data_scale(product, &data) : NULL;
    if (scale)
        return sum_in_integers(blocker, product, data.code, scale);
    // Bytes with one scale for a whole line are widened as cheaply where they are.
    bool gains = product->field.bits < 8 || !is_constant(product->block);
    return gains ? sum_in_floats(blocker, product) : NULL;
}

static void try_to_sum_blocks(Graph *graph, Node *node, void *blocker) {
    Ctx *ctx = graph->ctx;
    if (node->kind != NODE_COMPUTE || node->type != TYPE_F32 || !node->varies ||
        !is_contraction(node) || node->inner.count != 1 || !most_elements(node) ||
        !is_constant(extent_of(node->inner.items[0])))
        return;
    for (int side = 0; side < 2 && node->reduction; side++) {
        BlockProduct product = {graph, node, .position = node->inner.items[0],
                                .data = node->body->operands[1 - side]};
        Expr *term = match_weights(&product, node->body->operands[side])
                         ? sum_one_step(blocker, &product)
                         : NULL;
        if (!term)
            continue;
        Node *sums =
            add_reduction(graph, node->rank, node->axes, REDUCE_SUM, 1, &product.step, term);
        merge_origins(ctx, sums, node);
        node->body = load(ctx, sums, node->axes);
        node->reduction = REDUCE_NONE;
        node->inner.count = 0;
    }
}

void sum_in_blocks(Graph *graph, const PassOptions *options) {
    if (options->exact || !options->target->vector_bytes)
        return;
    Blocker blocker = {.target = options->target};
    rewrite_each_node(graph, try_to_sum_blocks, &blocker);
    if (blocker.planes.count)
        share_planes(graph, &blocker.planes);
}
