// Takes apart the values of options and flags.
#ifndef FUSEC_DRIVER_OPTIONS_VALUES_H
#define FUSEC_DRIVER_OPTIONS_VALUES_H

#include "ir/expr/expr.h"

// The position of `word` in a list such as "jit|cc|eval". Fails if it is not there.
int choose_word(Ctx *ctx, const char *words, const char *word);
bool parse_switch(Ctx *ctx, const char *word); // "on" or "off"

// A whole number in `range`, with nothing after it.
int64_t parse_integer(Ctx *ctx, const char *text, Range range);

// Each takes a piece off the front of `*rest`, and returns it without the spaces around it. It ends
// at `end`, a separator of `length` characters; at any of `separators`; or at `equals`, without
// which the failure says that `form` was expected.
const char *take_until(Ctx *ctx, const char **rest, const char *end, size_t length);
const char *take_item(Ctx *ctx, const char **rest, const char *separators);
const char *take_name(Ctx *ctx, const char **rest, const char *equals, const char *form);

#endif
