// What a program is given when it runs in this process, by any engine.
#ifndef FUSEC_IR_LOOPS_INVOCATION_H
#define FUSEC_IR_LOOPS_INVOCATION_H

#include <stdint.h>

typedef struct {
    void *workspace;
    const void *const *constants;          // the data of each of program->constants, aligned
    void *const *tensors;                  // the inputs, then the outputs
    int64_t *dims;                         // one for each of program->dims
    const struct fusec_parallel *parallel; // NULL runs every part on this thread
    // If the code was built with `profile`: called with n before the nth STMT_CALL of the entry
    // function, in the order of its text, and with -1 after it.
    void (*mark)(void *observer, int call);
    void *observer;
    void *const *slots; // the data of the temporaries that have no fixed place
    // For STMT_RESERVE: gives a slot room, and keeps what it holds. It returns 0 if it cannot.
    int (*reserve)(void *reserver, int slot, int64_t bytes);
    void *reserver;
} Invocation;

#endif
