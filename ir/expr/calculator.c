#include "ir/expr/calculator.h"

#include "ir/expr/arithmetic.h"

#include <stdio.h>

int add_formula(Calculator *calculator, Expr *formula) {
    Ctx *ctx = calculator->ctx;
    const int *known = map_get(&calculator->positions, formula);
    if (known)
        return *known;
    int position;
    if (formula->op == OP_VAR && formula->var->is_given && formula->var->definition) {
        position = add_formula(calculator, formula->var->definition);
    } else {
        Calculation calculation = {formula->op, formula->type, .count = formula->count,
                                   .value = formula->value};
        for (int i = formula->count - 1; i >= 0; i--) {
            calculation.operands[i] = add_formula(calculator, formula->operands[i]);
            calculation.operand_type = formula->operands[i]->type;
        }
        if (formula->op == OP_LIBM)
            snprintf(calculation.function, sizeof calculation.function, "%s",
                     formula->function->name);
        position = calculator->calculations.count;
        PUSH(ctx, calculator->calculations, calculation);
    }
    map_put(ctx, &calculator->positions, formula, COPY_ARRAY(ctx, int, &position, 1));
    return position;
}

static void apply_calculation(const Calculation *calculation, const Scalar *values,
                              Scalar *result) {
    const int *at = calculation->operands;
    const Scalar *operands[] = {&values[at[0]], &values[at[1]], &values[at[2]]};
    Operation operation = {calculation->op, calculation->type, calculation->operand_type,
                           calculation->count, .subject = NULL};
    if (calculation->op == OP_LIBM)
        operation.function = find_libm_function(calculation->function);
    apply_to_lanes(&operation, operands, result, 1);
}

bool run_calculations(const Calculations *calculations, int first, int end, Scalar *values) {
    bool overflows = false;
    for (int i = first; i < end; i++) {
        const Calculation *calculation = &calculations->items[i];
        int64_t a = values[calculation->operands[0]].i, b = values[calculation->operands[1]].i;
        bool is_size = calculation->type == TYPE_I64;
        if (calculation->op == OP_CONST)
            values[i] = calculation->value;
        else if (is_size && calculation->op == OP_ADD)
            overflows |= __builtin_add_overflow(a, b, &values[i].i);
        else if (is_size && calculation->op == OP_MUL)
            overflows |= __builtin_mul_overflow(a, b, &values[i].i);
        else if (calculation->op != OP_VAR)
            apply_calculation(calculation, values, &values[i]);
    }
    return !overflows;
}
