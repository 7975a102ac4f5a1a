#include "passes/graph/quantised/runs.h"
#include "ir/expr/affine.h"
#include "ir/graph/builder.h"
#include "ir/target/instruction.h"
#include "passes/analysis/nest.h"
#include "passes/graph/fold.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4, MOST_COLUMNS = 32, HEAVIEST = 128, MOST_PARTNERS_TRIED = 128 };

// A run takes five instructions, and a word takes four as pairs of i16.
static const double MOST_RUNS_PER_WORD = 0.72;

typedef struct {
    const int8_t *first;
    int64_t length, columns;      // of the sum, and of the result
    int64_t per_step, per_column; // strides
    int64_t width;                // of a panel
} Matrix;

// How much of a word's weights a step takes.
typedef enum { TAKES_NONE, TAKES_ALL, TAKES_HALF, TAKES_REST } Portion;

typedef struct {
    uint16_t word;
    uint8_t portion;
} WordStep;

typedef struct {
    WordStep steps[WORDS_IN_RUN];
} MatchedSteps;

// What a step adds to each half of each column: its positive weights, and its negative ones.
typedef struct {
    WordStep step;
    bool is_matched;
    int heaviest;
    int16_t loads[MOST_COLUMNS][2][2];
} Weighed;

static int weight_at(const Matrix *matrix, WordStep step, int64_t column, int part) {
    int64_t at = (int64_t)step.word * WORD + part;
    if (step.portion == TAKES_NONE || at >= matrix->length)
        return 0;
    int whole = (int)matrix->first[at * matrix->per_step + column * matrix->per_column];
    return step.portion == TAKES_ALL    ? whole
           : step.portion == TAKES_HALF ? whole / 2
                                        : whole - whole / 2;
}

static void weigh(const Matrix *matrix, int64_t panel, WordStep step, Weighed *weighed) {
    *weighed = (Weighed){.step = step};
    for (int part = 0; part < WORD; part++) {
        for (int column = 0; column < matrix->width; column++) {
            int weight = weight_at(matrix, step, panel * matrix->width + column, part);
            int16_t *load = &weighed->loads[column][part / 2][weight < 0];
            *load = (int16_t)(*load + abs(weight));
            weighed->heaviest = *load > weighed->heaviest ? *load : weighed->heaviest;
        }
    }
}

static bool go_together(const Weighed *a, const Weighed *b, int64_t width) {
    for (int column = 0; column < width; column++)
        for (int n = 0; n < 4; n++)
            if (a->loads[column][n / 2][n % 2] + b->loads[column][n / 2][n % 2] > HEAVIEST)
                return false;
    return true;
}

static int heaviest_first(const void *left, const void *right) {
    const Weighed *a = *(Weighed *const *)left, *b = *(Weighed *const *)right;
    return a->heaviest != b->heaviest ? b->heaviest - a->heaviest : (a > b) - (a < b);
}

typedef struct {
    Matrix matrix;
    int64_t words, most_runs; // in a panel
    Weighed *steps, **order;  // of one panel, with room for each word twice
    MatchedSteps *runs;       // `most_runs` for each panel
} Matcher;

// Returns how many steps the panel has.
static int64_t list_steps(const Matcher *matcher, int64_t panel) {
    int64_t count = 0;
    for (int64_t word = 0; word < matcher->words; word++) {
        Weighed *next = &matcher->steps[count++];
        weigh(&matcher->matrix, panel, (WordStep){(uint16_t)word, TAKES_ALL}, next);
        if (next->heaviest <= HEAVIEST)
            continue;
        weigh(&matcher->matrix, panel, (WordStep){(uint16_t)word, TAKES_HALF}, next);
        weigh(&matcher->matrix, panel, (WordStep){(uint16_t)word, TAKES_REST},
              &matcher->steps[count++]);
    }
    for (int64_t i = 0; i < count; i++)
        matcher->order[i] = &matcher->steps[i];
    qsort((void *)matcher->order, (size_t)count, sizeof(Weighed *), heaviest_first);
    return count;
}

// The heaviest step takes the heaviest partner that it can. Returns how many runs that makes, but
// stops at one too many.
static int64_t match_panel(const Matcher *matcher, int64_t panel) {
    int64_t steps = list_steps(matcher, panel), count = 0;
    for (int64_t i = 0; i < steps; i++) {
        const Weighed *first = matcher->order[i];
        if (first->is_matched)
            continue;
        if (count == matcher->most_runs)
            return count + 1;
        MatchedSteps *run = &matcher->runs[panel * matcher->most_runs + count++];
        run->steps[0] = first->step;
        int64_t stride = 1 + (steps - i) / MOST_PARTNERS_TRIED;
        for (int64_t j = i + 1; j < steps && !run->steps[1].portion; j += stride) {
            Weighed *second = matcher->order[j];
            if (!second->is_matched && go_together(first, second, matcher->matrix.width)) {
                second->is_matched = true;
                run->steps[1] = second->step;
            }
        }
    }
    return count;
}

// Returns the most runs that a panel needs. The others are filled up with steps of no weight.
static int64_t match_panels(Ctx *ctx, Matcher *matcher) {
    int64_t panels = matcher->matrix.columns / matcher->matrix.width, most = 0;
    size_t bytes = (size_t)(panels * matcher->most_runs) * sizeof(MatchedSteps);
    matcher->runs = memset(allocate_data(ctx, bytes), 0, bytes);
    matcher->steps = allocate_data(ctx, 2 * (size_t)matcher->words * sizeof(Weighed));
    matcher->order = (Weighed **)allocate_data(ctx, 2 * (size_t)matcher->words * sizeof(Weighed *));
    for (int64_t panel = 0; panel < panels && most <= matcher->most_runs; panel++) {
        int64_t count = match_panel(matcher, panel);
        most = count > most ? count : most;
    }
    release_data(ctx, matcher->steps);
    release_data(ctx, (void *)matcher->order);
    return most;
}

// Adds the tables of the nth step of every run, each in the order in which a tile reads it.
static void add_tables(Graph *graph, const Matcher *matcher, Expr *column, int nth, Runs *runs) {
    Ctx *ctx = graph->ctx;
    const Matrix *matrix = &matcher->matrix;
    int64_t count = runs->index->range.hi + 1, width = matrix->width;
    int64_t shape[] = {matrix->columns / width, count, width};
    uint16_t *words = allocate_data(ctx, (size_t)(shape[0] * count) * sizeof *words);
    uint32_t *weights = allocate_data(ctx, (size_t)(matrix->columns * count) * sizeof *weights);
    for (int64_t n = 0; n < shape[0] * count; n++) {
        WordStep step = matcher->runs[n / count * matcher->most_runs + n % count].steps[nth];
        words[n] = step.word;
        for (int64_t lane = 0, first = n / count * width; lane < width; lane++) {
            uint32_t word = 0;
            for (int part = 0; part < WORD; part++)
                word |= (uint32_t)(uint8_t)weight_at(matrix, step, first + lane, part) << 8 * part;
            weights[n * width + lane] = word;
        }
    }
    Node *positions = add_const(graph, TYPE_U16, 2, shape, words);
    Node *joined = add_const(graph, TYPE_I32, 3, shape, weights);
    positions->range = (Range){0, matcher->words - 1};
    positions->owns_data = joined->owns_data = true;
    Expr *at[] = {divide_by(ctx, column, width), runs->index,
                  binary(ctx, OP_MOD, column, integer(ctx, width))};
    runs->positions[nth] = cast(ctx, TYPE_I64, load(ctx, positions, at));
    runs->weights[nth] = load(ctx, joined, at);
}

static bool locate_matrix(Graph *graph, Expr *weights, Expr *step, Expr *column, Matrix *matrix) {
    Ctx *ctx = graph->ctx;
    Expr *start = offset_in_tensor(ctx, weights), *indices[] = {step, column};
    int64_t *strides[] = {&matrix->per_step, &matrix->per_column};
    for (int i = 0; i < COUNT(indices); i++) {
        Expr *stride = stride_of(ctx, start, indices[i]);
        if (!stride || !is_constant(stride) || !is_constant(extent_of(indices[i])))
            return false;
        *strides[i] = stride->value.i;
        start = subtract(ctx, start, multiply(ctx, stride, indices[i]));
    }
    const int8_t *bytes = is_constant(start) ? constant_data(graph, weights->node) : NULL;
    matrix->first = bytes ? bytes + start->value.i : NULL;
    return bytes != NULL;
}

Runs find_runs(Graph *graph, const Target *target, const Node *node, Expr *weights,
               WordAxis along) {
    Ctx *ctx = graph->ctx;
    Runs runs = {.index = NULL};
    Exprs axes = open_axes(ctx, node), columns = indices_in(ctx, &axes, weights);
    if (weights->op != OP_LOAD || columns.count != 1 || along.index->range.hi / WORD > UINT16_MAX)
        return runs;
    Expr *column = columns.items[0];
    int64_t lanes = lanes_of_whole_vector(target, TYPE_I32);
    Matcher matcher = {
        .matrix = {.length = along.index->range.hi + 1, .columns = column->range.hi + 1}};
    Matrix *matrix = &matcher.matrix;
    matrix->width = matrix->columns % (2 * lanes) ? lanes : 2 * lanes;
    matcher.words = (matrix->length + WORD - 1) / WORD;
    matcher.most_runs = (int64_t)(MOST_RUNS_PER_WORD * (double)matcher.words);
    if (matcher.most_runs < 2 || matrix->columns % matrix->width || matrix->width > MOST_COLUMNS ||
        !locate_matrix(graph, weights, along.index, column, matrix))
        return runs;
    int64_t count = match_panels(ctx, &matcher);
    if (count <= matcher.most_runs) {
        runs.index = new_index(ctx, "run", integer(ctx, count));
        for (int nth = 0; nth < WORDS_IN_RUN; nth++)
            add_tables(graph, &matcher, column, nth, &runs);
    }
    release_data(ctx, matcher.runs);
    return runs;
}
