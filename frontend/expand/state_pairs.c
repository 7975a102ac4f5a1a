#include "frontend/expand/state_pairs.h"

#include "ir/base/text.h"

#include <string.h>

const StatePair *pair_of_input(const StatePairs *pairs, const char *name) {
    FOR_EACH (StatePair, pair, *pairs)
        if (strcmp(pair->input, name) == 0)
            return pair;
    return NULL;
}

const StatePair *pair_of_output(const StatePairs *pairs, const char *name) {
    FOR_EACH (StatePair, pair, *pairs)
        if (strcmp(pair->output, name) == 0)
            return pair;
    return NULL;
}

const char *describe_pair(Ctx *ctx, const StatePair *pair) {
    return format_string(ctx, "the state %s=%s", pair->input, pair->output);
}

// The output that `pattern` gives to the input `name`, or NULL if it does not match.
static const char *output_by_pattern(Ctx *ctx, const StatePair *pattern, const char *name) {
    const char *star = strchr(pattern->input, '*');
    if (!star)
        return strcmp(pattern->input, name) == 0 ? pattern->output : NULL;
    int head = (int)(star - pattern->input), matched = (int)strlen(name) - (int)strlen(star + 1);
    if (matched < head || strncmp(name, pattern->input, (size_t)head) != 0 ||
        strcmp(name + matched, star + 1) != 0)
        return NULL;
    const char *gap = strchr(pattern->output, '*');
    return format_string(ctx, "%.*s%.*s%s", (int)(gap - pattern->output), pattern->output,
                         matched - head, name + head, gap + 1);
}

static bool has_name(const Names *names, const char *name) {
    FOR_EACH (const char, other, *names)
        if (strcmp(other, name) == 0)
            return true;
    return false;
}

static const char *list_names(Ctx *ctx, const Names *names) {
    enum { MOST_LISTED = 8 };
    Text text = {.ctx = ctx};
    for (int i = 0; i < names->count && i <= MOST_LISTED; i++)
        print(&text, "%s%s", i ? ", " : "", i < MOST_LISTED ? names->items[i] : "...");
    return names->count ? text.chars : "none";
}

static void check_declarations(Ctx *ctx, const ModelInput *input, const ModelInput *output) {
    if (input->type && output->type && input->type != output->type)
        fail(ctx, "the input is %s, but the output is %s", type_name(input->type),
             type_name(output->type));
    if (output->is_sequence || output->is_optional)
        fail(ctx, "the output must be one tensor");
}

static void check_pair(Ctx *ctx, const Model *model, const ExpandOptions *options,
                       const ModelInput *input, const StatePair *pair) {
    const InputSetting *setting = find_input_setting(options, input->name);
    if (!has_name(&model->graph->outputs, pair->output) &&
        !has_name(&options->outputs, pair->output))
        fail(ctx, "there is no output %s; the model gives %s", quote_string(ctx, pair->output),
             list_names(ctx, &model->graph->outputs));
    if (input->is_sequence || input->is_optional)
        fail(ctx, "the input must be one tensor");
    if (setting && setting->is_bound)
        fail(ctx, "the input is bound to a constant");
    FOR_EACH (ModelInput, output, model->graph->declared_outputs)
        if (strcmp(output->name, pair->output) == 0)
            check_declarations(ctx, input, output);
}

static void add_matches(Ctx *ctx, const Model *model, const ExpandOptions *options,
                        const StatePair *pattern, StatePairs *pairs) {
    Names unmatched = {0};
    FOR_EACH (ModelInput, input, model->graph->inputs) {
        StatePair pair = {input->name, output_by_pattern(ctx, pattern, input->name)};
        if (!pair.output) {
            PUSH(ctx, unmatched, input->name);
            continue;
        }
        const StatePair *earlier = pair_of_input(pairs, pair.input);
        enter_place(ctx, describe_pair(ctx, &pair));
        if (earlier && strcmp(earlier->output, pair.output) != 0)
            fail(ctx, "the input is fed by %s already", quote_string(ctx, earlier->output));
        check_pair(ctx, model, options, input, &pair);
        leave_place(ctx);
        if (!earlier)
            PUSH(ctx, *pairs, COPY_ARRAY(ctx, StatePair, &pair, 1));
    }
    if (unmatched.count == model->graph->inputs.count)
        fail(ctx, "%s: no input matches; the model takes %s", describe_pair(ctx, pattern),
             list_names(ctx, &unmatched));
}

StatePairs match_state_pairs(Ctx *ctx, const Model *model, const ExpandOptions *options) {
    StatePairs pairs = {0};
    FOR_EACH (StatePair, pair, model->states)
        PUSH(ctx, pairs, pair);
    FOR_EACH (StatePair, pattern, options->states)
        add_matches(ctx, model, options, pattern, &pairs);
    return pairs;
}
