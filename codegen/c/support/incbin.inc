#if defined(_WIN32) || defined(__CYGWIN__) /* COFF has no stack of sections, and exports nothing unasked */
#if defined(FUSEC_WEIGHTS_SECTION)
#define ENTER_WEIGHTS ".section " FUSEC_WEIGHTS_SECTION ", \"dr\"\n"
#else
#define ENTER_WEIGHTS ".section .rdata, \"dr\"\n"
#endif
#define LEAVE_WEIGHTS ".text\n"
#define HIDDEN_WEIGHTS
#else
#if defined(__APPLE__) && defined(FUSEC_WEIGHTS_SECTION)
#define ENTER_WEIGHTS ".pushsection " FUSEC_WEIGHTS_SECTION "\n.private_extern " WEIGHTS_SYMBOL "\n"
#elif defined(__APPLE__)
#define ENTER_WEIGHTS ".pushsection __TEXT,__const\n.private_extern " WEIGHTS_SYMBOL "\n"
#elif defined(FUSEC_WEIGHTS_SECTION)
#define ENTER_WEIGHTS ".pushsection " FUSEC_WEIGHTS_SECTION ", \"a\"\n.hidden " WEIGHTS_SYMBOL "\n"
#else
#define ENTER_WEIGHTS ".pushsection .rodata\n.hidden " WEIGHTS_SYMBOL "\n"
#endif
#define LEAVE_WEIGHTS ".popsection\n"
#define HIDDEN_WEIGHTS __attribute__((visibility("hidden")))
#endif
#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro) /* keeps the escapes of a path, for the assembler */
__asm__(ENTER_WEIGHTS ".globl " WEIGHTS_SYMBOL "\n"
        ".balign 64\n" WEIGHTS_SYMBOL ":\n"
        ".irp source, " QUOTE_VALUE(__FILE__) "\n.incbin \"\\source\\().bin\"\n.endr\n"
        "1: .org 1b + (1b - " WEIGHTS_SYMBOL " - " WEIGHTS_SIZE ")\n" /* fails if it is short */
        ".org " WEIGHTS_SYMBOL " + " WEIGHTS_SIZE "\n"               /* fails if it is long */
        LEAVE_WEIGHTS);
