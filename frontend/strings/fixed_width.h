// Strings as numpy keeps them: in cells of one width, padded with zeros.
#ifndef FUSEC_FRONTEND_STRINGS_FIXED_WIDTH_H
#define FUSEC_FRONTEND_STRINGS_FIXED_WIDTH_H

#include "frontend/strings/block.h"

// A character of Unicode takes four bytes in a cell, and is UTF-8 in an array.
typedef enum { CELL_BYTES, CELL_UNICODE, CELL_BIG_UNICODE } CellKind;

bool is_utf8(Ctx *ctx, Bytes text);
void set_padded_strings(Ctx *ctx, Array *array, const Bytes *cells, CellKind kind);

typedef struct {
    CellKind kind; // Unicode, if all the strings are UTF-8
    size_t width;  // in characters; at least 1
    int64_t count;
    Bytes *cells; // with no padding yet
} PaddedStrings;

PaddedStrings pad_strings(Ctx *ctx, const Array *array);
void write_padded_strings(Ctx *ctx, FILE *stream, const PaddedStrings *strings);

#endif
