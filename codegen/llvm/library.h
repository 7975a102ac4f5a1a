// The part of LLVM-C that the JIT calls. The library is large and slow to load, so it is opened on
// first use and not linked.
#ifndef FUSEC_CODEGEN_LLVM_LIBRARY_H
#define FUSEC_CODEGEN_LLVM_LIBRARY_H

#include "ir/base/context.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#define LLVM_FUNCTIONS(X)                                                                          \
    X(ContextCreate)                                                                               \
    X(ContextDispose)                                                                              \
    X(CreateMemoryBufferWithMemoryRangeCopy)                                                       \
    X(CreatePassBuilderOptions)                                                                    \
    X(CreateTargetDataLayout)                                                                      \
    X(CreateTargetMachine)                                                                         \
    X(DisposeErrorMessage)                                                                         \
    X(DisposeMemoryBuffer)                                                                         \
    X(DisposeMessage)                                                                              \
    X(DisposePassBuilderOptions)                                                                   \
    X(DisposeTargetData)                                                                           \
    X(DisposeTargetMachine)                                                                        \
    X(GetBufferSize)                                                                               \
    X(GetBufferStart)                                                                              \
    X(GetDefaultTargetTriple)                                                                      \
    X(GetErrorMessage)                                                                             \
    X(GetTargetFromTriple)                                                                         \
    X(OrcCreateDynamicLibrarySearchGeneratorForPath)                                               \
    X(OrcCreateLLJIT)                                                                              \
    X(OrcDisposeLLJIT)                                                                             \
    X(OrcExecutionSessionSetErrorReporter)                                                         \
    X(OrcJITDylibAddGenerator)                                                                     \
    X(OrcLLJITAddObjectFile)                                                                       \
    X(OrcLLJITGetExecutionSession)                                                                 \
    X(OrcLLJITGetGlobalPrefix)                                                                     \
    X(OrcLLJITGetMainJITDylib)                                                                     \
    X(OrcLLJITLookup)                                                                              \
    X(ParseIRInContext)                                                                            \
    X(PrintModuleToString)                                                                         \
    X(RunPasses)                                                                                   \
    X(SetModuleDataLayout)                                                                         \
    X(SetTarget)                                                                                   \
    X(TargetMachineEmitToMemoryBuffer)                                                             \
    X(VerifyModule)

// llvm->ContextCreate is LLVMContextCreate.
#define DECLARE_LLVM_FUNCTION(name) __typeof__(LLVM##name) *(name);
typedef struct {
    LLVM_FUNCTIONS(DECLARE_LLVM_FUNCTION)
    const char *host_triple; // from the library: in a cross build, the headers name another
} Llvm;

// Fails if the library cannot be loaded. It then stays loaded, and never changes.
const Llvm *open_llvm(Ctx *ctx);

#endif
