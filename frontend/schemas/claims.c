// The model of a claim is an example in which a proxy takes the op's place. That has the op's
// parameters, and a body that is written here around the claim's own code.
#include "frontend/schemas/claims.h"

#include "frontend/schemas/examples.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_none(const SourceExcerpt *claim) {
    return strcmp(claim->chars, "none") == 0;
}

static void add_claim(Ctx *ctx, Claims *claims, Claim claim, const SourceExcerpt *source,
                      const char *key) {
    claim.label = format_string(ctx, "%s %s", claim.label, key);
    claim.place = format_string(ctx, "%s:%d", source->path, source->first_line);
    PUSH(ctx, *claims, COPY_ARRAY(ctx, Claim, &claim, 1));
}

static int version_of(const Schema *schema) {
    return schema->since ? schema->since : schema->until;
}

Claims list_claims(Schemas *schemas, const char *op) {
    Ctx *ctx = schemas_context(schemas);
    SchemaList entries = find_entries(schemas, op);
    if (!entries.count)
        supported_entries(schemas, op);
    Claims claims = {0};
    Claim claim = {.op = op};
    FOR_EACH (Schema, schema, entries) {
        claim.label = entries.count > 1 ? format_string(ctx, "%s@%d", op, version_of(schema)) : op;
        claim.entry = schema_at;
        claim.first_example += claim.example_count;
        claim.example_count = schema->examples.count;
        if (schema->like) {
            claim.kind = is_none(schema->like) ? CLAIM_UNLIKE : CLAIM_LIKE;
            add_claim(ctx, &claims, claim, schema->like, "like");
        }
        if (schema->gradient) {
            claim.kind = is_none(schema->gradient) ? CLAIM_NO_GRADIENT : CLAIM_GRADIENT;
            add_claim(ctx, &claims, claim, schema->gradient, "gradient");
        }
        claim.kind = CLAIM_IN_PLACE;
        FOR_EACH (SourceExcerpt, pair, schema->pairs) {
            claim.pair = pair_at;
            add_claim(ctx, &claims, claim, pair, format_string(ctx, "inplace (%s)", pair->chars));
        }
    }
    return claims;
}

static const char *letters_of(Ctx *ctx, const char *op) {
    Text text = {.ctx = ctx};
    for (const char *at = strrchr(op, '.') + 1; *at; at++)
        if (*at != '_')
            print(&text, "%c", tolower((unsigned char)*at));
    return text_string(&text);
}

const char *find_onnx_namesake(Schemas *schemas, const char *op) {
    Ctx *ctx = schemas_context(schemas);
    const char *letters = letters_of(ctx, op);
    Names others = list_ops(schemas, "onnx");
    FOR_EACH (const char, other, others)
        if (strcmp(other, op) != 0 && strcmp(letters_of(ctx, other), letters) == 0)
            return other;
    return NULL;
}

static const Parameter *parameter_called(const Schema *schema, const char *name) {
    FOR_EACH (Parameter, parameter, schema->signature->parameters)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    return NULL;
}

// A call that hands on the inputs of `caller` in order, after `first`, and by name those of its
// attributes that `callee` has.
static const char *write_call(Ctx *ctx, const Schema *caller, Schema *callee, const char *first) {
    prepare_schema(ctx, callee);
    Text text = {.ctx = ctx};
    print(&text, "`%s`.`%s`", callee->dialect, callee->name);
    if (version_of(callee))
        print(&text, "@%d", version_of(callee));
    print(&text, "(%s", first);
    size_t start = text.length - strlen(first);
    FOR_EACH (Parameter, parameter, caller->signature->parameters) {
        const char *name = parameter->name, *comma = text.length > start ? ", " : "";
        if (parameter_at < caller->signature->input_count && callee != caller)
            print(&text, "%s`%s`", comma, name);
        else if (parameter_called(callee, name))
            print(&text, "%s`%s`=`%s`", comma, name, name);
    }
    print(&text, ")");
    return text_string(&text);
}

static Syntaxes parse_near(Ctx *ctx, const SourceExcerpt *claim, const char *chars) {
    SourceExcerpt source = {claim->path, claim->first_line, chars};
    return parse_body(ctx, COPY_ARRAY(ctx, SourceExcerpt, &source, 1));
}

static bool is_op_name(const char *chars) {
    while (isalnum((unsigned char)*chars) || *chars == '_' || *chars == '.')
        chars++;
    return !*chars;
}

static bool has_return(Ctx *ctx, const SourceExcerpt *claim) {
    const Token *token = read_tokens(ctx, claim);
    while (token->kind != TOKEN_END && !is_token(token, "return"))
        token++;
    return token->kind != TOKEN_END;
}

// A claim is a body, an expression, or the name of an op, by default one of `dialect`.
static Syntaxes parse_claim(Schemas *schemas, const Schema *schema, const SourceExcerpt *claim,
                            const char *dialect, const char *first_argument) {
    Ctx *ctx = schemas_context(schemas);
    const char *code = claim->chars;
    if (is_op_name(code)) {
        const char *name = strchr(code, '.') ? code : format_string(ctx, "%s.%s", dialect, code);
        Schema *newest = supported_entries(schemas, name).items[0];
        newest = find_schema(schemas, newest->dialect, newest->name, 0);
        if (!newest || strcmp(name, schema->full_name) == 0)
            fail(ctx, "it must name another op, which has a newest version");
        code = write_call(ctx, schema, newest, first_argument);
    } else if (has_return(ctx, claim)) {
        return parse_body(ctx, claim);
    }
    return parse_near(ctx, claim, format_string(ctx, "return %s", code));
}

// "r0, r1", for the stem r.
static const char *write_names(Ctx *ctx, const char *stem, int count) {
    Text text = {.ctx = ctx};
    for (int i = 0; i < count; i++)
        print(&text, "%s%s%d", i ? ", " : "", stem, i);
    return text_string(&text);
}

// Puts a proxy with this body in the op's place, and returns its results on the example.
static Value try_proxy(const ParsedExample *parsed, Syntaxes body, int output_count) {
    Interpreter *in = parsed->in;
    Script *script = parsed->example->model->script;
    Schema *schema = COPY_ARRAY(in->ctx, Schema, script->subject, 1);
    schema->signature = COPY_ARRAY(in->ctx, OpSignature, schema->signature, 1);
    Parameter any = {.kind = PARAMETER_ANY, .variable = -1};
    schema->signature->results = (OpParameters){0};
    for (int i = 0; i < output_count; i++)
        PUSH(in->ctx, schema->signature->results, COPY_ARRAY(in->ctx, Parameter, &any, 1));
    schema->is_elementwise = false;
    schema->body = body;
    script->subject = schema;
    bind_name(in, in->scope, schema->name, op_value(in, schema));
    Budget outer = begin_budget(in, 0);
    Value results = results_of(in, parsed->assignment->items.items[0], output_count);
    end_budget(in, outer);
    return spread_results(in, results);
}

static bool test_likeness(Schemas *schemas, const Schema *schema, const ParsedExample *parsed) {
    int count = parsed->assignment->targets.count;
    Value results =
        try_proxy(parsed, parse_claim(schemas, schema, schema->like, "onnx", ""), count);
    name_example_results(parsed, results.count < count ? results.count : count);
    return results.count && results.items[0].kind != VALUE_NONE;
}

static bool test_gradient(Schemas *schemas, Schema *schema, const ParsedExample *parsed) {
    Ctx *ctx = parsed->in->ctx;
    const SourceExcerpt *claim = schema->gradient;
    int count = 0;
    FOR_EACH (Array, input, parsed->example->inputs)
        count += is_float_type(input->type) && !is_none(claim);
    Text text = {.ctx = ctx};
    print(&text,
          "Result = %s\n"
          "dResult[i in Result.shape] = f64((ravel(i, Result.shape) * 7 + 3) %% 11 - 5.5) / 4\n"
          "if Result.type.is_float: dResult = Result.type(dResult)\n",
          write_call(ctx, schema, schema, ""));
    const char *gradients = write_names(ctx, "gradient_", count);
    if (count)
        print(&text, "%s = claimed()  # one for each float input\nreturn Result, dResult, %s\n",
              gradients, gradients);
    else if (is_none(claim))
        print(&text, "return Result, dResult\n");
    else
        return false;
    Syntaxes body = {0}, rest = parse_near(ctx, claim, text_string(&text));
    Syntax definition = {SYNTAX_FUNCTION, .position = rest.items[0]->position, .text = "claimed"};
    if (count) {
        definition.body = parse_claim(schemas, schema, claim, schema->dialect, "dResult");
        PUSH(ctx, body, COPY_ARRAY(ctx, Syntax, &definition, 1));
    }
    FOR_EACH (Syntax, statement, rest)
        PUSH(ctx, body, statement);
    try_proxy(parsed, body, 2 + count);
    name_example_results(parsed, 2 + count);
    return true;
}

// Results have no names: one of several is "result 1", and any word means the only one.
static int result_of_pair(Ctx *ctx, const Schema *schema, const char *word) {
    const OpParameters *results = &schema->signature->results;
    bool is_variadic = results->items[results->count - 1]->is_variadic;
    if (strncmp(word, "result ", strlen("result ")) != 0 && results->count == 1 && !is_variadic)
        return 0;
    for (int i = 0; i < (is_variadic ? MAX_RANK : results->count); i++)
        if (strcmp(word, format_string(ctx, "result %d", i)) == 0)
            return i;
    fail(ctx, "'%s' is not a result of the op; they are 'result 0', 'result 1' and so on", word);
}

// The pair lies in buffers, and the model gives one element of the second, so that it is no output.
static bool test_pair(Schema *schema, const SourceExcerpt *pair, const ParsedExample *parsed) {
    Ctx *ctx = parsed->in->ctx;
    const char *between = strstr(pair->chars, " and ");
    const char *name =
        between ? copy_string(ctx, pair->chars, (size_t)(between - pair->chars)) : "";
    const Parameter *input = parameter_called(schema, name);
    if (!between || !input || input->kind != PARAMETER_TENSOR)
        fail(ctx, "expected pairs such as [[X, the result]], where X is a tensor of the signature");
    int result = result_of_pair(ctx, schema, between + strlen(" and "));
    int count = parsed->assignment->targets.count;
    const char *tensor = format_string(ctx, "`%s`%s", name, input->is_variadic ? "[0]" : "");
    const char *code = format_string(
        ctx,
        "def stored(X): return none if X == none else buffer(X.type, X.shape, X)\n"
        "%s = stored(%s)\n%s = %s\nreturn %s, stored(result_%d)\n",
        tensor, tensor, write_names(ctx, "result_", count > result ? count : result + 1),
        write_call(ctx, schema, schema, ""), tensor, result);
    const Value *both = try_proxy(parsed, parse_near(ctx, pair, code), 2).items;
    name_example_results(parsed, 2);
    Model *model = parsed->example->model;
    const char *probe = "probe = " PAIR_RESULT "[zeros(" PAIR_RESULT ".rank)]";
    PUSH(ctx, model->script->statements, parse_near(ctx, pair, probe).items[0]);
    model->graph->outputs.count = 0;
    PUSH(ctx, model->graph->outputs, "probe");
    if (both[0].kind != VALUE_TENSOR || both[1].kind != VALUE_TENSOR)
        return false;
    int64_t size = most_elements(both[0].node);
    return both[0].type == both[1].type && size > 1 && size == most_elements(both[1].node);
}

Example *read_claim_example(Schemas *schemas, const Claim *claim, int number) {
    Schema *schema = supported_entries(schemas, claim->op).items[claim->entry];
    ParsedExample parsed =
        parse_example(schemas, schema, schema->examples.items[number - claim->first_example]);
    const Syntax *call = parsed.assignment->items.items[0];
    if (parsed.example->error || call->kind != SYNTAX_CALL || call->left->kind != SYNTAX_NAME ||
        strcmp(call->left->text, schema->name) != 0)
        return NULL;
    bool applies = claim->kind == CLAIM_LIKE ? test_likeness(schemas, schema, &parsed)
                   : claim->kind == CLAIM_IN_PLACE
                       ? test_pair(schema, schema->pairs.items[claim->pair], &parsed)
                       : test_gradient(schemas, schema, &parsed);
    return applies ? parsed.example : NULL;
}
