// Unpacking a protobuf message into a context.
#ifndef FUSEC_FRONTEND_READERS_PROTOBUF_H
#define FUSEC_FRONTEND_READERS_PROTOBUF_H

#include "ir/base/files.h"

#include <protobuf-c/protobuf-c.h>

// Returns NULL if `bytes` are not such a message. The result does not point into `bytes`, and each
// of its fields is aligned for any element type.
void *unpack_message(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes);

typedef struct {
    size_t offset, size;
} FieldPlace;

// The same, but each large field called `name` is left empty, and the field NAME_place beside it
// holds a FieldPlace: where it lies in `bytes`. It is also quicker over long lists of numbers.
// Also NULL if that would save little.
void *unpack_around(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes,
                    const char *name);

Bytes field_bytes(ProtobufCBinaryData field);

// Packs straight into `stream`, which keeps any error.
void write_message(FILE *stream, const ProtobufCMessage *message);

#endif
