// The table of element types.
#include "ir/expr/types.h"

#include <assert.h>
#include <string.h>

typedef enum { OTHER, SIGNED, UNSIGNED, FLOAT, COMPLEX } TypeFamily;

static const struct {
    const char *name;
    int size;
    TypeFamily family;
    Type storage, arithmetic;
} types[TYPE_COUNT] = {
    [TYPE_NONE] = {"none", 0, OTHER, TYPE_NONE, TYPE_NONE},
    [TYPE_BOOL] = {"bool", 1, OTHER, TYPE_BOOL, TYPE_BOOL},
    [TYPE_I8] = {"i8", 1, SIGNED, TYPE_I8, TYPE_I8},
    [TYPE_I16] = {"i16", 2, SIGNED, TYPE_I16, TYPE_I16},
    [TYPE_I32] = {"i32", 4, SIGNED, TYPE_I32, TYPE_I32},
    [TYPE_I64] = {"i64", 8, SIGNED, TYPE_I64, TYPE_I64},
    [TYPE_U8] = {"u8", 1, UNSIGNED, TYPE_U8, TYPE_U8},
    [TYPE_U16] = {"u16", 2, UNSIGNED, TYPE_U16, TYPE_U16},
    [TYPE_U32] = {"u32", 4, UNSIGNED, TYPE_U32, TYPE_U32},
    [TYPE_U64] = {"u64", 8, UNSIGNED, TYPE_U64, TYPE_U64},
    [TYPE_F32] = {"f32", 4, FLOAT, TYPE_F32, TYPE_F32},
    [TYPE_F64] = {"f64", 8, FLOAT, TYPE_F64, TYPE_F64},
    [TYPE_F16] = {"f16", 2, FLOAT, TYPE_U16, TYPE_F32},
    [TYPE_BF16] = {"bf16", 2, FLOAT, TYPE_U16, TYPE_F32},
    [TYPE_F8E4M3FN] = {"f8e4m3fn", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F8E4M3FNUZ] = {"f8e4m3fnuz", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F8E5M2] = {"f8e5m2", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F8E5M2FNUZ] = {"f8e5m2fnuz", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F8E8M0] = {"f8e8m0", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F4E2M1] = {"f4e2m1", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_I4] = {"i4", 1, SIGNED, TYPE_U8, TYPE_I32},
    [TYPE_U4] = {"u4", 1, UNSIGNED, TYPE_U8, TYPE_I32},
    [TYPE_I2] = {"i2", 1, SIGNED, TYPE_U8, TYPE_I32},
    [TYPE_U2] = {"u2", 1, UNSIGNED, TYPE_U8, TYPE_I32},
    [TYPE_C64] = {"c64", 8, COMPLEX, TYPE_F32, TYPE_F32},
    [TYPE_C128] = {"c128", 16, COMPLEX, TYPE_F64, TYPE_F64},
    [TYPE_F6E2M3] = {"f6e2m3", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_F6E3M2] = {"f6e3m2", 1, FLOAT, TYPE_U8, TYPE_F32},
    [TYPE_STRING] = {"string", 8, OTHER, TYPE_U64, TYPE_U64},
};

const char *type_name(Type type) {
    return types[type].name;
}

Type find_type(const char *name) {
    for (int type = TYPE_BOOL; type < TYPE_COUNT; type++)
        if (strcmp(types[type].name, name) == 0)
            return (Type)type;
    return TYPE_NONE;
}

int type_size(Type type) {
    return types[type].size;
}

Type storage_type(Type type) {
    return types[type].storage;
}

Type arithmetic_type(Type type) {
    return types[type].arithmetic;
}

bool is_machine_type(Type type) {
    return type >= TYPE_BOOL && type <= TYPE_F64;
}

bool is_float_type(Type type) {
    return types[type].family == FLOAT;
}

bool is_integer_type(Type type) {
    return types[type].family == SIGNED || types[type].family == UNSIGNED;
}

bool is_signed_type(Type type) {
    return types[type].family == SIGNED;
}

bool is_complex_type(Type type) {
    return types[type].family == COMPLEX;
}

Scalar read_element(Type type, const void *data, int64_t index) {
    switch (type) {
    case TYPE_BOOL:
        return (Scalar){.i = ((const uint8_t *)data)[index] != 0};
    case TYPE_I8:
        return (Scalar){.i = ((const int8_t *)data)[index]};
    case TYPE_I16:
        return (Scalar){.i = LOOSE_ELEMENT(int16_t, data, index)};
    case TYPE_I32:
        return (Scalar){.i = LOOSE_ELEMENT(int32_t, data, index)};
    case TYPE_U8:
        return (Scalar){.i = ((const uint8_t *)data)[index]};
    case TYPE_U16:
        return (Scalar){.i = LOOSE_ELEMENT(uint16_t, data, index)};
    case TYPE_U32:
        return (Scalar){.i = LOOSE_ELEMENT(uint32_t, data, index)};
    case TYPE_F32:
        return (Scalar){.f = LOOSE_ELEMENT(float, data, index)};
    case TYPE_F64:
        return (Scalar){.f = LOOSE_ELEMENT(double, data, index)};
    default:
        assert(type == TYPE_I64 || type == TYPE_U64);
        return (Scalar){.i = LOOSE_ELEMENT(int64_t, data, index)};
    }
}

void write_element(Type type, void *data, int64_t index, Scalar value) {
    assert(is_machine_type(type));
    if (type == TYPE_F32)
        ((float *)data)[index] = (float)value.f;
    else if (type == TYPE_F64)
        ((double *)data)[index] = value.f;
    else if (type_size(type) == 1)
        ((uint8_t *)data)[index] = (uint8_t)value.i;
    else if (type_size(type) == 2)
        ((uint16_t *)data)[index] = (uint16_t)value.i;
    else if (type_size(type) == 4)
        ((uint32_t *)data)[index] = (uint32_t)value.i;
    else
        ((int64_t *)data)[index] = value.i;
}
