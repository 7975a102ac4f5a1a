// Fails each of the library's allocations in turn. The call must say so and write nothing, and
// the same call on the same model must then succeed.
#include "tests/library/clients/client.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

static long countdown; // the allocation that brings it to 0 fails

// The build has the linker send the library's calls of these functions here.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define FALLIBLE(result, name, parameters, arguments, failure)                                     \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters {                                                              \
        if (countdown <= 0 || --countdown)                                                         \
            return __real_##name arguments;                                                        \
        errno = ENOMEM;                                                                            \
        return failure;                                                                            \
    }
FALLIBLE(void *, malloc, (size_t size), (size), NULL)
FALLIBLE(void *, calloc, (size_t count, size_t size), (count, size), NULL)
FALLIBLE(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
FALLIBLE(int, posix_memalign, (void **to, size_t unit, size_t size), (to, unit, size), ENOMEM)
FALLIBLE(char *, strdup, (const char *text), (text), NULL)
// NOLINTEND(bugprone-reserved-identifier)

static char folder[] = "/tmp/fusec-memory-XXXXXX";
static fusec_model *model;
static long failures;

static int count_files(void) {
    DIR *listing = opendir(".");
    EXPECT(listing != NULL);
    int count = 0;
    while (listing && readdir(listing))
        count++;
    EXPECT(listing && closedir(listing) == 0);
    return count;
}

// Returns whether to try again.
static int has_failed(fusec_status status, int files_before, int line) {
    int was_refused = countdown == 0;
    countdown = 0;
    if (status == FUSEC_OK)
        return 0;
    expect(was_refused && status == FUSEC_FAILED && strstr(fusec_error(model), "out of memory"),
           fusec_error(model), line);
    EXPECT(count_files() == files_before);
    failures++;
    return 1;
}

#define PERSIST(call)                                                                              \
    for (int files = count_files(), turn = 1;                                                      \
         countdown = turn, has_failed(call, files, __LINE__);)                                     \
    turn++

static void create(const char *engine) {
    model = NULL;
    for (int turn = 1; !model; turn++) {
        countdown = turn;
        model = fusec_create();
    }
    PERSIST(fusec_set(model, "engine", engine));
    PERSIST(fusec_set(model, "cache", "off"));
    PERSIST(fusec_set(model, "threads", "2"));
}

static fusec_status share_and_drop(void) {
    fusec_model *other = fusec_share(model);
    fusec_status status = other ? FUSEC_OK : FUSEC_FAILED;
    fusec_destroy(other);
    return status;
}

static void build_and_run(const char *engine) {
    const float w[] = {1, 2, 3, 4}, x[] = {1, 10}, bias[] = {0.5F, -50};
    const int64_t square[] = {2, 2}, row[] = {1, 2};
    const char *operands[] = {"x", "w", "b"}, *sum = "sum", *result = "y";
    create(engine);
    PERSIST(fusec_add_schema(model, "version: 1\ndialect: acme\nops:\n"
                                    "- {op: Twice, sig: (T X) -> T, body: return 2 * X}\n"));
    PERSIST(fusec_add_input(model, "x", FUSEC_F32, 2, row, NULL));
    PERSIST(fusec_add_input(model, "b", FUSEC_F32, 2, row, NULL));
    PERSIST(fusec_add_constant(model, &(fusec_tensor){"w", FUSEC_F32, 2, square, w, sizeof w}));
    PERSIST(fusec_add_node(model, &(fusec_node){"onnx.Gemm", 0, operands, 3, &sum, 1, NULL, 0}));
    PERSIST(fusec_add_node(model, &(fusec_node){"acme.Twice", 0, &sum, 1, &result, 1, NULL, 0}));
    PERSIST(fusec_add_output(model, "y"));
    PERSIST(fusec_bind(model, &(fusec_tensor){"b", FUSEC_F32, 2, row, bias, sizeof bias}));
    PERSIST(share_and_drop());
    float y[2] = {0};
    PERSIST(fusec_run(model, &(fusec_tensor){"x", FUSEC_F32, 2, row, x, sizeof x}, 1,
                      &(fusec_buffer){y, sizeof y}, 1));
    EXPECT(y[0] == 63 && y[1] == -16);
    fusec_destroy(model);
}

static void load_and_write(const char *path) {
    const char *text, *files[] = {"net.c",        "net.h",    "net.weights",  "fusec_pool.c",
                                  "fusec_pool.h", "net.fuse", "net.fuse.data"};
    create("eval");
    PERSIST(fusec_set(model, "weights", "file"));
    PERSIST(fusec_load_file(model, path));
    PERSIST(fusec_dump(model, "graph", "text", "net.fuse", &text));
    PERSIST(fusec_load_file(model, "net.fuse"));
    PERSIST(fusec_emit_c(model, "net", &text));
    PERSIST(fusec_describe_op(model, "onnx.Add", &text));
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        EXPECT(unlink(files[i]) == 0);
    fusec_destroy(model);
}

int main(void) {
    char *digits = realpath("examples/digits/digits.onnx", NULL);
    EXPECT(digits && mkdtemp(folder) && chdir(folder) == 0 && setenv("TMPDIR", folder, 1) == 0);
    build_and_run("eval");
    build_and_run("cc");
#ifdef FUSEC_HAVE_LLVM
    build_and_run("jit");
#endif
    load_and_write(digits);
    free(digits);
    EXPECT(rmdir(folder) == 0);
    printf("%ld allocations failed\n", failures);
    EXPECT(failures > 100);
    return 0;
}
