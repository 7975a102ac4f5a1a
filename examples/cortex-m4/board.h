// What a program needs of Arm's MPS2 board with a Cortex-M4 (AN386), which QEMU emulates.
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

int main(void);

void print_text(const char *text);
void print_number(uint32_t number);

// Since the start, in steps of 40. Under QEMU's `-icount shift=0`, an instruction takes one.
uint32_t nanoseconds(void);

// The most that has been in use so far.
uint32_t stack_bytes(void);

#endif
