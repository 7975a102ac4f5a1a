// A tensor of strings outside the compiler: in a model, a file or a call. It is one block, of an
// i64 offset for each string and one for the end, and then all the bytes.
#ifndef FUSEC_FRONTEND_STRINGS_BLOCK_H
#define FUSEC_FRONTEND_STRINGS_BLOCK_H

#include "frontend/model.h"
#include "ir/base/files.h"

size_t offsets_bytes(int64_t count); // where the bytes of so many strings start
size_t block_bytes(const void *block, int64_t count);

Bytes string_at(const Array *array, int64_t index);
void set_strings(Ctx *ctx, Array *array, const Bytes *strings); // one for each element, copied

// Why `room`, which is aligned, does not start with a block of so many strings; or NULL.
const char *fault_of_block(Bytes room, int64_t count);

#endif
