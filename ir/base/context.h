// One context per compilation: it owns all memory, and is the one door through which errors leave.
#ifndef FUSEC_IR_BASE_CONTEXT_H
#define FUSEC_IR_BASE_CONTEXT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Model files, data files and packed weights are little-endian, and are used where they lie.
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "fusec needs a little-endian host; run it on one, with --target portable --weights source"
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(format_at, first) __attribute__((format(printf, format_at, first)))

enum { DATA_ALIGNMENT = 64, MESSAGE_SIZE = 4096, HUGE_PAGE = 2 << 20 };

// Says whether the caller wants the work to stop. With no function, it never does.
typedef struct {
    int (*is_wanted)(void *state);
    void *state;
} Interrupt;

// Whatever has to tell failures apart asks their kind. The message is for people.
typedef enum {
    FAILURE_ORDINARY, // a model, a schema or a file could not be read, compiled or written
    FAILURE_BAD_CALL, // the caller of the library or of the command gave something wrong
    FAILURE_NO_MEMORY,
    FAILURE_INTERRUPTED
} FailureKind;

#define OUT_OF_MEMORY "out of memory"

typedef struct Ctx {
    char message[MESSAGE_SIZE];          // why the last `protect` returned false
    FailureKind failure;                 // and of which kind that is
    struct Snapshots *snapshots;         // if set, takes a copy of each file that is read
    const struct Snapshots *given_files; // if set, are read in place of those on the disk
    Interrupt interrupt;                 // asked whenever the context takes more memory

    // The rest is private to ir/.
    jmp_buf *on_failure;
    bool blames_caller;
    struct Chunk *chunks;
    size_t arena_bytes, allowance; // taken so far, and yet to be had
    struct DataBlock *data_blocks;
    struct Cleanup *cleanups;   // run when the current `protect` ends
    struct Cleanup *finalizers; // run when the context is destroyed
    struct Trail *trail;
    struct ExprTable *exprs;
} Ctx;

Ctx *create_context(void); // NULL if out of memory
void destroy_context(Ctx *ctx);

// Runs `work`; false means that it failed, and ctx->message says why. Calls may nest.
bool protect(Ctx *ctx, void (*work)(Ctx *, void *), void *argument);

// Leaves the innermost `protect`. The message is the trail, outermost first, and then the cause.
_Noreturn void fail(Ctx *ctx, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void fail_as(Ctx *ctx, FailureKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void fail_out_of_memory(Ctx *ctx);
_Noreturn void fail_interrupted(Ctx *ctx);

// Makes a plain `fail` a bad call, or an ordinary failure again, until the innermost `protect`
// ends. So code that checks a value need not know whether the caller or a file gave it.
void blame_caller(Ctx *ctx, bool is_to_blame);

// Fails again as a nested `protect` did, whose message already holds the trail.
_Noreturn void fail_again(Ctx *ctx);

// Fails with the kind and the message of the last failure in another context.
_Noreturn void fail_like(Ctx *ctx, const Ctx *other);

bool wants_interrupt(Interrupt interrupt);
void fail_if_interrupted(Ctx *ctx);
void pause_briefly(void); // between two askings, while waiting for something else

// The trail says where the compiler is, such as a file or a node. `place` must outlive the entry.
void enter_place(Ctx *ctx, const char *place);
void leave_place(Ctx *ctx);

// Calls `release(resource)` when the innermost `protect` ends, however it ends; last in, first out.
void defer(Ctx *ctx, void (*release)(void *), void *resource);

// Calls `release(resource)` when the context is destroyed.
void adopt(Ctx *ctx, void (*release)(void *), void *resource);

// Zeroed memory that lives as long as the context.
void *allocate(Ctx *ctx, size_t count, size_t size);
void *duplicate(Ctx *ctx, const void *items, size_t count, size_t size);
#define NEW(ctx, T) ((T *)allocate(ctx, 1, sizeof(T)))
#define NEW_ARRAY(ctx, T, count) ((T *)allocate(ctx, (size_t)(count), sizeof(T)))
#define COPY_ARRAY(ctx, T, items, count) ((T *)duplicate(ctx, items, (size_t)(count), sizeof(T)))

// Lets `allocate` take only so many more bytes, and returns the allowance that this replaces. At
// first it is SIZE_MAX. A failure restores what it was when the `protect` began.
size_t set_allowance(Ctx *ctx, size_t bytes);
size_t arena_size(const Ctx *ctx);

// Memory for tensors: aligned, not zeroed, and free to be released before the context is.
void *allocate_data(Ctx *ctx, size_t bytes);
void release_data(Ctx *ctx, void *data);
void release_all_data(Ctx *ctx);

// For memory that is about to be filled, where page faults would take most of the time.
void prefer_huge_pages(void *data, size_t bytes);

// Gives `data` to another context. False unless it is what allocate_data returned for this one.
bool move_data(Ctx *ctx, Ctx *to, const void *data);

#endif
