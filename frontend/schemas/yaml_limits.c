// Measures YAML as a stream of events, before anything builds a document from it.
#include "frontend/schemas/yaml_limits.h"

#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <string.h>
#include <yaml.h>

// Where a node starts and ends in the text, once each alias is written out.
typedef struct {
    size_t start, end;
    bool has_ended;
} YamlSpan;

typedef struct {
    Ctx *ctx;
    const char *path;
    Bytes text;
    int most_bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t repeated; // the bytes that aliases have added so far
    Map anchors;
    YamlSpan *open[MAX_YAML_DEPTH]; // NULL for one with no anchor
    int depth, names;
} YamlScan;

static _Noreturn void fail_past(const YamlScan *survey, const char *what, int limit) {
    fail(survey->ctx, "%s:%zu: %s past the limit of %d", survey->path,
         survey->event.start_mark.line + 1, what, limit);
}

static void count_name(YamlScan *survey) {
    if (++survey->names > MAX_YAML_ANCHORS)
        fail_past(survey, "the number of anchors and aliases is", MAX_YAML_ANCHORS);
}

static YamlSpan *begin_span(YamlScan *survey, const yaml_char_t *anchor) {
    if (!anchor)
        return NULL;
    count_name(survey);
    YamlSpan *span = NEW(survey->ctx, YamlSpan);
    span->start = survey->event.start_mark.index + survey->repeated;
    const char *name = (const char *)anchor;
    map_put_name(survey->ctx, &survey->anchors, copy_string(survey->ctx, name, strlen(name)), span);
    return span;
}

static void end_span(const YamlScan *survey, YamlSpan *span) {
    if (span)
        *span = (YamlSpan){span->start, survey->event.end_mark.index + survey->repeated, true};
}

static void open_collection(YamlScan *survey, const yaml_char_t *anchor) {
    if (survey->depth == MAX_YAML_DEPTH)
        fail_past(survey, "lists and mappings are nested", MAX_YAML_DEPTH);
    survey->open[survey->depth++] = begin_span(survey, anchor);
}

static void repeat_span(YamlScan *survey, const yaml_char_t *anchor) {
    const YamlSpan *span = map_get_name(&survey->anchors, (const char *)anchor);
    count_name(survey);
    if (span && span->has_ended)
        survey->repeated += span->end - span->start;
    if ((span && !span->has_ended) ||
        survey->text.size + survey->repeated > (size_t)survey->most_bytes)
        fail_past(survey, "with each alias written out, the size in bytes is", survey->most_bytes);
}

static void release_survey(void *resource) {
    YamlScan *survey = resource;
    yaml_event_delete(&survey->event);
    yaml_parser_delete(&survey->parser);
}

static void survey_events(Ctx *ctx, void *argument) {
    YamlScan *survey = argument;
    yaml_event_t *event = &survey->event;
    if (!yaml_parser_initialize(&survey->parser))
        fail_out_of_memory(ctx);
    defer(ctx, release_survey, survey);
    yaml_parser_set_input_string(&survey->parser, survey->text.data, survey->text.size);
    for (; yaml_parser_parse(&survey->parser, event); yaml_event_delete(event)) {
        if (event->type == YAML_STREAM_END_EVENT)
            return;
        if (event->type == YAML_SEQUENCE_START_EVENT)
            open_collection(survey, event->data.sequence_start.anchor);
        else if (event->type == YAML_MAPPING_START_EVENT)
            open_collection(survey, event->data.mapping_start.anchor);
        else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
            end_span(survey, survey->open[--survey->depth]);
        else if (event->type == YAML_SCALAR_EVENT)
            end_span(survey, begin_span(survey, event->data.scalar.anchor));
        else if (event->type == YAML_ALIAS_EVENT)
            repeat_span(survey, event->data.alias.anchor);
    }
    if (survey->parser.error == YAML_MEMORY_ERROR)
        fail_out_of_memory(ctx);
}

void check_yaml_limits(Ctx *ctx, const char *path, Bytes text, int most_bytes) {
    if (text.size > (size_t)most_bytes)
        fail(ctx, "%s: the size in bytes is past the limit of %d", path, most_bytes);
    YamlScan survey = {.ctx = ctx, .path = path, .text = text, .most_bytes = most_bytes};
    if (text.size && !protect(ctx, survey_events, &survey))
        fail_again(ctx);
}
