/* Whatever -march allows, what runs before the processor is checked keeps to old instructions. */
#if (defined(__GNUC__) || defined(__clang__)) && defined(__x86_64__) && defined(__AVX__)
#define BASELINE __attribute__((target("no-avx,no-bmi,no-bmi2")))
#else
#define BASELINE
#endif
#if (defined(__GNUC__) || defined(__clang__)) && (defined(__x86_64__) || defined(__aarch64__))
#define AFTER_CHECK __attribute__((noinline))
#else
#define AFTER_CHECK
#endif
