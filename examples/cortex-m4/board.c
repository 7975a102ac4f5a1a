// Starts the board, and drives its serial port and the core's timer.
#include "board.h"

#include <stddef.h>

#if defined(__ARM_FEATURE_MVE)
#define UART_ADDRESS 0x59303000
#define MEGAHERTZ 32
#else
#define UART_ADDRESS 0x40004000
#define MEGAHERTZ 25
#endif

enum { MOST_TICKS = 0xffffff, COUNT_CORE_CLOCK = 5 };
enum { UNTOUCHED = 0x5ca1ab1e, STACK_IN_USE = 16 };
enum { FPU_ACCESS = 0xf << 20, RESET_REQUEST = 0x05fa0004 };

static volatile struct {
    uint32_t data, is_busy, control, interrupts, divider;
} *const uart = (void *)UART_ADDRESS;

// board.ld gives these their addresses.
extern volatile struct { uint32_t control, reload, value; } timer;
extern volatile uint32_t coprocessor_access, reset_control;
extern uint32_t data_in_flash[], data_start[], data_end[], zeros_end[], stack_top[];

void print_text(const char *text) {
    for (; *text; text++) {
        while (uart->is_busy & 1)
            continue;
        uart->data = (uint8_t)*text;
    }
}

void print_number(uint32_t number) {
    if (number >= 10)
        print_number(number / 10);
    print_text((char[]){(char)('0' + number % 10), '\0'});
}

void start_timer(void) {
    timer.value = 0;
}

uint32_t nanoseconds(void) {
    return (-timer.value & MOST_TICKS) * (4000 / MEGAHERTZ) / 4;
}

uint32_t stack_bytes(void) {
    const volatile uint32_t *word = zeros_end;
    while (*word == UNTOUCHED)
        word++;
    return (uint32_t)((uintptr_t)stack_top - (uintptr_t)word);
}

uint32_t stack_bytes_now(void) {
    return (uint32_t)((uintptr_t)stack_top - (uintptr_t)__builtin_dwarf_cfa());
}

// With -no-reboot, a reset ends QEMU.
static void stop(void) {
    reset_control = RESET_REQUEST;
    for (;;)
        continue;
}

static void on_fault(void) {
    print_text("The processor faulted.\n");
    stop();
}

static size_t words_between(const uint32_t *start, const uint32_t *end) {
    return ((uintptr_t)end - (uintptr_t)start) / sizeof *start;
}

static void on_reset(void) {
    coprocessor_access |= FPU_ACCESS;
    __asm__ volatile("dsb\nisb" ::: "memory");
    volatile uint32_t *ram = data_start;
    size_t data = words_between(data_start, data_end), used = words_between(data_start, zeros_end);
    for (size_t i = 0; i + STACK_IN_USE < words_between(data_start, stack_top); i++)
        ram[i] = i < data ? data_in_flash[i] : i < used ? 0 : UNTOUCHED;
    uart->divider = 16;
    uart->control = 1;
    timer.reload = MOST_TICKS;
    timer.control = COUNT_CORE_CLOCK;
    main();
    stop();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {on_reset, on_fault, on_fault}};
