// The helpers of generated C. Each does what ir/expr/expr.h says of an operation where C's own
// operator would be undefined, missing or slow. For eight lanes of i32, the template
//
//   {"neg", ANY_INTEGER, UNARY, ..., .vector = "return ($type)-($unsigned)a;"}
//
// becomes
//
//   VECTOR_HELPER i32x8 neg_i32x8(i32x8 a) {
//       return (i32x8)-(u32x8)a;
//   }
//
// These are the names, with their values for f32x4 operands and an i32x4 result:
//
//   $type             f32x4        $element         float
//   $result           i32x4        $bits            32, of an element
//   $signed           i32x4        $signed_element  int32_t
//   $unsigned         u32x4        $signed_max      INT32_MAX
//   $signed_result    i32x4        $result_min      INT32_MIN
//   $halves           i16x8        $result_max      INT32_MAX
//   $unsigned_halves  u16x8        $unpromoted      uint32_t, which C does not turn into an int
//   $offsets          i64x4        $float_suffix    f, as in fabsf
//   $lanes            4            $lane_numbers    0, 1, 2, 3
//   $stored           mem_f32, an element behind a pointer
//
// `each_lane` has its number as $lane, a helper for libm has its $function, and a dot product has
// $a_part, $b_part and $part_bits, such as uint8_t, int8_t and 8. $constraint names a vector
// register to inline assembly.
#include "codegen/c/templates.h"

#include <assert.h>
#include <string.h>

#define UNARY .returns = "$result", .parameters = "$type a"
#define BINARY .returns = "$type", .parameters = "$type a, $type b"
#define COMPARING .returns = "$result", .parameters = "$type a, $type b"
#define TERNARY .returns = "$type", .parameters = "$type a, $type b, $type c"

#define DECLARE_UNALIGNED "typedef $type unaligned __attribute__((aligned(1), may_alias));\n"
#define DECLARE_WORD "union {\n    uint32_t bits;\n    float number;\n} word;\n"
#define FOR_LANES_IN_USE "for (int64_t i = 0; i < $lanes && i < count; i++)\n"

// Each lane from `a` where `mask` is set, and otherwise from `b`.
#define RETURN_BLEND(mask) "return ($type)(($signed)b ^ ((($signed)a ^ ($signed)b) & " mask "));"

// clang-format off
static const Template templates[] = {
    // Integers wrap.
    {"add", ANY_INTEGER, BINARY, .op = OP_ADD,
     .scalar = "return ($type)(($unpromoted)a + ($unpromoted)b);",
     .vector = "return ($type)(($unsigned)a + ($unsigned)b);"},
    {"sub", ANY_INTEGER, BINARY, .op = OP_SUB,
     .scalar = "return ($type)(($unpromoted)a - ($unpromoted)b);",
     .vector = "return ($type)(($unsigned)a - ($unsigned)b);"},
    {"mul", ANY_INTEGER, BINARY, .op = OP_MUL,
     .scalar = "return ($type)(($unpromoted)a * ($unpromoted)b);",
     .vector = "return ($type)(($unsigned)a * ($unsigned)b);"},
    {"neg", ANY_INTEGER, UNARY, .op = OP_NEG,
     .scalar = "return ($type)(0 - ($unpromoted)a);",
     .vector = "return ($type)-($unsigned)a;"},
    {"not", ANY_INTEGER, UNARY, .op = OP_NOT,
     .scalar = "return ($type)~a;",
     .vector = "return ~a;"},
    {"abs", ANY_SIGNED, UNARY, .op = OP_ABS,
     .scalar = "return a < 0 ? ($type)(0 - ($unpromoted)a) : a;",
     .vector = "$unsigned sign = ($unsigned)(a < 0);\n"
               "return ($type)((($unsigned)a ^ sign) - sign);"},
    {"abs", ANY_UNSIGNED, UNARY,
     .scalar = "return a;",
     .vector = "return a;"},

    // Every division has a result.
    {"div", ANY_SIGNED, BINARY,
     .scalar = "return b == 0 ? 0 : b == -1 ? ($type)(0 - ($unpromoted)a) : ($type)(a / b);"},
    {"div", ANY_UNSIGNED, BINARY,
     .scalar = "return b == 0 ? 0 : ($type)(a / b);"},
    {"rem", ANY_SIGNED, BINARY,
     .scalar = "return b == 0 || b == -1 ? 0 : ($type)(a % b);"},
    {"rem", ANY_UNSIGNED, BINARY,
     .scalar = "return b == 0 ? 0 : ($type)(a % b);"},
    {"floordiv", ANY_SIGNED, BINARY,
     .scalar = "if (b == 0 || b == -1)\n"
               "    return b == 0 ? 0 : ($type)(0 - ($unpromoted)a);\n"
               "return ($type)(a / b - (a % b != 0 && (a < 0) != (b < 0)));"},
    {"mod", ANY_SIGNED, BINARY,
     .scalar = "$type r = b == 0 || b == -1 ? 0 : ($type)(a % b);\n"
               "return r != 0 && (r < 0) != (b < 0) ? ($type)(r + b) : r;"},

    // So has every shift.
    {"shl", ANY_INTEGER, BINARY, .op = OP_SHL,
     .scalar = "return ($unsigned)b < $bits ? ($type)(($unpromoted)a << b) : 0;",
     .vector = "return ($type)(($unsigned)a << (($unsigned)b & ($bits - 1))) & "
               "($type)(($unsigned)b < $bits);"},
    {"shr", ANY_SIGNED, BINARY, .op = OP_SHR,
     .scalar = "return ($type)(a >> (($unsigned)b < $bits ? b : $bits - 1));",
     .vector = "return a >> ((b | ($type)(($unsigned)b >= $bits)) & ($bits - 1));"},
    {"shr", ANY_UNSIGNED, BINARY, .op = OP_SHR,
     .scalar = "return b < $bits ? ($type)(a >> b) : 0;",
     .vector = "return (a >> (b & ($bits - 1))) & ($type)(b < $bits);"},

    {"high_product", ONLY_I32, BINARY, .op = OP_HIGH_PRODUCT,
     .scalar = "return (int32_t)(((int64_t)a * b + 0x40000000) >> 31);"},

    // The parts of a word. A sign bit times 0x1fe fills the byte above it.
    {"dot", ONLY_I32, TERNARY, .op = OP_DOT,
     .scalar = "uint32_t sum = (uint32_t)c;\n"
               "for (int i = 0; i < 32; i += $part_bits)\n"
               "    sum += (uint32_t)((int32_t)($a_part)(a >> i) * ($b_part)(b >> i));\n"
               "return (int32_t)sum;"},
    {"dot_in_halves", ONLY_I32, TERNARY, .op = OP_DOT,
     .scalar = "uint32_t word = 0;\n"
               "for (int i = 0; i < 32; i += 16) {\n"
               "    int32_t pair = (int32_t)($a_part)(a >> i) * ($b_part)(b >> i) +\n"
               "                   (int32_t)($a_part)(a >> (i + 8)) * ($b_part)(b >> (i + 8));\n"
               "    pair = pair < INT16_MIN ? INT16_MIN : pair > INT16_MAX ? INT16_MAX : pair;\n"
               "    word |= ((((uint32_t)c >> i) + (uint32_t)pair) & 0xffff) << i;\n"
               "}\n"
               "return (int32_t)word;"},
    {"dot_lanes", ANY_SIGNED, "$result", "$type a, $type b, $result c", .op = OP_DOT_LANES,
     .vector = "for (int i = 0; i < $lanes; i++)\n"
               "    c = (int32_t)((uint32_t)c + (uint32_t)a[i] * (uint32_t)b[i]);\n"
               "return c;"},
    {"even_bytes", ANY_UNSIGNED, UNARY, .op = OP_EVEN_BYTES,
     .scalar = "return a & 0x00ff00ff;",
     .vector = "return ($type)(($unsigned_halves)a & 0xff);"},
    {"odd_bytes", ANY_UNSIGNED, UNARY, .op = OP_ODD_BYTES,
     .scalar = "return a >> 8 & 0x00ff00ff;",
     .vector = "return ($type)(($unsigned_halves)a >> 8);"},
    {"even_bytes", ANY_SIGNED, UNARY, .op = OP_EVEN_BYTES,
     .scalar = "uint32_t bytes = (uint32_t)a & 0x00ff00ff;\n"
               "return (int32_t)(bytes | (bytes & 0x00800080) * 0x1fe);",
     .vector = "return ($type)(($halves)(($unsigned_halves)a << 8) >> 8);"},
    {"odd_bytes", ANY_SIGNED, UNARY, .op = OP_ODD_BYTES,
     .scalar = "uint32_t bytes = (uint32_t)a >> 8 & 0x00ff00ff;\n"
               "return (int32_t)(bytes | (bytes & 0x00800080) * 0x1fe);",
     .vector = "return ($type)(($halves)a >> 8);"},

    // Choices. A comparison has a helper only where it has an instruction.
    {"eq", ANY_FLOAT, COMPARING, .op = OP_EQ, .vector = "return a == b;"},
    {"ne", ANY_FLOAT, COMPARING, .op = OP_NE, .vector = "return a != b;"},
    {"lt", ANY_FLOAT, COMPARING, .op = OP_LT, .vector = "return a < b;"},
    {"le", ANY_FLOAT, COMPARING, .op = OP_LE, .vector = "return a <= b;"},
    {"min", ANY_NUMBER, BINARY, .op = OP_MIN,
     .scalar = "return a < b ? a : b;",
     .vector = RETURN_BLEND("($signed)(a < b)")},
    {"max", ANY_NUMBER, BINARY, .op = OP_MAX,
     .scalar = "return a > b ? a : b;",
     .vector = RETURN_BLEND("($signed)(a > b)")},
    {"clamp_to_i8", ONLY_I32, UNARY, .op = OP_CLAMP_TO_I8,
     .scalar = "return a < INT8_MIN ? INT8_MIN : a > INT8_MAX ? INT8_MAX : a;"},
    {"select", ANY_NUMBER, "$type", "$signed mask, $type a, $type b", .op = OP_SELECT,
     .vector = RETURN_BLEND("mask")},

    // Conversions.
    {"resize", ANY_INTEGER, UNARY, .op = OP_CAST,
     .vector = "return __builtin_convertvector(a, $result);"},
    {"saturate", ANY_FLOAT, UNARY, .op = OP_CAST,
     .scalar = "return a >= ($type)$result_max ? $result_max : "
               "a > ($type)$result_min ? ($result)a : a == a ? $result_min : 0;"},
    {"bitcast", ANY_NUMBER, UNARY,
     .scalar = "union {\n"
               "    $type from;\n"
               "    $result to;\n"
               "} bits = {a};\n"
               "return bits.to;"},
    {"from_half", ANY_16_BITS, UNARY, .op = OP_FROM_HALF,
     .scalar = "/* The exponent's bias goes from 15 to 127; from 0x7c00 on are infinity and NaN. */\n"
               "uint32_t size = a & 0x7fffu;\n"
               DECLARE_WORD
               "word.bits = (size << 13) + (size >= 0x7c00 ? 0x70000000u : 0x38000000u);\n"
               "if (size < 0x400) /* a subnormal counts steps of 2^-24 */\n"
               "    word.number = (float)size / 16777216.0f;\n"
               "word.bits |= (uint32_t)(a >> 15) << 31 | (uint32_t)(size > 0x7c00) << 22;\n"
               "return word.number;"},
    {"to_half", ONLY_F32, UNARY, .op = OP_TO_HALF,
     .scalar = DECLARE_WORD
               "word.number = a;\n"
               "uint32_t sign = word.bits >> 16 & 0x8000, size = word.bits & 0x7fffffff;\n"
               "word.number = fabsf(a) + 0.5f; /* leaves a subnormal in the low bits */\n"
               "/* Below 2^-14 it is subnormal. Below 2^16 it is rounded to even, and its\n"
               "   exponent's bias goes from 127 to 15. The rest are NaN or infinite. */\n"
               "uint32_t code = size < 0x38800000 ? word.bits - 0x3f000000\n"
               "    : size < 0x47800000 ? (size - 0x37fff001 + (size >> 13 & 1)) >> 13\n"
               "    : size > 0x7f800000 ? 0x7e00 | (size >> 13 & 0x3ff) : 0x7c00;\n"
               "return (uint16_t)(sign | code);"},

    // Floats.
    {"abs", ANY_FLOAT, UNARY, .op = OP_ABS,
     .scalar = "return fabs$float_suffix(a);",
     .vector = "return ($type)(($signed)a & $signed_max);"},
    {"rem", ANY_FLOAT, BINARY, .scalar = "return fmod$float_suffix(a, b);"},
    {"fma", ANY_FLOAT, TERNARY, .op = OP_FMA, .scalar = "return fma$float_suffix(a, b, c);"},
    {"sqrt", ANY_FLOAT, UNARY, .op = OP_SQRT, .scalar = "return sqrt$float_suffix(a);"},
    {"floor", ANY_FLOAT, UNARY, .op = OP_FLOOR, .scalar = "return floor$float_suffix(a);"},
    {"ceil", ANY_FLOAT, UNARY, .op = OP_CEIL, .scalar = "return ceil$float_suffix(a);"},
    {"trunc", ANY_FLOAT, UNARY, .op = OP_TRUNC, .scalar = "return trunc$float_suffix(a);"},
    {"round", ANY_FLOAT, UNARY, .op = OP_ROUND, .scalar = "return rint$float_suffix(a);"},

    // Through a volatile pointer, or the compiler may put in an answer that differs from libm's.
    {"libm1", ANY_FLOAT, UNARY,
     .scalar = "$type (*volatile function)($type) = $function$float_suffix;\n"
               "return function(a);"},
    {"libm2", ANY_FLOAT, BINARY,
     .scalar = "$type (*volatile function)($type, $type) = $function$float_suffix;\n"
               "return function(a, b);"},

    // Lanes. With memcpy in the last, GCC keeps `a` in memory even in a loop that sums into it.
    {"splat", ANY_NUMBER, "$type", "$element a", .each_lane = "a"},
    {"iota", ANY_NUMBER, "$type", "void", .each_lane = "$lane"},
    {"lanes", ANY_NUMBER, "$result", "$type a, int first", .each_lane = "a[first + $lane]"},
    {"shuffle", ANY_NUMBER, "$result", "$type a, $type b",
     .vector = "#if defined(__clang__) || __GNUC__ >= 12\n"
               "return __builtin_shufflevector(a, b, $sources);\n"
               "#else\n"
               "return ($result){$elements};\n"
               "#endif"},
    {"in_order", ANY_NUMBER, UNARY,
     .vector = "#if defined(INTRINSICS)\n"
               "__asm__ volatile(\"\" : \"+$constraint\"(a));\n"
               "#endif\n"
               "return a;"},

    // Reads. Those with a count form no pointer to a lane that they leave out.
    {"load", ANY_NUMBER, "$type", "const $stored *p",
     .vector = DECLARE_UNALIGNED "return *(const unaligned *)p;"},
    {"load_widened", ANY_INTEGER, "$result", "const $stored *p", .op = OP_LOAD,
     .each_lane = "p[$lane]"},
    {"load_first", ANY_NUMBER, "$type", "const $stored *p, int64_t at, int64_t count",
     .op = OP_READ,
     .vector = "$type r = {0};\n"
               FOR_LANES_IN_USE
               "    r[i] = p[at + i];\n"
               "return r;"},
    {"load_strided", ANY_NUMBER, "$type", "const $stored *p, int64_t stride",
     .each_lane = "p[$lane * stride]"},
    {"load_strided_first", ANY_NUMBER, "$type",
     "const $stored *p, int64_t at, int64_t stride, int64_t count",
     .each_lane = "$lane < count ? p[at + $lane * stride] : 0"},
    {"offsets", ONLY_I64, UNARY, .op = OP_GATHER, .vector = "return a;"},
    {"gather", ANY_NUMBER, "$type", "const $stored *p, int64_t start, $offsets at",
     .each_lane = "p[start + at[$lane]]"},
    {"gather_first", ANY_NUMBER, "$type",
     "const $stored *p, int64_t start, $offsets at, int64_t count",
     .each_lane = "$lane < count ? p[start + at[$lane]] : 0"},
    {"prefetch", ANY_NUMBER, "void", "const $stored *p, int64_t at",
     .scalar = "__builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)at * sizeof *p), 0, 2);"},

    // Stores, likewise.
    {"store", ANY_NUMBER, "void", "$stored *p, $type a",
     .vector = DECLARE_UNALIGNED "*(unaligned *)p = a;"},
    {"store_narrowed", ANY_INTEGER, "void", "$stored *p, $result a",
     .op = OP_LOAD, .is_store = true,
     .vector = "for (int i = 0; i < $lanes; i++)\n"
               "    p[i] = ($element)a[i];"},
    {"store_first", ANY_NUMBER, "void", "$stored *p, int64_t at, int64_t count, $type a",
     .op = OP_READ, .is_store = true,
     .vector = FOR_LANES_IN_USE "    p[at + i] = a[i];"},
    {"store_strided", ANY_NUMBER, "void",
     "$stored *p, int64_t at, int64_t stride, int64_t count, $type a",
     .vector = FOR_LANES_IN_USE "    p[at + i * stride] = a[i];"},
    {"scatter", ANY_NUMBER, "void",
     "$stored *p, int64_t start, $offsets at, int64_t count, $type a",
     .vector = FOR_LANES_IN_USE "    p[start + at[i]] = a[i];"},
};
// clang-format on

const Template *find_template(const char *name, Type type) {
    for (int i = 0; i < COUNT(templates); i++)
        if (strcmp(templates[i].name, name) == 0 && templates[i].types & 1 << type)
            return &templates[i];
    assert(!"a template of that name");
    return NULL;
}
