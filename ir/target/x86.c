// x86-64: its features, targets and instructions. SSE2 is no feature, since every one has it.
#include "ir/target/architecture.h"

enum {
    AVX = 1 << 0,
    AVX2 = 1 << 1,
    FMA = 1 << 2,
    BMI2 = 1 << 3,
    AVX512F = 1 << 4,
    AVX512BW = 1 << 5,
    AVX512DQ = 1 << 6,
    AVX512VL = 1 << 7,
    AVX512_VNNI = 1 << 8,
    AVX512_VBMI2 = 1 << 9,
    AVX_VNNI = 1 << 10,
    F16C = 1 << 11,
};

// The answers of `cpuid`.
enum { LEAF_1_ECX, LEAF_7_EBX, LEAF_7_ECX, LEAF_7_1_EAX };
enum { AVX512F_BIT = 16 };

#define CHECK(name) "has_all &= __builtin_cpu_supports(\"" name "\") != 0;"

// clang-format off

static const char check_avx_vnni[] =
    "#if defined(__clang__) /* whose builtin may not know it */\n"
    "unsigned eax = 7, ecx = 1;\n"
    "__asm__(\"cpuid\" : \"+a\"(eax), \"+c\"(ecx) : : \"ebx\", \"edx\");\n"
    "has_all &= (int)(eax >> 4 & 1);\n"
    "#else\n"
    CHECK("avxvnni") "\n"
    "#endif";

static const char check_f16c[] =
    "#if !defined(__clang__) && __GNUC__ >= 11 /* no processor has AVX2 without it */\n"
    CHECK("f16c") "\n"
    "#endif";

// Among those with a macro, each generation's newest stands for the rest of it.
static const Feature features[] = {
    {AVX, "avx", 0, LEAF_1_ECX, 28, CHECK("avx"), .c_macro = "__AVX__"},
    {AVX2, "avx2", AVX, LEAF_7_EBX, 5, CHECK("avx2"), .c_macro = "__AVX2__"},
    {FMA, "fma", AVX, LEAF_1_ECX, 12, CHECK("fma"), .c_macro = "__FMA__"},
    {F16C, "f16c", AVX, LEAF_1_ECX, 29, check_f16c, .c_macro = NULL},
    {BMI2, "bmi2", 0, LEAF_7_EBX, 8, CHECK("bmi2"), .c_macro = "__BMI2__"},
    {AVX512F, "avx512f", AVX2 | FMA | F16C, LEAF_7_EBX, AVX512F_BIT,
     CHECK("avx512f"), .c_macro = "__AVX512F__"},
    {AVX512BW, "avx512bw", AVX512F, LEAF_7_EBX, 30, CHECK("avx512bw"), .c_macro = NULL},
    {AVX512DQ, "avx512dq", AVX512F, LEAF_7_EBX, 17, CHECK("avx512dq"), .c_macro = NULL},
    {AVX512VL, "avx512vl", AVX512F, LEAF_7_EBX, 31,
     CHECK("avx512vl"), .c_macro = "__AVX512VL__"},
    {AVX512_VNNI, "avx512vnni", AVX512F, LEAF_7_ECX, 11,
     CHECK("avx512vnni"), .c_macro = "__AVX512VNNI__"},
    {AVX512_VBMI2, "avx512vbmi2", AVX512BW, LEAF_7_ECX, 6,
     CHECK("avx512vbmi2"), .c_macro = "__AVX512VBMI2__"},
    {AVX_VNNI, "avxvnni", AVX2, LEAF_7_1_EAX, 4, check_avx_vnni,
     .c_compilers = "(__GNUC__ >= 11 || (defined(__clang__) && __clang_major__ >= 13))"},
    {0},
};

static const Target targets[] = {
    {"avx512vnni", &x86_architecture, AVX512BW | AVX512DQ | AVX512VL | AVX512_VNNI,
     .vector_bytes = 64, .registers = 32, .machine = &large_core,
     .has_fma = true, .has_prefetch = true, .has_mask_registers = true},
    {"avx512", &x86_architecture, AVX512BW | AVX512DQ | AVX512VL,
     .vector_bytes = 64, .registers = 32, .machine = &large_core,
     .has_fma = true, .has_prefetch = true, .has_mask_registers = true},
    {"avxvnni", &x86_architecture, AVX_VNNI | FMA | F16C,
     .vector_bytes = 32, .registers = 16, .machine = &usual_core,
     .has_fma = true, .has_prefetch = true},
    {"avx2", &x86_architecture, AVX2 | FMA | F16C,
     .vector_bytes = 32, .registers = 16, .machine = &usual_core,
     .has_fma = true, .has_prefetch = true},
    {"sse2", &x86_architecture,
     .vector_bytes = 16, .registers = 16, .machine = &usual_core,
     .has_prefetch = true, .shuffles_to_splat = true},
    {0},
};

// GCC gets its builtins, because <immintrin.h> takes it longer than most models do. Clang's
// builtins change between versions, so it gets the header's names. To a builtin of AVX-512, -1
// means every lane, and 4 the usual rounding.

// Declares `vector`, for a builtin that tells char from int8_t, or long long from int64_t.
#define GCC_VECTOR(element, bytes)                                                                 \
    "typedef " element " vector __attribute__((vector_size(" bytes ")));\n"
#define EIGHT_BYTES "long long __attribute__((vector_size(16))) low = {(long long)a, 0};\n"

// The instruction gives INT32_MIN for all that is out of range.
#define SATURATED(converted) "(($result)" converted " ^ (a >= 2147483648.0f)) & (a == a)"

#define PLUS_C "($unsigned)c + ($unsigned)"
#define PLUS_HALVES_OF_C "($unsigned_halves)c + ($unsigned_halves)"
#define LLVM_VNNI(intrinsic, words)                                                                \
    "%result = call " words " @" intrinsic "(" words " %c, " words " %a, " words " %b)"
#define LLVM_PMADDWD(intrinsic, words, halves)                                                     \
    "%left = bitcast " words " %a to " halves "\n"                                                 \
    "%right = bitcast " words " %b to " halves "\n"                                                \
    "%sums = call " words " @" intrinsic "(" halves " %left, " halves " %right)\n"                 \
    "%result = add " words " %c, %sums"

// `mask` is what follows the operands of GCC's builtin.
#define PMADDUBSW(bytes, halves, words, needs, prefix, integers, builtin, mask, intrinsic)         \
    {OP_DOT, ONLY_I32, bytes, needs, .form = &dot_in_halves, .cost = {1, .spare_registers = 2},    \
     .c = PLUS_HALVES_OF_C prefix "_maddubs_epi16((" integers ")a, (" integers ")b)",              \
     .gcc = GCC_VECTOR("char", #bytes)                                                             \
            PLUS_HALVES_OF_C "__builtin_ia32_pmaddubsw" builtin "((vector)a, (vector)b" mask ")",  \
     .llvm = "%left = bitcast <" #words " x i32> %a to <" #bytes " x i8>\n"                        \
             "%right = bitcast <" #words " x i32> %b to <" #bytes " x i8>\n"                       \
             "%before = bitcast <" #words " x i32> %c to <" #halves " x i16>\n"                    \
             "%pairs = call <" #halves " x i16> @" intrinsic                                       \
             "(<" #bytes " x i8> %left, <" #bytes " x i8> %right)\n"                               \
             "%after = add <" #halves " x i16> %before, %pairs\n"                                  \
             "%result = bitcast <" #halves " x i16> %after to <" #words " x i32>"}

// vpmuldq multiplies the even lanes. `mask` is what follows the operands of GCC's builtin.
#define HIGH_PRODUCT_LINES(bytes, multiply, type, mask)                                            \
    GCC_VECTOR("long long", #bytes)                                                                \
    "typedef unsigned long long pairs __attribute__((vector_size(" #bytes ")));\n"                 \
    "pairs even = (pairs)" multiply "((" type ")a, (" type ")b" mask ");\n"                        \
    "pairs odd = (pairs)" multiply                                                                 \
    "((" type ")((pairs)a >> 32), (" type ")((pairs)b >> 32)" mask ");\n"
#define HIGH_HALVES                                                                                \
    "(vector)(((even + 0x40000000) >> 31 & 0xffffffff) | "                                         \
    "((odd + 0x40000000) << 1 & 0xffffffff00000000))"
#define HIGH_PRODUCT_BY(bytes, multiply, type, mask)                                               \
    HIGH_PRODUCT_LINES(bytes, multiply, type, mask) HIGH_HALVES
#define HIGH_PRODUCT(bytes, needs, prefix, integers, builtin, mask)                                \
    {OP_HIGH_PRODUCT, ONLY_I32, bytes, needs, .cost = {3, .spare_registers = 2},                   \
     .c = HIGH_PRODUCT_BY(bytes, prefix "_mul_epi32", integers, ""),                               \
     .gcc = HIGH_PRODUCT_BY(bytes, "__builtin_ia32_pmuldq" builtin, "$type", mask)}

// SSE2 multiplies them without a sign, which makes a negative factor 2^32 too large.
#define HIGH_PRODUCT_UNSIGNED(multiply, type)                                                      \
    HIGH_PRODUCT_LINES(16, multiply, type, "")                                                     \
    "$unsigned excess = ($unsigned)(a >> 31 & b) + ($unsigned)(b >> 31 & a);\n"                    \
    "($unsigned)" HIGH_HALVES " - 2 * excess"

#define ROUNDINGS(op, mode)                                                                        \
    {op, ONLY_F32, 16, AVX, .c = "_mm_round_ps(a, " mode ")",                                      \
     .gcc = "__builtin_ia32_roundps(a, " mode ")"},                                                \
    {op, ONLY_F32, 32, AVX, .c = "_mm256_round_ps(a, " mode ")",                                   \
     .gcc = "__builtin_ia32_roundps256(a, " mode ")"},                                             \
    {op, ONLY_F32, 64, AVX512F, .c = "_mm512_roundscale_ps(a, " mode ")",                          \
     .gcc = "__builtin_ia32_rndscaleps_mask(a, " mode ", a, -1, 4)"},                              \
    {op, ONLY_F64, 16, AVX, .c = "_mm_round_pd(a, " mode ")",                                      \
     .gcc = "__builtin_ia32_roundpd(a, " mode ")"},                                                \
    {op, ONLY_F64, 32, AVX, .c = "_mm256_round_pd(a, " mode ")",                                   \
     .gcc = "__builtin_ia32_roundpd256(a, " mode ")"},                                             \
    {op, ONLY_F64, 64, AVX512F, .c = "_mm512_roundscale_pd(a, " mode ")",                          \
     .gcc = "__builtin_ia32_rndscalepd_mask(a, " mode ", a, -1, 4)"}

// The load and the store of the first lanes. `prefix`, `suffix` and `integers` are the parts of
// Intel's names; `element` and `ending` are those of GCC's.
#define ADDRESS "void *address = (void *)((uintptr_t)p + (uintptr_t)at * sizeof *p);\n"
#define BIT_MASK                                                                                   \
    ADDRESS "uint64_t mask = $lanes == 64 && count == 64 ? ~0ull : (1ull << count) - 1;\n"
#define BY_BIT_MASK(types, bytes, prefix, suffix, integers, element, ending)                       \
    {OP_READ, types, bytes, AVX512BW | AVX512VL,                                                   \
     .c = BIT_MASK prefix "_maskz_loadu_" suffix "(mask, address)",                                \
     .gcc = GCC_VECTOR(element, #bytes) BIT_MASK                                                   \
            "__builtin_ia32_loaddqu" ending "_mask(address, (vector){0}, mask)"},                  \
    {OP_READ, types, bytes, AVX512BW | AVX512VL, .is_store = true,                                 \
     .c = BIT_MASK prefix "_mask_storeu_" suffix "(address, mask, (" integers ")a)",               \
     .gcc = GCC_VECTOR(element, #bytes) BIT_MASK                                                   \
            "__builtin_ia32_storedqu" ending "_mask(address, (vector)a, mask)"}
#define LANE_MASK                                                                                  \
    ADDRESS "$signed mask = ($signed)(($signed){$lane_numbers} < ($signed_element)count);\n"
#define BY_LANE_MASK(types, bytes, prefix, suffix, integers, element, ending)                      \
    {OP_READ, types, bytes, AVX2,                                                                  \
     .c = LANE_MASK prefix "_maskload_" suffix "(address, (" integers ")mask)",                    \
     .gcc = GCC_VECTOR(element, #bytes) LANE_MASK                                                  \
            "__builtin_ia32_maskload" ending "(address, (vector)mask)"},                           \
    {OP_READ, types, bytes, AVX2, .is_store = true,                                                \
     .c = LANE_MASK prefix "_maskstore_" suffix "(address, (" integers ")mask, (" integers ")a)",  \
     .gcc = GCC_VECTOR(element, #bytes) LANE_MASK                                                  \
            "__builtin_ia32_maskstore" ending "(address, (vector)mask, (vector)a)"}

static const Instruction instructions[] = {
    // Dot products. The only one for bytes that AVX2 has, vpmaddubsw, sums in halves.
    {OP_DOT, ONLY_I32, 16, AVX512_VNNI | AVX512VL, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = "_mm_dpbusd_epi32((__m128i)c, (__m128i)a, (__m128i)b)",
     .gcc = "__builtin_ia32_vpdpbusd_v4si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpbusd.128", "<4 x i32>")},
    {OP_DOT, ONLY_I32, 32, AVX512_VNNI | AVX512VL, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = "_mm256_dpbusd_epi32((__m256i)c, (__m256i)a, (__m256i)b)",
     .gcc = "__builtin_ia32_vpdpbusd_v8si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpbusd.256", "<8 x i32>")},
    {OP_DOT, ONLY_I32, 64, AVX512_VNNI, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = "_mm512_dpbusd_epi32((__m512i)c, (__m512i)a, (__m512i)b)",
     .gcc = "__builtin_ia32_vpdpbusd_v16si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpbusd.512", "<16 x i32>")},
    {OP_DOT, ONLY_I32, 16, AVX512_VNNI | AVX512VL, .form = &dot_i16_i16, .cost.cycles = 0.5,
     .c = "_mm_dpwssd_epi32((__m128i)c, (__m128i)a, (__m128i)b)",
     .gcc = "__builtin_ia32_vpdpwssd_v4si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpwssd.128", "<4 x i32>")},
    {OP_DOT, ONLY_I32, 32, AVX512_VNNI | AVX512VL, .form = &dot_i16_i16, .cost.cycles = 0.5,
     .c = "_mm256_dpwssd_epi32((__m256i)c, (__m256i)a, (__m256i)b)",
     .gcc = "__builtin_ia32_vpdpwssd_v8si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpwssd.256", "<8 x i32>")},
    {OP_DOT, ONLY_I32, 64, AVX512_VNNI, .form = &dot_i16_i16, .cost.cycles = 0.5,
     .c = "_mm512_dpwssd_epi32((__m512i)c, (__m512i)a, (__m512i)b)",
     .gcc = "__builtin_ia32_vpdpwssd_v16si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpwssd.512", "<16 x i32>")},
    {OP_DOT, ONLY_I32, 16, AVX_VNNI, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = "_mm_dpbusd_avx_epi32((__m128i)c, (__m128i)a, (__m128i)b)",
     .gcc = "__builtin_ia32_vpdpbusd_v4si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpbusd.128", "<4 x i32>")},
    {OP_DOT, ONLY_I32, 32, AVX_VNNI, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = "_mm256_dpbusd_avx_epi32((__m256i)c, (__m256i)a, (__m256i)b)",
     .gcc = "__builtin_ia32_vpdpbusd_v8si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpbusd.256", "<8 x i32>")},
    {OP_DOT, ONLY_I32, 16, AVX_VNNI, .form = &dot_i16_i16, .cost.cycles = 0.5,
     .c = "_mm_dpwssd_avx_epi32((__m128i)c, (__m128i)a, (__m128i)b)",
     .gcc = "__builtin_ia32_vpdpwssd_v4si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpwssd.128", "<4 x i32>")},
    {OP_DOT, ONLY_I32, 32, AVX_VNNI, .form = &dot_i16_i16, .cost.cycles = 0.5,
     .c = "_mm256_dpwssd_avx_epi32((__m256i)c, (__m256i)a, (__m256i)b)",
     .gcc = "__builtin_ia32_vpdpwssd_v8si(c, a, b)",
     .llvm = LLVM_VNNI("llvm.x86.avx512.vpdpwssd.256", "<8 x i32>")},
    {OP_DOT, ONLY_I32, 16, 0, .form = &dot_i16_i16, .cost = {1, .spare_registers = 2},
     .c = PLUS_C "_mm_madd_epi16((__m128i)a, (__m128i)b)",
     .gcc = PLUS_C "__builtin_ia32_pmaddwd128(($halves)a, ($halves)b)",
     .llvm = LLVM_PMADDWD("llvm.x86.sse2.pmadd.wd", "<4 x i32>", "<8 x i16>")},
    {OP_DOT, ONLY_I32, 32, AVX2, .form = &dot_i16_i16, .cost = {1, .spare_registers = 2},
     .c = PLUS_C "_mm256_madd_epi16((__m256i)a, (__m256i)b)",
     .gcc = PLUS_C "__builtin_ia32_pmaddwd256(($halves)a, ($halves)b)",
     .llvm = LLVM_PMADDWD("llvm.x86.avx2.pmadd.wd", "<8 x i32>", "<16 x i16>")},
    {OP_DOT, ONLY_I32, 64, AVX512BW, .form = &dot_i16_i16, .cost = {1, .spare_registers = 2},
     .c = PLUS_C "_mm512_madd_epi16((__m512i)a, (__m512i)b)",
     .gcc = PLUS_C "__builtin_ia32_pmaddwd512_mask(($halves)a, ($halves)b, c, -1)",
     .llvm = LLVM_PMADDWD("llvm.x86.avx512.pmaddw.d.512", "<16 x i32>", "<32 x i16>")},
    PMADDUBSW(16, 8, 4, AVX2, "_mm", "__m128i", "128", "", "llvm.x86.ssse3.pmadd.ub.sw.128"),
    PMADDUBSW(32, 16, 8, AVX2, "_mm256", "__m256i", "256", "", "llvm.x86.avx2.pmadd.ub.sw"),
    PMADDUBSW(64, 32, 16, AVX512BW, "_mm512", "__m512i", "512_mask", ", ($halves)c, -1",
              "llvm.x86.avx512.pmaddubs.w.512"),

    HIGH_PRODUCT(16, AVX2, "_mm", "__m128i", "128", ""),
    HIGH_PRODUCT(32, AVX2, "_mm256", "__m256i", "256", ""),
    HIGH_PRODUCT(64, AVX512F, "_mm512", "__m512i", "512_mask", ", (vector){0}, -1"),
    {OP_HIGH_PRODUCT, ONLY_I32, 16, 0, .cost = {6, .spare_registers = 3},
     .c = HIGH_PRODUCT_UNSIGNED("_mm_mul_epu32", "__m128i"),
     .gcc = HIGH_PRODUCT_UNSIGNED("__builtin_ia32_pmuludq128", "$type")},

    {OP_FMA, ONLY_F32, 16, FMA, .c = "_mm_fmadd_ps(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddps(a, b, c)"},
    {OP_FMA, ONLY_F32, 32, FMA, .c = "_mm256_fmadd_ps(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddps256(a, b, c)"},
    {OP_FMA, ONLY_F32, 64, AVX512F, .c = "_mm512_fmadd_ps(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4)"},
    {OP_FMA, ONLY_F64, 16, FMA, .c = "_mm_fmadd_pd(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddpd(a, b, c)"},
    {OP_FMA, ONLY_F64, 32, FMA, .c = "_mm256_fmadd_pd(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddpd256(a, b, c)"},
    {OP_FMA, ONLY_F64, 64, AVX512F, .c = "_mm512_fmadd_pd(a, b, c)",
     .gcc = "__builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4)"},

    {OP_SQRT, ONLY_F32, 16, 0, .c = "_mm_sqrt_ps(a)", .gcc = "__builtin_ia32_sqrtps(a)"},
    {OP_SQRT, ONLY_F32, 32, AVX, .c = "_mm256_sqrt_ps(a)", .gcc = "__builtin_ia32_sqrtps256(a)"},
    {OP_SQRT, ONLY_F32, 64, AVX512F, .c = "_mm512_sqrt_ps(a)",
     .gcc = "__builtin_ia32_sqrtps512_mask(a, a, -1, 4)"},
    {OP_SQRT, ONLY_F64, 16, 0, .c = "_mm_sqrt_pd(a)", .gcc = "__builtin_ia32_sqrtpd(a)"},
    {OP_SQRT, ONLY_F64, 32, AVX, .c = "_mm256_sqrt_pd(a)", .gcc = "__builtin_ia32_sqrtpd256(a)"},
    {OP_SQRT, ONLY_F64, 64, AVX512F, .c = "_mm512_sqrt_pd(a)",
     .gcc = "__builtin_ia32_sqrtpd512_mask(a, a, -1, 4)"},

    {OP_MIN, ONLY_F32, 16, 0, .c = "_mm_min_ps(a, b)", .gcc = "__builtin_ia32_minps(a, b)"},
    {OP_MIN, ONLY_F32, 32, AVX, .c = "_mm256_min_ps(a, b)", .gcc = "__builtin_ia32_minps256(a, b)"},
    {OP_MIN, ONLY_F32, 64, AVX512F, .c = "_mm512_min_ps(a, b)",
     .gcc = "__builtin_ia32_minps512_mask(a, b, a, -1, 4)"},
    {OP_MIN, ONLY_F64, 16, 0, .c = "_mm_min_pd(a, b)", .gcc = "__builtin_ia32_minpd(a, b)"},
    {OP_MIN, ONLY_F64, 32, AVX, .c = "_mm256_min_pd(a, b)", .gcc = "__builtin_ia32_minpd256(a, b)"},
    {OP_MIN, ONLY_F64, 64, AVX512F, .c = "_mm512_min_pd(a, b)",
     .gcc = "__builtin_ia32_minpd512_mask(a, b, a, -1, 4)"},
    {OP_MIN, ONLY_I32, 64, AVX512F, .c = "_mm512_min_epi32((__m512i)a, (__m512i)b)",
     .gcc = "__builtin_ia32_pminsd512_mask(a, b, a, -1)"},
    {OP_MIN, ONLY_I64, 64, AVX512F, .c = "_mm512_min_epi64((__m512i)a, (__m512i)b)",
     .gcc = GCC_VECTOR("long long", "64")
            "__builtin_ia32_pminsq512_mask((vector)a, (vector)b, (vector)a, -1)"},

    {OP_MAX, ONLY_F32, 16, 0, .c = "_mm_max_ps(a, b)", .gcc = "__builtin_ia32_maxps(a, b)"},
    {OP_MAX, ONLY_F32, 32, AVX, .c = "_mm256_max_ps(a, b)", .gcc = "__builtin_ia32_maxps256(a, b)"},
    {OP_MAX, ONLY_F32, 64, AVX512F, .c = "_mm512_max_ps(a, b)",
     .gcc = "__builtin_ia32_maxps512_mask(a, b, a, -1, 4)"},
    {OP_MAX, ONLY_F64, 16, 0, .c = "_mm_max_pd(a, b)", .gcc = "__builtin_ia32_maxpd(a, b)"},
    {OP_MAX, ONLY_F64, 32, AVX, .c = "_mm256_max_pd(a, b)", .gcc = "__builtin_ia32_maxpd256(a, b)"},
    {OP_MAX, ONLY_F64, 64, AVX512F, .c = "_mm512_max_pd(a, b)",
     .gcc = "__builtin_ia32_maxpd512_mask(a, b, a, -1, 4)"},
    {OP_MAX, ONLY_I32, 64, AVX512F, .c = "_mm512_max_epi32((__m512i)a, (__m512i)b)",
     .gcc = "__builtin_ia32_pmaxsd512_mask(a, b, a, -1)"},
    {OP_MAX, ONLY_I64, 64, AVX512F, .c = "_mm512_max_epi64((__m512i)a, (__m512i)b)",
     .gcc = GCC_VECTOR("long long", "64")
            "__builtin_ia32_pmaxsq512_mask((vector)a, (vector)b, (vector)a, -1)"},

    ROUNDINGS(OP_ROUND, "8"),
    ROUNDINGS(OP_FLOOR, "9"),
    ROUNDINGS(OP_CEIL, "10"),
    ROUNDINGS(OP_TRUNC, "11"),

    {OP_CAST, ONLY_F32, 16, 0, .results = ONLY_I32, .c = SATURATED("_mm_cvttps_epi32(a)"),
     .gcc = SATURATED("__builtin_ia32_cvttps2dq(a)")},
    {OP_CAST, ONLY_F32, 32, AVX, .results = ONLY_I32, .c = SATURATED("_mm256_cvttps_epi32(a)"),
     .gcc = SATURATED("__builtin_ia32_cvttps2dq256(a)")},
    {OP_CAST, ONLY_F32, 64, AVX512F, .results = ONLY_I32, .c = SATURATED("_mm512_cvttps_epi32(a)"),
     .gcc = SATURATED("__builtin_ia32_cvttps2dq512_mask(a, ($result){0}, -1, 4)")},

    {OP_FROM_HALF, ANY_16_BITS, 16, F16C, .c = EIGHT_BYTES "_mm_cvtph_ps(low)",
     .gcc = GCC_VECTOR("short", "16") EIGHT_BYTES "__builtin_ia32_vcvtph2ps((vector)low)"},
    {OP_FROM_HALF, ANY_16_BITS, 32, F16C, .c = "_mm256_cvtph_ps((__m128i)a)",
     .gcc = "__builtin_ia32_vcvtph2ps256(($signed)a)"},
    {OP_FROM_HALF, ANY_16_BITS, 64, AVX512F, .c = "_mm512_cvtph_ps((__m256i)a)",
     .gcc = "__builtin_ia32_vcvtph2ps512_mask(($signed)a, ($result){0}, -1, 4)"},
    {OP_TO_HALF, ONLY_F32, 16, F16C, .c = "_mm_cvtps_ph(a, 0)[0]",
     .gcc = GCC_VECTOR("long long", "16") "((vector)__builtin_ia32_vcvtps2ph(a, 0))[0]"},
    {OP_TO_HALF, ONLY_F32, 32, F16C, .c = "_mm256_cvtps_ph(a, 0)",
     .gcc = "__builtin_ia32_vcvtps2ph256(a, 0)"},
    {OP_TO_HALF, ONLY_F32, 64, AVX512F, .c = "_mm512_cvtps_ph(a, 0)",
     .gcc = "__builtin_ia32_vcvtps2ph512_mask(a, 0, ($signed_result){0}, -1)"},

    // Between bytes and 32-bit lanes, which Clang does well unaided.
    {OP_CAST, ONLY_U8, 32, AVX2, .results = INTEGER_32_BITS,
     .gcc = GCC_VECTOR("char", "16") EIGHT_BYTES "__builtin_ia32_pmovzxbd256((vector)low)"},
    {OP_CAST, ONLY_U8, 64, AVX512F, .results = INTEGER_32_BITS,
     .gcc = GCC_VECTOR("char", "16")
            "__builtin_ia32_pmovzxbd512_mask((vector)a, ($signed_result){0}, -1)"},
    {OP_CAST, ONLY_I8, 32, AVX2, .results = INTEGER_32_BITS,
     .gcc = GCC_VECTOR("char", "16") EIGHT_BYTES "__builtin_ia32_pmovsxbd256((vector)low)"},
    {OP_CAST, ONLY_I8, 64, AVX512F, .results = INTEGER_32_BITS,
     .gcc = GCC_VECTOR("char", "16")
            "__builtin_ia32_pmovsxbd512_mask((vector)a, ($signed_result){0}, -1)"},
    {OP_CAST, INTEGER_32_BITS, 32, AVX2, .results = ANY_8_BITS,
     .gcc = GCC_VECTOR("char", "32")
            "typedef long long pairs __attribute__((vector_size(32)));\n"
            "vector lowest = (vector)(($signed){0} + 0x0c080400); /* bytes 0, 4, 8 and 12 */\n"
            "$signed halves = ($signed)__builtin_ia32_pshufb256((vector)a, lowest);\n"
            "((pairs)__builtin_ia32_permvarsi256(halves, ($signed){0, 4}))[0]"},
    {OP_CAST, INTEGER_32_BITS, 64, AVX512F, .results = ANY_8_BITS,
     .gcc = GCC_VECTOR("char", "16") "__builtin_ia32_pmovdb512_mask(($signed)a, (vector){0}, -1)"},

    BY_BIT_MASK(ANY_8_BITS, 16, "_mm", "epi8", "__m128i", "char", "qi128"),
    BY_BIT_MASK(ANY_8_BITS, 32, "_mm256", "epi8", "__m256i", "char", "qi256"),
    BY_BIT_MASK(ANY_8_BITS, 64, "_mm512", "epi8", "__m512i", "char", "qi512"),
    BY_BIT_MASK(ANY_16_BITS, 16, "_mm", "epi16", "__m128i", "short", "hi128"),
    BY_BIT_MASK(ANY_16_BITS, 32, "_mm256", "epi16", "__m256i", "short", "hi256"),
    BY_BIT_MASK(ANY_16_BITS, 64, "_mm512", "epi16", "__m512i", "short", "hi512"),
    BY_BIT_MASK(ANY_32_BITS, 16, "_mm", "epi32", "__m128i", "int", "si128"),
    BY_BIT_MASK(ANY_32_BITS, 32, "_mm256", "epi32", "__m256i", "int", "si256"),
    BY_BIT_MASK(ANY_32_BITS, 64, "_mm512", "epi32", "__m512i", "int", "si512"),
    BY_BIT_MASK(ANY_64_BITS, 16, "_mm", "epi64", "__m128i", "long long", "di128"),
    BY_BIT_MASK(ANY_64_BITS, 32, "_mm256", "epi64", "__m256i", "long long", "di256"),
    BY_BIT_MASK(ANY_64_BITS, 64, "_mm512", "epi64", "__m512i", "long long", "di512"),
    BY_LANE_MASK(ANY_32_BITS, 16, "_mm", "epi32", "__m128i", "int", "d"),
    BY_LANE_MASK(ANY_32_BITS, 32, "_mm256", "epi32", "__m256i", "int", "d256"),
    BY_LANE_MASK(ANY_64_BITS, 16, "_mm", "epi64", "__m128i", "long long", "q"),
    BY_LANE_MASK(ANY_64_BITS, 32, "_mm256", "epi64", "__m256i", "long long", "q256"),
    {0},
};

static const char intrinsics_headers[] =
    "#if defined(__clang__)\n"
    "#include <immintrin.h>\n"
    "#if defined(_MSC_VER) /* for which that header holds only what /arch turns on */\n"
    "#include <smmintrin.h>\n"
    "#include <avxintrin.h>\n"
    "#include <avx2intrin.h>\n"
    "#include <f16cintrin.h>\n"
    "#include <fmaintrin.h>\n"
    "#include <avx512fintrin.h>\n"
    "#include <avx512vlintrin.h>\n"
    "#include <avx512bwintrin.h>\n"
    "#include <avx512dqintrin.h>\n"
    "#include <avx512vlbwintrin.h>\n"
    "#include <avx512vldqintrin.h>\n"
    "#include <avx512vnniintrin.h>\n"
    "#include <avx512vlvnniintrin.h>\n"
    "#include <avxvnniintrin.h>\n"
    "#endif\n"
    "#endif";

// clang-format on

#if defined(__x86_64__)
#include <cpuid.h>

static void read_host(uint32_t words[MOST_HOST_WORDS]) {
    // Unlike `cpuid`, the builtin knows whether the system saves the wide registers. Every
    // processor with AVX2 has leaf 7.
    if (!__builtin_cpu_supports("avx2"))
        return;
    uint32_t unused[3];
    __cpuid(1, unused[0], unused[1], words[LEAF_1_ECX], unused[2]);
    __cpuid_count(7, 0, unused[0], words[LEAF_7_EBX], words[LEAF_7_ECX], unused[1]);
    __cpuid_count(7, 1, words[LEAF_7_1_EAX], unused[0], unused[1], unused[2]);
    if (!__builtin_cpu_supports("avx512f"))
        words[LEAF_7_EBX] &= ~(UINT32_C(1) << AVX512F_BIT);
}
#endif

const Architecture x86_architecture = {
    .targets = targets,
    .features = features,
    .instructions = instructions,
#if defined(__x86_64__)
    .read_host = read_host,
#endif
    .llvm_triple = "x86_64-unknown-linux-gnu",
    .vector_constraint = "v",
    .c.condition = "defined(__x86_64__)",
    .c.include = intrinsics_headers,
    .c.gcc_prefix = "",
    .c.can_check = "(defined(__GNUC__) || defined(__clang__)) && defined(__x86_64__)",
    .c.has_flags = "defined(__AVX__)",
    .c.before_checks = "__builtin_cpu_init();",
};
