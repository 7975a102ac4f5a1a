// An op's examples, as small models.
#include "frontend/schemas/examples.h"

#include "frontend/strings/strings.h"
#include "passes/graph/fold.h"

int count_examples(Schemas *schemas, const char *name) {
    SchemaList entries = supported_entries(schemas, name);
    int count = 0;
    FOR_EACH (Schema, schema, entries)
        count += schema->examples.count;
    return count;
}

static bool is_last_line(const Token *token) {
    while (token->kind != TOKEN_NEWLINE && token->kind != TOKEN_END && !is_token(token, "->"))
        token++;
    return token->kind != TOKEN_NEWLINE;
}

static Array *constant_array(Interpreter *in, Value value) {
    value = as_tensor(in, value, TYPE_NONE);
    int64_t shape[MAX_RANK];
    for (int axis = 0; axis < rank_of(value); axis++)
        shape[axis] = constant_integer(in, untyped(value.node->shape[axis]));
    Array *array = new_array(in->ctx, value.type, rank_of(value), shape);
    if (value.type == TYPE_STRING)
        value = block_of_strings(in, value);
    array->data = most_elements(value.node) ? constant_data(in->graph, value.node) : array;
    if (!array->data)
        reject(in, "the tensors of an example must be constants");
    return array;
}

static Syntax *new_name(Ctx *ctx, Position position, const char *stem, int number) {
    Syntax name = {SYNTAX_NAME, .position = position,
                   .text = sequence_item_name(ctx, stem, number)};
    return COPY_ARRAY(ctx, Syntax, &name, 1);
}

void name_example_results(const ParsedExample *parsed, int count) {
    Ctx *ctx = parsed->in->ctx;
    Syntax *assignment = parsed->assignment;
    ModelGraph *graph = parsed->example->model->graph;
    assignment->targets.count = graph->outputs.count = 0;
    for (int i = 0; i < count; i++) {
        PUSH(ctx, assignment->targets, new_name(ctx, assignment->position, "output", i));
        PUSH(ctx, graph->outputs, assignment->targets.items[i]->text);
    }
}

// Replaces each tensor that `call` is given by position with an input of the model.
static void take_inputs(Interpreter *in, Syntax *call, Example *example) {
    for (int i = 0; call->kind == SYNTAX_CALL && i < call->items.count; i++) {
        Syntax **item = &call->items.items[i];
        Value value = (*item)->kind == SYNTAX_KEYWORD ? none_value() : value_of(in, *item);
        if (value.kind != VALUE_TENSOR && (value.kind != VALUE_SCALAR || value.is_untyped))
            continue;
        in->position = (*item)->position;
        Array *array = constant_array(in, value);
        *item = new_name(in->ctx, in->position, "input", example->inputs.count);
        ModelInput *input = NEW(in->ctx, ModelInput);
        *input = (ModelInput){.name = (*item)->text, .type = array->type, .rank = array->rank};
        input->shape = NEW_ARRAY(in->ctx, ModelDim, array->rank);
        for (int axis = 0; axis < array->rank; axis++)
            input->shape[axis].size = array->shape[axis];
        bind_name(in, in->scope, input->name, as_tensor(in, value, TYPE_NONE));
        PUSH(in->ctx, example->model->graph->inputs, input);
        PUSH(in->ctx, example->inputs, array);
    }
}

// Returns the number of results.
static int read_expected(Interpreter *in, Parser *parser, Example *example) {
    if (accept_token(parser, "error")) {
        example->error = parser->token->text;
        if (!accept_kind(parser, TOKEN_STRING))
            fail_expecting(parser, "a part of the message, in quotes");
        return 1;
    }
    Syntaxes results = parse_expressions(parser);
    FOR_EACH (Syntax, result, results) {
        Value value = value_of(in, result);
        in->position = result->position;
        if (value.kind == VALUE_SEQUENCE)
            for (int i = 0; i < value.count; i++)
                PUSH(in->ctx, example->outputs, constant_array(in, value.items[i]));
        else if (value.kind != VALUE_NONE)
            PUSH(in->ctx, example->outputs, constant_array(in, value));
    }
    return results.count;
}

ParsedExample parse_example(Schemas *schemas, Schema *schema, const SourceExcerpt *source) {
    Ctx *ctx = schemas_context(schemas);
    Script *script = NEW(ctx, Script);
    *script = (Script){.source = source, .graph_text = source->chars, .subject = schema};
    Model *model = NEW(ctx, Model);
    *model = (Model){.path = source->path, .graph = NEW(ctx, ModelGraph), .script = script};
    model->graph->name = "example";
    Example *example = NEW(ctx, Example);
    *example = (Example){.place = format_string(ctx, "%s:%d", source->path, source->first_line),
                         .text = source->chars,
                         .model = model};

    Parser parser = {.ctx = ctx, .token = read_tokens(ctx, source)};
    while (!is_last_line(parser.token))
        parse_line(&parser, &script->statements);
    Syntax *assignment = new_syntax(&parser, SYNTAX_ASSIGN);
    PUSH(ctx, assignment->items, parse_expression(&parser));
    expect_token(&parser, "->");

    Interpreter *in = new_interpreter(ctx, schemas, model, NEW(ctx, ExpandOptions));
    Budget outer = begin_budget(in, 0);
    bind_name(in, in->scope, schema->name, op_value(in, schema));
    run_statements(in, &script->statements);
    take_inputs(in, assignment->items.items[0], example);
    int count = read_expected(in, &parser, example);
    end_budget(in, outer);
    if (!accept_kind(&parser, TOKEN_NEWLINE) || parser.token->kind != TOKEN_END)
        fail_expecting(&parser, "the end of the example");
    PUSH(ctx, script->statements, assignment);
    ParsedExample parsed = {example, assignment, in};
    name_example_results(&parsed, count);
    return parsed;
}

Example *read_example(Schemas *schemas, const char *name, int number) {
    SchemaList entries = supported_entries(schemas, name);
    FOR_EACH (Schema, schema, entries) {
        if (number >= 0 && number < schema->examples.count)
            return parse_example(schemas, schema, schema->examples.items[number]).example;
        number -= schema->examples.count;
    }
    fail(schemas_context(schemas), "%s has no such example", name);
}
