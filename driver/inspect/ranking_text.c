// A ranking as text, for the dump and for `bench --profile`.
#include "driver/inspect/ranking.h"

#include <string.h>

enum { WIDTH = 100, MARGIN = 11 };

static const char *in_units(Ctx *ctx, double amount, const char *const units[4]) {
    int step = 0;
    for (; amount >= 999.5 && step < 3; step++)
        amount /= 1000;
    return format_string(ctx, "%.3g %s", amount, units[step]);
}

const char *in_seconds(Ctx *ctx, double seconds) {
    return in_units(ctx, 1e9 * seconds, (const char *[]){"ns", "us", "ms", "s"});
}

const char *in_bytes(Ctx *ctx, double bytes) {
    return in_units(ctx, bytes, (const char *[]){"B", "kB", "MB", "GB"});
}

const char *describe_maker(Ctx *ctx, const Stmt *call) {
    const Description *description = call->description;
    return *description->node
               ? format_string(ctx, "%s %s", description->op, quote_string(ctx, description->node))
               : description->op;
}

// A heading in the margin, and words that go on under each other.
static void print_entry(Text *text, const char *heading, const char *words) {
    print(text, "%-*s", MARGIN, heading);
    for (size_t column = MARGIN; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column > MARGIN && column + 1 + length > WIDTH) {
            print(text, "\n%*s", MARGIN, "");
            column = MARGIN;
        }
        print(text, "%s%.*s", column > MARGIN ? " " : "", (int)length, words);
        column += (column > MARGIN) + length;
        words += length;
    }
    print(text, "\n");
}

static void print_card(Text *text, const RankedKernel *kernel, bool is_timed) {
    Ctx *ctx = text->ctx;
    const Description *description = kernel->call->description;
    print(text, "\nkernel %d (%s), for %s: ", kernel->number, kernel->call->callee->name,
          describe_maker(ctx, kernel->call));
    if (is_timed)
        print(text, "%s, ", in_seconds(ctx, kernel->seconds));
    print(text, "%.1f%% of the %s\n", 100 * kernel->share, is_timed ? "time" : "arithmetic");
    print_entry(text, "  computes", description->action);
    print_entry(text, "  shapes", description->shapes);
    print_entry(text, "  method", description->method);
    print_entry(text, "  layout", description->layout);
    print_entry(text, "  weights", kernel->weights);
    if (is_timed)
        print_entry(text, "  limit", kernel->verdict);
}

void print_kernel_cards(Text *text, const Ranking *ranking, int most) {
    for (int i = 0; i < ranking->ranked.count && i < most; i++)
        print_card(text, ranking->ranked.items[i], ranking->timing);
}

void print_answer(Text *text, const Ranking *ranking) {
    const Timing *timing = ranking->timing;
    if (ranking->totals.count)
        print(text, "\n%s   share  kernels  op\n", timing ? "       ms" : "");
    FOR_EACH (OpTotal, total, ranking->totals) {
        if (timing)
            print(text, "%9.4f", 1e3 * total->seconds);
        print(text, " %6.1f%% %8d  %s\n", 100 * total->share, total->kernels, total->op);
    }
    print(text, "\n");
    if (timing)
        print(text,
              "peaks      %.1f GFLOP/s, %.1f GB/s from main memory, %.1f GB/s from the cache\n",
              timing->peaks.gflops, timing->peaks.gbytes, timing->peaks.cache_gbytes);
    print_entry(text, "in short", ranking->headline);
    const char *noise = timing ? describe_noise(text->ctx, timing) : NULL;
    if (noise)
        print_entry(text, "noisy", noise);
}
