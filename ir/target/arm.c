// AArch64: its features, targets and instructions. NEON is no feature, since every one has it.
#include "ir/target/architecture.h"

enum { DOTPROD = 1 << 0, I8MM = 1 << 1, SVE = 1 << 2, SVE2 = 1 << 3 };

// Linux's AT_HWCAP and AT_HWCAP2, which `getauxval` numbers 16 and 26.
enum { HWCAP_WORD, HWCAP2_WORD };

// clang-format off

#define IN_HWCAP(bit) HWCAP_WORD, bit, "has_all &= (int)(getauxval(16) >> " #bit " & 1);"
#define IN_HWCAP2(bit) HWCAP2_WORD, bit, "has_all &= (int)(getauxval(26) >> " #bit " & 1);"

static const Feature features[] = {
    {DOTPROD, "dotprod", 0, IN_HWCAP(20), .c_macro = "__ARM_FEATURE_DOTPROD"},
    {I8MM, "i8mm", 0, IN_HWCAP2(13), .c_macro = "__ARM_FEATURE_MATMUL_INT8"},
    {SVE, "sve", 0, IN_HWCAP(22), .c_macro = "__ARM_FEATURE_SVE"},
    {SVE2, "sve2", SVE, IN_HWCAP2(1), .c_macro = "__ARM_FEATURE_SVE2"},
    {0},
};

static const Target targets[] = {
    {"neon-i8mm", &arm_architecture, DOTPROD | I8MM,
     .vector_bytes = 16, .registers = 32, .machine = &usual_core,
     .has_fma = true, .has_prefetch = true},
    {"neon-dot", &arm_architecture, DOTPROD,
     .vector_bytes = 16, .registers = 32, .machine = &usual_core,
     .has_fma = true, .has_prefetch = true},
    {"neon", &arm_architecture,
     .vector_bytes = 16, .registers = 32, .machine = &usual_core,
     .has_fma = true, .has_prefetch = true},
    {0},
};

// As assembly, since <arm_neon.h> may withhold these unless -march has them. GNU as also wants
// Armv8.2, which the attribute could only give by dropping the rest of -march. So it is told to
// accept all that GCC can write for a processor with no dot product, and `extension` too.
#define ASSEMBLY(instruction)                                                                      \
    "__asm__(\"" instruction " %0.4s, %1.16b, %2.16b\" : \"+w\"(c) : \"w\"(a), \"w\"(b));\n"
#define C_DOT(instruction, extension)                                                              \
    "#if defined(__clang__) || defined(__ARM_FEATURE_DOTPROD)\n"                                   \
    ASSEMBLY(instruction)                                                                          \
    "#else\n"                                                                                      \
    ASSEMBLY(".arch armv8.4-a+crypto+sve+" extension "; " instruction)                             \
    "#endif\n"                                                                                     \
    "c"
#define LLVM_DOT(instruction)                                                                      \
    "%left = bitcast <4 x i32> %a to <16 x i8>\n"                                                  \
    "%right = bitcast <4 x i32> %b to <16 x i8>\n"                                                 \
    "%result = call <4 x i32> @llvm.aarch64.neon." instruction ".v4i32.v16i8"                      \
    "(<4 x i32> %c, <16 x i8> %left, <16 x i8> %right)"

// With no extension, the even and the odd bytes are multiplied in 16-bit lanes, where the products
// fit, and added in pairs. This is a row, and not an expansion, so that the dot product reaches the
// C compiler whole: if -march has an extension, it is used.
static const char c_for_any_dot[] =
    "#if defined(__ARM_FEATURE_MATMUL_INT8)\n"
    "int32x4_t sums = vusdotq_s32((int32x4_t)c, (uint8x16_t)a, (int8x16_t)b);\n"
    "#elif defined(__ARM_FEATURE_DOTPROD)\n"
    "int8x16_t top = vdupq_n_s8(-128);\n"
    "int32x4_t sums = vsubq_s32(vdotq_s32((int32x4_t)c, (int8x16_t)a ^ top, (int8x16_t)b),\n"
    "    vdotq_s32(vdupq_n_s32(0), top, (int8x16_t)b));\n"
    "#else\n"
    "int16x8_t a0 = (int16x8_t)a & 0xff, a1 = (int16x8_t)((uint16x8_t)a >> 8);\n"
    "int16x8_t b0 = (int16x8_t)((uint16x8_t)b << 8) >> 8, b1 = (int16x8_t)b >> 8;\n"
    "int32x4_t sums = vpadalq_s16(vpadalq_s16((int32x4_t)c, a0 * b0), a1 * b1);\n"
    "#endif\n"
    "sums";

#define EIGHTS "<i16 8, i16 8, i16 8, i16 8, i16 8, i16 8, i16 8, i16 8>\n"
static const char llvm_for_any_dot[] =
    "%left = bitcast <4 x i32> %a to <8 x i16>\n"
    "%right = bitcast <4 x i32> %b to <8 x i16>\n"
    "%left_raised = shl <8 x i16> %left, " EIGHTS
    "%left_even = lshr <8 x i16> %left_raised, " EIGHTS
    "%right_raised = shl <8 x i16> %right, " EIGHTS
    "%right_even = ashr <8 x i16> %right_raised, " EIGHTS
    "%even = mul <8 x i16> %left_even, %right_even\n"
    "%even_sums = call <4 x i32> @llvm.aarch64.neon.saddlp.v4i32.v8i16(<8 x i16> %even)\n"
    "%partial = add <4 x i32> %c, %even_sums\n"
    "%left_odd = lshr <8 x i16> %left, " EIGHTS
    "%right_odd = ashr <8 x i16> %right, " EIGHTS
    "%odd = mul <8 x i16> %left_odd, %right_odd\n"
    "%odd_sums = call <4 x i32> @llvm.aarch64.neon.saddlp.v4i32.v8i16(<8 x i16> %odd)\n"
    "%result = add <4 x i32> %partial, %odd_sums";

static const Instruction instructions[] = {
    {OP_DOT, ONLY_I32, 16, I8MM, .form = &dot_u8_i8, .cost.cycles = 0.5,
     .c = C_DOT("usdot", "i8mm"), .llvm = LLVM_DOT("usdot")},
    {OP_DOT, ONLY_I32, 16, DOTPROD, .form = &dot_i8_i8, .cost.cycles = 0.5,
     .c = C_DOT("sdot", "dotprod"), .llvm = LLVM_DOT("sdot")},
    {OP_DOT, ONLY_I32, 16, 0, .form = &dot_u8_i8,
     .cost = {2, .factor_registers = 2, .spare_registers = 4},
     .c = c_for_any_dot, .llvm = llvm_for_any_dot},

    {OP_HIGH_PRODUCT, ONLY_I32, 16, 0, .c = "vqrdmulhq_s32((int32x4_t)a, (int32x4_t)b)",
     .llvm = "%result = call <4 x i32> @llvm.aarch64.neon.sqrdmulh.v4i32"
             "(<4 x i32> %a, <4 x i32> %b)"},

    {OP_FMA, ONLY_F32, 8, 0, .c = "vfma_f32((float32x2_t)c, (float32x2_t)a, (float32x2_t)b)"},
    {OP_FMA, ONLY_F32, 16, 0, .c = "vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b)"},
    {OP_FMA, ONLY_F64, 16, 0, .c = "vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b)"},

    // Those for floats treat NaN otherwise, so floats keep their comparison and select.
    {OP_MIN, ONLY_I32, 8, 0, .c = "vmin_s32((int32x2_t)a, (int32x2_t)b)"},
    {OP_MIN, ONLY_I32, 16, 0, .c = "vminq_s32((int32x4_t)a, (int32x4_t)b)"},
    {OP_MAX, ONLY_I32, 8, 0, .c = "vmax_s32((int32x2_t)a, (int32x2_t)b)"},
    {OP_MAX, ONLY_I32, 16, 0, .c = "vmaxq_s32((int32x4_t)a, (int32x4_t)b)"},

    {OP_SQRT, ONLY_F32, 8, 0, .c = "vsqrt_f32((float32x2_t)a)"},
    {OP_SQRT, ONLY_F32, 16, 0, .c = "vsqrtq_f32((float32x4_t)a)"},
    {OP_SQRT, ONLY_F64, 16, 0, .c = "vsqrtq_f64((float64x2_t)a)"},
    {OP_ROUND, ONLY_F32, 8, 0, .c = "vrndn_f32((float32x2_t)a)"},
    {OP_ROUND, ONLY_F32, 16, 0, .c = "vrndnq_f32((float32x4_t)a)"},
    {OP_ROUND, ONLY_F64, 16, 0, .c = "vrndnq_f64((float64x2_t)a)"},
    {OP_FLOOR, ONLY_F32, 8, 0, .c = "vrndm_f32((float32x2_t)a)"},
    {OP_FLOOR, ONLY_F32, 16, 0, .c = "vrndmq_f32((float32x4_t)a)"},
    {OP_FLOOR, ONLY_F64, 16, 0, .c = "vrndmq_f64((float64x2_t)a)"},
    {OP_CEIL, ONLY_F32, 8, 0, .c = "vrndp_f32((float32x2_t)a)"},
    {OP_CEIL, ONLY_F32, 16, 0, .c = "vrndpq_f32((float32x4_t)a)"},
    {OP_CEIL, ONLY_F64, 16, 0, .c = "vrndpq_f64((float64x2_t)a)"},
    {OP_TRUNC, ONLY_F32, 8, 0, .c = "vrnd_f32((float32x2_t)a)"},
    {OP_TRUNC, ONLY_F32, 16, 0, .c = "vrndq_f32((float32x4_t)a)"},
    {OP_TRUNC, ONLY_F64, 16, 0, .c = "vrndq_f64((float64x2_t)a)"},

    {OP_FROM_HALF, ANY_16_BITS, 16, 0, .c = "vcvt_f32_f16((float16x4_t)a)"},
    {OP_TO_HALF, ONLY_F32, 16, 0, .c = "vcvt_f16_f32((float32x4_t)a)"},

    {OP_CAST, ONLY_F32, 8, 0, .results = ONLY_I32, .c = "vcvt_s32_f32((float32x2_t)a)"},
    {OP_CAST, ONLY_F32, 16, 0, .results = ONLY_I32, .c = "vcvtq_s32_f32((float32x4_t)a)"},
    {OP_CAST, ONLY_U8, 16, 0, .results = INTEGER_32_BITS,
     .c = "vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8((uint32_t)a))))"},
    {OP_CAST, ONLY_I8, 16, 0, .results = INTEGER_32_BITS,
     .c = "vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8((uint32_t)a))))"},
    {OP_CAST, INTEGER_32_BITS, 16, 0, .results = ANY_8_BITS,
     .c = "int16x4_t halves = vmovn_s32((int32x4_t)a);\n"
          "vget_lane_s32((int32x2_t)vmovn_s16(vcombine_s16(halves, halves)), 0)"},
    {0},
};

// clang-format on

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static void read_host(uint32_t words[MOST_HOST_WORDS]) {
    words[HWCAP_WORD] = (uint32_t)getauxval(AT_HWCAP);
    words[HWCAP2_WORD] = (uint32_t)getauxval(AT_HWCAP2);
}
#elif defined(__aarch64__)
static void read_host(uint32_t words[MOST_HOST_WORDS]) {
    (void)words; // other systems are taken to have no extension
}
#endif

const Architecture arm_architecture = {
    .targets = targets,
    .features = features,
    .instructions = instructions,
#if defined(__aarch64__)
    .read_host = read_host,
#endif
    .llvm_triple = "aarch64-unknown-linux-gnu",
    .c.condition = "defined(__AARCH64EL__) && defined(__ARM_NEON)",
    .c.include = "#include <arm_neon.h>",
    .c.gcc_prefix = "+",
    .c.can_check = "defined(__aarch64__) && defined(__linux__) && __STDC_HOSTED__",
    .c.before_checks = "extern unsigned long getauxval(unsigned long);",
};
