// protobuf-c on a context's memory.
#include "frontend/readers/protobuf.h"

#include "ir/base/snapshots.h"

enum { SMALLEST_WEIGHTS = 1024 };

// protobuf-c copies each field. Those of a large message go to one block of huge pages, since
// otherwise page faults take most of the time that it takes to read a model.
typedef struct {
    Ctx *ctx;
    char *next;
    size_t room;
} FieldMemory;

static void reserve_huge_pages(FieldMemory *memory, size_t size) {
    char *block = allocate_decoded(memory->ctx, size + HUGE_PAGE);
    memory->next = block + (HUGE_PAGE - (uintptr_t)block % HUGE_PAGE);
    memory->room = size;
    prefer_huge_pages(memory->next, size);
}

// Weights get the alignment that kernels want, so that they need no second copy.
static void *allocate_field(void *state, size_t size) {
    FieldMemory *memory = state;
    if (size < SMALLEST_WEIGHTS)
        return allocate(memory->ctx, size, 1);
    size = (size + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    if (size > memory->room)
        return allocate_decoded(memory->ctx, size);
    memory->room -= size;
    memory->next += size;
    return memory->next - size;
}

static void keep_field(void *state, void *field) {
    (void)state;
    (void)field;
}

void *unpack_message(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes) {
    FieldMemory memory = {.ctx = ctx};
    if (bytes.size > HUGE_PAGE)
        reserve_huge_pages(&memory, bytes.size + HUGE_PAGE);
    ProtobufCAllocator allocator = {allocate_field, keep_field, &memory};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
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
