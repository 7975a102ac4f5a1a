// The table of targets, and which of them this processor runs.
#include "ir/target/target.h"

#include "ir/base/context.h"

#include <string.h>

// Fastest first: "native" is the first that the host supports.
static const Target targets[] = {
    {"avx512vnni", ISA_AVX512, 64, 32, true, &large_core, 1,
     "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,fma"},
    {"avx512", ISA_AVX512, 64, 32, true, &large_core, 4, "avx512f,avx512bw,avx512dq,avx512vl,fma"},
    {"avx2", ISA_AVX2, 32, 16, true, &usual_core, 4, "avx2,fma"},
    {"neon", ISA_NEON, 16, 32, true, &usual_core, 4, ""},
    // A Cortex-M has 14 registers, and a loop needs the other 5 for its addresses.
    {"portable", ISA_PORTABLE, 0, 9, false, &small_core, 0, ""},
};

const Target *find_target(const char *name) {
    bool wants_native = strcmp(name, "native") == 0;
    for (int i = 0; i < COUNT(targets); i++)
        if (wants_native ? host_supports(&targets[i]) : strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

bool has_fma(const Target *target) {
    return !target || target->has_fma;
}

bool host_supports(const Target *target) {
    switch (target->isa) {
#if defined(__x86_64__)
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
               (target->dot_cost > 1 || __builtin_cpu_supports("avx512vnni")) &&
               __builtin_cpu_supports("fma");
#elif defined(__aarch64__)
    case ISA_NEON:
#endif
    case ISA_PORTABLE:
        return true;
    default:
        return false;
    }
}
