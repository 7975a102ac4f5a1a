// What generated C asks of the processor that runs it: its instructions, and its byte order.
#ifndef FUSEC_CODEGEN_C_PROCESSOR_H
#define FUSEC_CODEGEN_C_PROCESSOR_H

#include "codegen/c/printer.h"

// Prints `int NAME(void)`, which says whether the processor can run the file.
void print_processor_check(CFile *file, const char *name);

// Likewise for one member of a family, where its architecture's `can_check` holds.
void print_member_check(Text *text, const Target *member, const char *name);

#endif
