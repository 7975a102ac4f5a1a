#include "frontend/strings/fixed_width.h"

#include <iconv.h>
#include <inttypes.h>
#include <string.h>

enum { UNICODE_BYTES = 4 };

static size_t character_bytes(CellKind kind) {
    return kind == CELL_BYTES ? 1 : UNICODE_BYTES;
}

// Converts each text in place, up to one that is not sound. Returns how many it has converted.
static int64_t convert(Ctx *ctx, const char *to, const char *from, Bytes *texts, int64_t count) {
    size_t room = 0;
    for (int64_t i = 0; i < count; i++)
        room += texts[i].size * (strcmp(from, "UTF-8") == 0 ? UNICODE_BYTES : 1);
    char *next = allocate(ctx, room + 1, 1);
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        fail(ctx, "the C library cannot convert %s to %s", from, to);
    int64_t done = 0;
    for (; done < count; done++) {
        char *source = (char *)texts[done].data, *start = next;
        if (iconv(converter, &source, &texts[done].size, &next, &room) == (size_t)-1)
            break;
        texts[done] = (Bytes){(const uint8_t *)start, (size_t)(next - start)};
    }
    iconv_close(converter);
    return done;
}

bool is_utf8(Ctx *ctx, Bytes text) {
    return convert(ctx, "UCS-4LE", "UTF-8", &text, 1) == 1;
}

void set_padded_strings(Ctx *ctx, Array *array, const Bytes *cells, CellKind kind) {
    int64_t count = array_count(array);
    size_t unit = character_bytes(kind);
    Bytes *texts = COPY_ARRAY(ctx, Bytes, cells, count);
    for (int64_t i = 0; i < count; i++) {
        while (texts[i].size && !texts[i].data[texts[i].size - 1])
            texts[i].size--;
        texts[i].size = (texts[i].size + unit - 1) / unit * unit;
    }
    const char *encoding = kind == CELL_UNICODE ? "UCS-4LE" : "UCS-4BE";
    int64_t sound = kind == CELL_BYTES ? count : convert(ctx, "UTF-8", encoding, texts, count);
    if (sound < count)
        fail(ctx, "string number %" PRId64 " is not Unicode text", sound);
    set_strings(ctx, array, texts);
}

static Bytes *list_strings(Ctx *ctx, const Array *array) {
    Bytes *texts = NEW_ARRAY(ctx, Bytes, array_count(array));
    for (int64_t i = 0, count = array_count(array); i < count; i++) {
        texts[i] = string_at(array, i);
        if (texts[i].size && !texts[i].data[texts[i].size - 1])
            fail(ctx, "a string ends in a null byte, which .npy would lose; add --format pb");
    }
    return texts;
}

PaddedStrings pad_strings(Ctx *ctx, const Array *array) {
    PaddedStrings strings = {CELL_UNICODE, 1, array_count(array), list_strings(ctx, array)};
    if (convert(ctx, "UCS-4LE", "UTF-8", strings.cells, strings.count) < strings.count) {
        strings.kind = CELL_BYTES;
        strings.cells = list_strings(ctx, array);
    }
    for (int64_t i = 0; i < strings.count; i++) {
        size_t width = strings.cells[i].size / character_bytes(strings.kind);
        strings.width = width > strings.width ? width : strings.width;
    }
    return strings;
}

void write_padded_strings(Ctx *ctx, FILE *stream, const PaddedStrings *strings) {
    size_t size = strings->width * character_bytes(strings->kind);
    const void *zeros = allocate(ctx, size, 1);
    for (int64_t i = 0; i < strings->count; i++) {
        fwrite(strings->cells[i].data, 1, strings->cells[i].size, stream);
        fwrite(zeros, 1, size - strings->cells[i].size, stream);
    }
}
