// What a graph takes for granted, where no one graph would serve every call, or serve it well.
//
// A guard is a condition on the inputs' shapes, such as that two sizes which broadcast are equal.
// It is read off the call that is being compiled, and the library tests it before each run.
//
// A question is a condition on data, such as that a Squeeze meets no size of 1. It gets its usual
// answer, and a check. If that fails, the library compiles the other answer and runs again.
//
// Either way each call has exactly one graph that takes it, whichever calls came before.
#ifndef FUSEC_IR_GRAPH_ASSUMPTIONS_H
#define FUSEC_IR_GRAPH_ASSUMPTIONS_H

#include "ir/graph/graph.h"

// The first questions are whether a run changes rows that the state holds already, and whether it
// outgrows a bound that the compiler has invented.
enum { STATE_QUESTION = 1, BOUNDS_QUESTION, MOST_QUESTIONS = 63 };

bool can_guard(const Graph *graph, const Expr *condition);

// Whether `condition` holds at the call. From now on the simplifier knows, too.
bool add_guard(Graph *graph, Expr *condition);

// The truth that the graph assumes for `condition`, which is usually false. If the run finds
// otherwise, and cannot be made again, it ends with `message`.
bool add_question(Graph *graph, Expr *condition, const char *message);

bool is_answered(uint64_t answers, int question);

// The answers that follow a failed check. Later questions start afresh, as they may be other ones.
uint64_t correct_answer(uint64_t answers, int question);

#endif
