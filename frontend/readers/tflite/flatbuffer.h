// Reads the tables of a FlatBuffer. Whatever lies outside the file is an error, never a read.
#ifndef FUSEC_FRONTEND_READERS_TFLITE_FLATBUFFER_H
#define FUSEC_FRONTEND_READERS_TFLITE_FLATBUFFER_H

#include "ir/base/files.h"
#include "ir/expr/types.h"

typedef struct {
    Ctx *ctx;
    Bytes bytes;
    size_t allowance; // of bytes yet to be decoded
} FlatBuffer;

// One that is absent has the position 0, and no fields.
typedef struct {
    FlatBuffer *file;
    size_t position;
} FlatTable;

// One that is absent is empty.
typedef struct {
    FlatBuffer *file;
    size_t position; // of the first item
    int count;
    Type type; // of the items; a table is a u32
} FlatVector;

FlatTable flat_root(Ctx *ctx, Bytes bytes);
Bytes flat_bytes(const FlatBuffer *file, uint64_t position, uint64_t size);

// Any number of tables can share one part of the file. So whoever makes something of a part counts
// its size here, which fails once the total is many times that of the file.
void count_decoded(FlatBuffer *file, size_t bytes);

// Fields go by their number in the schema.
Scalar flat_scalar(FlatTable table, int field, Type type, Scalar fallback);
int64_t flat_integer(FlatTable table, int field, Type type); // 0 if it is absent
FlatTable flat_table(FlatTable table, int field);
FlatVector flat_vector(FlatTable table, int field, Type type);
FlatVector flat_tables(FlatTable table, int field);
const char *flat_string(FlatTable table, int field);

Scalar flat_item(FlatVector vector, int index);
int64_t *flat_integers(FlatVector vector);

// `what` names the items, for the message if there is none at `index`.
FlatTable flat_table_at(FlatVector tables, int64_t index, const char *what);

#endif
