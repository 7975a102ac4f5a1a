#if !defined(__GNUC__) && !defined(__clang__)
#error "this file needs GCC, Clang or clang-cl; for other compilers, generate it with --target portable"
#endif

#if !defined(INTRINSICS) || !defined(GCC_FEATURES)
#define TARGET
#pragma GCC diagnostic ignored "-Wpsabi" /* no vector crosses a call that is not inlined */
#elif defined(__clang__)
#define TARGET __attribute__((target(CLANG_FEATURES)))
#else
#define TARGET __attribute__((target(GCC_FEATURES)))
#endif

#if defined(INTRINSICS) && defined(__x86_64__) && !defined(__clang__)
#pragma GCC optimize("ira-region=all") /* or an inner loop may keep its pointers in memory */
#endif

/* GCC for Windows may put a vector of AVX on a stack that is aligned only to 16 bytes (its bug
 * 54412). So the assembler is told to write the moves that take any address, and are as fast. */
#if defined(__x86_64__) && defined(__SEH__) && !defined(__clang__)
#define RESPELL(from, to) ".macro " from " rest:vararg\n" to " \\rest\n.endm\n"
__asm__(".ifndef .Lmoves_respelt\n.Lmoves_respelt = 1\n"
        RESPELL("vmovaps", "vmovups") RESPELL("vmovapd", "vmovupd") RESPELL("vmovdqa", "vmovdqu")
        RESPELL("vmovdqa32", "vmovdqu32") RESPELL("vmovdqa64", "vmovdqu64") ".endif\n");
#endif

#if defined(INTRINSICS) && defined(__arm__) && !defined(__clang__)
#pragma GCC optimize("no-schedule-insns", "no-tree-ter", "no-tree-reassoc") /* or totals spill */
#endif

#define HELPER static inline __attribute__((always_inline, unused))
#define VECTOR_HELPER HELPER TARGET
#define KERNEL static __attribute__((noinline)) TARGET IN_KERNEL_SECTION
#if defined(__arm__)
#define ALIGNED __attribute__((aligned(8)))
#else
#define ALIGNED __attribute__((aligned(64)))
#endif
