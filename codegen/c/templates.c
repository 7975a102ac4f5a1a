// The helpers of generated C. Each does what ir/expr/expr.h says of an operation where C's own
// operator would be undefined, missing or slow. The first row that fits a name and a type is used.
//
//   $V  the operands' type, scalar or vector     $T  its element     $N  its lanes
//   $R  the result's type                        $L, $H  its lowest and highest value
//   $I, $U  signed and unsigned types like $V    $W  an unsigned type that C does not promote
//   $X  the i64 vector with $N lanes             $b  the bits of an element
//   $f  "f" for f32, as in fabsf                 $F  a function of libm
//   $[...]  once for each lane $i of the result, with commas between
//
// For x86:
//   $M  _mm, _mm256 or _mm512      $Z  nothing, 256 or 512      $z  128, 256 or 512
//   $p  ps or pd                   $m  Intel's integer vector
//   $G  GCC's integer vector       $q, $d  GCC's names for its element
//
// For AArch64:
//   $A  Arm's name for $V          $Q  the end of an intrinsic's name, such as q_f32
#include "codegen/c/helpers.h"

#define UNARY "$R($V a)"
#define BINARY "$V($V a, $V b)"
#define UNALIGNED "typedef $V unaligned __attribute__((aligned(1), may_alias));\n"
#define BLEND(mask, a, b) "return ($V)(($I)" b " ^ ((($I)" a " ^ ($I)" b ") & " mask "));"
#define READ_EACH(offset) "return ($V){$[$i < count ? p[" offset "] : 0]};"
#define WRITE_EACH(offset)                                                                         \
    "for (int64_t i = 0; i < $N && i < count; i++)\n    p[" offset "] = a[i];"

#define DOT                                                                                        \
    "uint32_t sum = (uint32_t)c;\nfor (int i = 0; i < 32; i += 8)\n"                               \
    "    sum += (uint32_t)((a >> i & 0xff) * (int8_t)(b >> i));\nreturn (int32_t)sum;"

const Template helper_templates[] = {
    // Integers wrap, and every division has a result.
    {"add", FOR_INTEGERS, BINARY, "return ($V)(($W)a + ($W)b);", "return ($V)(($U)a + ($U)b);"},
    {"sub", FOR_INTEGERS, BINARY, "return ($V)(($W)a - ($W)b);", "return ($V)(($U)a - ($U)b);"},
    {"mul", FOR_INTEGERS, BINARY, "return ($V)(($W)a * ($W)b);", "return ($V)(($U)a * ($U)b);"},
    {"neg", FOR_INTEGERS, UNARY, "return ($V)(0 - ($W)a);", "return ($V)-($U)a;"},
    {"not", FOR_INTEGERS, UNARY, "return ($V)~a;", "return ~a;"},
    {"abs", FOR_SIGNED, UNARY, "return a < 0 ? ($V)(0 - ($W)a) : a;",
     "$U sign = ($U)(a < 0);\nreturn ($V)((($U)a ^ sign) - sign);"},
    {"abs", FOR_UNSIGNED, UNARY, "return a;", "return a;"},
    {"div", FOR_SIGNED, BINARY, "return b == 0 ? 0 : b == -1 ? ($V)(0 - ($W)a) : ($V)(a / b);",
     NULL},
    {"div", FOR_UNSIGNED, BINARY, "return b == 0 ? 0 : ($V)(a / b);", NULL},
    {"rem", FOR_SIGNED, BINARY, "return b == 0 || b == -1 ? 0 : ($V)(a % b);", NULL},
    {"rem", FOR_UNSIGNED, BINARY, "return b == 0 ? 0 : ($V)(a % b);", NULL},
    {"floordiv", FOR_SIGNED, BINARY,
     "if (b == 0 || b == -1)\n    return b == 0 ? 0 : ($V)(0 - ($W)a);\n"
     "return ($V)(a / b - (a % b != 0 && (a < 0) != (b < 0)));",
     NULL},
    {"mod", FOR_SIGNED, BINARY,
     "$V r = b == 0 || b == -1 ? 0 : ($V)(a % b);\n"
     "return r != 0 && (r < 0) != (b < 0) ? ($V)(r + b) : r;",
     NULL},
    {"shl", FOR_INTEGERS, BINARY, "return ($U)b < $b ? ($V)(($W)a << b) : 0;",
     "return ($V)(($U)a << (($U)b & ($b - 1))) & ($V)(($U)b < $b);"},
    {"shr", FOR_SIGNED, BINARY, "return ($V)(a >> (($U)b < $b ? b : $b - 1));",
     "return a >> ((b | ($V)(($U)b >= $b)) & ($b - 1));"},
    {"shr", FOR_UNSIGNED, BINARY, "return b < $b ? ($V)(a >> b) : 0;",
     "return (a >> (b & ($b - 1))) & ($V)(b < $b);"},

    {"dot", FOR_SIGNED, "$V($V a, $V b, $V c)", DOT, NULL},
    {"vnni", FOR_SIGNED, "$V($V a, $V b, $V c)", DOT, NULL},

    {"min", FOR_ALL, BINARY, "return a < b ? a : b;", BLEND("($I)(a < b)", "a", "b")},
    {"max", FOR_ALL, BINARY, "return a > b ? a : b;", BLEND("($I)(a > b)", "a", "b")},
    {"select", FOR_ALL, "$V($I mask, $V a, $V b)", NULL, BLEND("mask", "a", "b")},
    {"resize", FOR_INTEGERS, UNARY, NULL, "return __builtin_convertvector(a, $R);"},
    {"bitcast", FOR_ALL, UNARY, "union {\n    $V from;\n    $R to;\n} bits = {a};\nreturn bits.to;",
     NULL},

    // Floats.
    {"abs", FOR_FLOATS, UNARY, "return fabs$f(a);", "return ($V)(($I)a & INT$b_MAX);"},
    {"rem", FOR_FLOATS, BINARY, "return fmod$f(a, b);", NULL},
    {"fma", FOR_FLOATS, "$V($V a, $V b, $V c)", "return fma$f(a, b, c);", NULL},
    {"sqrt", FOR_FLOATS, UNARY, "return sqrt$f(a);", NULL},
    {"floor", FOR_FLOATS, UNARY, "return floor$f(a);", NULL},
    {"ceil", FOR_FLOATS, UNARY, "return ceil$f(a);", NULL},
    {"trunc", FOR_FLOATS, UNARY, "return trunc$f(a);", NULL},
    {"round", FOR_FLOATS, UNARY, "return rint$f(a);", NULL},
    {"saturate", FOR_FLOATS, UNARY,
     "return a >= ($V)$H ? $H : a > ($V)$L ? ($R)a : a == a ? $L : 0;", NULL},
    // Through a volatile pointer, or the compiler may put in an answer that differs from libm's.
    {"libm1", FOR_FLOATS, UNARY, "$V (*volatile function)($V) = $F$f;\nreturn function(a);", NULL},
    {"libm2", FOR_FLOATS, BINARY, "$V (*volatile function)($V, $V) = $F$f;\nreturn function(a, b);",
     NULL},

    // Lanes.
    {"splat", FOR_ALL, "$V($T a)", NULL, "return ($V){$[a]};"},
    {"iota", FOR_ALL, "$V(void)", NULL, "return ($V){$[$i]};"},
    // Not by memcpy, for which GCC keeps `a` in memory, even through a loop that sums into it.
    {"lanes", FOR_ALL, "$R($V a, int first)", NULL, "return ($R){$[a[first + $i]]};"},

    // Memory. Those with a count form no pointer to a lane that they leave out.
    {"load", FOR_ALL, "$V(const $T *p)", NULL, UNALIGNED "return *(const unaligned *)p;"},
    {"load_first", FOR_ALL, "$V(const $T *p, int64_t at, int64_t count)", NULL,
     "$V r = {0};\nfor (int64_t i = 0; i < $N && i < count; i++)\n    r[i] = p[at + i];\nreturn "
     "r;"},
    {"load_strided", FOR_ALL, "$V(const $T *p, int64_t stride)", NULL,
     "return ($V){$[p[$i * stride]]};"},
    {"load_strided_first", FOR_ALL, "$V(const $T *p, int64_t at, int64_t stride, int64_t count)",
     NULL, READ_EACH("at + $i * stride")},
    {"gather", FOR_ALL, "$V(const $T *p, $X at)", NULL, "return ($V){$[p[at[$i]]]};"},
    {"gather_first", FOR_ALL, "$V(const $T *p, $X at, int64_t count)", NULL, READ_EACH("at[$i]")},
    {"store", FOR_ALL, "void($T *p, $V a)", NULL, UNALIGNED "*(unaligned *)p = a;"},
    {"store_first", FOR_ALL, "void($T *p, int64_t at, int64_t count, $V a)", NULL,
     WRITE_EACH("at + i")},
    {"store_strided", FOR_ALL, "void($T *p, int64_t at, int64_t stride, int64_t count, $V a)", NULL,
     WRITE_EACH("at + i * stride")},
    {"scatter", FOR_ALL, "void($T *p, $X at, int64_t count, $V a)", NULL, WRITE_EACH("at[i]")},
    {"prefetch", FOR_ALL, "void(const $T *p, int64_t at)",
     "__builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)at * sizeof *p));", NULL},
    {0}};

// GCC gets its builtins, because <immintrin.h> takes it longer than most models do. Clang's
// builtins change between versions, so it gets the header's names. A 4 means the usual rounding.
#define ADDRESS "void *address = (void *)((uintptr_t)p + (uintptr_t)at * sizeof *p);\n"
#define BIT_MASK ADDRESS "uint64_t mask = $N == 64 && count == 64 ? ~0ull : (1ull << count) - 1;\n"
#define LANE_MASK ADDRESS "$I mask = ($I)(($I){$[$i]} < (int$b_t)count);\n"
#define ROUND_512(mode)                                                                            \
    "return __builtin_ia32_rndscale$p_mask(a, " mode ", a, -1, 4);",                               \
        "return _mm512_roundscale_$p(a, " mode ");"
#define ROUND(mode)                                                                                \
    "return __builtin_ia32_round$p$Z(a, " mode ");", "return $M_round_$p(a, " mode ");"
// The instruction gives INT32_MIN for all that is out of range.
#define SATURATED(converted) "return (" converted " ^ (a >= 2147483648.0f)) & (a == a);"

// Between bytes and 32-bit lanes.
#define CONVERTED "return __builtin_convertvector(a, $R);"
#define WIDEN_16(sign)                                                                             \
    "return ($R)__builtin_ia32_pmov" sign                                                          \
    "xbd512_mask(($G)a, (int __attribute__((vector_size(64)))){0}, -1);"
#define WIDEN_8(sign)                                                                              \
    "long long __attribute__((vector_size(16))) low = {(long long)a, 0};\n"                        \
    "return ($R)__builtin_ia32_pmov" sign "xbd256((char __attribute__((vector_size(16))))low);"
// The even and the odd bytes go through 16-bit lanes, since the 8-bit instruction saturates.
#define DOT_BY_HALVES(even, odd)                                                                   \
    "typedef short S __attribute__((vector_size(sizeof a)));\n"                                    \
    "typedef unsigned short U __attribute__((vector_size(sizeof a)));\n"                           \
    "S a0 = (S)a & 0xff, a1 = (S)((U)a >> 8), b0 = (S)((U)b << 8) >> 8, b1 = (S)b >> 8;\n"         \
    "return ($V)(($U)c + (($U)" even " + ($U)" odd "));"
#define INTEL_DOT DOT_BY_HALVES("$M_madd_epi16(($m)a0, ($m)b0)", "$M_madd_epi16(($m)a1, ($m)b1)")

const X86Template x86_templates[] = {
    {"vnni", FOR_SIGNED, ISA_AVX512, 4, 16 + 32 + 64,
     "return __builtin_ia32_vpdpbusd_v$Nsi(c, a, b);",
     "return ($V)$M_dpbusd_epi32(($m)c, ($m)a, ($m)b);"},
    {"dot", FOR_SIGNED, ISA_AVX512, 4, 64,
     DOT_BY_HALVES("__builtin_ia32_pmaddwd512_mask(a0, b0, c, -1)",
                   "__builtin_ia32_pmaddwd512_mask(a1, b1, c, -1)"),
     INTEL_DOT},
    {"dot", FOR_SIGNED, ISA_AVX2, 4, 16 + 32,
     DOT_BY_HALVES("__builtin_ia32_pmaddwd$z(a0, b0)", "__builtin_ia32_pmaddwd$z(a1, b1)"),
     INTEL_DOT},
    {"fma", FOR_FLOATS, ISA_AVX512, 4, 64,
     "return __builtin_ia32_vfmadd$p512_mask(a, b, c, -1, 4);", "return _mm512_fmadd_$p(a, b, c);"},
    {"fma", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, "return __builtin_ia32_vfmadd$p$Z(a, b, c);",
     "return $M_fmadd_$p(a, b, c);"},
    {"min", FOR_FLOATS, ISA_AVX512, 4, 64, "return __builtin_ia32_min$p512_mask(a, b, a, -1, 4);",
     "return _mm512_min_$p(a, b);"},
    {"min", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, "return __builtin_ia32_min$p$Z(a, b);",
     "return $M_min_$p(a, b);"},
    {"max", FOR_FLOATS, ISA_AVX512, 4, 64, "return __builtin_ia32_max$p512_mask(a, b, a, -1, 4);",
     "return _mm512_max_$p(a, b);"},
    {"max", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, "return __builtin_ia32_max$p$Z(a, b);",
     "return $M_max_$p(a, b);"},
    {"min", FOR_SIGNED, ISA_AVX512, 4, 64,
     "return ($V)__builtin_ia32_pmins$d512_mask(($G)a, ($G)b, ($G)a, -1);",
     "return ($V)_mm512_min_epi$b(($m)a, ($m)b);"},
    {"max", FOR_SIGNED, ISA_AVX512, 4, 64,
     "return ($V)__builtin_ia32_pmaxs$d512_mask(($G)a, ($G)b, ($G)a, -1);",
     "return ($V)_mm512_max_epi$b(($m)a, ($m)b);"},
    {"resize", FOR_INTEGERS, ISA_AVX512, 4, 64,
     "return ($R)__builtin_ia32_pmovdb512_mask(($G)a, (char __attribute__((vector_size(16)))){0}, "
     "-1);",
     CONVERTED},
    {"resize", FOR_UNSIGNED, ISA_AVX512, 1, 16, WIDEN_16("z"), CONVERTED},
    {"resize", FOR_SIGNED, ISA_AVX512, 1, 16, WIDEN_16("s"), CONVERTED},
    {"resize", FOR_UNSIGNED, ISA_AVX2, 1, 8, WIDEN_8("z"), CONVERTED},
    {"resize", FOR_SIGNED, ISA_AVX2, 1, 8, WIDEN_8("s"), CONVERTED},
    {"sqrt", FOR_FLOATS, ISA_AVX512, 4, 64, "return __builtin_ia32_sqrt$p512_mask(a, a, -1, 4);",
     "return _mm512_sqrt_$p(a);"},
    {"sqrt", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, "return __builtin_ia32_sqrt$p$Z(a);",
     "return $M_sqrt_$p(a);"},
    {"round", FOR_FLOATS, ISA_AVX512, 4, 64, ROUND_512("8")},
    {"round", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, ROUND("8")},
    {"floor", FOR_FLOATS, ISA_AVX512, 4, 64, ROUND_512("9")},
    {"floor", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, ROUND("9")},
    {"ceil", FOR_FLOATS, ISA_AVX512, 4, 64, ROUND_512("10")},
    {"ceil", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, ROUND("10")},
    {"trunc", FOR_FLOATS, ISA_AVX512, 4, 64, ROUND_512("11")},
    {"trunc", FOR_FLOATS, ISA_AVX2, 4, 16 + 32, ROUND("11")},
    {"saturate", FOR_F32, ISA_AVX512, 4, 64,
     SATURATED("__builtin_ia32_cvttps2dq512_mask(a, ($R){0}, -1, 4)"),
     SATURATED("($R)_mm512_cvttps_epi32(a)")},
    {"saturate", FOR_F32, ISA_AVX2, 4, 16 + 32, SATURATED("__builtin_ia32_cvttps2dq$Z(a)"),
     SATURATED("($R)$M_cvttps_epi32(a)")},

    {"load_first", FOR_ALL, ISA_AVX512, 1, 16 + 32 + 64,
     BIT_MASK "return ($V)__builtin_ia32_loaddqu$q$z_mask(address, ($G){0}, mask);",
     BIT_MASK "return ($V)$M_maskz_loadu_epi$b(mask, address);"},
    {"load_first", FOR_ALL, ISA_AVX2, 4, 16 + 32,
     LANE_MASK "return ($V)__builtin_ia32_maskload$d$Z(address, ($G)mask);",
     LANE_MASK "return ($V)$M_maskload_epi$b(address, ($m)mask);"},
    {"store_first", FOR_ALL, ISA_AVX512, 1, 16 + 32 + 64,
     BIT_MASK "__builtin_ia32_storedqu$q$z_mask(address, ($G)a, mask);",
     BIT_MASK "$M_mask_storeu_epi$b(address, mask, ($m)a);"},
    {"store_first", FOR_ALL, ISA_AVX2, 4, 16 + 32,
     LANE_MASK "__builtin_ia32_maskstore$d$Z(address, ($G)mask, ($G)a);",
     LANE_MASK "$M_maskstore_epi$b(address, ($m)mask, ($m)a);"},
    {0}};

// Arm's minimum and maximum of floats treat NaN otherwise, so those keep their compare and select.
#define NEON_UNARY(name) "return ($V)" name "$Q(($A)a);"
#define NEON_BINARY(name) "return ($V)" name "$Q(($A)a, ($A)b);"
#define NEON_WIDEN(sign)                                                                           \
    "return ($R)vmovl_" sign "16(vget_low_" sign "16(vmovl_" sign "8(vcreate_" sign                \
    "8((uint32_t)a))));"

const NeonTemplate neon_templates[] = {
    // Every AArch64 has the last way: a byte times a byte fits a 16-bit lane. The second takes 128
    // from the unsigned bytes, and corrects for it with a term that a tile's rows share.
    {"dot", FOR_SIGNED, 4, 16,
     "#if defined(__ARM_FEATURE_MATMUL_INT8)\n"
     "return ($V)vusdotq_s32(($A)c, (uint8x16_t)a, (int8x16_t)b);\n"
     "#elif defined(__ARM_FEATURE_DOTPROD)\n"
     "int8x16_t top = vdupq_n_s8(-128);\n"
     "return ($V)vsubq_s32(vdotq_s32(($A)c, (int8x16_t)a ^ top, (int8x16_t)b),\n"
     "    vdotq_s32(vdupq_n_s32(0), top, (int8x16_t)b));\n"
     "#else\n"
     "int16x8_t a0 = (int16x8_t)a & 0xff, a1 = (int16x8_t)((uint16x8_t)a >> 8);\n"
     "int16x8_t b0 = (int16x8_t)((uint16x8_t)b << 8) >> 8, b1 = (int16x8_t)b >> 8;\n"
     "return ($V)vpadalq_s16(vpadalq_s16(($A)c, a0 * b0), a1 * b1);\n"
     "#endif"},
    {"fma", FOR_FLOATS, 0, 8 + 16, "return ($V)vfma$Q(($A)c, ($A)a, ($A)b);"},
    {"min", FOR_SIGNED, 4, 8 + 16, NEON_BINARY("vmin")},
    {"max", FOR_SIGNED, 4, 8 + 16, NEON_BINARY("vmax")},
    {"sqrt", FOR_FLOATS, 0, 8 + 16, NEON_UNARY("vsqrt")},
    {"round", FOR_FLOATS, 0, 8 + 16, NEON_UNARY("vrndn")},
    {"floor", FOR_FLOATS, 0, 8 + 16, NEON_UNARY("vrndm")},
    {"ceil", FOR_FLOATS, 0, 8 + 16, NEON_UNARY("vrndp")},
    {"trunc", FOR_FLOATS, 0, 8 + 16, NEON_UNARY("vrnd")},
    {"saturate", FOR_F32, 4, 16, "return ($R)vcvtq_s32_f32(($A)a);"},
    {"saturate", FOR_F32, 4, 8, "return ($R)vcvt_s32_f32(($A)a);"},
    {"resize", FOR_UNSIGNED, 1, 4, NEON_WIDEN("u")},
    {"resize", FOR_SIGNED, 1, 4, NEON_WIDEN("s")},
    {"resize", FOR_INTEGERS, 4, 16,
     "int16x4_t halves = vmovn_s32(($A)a);\n"
     "return ($R)vget_lane_s32((int32x2_t)vmovn_s16(vcombine_s16(halves, halves)), 0);"},
    {0}};
