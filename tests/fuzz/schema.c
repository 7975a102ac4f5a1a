// A user's schema file. Its bodies and its claims run on its own examples.
#include "frontend/schemas/claims.h"
#include "ir/check.h"
#include "tests/fuzz/support/harness.h"

static void try_example(Ctx *ctx, Schemas *schemas, const Example *example) {
    ExpandOptions options = {.can_reserve = true};
    FOR_EACH (Array, array, example->inputs) {
        InputSetting setting = {.name = example->model->graph->inputs.items[array_at]->name,
                                .array = *array};
        PUSH(ctx, options.inputs, COPY_ARRAY(ctx, InputSetting, &setting, 1));
    }
    check_graph(expand_model(ctx, schemas, example->model, &options), "expansion");
}

static void try_claim(Ctx *ctx, Schemas *schemas, const Claim *claim) {
    for (int i = 0; claim->kind != CLAIM_UNLIKE && i < claim->example_count; i++) {
        const Example *example = read_claim_example(schemas, claim, claim->first_example + i);
        if (example)
            try_example(ctx, schemas, example);
    }
}

void try_input(Ctx *ctx, Bytes input) {
    Schemas *schemas = create_schemas(ctx);
    add_schema_text(schemas, "ops.yaml", (const char *)input.data, input.size);
    Names ops = list_user_ops(schemas);
    FOR_EACH (const char, op, ops) {
        print_op_page(&(Text){.ctx = ctx}, schemas, op);
        for (int i = 0; i < count_examples(schemas, op); i++) {
            const Example *example = read_example(schemas, op, i);
            if (!example->error)
                try_example(ctx, schemas, example);
        }
        Claims claims = list_claims(schemas, op);
        FOR_EACH (Claim, claim, claims)
            try_claim(ctx, schemas, claim);
    }
}
