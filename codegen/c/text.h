// The words of generated C: identifiers, comments and literals, safe whatever the model holds.
#ifndef FUSEC_CODEGEN_C_TEXT_H
#define FUSEC_CODEGEN_C_TEXT_H

#include "ir/base/collections.h"
#include "ir/base/text.h"
#include "ir/expr/types.h"

typedef LIST(const char *) Strings;

// The identifiers taken in one scope of C.
typedef struct TakenNames {
    const struct TakenNames *outer;
    Map taken;
} TakenNames;

// Letters, digits and single underscores, with a letter first; `stem` stands in for a missing one.
const char *c_identifier(Ctx *ctx, const char *hint, const char *stem);

// An identifier like `hint`, which may be NULL, that is neither taken nor known to C or C++.
const char *claim_name(Ctx *ctx, TakenNames *names, const char *hint, const char *stem);
void reserve_name(Ctx *ctx, TakenNames *names, const char *name);

const char *c_element_type(Type type); // "float"
const char *upper_case(Ctx *ctx, const char *string);

const char *c_literal(Ctx *ctx, Type type, Scalar value); // exact
const char *c_string(Ctx *ctx, const char *string);       // with its quotes

// `string` as printable ASCII on one line, which can neither end a comment nor start one.
const char *comment_text(Ctx *ctx, const char *string);

// Prints words of a comment, going on after `margin` on a new line when one is full.
void print_wrapped(Text *text, const char *words, const char *margin);

const char *join_strings(Ctx *ctx, const Strings *strings, const char *separator);

// Prints "(a, b)", on several lines if need be, then `ending` and a newline.
void print_parenthesised(Text *text, const Strings *items, const char *ending);

// The text of one of `support_files`.
const char *support_file(const char *path);

#endif
