#if defined(FUSEC_WEIGHTS_SECTION)
#define WEIGHTS_SECTION ".pushsection " FUSEC_WEIGHTS_SECTION ", \"a\"\n.hidden " WEIGHTS_SYMBOL "\n"
#elif defined(__APPLE__)
#define WEIGHTS_SECTION ".pushsection __TEXT,__const\n.private_extern " WEIGHTS_SYMBOL "\n"
#else
#define WEIGHTS_SECTION ".pushsection .rodata\n.hidden " WEIGHTS_SYMBOL "\n"
#endif
#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro) /* keeps the escapes of a path, for the assembler */
__asm__(WEIGHTS_SECTION ".globl " WEIGHTS_SYMBOL "\n"
        ".balign 64\n" WEIGHTS_SYMBOL ":\n"
        ".irp source, " QUOTE_VALUE(__FILE__) "\n.incbin \"\\source\\().bin\"\n.endr\n"
        "1: .org 1b + (1b - " WEIGHTS_SYMBOL " - " WEIGHTS_SIZE ")\n" /* fails if it is short */
        ".org " WEIGHTS_SYMBOL " + " WEIGHTS_SIZE "\n"               /* fails if it is long */
        ".popsection\n");
