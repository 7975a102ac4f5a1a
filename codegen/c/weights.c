// Declares and writes a program's constants. They lie in one block, each at its offset, except in
// portable source, where each is a typed array and so needs no particular byte order.
#include "codegen/c/weights.h"

#include "ir/base/limits.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_IN_SOURCE = 16 << 20, // bytes; past this a compiler takes seconds to read them
    FORMAT_VERSION = 1,
    BYTES_PER_LINE = 64,
    ELEMENTS_PER_LINE = 6
};

static size_t bytes_of(const Buffer *buffer) {
    return (size_t)buffer->count * (size_t)type_size(buffer->type);
}

static bool has_typed_arrays(const WeightPlan *weights) {
    return weights->storage == WEIGHTS_SOURCE && weights->program->target->is_byte_order_neutral;
}

static int compare_places(const void *a, const void *b) {
    const Buffer *x = *(Buffer *const *)a, *y = *(Buffer *const *)b;
    return x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset)
                                  : x->index - y->index;
}

// The header is "FUSECWTS", then as 64-bit words the version, the bytes that follow the header,
// and a hash of the constants and their places.
static void fill_header(WeightPlan *weights) {
    uint64_t words[] = {FORMAT_VERSION, (uint64_t)weights->program->weight_bytes, 0};
    FOR_EACH (Buffer, buffer, weights->constants)
        words[2] = hash_bytes(words[2] + (uint64_t)buffer->offset, buffer->data, bytes_of(buffer));
    static const uint8_t magic[] = {'F', 'U', 'S', 'E', 'C', 'W', 'T', 'S'};
    memcpy(weights->header, magic, sizeof magic);
    memcpy(weights->header + sizeof magic, words, sizeof words);
}

WeightStorage storage_for(const Program *program, WeightStorage chosen) {
    if (chosen != WEIGHTS_DEFAULT)
        return chosen;
    if (program->weight_bytes > MAX_LINKED_WEIGHT_BYTES)
        return WEIGHTS_FILE;
    bool is_large = program->weight_bytes > LARGEST_IN_SOURCE;
    bool may_include = !program->target->is_iso_c && !program->target->lacks_incbin;
    return is_large && may_include ? WEIGHTS_INCBIN : WEIGHTS_SOURCE;
}

WeightPlan plan_weights(Ctx *ctx, const Program *program, const Buffers *used, const char *prefix,
                        WeightStorage storage) {
    storage = storage_for(program, storage);
    if (storage == WEIGHTS_INCBIN && program->target->lacks_incbin)
        fail(ctx, "--target %s has no --weights incbin; use --weights source or --weights file",
             program->target->name);
    if (storage != WEIGHTS_FILE && program->weight_bytes > MAX_LINKED_WEIGHT_BYTES)
        fail(ctx,
             "the weights take %" PRId64
             " bytes, and over 2 GB cannot be linked into a program; use --weights file",
             program->weight_bytes);
    WeightPlan weights = {.ctx = ctx, .program = program, .prefix = prefix, .storage = storage};
    FOR_EACH (Buffer, buffer, *used)
        if (buffer->kind == BUFFER_CONSTANT)
            PUSH(ctx, weights.constants, buffer);
    if (weights.constants.count)
        qsort(weights.constants.items, (size_t)weights.constants.count, sizeof(Buffer *),
              compare_places);
    if (storage != WEIGHTS_SOURCE)
        fill_header(&weights);
    return weights;
}

static const char *array_name(const WeightPlan *weights, const Buffer *buffer) {
    return format_string(weights->ctx, "%s_weights%d", weights->prefix, buffer->index);
}

static const char *array_declaration(const WeightPlan *weights, const Buffer *buffer) {
    return format_string(weights->ctx, "static const %s %s[%" PRId64 "] IN_WEIGHTS_SECTION",
                         c_element_type(buffer->type), array_name(weights, buffer),
                         buffer->count ? buffer->count : 1);
}

// With room for the zero that ends a string.
static const char *block_declaration(const WeightPlan *weights) {
    return format_string(weights->ctx,
                         "static const unsigned char %s_weights[%" PRId64
                         "] ALIGNED IN_WEIGHTS_SECTION",
                         weights->prefix, weights->program->weight_bytes + 1);
}

static void declare_header(Text *text, const WeightPlan *weights) {
    print(text, "\n/* How this model's weights file begins. */\n");
    print(text, "static const unsigned char %s_header[%d] = {", weights->prefix,
          WEIGHTS_HEADER_BYTES);
    for (int i = 0; i < WEIGHTS_HEADER_BYTES; i++)
        print(text, "%s0x%02x,", i % 16 ? " " : "\n    ", weights->header[i]);
    print(text, "\n};\n");
}

// The hash is in the source so that a build system sees it change when the weights do.
static void declare_included(Text *text, const WeightPlan *weights) {
    const char *name = format_string(weights->ctx, "%s_weights", weights->prefix);
    print(text,
          "\n/* The weights, whose hash is %016" PRIx64 ", are in a file beside this one. */\n",
          hash_bytes(0, weights->header, sizeof weights->header));
    print(text, "#define WEIGHTS_SYMBOL \"%s\"\n#define WEIGHTS_SIZE \"%" PRId64 "\"\n%s", name,
          weights->program->weight_bytes, support_file("codegen/c/support/incbin.inc"));
    print(text, "extern const unsigned char %s[] __asm__(WEIGHTS_SYMBOL)\n", name);
    print(text, "    __attribute__((aligned(64))) HIDDEN_WEIGHTS;\n");
}

static void declare_in_source(CFile *file, const WeightPlan *weights) {
    print(&file->code, "\n/* The values are at the end of this file. */\n");
    if (!has_typed_arrays(weights)) {
        print(&file->code, "%s;\n", block_declaration(weights));
        return;
    }
    FOR_EACH (Buffer, buffer, weights->constants) {
        reserve_name(file->ctx, &file->names, array_name(weights, buffer));
        print(&file->code, "%s;\n", array_declaration(weights, buffer));
    }
}

void declare_weights(CFile *file, const WeightPlan *weights) {
    if (weights->storage == WEIGHTS_FILE)
        declare_header(&file->code, weights);
    else if (weights->storage == WEIGHTS_INCBIN)
        declare_included(&file->code, weights);
    else if (weights->constants.count)
        declare_in_source(file, weights);
}

const char *locate_constant(Ctx *ctx, const Buffer *buffer, const void *state) {
    const WeightPlan *weights = state;
    assert(buffer->kind == BUFFER_CONSTANT);
    if (has_typed_arrays(weights))
        return array_name(weights, buffer);
    if (weights->storage == WEIGHTS_FILE)
        return format_string(ctx, "((const char *)weights + %" PRId64 ")",
                             WEIGHTS_HEADER_BYTES + buffer->offset);
    return format_string(ctx, "(%s_weights + %" PRId64 ")", weights->prefix, buffer->offset);
}

#define SCRAMBLER UINT64_C(0x9e3779b97f4a7c15)

// Each word, folded on itself, times an odd number for its place. Any one changed word changes the
// sum, and the zeros between constants add nothing.
static uint64_t checksum(const WeightPlan *weights) {
    uint64_t sum = 0;
    FOR_EACH (Buffer, buffer, weights->constants)
        for (size_t i = 0, size = bytes_of(buffer); i < size; i += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, (const char *)buffer->data + i,
                   size - i < sizeof word ? size - i : sizeof word);
            uint64_t factor = (WEIGHTS_HEADER_BYTES + (uint64_t)buffer->offset + i) * SCRAMBLER;
            sum += (word ^ word >> 32) * (factor | 1);
        }
    return sum;
}

void print_checksum_test(Text *text, const WeightPlan *weights, int status) {
    int64_t end = WEIGHTS_HEADER_BYTES + weights->program->weight_bytes;
    print(
        text,
        "/* Each word times an odd number for its place, scrambled by 2^64 / the golden ratio. */\n"
        "uint64_t sum = 0;\n"
        "for (uint64_t i = %d; i < %" PRId64 "; i += 8) {\n"
        "    uint64_t word = 0;\n",
        WEIGHTS_HEADER_BYTES, end);
    if (end % 8)
        print(text,
              "    if (i == %" PRId64 ")\n"
              "        memcpy(&word, (const char *)weights + i, %d);\n"
              "    else\n    ",
              end - end % 8, (int)(end % 8));
    print(text,
          "    memcpy(&word, (const char *)weights + i, 8);\n"
          "    sum += (word ^ word >> 32) * (i * UINT64_C(0x%" PRIx64 ") | 1);\n"
          "}\n"
          "if (sum != UINT64_C(0x%" PRIx64 "))\n"
          "    return %d;\n",
          SCRAMBLER, checksum(weights), status);
}

// Hexadecimal floats are exact, quick to print and to read, and the same in every locale.
static void write_element_as_c(Ctx *ctx, FILE *source, Type type, Scalar value) {
    if (is_float_type(type) && isfinite(value.f)) {
        int exponent, digits = type == TYPE_F32 ? 24 : 53;
        uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(value.f), &exponent), digits);
        fprintf(source, "%s0x%" PRIx64 "p%d%s,", signbit(value.f) ? "-" : "", mantissa,
                mantissa ? exponent - digits : 0, type == TYPE_F32 ? "f" : "");
    } else if (!is_float_type(type) && type_size(type) < 4) {
        fprintf(source, "%d,", (int)value.i);
    } else {
        fprintf(source, "%s,", c_literal(ctx, type, value));
    }
}

static void write_array(FILE *source, const WeightPlan *weights, const Buffer *buffer) {
    int per_line = ELEMENTS_PER_LINE * (type_size(buffer->type) == 1 ? 3 : 1);
    fprintf(source, "\n%s = {%s", array_declaration(weights, buffer), buffer->count ? "" : "0");
    for (int64_t i = 0; i < buffer->count; i++) {
        fputs(i % per_line ? " " : "\n    ", source);
        write_element_as_c(weights->ctx, source, buffer->type,
                           read_element(buffer->type, buffer->data, i));
    }
    fputs("\n};\n", source);
}

// Compilers read a string many times faster than a list of numbers.
static void write_string(FILE *source, const uint8_t *bytes, size_t size) {
    for (size_t start = 0; start < size; start += BYTES_PER_LINE) {
        char line[4 * BYTES_PER_LINE + 3], *next = line;
        *next++ = '"';
        for (size_t i = start; i < size && i < start + BYTES_PER_LINE; i++) {
            uint8_t byte = bytes[i];
            if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
                *next++ = (char)byte;
                continue;
            }
            *next++ = '\\';
            for (int shift = 6; shift >= 0; shift -= 3)
                *next++ = (char)('0' + ((byte >> shift) & 7));
        }
        *next++ = '"';
        *next++ = '\n';
        fwrite(line, 1, (size_t)(next - line), source);
    }
}

static void write_raw(FILE *file, const uint8_t *bytes, size_t size) {
    fwrite(bytes, 1, size, file);
}

typedef void (*ByteWriter)(FILE *file, const uint8_t *bytes, size_t size);

static void write_zeros(FILE *file, ByteWriter write, int64_t count) {
    static const uint8_t zeros[BYTES_PER_LINE];
    for (; count > 0; count -= BYTES_PER_LINE)
        write(file, zeros, count < BYTES_PER_LINE ? (size_t)count : BYTES_PER_LINE);
}

static void write_block(FILE *file, ByteWriter write, const WeightPlan *weights) {
    int64_t end = 0;
    FOR_EACH (Buffer, buffer, weights->constants) {
        if (!buffer->count)
            continue;
        assert(buffer->offset >= end);
        write_zeros(file, write, buffer->offset - end);
        write(file, buffer->data, bytes_of(buffer));
        end = buffer->offset + (int64_t)bytes_of(buffer);
    }
    write_zeros(file, write, weights->program->weight_bytes - end);
}

void write_weights_as_c(FILE *source, const WeightPlan *weights) {
    if (has_typed_arrays(weights)) {
        FOR_EACH (Buffer, buffer, weights->constants)
            write_array(source, weights, buffer);
    } else if (weights->constants.count) {
        fprintf(source, "\n%s =\n", block_declaration(weights));
        write_block(source, write_string, weights);
        fputs("\"\";\n", source);
    }
}

void write_weights_file(FILE *file, const WeightPlan *weights) {
    if (weights->storage == WEIGHTS_FILE)
        write_raw(file, weights->header, sizeof weights->header);
    write_block(file, write_raw, weights);
}
