// Takes a fuzzer's input as far as a checked core graph.
#define _GNU_SOURCE // for memmem
#include "tests/fuzz/support/harness.h"

#include "ir/base/output_files.h"
#include "ir/check.h"

#include <assert.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SCHEMA_MEMORY = 64 << 20, MOST_OPEN_FOLDERS = 8 };

static void run_input(Ctx *ctx, void *input) {
    try_input(ctx, *(Bytes *)input);
}

const char *refusal_of(Bytes input) {
    static char message[MESSAGE_SIZE];
    Ctx *ctx = create_context();
    bool is_accepted = protect(ctx, run_input, &input);
    snprintf(message, sizeof message, "%s", ctx->message);
    destroy_context(ctx);
    // A message may quote the input, in which a fuzzer soon learns to put these words.
    static const char bug[] = "internal error after ";
    if (!is_accepted && strstr(message, bug) && !memmem(input.data, input.size, bug, strlen(bug))) {
        fprintf(stderr, "%s\n", message);
        abort();
    }
    return is_accepted ? NULL : message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    refusal_of((Bytes){data, size});
    return 0;
}

Bytes take_file(Bytes *input) {
    size_t length = strlen(FILE_SEPARATOR);
    const uint8_t *end = memmem(input->data, input->size, FILE_SEPARATOR, length);
    Bytes file = {input->data, end ? (size_t)(end - input->data) : input->size};
    size_t taken = end ? file.size + length : file.size;
    *input = (Bytes){input->data + taken, input->size - taken};
    return file;
}

static char folder[MESSAGE_SIZE];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *save_file(Ctx *ctx, const char *name, Bytes contents) {
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/fusec-fuzz-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(folder) || atexit(remove_folder))
            abort();
    }
    const char *path = format_string(ctx, "%s/%s", folder, name);
    PendingFiles pending = {0};
    remove(path); // or the file system would flush the new file before it replaces the old
    fwrite(contents.data, 1, contents.size, create_file(ctx, &pending, path));
    commit_files(ctx, &pending);
    return path;
}

// They are kept from one input to the next, and made anew when look-ups have filled their context.
static Schemas *built_in_schemas(void) {
    static Ctx *ctx;
    static Schemas *schemas;
    if (!ctx || arena_size(ctx) > MOST_SCHEMA_MEMORY) {
        destroy_context(ctx);
        ctx = create_context();
        schemas = create_schemas(ctx);
    }
    return schemas;
}

static void close_input(Ctx *ctx, const ModelInput *input, ExpandOptions *options) {
    static int64_t image[] = {1, 2, 4, 4};
    if (input->rank < 0 || input->is_sequence) {
        const char *name =
            input->is_sequence ? sequence_item_name(ctx, input->name, 0) : input->name;
        InputSetting setting = {name, {TYPE_NONE, COUNT(image), image, NULL}, .is_bound = false};
        PUSH(ctx, options->inputs, COPY_ARRAY(ctx, InputSetting, &setting, 1));
    }
    for (int axis = 0; axis < input->rank; axis++) {
        const char *name = input->shape[axis].name;
        DimSetting dim = {name ? name : format_string(ctx, "%s_%d", input->name, axis), {1, 8}};
        if (input->shape[axis].size < 0)
            PUSH(ctx, options->dims, COPY_ARRAY(ctx, DimSetting, &dim, 1));
    }
}

void touch_array(const Array *array) {
    static volatile uint64_t hash;
    hash = hash_bytes(hash, array->data, array_bytes(array));
    for (size_t i = 0; array->type == TYPE_BOOL && i < array_bytes(array); i++)
        assert(((const uint8_t *)array->data)[i] <= 1);
}

void try_model(Ctx *ctx, const Model *model) {
    ExpandOptions options = {.allows_unused_dims = true};
    FOR_EACH (ModelConstant, constant, model->graph->constants)
        touch_array(constant->array);
    FOR_EACH (ModelInput, input, model->graph->inputs)
        close_input(ctx, input, &options);
    check_graph(expand_model(ctx, built_in_schemas(), model, &options), "expansion");
}
