// Parses statements and blocks.
#include "frontend/syntax/syntax.h"

static Syntaxes parse_names(Parser *parser) {
    Syntaxes names = {0};
    do {
        Syntax *name = new_syntax(parser, SYNTAX_NAME);
        name->text = expect_name(parser);
        PUSH(parser->ctx, names, name);
    } while (accept_token(parser, ","));
    return names;
}

// A word that starts a statement is a plain name where it is assigned to.
static bool accept_keyword(Parser *parser, const char *word) {
    const Token *next = parser->token + 1;
    return is_token(parser->token, word) && !is_token(next, "=") && !is_token(next, ",") &&
           !is_token(next, "+=") && !is_token(next, "-=") && !is_token(next, "*=") &&
           accept_token(parser, word);
}

static bool starts_binder(const Token *token) {
    return token->kind == TOKEN_WORD && is_token(token + 1, "in");
}

static bool starts_loop(const Token *token) {
    return is_token(token, "loop") && starts_binder(token + 1);
}

static void parse_loop(Parser *parser, Syntax *loop) {
    loop->kind = SYNTAX_LOOP;
    expect_token(parser, "loop");
    loop->left = parse_binder(parser);
    if (accept_token(parser, "carry"))
        loop->items = parse_names(parser);
    if (accept_token(parser, "while"))
        loop->condition = parse_expression(parser);
    loop->body = parse_block(parser);
}

static void parse_if(Parser *parser, Syntax *statement) {
    int returns = parser->returns;
    enter_nesting(parser);
    statement->kind = SYNTAX_IF;
    statement->condition = parse_expression(parser);
    statement->body = parse_block(parser);
    if (is_token(parser->token, "elif")) {
        PUSH(parser->ctx, statement->otherwise, new_syntax(parser, SYNTAX_IF));
        parser->token++;
        parse_if(parser, statement->otherwise.items[0]);
    } else if (accept_token(parser, "else")) {
        statement->otherwise = parse_block(parser);
    }
    statement->may_return = parser->returns > returns;
    parser->depth--;
}

static void parse_function(Parser *parser, Syntax *function) {
    int returns = parser->returns;
    function->kind = SYNTAX_FUNCTION;
    function->text = expect_name(parser);
    expect_token(parser, "(");
    if (!is_token(parser->token, ")"))
        function->items = parse_names(parser);
    expect_token(parser, ")");
    function->body = parse_block(parser);
    parser->returns = returns;
}

// Returns false if no statement with a block starts here.
static bool parse_compound(Parser *parser, Syntax *statement) {
    if (accept_token(parser, "if")) {
        parse_if(parser, statement);
    } else if (accept_token(parser, "for")) {
        statement->kind = SYNTAX_FOR;
        statement->left = parse_binder(parser);
        statement->body = parse_block(parser);
    } else if (accept_keyword(parser, "while")) {
        statement->kind = SYNTAX_WHILE;
        statement->condition = parse_expression(parser);
        statement->body = parse_block(parser);
    } else if (!is_token(parser->token + 1, "[") && accept_keyword(parser, "kernel")) {
        statement->kind = SYNTAX_KERNEL;
        if (!is_token(parser->token, ":"))
            statement->items = parse_binders(parser);
        statement->body = parse_block(parser);
    } else if (accept_keyword(parser, "def")) {
        parse_function(parser, statement);
    } else if (starts_loop(parser->token)) {
        parse_loop(parser, statement);
    } else {
        return false;
    }
    return true;
}

static void parse_definition(Parser *parser, Syntax *statement) {
    statement->kind = SYNTAX_DEFINE;
    statement->text = expect_name(parser);
    expect_token(parser, "[");
    statement->items = parse_binders(parser);
    expect_token(parser, "]");
    expect_token(parser, "=");
    statement->right = parse_expression(parser);
}

static Operator accept_update(Parser *parser) {
    if (accept_token(parser, "+="))
        return OPERATOR_ADD;
    if (accept_token(parser, "-="))
        return OPERATOR_SUBTRACT;
    return accept_token(parser, "*=") ? OPERATOR_MULTIPLY : OPERATOR_NONE;
}

static void parse_assignment(Parser *parser, Syntax *statement) {
    statement->targets = parse_expressions(parser);
    if (statement->targets.count == 1 && statement->targets.items[0]->kind == SYNTAX_CALL) {
        *statement = (Syntax){.kind = SYNTAX_PERFORM,
                              .position = statement->position,
                              .left = statement->targets.items[0]};
        return;
    }
    FOR_EACH (Syntax, target, statement->targets) {
        const Syntax *name = target->kind == SYNTAX_SUBSCRIPT ? target->left : target;
        if (name->kind != SYNTAX_NAME)
            fail_at(parser->ctx, target->position, "expected a statement, or a name to assign to");
    }
    statement->operation = statement->targets.count == 1 ? accept_update(parser) : OPERATOR_NONE;
    if (statement->operation != OPERATOR_NONE) {
        statement->kind = SYNTAX_UPDATE;
        statement->left = statement->targets.items[0];
        statement->right = parse_expression(parser);
        return;
    }
    statement->kind = SYNTAX_ASSIGN;
    expect_token(parser, "=");
    if (starts_loop(parser->token))
        parse_loop(parser, statement);
    else
        statement->items = parse_expressions(parser);
}

static Syntax *parse_simple(Parser *parser) {
    Syntax *statement = new_syntax(parser, SYNTAX_PASS);
    const Token *token = parser->token;
    if (token->kind != TOKEN_WORD && token->kind != TOKEN_QUOTED)
        fail_expecting(parser, "a statement");
    if (accept_keyword(parser, "return") || accept_keyword(parser, "yield")) {
        statement->kind = is_token(token, "return") ? SYNTAX_RETURN : SYNTAX_YIELD;
        parser->returns += statement->kind == SYNTAX_RETURN;
        statement->items = parse_expressions(parser);
    } else if (accept_keyword(parser, "check")) {
        statement->kind = SYNTAX_CHECK;
        statement->condition = parse_expression(parser);
        expect_token(parser, ",");
        statement->items = parse_expressions(parser);
    } else if (token[1].kind == TOKEN_WORD && accept_keyword(parser, "var")) {
        statement->kind = SYNTAX_VARIABLE;
        statement->text = expect_name(parser);
        expect_token(parser, "=");
        statement->right = parse_expression(parser);
    } else if (is_token(token + 1, "[") && starts_binder(token + 2)) {
        parse_definition(parser, statement);
    } else if (!accept_keyword(parser, "pass")) {
        parse_assignment(parser, statement);
    }
    return statement;
}

void parse_line(Parser *parser, Syntaxes *statements) {
    Syntax *statement = new_syntax(parser, SYNTAX_PASS);
    if (parser->token->kind == TOKEN_WORD && parse_compound(parser, statement)) {
        PUSH(parser->ctx, *statements, statement);
        return;
    }
    do {
        statement = parse_simple(parser);
        PUSH(parser->ctx, *statements, statement);
    } while (accept_token(parser, ";"));
    if (statement->kind != SYNTAX_LOOP && !accept_kind(parser, TOKEN_NEWLINE))
        fail_expecting(parser, "the end of the line");
}

Syntaxes parse_block(Parser *parser) {
    Syntaxes statements = {0};
    enter_nesting(parser);
    expect_token(parser, ":");
    if (!accept_kind(parser, TOKEN_NEWLINE))
        parse_line(parser, &statements);
    else if (!accept_kind(parser, TOKEN_INDENT))
        fail_expecting(parser, "an indented block");
    else
        while (!accept_kind(parser, TOKEN_DEDENT))
            parse_line(parser, &statements);
    parser->depth--;
    return statements;
}

Syntaxes parse_body(Ctx *ctx, const SourceExcerpt *source) {
    Parser parser = {.ctx = ctx, .token = read_tokens(ctx, source)};
    Syntaxes statements = {0};
    while (parser.token->kind != TOKEN_END)
        parse_line(&parser, &statements);
    return statements;
}
