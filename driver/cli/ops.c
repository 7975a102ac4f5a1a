// `fusec ops`: lists ops, shows the page of one, or checks their examples or claims.
#include "driver/cli/cli.h"

#include <string.h>

typedef struct {
    CommandLine *arguments;
    Tolerance tolerance;
    const char *op;
    int number;
    const Example *example;
    fusec_model *model;
    Results results;
} Check;

static Model *read_example_again(Ctx *ctx, Schemas *schemas, const void *origin) {
    (void)ctx;
    const Check *check = origin;
    return read_example(schemas, check->op, check->number)->model;
}

static void load_example(Ctx *ctx, fusec_model *model, void *argument) {
    Check *check = argument;
    Source *source = &model->shared->source;
    check->example = read_example(load_schemas(ctx, &source->settings), check->op, check->number);
    source->model = check->example->model;
    source->read_again = read_example_again;
    source->origin = check;
    source->settings.has_seed = true; // an example gives the same numbers every time
}

static void run_example(Ctx *ctx, void *argument) {
    Check *check = argument;
    const Example *example = check->example;
    Tensors inputs = {0};
    for (int i = 0; i < example->inputs.count; i++)
        add_tensor(ctx, &inputs, example->model->graph->inputs.items[i]->name,
                   example->inputs.items[i]);
    bool is_constant = flag_value(check->arguments, "constant", NULL);
    for (; is_constant && inputs.count; inputs.count--)
        require_ok(ctx, check->model, fusec_bind(check->model, &inputs.items[inputs.count - 1]));
    check->results = run_once(ctx, check->model, &inputs);
}

static void check_example(Ctx *ctx, void *argument) {
    Check *check = argument;
    check->model = create_model(ctx, check->arguments);
    require_ok(ctx, check->model, load_with(check->model, load_example, check));
    const Example *example = check->example;
    bool has_run = protect(ctx, run_example, check);
    if (!has_run && !example->error)
        fail_again(ctx);
    enter_place(ctx, example->place);
    if (example->error) {
        if (has_run || !strstr(ctx->message, example->error))
            fail(ctx, "expected the error '%s', but %s", example->error,
                 has_run ? "it ran" : ctx->message);
        return;
    }
    if (check->results.count != example->outputs.count)
        fail(ctx, "there are %d outputs, expected %d", check->results.count,
             example->outputs.count);
    for (int i = 0; i < example->outputs.count; i++) {
        enter_place(ctx, format_string(ctx, "output %d", i));
        require_close(ctx, check->results.items[i]->array, example->outputs.items[i],
                      check->tolerance);
        leave_place(ctx);
    }
}

static int check_ops(Ctx *ctx, CommandLine *arguments, Schemas *schemas, Names ops) {
    Check check = {.arguments = arguments, .tolerance = read_tolerance(ctx, arguments)};
    Tally tally = {0};
    FOR_EACH (const char, op, ops) {
        check.op = op;
        int count = count_examples(schemas, op);
        for (check.number = 0; check.number < count; check.number++)
            run_case(&tally, format_string(ctx, "%s#%d", op, check.number + 1), check_example,
                     &check);
    }
    return report_tally(tally);
}

// A dialect may have dots in its name too, as com.microsoft does.
static bool names_an_op(Ctx *ctx, Schemas *schemas, const char *name) {
    if (!name || !strchr(name, '.'))
        return false;
    Names all = list_ops(schemas, NULL);
    FOR_EACH (const char, op, all)
        if (strcmp(copy_string(ctx, op, (size_t)(strrchr(op, '.') - op)), name) == 0)
            return false;
    return true;
}

int ops_command(Ctx *ctx, CommandLine *arguments) {
    const Settings *settings = &create_model(ctx, arguments)->shared->source.settings;
    Schemas *schemas = load_schemas(ctx, settings);
    const char *name = arguments->operands.count ? arguments->operands.items[0] : NULL;
    bool is_op = names_an_op(ctx, schemas, name);
    bool only_users = !name && settings->schemas.count;
    int status = 0;
    bool has_examples = flag_value(arguments, "check", NULL);
    if (has_examples)
        status = check_ops(ctx, arguments, schemas,
                           is_op        ? arguments->operands
                           : only_users ? list_user_ops(schemas)
                                        : list_ops(schemas, name));
    if (flag_value(arguments, "check-claims", NULL))
        return status |
               check_claims(ctx, arguments, schemas,
                            is_op ? arguments->operands : list_all_ops(schemas, name, only_users));
    if (has_examples)
        return status;
    Text text = {.ctx = ctx};
    Names ops = is_op ? (Names){0} : list_ops(schemas, name);
    if (is_op)
        print_op_page(&text, schemas, name);
    FOR_EACH (const char, op, ops)
        print(&text, "%s\n", op);
    fputs(text_string(&text), stdout);
    return 0;
}
