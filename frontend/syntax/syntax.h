// The language of bodies as tokens and as trees. docs/schemas.md has its grammar.
#ifndef FUSEC_FRONTEND_SYNTAX_SYNTAX_H
#define FUSEC_FRONTEND_SYNTAX_SYNTAX_H

#include "ir/base/collections.h"
#include "ir/expr/types.h"

// A piece of a file: a body, a signature, an example, or all of a graph.
typedef struct {
    const char *path;
    int first_line;
    const char *chars; // terminated
} SourceExcerpt;

typedef struct {
    const SourceExcerpt *source;
    const char *at;
    int line;
} Position;

// Fails with `cause`, and then the file, the line and a caret.
_Noreturn void fail_at(Ctx *ctx, Position position, const char *cause);
void check_nesting(Ctx *ctx, Position position, int depth); // fails past the limit

typedef enum {
    TOKEN_WORD,   // a name or a keyword
    TOKEN_QUOTED, // a name between backquotes
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_SYMBOL,
    TOKEN_NEWLINE,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_END
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; // of a word, name, string or symbol
    Scalar number;
    Position position;
} Token;

// The last token is TOKEN_END.
const Token *read_tokens(Ctx *ctx, const SourceExcerpt *source);

typedef enum {
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
    OPERATOR_IN,
    OPERATOR_BIT_OR,
    OPERATOR_BIT_XOR,
    OPERATOR_BIT_AND,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_MODULO,
    // These are written as calls.
    OPERATOR_MIN,
    OPERATOR_MAX,
    OPERATOR_REMAINDER,
    // These have one operand.
    OPERATOR_NOT,
    OPERATOR_NEGATE,
    OPERATOR_INVERT,
    OPERATOR_NONE
} Operator;

const char *operator_text(Operator operation);

typedef enum {
    // Expressions.
    SYNTAX_NONE,
    SYNTAX_NUMBER,        // `number` of `type`: bool, i64, u64 or f64
    SYNTAX_STRING,        // `text`
    SYNTAX_NAME,          // `text`
    SYNTAX_UNARY,         // `operation` `left`
    SYNTAX_BINARY,        // `left` `operation` `right`
    SYNTAX_CONDITIONAL,   // `left` if `condition` else `right`
    SYNTAX_MEMBER,        // `left`.`text`, with an op's version in `number`
    SYNTAX_CALL,          // `left`(`items`)
    SYNTAX_KEYWORD,       // `text` = `left`, among the items of a call
    SYNTAX_SUBSCRIPT,     // `left`[`items`]
    SYNTAX_SLICE,         // `left`[`items`], which are three, and NULL where left out
    SYNTAX_LIST,          // [`items`]
    SYNTAX_COMPREHENSION, // [`left` for `right` if `condition`], where `right` is a binder
    SYNTAX_REDUCTION,     // `text`(`items`: `left`), where the items are binders
    SYNTAX_IN,            // the binder `text` in `left`
    SYNTAX_OF,            // the binder `text` of `left`
    // Statements.
    SYNTAX_ASSIGN,   // `targets` = `items`
    SYNTAX_UPDATE,   // `left` `operation`= `right`
    SYNTAX_DEFINE,   // `text`[`items`] = `right`, where the items are binders
    SYNTAX_IF,       // if `condition`: `body` else: `otherwise`
    SYNTAX_FOR,      // for `left`: `body`, where `left` is a binder
    SYNTAX_WHILE,    // while `condition`: `body`
    SYNTAX_KERNEL,   // kernel `items`: `body`
    SYNTAX_VARIABLE, // var `text` = `right`
    SYNTAX_FUNCTION, // def `text`(`items`): `body`
    SYNTAX_RETURN,   // return `items`
    SYNTAX_YIELD,    // yield `items`
    SYNTAX_CHECK,    // check `condition`, `items`
    SYNTAX_LOOP,     // `targets` = loop `left` carry `items` while `condition`: `body`
    SYNTAX_PERFORM,  // the call `left`, for its statements
    SYNTAX_PASS
} SyntaxKind;

typedef struct Syntax Syntax;
typedef LIST(Syntax *) Syntaxes;

struct Syntax {
    SyntaxKind kind;
    Operator operation;
    Type type;
    bool may_return; // SYNTAX_IF: a branch holds a `return`
    Position position;
    const char *text;
    Scalar number;
    Syntax *left, *right, *condition;
    Syntaxes items, targets, body, otherwise;
};

typedef struct {
    Ctx *ctx;
    const Token *token; // the next one
    int depth;
    int returns; // seen so far
} Parser;

// `text` is a word or a symbol.
bool is_token(const Token *token, const char *text);
bool accept_token(Parser *parser, const char *text);
void expect_token(Parser *parser, const char *text);
bool accept_kind(Parser *parser, TokenKind kind);
const char *expect_name(Parser *parser);
_Noreturn void fail_expecting(Parser *parser, const char *what);
bool is_reserved_word(const char *word);

Syntax *new_syntax(Parser *parser, SyntaxKind kind);
void enter_nesting(Parser *parser);
Syntax *parse_expression(Parser *parser);
Syntaxes parse_expressions(Parser *parser); // one or more, between commas
Syntax *parse_binder(Parser *parser);
Syntaxes parse_binders(Parser *parser);

void parse_line(Parser *parser, Syntaxes *statements);
Syntaxes parse_block(Parser *parser); // from its colon
Syntaxes parse_body(Ctx *ctx, const SourceExcerpt *source);

#endif
