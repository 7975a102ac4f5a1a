// numpy's .npy files: a magic string, a version, a Python dictionary, and the elements.
#include "frontend/readers/tensor_files.h"
#include "frontend/strings/fixed_width.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = 6, LENGTH_AT = 8 };

static const char *const dtypes[TYPE_COUNT] = {
    [TYPE_BOOL] = "b1", [TYPE_I8] = "i1",    [TYPE_I16] = "i2", [TYPE_I32] = "i4",
    [TYPE_I64] = "i8",  [TYPE_U8] = "u1",    [TYPE_U16] = "u2", [TYPE_U32] = "u4",
    [TYPE_U64] = "u8",  [TYPE_F16] = "f2",   [TYPE_F32] = "f4", [TYPE_F64] = "f8",
    [TYPE_C64] = "c8",  [TYPE_C128] = "c16",
};

// numpy stores a type that it lacks, such as bf16, as so many plain bytes.
static const char *dtype_of(Ctx *ctx, Type type) {
    return dtypes[type] ? dtypes[type] : format_string(ctx, "V%d", type_size(type));
}

bool is_npy(Bytes bytes) {
    return bytes.size >= MAGIC_SIZE && memcmp(bytes.data, MAGIC, MAGIC_SIZE) == 0;
}

// Takes the dictionary off the front of `bytes`.
static const char *take_header(Ctx *ctx, Bytes *bytes) {
    int version = bytes->size > MAGIC_SIZE ? bytes->data[MAGIC_SIZE] : 1;
    if (version < 1 || version > 3)
        fail(ctx, "version %d of the .npy format is not supported", version);
    size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    uint32_t length = 0;
    if (bytes->size >= start)
        memcpy(&length, bytes->data + LENGTH_AT, start - LENGTH_AT);
    if (bytes->size < start + length)
        fail(ctx, "the file is cut short in its header");
    const char *header = copy_string(ctx, (const char *)bytes->data + start, length);
    *bytes = (Bytes){bytes->data + start + length, bytes->size - start - length};
    return header;
}

static const char *find_value(Ctx *ctx, const char *header, const char *key) {
    const char *value = strstr(header, key);
    if (!value)
        fail(ctx, "the .npy header has no '%s'", key);
    value += strlen(key);
    return value + strspn(value, "'\": \t");
}

static Type parse_type(Ctx *ctx, const char *description, Type declared) {
    if (*description == '[')
        fail(ctx, "structured arrays are not supported");
    description += strspn(description, "<>|=");
    const char *dtype = copy_string(ctx, description, strcspn(description, "'\""));
    if (*dtype == 'O')
        fail(ctx,
             "an array of objects is a pickle, which is not read; save strings with astype(str)");
    if (*dtype == 'S' || *dtype == 'U')
        return TYPE_STRING;
    for (int type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (dtypes[type] && strcmp(dtype, dtypes[type]) == 0)
            return (Type)type;
    if (declared && strcmp(dtype, dtype_of(ctx, declared)) == 0)
        return declared;
    if (strcmp(dtype, "f1") == 0) // as ml_dtypes has it
        return TYPE_F8E5M2;
    fail(ctx, "the numpy type '%.20s' is not supported", dtype);
}

static Array *parse_shape(Ctx *ctx, const char *text, Type type) {
    int64_t shape[MAX_RANK + 1];
    int rank = 0;
    for (text += strspn(text, "( "); *text != ')' && rank <= MAX_RANK; rank++) {
        char *end;
        shape[rank] = strtoll(text, &end, 10);
        if (end == text)
            fail(ctx, "the .npy header has a malformed shape");
        text = end + strspn(end, "L, ");
    }
    return new_array(ctx, type, rank, shape);
}

static size_t fortran_position(const Array *array, int64_t index) {
    int64_t position = 0;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        position = position * array->shape[axis] + index % array->shape[axis];
        index /= array->shape[axis];
    }
    return (size_t)position;
}

static const void *rearrange(Ctx *ctx, const Array *array, const uint8_t *from, bool is_fortran,
                             bool is_big_endian) {
    size_t size = (size_t)type_size(array->type);
    size_t flip = is_big_endian ? (size_t)type_size(storage_type(array->type)) - 1 : 0;
    uint8_t *data = allocate_data(ctx, array_bytes(array)), *next = data;
    for (int64_t i = 0, count = array_count(array); i < count; i++) {
        const uint8_t *element =
            from + size * (is_fortran ? fortran_position(array, i) : (size_t)i);
        for (size_t byte = 0; byte < size; byte++)
            *next++ = array->type == TYPE_BOOL ? *element != 0 : element[byte ^ flip];
    }
    return data;
}

static void read_strings(Ctx *ctx, Array *array, Bytes bytes, const char *description,
                         bool is_fortran) {
    int64_t count = array_count(array);
    const char *kind = description + strspn(description, "<>|=");
    size_t width = count ? bytes.size / (size_t)count : 0, unit = *kind == 'U' ? 4 : 1;
    if (count > MAX_STRING_BLOCK_BYTES / 8 || width * (size_t)count != bytes.size || width % unit ||
        (count && (!width || width / unit != strtoull(kind + 1, NULL, 10))))
        fail(ctx, "its %zu bytes of data do not suit %" PRId64 " strings of its type", bytes.size,
             count);
    Bytes *cells = NEW_ARRAY(ctx, Bytes, count);
    for (int64_t i = 0; i < count; i++)
        cells[i] = (Bytes){
            bytes.data + width * (is_fortran ? fortran_position(array, i) : (size_t)i), width};
    set_padded_strings(ctx, array, cells,
                       *kind == 'S'          ? CELL_BYTES
                       : *description == '>' ? CELL_BIG_UNICODE
                                             : CELL_UNICODE);
}

Array *read_npy(Ctx *ctx, Bytes bytes, Type declared) {
    const char *header = take_header(ctx, &bytes);
    const char *description = find_value(ctx, header, "descr");
    Type type = parse_type(ctx, description, declared);
    Array *array = parse_shape(ctx, find_value(ctx, header, "shape"), type);
    bool is_fortran = *find_value(ctx, header, "fortran_order") == 'T';
    if (type == TYPE_STRING) {
        read_strings(ctx, array, bytes, description, is_fortran);
        return array;
    }
    if (bytes.size != array_bytes(array))
        fail(ctx, "it has %zu bytes of data, but %" PRId64 " elements of %s take %zu", bytes.size,
             array_count(array), type_name(type), array_bytes(array));
    bool is_big_endian = *description == '>';
    bool is_aligned = (uintptr_t)bytes.data % (uintptr_t)type_size(type) == 0;
    bool is_usable = is_aligned && !is_fortran && !is_big_endian && type != TYPE_BOOL;
    array->data =
        is_usable ? bytes.data : rearrange(ctx, array, bytes.data, is_fortran, is_big_endian);
    return array;
}

void write_npy(Ctx *ctx, FILE *stream, const Array *array) {
    Text header = {.ctx = ctx};
    PaddedStrings strings =
        array->type == TYPE_STRING ? pad_strings(ctx, array) : (PaddedStrings){0};
    if (strings.width)
        print(&header, "{'descr': '%s%zu", strings.kind == CELL_BYTES ? "|S" : "<U", strings.width);
    else
        print(&header, "{'descr': '%c%s", type_size(array->type) == 1 ? '|' : '<',
              dtype_of(ctx, array->type));
    print(&header, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < array->rank; axis++)
        print(&header, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    print(&header, "%s), }", array->rank == 1 ? "," : "");
    while ((LENGTH_AT + 2 + header.length + 1) % DATA_ALIGNMENT)
        print(&header, " ");
    print(&header, "\n");
    fprintf(stream, MAGIC "%c%c%c%c%s", 1, 0, (int)(header.length & 255), (int)(header.length >> 8),
            header.chars);
    if (strings.width)
        write_padded_strings(ctx, stream, &strings);
    else if (array_bytes(array))
        fwrite(array->data, 1, array_bytes(array), stream);
}
