// A tensor that a loop carries from step to step. Private to loops.c.
#ifndef FUSEC_FRONTEND_LANGUAGE_CARRIED_H
#define FUSEC_FRONTEND_LANGUAGE_CARRIED_H

#include "frontend/language/interpreter.h"

// What is known of an axis, from the tries at compiling the loop so far.
typedef enum {
    AXIS_STEADY,  // it keeps its first size
    AXIS_RANGING, // it stays within `most`, as far as has been seen
    AXIS_GROWING  // it may pass any bound that is tried, so `most` was worked out or chosen
} AxisChange;

typedef struct {
    AxisChange change;
    int64_t most;
    bool needs_bound; // from the user, or invented
    Value size;       // a buffer that carries it, unless it is steady
    Expr *now;        // its value in the current step
} CarriedAxis;

typedef struct {
    Value initial, buffer;
    Value now; // in the current step
    CarriedAxis *axes;
    const char *bound_name;
    bool gains_strings; // from a step, which the handles that it began with cannot reach
    bool never_changes; // so it needs no buffer
} Carried;

// The buffers that a step writes at its end, all at once, and their values.
typedef struct {
    Nodes states, values;
    Exprs starts; // as `add_carry` takes them
} Handover;

Carried *new_carried(Interpreter *in, Value initial);
void start_carrying(Interpreter *in, Carried *carried); // before the loop
Value carried_value(Interpreter *in, Carried *carried); // at the start of a step, or after the last

// False if `next` has a shape that the loop was not compiled for; then it must be compiled again.
bool hand_over(Interpreter *in, Carried *carried, Value next, Expr *trips, Handover *handover);

#endif
