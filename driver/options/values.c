// Words, numbers and lists in the text of an option.
#include "driver/options/values.h"

#include "ir/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int choose_word(Ctx *ctx, const char *words, const char *word) {
    const char *next = words;
    for (int position = 0; *next; position++) {
        size_t length = strcspn(next, "|");
        if (length == strlen(word) && strncasecmp(next, word, length) == 0)
            return position;
        next += length + (next[length] == '|');
    }
    fail(ctx, "'%s' is not one of %s", word, words);
}

bool parse_switch(Ctx *ctx, const char *word) {
    return choose_word(ctx, "off|on", word);
}

int64_t parse_integer(Ctx *ctx, const char *text, Range range) {
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " ")] || value < range.lo || value > range.hi)
        fail(ctx, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text, range.lo,
             range.hi);
    return value;
}

const char *take_until(Ctx *ctx, const char **rest, const char *end, size_t length) {
    const char *start = *rest + strspn(*rest, " ");
    *rest = end + length;
    while (end > start && end[-1] == ' ')
        end--;
    return copy_string(ctx, start, (size_t)(end - start));
}

const char *take_item(Ctx *ctx, const char **rest, const char *separators) {
    const char *end = *rest + strcspn(*rest, separators);
    return take_until(ctx, rest, end, *end != '\0');
}

const char *take_name(Ctx *ctx, const char **rest, const char *equals, const char *form) {
    if (!equals || equals == *rest)
        fail(ctx, "expected %s", form);
    return take_until(ctx, rest, equals, 1);
}
