// Identifiers, comments and literals for generated C.
#include "codegen/c/text.h"

#include "ir/base/embedded.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_HINT = 48, LINE_WIDTH = 100 };

// The keywords of C and C++, and the macros of compilers and common headers that are not capitals.
static const char reserved_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw"
    " true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void"
    " volatile while xor xor_eq"
    " I L_ctermid L_tmpnam M_E M_Ef M_El P_tmpdir complex errno far i386 imaginary interface linux"
    " main math_errhandling mips near noreturn sparc stderr stdin stdout sun unix ";

// These ignore the locale, unlike those of <ctype.h>.
static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool looks_like_macro(const char *name) {
    int capitals = 0;
    for (; *name && !is_lower(*name); name++)
        capitals += is_upper(*name);
    return capitals >= 3;
}

// As do "size_t", and our own vector types and helpers: "f32x8", "min_i64".
static bool ends_in_type(const char *name) {
    const char *underscore = strrchr(name, '_');
    const char *word = underscore ? underscore + 1 : name;
    for (Type type = TYPE_BOOL; type <= TYPE_F64; type++) {
        size_t length = strlen(type_name(type));
        if (strncmp(word, type_name(type), length) == 0 &&
            (word[length] == 'x' || (underscore && !word[length])))
            return true;
    }
    return underscore && strcmp(word, "t") == 0;
}

static bool is_reserved(Ctx *ctx, const char *name) {
    return looks_like_macro(name) || ends_in_type(name) ||
           strstr(reserved_words, format_string(ctx, " %s ", name));
}

const char *c_identifier(Ctx *ctx, const char *hint, const char *stem) {
    char *name = allocate(ctx, strlen(hint) + 1, 1);
    size_t length = 0;
    for (const char *c = hint; *c; c++) {
        if (is_upper(*c) || is_lower(*c) || is_digit(*c))
            name[length++] = *c;
        else if (length && name[length - 1] != '_')
            name[length++] = '_';
    }
    if (length && name[length - 1] == '_')
        name[--length] = '\0';
    if (!length)
        return stem;
    return is_digit(name[0]) ? format_string(ctx, "%s_%s", stem, name) : name;
}

static bool is_taken(const TakenNames *names, const char *name) {
    return names && (map_get_name(&names->taken, name) || is_taken(names->outer, name));
}

void reserve_name(Ctx *ctx, TakenNames *names, const char *name) {
    if (!map_get_name(&names->taken, name))
        map_put_name(ctx, &names->taken, name, NEW(ctx, int));
}

const char *claim_name(Ctx *ctx, TakenNames *names, const char *hint, const char *stem) {
    // The end of a long path, such as "/encoder/layer.0/attention/Add", says the most.
    size_t length = hint ? strlen(hint) : 0;
    const char *tail = length > LONGEST_HINT ? hint + length - LONGEST_HINT : hint;
    const char *base = c_identifier(ctx, tail ? tail : "", stem), *name = base;
    if (is_reserved(ctx, name))
        name = format_string(ctx, "%s_", base);
    const char *first = name;
    while (is_taken(names, name)) {
        reserve_name(ctx, names, first);
        int *copies = map_get_name(&names->taken, first);
        name = format_string(ctx, "%s_%d", base, ++*copies);
    }
    reserve_name(ctx, names, name);
    return name;
}

const char *c_element_type(Type type) {
    static const char *const names[] = {
        [TYPE_BOOL] = "uint8_t", [TYPE_I8] = "int8_t",    [TYPE_I16] = "int16_t",
        [TYPE_I32] = "int32_t",  [TYPE_I64] = "int64_t",  [TYPE_U8] = "uint8_t",
        [TYPE_U16] = "uint16_t", [TYPE_U32] = "uint32_t", [TYPE_U64] = "uint64_t",
        [TYPE_F32] = "float",    [TYPE_F64] = "double"};
    assert(is_machine_type(type));
    return names[type];
}

const char *upper_case(Ctx *ctx, const char *string) {
    char *upper = copy_string(ctx, string, strlen(string));
    for (char *c = upper; *c; c++)
        if (is_lower(*c))
            *c = (char)(*c - 'a' + 'A');
    return upper;
}

static const char *float_literal(Ctx *ctx, double value, bool is_double) {
    if (isfinite(value))
        return format_string(ctx, "%s%s", format_float(ctx, value, is_double),
                             is_double ? "" : "f");
    return format_string(ctx, "%s%s%s", signbit(value) ? "-" : "", is_double ? "(double)" : "",
                         isnan(value) ? "NAN" : "INFINITY");
}

const char *c_literal(Ctx *ctx, Type type, Scalar value) {
    if (is_float_type(type))
        return float_literal(ctx, value.f, type == TYPE_F64);
    if (type == TYPE_U32 || type == TYPE_U64)
        return format_string(ctx, "%" PRIu64 "u", (uint64_t)value.i);
    // A minus sign is an operator, so the lowest value of a type is not a literal of that type.
    if (value.i == INT64_MIN || value.i == INT32_MIN)
        return value.i == INT64_MIN ? "INT64_MIN" : "INT32_MIN";
    if (value.i == INT64_MAX || value.i == INT32_MAX)
        return value.i == INT64_MAX ? "INT64_MAX" : "INT32_MAX";
    return format_string(ctx, "%" PRId64, value.i);
}

const char *c_string(Ctx *ctx, const char *string) {
    Text text = {.ctx = ctx};
    print(&text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '?')
            print(&text, "\\%c", *c);
        else if (*c < ' ' || *c > '~')
            print(&text, "\\%03o", *c);
        else
            print(&text, "%c", *c);
    }
    print(&text, "\"");
    return text.chars;
}

const char *comment_text(Ctx *ctx, const char *string) {
    Text text = {.ctx = ctx};
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        bool joins_next = (c[0] == '*' && c[1] == '/') || (c[0] == '/' && c[1] == '*') ||
                          (c[0] == '?' && c[1] == '?');
        if (*c < ' ' || *c > '~' || *c == '\\')
            print(&text, "\\x%02x", *c);
        else
            print(&text, "%c%s", *c, joins_next ? " " : "");
    }
    return text_string(&text);
}

static size_t column_of(const Text *text) {
    size_t column = 0;
    while (column < text->length && text->chars[text->length - 1 - column] != '\n')
        column++;
    return column;
}

void print_wrapped(Text *text, const char *words, const char *margin) {
    for (const char *word = words; *word;) {
        size_t length = 1 + strcspn(word + 1, " ");
        if (word != words && column_of(text) + length + strlen(" */") > LINE_WIDTH)
            print(text, "\n%s", margin);
        print_bytes(text, word, length);
        word += length;
    }
}

const char *join_strings(Ctx *ctx, const Strings *strings, const char *separator) {
    Text text = {.ctx = ctx};
    for (int i = 0; i < strings->count; i++)
        print(&text, "%s%s", i ? separator : "", strings->items[i]);
    return text_string(&text);
}

void print_parenthesised(Text *text, const Strings *items, const char *ending) {
    print(text, "(");
    for (int i = 0; i < items->count; i++) {
        if (i && column_of(text) + strlen(items->items[i]) + strlen(", ) {") > LINE_WIDTH)
            print(text, ",\n        %s", items->items[i]);
        else
            print(text, "%s%s", i ? ", " : "", items->items[i]);
    }
    print(text, ")%s\n", ending);
}

const char *support_file(const char *path) {
    const EmbeddedFile *file = support_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    assert(file->path);
    return file->chars;
}
