// A program made ready to run in this process, by any of the three engines.
#ifndef FUSEC_CODEGEN_EXECUTABLE_H
#define FUSEC_CODEGEN_EXECUTABLE_H

#include "ir/loops/invocation.h"
#include "ir/loops/program.h"
#include "runtime/fusec_pool.h"

typedef enum { ENGINE_JIT, ENGINE_CC, ENGINE_EVAL } Engine;

// Native code. Returns the program's status.
typedef int (*EntryPoint)(const Invocation *invocation);

// Keeps the code loaded until `ctx` is destroyed, and fails if this CPU cannot run the target.
EntryPoint build_with_cc(Ctx *ctx, const Program *program, bool profile);

#endif
