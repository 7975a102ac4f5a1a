// Formatting into the arena, and floats as text in any locale.
#include "ir/base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

void print_bytes(Text *text, const char *bytes, size_t length) {
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *larger = allocate(text->ctx, text->capacity, 1);
        text->chars = text->length ? memcpy(larger, text->chars, text->length) : larger;
    }
    if (length)
        memcpy(text->chars + text->length, bytes, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

static size_t write_decimal(char *room, int64_t value) {
    char digits[20];
    size_t count = 0, length = 0;
    for (uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value; rest || !count; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (value < 0)
        room[length++] = '-';
    while (count)
        room[length++] = digits[--count];
    return length;
}

// The back ends print millions of names and numbers, and vsnprintf would take a fifth of the
// compiler's time. False if the format has more than %s, %d, %ld and %%, or the text may not fit.
static bool format_plainly(char *room, size_t size, const char *format, va_list arguments) {
    enum { LONGEST_NUMBER = 20 };
    size_t length = 0;
    for (; *format && length + LONGEST_NUMBER < size; format++) {
        if (*format != '%' || *++format == '%') {
            room[length++] = *format;
        } else if (*format == 's') {
            for (const char *rest = va_arg(arguments, const char *); *rest && length < size;)
                room[length++] = *rest++;
        } else if (*format == 'd') {
            length += write_decimal(room + length, va_arg(arguments, int));
        } else if (*format == 'l' && *++format == 'd') {
            length += write_decimal(room + length, va_arg(arguments, long));
        } else {
            return false;
        }
    }
    if (*format || length >= size)
        return false;
    room[length] = '\0';
    return true;
}

// Switches this thread alone to the C locale, and returns the one to restore.
static locale_t enter_c_locale(Ctx *ctx) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        fail_out_of_memory(ctx);
    return uselocale(plain);
}

static void restore_locale(locale_t previous) {
    freelocale(uselocale(previous));
}

static size_t format_in_c_locale(Ctx *ctx, char *room, size_t size, const char *format,
                                 va_list arguments) {
    locale_t previous = enter_c_locale(ctx);
    int length = vsnprintf(room, size, format, arguments);
    restore_locale(previous);
    return (size_t)length;
}

char *format_list(Ctx *ctx, char *room, size_t size, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    bool is_done = format_plainly(room, size, format, again);
    va_end(again);
    if (is_done)
        return room;
    va_copy(again, arguments);
    size_t needed = format_in_c_locale(ctx, room, size, format, again) + 1;
    va_end(again);
    if (needed <= size)
        return room;
    char *string = allocate(ctx, needed, 1);
    format_in_c_locale(ctx, string, needed, format, arguments);
    return string;
}

void print(Text *text, const char *format, ...) {
    char room[512];
    va_list arguments;
    va_start(arguments, format);
    const char *rest = format_list(text->ctx, room, sizeof room, format, arguments);
    va_end(arguments);
    while (*rest) {
        bool starts_line = !text->length || text->chars[text->length - 1] == '\n';
        for (int i = 0; starts_line && *rest != '\n' && i < text->indent; i++)
            print_bytes(text, "    ", 4);
        size_t length = strcspn(rest, "\n");
        length += rest[length] == '\n';
        print_bytes(text, rest, length);
        rest += length;
    }
}

void print_text(Text *text, const Text *other) {
    for (int i = 0; i < other->marks.count; i++) {
        Mark mark = other->marks.items[i];
        PUSH(text->ctx, text->marks, ((Mark){text->length + mark.offset, mark.subject}));
    }
    print_bytes(text, other->chars, other->length);
}

void mark_text(Text *text, const void *subject) {
    PUSH(text->ctx, text->marks, ((Mark){text->length, subject}));
}

const char *text_string(const Text *text) {
    return text->chars ? text->chars : "";
}

char *format_string(Ctx *ctx, const char *format, ...) {
    char room[512];
    va_list arguments;
    va_start(arguments, format);
    char *string = format_list(ctx, room, sizeof room, format, arguments);
    va_end(arguments);
    return string == room ? copy_string(ctx, room, strlen(room)) : string;
}

char *copy_string(Ctx *ctx, const char *chars, size_t length) {
    char *string = allocate(ctx, length + 1, 1);
    return length ? memcpy(string, chars, length) : string;
}

const char *quote_string(Ctx *ctx, const char *string) {
    Text text = {.ctx = ctx};
    print(&text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c == '"' || *c == '\\')
            print(&text, "\\%c", *c);
        else if (*c < ' ' || *c == 0x7f)
            print(&text, "\\u%04x", *c);
        else
            print_bytes(&text, (const char *)c, 1);
    }
    print(&text, "\"");
    return text.chars;
}

const char *format_float(Ctx *ctx, double value, bool is_double) {
    if (!isfinite(value))
        return isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    char digits[40];
    locale_t previous = enter_c_locale(ctx);
    // Readers that go through a double must get the same float as those that do not.
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        double back = strtod(digits, NULL);
        if (is_double ? back == value
                      : (float)back == (float)value && strtof(digits, NULL) == (float)value)
            break;
    }
    restore_locale(previous);
    return format_string(ctx, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

double parse_float(Ctx *ctx, const char *chars, const char **end) {
    char *stop;
    locale_t previous = enter_c_locale(ctx);
    double value = strtod(chars, &stop);
    restore_locale(previous);
    if (end)
        *end = stop;
    return value;
}
