// Strings in the language of bodies. Passes and back ends know nothing of them.
//
// Whatever makes strings, be it an input, a constant or an op, makes a pool: some bytes, and the
// start and length of each string in them. An element of a tensor is a u64 handle, of a pool's
// number and a place in that pool, so ops that only move elements need not know what they move.
// The handle 0 is the empty string. schemas/core/strings.yaml has all that reads bytes.
#ifndef FUSEC_FRONTEND_STRINGS_STRINGS_H
#define FUSEC_FRONTEND_STRINGS_STRINGS_H

#include "frontend/language/interpreter.h"

enum { POOL_SHIFT = 40 }; // of a pool's number, in a handle and in the address of a byte
enum { UNKNOWN_LENGTH = -1 };

typedef struct StringPool {
    int64_t number;        // from 1
    Value bytes;           // never empty
    Value size;            // if not none: only so many of the bytes may be read
    Value starts, lengths; // in the shape of `handles`
    Value handles;         // to each string, in order
    int64_t longest;       // a bound on the lengths, or UNKNOWN_LENGTH
    const Nodes *region;   // outside which it cannot be read; NULL for a constant
} StringPool;

typedef LIST(StringPool *) StringPools;

// pools.c
Value add_pool(Interpreter *in, StringPool pool); // gives its handles
bool holds_strings(Value value);                  // as a tensor or a scalar
Value constant_strings(Interpreter *in, const Array *array);
Value listed_strings(Interpreter *in, Value texts);   // of a string or a list of them, or else none
StringPools pools_of(Interpreter *in, Value strings); // that it may point to, in order

// regions.c: a pool cannot leave the region that makes it, so its strings cross as tensors of
// numbers.
bool are_at_hand(const Interpreter *in, StringPools pools);          // in the current region
bool brings_other_pools(Interpreter *in, Value before, Value after); // if both hold strings
Value take_strings_apart(Interpreter *in, Value strings); // as a list, which keeps their type
bool are_strings_apart(Value value);
Value put_strings_together(Interpreter *in, Value parts);

// spans.c
Value find_string_builtin(Interpreter *in, const char *name); // none if there is no such thing
Value call_core(Interpreter *in, const char *op, const Value *values, int count);

// ports.c: between a tensor of strings and the u8 tensor of its block.
Value add_string_input(Interpreter *in, const char *name, Exprs shape);
void add_string_output(Interpreter *in, const char *name, Value strings);
Value block_of_strings(Interpreter *in, Value strings);
void bind_block_function(Interpreter *in, Scope *scope); // `input_block`, for a graph in text

#endif
