/* Results are defined to the bit, so the compiler must not fuse or reorder arithmetic. */
#if defined(__FAST_MATH__)
#error "compile this file without -ffast-math and -Ofast"
#elif defined(__clang__)
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
/* GCC may rewrite a loop's addresses as offsets from 0, and then drop the call of that kernel. */
#pragma GCC optimize("no-delete-null-pointer-checks")
#if __GNUC__ == 12 && (defined(__FMA__) || defined(GCC_FEATURES) || defined(INTRINSICS))
#pragma GCC optimize("no-tree-vectorize") /* its vectoriser fuses regardless, and mistakes lanes */
#endif
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#else
#pragma STDC FP_CONTRACT OFF
#endif

/* A model may make a comparison whose answer is always the same. */
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#endif

/* The workspace, the state and the weights are bytes, which may be declared as an array of any
 * type, and kernels use the same bytes for one type after another. So every access goes through a
 * type such as mem_f32, which may alias any other, as char may. */
#if defined(__GNUC__) || defined(__clang__)
#define MAY_ALIAS __attribute__((may_alias))
#elif defined(_MSC_VER)
#define MAY_ALIAS /* this compiler draws no conclusions from types */
#else
#define MAY_ALIAS volatile /* ISO C has no such types, but must keep these accesses in order */
#endif

#include <math.h>
#include <stdint.h>
