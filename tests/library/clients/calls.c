// A call of compiled code allocates nothing. It also prints what a call of a tiny graph costs.
#include "tests/library/clients/client.h"

#include <time.h>

enum { CALLS = 1000000 };

static long allocations;

// The build has the linker send the library's calls of these functions here.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define COUNTED(result, name, parameters, arguments)                                               \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters {                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(int, posix_memalign, (void **to, size_t alignment, size_t size), (to, alignment, size))
// NOLINTEND(bugprone-reserved-identifier)

static void measure(const char *dim) {
    const char *text = "fusec 1\ngraph tiny(f32[n] a, f32[n] b) -> (c):\n  c = a * b + 1\n";
    float a[] = {1, 2, 3, 4}, c[4];
    const fusec_tensor inputs[] = {{"a", FUSEC_F32, 1, (int64_t[]){4}, a, sizeof a},
                                   {"b", FUSEC_F32, 1, (int64_t[]){4}, a, sizeof a}};
    fusec_model *model = fusec_create();
    EXPECT(fusec_set(model, "cache", "off") == FUSEC_OK);
    EXPECT(fusec_set(model, "dim", dim) == FUSEC_OK);
    EXPECT(fusec_load_bytes(model, text, strlen(text)) == FUSEC_OK);
    EXPECT(fusec_compile(model, inputs, 2) == FUSEC_OK);
    long before = allocations;
    clock_t start = clock();
    for (int i = 0; i < CALLS; i++)
        EXPECT(fusec_run(model, inputs, 2, &(fusec_buffer){c, sizeof c}, 1) == FUSEC_OK);
    printf("%s: %.0f ns a call\n", dim, 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / CALLS);
    EXPECT(before > 0 && allocations == before);
    EXPECT(c[3] == 17);
    fusec_destroy(model);
}

int main(void) {
    measure("n=4");
    measure("n=1..64");
    return 0;
}
