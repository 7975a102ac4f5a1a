// All that a caller of compiled code needs to know of it, as plain data: it outlasts the
// compilation, and can go to the disk cache. Each size is a position among the `calculations`.
#ifndef FUSEC_DRIVER_VARIANTS_SIGNATURE_H
#define FUSEC_DRIVER_VARIANTS_SIGNATURE_H

#include "ir/base/files.h"
#include "ir/base/limits.h"
#include "ir/expr/calculator.h"
#include "ir/loops/program.h"

enum { ABSENT = -1 }; // for a position, a dimension or a slot

typedef struct {
    int size;
    int most;         // of an output, a bound that is known before the run, or ABSENT
    int dim;          // of an input, the dimension that it sets, or ABSENT
    bool needs_data;  // so `size` is known only after the run
    const char *name; // or NULL
} SignatureAxis;

typedef struct {
    const char *name;
    Type type;
    LIST(SignatureAxis) axes;
    SignatureAxis block;  // of an output of strings: its bytes, offsets and all
    int slot;             // that holds an output whose size depends on data, or ABSENT
    const char *sequence; // as in Port
} SignaturePort;

typedef LIST(SignaturePort) SignaturePorts;
typedef LIST(int) Positions;

typedef struct {
    int position; // where the caller or the run puts it, or ABSENT if it is calculated
    Range range;
} SignatureDim;

// How a tensor of the state lies in memory; see ir/graph/state.h.
typedef struct {
    int element_bytes, rank;
    int length_axis, panel_axis; // or ABSENT
    int order[MAX_RANK];
} StateLayout;

typedef struct {
    SignaturePort port; // as the call finds it
    StateLayout layout;
    bool is_in_place;
    int new_length, capacity_dim; // if it has a length
} SignatureState;

typedef struct {
    SignaturePorts inputs, outputs; // not counting the seed
    bool takes_seed;
    LIST(SignatureState) states;
    LIST(SignatureDim) dims; // as in Program
    int given_dims;

    Calculations calculations;
    int before_run; // how many of them need only the given dimensions
    Positions guards, places;
    int workspace_size;
    int reserved_slots;

    LIST(const char *) messages;
    Positions questions;
    int call_count, constant_count;
    int64_t weight_bytes, live_bytes;
} Signature;

// It is made in `home`, and needs nothing of the program or of its context, `ctx`.
Signature *signature_of(Ctx *ctx, Ctx *home, const Program *program);

// signature_bytes.c. The bytes that are read must be those that were written.
Bytes write_signature(Ctx *ctx, const Signature *signature);
Signature *read_signature(Ctx *ctx, Bytes bytes);

// Works out the sizes that the given dimensions decide. False unless the code is right for them.
bool fits_dims(const Signature *signature, const int64_t *dims, Scalar *values);

// Works out the rest, from the dimensions that a run has set.
void finish_sizes(const Signature *signature, const int64_t *dims, Scalar *values);

#endif
