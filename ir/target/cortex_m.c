// Arm's microcontrollers: the DSP extension, which works on the bytes of a word, and Helium's
// vectors. No host runs them, so only C is made for them.
#include "ir/target/architecture.h"

enum { DSP = 1 << 0, HELIUM = 1 << 1 };

// clang-format off

static const Feature features[] = {
    {HELIUM, "mve.fp", DSP, .c_requirement = "defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE & 2",
     .c_flags = "-mcpu=cortex-m55 -mfloat-abi=hard"},
    {DSP, "dsp", .c_requirement = "defined(__ARM_FEATURE_SIMD32)",
     .c_flags = "-mcpu=cortex-m4, -mcpu=cortex-m7 or -mcpu=cortex-m33"},
    {0},
};

// A Cortex-M4 may have no floating-point unit, and gains no time from fusing if it has one.
static const Target targets[] = {
    {"cortex-m55", &cortex_m_architecture, HELIUM,
     .vector_bytes = 16, .registers = 8, .machine = &microcontroller,
     .has_fma = true, .has_32_bit_indices = true, .lacks_64_bit_lanes = true, .saves_memory = true},
    {"cortex-m4", &cortex_m_architecture, DSP,
     .registers = 9, .machine = &microcontroller,
     .has_32_bit_indices = true, .saves_memory = true},
    {0},
};

// GCC does not fold a rotation into __sxtb16. It does share equal pieces of assembly.
#define ODD_BYTES(word)                                                                            \
    "int32_t odd_" word ";\n"                                                                      \
    "__asm__(\"sxtb16 %0, %1, ror #8\" : \"=r\"(odd_" word ") : \"r\"((int32_t)" word "));\n"

#define ON_WORDS(op, intrinsic)                                                                    \
    {op, ONLY_I32, 16, HELIUM, .c = intrinsic "_s32((int32x4_t)a, (int32x4_t)b)"}
#define ROUNDING(op, intrinsic)                                                                    \
    {op, ONLY_F32, 16, HELIUM, .c = intrinsic "_f32((float32x4_t)a)"}

// GCC 12 gets all but the first lane wrong if C's operators compare vectors of floats. Helium's
// own "less" holds for a NaN, so these ask for "greater".
#define COMPARED(intrinsic, x, y) intrinsic "_f32((float32x4_t)" x ", (float32x4_t)" y ")"
#define COMPARISON(op, intrinsic)                                                                  \
    {op, ONLY_F32, 16, HELIUM,                                                                     \
     .c = "vpselq_s32(vdupq_n_s32(-1), vdupq_n_s32(0), " COMPARED(intrinsic, "b", "a") ")"}
#define EXTREME(op, x, y)                                                                          \
    {op, ONLY_F32, 16, HELIUM, .cost.cycles = 2,                                                   \
     .c = "vpselq_f32((float32x4_t)a, (float32x4_t)b, " COMPARED("vcmpgtq", x, y) ")"}

static const Instruction instructions[] = {
    {OP_DOT_LANES, ONLY_I8, 4, DSP,
     .c = ODD_BYTES("a") ODD_BYTES("b")
          "__smlad(odd_a, odd_b, __smlad(__sxtb16((int32_t)a), __sxtb16((int32_t)b), c))"},
    {OP_CLAMP_TO_I8, ONLY_I32, 4, DSP, .c = "__ssat(a, 8)"},
    // The shift leaves the bit that rounds in the carry.
    {OP_HIGH_PRODUCT, ONLY_I32, 4, DSP, .cost.cycles = 3,
     .c = "int32_t low, high;\n"
          "__asm__(\"smull %0, %1, %2, %3; lsrs %0, %0, #31; adc %0, %0, %1, lsl #1\"\n"
          "        : \"=r\"(low), \"=r\"(high) : \"r\"(a), \"r\"(b) : \"cc\");\n"
          "low"},

    {OP_DOT_LANES, ONLY_I8, 16, HELIUM, .c = "vmladavaq_s8(c, (int8x16_t)a, (int8x16_t)b)"},
    {OP_DOT_LANES, ONLY_I16, 16, HELIUM, .c = "vmladavaq_s16(c, (int16x8_t)a, (int16x8_t)b)"},
    {OP_DOT_LANES, ONLY_I32, 16, HELIUM, .c = "vmladavaq_s32(c, (int32x4_t)a, (int32x4_t)b)"},
    ON_WORDS(OP_HIGH_PRODUCT, "vqrdmulhq"),
    ON_WORDS(OP_MIN, "vminq"),
    ON_WORDS(OP_MAX, "vmaxq"),

    {OP_LOAD, ONLY_I8, 16, HELIUM, .results = ONLY_I16, .c = "vldrbq_s16(p)"},
    {OP_LOAD, ONLY_I8, 16, HELIUM, .results = INTEGER_32_BITS, .c = "vldrbq_s32(p)"},
    {OP_LOAD, ONLY_U8, 16, HELIUM, .results = INTEGER_32_BITS, .c = "vldrbq_u32(p)"},
    {OP_LOAD, ONLY_I16, 16, HELIUM, .results = INTEGER_32_BITS, .c = "vldrhq_s32(p)"},
    {OP_LOAD, ANY_8_BITS, 16, HELIUM, .results = INTEGER_32_BITS, .is_store = true,
     .c = "vstrbq_s32((int8_t *)p, (int32x4_t)a)"},
    {OP_LOAD, ANY_16_BITS, 16, HELIUM, .results = INTEGER_32_BITS, .is_store = true,
     .c = "vstrhq_s32((int16_t *)p, (int32x4_t)a)"},

    {OP_FMA, ONLY_F32, 16, HELIUM,
     .c = "vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b)"},
    COMPARISON(OP_EQ, "vcmpeqq"),
    COMPARISON(OP_NE, "vcmpneq"),
    COMPARISON(OP_LT, "vcmpgtq"),
    COMPARISON(OP_LE, "vcmpgeq"),
    EXTREME(OP_MIN, "b", "a"),
    EXTREME(OP_MAX, "a", "b"),
    ROUNDING(OP_ROUND, "vrndnq"),
    ROUNDING(OP_FLOOR, "vrndmq"),
    ROUNDING(OP_CEIL, "vrndpq"),
    ROUNDING(OP_TRUNC, "vrndq"),
    {OP_CAST, ONLY_F32, 16, HELIUM, .results = ONLY_I32, .c = "vcvtq_s32_f32((float32x4_t)a)"},
    {0},
};

// clang-format on

const Architecture cortex_m_architecture = {
    .targets = targets,
    .features = features,
    .instructions = instructions,
    .c.condition = "defined(__arm__)",
    .c.include = "#include <arm_acle.h>\n"
                 "#if defined(__ARM_FEATURE_MVE)\n#include <arm_mve.h>\n#endif",
};
