// Takes a job as far as a dump needs, and prints the text dumps.
#include "driver/inspect/dump.h"

#include "codegen/llvm/jit.h"
#include "driver/inspect/survey.h"
#include "driver/options/values.h"
#include "frontend/text/graph_text.h"
#include "ir/print/print.h"
#include "passes/pipeline.h"

#include <inttypes.h>
#include <string.h>

Dump choose_dump(Ctx *ctx, const char *stage, const char *format) {
    Dump dump = {STAGE_FUSED, .last_pass = -1};
    bool is_after = strncmp(stage, AFTER_PREFIX, strlen(AFTER_PREFIX)) == 0;
    enter_place(ctx, is_after ? "--after" : "--stage");
    if (is_after)
        dump.last_pass = find_pass(ctx, stage + strlen(AFTER_PREFIX));
    else
        dump.stage = (Stage)choose_word(ctx, STAGE_NAMES, stage);
    leave_place(ctx);
    enter_place(ctx, "--format");
    dump.format = (DumpFormat)choose_word(ctx, DUMP_FORMATS, format);
    if (is_after && dump.format != DUMP_TEXT)
        fail(ctx, "--after prints text only");
    if (dump.format == DUMP_DOT && dump.stage != STAGE_GRAPH && dump.stage != STAGE_FUSED)
        fail(ctx, "dot draws the stages graph and fused only");
    leave_place(ctx);
    return dump;
}

static void print_summary(Text *text, const Survey *survey) {
    const Program *program = survey->job->program;
    print(text, "nodes      %d\n", survey->node_count);
    print(text, "kernels    %d (%d distinct)\n", program->call_count, program->kernels.count);
    print(text, "operations %" PRId64 "\n", survey->operations);
    print(text, "moved      %" PRId64 " bytes\n", survey->bytes);
    print(text, "weights    %" PRId64 " bytes\n", program->weight_bytes);
    print(text, "workspace  %" PRId64 " bytes\n", program->workspace_bytes);
    print_answer(text, survey->ranking);
    print(text, "\n");
}

static void print_model_nodes(Text *text, const Survey *survey) {
    Ctx *ctx = text->ctx;
    print(text, "\n");
    FOR_EACH (Item, item, survey->items) {
        if (!item->origin)
            continue;
        print(text, "node %s %s: %s%s%" PRId64 " operations, %" PRId64 " bytes; ",
              quote_string(ctx, item->name), item->op, item->type, *item->type ? "; " : "",
              item->origin->operations, item->origin->bytes);
        FOR_EACH (SurveyRow, row, item->rows)
            print(text, "%s%s", row_at ? ", " : "", row->group->title);
        print(text, "\n");
    }
}

static void print_fused(Text *text, Job *job, int last_pass) {
    if (last_pass >= 0) {
        job->disabled |= passes_after(last_pass);
        advance_job(job, STAGE_FUSED);
        print_graph(text, job->graph);
        return;
    }
    const Survey *survey = survey_job(job, true);
    print_summary(text, survey);
    print_graph(text, job->graph);
    print_kernel_cards(text, survey->ranking, survey->calls.count);
    print_model_nodes(text, survey);
}

static void survey_model(Ctx *ctx, void *job) {
    (void)ctx;
    survey_job(job, false);
}

static void print_stage(Text *text, Job *job, Dump dump, const ConstantFile *constants) {
    COptions options = c_options(job, "model");
    if (dump.stage != STAGE_GRAPH && dump.stage != STAGE_FUSED)
        advance_job(job, dump.stage);
    switch (dump.stage) {
    case STAGE_GRAPH:
        protect(job->ctx, survey_model, job); // a model that does not expand has no types or costs
        print_model_text(text, job->model, job->graph, constants);
        break;
    case STAGE_CORE:
        print_core_text(text, job->graph, constants);
        break;
    case STAGE_FUSED:
        print_fused(text, job, dump.last_pass);
        break;
    case STAGE_LOOPS:
        print_program(text, job->program);
        break;
    case STAGE_C:
        print_c_source(text, job->program, &options);
        break;
    case STAGE_LLVM:
        print_llvm_module(text, job->program);
        break;
    }
}

const char *dump_job(Job *job, Dump dump, PendingFiles *pending, const char *path) {
    Ctx *ctx = job->ctx;
    Text text = {.ctx = ctx};
    bool has_data = path && !is_stream(ctx, path); // nothing can lie beside a stream
    ConstantFile constants = {pending, has_data ? format_string(ctx, "%s.data", path) : NULL};
    if (dump.format == DUMP_HTML)
        print_page(&text, job);
    else if (dump.format == DUMP_DOT)
        print_dot(&text, survey_job(job, dump.stage == STAGE_FUSED));
    else
        print_stage(&text, job, dump, has_data ? &constants : NULL);
    if (path)
        fputs(text_string(&text), create_file(ctx, pending, path));
    return text_string(&text);
}
