// The JIT: LLVM turns a unit's assembly into an object file, and ORC links that into this
// process. Nothing here fails while LLVM is on the stack.
#include "codegen/llvm/jit.h"

#include "codegen/llvm/units.h"

#ifdef FUSEC_HAVE_LLVM
#include "codegen/llvm/library.h"
#include "codegen/llvm/writer.h"
#include "ir/target/architecture.h"

#include <stdio.h>
#include <string.h>

// Loops come tiled and vectorised, so little is left to do before code generation.
#define PASSES "function(sroa,early-cse,simplifycfg,loop-mssa(licm))"

// Before version 17, ORC maps code and constants of ELF separately, and they may land far apart.
#if LLVM_VERSION_MAJOR >= 17 || defined(__APPLE__)
#define PLACEMENT LLVMRelocPIC, LLVMCodeModelSmall
#else
#define PLACEMENT LLVMRelocStatic, LLVMCodeModelLarge
#endif

// Where the code finds the C library, which the maths library brings with it.
#ifdef __APPLE__
#define MATHS_LIBRARY "libSystem.dylib"
#else
#define MATHS_LIBRARY "libm.so.6"
#endif

typedef struct {
    const Llvm *llvm;
    const LlvmUnit *unit;
    Text *listing; // if set, gets the module, and no object is made
    Bytes object;

    // What LLVM has lent.
    LLVMContextRef context;
    LLVMModuleRef module; // belongs to the context
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef buffer;
    char *message;
} Compilation;

static void release_compilation(void *resource) {
    Compilation *c = resource;
    if (c->message)
        c->llvm->DisposeMessage(c->message);
    if (c->buffer)
        c->llvm->DisposeMemoryBuffer(c->buffer);
    if (c->machine)
        c->llvm->DisposeTargetMachine(c->machine);
    c->llvm->ContextDispose(c->context);
}

// `failed` is the result of a call that leaves its reason in c->message.
static void check_step(Ctx *ctx, Compilation *c, LLVMBool failed, const char *step) {
    if (failed)
        fail(ctx, "internal error: LLVM could not %s: %s", step, c->message);
    if (c->message)
        c->llvm->DisposeMessage(c->message);
    c->message = NULL;
}

// Consumes `error`, and keeps its text unless there is an earlier one.
static void note_error(const Llvm *llvm, LLVMErrorRef error, char problem[MESSAGE_SIZE]) {
    if (!error)
        return;
    char *message = llvm->GetErrorMessage(error);
    if (!*problem)
        snprintf(problem, MESSAGE_SIZE, "%s", message);
    llvm->DisposeErrorMessage(message);
}

static const char *triple_of(const Llvm *llvm, const Target *target) {
    return host_supports(target) ? llvm->host_triple : target->architecture->llvm_triple;
}

// The processor is a generic one, so the code depends on the target and not on this host.
static void create_machine(Ctx *ctx, Compilation *c) {
    const char *triple = triple_of(c->llvm, c->unit->program->target);
    const char *processor = strncmp(triple, "x86_64", 6) == 0 ? "x86-64" : "generic";
    LLVMCodeGenOptLevel level = c->unit->is_hasty ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault;
    LLVMTargetRef target;
    check_step(ctx, c, c->llvm->GetTargetFromTriple(triple, &target, &c->message),
               "find the target");
    c->machine = c->llvm->CreateTargetMachine(target, triple, processor,
                                              feature_names(ctx, c->unit->program->target, "+"),
                                              level, PLACEMENT);
}

static void read_module(Ctx *ctx, Compilation *c) {
    const Llvm *llvm = c->llvm;
    const char *assembly = write_llvm_module(ctx, c->unit);
    LLVMMemoryBufferRef source = // which the parser frees
        llvm->CreateMemoryBufferWithMemoryRangeCopy(assembly, strlen(assembly), "model");
    check_step(ctx, c, llvm->ParseIRInContext(c->context, source, &c->module, &c->message),
               "read the module");
    check_step(ctx, c, llvm->VerifyModule(c->module, LLVMReturnStatusAction, &c->message),
               "verify the module");
    LLVMTargetDataRef layout = llvm->CreateTargetDataLayout(c->machine);
    llvm->SetModuleDataLayout(c->module, layout);
    llvm->DisposeTargetData(layout);
    llvm->SetTarget(c->module, triple_of(c->llvm, c->unit->program->target));
}

static void run_passes(Ctx *ctx, Compilation *c) {
    char problem[MESSAGE_SIZE] = "";
    LLVMPassBuilderOptionsRef options = c->llvm->CreatePassBuilderOptions();
    note_error(c->llvm, c->llvm->RunPasses(c->module, PASSES, c->machine, options), problem);
    c->llvm->DisposePassBuilderOptions(options);
    if (*problem)
        fail(ctx, "internal error: LLVM could not run its passes: %s", problem);
}

static void compile(Ctx *ctx, void *argument) {
    Compilation *c = argument;
    const Llvm *llvm = c->llvm = open_llvm(ctx);
    c->context = llvm->ContextCreate();
    defer(ctx, release_compilation, c);
    create_machine(ctx, c);
    read_module(ctx, c);
    fail_if_interrupted(ctx);
    if (!c->unit->is_hasty)
        run_passes(ctx, c);
    fail_if_interrupted(ctx);
    if (c->listing) {
        c->message = llvm->PrintModuleToString(c->module);
        print_bytes(c->listing, c->message, strlen(c->message));
        return;
    }
    check_step(ctx, c,
               llvm->TargetMachineEmitToMemoryBuffer(c->machine, c->module, LLVMObjectFile,
                                                     &c->message, &c->buffer),
               "generate code");
    c->object.size = llvm->GetBufferSize(c->buffer);
    c->object.data = duplicate(ctx, llvm->GetBufferStart(c->buffer), c->object.size, 1);
}

Bytes compile_unit(Ctx *ctx, const LlvmUnit *unit) {
    Compilation c = {.unit = unit};
    if (!protect(ctx, compile, &c))
        fail_again(ctx);
    return c.object;
}

void print_llvm_module(Text *text, const Program *program) {
    if (!triple_of(open_llvm(text->ctx), program->target))
        fail(text->ctx, "only C is made for the target %s", program->target->name);
    LlvmUnit whole = {program, .kernels = program->kernels.items, .end = program->kernels.count,
                      .has_entry = true};
    if (!protect(text->ctx, compile, &(Compilation){.unit = &whole, .listing = text}))
        fail_again(text->ctx);
}

typedef struct {
    const Llvm *llvm;
    LLVMOrcLLJITRef jit;
    char problem[MESSAGE_SIZE];
} Linker;

static void release_linker(void *resource) {
    Linker *linker = resource;
    note_error(linker->llvm, linker->llvm->OrcDisposeLLJIT(linker->jit), linker->problem);
}

// Without this, ORC would print.
static void report_link_error(void *resource, LLVMErrorRef error) {
    Linker *linker = resource;
    note_error(linker->llvm, error, linker->problem);
}

static void check_link(Ctx *ctx, Linker *linker, LLVMErrorRef error) {
    note_error(linker->llvm, error, linker->problem);
    if (*linker->problem)
        fail(ctx, "the JIT cannot load its code: %s", linker->problem);
}

EntryPoint load_llvm_object(Ctx *ctx, Bytes object) {
    Linker *linker = NEW(ctx, Linker);
    const Llvm *llvm = linker->llvm = open_llvm(ctx);
    check_link(ctx, linker, llvm->OrcCreateLLJIT(&linker->jit, NULL));
    adopt(ctx, release_linker, linker);
    LLVMOrcLLJITRef jit = linker->jit;
    llvm->OrcExecutionSessionSetErrorReporter(llvm->OrcLLJITGetExecutionSession(jit),
                                              report_link_error, linker);

    LLVMOrcJITDylibRef library = llvm->OrcLLJITGetMainJITDylib(jit);
    LLVMOrcDefinitionGeneratorRef maths;
    check_link(ctx, linker,
               llvm->OrcCreateDynamicLibrarySearchGeneratorForPath(
                   &maths, MATHS_LIBRARY, llvm->OrcLLJITGetGlobalPrefix(jit), NULL, NULL));
    llvm->OrcJITDylibAddGenerator(library, maths);

    for (size_t at = 0, size; object.size - at >= sizeof size; at += sizeof size + size) {
        const char *record = (const char *)object.data + at;
        memcpy(&size, record, sizeof size);
        if (size > object.size - at - sizeof size)
            fail(ctx, "the JIT cannot load its code: it is cut short");
        LLVMMemoryBufferRef copy = // which ORC frees
            llvm->CreateMemoryBufferWithMemoryRangeCopy(record + sizeof size, size, "model");
        check_link(ctx, linker, llvm->OrcLLJITAddObjectFile(jit, library, copy));
    }
    LLVMOrcExecutorAddress address;
    check_link(ctx, linker, llvm->OrcLLJITLookup(jit, &address, LLVM_ENTRY_NAME));
    return (EntryPoint)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): ORC gives a number
}

#else

static _Noreturn void fail_without_llvm(Ctx *ctx) {
    fail(ctx, "this fusec was built without LLVM, so it has no JIT; use --engine cc, or install "
              "llvm-dev and build it again with -DFUSEC_LLVM=ON");
}

Bytes compile_unit(Ctx *ctx, const LlvmUnit *unit) {
    (void)unit;
    fail_without_llvm(ctx);
}

void print_llvm_module(Text *text, const Program *program) {
    (void)program;
    fail_without_llvm(text->ctx);
}

EntryPoint load_llvm_object(Ctx *ctx, Bytes object) {
    (void)object;
    fail_without_llvm(ctx);
}

#endif
