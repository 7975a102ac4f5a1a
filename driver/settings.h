// The options of a model, which the command line and the library both give as strings.
#ifndef FUSEC_DRIVER_SETTINGS_H
#define FUSEC_DRIVER_SETTINGS_H

#include "codegen/c/output.h"
#include "codegen/executable.h"
#include "frontend/expand/expand.h"
#include "frontend/readers/readers.h"

typedef struct {
    const char *path, *chars;
    size_t size;
} SourceText;

typedef struct {
    Engine engine;
    const Target *target; // NULL unless one is chosen
    int threads;
    bool exact;
    bool has_seed;
    uint64_t seed;
    int64_t most_workspace; // in bytes
    uint32_t disabled;      // as in PassOptions
    ReadOptions reading;    // for the next model that is loaded
    ExpandOptions expand;
    LIST(SourceText *) schemas;
    WeightStorage weights;
    bool with_main;
    const char *cache; // a folder, "off", or NULL for the usual folder
    int64_t cache_bytes;
    Text flags; // those that shape generated code, as they would be typed

    // For the command line alone.
    bool profile;               // builds code that calls Invocation.mark
    const double *call_seconds; // for the page: the time of each of `timed_calls`
    int timed_calls;
    bool never_binds;                    // an input that decides a shape is then an error
    void (*on_stage)(const char *stage); // told as each one begins
} Settings;

Settings default_settings(Ctx *ctx);
void apply_setting(Ctx *ctx, Settings *settings, const char *option, const char *value);

// Each keeps a copy. A later setting for an input replaces an earlier one.
void bind_setting(Ctx *ctx, Settings *settings, const char *name, const Array *array);
void add_schema_setting(Ctx *ctx, Settings *settings, const char *path, Bytes text);
Array *copy_array(Ctx *ctx, const Array *array);

// The position of `word` in a list such as "jit|cc|eval". Fails if it is not there.
int choose_word(Ctx *ctx, const char *words, const char *word);

// A whole number in `range`, with nothing after it.
int64_t parse_integer(Ctx *ctx, const char *text, Range range);

#endif
