// The compiler from end to end: read > expand > optimise > lower, and then C or a dump.
#ifndef FUSEC_DRIVER_JOB_H
#define FUSEC_DRIVER_JOB_H

#include "driver/options/settings.h"
#include "frontend/schemas/schemas.h"
#include "ir/base/snapshots.h"
#include "passes/pipeline.h"

// A model and its options. It outlives each compilation, and none changes it.
typedef struct {
    Settings settings;
    Model *model;
    const Snapshots *snapshots; // of its files, or NULL
    Snapshots given_files;
    // A model written in the language of bodies belongs to one context, so it is read again.
    Model *(*read_again)(Ctx *ctx, Schemas *schemas, const void *origin);
    const void *origin;
} Source;

// One compilation, as far as it has got.
typedef struct {
    Ctx *ctx;
    const Settings *settings;
    const Target *target;
    Schemas *schemas;
    const Model *model;
    const Snapshots *snapshots;
    bool is_read_again;    // so the model ends with the job
    ExpandOptions options; // a copy of the settings', to add to
    uint32_t disabled;     // likewise
    KernelListener listener;
    Graph *graph;
    Program *program;
} Job;

typedef enum { STAGE_GRAPH, STAGE_CORE, STAGE_FUSED, STAGE_LOOPS, STAGE_C, STAGE_LLVM } Stage;

Schemas *load_schemas(Ctx *ctx, const Settings *settings);
void drop_source_pages(const Source *source); // once its files have been read through
Job *begin_job(Ctx *ctx, const Source *source);
void advance_job(Job *job, Stage stage); // from the start, or from STAGE_CORE
void announce(const Job *job, const char *stage);

COptions c_options(const Job *job, const char *path);

// Adds the files to `pending`, for the caller to commit, and returns a summary of them.
const char *emit_c(Job *job, PendingFiles *pending, const char *path);

#endif
