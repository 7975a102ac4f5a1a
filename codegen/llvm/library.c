// Opens the LLVM library, once for the process.
#include "codegen/llvm/jit.h"

#ifdef FUSEC_HAVE_LLVM
#include "codegen/llvm/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

// Written under `once`, and only read after it.
static pthread_once_t once = PTHREAD_ONCE_INIT;
static Llvm functions;
static char problem[512];

// ISO C has no cast from dlsym's result to a function, so its bits are copied.
static bool find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

// A library may lack an architecture, and then only code for that one is refused.
static void initialise_architecture(void *library, const char *architecture) {
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter"};
    for (int n = 0; n < COUNT(parts); n++) {
        char name[64];
        void (*initialise)(void);
        snprintf(name, sizeof name, "LLVMInitialize%s%s", architecture, parts[n]);
        if (find_function(library, name, (void *)&initialise))
            initialise();
    }
}

static void load_library(void) {
#define LIST_FUNCTION(name) {"LLVM" #name, offsetof(Llvm, name)},
    static const struct {
        const char *name;
        size_t offset;
    } wanted[] = {LLVM_FUNCTIONS(LIST_FUNCTION)};

    void *library = dlopen(FUSEC_LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = library != NULL;
    for (int n = 0; is_whole && n < COUNT(wanted); n++)
        is_whole = find_function(library, wanted[n].name, (char *)&functions + wanted[n].offset);
    if (!is_whole) {
        snprintf(problem, sizeof problem, "%s", dlerror());
        return;
    }
    functions.host_triple = functions.GetDefaultTargetTriple();
    initialise_architecture(library, "X86");
    initialise_architecture(library, "AArch64");
}

const Llvm *open_llvm(Ctx *ctx) {
    pthread_once(&once, load_library);
    if (*problem)
        fail(ctx, "the JIT cannot load %s (%s); install it, or use --engine cc", llvm_identity(),
             problem);
    return &functions;
}

const char *llvm_identity(void) {
    return "LLVM " LLVM_VERSION_STRING;
}

#else

const char *llvm_identity(void) {
    return NULL;
}

#endif
