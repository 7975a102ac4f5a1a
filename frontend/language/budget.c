// Limits the steps, depth and memory that the body of one node may take, and the whole graph's
// memory.
#include "frontend/language/interpreter.h"

// A node at the top of the model has a budget of its own, and so do as many inner nodes as the file
// has in all. Past those, a loop or recursion is repeating them, and the node around them pays.
Budget begin_budget(Interpreter *in, int64_t listed_items) {
    if (in->depth && !in->budgets_left)
        return (Budget){0};
    in->budgets_left -= in->depth > 0;
    // The tables that all nodes share may double in size during any one.
    size_t allowance = ((size_t)MAX_BODY_MEBIBYTES << 20) + arena_size(in->ctx) / 4;
    allowance += BODY_BYTES_PER_ITEM * (size_t)listed_items;
    Budget outer = {true, in->steps_left, set_allowance(in->ctx, allowance)};
    in->steps_left = MAX_STEPS + STEPS_PER_ITEM * listed_items;
    return outer;
}

void end_budget(Interpreter *in, Budget outer) {
    if (!outer.is_own)
        return;
    in->steps_left = outer.steps_left;
    set_allowance(in->ctx, outer.allowance);
}

void spend_steps(Interpreter *in, int64_t steps) {
    if (steps > in->steps_left)
        reject(in, "this takes more than %d steps at compile time", MAX_STEPS);
    if (arena_size(in->ctx) >> 20 >= MAX_GRAPH_MEBIBYTES)
        fail(in->ctx, "the model is too large: its graph takes more than %d MiB to build",
             MAX_GRAPH_MEBIBYTES);
    in->steps_left -= steps;
}

void descend(Interpreter *in) {
    spend_steps(in, 1);
    if (++in->depth > MAX_CALL_DEPTH)
        reject(in, "calls and expressions are nested more than %d deep", MAX_CALL_DEPTH);
}
