// Splits source text into tokens, with indentation as Python has it, and points at mistakes.
#include "frontend/syntax/syntax.h"

#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_REACH = 100 }; // characters shown on each side of a caret

void fail_at(Ctx *ctx, Position position, const char *cause) {
    const char *start = position.at;
    while (start > position.source->chars && start[-1] != '\n' &&
           position.at - start < EXCERPT_REACH)
        start--;
    size_t before = (size_t)(position.at - start), after = strcspn(position.at, "\r\n");
    after = after < EXCERPT_REACH ? after : EXCERPT_REACH;
    fail(ctx, "%s\n%s:%d:\n    %.*s\n    %*s^", cause, position.source->path, position.line,
         (int)(before + after), start, (int)before, "");
}

void check_nesting(Ctx *ctx, Position position, int depth) {
    if (depth > MAX_NESTING)
        fail_at(ctx, position, format_string(ctx, "this is nested more than %d deep", MAX_NESTING));
}

typedef struct {
    Ctx *ctx;
    Position here;
    int open_brackets;
    LIST(Token) tokens;
    LIST(int) indents;
    const char *margin; // the blanks before the last statement
} Lexer;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static Token *add_token(Lexer *lexer, TokenKind kind, const char *text) {
    PUSH(lexer->ctx, lexer->tokens, ((Token){.kind = kind, .text = text, .position = lexer->here}));
    return &lexer->tokens.items[lexer->tokens.count - 1];
}

static void add_text_token(Lexer *lexer, TokenKind kind, size_t length) {
    add_token(lexer, kind, copy_string(lexer->ctx, lexer->here.at, length));
    lexer->here.at += length;
}

static void read_word(Lexer *lexer) {
    size_t length = 0;
    while (is_letter(lexer->here.at[length]) || is_digit(lexer->here.at[length]))
        length++;
    add_text_token(lexer, TOKEN_WORD, length);
}

static void read_number(Lexer *lexer) {
    const char *start = lexer->here.at;
    bool is_hexadecimal = start[0] == '0' && (start[1] == 'x' || start[1] == 'X');
    char *end;
    errno = 0;
    uint64_t whole = strtoull(start, &end, is_hexadecimal ? 16 : 10);
    if (*end && strchr(is_hexadecimal ? ".pP" : ".eE", *end)) {
        Token *token = add_token(lexer, TOKEN_FLOAT, NULL);
        token->number.f = parse_float(lexer->ctx, start, &lexer->here.at);
        return;
    }
    if (errno)
        fail_at(lexer->ctx, lexer->here, "this integer does not fit in 64 bits");
    add_token(lexer, TOKEN_INTEGER, NULL)->number.i = (int64_t)whole;
    lexer->here.at = end;
}

// The escapes are those that `quote_string` writes, and \n.
static char read_escape(Lexer *lexer, const char **at) {
    char c = *(*at)++;
    if (c == 'n')
        return '\n';
    if (c && strchr("\\\"'`", c))
        return c;
    if (c != 'u' || strncmp(*at, "00", 2) != 0 || strspn(*at, "0123456789abcdefABCDEF") < 4)
        fail_at(lexer->ctx, lexer->here, "this text holds an unknown escape");
    *at += 4;
    return (char)strtol(copy_string(lexer->ctx, *at - 2, 2), NULL, 16);
}

static void read_quoted(Lexer *lexer) {
    char quote = *lexer->here.at;
    const char *at = lexer->here.at + 1;
    Text text = {.ctx = lexer->ctx};
    while (*at != quote) {
        char c = *at++;
        if (!c || c == '\n')
            fail_at(lexer->ctx, lexer->here, "this quote is not closed");
        if (c == '\\')
            c = read_escape(lexer, &at);
        print_bytes(&text, &c, 1);
    }
    add_token(lexer, quote == '`' ? TOKEN_QUOTED : TOKEN_STRING, text_string(&text));
    lexer->here.at = at + 1;
}

static void read_symbol(Lexer *lexer) {
    static const char *const long_symbols[] = {
        "...", "->", "==", "!=", "<=", ">=", "<<", ">>", "//", "+=", "-=", "*="};
    const char *at = lexer->here.at;
    for (int i = 0; i < COUNT(long_symbols); i++)
        if (at[0] == long_symbols[i][0] &&
            strncmp(at, long_symbols[i], strlen(long_symbols[i])) == 0) {
            add_text_token(lexer, TOKEN_SYMBOL, strlen(long_symbols[i]));
            return;
        }
    if (strncmp(at, "**", 2) == 0)
        fail_at(lexer->ctx, lexer->here, "there is no operator **; multiply, or call pow(x, y)");
    if ((unsigned char)*at > '~')
        fail_at(
            lexer->ctx, lexer->here,
            "this character is not ASCII; it may be a no-break space, or a curly quote or dash");
    if (!strchr("()[],;:.?@=<>+-*/%&|^~", *at))
        fail_at(lexer->ctx, lexer->here, "this character has no meaning here");
    lexer->open_brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    check_nesting(lexer->ctx, lexer->here, lexer->open_brackets);
    add_text_token(lexer, TOKEN_SYMBOL, 1);
}

// A tab has no agreed width, so one line's margin must begin with the other's.
static void check_margin(Lexer *lexer, const char *margin, int indent) {
    int last = lexer->indents.count ? lexer->indents.items[lexer->indents.count - 1] : 0;
    if (last && strncmp(margin, lexer->margin, (size_t)(indent < last ? indent : last)) != 0)
        fail_at(lexer->ctx, lexer->here,
                "this line and the one above it differ in their use of tabs and spaces");
    lexer->margin = margin;
}

static void set_indent(Lexer *lexer, const char *margin) {
    int indent = (int)(lexer->here.at - margin);
    check_margin(lexer, margin, indent);
    if (!lexer->indents.count || indent > lexer->indents.items[lexer->indents.count - 1]) {
        if (lexer->indents.count)
            add_token(lexer, TOKEN_INDENT, NULL);
        PUSH(lexer->ctx, lexer->indents, indent);
    }
    while (lexer->indents.count > 1 && indent < lexer->indents.items[lexer->indents.count - 1]) {
        lexer->indents.count--;
        add_token(lexer, TOKEN_DEDENT, NULL);
    }
    if (indent != lexer->indents.items[lexer->indents.count - 1])
        fail_at(lexer->ctx, lexer->here, "this line's indent matches no line above it");
}

static void read_token(Lexer *lexer) {
    const char *at = lexer->here.at;
    if (is_letter(*at))
        read_word(lexer);
    else if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        read_number(lexer);
    else if (strchr("\"'`", *at))
        read_quoted(lexer);
    else
        read_symbol(lexer);
}

static void read_line(Lexer *lexer) {
    const char *start = lexer->here.at;
    bool is_blank = true;
    for (;;) {
        lexer->here.at += strspn(lexer->here.at, " \t\r");
        if (*lexer->here.at == '#')
            lexer->here.at += strcspn(lexer->here.at, "\n");
        if (!*lexer->here.at || *lexer->here.at == '\n')
            break;
        if (is_blank && lexer->open_brackets <= 0)
            set_indent(lexer, start);
        is_blank = false;
        read_token(lexer);
    }
    if (!is_blank && lexer->open_brackets <= 0)
        add_token(lexer, TOKEN_NEWLINE, NULL);
}

const Token *read_tokens(Ctx *ctx, const SourceExcerpt *source) {
    Lexer lexer = {.ctx = ctx, .here = {source, source->chars, source->first_line}};
    for (read_line(&lexer); lexer.here.at[0] && lexer.here.at[1]; read_line(&lexer)) {
        lexer.here.at++;
        lexer.here.line++;
    }
    for (int i = 1; i < lexer.indents.count; i++)
        add_token(&lexer, TOKEN_DEDENT, NULL);
    add_token(&lexer, TOKEN_END, NULL);
    return lexer.tokens.items;
}
