// Element types. Expressions and nodes have machine types only; the others exist at a model's
// boundary and in the frontend, which stores them as bits and computes in a machine type.
#ifndef FUSEC_IR_EXPR_TYPES_H
#define FUSEC_IR_EXPR_TYPES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TYPE_NONE,
    // Machine types. A bool is stored as one byte, 0 or 1.
    TYPE_BOOL,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    // Storage types. Those narrower than a byte take a whole one, in its low bits.
    TYPE_F16,
    TYPE_BF16,
    TYPE_F8E4M3FN,
    TYPE_F8E4M3FNUZ,
    TYPE_F8E5M2,
    TYPE_F8E5M2FNUZ,
    TYPE_F8E8M0,
    TYPE_F4E2M1,
    TYPE_I4,
    TYPE_U4,
    TYPE_I2,
    TYPE_U2,
    // Complex types: a node with one more axis, last, of size 2.
    TYPE_C64,
    TYPE_C128,
    // More storage types. They come last, since these numbers are those of fusec.h.
    TYPE_F6E2M3,
    TYPE_F6E3M2,
    // A u64 handle in the frontend, and a block of bytes at a port; see frontend/strings/.
    TYPE_STRING,
    TYPE_COUNT
} Type;

// One element of a machine type: `i` for bools and integers (a u64 as its bits), `f` for floats.
typedef union {
    int64_t i;
    double f;
} Scalar;

const char *type_name(Type type); // "f32"
Type find_type(const char *name); // TYPE_NONE if there is no such type
int type_size(Type type);         // bytes of one element; of both parts, for a complex one
Type storage_type(Type type);     // the machine type of the node that holds it
Type arithmetic_type(Type type);  // the machine type in which it is computed
bool is_machine_type(Type type);
bool is_float_type(Type type);   // of any width, but not complex
bool is_integer_type(Type type); // of any width, but not bool
bool is_signed_type(Type type);  // a signed integer
bool is_complex_type(Type type);

// Element `index` of an array of a machine type.
Scalar read_element(Type type, const void *data, int64_t index);
void write_element(Type type, void *data, int64_t index, Scalar value);

// An element of an array that need not be aligned, as weights in a model's file are not.
#define LOOSE_ELEMENT(T, data, index)                                                              \
    (((const struct __attribute__((packed, may_alias)) { T value; } *)(data))[index].value)

#endif
