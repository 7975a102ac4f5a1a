// protobuf-c on a context's memory.
#include "frontend/readers/protobuf.h"

enum { SMALLEST_WEIGHTS = 1024 };

// Weights get the alignment that kernels want, so that they need no second copy.
static void *allocate_field(void *ctx, size_t size) {
    return size >= SMALLEST_WEIGHTS ? allocate_data(ctx, size) : allocate(ctx, size, 1);
}

static void keep_field(void *ctx, void *field) {
    (void)ctx;
    (void)field;
}

void *unpack_message(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes) {
    ProtobufCAllocator allocator = {allocate_field, keep_field, ctx};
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
