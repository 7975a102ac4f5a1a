// The arena, the cleanup lists and the error exit of a context.
#define _DEFAULT_SOURCE // for madvise
#include "ir/base/context.h"

#include "ir/base/limits.h"

#include <assert.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

// For a fuzzer, AddressSanitizer is told of each allocation within a chunk.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#include <sanitizer/asan_interface.h>
#define GUARD_BYTES 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, size) (void)0
#define GUARD_BYTES 0
#endif

enum { CHUNK_BYTES = 1 << 16 };

typedef struct Chunk {
    struct Chunk *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} Chunk;

typedef struct DataBlock {
    struct DataBlock *next, **link_to_this;
    alignas(DATA_ALIGNMENT) char bytes[];
} DataBlock;

typedef struct Cleanup {
    struct Cleanup *next;
    void (*release)(void *);
    void *resource;
} Cleanup;

typedef struct Trail {
    struct Trail *outer, *spare; // `spare` is the entry last used within this one
    const char *place;
} Trail;

Ctx *create_context(void) {
    Ctx *ctx = calloc(1, sizeof(Ctx));
    if (ctx)
        ctx->allowance = SIZE_MAX;
    return ctx;
}

static void run_cleanups(Cleanup **list, const Cleanup *until) {
    while (*list != until) {
        Cleanup *cleanup = *list;
        *list = cleanup->next;
        cleanup->release(cleanup->resource);
        free(cleanup);
    }
}

void destroy_context(Ctx *ctx) {
    if (!ctx)
        return;
    run_cleanups(&ctx->cleanups, NULL);
    run_cleanups(&ctx->finalizers, NULL);
    release_all_data(ctx);
    for (Chunk *chunk = ctx->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(ctx);
}

static bool run_until_failure(Ctx *ctx, jmp_buf *on_failure, void (*work)(Ctx *, void *),
                              void *argument) {
    if (setjmp(*on_failure))
        return false;
    work(ctx, argument);
    return true;
}

bool protect(Ctx *ctx, void (*work)(Ctx *, void *), void *argument) {
    jmp_buf on_failure, *outer = ctx->on_failure;
    const Cleanup *cleanups = ctx->cleanups;
    Trail *trail = ctx->trail;
    size_t allowance = ctx->allowance;
    bool blames_caller = ctx->blames_caller;
    ctx->on_failure = &on_failure;
    bool succeeded = run_until_failure(ctx, &on_failure, work, argument);
    ctx->on_failure = outer;
    ctx->blames_caller = blames_caller;
    ctx->trail = trail;
    if (!succeeded)
        ctx->allowance = allowance;
    run_cleanups(&ctx->cleanups, cleanups);
    return succeeded;
}

// Places may take up half of the message, so that the cause is never cut off.
static size_t print_trail(char *message, const Trail *trail) {
    if (!trail)
        return 0;
    size_t length = print_trail(message, trail->outer);
    if (length < MESSAGE_SIZE / 2)
        length +=
            (size_t)snprintf(message + length, MESSAGE_SIZE - length, "%.500s: ", trail->place);
    return length;
}

PRINTF_LIKE(3, 0)
static void note_failure(Ctx *ctx, FailureKind kind, const char *format, va_list arguments) {
    char message[MESSAGE_SIZE]; // an argument may be ctx->message itself
    size_t length = print_trail(message, ctx->trail);
    vsnprintf(message + length, MESSAGE_SIZE - length, format, arguments);
    memcpy(ctx->message, message, strlen(message) + 1);
    ctx->failure = kind;
}

void fail(Ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note_failure(ctx, ctx->blames_caller ? FAILURE_BAD_CALL : FAILURE_ORDINARY, format, arguments);
    va_end(arguments);
    fail_again(ctx);
}

void fail_as(Ctx *ctx, FailureKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note_failure(ctx, kind, format, arguments);
    va_end(arguments);
    fail_again(ctx);
}

void fail_out_of_memory(Ctx *ctx) {
    fail_as(ctx, FAILURE_NO_MEMORY, OUT_OF_MEMORY);
}

void fail_interrupted(Ctx *ctx) {
    ctx->trail = NULL; // no place is at fault
    fail_as(ctx, FAILURE_INTERRUPTED, "interrupted");
}

void fail_like(Ctx *ctx, const Ctx *other) {
    fail_as(ctx, other->failure, "%s", other->message);
}

void blame_caller(Ctx *ctx, bool is_to_blame) {
    ctx->blames_caller = is_to_blame;
}

void fail_again(Ctx *ctx) {
    assert(ctx->on_failure);
    longjmp(*ctx->on_failure, 1);
}

bool wants_interrupt(Interrupt interrupt) {
    return interrupt.is_wanted && interrupt.is_wanted(interrupt.state);
}

void fail_if_interrupted(Ctx *ctx) {
    if (wants_interrupt(ctx->interrupt))
        fail_interrupted(ctx);
}

void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void enter_place(Ctx *ctx, const char *place) {
    Trail *outer = ctx->trail;
    Trail *trail = outer && outer->spare ? outer->spare : NEW(ctx, Trail);
    if (outer)
        outer->spare = trail;
    trail->outer = outer;
    trail->place = place;
    ctx->trail = trail;
}

void leave_place(Ctx *ctx) {
    ctx->trail = ctx->trail->outer;
}

static void add_cleanup(Ctx *ctx, Cleanup **list, void (*release)(void *), void *resource) {
    Cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        fail_out_of_memory(ctx);
    }
    *cleanup = (Cleanup){*list, release, resource};
    *list = cleanup;
}

void defer(Ctx *ctx, void (*release)(void *), void *resource) {
    add_cleanup(ctx, &ctx->cleanups, release, resource);
}

void adopt(Ctx *ctx, void (*release)(void *), void *resource) {
    add_cleanup(ctx, &ctx->finalizers, release, resource);
}

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

// A large request gets a chunk of its own, behind the one that is being filled.
static Chunk *add_chunk(Ctx *ctx, size_t bytes) {
    bool is_large = bytes > CHUNK_BYTES / 4;
    size_t size = is_large ? bytes : CHUNK_BYTES;
    fail_if_interrupted(ctx);
    if (size > ctx->allowance)
        fail(ctx, "this takes more than %d MiB at compile time", MAX_BODY_MEBIBYTES);
    Chunk *chunk = calloc(1, sizeof(Chunk) + size);
    if (!chunk)
        fail_out_of_memory(ctx);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    ctx->allowance -= size;
    ctx->arena_bytes += size;
    Chunk **link = is_large && ctx->chunks ? &ctx->chunks->next : &ctx->chunks;
    chunk->size = size;
    chunk->next = *link;
    *link = chunk;
    return chunk;
}

void *allocate(Ctx *ctx, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        fail_out_of_memory(ctx);
    size_t bytes = round_up(count * size + GUARD_BYTES, alignof(max_align_t));
    Chunk *chunk = ctx->chunks;
    if (!chunk || chunk->size - chunk->used < bytes)
        chunk = add_chunk(ctx, bytes);
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes + chunk->used, count * size);
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

size_t set_allowance(Ctx *ctx, size_t bytes) {
    size_t previous = ctx->allowance;
    ctx->allowance = bytes;
    return previous;
}

size_t arena_size(const Ctx *ctx) {
    return ctx->arena_bytes;
}

void *duplicate(Ctx *ctx, const void *items, size_t count, size_t size) {
    void *copy = allocate(ctx, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static void link_block(Ctx *ctx, DataBlock *block) {
    block->next = ctx->data_blocks;
    block->link_to_this = &ctx->data_blocks;
    if (block->next)
        block->next->link_to_this = &block->next;
    ctx->data_blocks = block;
}

static void unlink_block(DataBlock *block) {
    *block->link_to_this = block->next;
    if (block->next)
        block->next->link_to_this = block->link_to_this;
}

void *allocate_data(Ctx *ctx, size_t bytes) {
    fail_if_interrupted(ctx);
    DataBlock *block = NULL;
    if (bytes < SIZE_MAX / 2)
        block = aligned_alloc(DATA_ALIGNMENT, sizeof *block + round_up(bytes, DATA_ALIGNMENT));
    if (!block)
        fail_as(ctx, FAILURE_NO_MEMORY, "out of memory for a tensor of %zu bytes", bytes);
    link_block(ctx, block);
    return block->bytes;
}

void prefer_huge_pages(void *data, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)data % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)data + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)data, (void)bytes;
#endif
}

void release_data(Ctx *ctx, void *data) {
    (void)ctx;
    DataBlock *block = (DataBlock *)((char *)data - offsetof(DataBlock, bytes));
    unlink_block(block);
    free(block);
}

void release_all_data(Ctx *ctx) {
    for (DataBlock *block = ctx->data_blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    ctx->data_blocks = NULL;
}

bool move_data(Ctx *ctx, Ctx *to, const void *data) {
    DataBlock *block = ctx->data_blocks;
    while (block && block->bytes != data)
        block = block->next;
    if (block) {
        unlink_block(block);
        link_block(to, block);
    }
    return block != NULL;
}
