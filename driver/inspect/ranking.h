// Where the time of a run goes, and why: the one account that the page, the text dump and
// `bench --profile` all give.
#ifndef FUSEC_DRIVER_INSPECT_RANKING_H
#define FUSEC_DRIVER_INSPECT_RANKING_H

#include "passes/describe/describe.h"

// What this machine does in a second.
typedef struct {
    double gflops;               // in f32
    double gbytes, cache_gbytes; // read from main memory, and from a core's own cache
} Peaks;

typedef struct {
    double seconds; // in one run, in the sample that was best for it
    double calls;   // in one run: a loop makes more than one, and a branch may make none
    CallWork work;  // of each
} CallTiming;

typedef struct Timing {
    Peaks peaks;
    LIST(CallTiming) calls;
    double median_seconds, least_seconds; // of a run
    double busy_share;                    // of the time that passed, how much the process ran
} Timing;

typedef struct {
    int number; // in the order of a run, from 1
    const Stmt *call;
    CallWork work;       // in one run
    double seconds;      // 0 with no timing
    double share;        // of the time, or with no timing, of the operations
    const char *limit;   // one word, such as "memory"; docs/inspection.md lists them
    const char *verdict; // a sentence on that. With no timing both are empty
    const char *weights; // what they cost
} RankedKernel;

typedef struct {
    const char *op;
    int kernels;
    double seconds, share;
} OpTotal;

typedef LIST(RankedKernel *) RankedKernels;

typedef struct {
    const Timing *timing; // or NULL
    RankedKernels in_order, ranked;
    LIST(OpTotal *) totals; // largest first
    const char *headline;
} Ranking;

// ranking.c
Ranking *rank_kernels(Ctx *ctx, const Block *calls, const Timing *timing);
const char *describe_noise(Ctx *ctx, const Timing *timing); // NULL if the runs were steady

// ranking_text.c
const char *in_seconds(Ctx *ctx, double seconds);       // "1.25 ms"
const char *in_bytes(Ctx *ctx, double bytes);           // "9.44 MB"
const char *describe_maker(Ctx *ctx, const Stmt *call); // `onnx.Conv "conv1"`
void print_kernel_cards(Text *text, const Ranking *ranking, int most);
void print_answer(Text *text, const Ranking *ranking); // the totals by op, and the headline

#endif
