// WebAssembly with its 128-bit SIMD: the target and its instructions. A runtime that lacks them
// refuses the whole module, so there is nothing for generated C to check.
#include "ir/target/architecture.h"

enum { SIMD128 = 1 << 0 };

// clang-format off

static const Feature features[] = {{.flag = SIMD128, .name = "simd128"}, {0}};

static const Target targets[] = {
    {"wasm", &wasm_architecture, SIMD128,
     .vector_bytes = 16,
     .registers = 12, // of x86-64's 16: V8 keeps one, and loads all of a step's factors at once
     .machine = &usual_core, .has_32_bit_indices = true, .lacks_incbin = true},
    {0},
};

#define UNARY(op, name)                                                                            \
    {op, ONLY_F32, 16, SIMD128, .c = "wasm_f32x4_" name "((v128_t)a)"},                            \
    {op, ONLY_F64, 16, SIMD128, .c = "wasm_f64x2_" name "((v128_t)a)"}

// pmin and pmax give their first operand if either is NaN.
#define EXTREME(op, name)                                                                          \
    {op, ONLY_F32, 16, SIMD128, .c = "wasm_f32x4_p" name "((v128_t)b, (v128_t)a)"},                \
    {op, ONLY_F64, 16, SIMD128, .c = "wasm_f64x2_p" name "((v128_t)b, (v128_t)a)"},                \
    {op, ONLY_I32, 16, SIMD128, .c = "wasm_i32x4_" name "((v128_t)a, (v128_t)b)"}

#define STORE_FIRST(types, bytes, word)                                                            \
    {OP_READ, types, bytes, SIMD128, .is_store = true,                                             \
     .c = word " lanes = (" word ")a;\n"                                                           \
          "__asm__(\"\" : \"+r\"(lanes));\n"                                                       \
          "for (int i = 0; i < $lanes && i < count; i++)\n"                                        \
          "    p[at + i] = ($element)(lanes >> i * $bits)"}

static const char high_product[] =
    "v128_t half = wasm_i64x2_splat(0x40000000);\n"
    "v128_t low = wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4((v128_t)a, (v128_t)b), half);\n"
    "v128_t high = wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4((v128_t)a, (v128_t)b), half);\n"
    "wasm_i32x4_shuffle(wasm_u64x2_shr(low, 31), wasm_u64x2_shr(high, 31), 0, 2, 4, 6)";

static const Instruction instructions[] = {
    // Clang 14 may never finish if it sees where the lanes that these take apart come from.
    STORE_FIRST(ANY_8_BITS, 4, "uint32_t"),
    STORE_FIRST(ANY_8_BITS | ANY_16_BITS, 8, "uint64_t"),
    {OP_GATHER, ONLY_I64, 16, SIMD128, .c = "__asm__(\"\" : \"+r\"(a));\na"},

    {OP_DOT, ONLY_I32, 16, SIMD128, .form = &dot_i16_i16, .cost = {1, .spare_registers = 2},
     .c = "($unsigned)c + ($unsigned)wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b)"},
    {OP_HIGH_PRODUCT, ONLY_I32, 16, SIMD128, .cost = {5, .spare_registers = 3}, .c = high_product},

    EXTREME(OP_MIN, "min"),
    EXTREME(OP_MAX, "max"),
    UNARY(OP_SQRT, "sqrt"),
    UNARY(OP_ROUND, "nearest"),
    UNARY(OP_FLOOR, "floor"),
    UNARY(OP_CEIL, "ceil"),
    UNARY(OP_TRUNC, "trunc"),

    {OP_CAST, ONLY_F32, 16, SIMD128, .results = ONLY_I32,
     .c = "wasm_i32x4_trunc_sat_f32x4((v128_t)a)"},
    {0},
};

// clang-format on

const Architecture wasm_architecture = {
    .targets = targets,
    .features = features,
    .instructions = instructions,
    .c.condition = "defined(__wasm__)",
    .c.include = "#include <wasm_simd128.h>",
    .c.gcc_prefix = "",
};
