// The check covers the target's instructions, and those that the C compiler's flags turn on. It
// reads what the compiler's runtime or the loader has already found out, so it costs a few loads.
#include "codegen/c/processor.h"

#include <string.h>

typedef struct {
    const char *macro; // that the compiler defines when it may use the feature
    const char *test;
} Feature;

// By the names of __builtin_cpu_supports. Each generation's newest stands for the rest of it.
static const Feature x86_features[] = {
    {"__AVX__", "avx"},
    {"__AVX2__", "avx2"},
    {"__FMA__", "fma"},
    {"__BMI2__", "bmi2"},
    {"__AVX512F__", "avx512f"},
    {"__AVX512VL__", "avx512vl"},
    {"__AVX512VNNI__", "avx512vnni"},
    {"__AVX512VBMI2__", "avx512vbmi2"},
};

// Bits of Linux's AT_HWCAP (16) and AT_HWCAP2 (26).
static const Feature arm_features[] = {
    {"__ARM_FEATURE_DOTPROD", "getauxval(16) >> 20 & 1"},
    {"__ARM_FEATURE_MATMUL_INT8", "getauxval(26) >> 13 & 1"},
    {"__ARM_FEATURE_SVE", "getauxval(16) >> 22 & 1"},
    {"__ARM_FEATURE_SVE2", "getauxval(26) >> 1 & 1"},
};

static void print_target_tests(Text *text, const char *features) {
    print(text, "#if defined(X86_GCC) || defined(X86_CLANG)\n    __builtin_cpu_init();\n");
    while (*features) {
        int length = (int)strcspn(features, ",");
        print(text, "    has_all &= __builtin_cpu_supports(\"%.*s\") != 0;\n", length, features);
        features += length + (features[length] == ',');
    }
    print(text, "#endif\n");
}

static void print_flag_tests(Text *text) {
    print(text, "#if defined(__GNUC__) && defined(__x86_64__) && defined(__AVX__)\n");
    print(text, "    __builtin_cpu_init();\n");
    for (int i = 0; i < COUNT(x86_features); i++)
        print(text, "#ifdef %s\n    has_all &= __builtin_cpu_supports(\"%s\") != 0;\n#endif\n",
              x86_features[i].macro, x86_features[i].test);
    print(text, "#elif defined(__aarch64__) && defined(__linux__) && __STDC_HOSTED__\n");
    print(text, "    extern unsigned long getauxval(unsigned long);\n");
    for (int i = 0; i < COUNT(arm_features); i++)
        print(text, "#ifdef %s\n    has_all &= (int)(%s);\n#endif\n", arm_features[i].macro,
              arm_features[i].test);
    print(text, "#endif\n");
}

void print_processor_check(CFile *file, const char *name) {
    Text *text = &file->code;
    const char *features = file->program->target->features;
    print(text, "\nBASELINE int %s(void) {\n", name);
    if (file->has_weights_as_bytes) // for a compiler that does not say its byte order
        print(text, "    const uint16_t one = 1;\n"
                    "    int has_all = *(const unsigned char *)&one; /* little-endian */\n");
    else
        print(text, "    int has_all = 1;\n");
    if (*features)
        print_target_tests(text, features);
    print_flag_tests(text);
    print(text, "    return has_all;\n}\n");
}
