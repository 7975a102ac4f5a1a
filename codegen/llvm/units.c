// Cuts a program into units, and compiles them on all the cores that the process may use. The cuts
// depend on the program alone, and so does the code.
#define _GNU_SOURCE // for sched_getaffinity
#include "codegen/llvm/units.h"

#include "codegen/llvm/jit.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

// A unit takes a few milliseconds to set up, and a statement a tenth of one to compile.
enum { UNIT_STATEMENTS = 400, LONG_ENTRY_STATEMENTS = 100 };
enum { MOST_COMPILING_THREADS = 16, COMPILING_STACK_BYTES = 8 << 20 };

// What one thread has for itself.
typedef struct {
    LlvmBuild *build;
    Ctx *ctx; // which holds the objects that it has made
    pthread_t thread;
    bool has_failed;
} UnitWorker;

struct LlvmBuild {
    LIST(LlvmUnit) units;
    Bytes *objects; // of each unit
    atomic_int next_unit;
    atomic_bool is_stopped;
    UnitWorker workers[MOST_COMPILING_THREADS];
    int started, joined;
};

static int count_statements(const Block *block) {
    int count = block->count;
    FOR_EACH (Stmt, stmt, *block)
        count += count_statements(&stmt->body) + count_statements(&stmt->otherwise);
    return count;
}

// A long entry function spends its time in the kernels that it calls, so is not worth optimising.
static void cut_into_units(Ctx *ctx, LlvmBuild *build, LlvmUnit unit) {
    const Program *program = unit.program;
    bool is_entry_long = count_statements(&program->entry) > LONG_ENTRY_STATEMENTS;
    if (is_entry_long)
        PUSH(ctx, build->units,
             ((LlvmUnit){program, unit.profile, .has_entry = true, .is_hasty = true}));
    int statements = 0;
    FOR_EACH (Function, kernel, program->kernels) {
        if (statements >= UNIT_STATEMENTS) {
            PUSH(ctx, build->units, unit);
            unit.first = unit.end;
            statements = 0;
        }
        statements += count_statements(&kernel->body);
        unit.end++;
    }
    unit.has_entry = !is_entry_long;
    PUSH(ctx, build->units, unit);
}

static void destroy_scratch(void *scratch) {
    destroy_context(scratch);
}

typedef struct {
    const LlvmUnit *unit;
    Bytes *object;
} UnitOrder;

static void compile_in_scratch(Ctx *scratch, void *argument) {
    const UnitOrder *order = argument;
    *order->object = compile_unit(scratch, order->unit);
}

// Only the object is kept, as the assembly is many times its size.
static void fill_order(Ctx *ctx, void *argument) {
    const UnitOrder *order = argument;
    Ctx *scratch = create_context();
    if (!scratch)
        fail_out_of_memory(ctx);
    defer(ctx, destroy_scratch, scratch);
    scratch->interrupt = ctx->interrupt;
    if (!protect(scratch, compile_in_scratch, argument))
        fail_like(ctx, scratch);
    order->object->data = duplicate(ctx, order->object->data, order->object->size, 1);
}

static void take_units(Ctx *ctx, void *argument) {
    LlvmBuild *build = argument;
    for (int n; (n = build->next_unit++) < build->units.count;)
        if (!protect(ctx, fill_order, &(UnitOrder){&build->units.items[n], &build->objects[n]}))
            fail_again(ctx);
}

static int is_stopped(void *build) {
    return ((LlvmBuild *)build)->is_stopped;
}

static void *run_worker(void *argument) {
    UnitWorker *worker = argument;
    worker->has_failed = !protect(worker->ctx, take_units, worker->build);
    return NULL;
}

static long count_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

// The caller is one of the threads, and does the work of any that cannot be started. Signals are
// for the host's threads.
static void start_workers(LlvmBuild *build) {
    long cores = build->units.count > 1 ? count_cores() : 1;
    pthread_attr_t attributes;
    if (cores <= 1 || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, COMPILING_STACK_BYTES);
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (int n = 1; n < cores && n < build->units.count && n < MOST_COMPILING_THREADS; n++) {
        UnitWorker *worker = &build->workers[build->started];
        *worker = (UnitWorker){build, .ctx = create_context()};
        if (!worker->ctx)
            break;
        worker->ctx->interrupt = (Interrupt){is_stopped, build};
        if (pthread_create(&worker->thread, &attributes, run_worker, worker) != 0) {
            destroy_context(worker->ctx);
            break;
        }
        build->started++;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

static void join_workers(LlvmBuild *build) {
    for (; build->joined < build->started; build->joined++)
        pthread_join(build->workers[build->joined].thread, NULL);
}

static void end_workers(void *resource) {
    LlvmBuild *build = resource;
    build->is_stopped = true;
    join_workers(build);
    for (; build->started; build->started--)
        destroy_context(build->workers[build->started - 1].ctx);
}

LlvmBuild *begin_llvm_build(Ctx *ctx, const Program *program, bool profile) {
    LlvmBuild *build = NEW(ctx, LlvmBuild);
    cut_into_units(ctx, build, (LlvmUnit){program, .profile = profile});
    build->objects = NEW_ARRAY(ctx, Bytes, build->units.count);
    defer(ctx, end_workers, build);
    start_workers(build);
    return build;
}

Bytes finish_llvm_build(Ctx *ctx, LlvmBuild *build) {
    take_units(ctx, build);
    join_workers(build);
    for (int n = 0; n < build->started; n++)
        if (build->workers[n].has_failed)
            fail_like(ctx, build->workers[n].ctx);
    Text code = {.ctx = ctx};
    for (int n = 0; n < build->units.count; n++) {
        const Bytes *object = &build->objects[n];
        print_bytes(&code, (const char *)&object->size, sizeof object->size);
        print_bytes(&code, (const char *)object->data, object->size);
    }
    end_workers(build);
    return (Bytes){(const uint8_t *)code.chars, code.length};
}

Bytes compile_with_llvm(Ctx *ctx, const Program *program, bool profile) {
    return finish_llvm_build(ctx, begin_llvm_build(ctx, program, profile));
}
