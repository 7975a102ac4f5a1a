// What a program needs of two of Arm's boards that QEMU emulates: the MPS2 AN386, with a Cortex-M4,
// and, where the compiler is told of Helium, the MPS3 AN547, with a Cortex-M55.
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

int main(void);

void print_text(const char *text);
void print_number(uint32_t number);

// It counts half a second, in steps of up to 40 ns. Under QEMU's `-icount shift=0`, an instruction
// takes one nanosecond.
void start_timer(void);
uint32_t nanoseconds(void);

// The most that has been in use so far, and what the caller has in use.
uint32_t stack_bytes(void);
uint32_t stack_bytes_now(void);

#endif
