// The HTML page: the files in page/, with the survey and the text of each stage in it as JSON.
#include "driver/inspect/survey.h"

#include "frontend/text/graph_text.h"
#include "ir/base/embedded.h"
#include "ir/loops/constants.h"
#include "ir/print/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// What a piece of text is about, as the insides of two JSON lists.
typedef struct {
    Text items, groups;
} Links;

typedef struct {
    Ctx *ctx;
    Text *json;
    const Survey *survey;
    Map links; // by the subject of a mark
} Page;

static void append_json_number(Text *list, int number) {
    print(list, "%s%d", list->length ? "," : "", number);
}

// With no `<` in it, a string cannot end the script element or open a comment.
static void print_string(Page *page, const char *before, const char *string) {
    print(page->json, "%s", before);
    for (const char *rest = quote_string(page->ctx, string ? string : ""); *rest;) {
        size_t length = strcspn(rest, "<");
        print_bytes(page->json, rest, length);
        print(page->json, "%s", rest[length] ? "\\u003c" : "");
        rest += length + (rest[length] != '\0');
    }
}

static Links *links_of(Page *page, const void *subject) {
    Links *links = map_get(&page->links, subject);
    if (!links) {
        links = NEW(page->ctx, Links);
        links->items.ctx = links->groups.ctx = page->ctx;
        map_put(page->ctx, &page->links, subject, links);
    }
    return links;
}

static void link_group(Page *page, const Group *group) {
    FOR_EACH (Node, node, group->nodes) {
        append_json_number(&links_of(page, node)->groups, group->index);
        FOR_EACH (const Origin, origin, node->origins) {
            const Item *item = map_get(&page->survey->item_of, origin);
            append_json_number(&links_of(page, node)->items, item->index);
        }
    }
    for (int i = 0; i < group->call_count; i++) {
        const Stmt *call = page->survey->calls.items[group->first_call + i];
        append_json_number(&links_of(page, call)->groups, group->index);
        append_json_number(&links_of(page, call->callee)->groups, group->index);
    }
}

static void print_items(Page *page) {
    FOR_EACH (Item, item, page->survey->items) {
        print_string(page, item_at ? ",\n{\"name\":" : "{\"name\":", item->name);
        print_string(page, ",\"op\":", item->op);
        print_string(page, ",\"type\":", item->type);
        if (item->origin) {
            print(page->json, ",\"operations\":%" PRId64 ",\"bytes\":%" PRId64,
                  item->origin->operations, item->origin->bytes);
            append_json_number(&links_of(page, item->origin)->items, item->index);
        }
        print(page->json, "}");
    }
}

static void print_rows(Page *page) {
    FOR_EACH (SurveyRow, row, page->survey->rows) {
        Text sources = {.ctx = page->ctx};
        FOR_EACH (SurveyRow, source, row->sources)
            append_json_number(&sources, source->index);
        print(page->json, "%s{\"item\":%d,\"group\":%d,\"sources\":[%s]}", row_at ? ",\n" : "",
              row->item->index, row->group->index, text_string(&sources));
    }
}

static void print_stored(Page *page, const Nodes *nodes, const char **separator) {
    FOR_EACH (Node, node, *nodes) {
        print_stored(page, &node->targets, separator);
        if (!node->why_stored)
            continue;
        print(page->json, "%s", *separator);
        print_string(page, "{\"name\":", node->name);
        print_string(page,
                     ",\"type\":", describe_tensor(page->ctx, node->type, node->rank, node->shape));
        print_string(page, ",\"why\":", node->why_stored);
        print(page->json, "}");
        *separator = ",";
    }
}

static void print_groups(Page *page) {
    FOR_EACH (Group, group, page->survey->groups) {
        link_group(page, group);
        print_string(page, group_at ? ",\n{\"title\":" : "{\"title\":", group->title);
        print(page->json, ",\"firstCall\":%d,\"callCount\":%d,\"stored\":[", group->first_call,
              group->call_count);
        print_stored(page, &group->nodes, &(const char *){""});
        print(page->json, "]}");
    }
}

static void print_figure(Page *page, const char *name, double value) {
    print(page->json, ",\"%s\":%s", name,
          format_float(page->ctx, isfinite(value) ? value : 0, true));
}

static void print_call(Page *page, const RankedKernel *kernel) {
    const Stmt *call = kernel->call;
    const Description *description = call->description;
    const char *const texts[][2] = {
        {"op", description->op},           {"node", description->node},
        {"heading", description->heading}, {"action", description->action},
        {"shapes", description->shapes},   {"method", description->method},
        {"layout", description->layout},   {"weights", kernel->weights},
        {"limit", kernel->limit},          {"verdict", kernel->verdict}};
    print_string(page, "{\"name\":", call->callee->name);
    for (int i = 0; i < COUNT(texts); i++)
        print_string(page, format_string(page->ctx, ",\"%s\":", texts[i][0]), texts[i][1]);
    print_figure(page, "operations", kernel->work.operations);
    print_figure(page, "bytes", kernel->work.bytes);
    print_figure(page, "weightBytes", kernel->work.weight_bytes);
    print_figure(page, "seconds", kernel->seconds);
    print_figure(page, "share", kernel->share);
    Text buffers = {.ctx = page->ctx};
    for (int i = 0; i < call->callee->buffers.count; i++) {
        const Buffer *buffer = call->buffers[i];
        if (buffer->kind == BUFFER_WORKSPACE)
            append_json_number(&buffers, (buffer->alias_of ? buffer->alias_of : buffer)->index);
    }
    print(page->json, ",\"buffers\":[%s]}", text_string(&buffers));
}

static void print_calls(Page *page) {
    FOR_EACH (RankedKernel, kernel, page->survey->ranking->in_order) {
        print(page->json, "%s", kernel_at ? ",\n" : "");
        print_call(page, kernel);
    }
}

static void print_ranks(Page *page) {
    FOR_EACH (RankedKernel, kernel, page->survey->ranking->ranked)
        print(page->json, "%s%d", kernel_at ? "," : "", kernel->number - 1);
}

static void print_totals(Page *page) {
    FOR_EACH (OpTotal, total, page->survey->ranking->totals) {
        print_string(page, total_at ? ",\n{\"op\":" : "{\"op\":", total->op);
        print_figure(page, "kernels", total->kernels);
        print_figure(page, "seconds", total->seconds);
        print_figure(page, "share", total->share);
        print(page->json, "}");
    }
}

static void print_timing(Page *page, const Timing *timing) {
    print_string(page, ",\n\"timing\":{\"noise\":", describe_noise(page->ctx, timing));
    print_figure(page, "median", timing->median_seconds);
    print_figure(page, "gflops", timing->peaks.gflops);
    print_figure(page, "gbytes", timing->peaks.gbytes);
    print_figure(page, "cacheGbytes", timing->peaks.cache_gbytes);
    print(page->json, "}");
}

static void print_buffers(Page *page) {
    FOR_EACH (Buffer, buffer, page->survey->job->program->temporaries) {
        print_string(page, buffer_at ? ",\n{\"name\":" : "{\"name\":", buffer->name);
        print(page->json, ",\"offset\":%" PRId64 ",\"bytes\":%" PRId64 "}", buffer->offset,
              buffer->count * type_size(buffer->type));
    }
}

// A text as a list of [piece, items, groups].
static void print_pane(Page *page, const char *name, Text *text) {
    print(page->json, ",\n\"%s\":[", name);
    mark_text(text, NULL);
    Mark from = {0};
    for (int i = 0; i < text->marks.count; i++) {
        Mark to = text->marks.items[i];
        bool is_last = i == text->marks.count - 1;
        if (to.subject == from.subject && !is_last)
            continue;
        const Links *links = links_of(page, from.subject ? from.subject : page);
        if (to.offset > from.offset) {
            print_string(
                page, from.offset ? ",\n[" : "[",
                copy_string(page->ctx, text->chars + from.offset, to.offset - from.offset));
            print(page->json, ",[%s],[%s]]", text_string(&links->items),
                  text_string(&links->groups));
        }
        from = to;
    }
    print(page->json, "]");
}

static void print_json_list(Page *page, const char *name, void (*print_entries)(Page *)) {
    print(page->json, ",\n\"%s\":[", name);
    print_entries(page);
    print(page->json, "]");
}

static void print_data(Text *json, Job *job) {
    Ctx *ctx = job->ctx;
    Text core = {.ctx = ctx}, fused = core, loops = core, code = core;
    advance_job(job, STAGE_CORE);
    print_core_text(&core, job->graph, NULL); // before the passes change it
    Page page = {ctx, json, .survey = survey_job(job, true)};
    const Program *program = job->program;
    COptions options = c_options(job, "model");
    print_graph(&fused, job->graph);
    print_program(&loops, program);
    make_constants(ctx, program, NULL);
    print_c_source(&code, program, &options);

    print_string(&page, "{\"path\":", job->model->path);
    print_string(&page, ",\"target\":", program->target ? program->target->name : "eval");
    print(json, ",\"nodes\":%d,\"weights\":%" PRId64 ",\"workspace\":%" PRId64,
          page.survey->node_count, program->weight_bytes, program->workspace_bytes);
    print_string(&page, ",\n\"headline\":", page.survey->ranking->headline);
    if (page.survey->ranking->timing)
        print_timing(&page, page.survey->ranking->timing);
    print_json_list(&page, "ranks", print_ranks);
    print_json_list(&page, "totals", print_totals);
    print_json_list(&page, "items", print_items);
    print_json_list(&page, "rows", print_rows);
    print_json_list(&page, "groups", print_groups);
    print_json_list(&page, "calls", print_calls);
    print_json_list(&page, "buffers", print_buffers);
    print_pane(&page, "core", &core);
    print_pane(&page, "fused", &fused);
    print_pane(&page, "loops", &loops);
    print_pane(&page, "c", &code);
    print(json, "}");
}

// In page.html, {{NAME}} stands for the file of that name beside it, or for the data.
static void print_file(Text *text, Job *job, const char *name) {
    const EmbeddedFile *file = page_files;
    while (strcmp(base_name(file->path), name) != 0)
        file++;
    const char *rest = file->chars;
    for (const char *open; (open = strstr(rest, "{{")); rest = strstr(open, "}}") + 2) {
        print_bytes(text, rest, (size_t)(open - rest));
        const char *part = copy_string(job->ctx, open + 2, strcspn(open + 2, "}"));
        if (strcmp(part, "data") == 0)
            print_data(text, job);
        else
            print_file(text, job, part);
    }
    print(text, "%s", rest);
}

void print_page(Text *text, Job *job) {
    print_file(text, job, "page.html");
}
