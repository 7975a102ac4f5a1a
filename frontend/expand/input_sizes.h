// The sizes of a model's inputs: fixed, bounded by the user, or left open. Private to frontend/.
#ifndef FUSEC_FRONTEND_EXPAND_INPUT_SIZES_H
#define FUSEC_FRONTEND_EXPAND_INPUT_SIZES_H

#include "frontend/expand/expansion.h"

// One tensor of the model's inputs.
typedef struct {
    const char *name;
    const ModelInput *declared;
    const InputSetting *setting; // may be NULL
    Type type;
    int rank;
    Expr **shape;
} InputTensor;

typedef LIST(InputTensor *) InputTensors;

// One that the file leaves open and unnamed is called INPUT_AXIS.
ModelDim declared_dim(Ctx *ctx, const InputTensor *input, int axis);

// Fills in each `shape`, and binds the names of the dimensions in `dims`.
void find_input_shapes(Interpreter *in, const InputTensors *inputs, Scope *dims);

// state_sizes.c: the size of an open axis of the state, once the other inputs have theirs.
Expr *open_state_size(Interpreter *in, Scope *dims, const char *name);

// usual_sizes.c: guesses from the form of an input alone, so that no call can change them.
typedef struct {
    int64_t likely; // what the schedules are chosen for
    int64_t ample;  // a bound to suggest
} UsualSize;

UsualSize usual_size(const InputTensor *input, int axis);

#endif
