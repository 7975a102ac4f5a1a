// A thousand rounds of load, run and free, failing ones among them, leak nothing and do not grow.
// Under AddressSanitizer, which has an allocator of its own, the leak check at exit is the judge.
#include "tests/library/clients/client.h"

#include <malloc.h>
#include <unistd.h>

enum { WARM_ROUNDS = 100, ROUNDS = 1000, SLACK_BYTES = 1 << 16, SLACK_MAPPINGS = 20 };

static void run_round(int round) {
    fusec_model *model = create_quick_model();
    const char *unknown = "fusec 1\ngraph g(f32[2] x) -> (y):\n  y = onnx.Missing(x)\n";
    switch (round % 5) {
    case 0:
        EXPECT(fusec_load_bytes(model, "\x08\x07\x3a\x40", 4) == FUSEC_FAILED);
        EXPECT(fusec_load_file(model, "CMakeLists.txt") == FUSEC_FAILED);
        break;
    case 1:
        EXPECT(fusec_load_bytes(model, unknown, strlen(unknown)) != FUSEC_OK ||
               fusec_compile(model, NULL, 0) == FUSEC_FAILED);
        break;
    case 2:
        EXPECT(fusec_load_file(model, "examples/digits/digits.onnx") == FUSEC_OK);
        EXPECT(fusec_run(model, NULL, 0, NULL, 0) == FUSEC_BAD_CALL);
        break;
    default:
        EXPECT(fusec_set(model, "threads", round % 2 ? "2" : "1") == FUSEC_OK);
        EXPECT(load_affine(model) == FUSEC_OK);
        run_affine(model, 1 + round % 4);
    }
    fusec_destroy(model);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static int count_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int c; maps && (c = fgetc(maps)) != EOF;)
        count += c == '\n';
    if (maps)
        fclose(maps);
    return count;
}

static int next_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

int main(void) {
    for (int round = 0; round < WARM_ROUNDS; round++)
        run_round(round);
    size_t bytes = bytes_in_use();
    int mappings = count_mappings(), descriptor = next_descriptor();
    for (int round = 0; round < ROUNDS; round++)
        run_round(round);
    printf("%zu bytes, then %zu; %d mappings, then %d\n", bytes, bytes_in_use(), mappings,
           count_mappings());
    EXPECT(bytes_in_use() <= bytes + SLACK_BYTES);
    EXPECT(!bytes || count_mappings() <= mappings + SLACK_MAPPINGS);
    EXPECT(next_descriptor() == descriptor);
    return 0;
}
