// A program made ready to run in this process, by any of the three engines.
#ifndef FUSEC_CODEGEN_EXECUTABLE_H
#define FUSEC_CODEGEN_EXECUTABLE_H

#include "ir/loops/program.h"
#include "runtime/fusec_pool.h"

typedef enum { ENGINE_JIT, ENGINE_CC, ENGINE_EVAL } Engine;

// All that one run needs.
typedef struct {
    void *workspace;
    const void *const *constants;   // the data of each of program->constants, aligned
    void *const *tensors;           // the inputs, then the outputs
    int64_t *dims;                  // one for each of program->dims
    const fusec_parallel *parallel; // NULL runs every part on this thread
    // If the code was built with `profile`: called with n before the nth STMT_CALL of the entry
    // function, in the order of its text, and with -1 after it.
    void (*mark)(void *observer, int call);
    void *observer;
} Invocation;

// Native code. Returns the program's status.
typedef int (*EntryPoint)(const Invocation *invocation);

// Keeps the code loaded until `ctx` is destroyed, and fails if this CPU cannot run the target.
EntryPoint build_with_cc(Ctx *ctx, const Program *program, bool profile);

#endif
