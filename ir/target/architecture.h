// What the file of an architecture provides: its features, its instructions, and its targets.
#ifndef FUSEC_IR_TARGET_ARCHITECTURE_H
#define FUSEC_IR_TARGET_ARCHITECTURE_H

#include "ir/target/instruction.h"

enum { MOST_HOST_WORDS = 4 };

// An extension that a processor may lack.
typedef struct {
    Features flag;
    const char *name; // as LLVM and the `target` attribute have it; NULL ends the table
    Features implies;
    int host_word, host_bit; // where `read_host` reports it
    const char *c_check;     // statements of generated C that clear `has_all` if it is missing
    const char *c_macro;     // if set, C also checks for it wherever -march defines this

    // Where no attribute can turn it on: the preprocessor's condition, and the flags that meet it.
    const char *c_requirement, *c_flags;
    const char *c_compilers; // if set, the preprocessor's condition for those that know it
} Feature;

struct Architecture {
    const Target *targets; // fastest first; a NULL name ends them
    const Feature *features;
    const Instruction *instructions; // the first that fits is used; a row of zeros ends them

    // Fills in the words in which this processor reports its features. NULL on any other host.
    void (*read_host)(uint32_t words[MOST_HOST_WORDS]);

    const char *llvm_triple; // for code that this host cannot run; NULL if it has only C
    // How inline assembly asks for a vector register. If set, an empty piece of it keeps compilers
    // from reordering a chain of sums, which makes them run out of registers.
    const char *vector_constraint;

    // For generated C. The conditions are the preprocessor's.
    struct {
        const char *condition; // the compiler makes code for this architecture; NULL if any will do
        const char *include;   // the lines that declare its intrinsics
        const char *gcc_prefix;    // of each name in GCC's `target` attribute, or NULL
        const char *can_check;     // the features' checks can be made
        const char *has_flags;     // if set, holds wherever a feature's macro is defined
        const char *before_checks; // a statement
    } c;
};

extern const Architecture x86_architecture, arm_architecture, cortex_m_architecture,
    wasm_architecture;

// A NULL ends them. The last has no instructions of its own, and runs anywhere.
extern const Architecture *const architectures[];

#endif
