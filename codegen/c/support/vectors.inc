#if !defined(__GNUC__) && !defined(__clang__)
#error "this file needs GCC or Clang; for other compilers, generate it with --target portable"
#endif

/* -DFUSEC_GENERIC_VECTORS gives the same results on any processor, more slowly. */
#if defined(X86_FEATURES) && defined(__x86_64__) && !defined(FUSEC_GENERIC_VECTORS)
#define TARGET __attribute__((target(X86_FEATURES)))
#if defined(__clang__)
#define X86_CLANG
#else
#define X86_GCC
#pragma GCC optimize("ira-region=all") /* or an inner loop may keep its pointers in memory */
#endif
#else
#define TARGET
#pragma GCC diagnostic ignored "-Wpsabi" /* no vector crosses a call that is not inlined */
#endif

#if defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(FUSEC_GENERIC_VECTORS)
#define ARM_NEON
#endif

#define HELPER static inline __attribute__((always_inline, unused))
#define VECTOR_HELPER HELPER TARGET
#define KERNEL static __attribute__((noinline)) TARGET
#define ALIGNED __attribute__((aligned(64)))
