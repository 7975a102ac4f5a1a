// Applies options, and says which of them made a program.
#include "driver/options/settings.h"

#include "driver/options/values.h"
#include "frontend/schemas/schemas.h"

#include <string.h>

enum { DEFAULT_CACHE_MEGABYTES = 2048 };

Settings default_settings(void) {
    return (Settings){
#ifndef FUSEC_HAVE_LLVM
        .engine = ENGINE_CC,
#endif
        .threads = 1,
        .most_workspace = INT64_MAX,
        .cache_bytes = (int64_t)DEFAULT_CACHE_MEGABYTES * MEGABYTE};
}

void replace_input_setting(Ctx *ctx, Settings *settings, InputSetting input) {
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
    size_t bytes = array_bytes(array);
    void *data = allocate_data(ctx, bytes);
    copy->data = bytes ? memcpy(data, array->data, bytes) : data;
    return copy;
}

void bind_setting(Ctx *ctx, Settings *settings, const char *name, const Array *array) {
    name = copy_string(ctx, name, strlen(name));
    replace_input_setting(
        ctx, settings,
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

static const Option *find_option(Ctx *ctx, const char *name) {
    for (int i = 0; nth_option(i); i++)
        if (strcmp(nth_option(i)->name, name) == 0)
            return nth_option(i);
    fail(ctx, "there is no option '%s'", name);
}

void apply_option(Ctx *ctx, Settings *settings, const char *name, const char *value) {
    blame_caller(ctx, true);
    const Option *option = find_option(ctx, name);
    Settings changed = *settings; // so that a failure changes nothing
    GivenOption given = {option, format_string(ctx, "%s", value)};
    PUSH(ctx, changed.given, given);
    enter_place(ctx, format_string(ctx, "--%s", name));
    option->set(ctx, &changed, given.value);
    leave_place(ctx);
    blame_caller(ctx, false);
    *settings = changed;
}

// The values of `option` that still hold, in the order in which they were given.
static Names values_in_force(Ctx *ctx, const Settings *settings, const Option *option) {
    Names values = {0};
    for (int i = 0; i < settings->given.count; i++) {
        const GivenOption *given = &settings->given.items[i];
        if (given->option != option)
            continue;
        if (option->form < FORM_WORDS)
            values.count = 0;
        if (option->form != FORM_SWITCH || parse_switch(ctx, given->value))
            PUSH(ctx, values, given->value);
    }
    return values;
}

void digest_options(Ctx *ctx, Digest *key, const Settings *settings) {
    for (int i = 0; nth_option(i); i++) {
        if (nth_option(i)->key != KEY_VALUE)
            continue;
        Names values = values_in_force(ctx, settings, nth_option(i));
        digest_integer(key, values.count);
        FOR_EACH (const char, value, values)
            digest_string(key, value);
    }
}

const char *options_as_flags(Ctx *ctx, const Settings *settings) {
    Text flags = {.ctx = ctx};
    for (int i = 0; nth_option(i); i++) {
        const Option *option = nth_option(i);
        if (option->key == KEY_NONE)
            continue;
        Names values = values_in_force(ctx, settings, option);
        FOR_EACH (const char, value, values) {
            print(&flags, "%s--%s", flags.length ? " " : "", option->name);
            if (option->form != FORM_SWITCH)
                print(&flags, " %s", value);
        }
    }
    return flags.chars;
}
