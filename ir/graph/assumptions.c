#include "ir/graph/assumptions.h"

#include "ir/expr/values.h"
#include "ir/graph/builder.h"

bool can_guard(const Graph *graph, const Expr *condition) {
    return graph->call_values.count && !condition->needs_data &&
           !mentions_any(graph->ctx, (Expr *)condition, &graph->unguarded);
}

bool add_guard(Graph *graph, Expr *condition) {
    Ctx *ctx = graph->ctx;
    const Expr *known = is_constant(condition) ? condition : map_get(&graph->guarded, condition);
    if (known)
        return is_true(known);
    bool holds = value_with(ctx, condition, &graph->call_values);
    Expr *guard = holds ? condition : unary(ctx, OP_NOT, condition);
    map_put(ctx, &graph->guarded, condition, boolean(ctx, holds));
    PUSH(ctx, graph->guards, guard);
    learn_fact(ctx, guard);
    return holds;
}

bool is_answered(uint64_t answers, int question) {
    return answers >> question & 1;
}

uint64_t correct_answer(uint64_t answers, int question) {
    uint64_t bit = UINT64_C(1) << question;
    return (answers & (bit - 1)) | bit;
}

bool add_question(Graph *graph, Expr *condition, const char *message) {
    int question = BOUNDS_QUESTION + ++graph->question_count;
    if (question > MOST_QUESTIONS)
        question = NO_QUESTION;
    bool answer = is_answered(graph->answers, question);
    add_answer_check(graph, answer ? condition : unary(graph->ctx, OP_NOT, condition), question,
                     message);
    return answer;
}
