// Parses options.
#include "driver/settings.h"

#include "frontend/readers/tensor_files.h"
#include "frontend/schemas/schemas.h"
#include "ir/base/limits.h"
#include "passes/pipeline.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 1024, DEFAULT_CACHE_MEGABYTES = 2048, MEGABYTE = 1 << 20 };

static const Range sizes = {0, MAX_TENSOR_BYTES};

Settings default_settings(Ctx *ctx) {
    return (Settings){
#ifndef FUSEC_HAVE_LLVM
        .engine = ENGINE_CC,
#endif
        .threads = 1,
        .most_workspace = INT64_MAX,
        .cache_bytes = (int64_t)DEFAULT_CACHE_MEGABYTES * MEGABYTE,
        .flags = {.ctx = ctx}};
}

int choose_word(Ctx *ctx, const char *words, const char *word) {
    const char *next = words;
    for (int position = 0; *next; position++) {
        size_t length = strcspn(next, "|");
        if (length == strlen(word) && strncasecmp(next, word, length) == 0)
            return position;
        next += length + (next[length] == '|');
    }
    fail(ctx, "'%s' is not one of %s", word, words);
}

int64_t parse_integer(Ctx *ctx, const char *text, Range range) {
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " ")] || value < range.lo || value > range.hi)
        fail(ctx, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text, range.lo,
             range.hi);
    return value;
}

// Takes the text before `end`, a separator of `length` characters, off the front of `*rest`.
static const char *take_until(Ctx *ctx, const char **rest, const char *end, size_t length) {
    const char *start = *rest + strspn(*rest, " ");
    *rest = end + length;
    while (end > start && end[-1] == ' ')
        end--;
    return copy_string(ctx, start, (size_t)(end - start));
}

static const char *take_item(Ctx *ctx, const char **rest, const char *separators) {
    const char *end = *rest + strcspn(*rest, separators);
    return take_until(ctx, rest, end, *end != '\0');
}

static const char *take_name(Ctx *ctx, const char **rest, const char *equals, const char *form) {
    if (!equals || equals == *rest)
        fail(ctx, "expected %s", form);
    return take_until(ctx, rest, equals, 1);
}

static void set_input(Ctx *ctx, Settings *settings, InputSetting input) {
    InputSetting *earlier = find_input_setting(&settings->expand, input.name);
    if (!earlier) {
        PUSH(ctx, settings->reading.supplied, input.name);
        PUSH(ctx, settings->expand.inputs, COPY_ARRAY(ctx, InputSetting, &input, 1));
        return;
    }
    if (earlier->is_bound)
        release_data(ctx, (void *)earlier->array.data);
    *earlier = input;
}

Array *copy_array(Ctx *ctx, const Array *array) {
    Array *copy = new_array(ctx, array->type, array->rank, array->shape);
    size_t bytes = array_bytes(copy);
    void *data = allocate_data(ctx, bytes);
    copy->data = bytes ? memcpy(data, array->data, bytes) : data;
    return copy;
}

void bind_setting(Ctx *ctx, Settings *settings, const char *name, const Array *array) {
    name = copy_string(ctx, name, strlen(name));
    set_input(ctx, settings,
              (InputSetting){.name = name, .array = *copy_array(ctx, array), .is_bound = true});
}

void add_schema_setting(Ctx *ctx, Settings *settings, const char *path, Bytes text) {
    SourceText *schema = NEW(ctx, SourceText);
    schema->path = copy_string(ctx, path, strlen(path));
    schema->chars = copy_string(ctx, (const char *)text.data, text.size);
    schema->size = text.size;
    add_schema_text(create_schemas(ctx), schema->path, schema->chars, schema->size); // or fails
    PUSH(ctx, settings->schemas, schema);
}

static void set_engine(Ctx *ctx, Settings *settings, const char *value) {
    settings->engine = (Engine)choose_word(ctx, "jit|cc|eval", value);
}

static void set_target(Ctx *ctx, Settings *settings, const char *value) {
    static const char *const names[] = {"native",     "avx2", "avx512",
                                        "avx512vnni", "neon", "portable"};
    settings->target =
        find_target(names[choose_word(ctx, "native|avx2|avx512|avx512vnni|neon|portable", value)]);
}

static void set_threads(Ctx *ctx, Settings *settings, const char *value) {
    settings->threads = (int)parse_integer(ctx, value, (Range){1, MAX_THREADS});
}

static void set_dim(Ctx *ctx, Settings *settings, const char *value) {
    DimSetting dim = {.name = take_name(ctx, &value, strrchr(value, '='), "NAME=N or NAME=LO..HI")};
    const char *dots = strstr(value, "..");
    if (!dots && *value && strpbrk(value + 1, "-:,"))
        fail(ctx, "'%s' is neither N nor LO..HI", value);
    dim.range.lo = parse_integer(ctx, dots ? take_until(ctx, &value, dots, 2) : value, sizes);
    dim.range.hi = parse_integer(ctx, value, (Range){dim.range.lo, sizes.hi});
    DimSetting *earlier = find_dim_setting(&settings->expand, dim.name);
    if (earlier)
        *earlier = dim;
    else
        PUSH(ctx, settings->expand.dims, COPY_ARRAY(ctx, DimSetting, &dim, 1));
}

static void set_shape(Ctx *ctx, Settings *settings, const char *value) {
    const char *name =
        take_name(ctx, &value, strrchr(value, '='), "INPUT=1x3x8 or INPUT=i64:16x20");
    Array array = {.shape = NEW_ARRAY(ctx, int64_t, MAX_RANK)};
    if (strchr(value, ':')) {
        const char *type = take_item(ctx, &value, ":");
        array.type = find_type(type);
        if (!array.type)
            fail(ctx, "there is no type '%s'", type);
    }
    while (*value) {
        if (array.rank == MAX_RANK)
            fail(ctx, "the rank is past the limit of %d", MAX_RANK);
        array.shape[array.rank++] =
            parse_integer(ctx, take_item(ctx, &value, "xX,"), (Range){-1, sizes.hi});
    }
    set_input(ctx, settings, (InputSetting){.name = name, .array = array});
}

static void set_bind(Ctx *ctx, Settings *settings, const char *value) {
    const char *name = take_name(ctx, &value, strchr(value, '='), "INPUT=FILE");
    blame_caller(ctx, false); // for what is wrong with the file
    bind_setting(ctx, settings, name, read_tensor_file(ctx, value, &(ModelInput){0}).items[0]);
}

static void set_outputs(Ctx *ctx, Settings *settings, const char *value) {
    while (*value)
        PUSH(ctx, settings->expand.outputs, take_item(ctx, &value, ","));
}

static void set_schema(Ctx *ctx, Settings *settings, const char *value) {
    blame_caller(ctx, false); // for what is wrong with the file
    add_schema_setting(ctx, settings, value, read_file(ctx, value));
}

static void set_from(Ctx *ctx, Settings *settings, const char *value) {
    settings->reading.format = (Format)choose_word(ctx, FORMAT_NAMES, value);
}

static void set_init(Ctx *ctx, Settings *settings, const char *value) {
    settings->reading.init = *value ? copy_string(ctx, value, strlen(value)) : NULL;
}

static void set_weights(Ctx *ctx, Settings *settings, const char *value) {
    settings->weights =
        (WeightStorage)(WEIGHTS_SOURCE + choose_word(ctx, "source|incbin|file", value));
}

static void set_exact(Ctx *ctx, Settings *settings, const char *value) {
    settings->exact = choose_word(ctx, "off|on", value);
}

static void set_seed(Ctx *ctx, Settings *settings, const char *value) {
    char *end;
    errno = 0;
    settings->seed = strtoull(value, &end, 10);
    settings->has_seed = *value;
    if (errno || end[strspn(end, " ")] || strchr(value, '-') || (*value && end == value))
        fail(ctx, "'%s' is not a whole number from 0 to %" PRIu64, value, UINT64_MAX);
}

static void set_disable(Ctx *ctx, Settings *settings, const char *value) {
    uint32_t disabled = settings->disabled;
    while (*value)
        disabled |= UINT32_C(1) << find_pass(ctx, take_item(ctx, &value, ","));
    settings->disabled = disabled;
}

static void set_max_workspace(Ctx *ctx, Settings *settings, const char *value) {
    settings->most_workspace = parse_integer(ctx, value, sizes);
}

static void set_main(Ctx *ctx, Settings *settings, const char *value) {
    settings->with_main = choose_word(ctx, "off|on", value);
}

static void set_cache(Ctx *ctx, Settings *settings, const char *value) {
    settings->cache = *value ? copy_string(ctx, value, strlen(value)) : NULL;
}

static void set_cache_size(Ctx *ctx, Settings *settings, const char *value) {
    settings->cache_bytes = parse_integer(ctx, value, sizes) * MEGABYTE;
}

static const struct {
    const char *name;
    void (*set)(Ctx *, Settings *, const char *);
    bool shapes_code;
} options[] = {
    {"engine", set_engine, false},
    {"target", set_target, true},
    {"threads", set_threads, true},
    {"dim", set_dim, true},
    {"shape", set_shape, true},
    {"bind", set_bind, true},
    {"outputs", set_outputs, true},
    {"schema", set_schema, true},
    {"from", set_from, true},
    {"init", set_init, true},
    {"weights", set_weights, true},
    {"exact", set_exact, true},
    {"seed", set_seed, false},
    {"disable", set_disable, true},
    {"max-workspace", set_max_workspace, false},
    {"main", set_main, false},
    {"cache", set_cache, false},
    {"cache-size", set_cache_size, false},
};

void apply_setting(Ctx *ctx, Settings *settings, const char *option, const char *value) {
    int at = 0;
    while (at < COUNT(options) && strcmp(options[at].name, option) != 0)
        at++;
    if (at == COUNT(options))
        fail(ctx, "there is no option '%s'", option);
    enter_place(ctx, format_string(ctx, "--%s", option));
    options[at].set(ctx, settings, value);
    leave_place(ctx);
    if (options[at].shapes_code && strcmp(value, "on") == 0)
        print(&settings->flags, "%s--%s", settings->flags.length ? " " : "", option);
    else if (options[at].shapes_code)
        print(&settings->flags, "%s--%s %s", settings->flags.length ? " " : "", option, value);
}
