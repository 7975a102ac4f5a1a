// A model's inputs and outputs as it and its options declare them, and a call held against that.
#ifndef FUSEC_DRIVER_LIBRARY_PORTS_H
#define FUSEC_DRIVER_LIBRARY_PORTS_H

#include "driver/fusec.h"
#include "driver/job.h"

typedef LIST(fusec_port *) PortList;

// An open dimension of an input always has a name here: the one that --dim takes.
PortList declare_inputs(Ctx *ctx, const Source *source);
PortList declare_outputs(Ctx *ctx, const Source *source);
PortList declare_defaulted(Ctx *ctx, const Source *source);

typedef struct {
    const char *name;
    const fusec_port *port;
    const Array *array; // points to the caller's data
} CallInput;

typedef struct {
    const fusec_tensor *tensors;
    LIST(CallInput *) inputs;
} Call;

// Fails with the cause unless the tensors are sound and fit the ports.
Call check_call(Ctx *ctx, const Source *source, const PortList *ports, const fusec_tensor *tensors,
                int count);
Array *check_tensor(Ctx *ctx, const fusec_tensor *tensor);
Type check_type(Ctx *ctx, fusec_type type);

const char *describe_array(Ctx *ctx, const Array *array); // "f32[2, 3]"

#endif
