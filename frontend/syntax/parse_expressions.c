// Parses expressions, by recursive descent and a table of precedences.
#include "frontend/syntax/syntax.h"

#include "ir/base/text.h"

#include <math.h>
#include <string.h>

enum { NOT_PRECEDENCE = 3, COMPARISON_PRECEDENCE = 4, UNARY_PRECEDENCE = 11 };

static const struct {
    const char *text;
    int precedence;
} operators[OPERATOR_NONE] = {
    [OPERATOR_OR] = {"or", 1},
    [OPERATOR_AND] = {"and", 2},
    [OPERATOR_NOT] = {"not", NOT_PRECEDENCE},
    [OPERATOR_EQUAL] = {"==", COMPARISON_PRECEDENCE},
    [OPERATOR_UNEQUAL] = {"!=", COMPARISON_PRECEDENCE},
    [OPERATOR_LESS] = {"<", COMPARISON_PRECEDENCE},
    [OPERATOR_AT_MOST] = {"<=", COMPARISON_PRECEDENCE},
    [OPERATOR_GREATER] = {">", COMPARISON_PRECEDENCE},
    [OPERATOR_AT_LEAST] = {">=", COMPARISON_PRECEDENCE},
    [OPERATOR_IN] = {"in", COMPARISON_PRECEDENCE},
    [OPERATOR_BIT_OR] = {"|", 5},
    [OPERATOR_BIT_XOR] = {"^", 6},
    [OPERATOR_BIT_AND] = {"&", 7},
    [OPERATOR_SHIFT_LEFT] = {"<<", 8},
    [OPERATOR_SHIFT_RIGHT] = {">>", 8},
    [OPERATOR_ADD] = {"+", 9},
    [OPERATOR_SUBTRACT] = {"-", 9},
    [OPERATOR_MULTIPLY] = {"*", 10},
    [OPERATOR_DIVIDE] = {"/", 10},
    [OPERATOR_FLOOR_DIVIDE] = {"//", 10},
    [OPERATOR_MODULO] = {"%", 10},
    [OPERATOR_NEGATE] = {"-", UNARY_PRECEDENCE},
    [OPERATOR_INVERT] = {"~", UNARY_PRECEDENCE},
    [OPERATOR_MIN] = {"min", 0},
    [OPERATOR_MAX] = {"max", 0},
    [OPERATOR_REMAINDER] = {"rem", 0},
};

const char *operator_text(Operator operation) {
    return operators[operation].text;
}

bool is_token(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

bool accept_token(Parser *parser, const char *text) {
    bool is_there = is_token(parser->token, text);
    parser->token += is_there;
    return is_there;
}

bool accept_kind(Parser *parser, TokenKind kind) {
    bool is_there = parser->token->kind == kind;
    parser->token += is_there;
    return is_there;
}

void fail_expecting(Parser *parser, const char *what) {
    fail_at(parser->ctx, parser->token->position, format_string(parser->ctx, "expected %s", what));
}

void expect_token(Parser *parser, const char *text) {
    if (!accept_token(parser, text))
        fail_expecting(parser, format_string(parser->ctx, "'%s'", text));
}

// The words that start statements are not reserved, so an attribute may be called `kernel`.
bool is_reserved_word(const char *word) {
    static const char *const words[] = {"and", "elif", "else", "false", "for", "if",  "in",
                                        "inf", "nan",  "none", "not",   "or",  "true"};
    for (int i = 0; i < COUNT(words); i++)
        if (word[0] == words[i][0] && strcmp(word, words[i]) == 0)
            return true;
    return false;
}

const char *expect_name(Parser *parser) {
    const Token *token = parser->token;
    if (token->kind != TOKEN_QUOTED && (token->kind != TOKEN_WORD || is_reserved_word(token->text)))
        fail_expecting(parser, "a name");
    return parser->token++->text;
}

Syntax *new_syntax(Parser *parser, SyntaxKind kind) {
    Syntax *syntax = NEW(parser->ctx, Syntax);
    syntax->kind = kind;
    syntax->position = parser->token->position;
    return syntax;
}

void enter_nesting(Parser *parser) {
    check_nesting(parser->ctx, parser->token->position, ++parser->depth);
}

static Syntax *parse_operation(Parser *parser, int precedence);

static Syntax *parse_binder_with(Parser *parser, bool allows_conditional) {
    Syntax *binder = new_syntax(parser, SYNTAX_IN);
    binder->text = expect_name(parser);
    if (accept_token(parser, "of"))
        binder->kind = SYNTAX_OF;
    else
        expect_token(parser, "in");
    // As a list of extents it would start with 0, and so run no step.
    if (binder->kind == SYNTAX_IN && is_token(parser->token, "range") &&
        is_token(parser->token + 1, "("))
        fail_at(parser->ctx, parser->token->position,
                "write `i in n` to count to n, or `i of range(a, b)` for the items of a range");
    binder->left = allows_conditional ? parse_expression(parser) : parse_operation(parser, 1);
    return binder;
}

Syntax *parse_binder(Parser *parser) {
    return parse_binder_with(parser, true);
}

Syntaxes parse_binders(Parser *parser) {
    Syntaxes binders = {0};
    do {
        Syntax *binder = parse_binder(parser);
        if (binder->kind != SYNTAX_IN)
            fail_at(parser->ctx, binder->position, "an index runs over an extent, with 'in'");
        PUSH(parser->ctx, binders, binder);
    } while (accept_token(parser, ","));
    return binders;
}

// Parses the rest of a list of items, after its first, and the bracket that closes it.
static void finish_items(Parser *parser, Syntaxes *items) {
    while (accept_token(parser, ",") && !is_token(parser->token, "]"))
        PUSH(parser->ctx, *items, parse_expression(parser));
    expect_token(parser, "]");
}

static Syntax *parse_list(Parser *parser) {
    Syntax *list = new_syntax(parser, SYNTAX_LIST);
    expect_token(parser, "[");
    if (accept_token(parser, "]"))
        return list;
    Syntax *first = parse_expression(parser);
    if (!accept_token(parser, "for")) {
        PUSH(parser->ctx, list->items, first);
        finish_items(parser, &list->items);
        return list;
    }
    list->kind = SYNTAX_COMPREHENSION;
    list->left = first;
    list->right = parse_binder_with(parser, false);
    if (accept_token(parser, "if"))
        list->condition = parse_expression(parser);
    expect_token(parser, "]");
    return list;
}

static Syntax *as_number(Syntax *syntax, Type type, Scalar number) {
    syntax->kind = SYNTAX_NUMBER;
    syntax->type = type;
    syntax->number = number;
    return syntax;
}

static Syntax *parse_primary(Parser *parser) {
    const Token *token = parser->token;
    if (is_token(token, "["))
        return parse_list(parser);
    if (accept_token(parser, "(")) {
        Syntax *inner = parse_expression(parser);
        expect_token(parser, ")");
        return inner;
    }
    Syntax *syntax = new_syntax(parser, SYNTAX_NONE);
    if (accept_kind(parser, TOKEN_INTEGER))
        return as_number(syntax, token->number.i < 0 ? TYPE_U64 : TYPE_I64, token->number);
    if (accept_kind(parser, TOKEN_FLOAT))
        return as_number(syntax, TYPE_F64, token->number);
    if (accept_token(parser, "true") || accept_token(parser, "false"))
        return as_number(syntax, TYPE_BOOL, (Scalar){.i = is_token(token, "true")});
    if (accept_token(parser, "inf") || accept_token(parser, "nan"))
        return as_number(syntax, TYPE_F64, (Scalar){.f = is_token(token, "inf") ? INFINITY : NAN});
    if (accept_token(parser, "none"))
        return syntax;
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_QUOTED && token->kind != TOKEN_WORD)
        fail_expecting(parser, "a value");
    syntax->kind = token->kind == TOKEN_STRING ? SYNTAX_STRING : SYNTAX_NAME;
    syntax->text = accept_kind(parser, TOKEN_STRING) ? token->text : expect_name(parser);
    return syntax;
}

// After "(": whether binders and a colon follow.
static bool starts_reduction(const Token *token) {
    if (token->kind != TOKEN_WORD || !is_token(token + 1, "in"))
        return false;
    for (int open = 0; open >= 0 && token->kind != TOKEN_END; token++) {
        if (open == 0 && is_token(token, ":"))
            return true;
        open += is_token(token, "(") || is_token(token, "[");
        open -= is_token(token, ")") || is_token(token, "]");
    }
    return false;
}

static Syntax *parse_argument(Parser *parser) {
    if (parser->token->kind == TOKEN_END || !is_token(parser->token + 1, "="))
        return parse_expression(parser);
    Syntax *keyword = new_syntax(parser, SYNTAX_KEYWORD);
    keyword->text = expect_name(parser);
    expect_token(parser, "=");
    keyword->left = parse_expression(parser);
    return keyword;
}

static void parse_call(Parser *parser, Syntax *call) {
    call->kind = SYNTAX_CALL;
    if (call->left->kind == SYNTAX_NAME && starts_reduction(parser->token)) {
        call->kind = SYNTAX_REDUCTION;
        call->text = call->left->text;
        call->items = parse_binders(parser);
        expect_token(parser, ":");
        call->left = parse_expression(parser);
    } else {
        while (!is_token(parser->token, ")")) {
            PUSH(parser->ctx, call->items, parse_argument(parser));
            if (!accept_token(parser, ","))
                break;
        }
    }
    expect_token(parser, ")");
}

static Syntax *parse_slice_part(Parser *parser) {
    bool is_left_out = is_token(parser->token, ":") || is_token(parser->token, "]");
    return is_left_out ? NULL : parse_expression(parser);
}

static void parse_subscript(Parser *parser, Syntax *subscript) {
    subscript->kind = SYNTAX_SUBSCRIPT;
    if (accept_token(parser, "]"))
        return;
    PUSH(parser->ctx, subscript->items, parse_slice_part(parser));
    if (!is_token(parser->token, ":")) {
        finish_items(parser, &subscript->items);
        return;
    }
    subscript->kind = SYNTAX_SLICE;
    while (subscript->items.count < 3)
        PUSH(parser->ctx, subscript->items,
             accept_token(parser, ":") ? parse_slice_part(parser) : NULL);
    expect_token(parser, "]");
}

static void parse_member(Parser *parser, Syntax *member) {
    member->text = expect_name(parser);
    if (!accept_token(parser, "@"))
        return;
    member->number = parser->token->number;
    if (member->number.i < 0 || member->number.i > INT32_MAX || !accept_kind(parser, TOKEN_INTEGER))
        fail_expecting(parser, "a version");
}

static Syntax *parse_postfix(Parser *parser) {
    Syntax *left = parse_primary(parser);
    while (parser->token->kind == TOKEN_SYMBOL && strchr("([.", parser->token->text[0])) {
        Syntax *outer = new_syntax(parser, SYNTAX_MEMBER);
        outer->position = left->position;
        outer->left = left;
        if (accept_token(parser, "(")) {
            parse_call(parser, outer);
        } else if (accept_token(parser, "[")) {
            parse_subscript(parser, outer);
        } else {
            expect_token(parser, ".");
            parse_member(parser, outer);
        }
        left = outer;
    }
    return left;
}

static Operator find_operator(const Token *token, Operator first, Operator last) {
    for (int operation = first; operation <= (int)last; operation++)
        if (is_token(token, operators[operation].text))
            return (Operator)operation;
    return OPERATOR_NONE;
}

static Syntax *new_operation(Parser *parser, Operator operation, Syntax *left) {
    Syntax *syntax = new_syntax(parser, operation >= OPERATOR_NOT ? SYNTAX_UNARY : SYNTAX_BINARY);
    syntax->operation = operation;
    syntax->left = left;
    return syntax;
}

static Syntax *parse_unary(Parser *parser) {
    Operator operation = find_operator(parser->token, OPERATOR_NOT, OPERATOR_INVERT);
    if (operation == OPERATOR_NONE)
        return parse_postfix(parser);
    Syntax *syntax = new_operation(parser, operation, NULL);
    parser->token++;
    Syntax *operand = syntax->left = parse_operation(parser, operators[operation].precedence);
    // The lowest i64 is the one negative number whose digits alone are a u64.
    if (operation == OPERATOR_NEGATE && operand->type == TYPE_U64 && operand->number.i == INT64_MIN)
        operand->type = TYPE_I64;
    return syntax;
}

// Parses operators that bind at least as tightly as `precedence`.
static Syntax *parse_operation(Parser *parser, int precedence) {
    enter_nesting(parser);
    Syntax *left = parse_unary(parser), *compared = NULL;
    for (;;) {
        bool is_negated = is_token(parser->token, "not") && is_token(parser->token + 1, "in");
        Operator found = find_operator(parser->token + is_negated, OPERATOR_OR, OPERATOR_MODULO);
        if (found == OPERATOR_NONE || operators[found].precedence < precedence)
            break;
        bool is_comparison = operators[found].precedence == COMPARISON_PRECEDENCE;
        bool is_chained = is_comparison && compared;
        Syntax *next = new_operation(parser, found, is_chained ? compared : left);
        parser->token += 1 + is_negated;
        next->right = parse_operation(parser, operators[found].precedence + 1);
        compared = is_comparison ? next->right : NULL;
        if (is_negated)
            next = new_operation(parser, OPERATOR_NOT, next);
        if (is_chained) {
            left = new_operation(parser, OPERATOR_AND, left);
            left->right = next;
        } else {
            left = next;
        }
    }
    parser->depth--;
    return left;
}

Syntax *parse_expression(Parser *parser) {
    Syntax *value = parse_operation(parser, 1);
    if (!is_token(parser->token, "if"))
        return value;
    Syntax *conditional = new_syntax(parser, SYNTAX_CONDITIONAL);
    parser->token++;
    enter_nesting(parser);
    conditional->left = value;
    conditional->condition = parse_operation(parser, 1);
    expect_token(parser, "else");
    conditional->right = parse_expression(parser);
    parser->depth--;
    return conditional;
}

Syntaxes parse_expressions(Parser *parser) {
    Syntaxes values = {0};
    do
        PUSH(parser->ctx, values, parse_expression(parser));
    while (accept_token(parser, ","));
    return values;
}
