// What lies behind a fusec_model.
#ifndef FUSEC_DRIVER_LIBRARY_LIBRARY_H
#define FUSEC_DRIVER_LIBRARY_LIBRARY_H

#include "driver/library/run_memory.h"
#include "driver/library/run_state.h"
#include "driver/variants/specialise.h"

#include <pthread.h>
#include <stdatomic.h>

// What the handles of one model have in common. While there are several, only the counts change,
// and the specialiser, under the lock.
typedef struct {
    Ctx *ctx;       // holds this and the options
    Ctx *model_ctx; // holds the model
    Ctx *ports_ctx; // holds the ports, and is NULL while they are out of date
    Source source;
    Digest digest;
    bool is_built; // node by node
    PortList inputs, outputs, defaulted;
    pthread_mutex_t lock;
    atomic_int handles;
    _Atomic uint64_t runs; // of code that draws random numbers
    Specialiser specialiser;
} Shared;

struct fusec_model {
    Shared *shared;
    RunState *state; // NULL until something is compiled
    Stream *stream;  // NULL unless it keeps a state between calls
    Invocation invocation;
    RunMemory memory;
    MemoryBlock shown_ports; // see RunState
    Interrupt interrupt;
    fusec_parallel *pool; // its own, if it has made one
    char *text;           // of the last summary or dump
    char message[MESSAGE_SIZE];
};

typedef void (*ModelTask)(Ctx *ctx, fusec_model *model, void *argument);

// Runs `work` in a context that ends with it. If it fails, so does the call, with the status
// for that kind of failure.
fusec_status attempt(fusec_model *model, ModelTask work, void *argument);

// Likewise for work that changes the model, in one of the model's own contexts.
fusec_status change(fusec_model *model, Ctx *ctx, ModelTask work, void *argument);

fusec_status refuse(fusec_model *model, fusec_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
fusec_status refuse_null(fusec_model *model, const char *function);

// Replaces the model by the one that `read` puts into model->shared->source.
fusec_status load_with(fusec_model *model, ModelTask read, void *argument);

// Fails unless there is a model, and brings its ports up to date.
fusec_status require_model(fusec_model *model);

// As the model declares them, less those that a stream keeps.
const PortList *inputs_of(const fusec_model *model);
const PortList *outputs_of(const fusec_model *model);

// stream.c
fusec_status begin_stream(fusec_model *model); // makes this very handle one
fusec_status place_state(fusec_model *model);  // before a run: it changes no element

void drop_run_state(fusec_model *model);
fusec_status update_outputs(fusec_model *model, bool has_run); // that the caller sees
size_t workspace_in_use(const fusec_model *model);             // by the last run

fusec_status refuse_call_data(fusec_model *model, const fusec_tensor *inputs, int count,
                              const char *message); // of the run-time check that failed

// Makes `model->state` that of a variant which takes these inputs, with its sizes worked out.
// `inputs` is NULL to compile the model as it is declared.
fusec_status prepare_call(fusec_model *model, const fusec_tensor *inputs, int count,
                          uint64_t answers);

#endif
