// Names, numbers and constant tensors as `.fuse` text, for both dumps.
#include "frontend/expand/expansion.h"

#include "frontend/strings/block.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_INLINE_ELEMENTS = 64 };

const char *name_as_text(Ctx *ctx, const char *name) {
    static const char word_characters[] =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    bool is_word = *name > '9' && !name[strspn(name, word_characters)];
    if (is_word && !is_reserved_word(name))
        return name;
    Text text = {.ctx = ctx};
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        print(&text, *c < ' ' || *c == '`' || *c == '\\' ? "\\u%04x" : "%c", *c);
    return format_string(ctx, "`%s`", text_string(&text));
}

void print_number(Text *text, Type type, Scalar value) {
    if (type == TYPE_BOOL)
        print(text, "%s", value.i ? "true" : "false");
    else if (is_float_type(type))
        print(text, "%s", format_float(text->ctx, value.f, type == TYPE_F64));
    else if (type == TYPE_U64)
        print(text, "%" PRIu64, (uint64_t)value.i);
    else
        print(text, "%" PRId64, value.i);
}

static void print_element(Text *text, const Array *array, int64_t index) {
    Type type = storage_type(array->type);
    if (array->type == TYPE_STRING) {
        Bytes string = string_at(array, index);
        const char *chars = copy_string(text->ctx, (const char *)string.data, string.size);
        print(text, "%s", quote_string(text->ctx, chars));
        return;
    }
    if (!is_complex_type(array->type)) {
        print_number(text, type, read_element(type, array->data, index));
        return;
    }
    print(text, "complex(%s(", type_name(type));
    print_number(text, type, read_element(type, array->data, 2 * index));
    print(text, "), ");
    print_number(text, type, read_element(type, array->data, 2 * index + 1));
    print(text, ")");
}

static void print_rows(Text *text, const Array *array, int axis, int64_t *next) {
    if (axis == array->rank) {
        print_element(text, array, (*next)++);
        return;
    }
    print(text, "[");
    for (int64_t i = 0; i < array->shape[axis]; i++) {
        print(text, "%s", i ? ", " : "");
        print_rows(text, array, axis + 1, next);
    }
    print(text, "]");
}

static void print_sizes(Text *text, const Array *array) {
    print(text, "[");
    for (int axis = 0; axis < array->rank; axis++)
        print(text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    print(text, "]");
}

static void print_literal(Text *text, const Array *array) {
    bool is_bits = !is_machine_type(array->type) && !is_complex_type(array->type) &&
                   array->type != TYPE_STRING;
    const char *type = type_name(is_bits ? storage_type(array->type) : array->type);
    int64_t next = 0;
    print(text, "%s", is_bits ? "bitcast(" : "");
    if (array->rank && array_count(array)) {
        print(text, "%s", type);
        print_rows(text, array, 0, &next);
    } else {
        print(text, "reshape(%s[", type);
        if (!array->rank)
            print_element(text, array, 0);
        print(text, "], ");
        print_sizes(text, array);
        print(text, ")");
    }
    if (is_bits)
        print(text, ", %s)", type_name(array->type));
}

static void write_aligned(ConstantPrinter *printer, const void *data, size_t size) {
    static const char zeros[DATA_ALIGNMENT] = {0};
    size_t padding = (DATA_ALIGNMENT - size % DATA_ALIGNMENT) % DATA_ALIGNMENT;
    fwrite(data, 1, size, printer->stream);
    fwrite(zeros, 1, padding, printer->stream);
    printer->offset += (int64_t)(size + padding);
}

// Which no literal can hold.
static bool has_null_byte(const Array *array) {
    for (int64_t i = 0; array->type == TYPE_STRING && i < array_count(array); i++)
        if (memchr(string_at(array, i).data, 0, string_at(array, i).size))
            return true;
    return false;
}

void print_constant(ConstantPrinter *printer, const Array *array) {
    Text *text = printer->text;
    if (array_count(array) <= MOST_INLINE_ELEMENTS && !has_null_byte(array)) {
        print_literal(text, array);
        return;
    }
    if (printer->file && !printer->stream) {
        printer->stream = create_file(text->ctx, printer->file->pending, printer->file->path);
        write_aligned(printer, CONSTANTS_MAGIC, sizeof CONSTANTS_MAGIC);
    }
    print(text, "stored(%s, ", type_name(array->type));
    print_sizes(text, array);
    print(text, ", %" PRId64 ")", printer->offset);
    if (printer->stream)
        write_aligned(printer, array->data, array_bytes(array));
}

void print_script(Text *text, const ConstantPrinter *printer) {
    print(text, "fusec 1\n");
    if (printer->stream)
        print(text, "constants %s\n", quote_string(text->ctx, base_name(printer->file->path)));
    print_text(text, printer->text);
}
