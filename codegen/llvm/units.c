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

typedef struct UnitOrder {
    LlvmUnit unit;
    Bytes object;
    struct UnitOrder *earlier; // of those that wait
} UnitOrder;

// A thread ends when no unit waits, and another may take its place.
typedef struct {
    LlvmBuild *build;
    Ctx *ctx; // which holds the objects that they have made
    pthread_t thread;
    bool needs_joining, has_failed;
    bool is_busy; // under the lock
} UnitWorker;

struct LlvmBuild {
    Ctx *ctx;
    LlvmUnit next;  // which is being filled
    int statements; // in that
    LIST(UnitOrder *) orders;
    pthread_mutex_t lock;
    UnitOrder *waiting; // under the lock
    atomic_bool is_stopped;
    UnitWorker workers[MOST_COMPILING_THREADS - 1]; // the caller is a thread too
};

static int count_statements(const Block *block) {
    int count = block->count;
    FOR_EACH (Stmt, stmt, *block)
        count += count_statements(&stmt->body) + count_statements(&stmt->otherwise);
    return count;
}

static void destroy_scratch(void *scratch) {
    destroy_context(scratch);
}

static void compile_in_scratch(Ctx *scratch, void *argument) {
    UnitOrder *order = argument;
    order->object = compile_unit(scratch, &order->unit);
}

// Only the object is kept, as the assembly is many times its size.
static void fill_order(Ctx *ctx, void *argument) {
    UnitOrder *order = argument;
    Ctx *scratch = create_context();
    if (!scratch)
        fail_out_of_memory(ctx);
    defer(ctx, destroy_scratch, scratch);
    scratch->interrupt = ctx->interrupt;
    if (!protect(scratch, compile_in_scratch, order))
        fail_like(ctx, scratch);
    order->object.data = duplicate(ctx, order->object.data, order->object.size, 1);
}

// The newest first, so that a long entry function is not left for last.
static UnitOrder *take_order(LlvmBuild *build, bool *has_one) {
    pthread_mutex_lock(&build->lock);
    UnitOrder *order = build->waiting;
    *has_one = order != NULL;
    if (order)
        build->waiting = order->earlier;
    pthread_mutex_unlock(&build->lock);
    return order;
}

static bool fill_orders(Ctx *ctx, LlvmBuild *build, bool *is_busy) {
    for (UnitOrder *order; (order = take_order(build, is_busy));)
        if (!protect(ctx, fill_order, order))
            return false;
    return true;
}

static int is_stopped(void *build) {
    return ((LlvmBuild *)build)->is_stopped;
}

static void *run_worker(void *argument) {
    UnitWorker *worker = argument;
    worker->has_failed = !fill_orders(worker->ctx, worker->build, &worker->is_busy);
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

static void join_worker(UnitWorker *worker) {
    if (worker->needs_joining)
        pthread_join(worker->thread, NULL);
    worker->needs_joining = false;
}

// If it cannot be started, the others do its work. Signals are for the host's threads.
static void start_worker(LlvmBuild *build, UnitWorker *worker) {
    join_worker(worker);
    pthread_attr_t attributes;
    if ((!worker->ctx && !(worker->ctx = create_context())) || pthread_attr_init(&attributes) != 0)
        return;
    worker->build = build;
    worker->ctx->interrupt = (Interrupt){is_stopped, build};
    worker->is_busy = true;
    pthread_attr_setstacksize(&attributes, COMPILING_STACK_BYTES);
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    worker->needs_joining = pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

// A program of one unit is not worth a thread.
static void order_next_unit(LlvmBuild *build) {
    UnitOrder *order = NEW(build->ctx, UnitOrder);
    order->unit = build->next;
    PUSH(build->ctx, build->orders, order);
    build->next.first = build->next.end;
    build->statements = 0;
    long helpers = build->orders.count == 1 && order->unit.has_entry ? 0 : count_cores() - 1;
    UnitWorker *idle = NULL;
    pthread_mutex_lock(&build->lock);
    order->earlier = build->waiting;
    build->waiting = order;
    for (int n = 0; !idle && n < helpers && n < COUNT(build->workers); n++)
        idle = build->workers[n].is_busy ? NULL : &build->workers[n];
    pthread_mutex_unlock(&build->lock);
    if (idle)
        start_worker(build, idle);
}

static void end_workers(void *resource) {
    LlvmBuild *build = resource;
    build->is_stopped = true;
    for (int n = 0; n < COUNT(build->workers); n++) {
        join_worker(&build->workers[n]);
        destroy_context(build->workers[n].ctx);
        build->workers[n].ctx = NULL;
    }
}

LlvmBuild *begin_llvm_build(Ctx *ctx, bool profile) {
    LlvmBuild *build = NEW(ctx, LlvmBuild);
    *build = (LlvmBuild){ctx, .next.profile = profile, .lock = PTHREAD_MUTEX_INITIALIZER};
    defer(ctx, end_workers, build);
    return build;
}

void add_llvm_kernels(LlvmBuild *build, const Program *program) {
    build->next.program = program;
    build->next.kernels = program->kernels.items;
    while (build->next.end < program->kernels.count) {
        if (build->statements >= UNIT_STATEMENTS)
            order_next_unit(build);
        build->statements += count_statements(&program->kernels.items[build->next.end++]->body);
    }
}

// A long entry function spends its time in the kernels that it calls, so is not worth optimising.
void add_llvm_entry(LlvmBuild *build, const Program *program) {
    add_llvm_kernels(build, program);
    bool is_long = count_statements(&program->entry) > LONG_ENTRY_STATEMENTS;
    if (is_long && build->statements)
        order_next_unit(build);
    build->next.has_entry = true;
    build->next.is_hasty = is_long;
    order_next_unit(build);
}

Bytes finish_llvm_build(LlvmBuild *build) {
    Ctx *ctx = build->ctx;
    if (!fill_orders(ctx, build, &(bool){true}))
        fail_again(ctx);
    for (int n = 0; n < COUNT(build->workers); n++) {
        join_worker(&build->workers[n]);
        if (build->workers[n].has_failed)
            fail_like(ctx, build->workers[n].ctx);
    }
    Text code = {.ctx = ctx};
    FOR_EACH (UnitOrder, order, build->orders) {
        print_bytes(&code, (const char *)&order->object.size, sizeof order->object.size);
        print_bytes(&code, (const char *)order->object.data, order->object.size);
    }
    end_workers(build);
    return (Bytes){(const uint8_t *)code.chars, code.length};
}

Bytes compile_with_llvm(Ctx *ctx, const Program *program, bool profile) {
    LlvmBuild *build = begin_llvm_build(ctx, profile);
    add_llvm_entry(build, program);
    return finish_llvm_build(build);
}
