// Parses an op's signature, and gives its type variables their sets of types.
#include "frontend/schemas/schema.h"

#include <string.h>

#define TYPES_FROM(first, last) ((TypeSet)((2U << (last)) - (1U << (first))))
#define FLOAT_TYPES TYPES_FROM(TYPE_F32, TYPE_BF16)
#define INTEGER_TYPES TYPES_FROM(TYPE_I8, TYPE_U64)
#define ALL_TYPES TYPES_FROM(TYPE_BOOL, TYPE_COUNT - 1)

TypeSet find_type_set(const char *name) {
    static const struct {
        const char *name;
        TypeSet types;
    } groups[] = {
        {"float", FLOAT_TYPES},
        {"signed", TYPES_FROM(TYPE_I8, TYPE_I64)},
        {"unsigned", TYPES_FROM(TYPE_U8, TYPE_U64)},
        {"integer", INTEGER_TYPES},
        {"number", FLOAT_TYPES | INTEGER_TYPES},
        {"complex", TYPES_FROM(TYPE_C64, TYPE_C128)},
        {"narrow", TYPES_FROM(TYPE_F8E4M3FN, TYPE_U2) | TYPES_FROM(TYPE_F6E2M3, TYPE_F6E3M2)},
        {"any", ALL_TYPES},
    };
    for (int i = 0; i < COUNT(groups); i++)
        if (strcmp(groups[i].name, name) == 0)
            return groups[i].types;
    return find_type(name) == TYPE_NONE ? 0 : 1U << find_type(name);
}

static TypeSet allowed_types(const Schema *schema, const char *variable) {
    FOR_EACH (TypeConstraint, constraint, schema->constraints) {
        if (strcmp(constraint->name, variable) != 0)
            continue;
        TypeSet allowed = 0;
        FOR_EACH (const char, member, constraint->members)
            allowed |= find_type_set(member);
        return allowed;
    }
    return strcmp(variable, "Index") == 0 ? INTEGER_TYPES : ALL_TYPES;
}

static int number_variable(Ctx *ctx, const Schema *schema, OpSignature *signature,
                           const char *name) {
    for (int i = 0; i < signature->variables.count; i++)
        if (strcmp(signature->variables.items[i]->name, name) == 0)
            return i;
    TypeVariable *variable = NEW(ctx, TypeVariable);
    *variable = (TypeVariable){name, allowed_types(schema, name)};
    PUSH(ctx, signature->variables, variable);
    return signature->variables.count - 1;
}

static Parameter *parse_kind(Parser *parser, const Schema *schema, OpSignature *signature) {
    static const char *const kinds[] = {"tensor", "int",  "float", "bool", "ints",  "floats",
                                        "str",    "strs", "type",  "seq",  "graph", "any"};
    Parameter *parameter = NEW(parser->ctx, Parameter);
    Position position = parser->token->position;
    const char *word = expect_name(parser);
    int kind = 0;
    while (kind < COUNT(kinds) && strcmp(kinds[kind], word) != 0)
        kind++;
    parameter->variable = -1;
    if (kind < COUNT(kinds))
        parameter->kind = (ParameterKind)kind;
    else if (word[0] >= 'A' && word[0] <= 'Z')
        parameter->variable = number_variable(parser->ctx, schema, signature, word);
    else if (find_type(word) != TYPE_NONE)
        parameter->type = find_type(word);
    else
        fail_at(parser->ctx, position, "expected a kind, a type or a capitalised type variable");
    parameter->is_optional = accept_token(parser, "?");
    parameter->is_variadic = accept_token(parser, "...");
    return parameter;
}

static void parse_parameters(Parser *parser, const Schema *schema, OpSignature *signature) {
    if (is_token(parser->token, ";") || is_token(parser->token, ")"))
        return;
    do {
        Parameter *parameter = parse_kind(parser, schema, signature);
        parameter->name = expect_name(parser);
        if (accept_token(parser, "="))
            parameter->fallback = parse_expression(parser);
        PUSH(parser->ctx, signature->parameters, parameter);
    } while (accept_token(parser, ","));
}

static OpSignature *parse_signature(Ctx *ctx, const Schema *schema) {
    Parser parser = {.ctx = ctx, .token = read_tokens(ctx, schema->signature_source)};
    OpSignature *signature = NEW(ctx, OpSignature);
    expect_token(&parser, "(");
    parse_parameters(&parser, schema, signature);
    signature->input_count = signature->parameters.count;
    if (accept_token(&parser, ";"))
        parse_parameters(&parser, schema, signature);
    expect_token(&parser, ")");
    expect_token(&parser, "->");
    bool has_several = accept_token(&parser, "(");
    do
        PUSH(ctx, signature->results, parse_kind(&parser, schema, signature));
    while (has_several && accept_token(&parser, ","));
    if (has_several)
        expect_token(&parser, ")");
    if (!accept_kind(&parser, TOKEN_NEWLINE) || parser.token->kind != TOKEN_END)
        fail_expecting(&parser, "the end of the signature");
    return signature;
}

void prepare_schema(Ctx *ctx, Schema *schema) {
    if (schema->signature)
        return;
    schema->body = parse_body(ctx, schema->body_source);
    schema->signature = parse_signature(ctx, schema);
}
