#include <float.h>
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2)
#error "floats must be computed as floats; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-inline-functions-called-once") /* or the kernels run out of registers */
#endif

#define HELPER static inline
#define KERNEL static IN_KERNEL_SECTION
#define ALIGNED
