// The text from which the helpers of generated C are made. Private to helpers.c.
#ifndef FUSEC_CODEGEN_C_TEMPLATES_H
#define FUSEC_CODEGEN_C_TEMPLATES_H

#include "ir/target/instruction.h"

typedef struct {
    const char *name;
    MachineTypes types;
    const char *returns, *parameters;

    // If the target has an instruction for this, the bodies below are only its fallback.
    Op op;
    bool is_store;

    const char *scalar; // the body for one lane

    // For several lanes, the first of these that is set. With neither, the scalar helper is called
    // for each lane.
    const char *vector;    // the body
    const char *each_lane; // the value of one lane of the result
} Template;

const Template *find_template(const char *name, Type type); // there must be one

#endif
