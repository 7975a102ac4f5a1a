// What `fusec bench` asks of a handle that has run.
#ifndef FUSEC_DRIVER_LIBRARY_PROFILE_H
#define FUSEC_DRIVER_LIBRARY_PROFILE_H

#include "driver/fusec.h"
#include "passes/describe/describe.h"

typedef struct {
    int calls;
    int64_t weight_bytes, workspace_bytes, live_bytes;
} RunFigures;

RunFigures figures_of(const fusec_model *model);

// For code that was compiled with `profile`.
Block profiled_calls(Ctx *ctx, const fusec_model *model);
CallWork work_in_last_run(const fusec_model *model, const Stmt *call);
void observe_calls(fusec_model *model, void (*mark)(void *observer, int call), void *observer);

#endif
