// Takes a model through the stages of the compiler.
#include "driver/job.h"

#include "codegen/footprint.h"
#include "driver/library/forks.h"
#include "ir/loops/constants.h"
#include "ir/print/print.h"
#include "passes/pipeline.h"

#include <inttypes.h>

Schemas *load_schemas(Ctx *ctx, const Settings *settings) {
    Schemas *schemas = create_schemas(ctx);
    FOR_EACH (SourceText, schema, settings->schemas)
        add_schema_text(schemas, schema->path, schema->chars, schema->size);
    return schemas;
}

void drop_source_pages(const Source *source) {
    drop_snapshot_pages(source->snapshots);
    drop_snapshot_pages(&source->given_files);
}

static void end_job(void *source) {
    drop_source_pages(source);
    allow_forks();
}

Job *begin_job(Ctx *ctx, const Source *source) {
    const Settings *settings = &source->settings;
    hold_forks();
    defer(ctx, end_job, (void *)source);
    Job *job = NEW(ctx, Job);
    job->ctx = ctx;
    job->settings = settings;
    job->snapshots = source->snapshots;
    job->target = settings->target ? settings->target : native_target();
    job->disabled = settings->disabled;
    job->schemas = load_schemas(ctx, settings);
    job->is_read_again = source->read_again != NULL;
    job->model =
        source->read_again ? source->read_again(ctx, job->schemas, source->origin) : source->model;
    FOR_EACH (DimSetting, dim, settings->expand.dims)
        PUSH(ctx, job->options.dims, COPY_ARRAY(ctx, DimSetting, dim, 1));
    FOR_EACH (InputSetting, input, settings->expand.inputs)
        PUSH(ctx, job->options.inputs, COPY_ARRAY(ctx, InputSetting, input, 1));
    job->options.exact = settings->exact;
    job->options.outputs = settings->expand.outputs;
    job->options.states = settings->expand.states;
    job->options.keeps_state = true;
    job->options.allows_unused_dims = settings->expand.allows_unused_dims;
    return job;
}

void announce(const Job *job, const char *stage) {
    if (job->settings->on_stage)
        job->settings->on_stage(stage);
}

void advance_job(Job *job, Stage stage) {
    const Settings *settings = job->settings;
    const Family *family = stage == STAGE_C ? settings->family : NULL;
    PassOptions options = {.target = family ? nth_member(family, 0) : job->target,
                           .threads = settings->threads,
                           .exact = settings->exact,
                           .unoptimised = job->disabled == passes_after(0),
                           .disabled = job->disabled,
                           .most_workspace = &settings->most_workspace};
    if (!job->graph) {
        announce(job, "expanding");
        job->graph = expand_model(job->ctx, job->schemas, job->model, &job->options);
    }
    enter_place(job->ctx, job->model->path);
    if (stage >= STAGE_FUSED) {
        announce(job, "optimising");
        optimise_graph(job->graph, &options);
    }
    if (stage >= STAGE_LOOPS) {
        announce(job, "scheduling");
        options.listener = job->listener;
        job->program = family ? lower_for_family(job->graph, &options, family)
                              : lower_graph(job->graph, &options);
    }
    if (stage == STAGE_C) {
        announce(job, "packing weights");
        make_constants(job->ctx, job->program, job->snapshots);
    }
    leave_place(job->ctx);
}

COptions c_options(const Job *job, const char *path) {
    const Settings *settings = job->settings;
    return (COptions){path, settings->weights, settings->with_main,
                      options_as_flags(job->ctx, settings)};
}

static void print_argument(Text *text, const char *heading, const Argument *argument) {
    print(text, "%-10s %s: %s\n", heading, argument->name,
          describe_tensor(text->ctx, argument->type, argument->rank, argument->shape));
}

const char *emit_c(Job *job, PendingFiles *pending, const char *path) {
    Ctx *ctx = job->ctx;
    advance_job(job, STAGE_C);
    announce(job, "writing C");
    const Program *program = job->program;
    COptions options = c_options(job, path);
    int64_t workspace_bytes = c_workspace_bytes(program, &options);
    if (workspace_bytes > job->settings->most_workspace)
        fail(ctx,
             "%s: with its notes of the checked weights, the workspace takes %" PRId64
             " bytes, which is over --max-workspace",
             job->model->path, workspace_bytes);
    Paths paths = write_c_files(ctx, pending, program, &options);
    Text text = {.ctx = ctx};
    FOR_EACH (Argument, input, program->inputs)
        print_argument(&text, "input", input);
    FOR_EACH (Argument, output, program->outputs)
        print_argument(&text, "output", output);
    for (const Program *member = program; member && member->family; member = member->fallback)
        print(&text, "%s%s%s", member == program ? "targets    " : "", member->target->name,
              member->fallback ? ", " : "\n");
    print(&text, "kernels    %d (%d distinct)\n", program->call_count, program->kernels.count);
    print(&text, "weights    %" PRId64 " bytes\n", program->weight_bytes);
    print(&text, "workspace  %" PRId64 " bytes\n", workspace_bytes);
    if (program->states.count)
        print(&text, "state      %" PRId64 " bytes\n", c_state_bytes(program));
    Footprint footprint = estimate_footprint(program);
    print(&text, "flash      about %" PRId64 " bytes, with the weights\n",
          footprint.code + program->weight_bytes);
    print(&text, "stack      about %" PRId64 " bytes\n", footprint.stack);
    FOR_EACH (const char, written, paths)
        print(&text, "wrote      %s\n", written);
    return text_string(&text);
}
