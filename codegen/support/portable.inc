#include <float.h>
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2)
#error "floats must be computed as floats; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif

#define HELPER static inline
#define KERNEL static
#define ALIGNED
