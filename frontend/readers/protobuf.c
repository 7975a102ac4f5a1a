// protobuf-c on a context's memory.
#include "frontend/readers/protobuf.h"

#include "ir/base/collections.h"
#include "ir/base/snapshots.h"
#include "ir/base/text.h"

#include <string.h>

enum { SMALLEST_WEIGHTS = 1024, SMALLEST_LEFT_IN_PLACE = 4096, MOST_FREED_BLOCKS = 64 };

// protobuf-c copies each field. Those of a large message go to one block of huge pages, since
// otherwise page faults take most of the time that it takes to read a model.
typedef struct {
    Ctx *ctx;
    char *next;
    size_t room;
    Map blocks;          // the large allocations, by their address
    LIST(Bytes *) freed; // of those
} FieldMemory;

static void reserve_huge_pages(FieldMemory *memory, size_t size) {
    char *block = allocate_decoded(memory->ctx, size + HUGE_PAGE);
    memory->next = block + (HUGE_PAGE - (uintptr_t)block % HUGE_PAGE);
    memory->room = size;
    prefer_huge_pages(memory->next, size);
}

// Weights get the alignment that kernels want, so that they need no second copy.
static void *allocate_block(FieldMemory *memory, size_t size) {
    size = (size + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    if (size > memory->room)
        return allocate_decoded(memory->ctx, size);
    memory->room -= size;
    memory->next += size;
    return memory->next - size;
}

// While it reads a message, protobuf-c keeps 32 bytes for each item of a list, in blocks of a few
// fixed sizes. A forest has a dozen lists of millions, so those blocks are used again.
static void *allocate_field(void *state, size_t size) {
    FieldMemory *memory = state;
    if (size < SMALLEST_WEIGHTS)
        return allocate(memory->ctx, size, 1);
    FOR_EACH (Bytes, block, memory->freed) {
        if (block->size == size) {
            memory->freed.items[block_at] = memory->freed.items[--memory->freed.count];
            return (void *)block->data;
        }
    }
    Bytes block = {allocate_block(memory, size), size};
    map_put(memory->ctx, &memory->blocks, block.data, COPY_ARRAY(memory->ctx, Bytes, &block, 1));
    return (void *)block.data;
}

static void free_field(void *state, void *field) {
    FieldMemory *memory = state;
    Bytes *block = map_get(&memory->blocks, field);
    if (block && memory->freed.count < MOST_FREED_BLOCKS)
        PUSH(memory->ctx, memory->freed, block);
}

void *unpack_message(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes) {
    FieldMemory memory = {.ctx = ctx};
    if (bytes.size > HUGE_PAGE)
        reserve_huge_pages(&memory, bytes.size + HUGE_PAGE);
    ProtobufCAllocator allocator = {allocate_field, free_field, &memory};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
}

// A copy of a message without its large fields, as protobuf-c can leave nothing where it lies.
// Its lists of numbers are packed, since protobuf-c is slow to read an item to a field.
typedef struct {
    const uint8_t *whole;
    const char *name, *place_name;
    uint8_t *copy; // NULL while it is only measured
    size_t size;
    size_t packed_items;
} Outline;

enum { FULL_VARINT = 5 };         // a tag or a length of ours is padded to so many bytes
enum { BYTES_WORTH_AN_ITEM = 8 }; // to copy so many costs less than to read one item unpacked

static void add_to_outline(Outline *outline, const void *bytes, size_t size) {
    if (outline->copy)
        memcpy(outline->copy + outline->size, bytes, size);
    outline->size += size;
}

static void set_varint(const Outline *outline, size_t at, size_t value) {
    for (int n = 0; outline->copy && n < FULL_VARINT; n++)
        outline->copy[at + n] = (uint8_t)((value >> 7 * n & 0x7f) | (n + 1 < FULL_VARINT) << 7);
}

// Returns where its contents start, just after its length.
static size_t begin_field(Outline *outline, const ProtobufCFieldDescriptor *field, size_t length) {
    set_varint(outline, outline->size, field->id << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    set_varint(outline, outline->size + FULL_VARINT, length);
    return outline->size += (size_t)2 * FULL_VARINT;
}

static bool take_varint(Bytes *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && rest->size; shift += 7) {
        *value |= (uint64_t)(*rest->data & 0x7f) << shift;
        rest->size--;
        if (*rest->data++ < 0x80)
            return true;
    }
    return false;
}

// False if the field is damaged. A varint has no contents.
static bool take_field(Bytes *rest, uint64_t *tag, Bytes *contents) {
    uint64_t size = 0, ignored;
    if (!take_varint(rest, tag) || *tag > UINT32_MAX)
        return false;
    if (*tag % 8 == PROTOBUF_C_WIRE_TYPE_32BIT || *tag % 8 == PROTOBUF_C_WIRE_TYPE_64BIT)
        size = *tag % 8 == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
    else if (!take_varint(rest, *tag % 8 == PROTOBUF_C_WIRE_TYPE_VARINT ? &ignored : &size))
        return false;
    if (size > rest->size)
        return false;
    *contents = (Bytes){rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return true;
}

// The list of numbers that `rest` starts with an item of, if it does. Its tag is one byte.
static const ProtobufCFieldDescriptor *list_at(const ProtobufCMessageDescriptor *type, Bytes rest) {
    unsigned tag = *rest.data, wire = tag % 8;
    if (tag >= 0x80 || wire == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return NULL;
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(type, tag / 8);
    if (!field || field->label != PROTOBUF_C_LABEL_REPEATED)
        return NULL;
    bool has_floats = field->type == PROTOBUF_C_TYPE_FLOAT && wire == PROTOBUF_C_WIRE_TYPE_32BIT;
    bool has_ints = field->type == PROTOBUF_C_TYPE_INT64 && wire == PROTOBUF_C_WIRE_TYPE_VARINT;
    return has_floats || has_ints ? field : NULL;
}

// Takes the items that follow each other. False if one is damaged.
static bool pack_list(Outline *outline, const ProtobufCFieldDescriptor *field, Bytes *rest) {
    size_t first = begin_field(outline, field, 0), size = first, items = 0;
    const uint8_t *at = rest->data, *end = at + rest->size;
    bool has_floats = field->type == PROTOBUF_C_TYPE_FLOAT;
    for (uint8_t tag = *at, *copy = outline->copy; at < end && *at == tag; items++) {
        const uint8_t *item = ++at;
        do {
            if (at == end)
                return false;
            if (copy)
                copy[size] = *at;
            size++, at++;
        } while (has_floats ? at - item < 4 : at[-1] >= 0x80);
    }
    *rest = (Bytes){at, (size_t)(end - at)};
    outline->size = size;
    outline->packed_items += items;
    set_varint(outline, first - FULL_VARINT, size - first);
    return true;
}

// None of our descriptors holds itself, so they bound the depth.
static bool outline_message(Outline *outline, const ProtobufCMessageDescriptor *type, Bytes rest) {
    while (rest.size) {
        const ProtobufCFieldDescriptor *list = list_at(type, rest);
        if (list) {
            if (!pack_list(outline, list, &rest))
                return false;
            continue;
        }
        const uint8_t *start = rest.data;
        uint64_t tag;
        Bytes contents;
        if (!take_field(&rest, &tag, &contents))
            return false;
        bool is_large = tag % 8 == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED &&
                        contents.size >= SMALLEST_LEFT_IN_PLACE;
        const ProtobufCFieldDescriptor *field =
            is_large ? protobuf_c_message_descriptor_get_field(type, (unsigned)(tag / 8)) : NULL;
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE) {
            size_t first = begin_field(outline, field, 0);
            if (!outline_message(outline, field->descriptor, contents))
                return false;
            set_varint(outline, first - FULL_VARINT, outline->size - first);
        } else if (field && strcmp(field->name, outline->name) == 0) {
            FieldPlace place = {(size_t)(contents.data - outline->whole), contents.size};
            begin_field(outline, field, 0);
            begin_field(outline,
                        protobuf_c_message_descriptor_get_field_by_name(type, outline->place_name),
                        sizeof place);
            add_to_outline(outline, &place, sizeof place);
        } else {
            add_to_outline(outline, start, (size_t)(rest.data - start));
        }
    }
    return true;
}

void *unpack_around(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes,
                    const char *name) {
    Outline outline = {bytes.data, name, .place_name = format_string(ctx, "%s_place", name)};
    if (!outline_message(&outline, descriptor, bytes) ||
        outline.size >= bytes.size / 2 + BYTES_WORTH_AN_ITEM * outline.packed_items)
        return NULL;
    outline.copy = allocate_data(ctx, outline.size);
    outline.size = 0;
    outline_message(&outline, descriptor, bytes);
    void *message = unpack_message(ctx, descriptor, (Bytes){outline.copy, outline.size});
    release_data(ctx, outline.copy);
    return message;
}

Bytes field_bytes(ProtobufCBinaryData field) {
    return (Bytes){field.data, field.len};
}

typedef struct {
    ProtobufCBuffer base;
    FILE *stream;
} StreamBuffer;

static void append_to_stream(ProtobufCBuffer *buffer, size_t size, const uint8_t *data) {
    if (size)
        fwrite(data, 1, size, ((StreamBuffer *)buffer)->stream);
}

void write_message(FILE *stream, const ProtobufCMessage *message) {
    StreamBuffer buffer = {{append_to_stream}, stream};
    protobuf_c_message_pack_to_buffer(message, &buffer.base);
}
