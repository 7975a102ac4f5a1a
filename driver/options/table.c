// Each option's row, and the function that reads its value.
#include "driver/options/table.h"

#include "driver/options/settings.h"
#include "driver/options/values.h"
#include "frontend/readers/tensor_files.h"
#include "ir/base/limits.h"
#include "passes/pipeline.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ENGINE_NAMES "jit|cc|eval"
#define WEIGHT_STORAGE_NAMES "source|incbin|file"

enum { MAX_THREADS = 1024 };

static const Range sizes = {0, MAX_TENSOR_BYTES};

static void set_engine(Ctx *ctx, Settings *settings, const char *value) {
    settings->engine = (Engine)choose_word(ctx, ENGINE_NAMES, value);
}

static void set_target(Ctx *ctx, Settings *settings, const char *value) {
    int choice = choose_word(ctx, format_string(ctx, "native|%s", target_names(ctx, "|")), value);
    settings->family = find_family(value);
    if (settings->family)
        settings->target = member_for_host(settings->family);
    else
        settings->target = choice ? nth_target(choice - 1) : native_target();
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
    replace_input_setting(ctx, settings, (InputSetting){.name = name, .array = array});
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

static int count_stars(const char *name) {
    return !strchr(name, '*') ? 0 : strchr(name, '*') == strrchr(name, '*') ? 1 : 2;
}

static void set_state(Ctx *ctx, Settings *settings, const char *value) {
    StatePair pair = {.input = take_name(ctx, &value, strchr(value, '='), "INPUT=OUTPUT")};
    pair.output = take_item(ctx, &value, "");
    if (!*pair.output)
        fail(ctx, "expected INPUT=OUTPUT, but '%s' has no output", pair.input);
    if (count_stars(pair.input) != count_stars(pair.output) || count_stars(pair.input) > 1)
        fail(ctx, "%s=%s needs one * on each side, or none", pair.input, pair.output);
    PUSH(ctx, settings->expand.states, COPY_ARRAY(ctx, StatePair, &pair, 1));
}

static void set_schema(Ctx *ctx, Settings *settings, const char *value) {
    blame_caller(ctx, false); // for what is wrong with the file
    add_schema_setting(ctx, settings, value, read_file(ctx, value));
}

static void set_from(Ctx *ctx, Settings *settings, const char *value) {
    settings->reading.format = (Format)choose_word(ctx, FORMAT_NAMES, value);
}

static void set_init(Ctx *ctx, Settings *settings, const char *value) {
    (void)ctx;
    settings->reading.init = *value ? value : NULL;
}

static void set_weights(Ctx *ctx, Settings *settings, const char *value) {
    settings->weights =
        (WeightStorage)(WEIGHTS_SOURCE + choose_word(ctx, WEIGHT_STORAGE_NAMES, value));
}

static void set_exact(Ctx *ctx, Settings *settings, const char *value) {
    settings->exact = parse_switch(ctx, value);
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
    settings->with_main = parse_switch(ctx, value);
}

static void set_cache(Ctx *ctx, Settings *settings, const char *value) {
    (void)ctx;
    settings->cache = *value ? value : NULL;
}

static void set_cache_size(Ctx *ctx, Settings *settings, const char *value) {
    settings->cache_bytes = parse_integer(ctx, value, sizes) * MEGABYTE;
}

// clang-format off
static const Option options[] = {
    {"weights", FORM_WORD, FOR_WRITING_C, set_weights, WEIGHT_STORAGE_NAMES,
     .summary = "where the weights go (default: by their size)"},
    {"main", FORM_SWITCH, FOR_WRITING_C, set_main,
     .summary = "add a program that runs the model on files"},
    {"max-workspace", FORM_WORD, FOR_WRITING_C, set_max_workspace, "BYTES",
     .summary = "fail if the workspace would be larger"},
    {"engine", FORM_WORD, FOR_ANY_WORK, set_engine, ENGINE_NAMES, .key = KEY_NONE,
     .summary = "run by LLVM (default, if built in), by $CC, or by the evaluator"},
    {"target", FORM_WORD, FOR_ANY_WORK, set_target, "CPU",
     .summary = "compile for native (default), or for one of these:"},
    {"threads", FORM_WORD, FOR_ANY_WORK, set_threads, "N",
     .summary = "how many threads run the model (default: 1)"},
    {"dim", FORM_RANGES, FOR_MODELS, set_dim, "NAME=N|NAME=LO..HI", .keyword = "dims",
     .summary = "fix a size, or let it vary between bounds"},
    {"shape", FORM_SHAPES, FOR_MODELS, set_shape, "INPUT=[TYPE:]1x3x8", .keyword = "shapes",
     .summary = "give the shape of an input"},
    {"bind", FORM_ARRAYS, FOR_MODELS, set_bind, "INPUT=FILE", .key = KEY_CONTENTS,
     .summary = "make an input a constant"},
    {"outputs", FORM_WORDS, FOR_MODELS, set_outputs, "A,B",
     .summary = "make these values the outputs, and drop what they do not need"},
    {"state", FORM_PAIRS, FOR_MODELS, set_state, "INPUT=OUTPUT",
     .summary = "keep an output as the next call's input; * matches many"},
    {"from", FORM_WORD, FOR_MODELS, set_from, FORMAT_NAMES, .keyword = "format",
     .summary = "the model's format, if the file does not show it"},
    {"init", FORM_FILE, FOR_MODELS, set_init, "FILE", .key = KEY_CONTENTS,
     .summary = "the init net of a Caffe2 model"},
    {"schema", FORM_FILES, FOR_ANY_WORK, set_schema, "FILE", .keyword = "schemas", .key = KEY_CONTENTS,
     .summary = "load ops of your own from a YAML file"},
    {"exact", FORM_SWITCH, FOR_ANY_WORK, set_exact,
     .summary = "turn off Winograd's method and other shortcuts that round"},
    {"disable", FORM_WORDS, FOR_ANY_WORK, set_disable, "PASS,...",
     .summary = "turn off passes, such as winograd or fuse"},
    {"seed", FORM_WORD, FOR_RUNNING, set_seed, "N", .key = KEY_NONE,
     .summary = "make random ops repeat from one command to the next"},
    {"cache", FORM_FOLDER, FOR_RUNNING, set_cache, "DIR|off", .key = KEY_NONE,
     .summary = "where the JIT keeps compiled models (default: ~/.cache/fusec)"},
    {"cache-size", FORM_WORD, FOR_RUNNING, set_cache_size, "MB", .key = KEY_NONE,
     .summary = "how large that cache may grow (default: 2048)"},
};
// clang-format on

const Option *nth_option(int n) {
    return n < COUNT(options) ? &options[n] : NULL;
}
