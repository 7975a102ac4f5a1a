// Ranks the kernels of a run, and says what limits each by the roofline model: of the processor's
// peak for arithmetic and its peak for reading, the one that the kernel comes closer to.
#include "driver/inspect/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double NEAR_PEAK = 0.15; // below this share of both, neither is the limit
static const double NEARLY_EQUAL = 0.8;
static const double PAST_MEMORY = 1.15; // times its peak: such data cannot have come from there
static const double SHORTEST_SECONDS = 3e-7; // a call and its timing take a good part of this
static const double CORE_CACHE_BYTES = 1 << 20, SHARED_CACHE_BYTES = 64 << 20; // at most, as a rule
static const double STEADY_SPREAD = 1.15, STEADY_BUSY_SHARE = 0.9;

const char *describe_noise(Ctx *ctx, const Timing *timing) {
    static const char advice[] = "Other work on this machine may have distorted these times";
    double spread = timing->median_seconds / timing->least_seconds;
    if (timing->busy_share < STEADY_BUSY_SHARE)
        return format_string(ctx, "%s: fusec had a core for only %.0f%% of the measurement.",
                             advice, 100 * timing->busy_share);
    if (spread > STEADY_SPREAD)
        return format_string(ctx, "%s: the median run took %.0f%% longer than the fastest.", advice,
                             100 * (spread - 1));
    return NULL;
}

static void set_limit(RankedKernel *kernel, const char *limit, const char *verdict) {
    kernel->limit = limit;
    kernel->verdict = verdict;
}

// What the whole run tells of each of its kernels.
typedef struct {
    const Peaks *peaks;
    double lasting_bytes; // of weights and state, all of which pass by between two uses of any
} Surroundings;

// The bytes that a kernel fetches from main memory. Sizes say which do not fit a core's cache. A
// shared cache may hold those all the same, which shows in a rate that memory does not have.
static double far_bytes(const RankedKernel *kernel, const Surroundings *around, double calls) {
    double passing = kernel->work.bytes - kernel->work.lasting_bytes;
    double lasting = around->lasting_bytes > CORE_CACHE_BYTES ? kernel->work.lasting_bytes : 0;
    double most = PAST_MEMORY * 1e9 * around->peaks->gbytes * kernel->seconds;
    if (passing > calls * CORE_CACHE_BYTES && lasting + passing <= most)
        return lasting + passing;
    return lasting <= most || around->lasting_bytes > SHARED_CACHE_BYTES ? lasting : 0;
}

static void judge_rates(Ctx *ctx, RankedKernel *kernel, const Surroundings *around, double calls) {
    const Peaks *peaks = around->peaks;
    double gflops = 1e-9 * kernel->work.operations / kernel->seconds;
    double near = 1e-9 * kernel->work.bytes / kernel->seconds;
    double far = 1e-9 * far_bytes(kernel, around, calls) / kernel->seconds;
    bool is_far = far / peaks->gbytes > near / peaks->cache_gbytes;
    double arithmetic = gflops / peaks->gflops;
    double moving = is_far ? far / peaks->gbytes : near / peaks->cache_gbytes;
    const char *computes = format_string(ctx, "computes at %.3g GFLOP/s, %.0f%% of the peak",
                                         gflops, 100 * arithmetic);
    const char *moves =
        format_string(ctx, "moves %.3g GB/s, %.0f%% of %s peak", is_far ? far : near, 100 * moving,
                      is_far ? "main memory's" : "the cache's");
    if (fmax(arithmetic, moving) < NEAR_PEAK && kernel->seconds < calls * SHORTEST_SECONDS)
        set_limit(kernel, "overhead",
                  "It is so short that calling and timing it are most of its cost.");
    else if (fmax(arithmetic, moving) < NEAR_PEAK)
        set_limit(
            kernel, "latency",
            format_string(
                ctx,
                "It waits for single results or loads, and is far from both peaks: it %s, and %s.",
                computes, moves));
    else if (fmin(arithmetic, moving) > NEARLY_EQUAL * fmax(arithmetic, moving))
        set_limit(kernel, "both",
                  format_string(ctx, "Arithmetic and %s limit it about equally: it %s, and %s.",
                                is_far ? "memory" : "the cache", computes, moves));
    else if (arithmetic >= moving)
        set_limit(kernel, "arithmetic",
                  format_string(ctx, "Arithmetic limits it: it %s, and %s.", computes, moves));
    else
        set_limit(kernel, is_far ? "memory" : "cache",
                  format_string(ctx, "%s limits it: it %s, and %s.",
                                is_far ? "Memory" : "The cache", moves, computes));
}

static void judge(Ctx *ctx, RankedKernel *kernel, const Surroundings *around, double calls) {
    if (calls == 0 || kernel->seconds <= 0)
        set_limit(kernel, "unknown", "It did not run for long enough to be timed, or at all.");
    else if (kernel->work.is_guess)
        set_limit(kernel, "unknown",
                  "The data decides how much work it has, so its rates are not known.");
    else
        judge_rates(ctx, kernel, around, calls);
}

static void judge_kernels(Ctx *ctx, const Ranking *ranking) {
    const Timing *timing = ranking->timing;
    Surroundings around = {&timing->peaks, 0};
    for (int i = 0; i < timing->calls.count; i++)
        if (!timing->calls.items[i].work.is_guess)
            around.lasting_bytes += timing->calls.items[i].work.lasting_bytes;
    FOR_EACH (RankedKernel, kernel, ranking->in_order)
        judge(ctx, kernel, &around, timing->calls.items[kernel_at].calls);
}

static const char *cost_of_weights(Ctx *ctx, const RankedKernel *kernel, const Timing *timing) {
    const CallWork *work = &kernel->work;
    if (work->weight_bytes <= 0)
        return "none";
    Text text = {.ctx = ctx};
    print(&text, "%s of %s. They are %.0f%% of the bytes that it moves",
          in_bytes(ctx, work->weight_bytes), kernel->call->description->weights,
          100 * work->weight_bytes / work->bytes);
    if (timing)
        print(&text, ", and main memory would deliver them in %s",
              in_seconds(ctx, 1e-9 * work->weight_bytes / timing->peaks.gbytes));
    print(&text, ".");
    return text.chars;
}

static RankedKernel *weigh_kernel(Ctx *ctx, const Stmt *call, int index, const Timing *timing) {
    RankedKernel *kernel = NEW(ctx, RankedKernel);
    *kernel = (RankedKernel){index + 1, call, .limit = "", .verdict = ""};
    if (timing) {
        const CallTiming *own = &timing->calls.items[index];
        kernel->work = (CallWork){own->calls * own->work.operations, own->calls * own->work.bytes,
                                  own->calls * own->work.weight_bytes,
                                  own->calls * own->work.lasting_bytes, own->work.is_guess};
        kernel->share = kernel->seconds = own->seconds;
    } else {
        kernel->work = work_of_call(ctx, call, NULL);
        kernel->share = kernel->work.operations;
    }
    kernel->weights = cost_of_weights(ctx, kernel, timing);
    return kernel;
}

static int larger_kernel_first(const void *left, const void *right) {
    const RankedKernel *a = *(RankedKernel *const *)left, *b = *(RankedKernel *const *)right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : a->number - b->number;
}

static int larger_total_first(const void *left, const void *right) {
    const OpTotal *a = *(OpTotal *const *)left, *b = *(OpTotal *const *)right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->op, b->op);
}

static void add_up_by_op(Ctx *ctx, Ranking *ranking) {
    Map by_op = {0};
    FOR_EACH (RankedKernel, kernel, ranking->in_order) {
        const char *op = kernel->call->description->heading;
        OpTotal *total = map_get_name(&by_op, op);
        if (!total) {
            map_put_name(ctx, &by_op, op, total = NEW(ctx, OpTotal));
            total->op = op;
            PUSH(ctx, ranking->totals, total);
        }
        total->kernels++;
        total->seconds += kernel->seconds;
        total->share += kernel->share;
    }
}

static const char *write_headline(Ctx *ctx, const Ranking *ranking) {
    const RankedKernel *first = ranking->ranked.items[0];
    const char *subject = format_string(ctx, "%s, for %s", first->call->description->action,
                                        describe_maker(ctx, first->call));
    if (!ranking->timing)
        return format_string(
            ctx,
            "Kernel %d has the most arithmetic, %.0f%% of it all: %s. "
            "Nothing was timed; --profile ranks the kernels by time, and says what limits each.",
            first->number, 100 * first->share, subject);
    return format_string(ctx, "The slowest is kernel %d, with %s or %.0f%% of the time: %s. %s",
                         first->number, in_seconds(ctx, first->seconds), 100 * first->share,
                         subject, first->verdict);
}

Ranking *rank_kernels(Ctx *ctx, const Block *calls, const Timing *timing) {
    if (timing && timing->calls.count != calls->count)
        fail(ctx, "the code that was timed has other kernels than the dump; fix each open size "
                  "with --dim");
    Ranking *ranking = NEW(ctx, Ranking);
    *ranking = (Ranking){timing, .headline = "The model needs no kernel."};
    double whole = 0;
    FOR_EACH (Stmt, call, *calls) {
        RankedKernel *kernel = weigh_kernel(ctx, call, call_at, timing);
        whole += kernel->share;
        PUSH(ctx, ranking->in_order, kernel);
        PUSH(ctx, ranking->ranked, kernel);
    }
    FOR_EACH (RankedKernel, kernel, ranking->in_order)
        kernel->share = whole > 0 ? kernel->share / whole : 0;
    if (timing)
        judge_kernels(ctx, ranking);
    add_up_by_op(ctx, ranking);
    if (!ranking->ranked.count || !ranking->totals.count)
        return ranking;
    qsort(ranking->ranked.items, (size_t)calls->count, sizeof(RankedKernel *), larger_kernel_first);
    qsort(ranking->totals.items, (size_t)ranking->totals.count, sizeof(OpTotal *),
          larger_total_first);
    ranking->headline = write_headline(ctx, ranking);
    return ranking;
}
