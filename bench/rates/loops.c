// Times small loops, and prints a line for each: its name, and the nanoseconds of one step.
// Usage: loops L2_BYTES. Build it with -DVECTOR_BYTES, and with multiply-adds fused.
#include "runtime/fusec_pool.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

#define INLINED static inline __attribute__((always_inline))

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(float), MOST_TOTALS = 12, TRIALS = 7 };
enum { L1_BYTES = 8 << 10, MEMORY_BYTES = 256 << 20, PAGE_FLOATS = 1024 };

static const double TRIAL_NANOSECONDS = 5e6;

// Each makes one pass over the first `bytes` of `data`, and returns how many steps that took.
typedef int64_t (*TimedLoop)(int64_t bytes);

static Vector *data; // MEMORY_BYTES of them
static volatile Vector sink;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

// The best of some trials, since noise only adds time.
static void report(const char *name, TimedLoop loop, int64_t bytes) {
    double best = 1e30;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = nanoseconds(), elapsed;
        int64_t steps = 0;
        do {
            for (int64_t touched = 0; touched < 1 << 20; touched += bytes)
                steps += loop(bytes);
            elapsed = nanoseconds() - start;
        } while (elapsed < TRIAL_NANOSECONDS);
        best = elapsed / (double)steps < best ? elapsed / (double)steps : best;
    }
    printf("%s %g\n", name, best);
}

// Each addition waits for the last, and takes one cycle on every processor.
static int64_t add_in_turn(int64_t steps) {
    int64_t sum = 0;
#pragma GCC unroll 16
    for (int64_t i = 0; i < steps; i++) {
        sum += steps;
        __asm__ volatile("" : "+r"(sum));
    }
    return steps;
}

INLINED int64_t multiply_add_into(int count, int64_t steps) {
    Vector factor = sink, totals[MOST_TOTALS];
#pragma GCC unroll 16
    for (int n = 0; n < count; n++)
        totals[n] = sink;
    for (int64_t i = 0; i < steps; i++) {
#pragma GCC unroll 16
        for (int n = 0; n < count; n++)
            totals[n] += totals[n] * factor;
    }
#pragma GCC unroll 16
    for (int n = 0; n < count; n++)
        sink = totals[n];
    return steps * count;
}

static int64_t multiply_add_in_turn(int64_t steps) {
    return multiply_add_into(1, steps);
}

static int64_t multiply_add_at_once(int64_t steps) {
    return multiply_add_into(MOST_TOTALS, steps);
}

static int64_t load_vectors(int64_t bytes) {
    const volatile Vector *vectors = data;
#pragma GCC unroll 16
    for (int64_t i = 0; i < bytes / VECTOR_BYTES; i++)
        (void)vectors[i];
    return bytes / VECTOR_BYTES;
}

// Memory serves several distant streams at once faster than one.
INLINED int64_t load_streams(int streams, int64_t bytes) {
    const volatile Vector *vectors = data;
    int64_t length = bytes / VECTOR_BYTES / streams - 17; // so that they do not clash
    for (int64_t i = 0; i < length; i++) {
#pragma GCC unroll 16
        for (int n = 0; n < streams; n++)
            (void)vectors[n * length + i];
    }
    return length * streams;
}

static int64_t load_four_streams(int64_t bytes) {
    return load_streams(4, bytes);
}

static int64_t load_eight_streams(int64_t bytes) {
    return load_streams(8, bytes);
}

static int64_t copy_vectors(int64_t bytes) {
    int64_t count = bytes / 2 / VECTOR_BYTES;
    volatile Vector *copies = data + count;
#pragma GCC unroll 16
    for (int64_t i = 0; i < count; i++)
        copies[i] = data[i];
    return count;
}

// A step is one lane. Successive vectors come from each of `rows` in turn.
INLINED int64_t load_lanes(int64_t bytes, int stride, int rows, const volatile int64_t *places) {
    const volatile float *floats = (const float *)data;
    for (int64_t i = 0; i < bytes / VECTOR_BYTES; i++) {
        Vector vector = {0};
        int64_t first = i % rows * LANES * stride + i / rows;
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++)
            vector[lane] = floats[first + (places ? places[lane] : lane * stride)];
        sink = vector;
    }
    return bytes / VECTOR_BYTES * LANES;
}

static int64_t load_strided(int64_t bytes) {
    return load_lanes(bytes, 33, 1, NULL);
}

static int64_t load_clashing(int64_t bytes) {
    return load_lanes(bytes, PAGE_FLOATS, 4, NULL);
}

static int64_t load_gathered(int64_t bytes) {
    static const int64_t places[16] = {70, 3, 411, 96, 250, 17, 333, 188, 52, 470, 129, 301};
    return load_lanes(bytes, 0, 1, places);
}

// A tile of a matrix product, over a panel of `bytes`. The other factor stays in L1.
INLINED int64_t multiply_tile(int rows, int vectors, int64_t bytes) {
    enum { ROW_FLOATS = 272, ROW_MASK = 255 };
    const float *left = (const float *)data;
    int64_t steps = bytes / VECTOR_BYTES / vectors;
    Vector totals[MOST_TOTALS];
#pragma GCC unroll 16
    for (int n = 0; n < rows * vectors; n++)
        totals[n] = sink;
    for (int64_t k = 0; k < steps; k++) {
#pragma GCC unroll 16
        for (int n = 0; n < rows * vectors; n++)
            totals[n] +=
                left[n / vectors * ROW_FLOATS + (k & ROW_MASK)] * data[k * vectors + n % vectors];
    }
#pragma GCC unroll 16
    for (int n = 0; n < rows * vectors; n++)
        sink = totals[n];
    return steps;
}

#define EACH_TILE(X) X(1, 4) X(1, 8) X(2, 4) X(4, 2) X(8, 1) X(5, 2) X(6, 2) X(4, 3) X(12, 1)
#define DEFINE_TILE(rows, vectors)                                                                 \
    static int64_t tile_##rows##x##vectors(int64_t bytes) {                                        \
        return multiply_tile(rows, vectors, bytes);                                                \
    }
#define REPORT_TILE(rows, vectors)                                                                 \
    report("tile_" #rows "x" #vectors, tile_##rows##x##vectors, 2 * L1_BYTES);
EACH_TILE(DEFINE_TILE)

INLINED void transform_line(Vector *line, int stride) {
    Vector a = line[0], b = line[stride], c = line[2 * stride], d = line[3 * stride];
    line[0] = a - c;
    line[stride] = b + c;
    line[2 * stride] = c - b;
    line[3 * stride] = b - d;
}

// Winograd's transform of 4 x 4 pixels, into a plane for each cell. A step is one cell.
static int64_t transform_tiles(int64_t bytes) {
    enum { SIDE = 4, CELLS = SIDE * SIDE };
    int64_t tiles = bytes / 2 / VECTOR_BYTES / CELLS - 3; // so that the planes do not clash
    volatile Vector *planes = data + tiles * CELLS;
    for (int64_t tile = 0; tile < tiles; tile++) {
        Vector cells[CELLS];
#pragma GCC unroll 16
        for (int n = 0; n < CELLS; n++)
            cells[n] = data[tile * CELLS + n];
#pragma GCC unroll 16
        for (int n = 0; n < SIDE; n++)
            transform_line(&cells[n * SIDE], 1);
#pragma GCC unroll 16
        for (int n = 0; n < SIDE; n++)
            transform_line(&cells[n], SIDE);
#pragma GCC unroll 16
        for (int n = 0; n < CELLS; n++)
            planes[n * tiles + tile] = cells[n];
    }
    return tiles * CELLS;
}

static void keep_busy(void *duration, int part) {
    (void)part;
    for (double end = nanoseconds() + *(double *)duration; nanoseconds() < end;)
        continue;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median of what two parts take beyond the time of one, after the pool has been idle so long.
static void report_waking(const char *name, fusec_parallel *pool, long idle_nanoseconds) {
    double duration = 1e7, delays[3 * TRIALS];
    for (int trial = 0; trial < 3 * TRIALS; trial++) {
        if (idle_nanoseconds)
            nanosleep(&(struct timespec){.tv_nsec = idle_nanoseconds}, NULL);
        double start = nanoseconds();
        pool->run(pool->self, keep_busy, &duration, 2);
        delays[trial] = nanoseconds() - start - duration;
    }
    qsort(delays, 3 * TRIALS, sizeof *delays, compare_times);
    printf("%s %g\n", name, delays[3 * TRIALS / 2]);
}

int main(int count, char **arguments) {
    int64_t l2_bytes = count == 2 ? strtoll(arguments[1], NULL, 10) : 0;
    if (l2_bytes <= 0 || l2_bytes > MEMORY_BYTES / 4 || !(data = aligned_alloc(64, MEMORY_BYTES)))
        return 1;
    for (int64_t i = 0; i < MEMORY_BYTES / VECTOR_BYTES; i++)
        data[i] = sink; // not as a memset, which could leave one page of zeros for them all

    report("cycle", add_in_turn, 1 << 16);
    report("latency", multiply_add_in_turn, 1 << 16);
    report("operation", multiply_add_at_once, 1 << 16);
    report("l1", load_vectors, 2 * L1_BYTES);
    report("l2", load_vectors, l2_bytes / 2);
    report("memory", load_vectors, MEMORY_BYTES);
    report("memory_4_streams", load_four_streams, MEMORY_BYTES);
    report("memory_8_streams", load_eight_streams, MEMORY_BYTES);
    report("copy", copy_vectors, 2 * l2_bytes);
    report("strided", load_strided, L1_BYTES);
    report("gathered", load_gathered, L1_BYTES);
    report("clashing", load_clashing, L1_BYTES);
    report("transform", transform_tiles, 2 * l2_bytes);
    EACH_TILE(REPORT_TILE)
    for (int tenths = 1; tenths <= 20; tenths++) {
        char name[32];
        snprintf(name, sizeof name, "panel_%d", tenths);
        report(name, tile_4x3, l2_bytes * tenths / 10);
    }

    fusec_parallel *pool = fusec_pool_create(2);
    if (!pool)
        return 1;
    report_waking("waking_from_sleep", pool, 50000000);
    report_waking("waking", pool, 0);
    fusec_pool_destroy(pool);
    return 0;
}
