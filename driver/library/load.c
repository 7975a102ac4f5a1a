// The public library: loading a model, which from then on depends on none of its files.
#include "driver/library/library.h"

#include "frontend/readers/readers.h"
#include "frontend/text/graph_text.h"

#include <string.h>

fusec_status load_with(fusec_model *model, ModelTask read, void *argument) {
    Shared *shared = model->shared;
    Ctx *ctx = create_context();
    fusec_status status = change(model, ctx, read, argument);
    destroy_context(status == FUSEC_OK ? shared->model_ctx : ctx);
    if (status == FUSEC_OK)
        shared->model_ctx = ctx;
    return status;
}

static Model *read_text_again(Ctx *ctx, Schemas *schemas, const void *origin) {
    (void)schemas;
    return read_graph_text_again(ctx, origin);
}

typedef struct {
    const char *path; // NULL for a model in memory
    Bytes bytes;
} Loading;

static void read_source(Ctx *ctx, fusec_model *model, void *argument) {
    const Loading *loading = argument;
    Shared *shared = model->shared;
    Source *source = &shared->source;
    ctx->interrupt = model->interrupt;
    ctx->snapshots = NEW(ctx, Snapshots);
    ctx->given_files = &source->given_files;
    const char *path = format_string(ctx, "%s", loading->path ? loading->path : "<model>");
    Bytes bytes = loading->path ? open_model_file(ctx, path) : loading->bytes;
    ReadOptions options = source->settings.reading;
    options.do_bytes_last = loading->path != NULL;
    Model *read = read_model(ctx, path, bytes, &options);
    finish_snapshots(ctx); // the last step that can fail
    ctx->interrupt = (Interrupt){0};
    source->model = read;
    source->snapshots = ctx->snapshots;
    source->origin = read;
    source->read_again = read->script ? read_text_again : NULL;
    shared->is_built = false;
    shared->digest = (Digest){0};
    shared->specialiser.digest = &shared->digest;
    if (!loading->path)
        digest_bytes(&shared->digest, bytes.data, bytes.size);
    FOR_EACH (Snapshot, file, ctx->snapshots->files)
        digest_bytes(&shared->digest, file->bytes.data, file->bytes.size);
    digest_integer(&shared->digest, source->settings.reading.format);
    FOR_EACH (ModelInput, input, read->graph->inputs) // some may stand in for Caffe2's fills
        digest_string(&shared->digest, input->name);
    drop_source_pages(source);
}

fusec_status fusec_load_file(fusec_model *model, const char *path) {
    if (!model || !path)
        return refuse_null(model, __func__);
    return load_with(model, read_source, &(Loading){.path = path});
}

fusec_status fusec_load_bytes(fusec_model *model, const void *bytes, size_t size) {
    if (!model || !bytes)
        return refuse_null(model, __func__);
    return load_with(model, read_source, &(Loading){.bytes = {bytes, size}});
}

static void add_file(Ctx *ctx, fusec_model *model, void *argument) {
    const Loading *file = argument;
    snapshot_bytes(ctx, &model->shared->source.given_files, file->path, file->bytes);
}

fusec_status fusec_add_file(fusec_model *model, const char *path, const void *bytes, size_t size) {
    if (!model || !path || !bytes)
        return refuse_null(model, __func__);
    return change(model, model->shared->ctx, add_file, &(Loading){path, {bytes, size}});
}

static const Snapshot *file_at(const fusec_model *model, int index) {
    const Snapshots *snapshots = model ? model->shared->source.snapshots : NULL;
    if (!snapshots || index < 0 || index >= snapshots->files.count)
        return NULL;
    return snapshots->files.items[snapshots->files.count - 1 - index];
}

const char *fusec_file(fusec_model *model, int index) {
    const Snapshot *file = file_at(model, index);
    return file ? file->path : NULL;
}

size_t fusec_copy_file(fusec_model *model, int index, void *buffer, size_t room) {
    const Snapshot *file = file_at(model, index);
    if (file && buffer && room >= file->bytes.size) {
        memcpy(buffer, file->bytes.data, file->bytes.size);
        drop_source_pages(&model->shared->source);
    }
    return file ? file->bytes.size : 0;
}
