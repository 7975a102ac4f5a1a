// What the options of a model come to. The command line and the library give them as strings.
#ifndef FUSEC_DRIVER_OPTIONS_SETTINGS_H
#define FUSEC_DRIVER_OPTIONS_SETTINGS_H

#include "codegen/c/output.h"
#include "codegen/executable.h"
#include "driver/options/table.h"
#include "frontend/expand/expand.h"
#include "frontend/readers/readers.h"
#include "ir/base/digest.h"

enum { MEGABYTE = 1 << 20 };

typedef struct {
    const char *path, *chars;
    size_t size;
} SourceText;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

typedef struct Settings {
    Engine engine;
    const Target *target; // NULL unless one is chosen
    const Family *family; // if one is chosen; `target` is then its member for this processor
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
    LIST(GivenOption) given; // in order

    // For the command line alone.
    bool profile;                        // builds code that calls Invocation.mark
    const struct Timing *timing;         // for a dump, or NULL
    bool never_binds;                    // an input that decides a shape is then an error
    void (*on_stage)(const char *stage); // told as each one begins
} Settings;

Settings default_settings(void);

// A wrong name or value is a bad call, and changes nothing.
void apply_option(Ctx *ctx, Settings *settings, const char *name, const char *value);

// Adds each option whose row has KEY_VALUE. The order of different options does not matter.
void digest_options(Ctx *ctx, Digest *key, const Settings *settings);

// Those that may affect the code, as they would be typed; NULL if there are none.
const char *options_as_flags(Ctx *ctx, const Settings *settings);

void replace_input_setting(Ctx *ctx, Settings *settings, InputSetting input);

// Each keeps a copy. A later setting for an input replaces an earlier one.
void bind_setting(Ctx *ctx, Settings *settings, const char *name, const Array *array);
void add_schema_setting(Ctx *ctx, Settings *settings, const char *path, Bytes text);
Array *copy_array(Ctx *ctx, const Array *array);

#endif
