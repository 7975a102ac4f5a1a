// `fusec ops --check-claims`: tests the `like`, `gradient` and `inplace` of schemas.
#include "frontend/schemas/claims.h"
#include "driver/cli/cli.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DRAWS = 8 }; // of other inputs, for each example

typedef struct {
    CommandLine *arguments;
    Tolerance tolerance;
    const Claim *claim;
    int number; // of the example
} ClaimCheck;

// An example's own model, or the one that tests the claim on it.
typedef struct {
    const ClaimCheck *check;
    bool tests_claim;
    fusec_model *model;
    Arrays inputs;
    Results results;
} Trial;

static Model *read_trial(Ctx *ctx, Schemas *schemas, const void *origin) {
    (void)ctx;
    const Trial *trial = origin;
    const ClaimCheck *check = trial->check;
    return trial->tests_claim ? read_claim_example(schemas, check->claim, check->number)->model
                              : read_example(schemas, check->claim->op, check->number)->model;
}

static void load_trial(Ctx *ctx, fusec_model *model, void *argument) {
    Trial *trial = argument;
    Source *source = &model->shared->source;
    source->model = read_trial(ctx, load_schemas(ctx, &source->settings), trial);
    source->read_again = read_trial;
    source->origin = trial;
    source->settings.has_seed = true;
}

static Trial *begin_trial(Ctx *ctx, const ClaimCheck *check, bool tests_claim) {
    Trial *trial = NEW(ctx, Trial);
    *trial = (Trial){check, tests_claim, .model = create_model(ctx, check->arguments)};
    require_ok(ctx, trial->model, load_with(trial->model, load_trial, trial));
    avoid_cache(ctx, trial->model, check->arguments);
    return trial;
}

static const char *input_name(const Trial *trial, int index) {
    return trial->model->shared->source.model->graph->inputs.items[index]->name;
}

static void run_trial(Ctx *ctx, void *argument) {
    Trial *trial = argument;
    Tensors tensors = {0};
    FOR_EACH (Array, input, trial->inputs)
        add_tensor(ctx, &tensors, input_name(trial, input_at), input);
    trial->results = run_once(ctx, trial->model, &tensors);
}

static Results run_on(Ctx *ctx, Trial *trial, Arrays inputs) {
    trial->inputs = inputs;
    run_trial(ctx, trial);
    return trial->results;
}

static bool can_vary(const Array *array) {
    return array->type == TYPE_F32 || array->type == TYPE_F64;
}

static void set_number(const Array *array, int64_t index, double number) {
    write_element(array->type, (void *)array->data, index, (Scalar){.f = number});
}

// A copy in which each float x has moved by up to `reach` times 1 + |x|.
static Arrays draw_near(Ctx *ctx, Arrays inputs, double reach, uint64_t *state) {
    Arrays drawn = {0};
    FOR_EACH (Array, input, inputs) {
        Array *copy = can_vary(input) ? copy_array(ctx, input) : input;
        for (int64_t i = 0; can_vary(input) && i < array_count(input); i++) {
            double x = number_at(input, i), share = (double)next_random(state) * 0x1p-31 - 1;
            set_number(copy, i, isfinite(x) ? x + reach * share * (1 + fabs(x)) : x);
        }
        PUSH(ctx, drawn, copy);
    }
    return drawn;
}

static double largest_finite(const Array *array) {
    double largest = 0;
    for (int64_t i = 0; can_vary(array) && i < array_count(array); i++)
        if (isfinite(number_at(array, i)))
            largest = fmax(largest, fabs(number_at(array, i)));
    return largest;
}

static bool check_likeness(Ctx *ctx, const ClaimCheck *check, const Example *example) {
    Trial *own = begin_trial(ctx, check, false), *counterpart = begin_trial(ctx, check, true);
    uint64_t state = 1;
    run_on(ctx, own, example->inputs);
    for (int draw = 0; draw <= DRAWS; draw++) {
        own->inputs = draw_near(ctx, example->inputs, 2.0 * draw / DRAWS, &state);
        if (!protect(ctx, run_trial, own)) // the op does not take these inputs
            continue;
        Results others = run_on(ctx, counterpart, own->inputs);
        if (others.count > own->results.count)
            fail(ctx, "the counterpart has %d outputs, and the op %d", others.count,
                 own->results.count);
        FOR_EACH (Result, other, others) {
            Tolerance tolerance = check->tolerance; // a drawn sum may nearly cancel
            tolerance.absolute += draw ? 8 * FLT_EPSILON * (1 + largest_finite(other->array)) : 0;
            enter_place(ctx, format_string(ctx, "output %d%s", other_at,
                                           draw ? ", with other floats as inputs" : ""));
            require_close(ctx, own->results.items[other_at]->array, other->array, tolerance);
            leave_place(ctx);
        }
    }
    return true;
}

// The sum of the result's elements, each times its gradient, and a bound on its rounding error.
typedef struct {
    double value, error;
    bool has_gaps; // elements that are not finite, which it leaves out
} Loss;

static Loss loss_of(Results results) {
    const Array *result = results.items[0]->array, *weights = results.items[1]->array;
    double epsilon = result->type == TYPE_F32 ? FLT_EPSILON : DBL_EPSILON;
    Loss loss = {0};
    for (int64_t i = 0; i < array_count(result); i++) {
        double term = number_at(result, i) * number_at(weights, i);
        loss.has_gaps |= !isfinite(term);
        loss.value += isfinite(term) ? term : 0;
        loss.error += isfinite(term) ? 4 * epsilon * fabs(term) : 0;
    }
    return loss;
}

// The gradient must lie between the slopes on the two sides, which holds at a kink too.
static void check_slope(Ctx *ctx, Trial *trial, const Array *input, int64_t index, Loss here,
                        double claimed) {
    double x = number_at(input, index), slopes[2], error = 0;
    double step = (input->type == TYPE_F32 ? 0x1p-8 : 0x1p-20) * (1 + fabs(x));
    for (int side = 0; side < 2; side++) {
        set_number(input, index, side ? x + step : x - step);
        Loss there = loss_of(run_on(ctx, trial, trial->inputs));
        slopes[side] = (there.value - here.value) / (number_at(input, index) - x);
        error = fmax(error, (there.error + here.error) / step);
    }
    set_number(input, index, x);
    Tolerance tolerance = trial->check->tolerance;
    error += tolerance.absolute + tolerance.relative * fabs(slopes[0] + slopes[1]) / 2;
    if (!(claimed >= fmin(slopes[0], slopes[1]) - error &&
          claimed <= fmax(slopes[0], slopes[1]) + error))
        fail(ctx, "the gradient of number %" PRId64 " is %g, but finite differences give %g", index,
             claimed, (slopes[0] + slopes[1]) / 2);
}

static bool check_gradient(Ctx *ctx, const ClaimCheck *check, const Example *example) {
    Trial *trial = begin_trial(ctx, check, true);
    uint64_t state = 1;
    trial->inputs = draw_near(ctx, example->inputs, 0.125, &state); // away from 0 and 1
    if (!protect(ctx, run_trial, trial))                            // the op does not take those
        run_on(ctx, trial, draw_near(ctx, example->inputs, 0, &state));
    Results first = trial->results;
    bool is_absent = check->claim->kind == CLAIM_NO_GRADIENT, has_tested = false;
    if (!can_vary(first.items[0]->array))
        return is_absent && !is_float_type(first.items[0]->array->type);
    Loss here = loss_of(first);
    int next = 2;
    bool has_floats = false;
    FOR_EACH (Array, input, trial->inputs) {
        if (!is_float_type(input->type))
            continue;
        has_floats = true;
        enter_place(ctx, format_string(ctx, "input %d", input_at));
        if (!is_absent && next == first.count)
            fail(ctx, "no gradient is given for it");
        const Array *gradient = is_absent ? NULL : first.items[next++]->array;
        if (gradient && strcmp(describe_array(ctx, gradient), describe_array(ctx, input)) != 0)
            fail(ctx, "it is %s, but its gradient is %s", describe_array(ctx, input),
                 describe_array(ctx, gradient));
        for (int64_t i = 0; can_vary(input) && i < array_count(input); i++) {
            double claimed = gradient ? number_at(gradient, i) : 0;
            if (!isfinite(number_at(input, i)) || (here.has_gaps && !isfinite(claimed)))
                continue; // outside the op's domain
            check_slope(ctx, trial, input, i, here, claimed);
            has_tested = true;
        }
        leave_place(ctx);
    }
    return has_tested || (is_absent && !has_floats);
}

static const Buffer *temporary_called(const Program *program, const char *name) {
    FOR_EACH (Buffer, buffer, program->temporaries)
        if (buffer->name && strcmp(buffer->name, name) == 0)
            return buffer;
    return NULL;
}

// Asks the compiler's own plan of the workspace.
static bool check_pair(Ctx *ctx, const ClaimCheck *check, const Example *example) {
    Trial *trial = begin_trial(ctx, check, true);
    Job *job = begin_job(ctx, &trial->model->shared->source);
    FOR_EACH (Array, input, example->inputs) {
        InputSetting setting = {.name = input_name(trial, input_at), .array = *input};
        PUSH(ctx, job->options.inputs, COPY_ARRAY(ctx, InputSetting, &setting, 1));
    }
    advance_job(job, STAGE_LOOPS);
    const Buffer *input = temporary_called(job->program, PAIR_INPUT);
    const Buffer *result = temporary_called(job->program, PAIR_RESULT);
    if (!input || !result) // one was folded
        return false;
    FOR_EACH (Buffer, other, job->program->temporaries)
        if (other->offset != input->offset && other->count >= input->count &&
            (other->type == input->type || is_float_type(other->type)))
            fail(ctx, "the result needs a second buffer, of %" PRId64 " %s", other->count,
                 type_name(other->type));
    return true;
}

static const struct {
    bool (*check)(Ctx *, const ClaimCheck *, const Example *); // false if it could test nothing
    const char *wanted;
} checks[] = {
    [CLAIM_LIKE] = {check_likeness, "for which the claim gives a result"},
    [CLAIM_GRADIENT] = {check_gradient, "with an input and a result of f32 or f64"},
    [CLAIM_NO_GRADIENT] = {check_gradient, "whose floats, if it has any, are f32 or f64"},
    [CLAIM_IN_PLACE] = {check_pair, "in which the two have one type and one size, above 1"},
};

static void check_claim(Ctx *ctx, void *argument) {
    ClaimCheck *check = argument;
    const Claim *claim = check->claim;
    const Settings *settings = &create_model(ctx, check->arguments)->shared->source.settings;
    Schemas *schemas = load_schemas(ctx, settings);
    enter_place(ctx, claim->place);
    if (claim->kind == CLAIM_UNLIKE) {
        const char *namesake = find_onnx_namesake(schemas, claim->op);
        if (namesake)
            fail(ctx, "it claims no counterpart, but there is %s", namesake);
        return;
    }
    bool is_tested = false;
    for (int i = 0; i < claim->example_count; i++) {
        check->number = claim->first_example + i;
        enter_place(ctx, format_string(ctx, "example %d", check->number + 1));
        const Example *example = read_claim_example(schemas, claim, check->number);
        is_tested |= example && checks[claim->kind].check(ctx, check, example);
        leave_place(ctx);
    }
    if (!is_tested)
        fail(ctx, "no example tests this claim; add a call of the op %s",
             checks[claim->kind].wanted);
}

int check_claims(Ctx *ctx, CommandLine *arguments, Schemas *schemas, Names ops) {
    ClaimCheck check = {.arguments = arguments, .tolerance = read_tolerance(ctx, arguments)};
    Tally tally = {0};
    FOR_EACH (const char, op, ops) {
        Claims claims = list_claims(schemas, op);
        FOR_EACH (Claim, claim, claims) {
            check.claim = claim;
            run_case(&tally, claim->label, check_claim, &check);
        }
    }
    return report_tally(tally);
}
