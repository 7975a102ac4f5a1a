/* For sections of your own, add flags like -DFUSEC_KERNEL_SECTION='".itcm"'. */
#if defined(FUSEC_KERNEL_SECTION)
#define IN_KERNEL_SECTION __attribute__((section(FUSEC_KERNEL_SECTION), noinline))
#else
#define IN_KERNEL_SECTION
#endif
#if defined(FUSEC_WEIGHTS_SECTION)
#define IN_WEIGHTS_SECTION __attribute__((section(FUSEC_WEIGHTS_SECTION)))
#else
#define IN_WEIGHTS_SECTION
#endif
