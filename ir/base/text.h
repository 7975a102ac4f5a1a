// Strings, and text that grows as it is printed.
#ifndef FUSEC_IR_BASE_TEXT_H
#define FUSEC_IR_BASE_TEXT_H

#include "ir/base/collections.h"

#include <stdarg.h>

// From `offset` to the next mark, a text is about `subject`, or about nothing if that is NULL.
typedef struct {
    size_t offset;
    const void *subject;
} Mark;

typedef struct {
    Ctx *ctx;
    char *chars; // terminated; NULL until something is printed
    size_t length, capacity;
    int indent; // in levels of four spaces, put before each line that `print` starts
    LIST(Mark) marks;
} Text;

void print(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void print_bytes(Text *text, const char *bytes, size_t length); // as they are, with no indent
void print_text(Text *text, const Text *other);                 // likewise, with its marks
void mark_text(Text *text, const void *subject);
const char *text_string(const Text *text);

char *format_string(Ctx *ctx, const char *format, ...) PRINTF_LIKE(2, 3);
// Formats into `room` if the result fits there, and otherwise into the arena.
PRINTF_LIKE(4, 0)
char *format_list(Ctx *ctx, char *room, size_t size, const char *format, va_list arguments);
char *copy_string(Ctx *ctx, const char *chars, size_t length);

// Between double quotes, with `"`, `\` and control characters escaped as JSON does.
const char *quote_string(Ctx *ctx, const char *string);

// The shortest decimal that reads back as the same float (or double), always with a point or an
// exponent; otherwise `inf`, `-inf` or `nan`. Neither function depends on the locale.
const char *format_float(Ctx *ctx, double value, bool is_double);
double parse_float(Ctx *ctx, const char *chars, const char **end);

#endif
