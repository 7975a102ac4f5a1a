// Evaluates expressions.
#include "frontend/language/interpreter.h"
#include "ir/expr/meanings.h"

#include <string.h>

Value value_of_name(Interpreter *in, const char *name) {
    const NamedValue *binding = find_binding(in->scope, name);
    if (binding && binding->value.kind == VALUE_CONFLICT)
        fail_on_conflict(in, binding->value);
    if (binding)
        return binding->value;
    if (strcmp(name, "output_count") == 0)
        return integer_value(in, in->output_count);
    if (strcmp(name, "node_number") == 0)
        return integer_value(in, in->node_number);
    if (strcmp(name, "must_be_exact") == 0)
        return bool_value(in, in->options->exact);
    if (strcmp(name, "random_seed") == 0)
        return typed(random_seed(in->graph, SEED_FRESH));
    if (strcmp(name, "repeatable_seed") == 0)
        return typed(random_seed(in->graph, SEED_REPEATABLE));
    Value global = find_global(in, name);
    if (global.kind == VALUE_NONE)
        reject(in, "there is no variable, builtin or core op called '%s'%s", name,
               suggest_op(in->schemas, name));
    return global;
}

Value list_of(Interpreter *in, const Syntaxes *items) {
    Values list = {0};
    FOR_EACH (Syntax, item, *items)
        splice(in, &list, value_of(in, item));
    return gathered(VALUE_LIST, list);
}

Value subscripts_of(Interpreter *in, const Syntaxes *items) {
    return items->count == 1 ? value_of(in, items->items[0]) : list_of(in, items);
}

Expr *condition_of(Interpreter *in, const Syntax *syntax) {
    Value value = value_of(in, syntax);
    Position outer = in->position;
    in->position = syntax->position;
    Expr *condition = with_known_elements(in, truth_of(in, value));
    in->position = outer;
    return condition;
}

static Value value_where(Interpreter *in, const Syntax *syntax, Expr *condition) {
    Expr *outer = in->place.guard;
    in->place.guard = binary(in->ctx, OP_AND, outer, condition);
    Value value = value_of(in, syntax);
    in->place.guard = outer;
    return value;
}

// Whether it has one truth value, and not one for each element.
static bool is_single(Interpreter *in, Value value) {
    if (value.kind == VALUE_TENSOR)
        return !rank_of(value) && (in_scalar_code(in) || !value.node->varies);
    return value.kind != VALUE_LIST;
}

static Value evaluate_logical(Interpreter *in, const Syntax *syntax) {
    Value left = value_of(in, syntax->left);
    if (!is_single(in, left))
        return apply_binary(in, syntax->operation, left, value_of(in, syntax->right));
    Expr *truth = with_known_elements(in, truth_of(in, left));
    Expr *goes_on = syntax->operation == OPERATOR_AND ? truth : unary(in->ctx, OP_NOT, truth);
    if (is_false(goes_on))
        return typed(truth);
    Value right = value_where(in, syntax->right, goes_on);
    return apply_binary(in, syntax->operation, typed(truth), right);
}

static Value evaluate_arm(Interpreter *in, int branch, const void *state) {
    const Syntax *conditional = state;
    return value_of(in, branch == 0 ? conditional->left : conditional->right);
}

static Value evaluate_conditional(Interpreter *in, const Syntax *syntax, int output_count) {
    Value condition = value_of(in, syntax->condition);
    if (condition.kind == VALUE_LIST || (condition.kind == VALUE_TENSOR && rank_of(condition))) {
        Value then = value_of(in, syntax->left);
        return apply_where(in, condition, then, value_of(in, syntax->right));
    }
    Expr *truth = with_known_elements(in, truth_of(in, condition));
    if (is_constant(truth))
        return results_of(in, is_true(truth) ? syntax->left : syntax->right, output_count);
    return run_branches(in, truth, evaluate_arm, syntax);
}

Value items_of_binder(Interpreter *in, const Syntax *binder) {
    Value source = value_of(in, binder->left);
    if (binder->kind == SYNTAX_OF)
        return elements_of(in, source);
    if (source.kind != VALUE_SCALAR && source.kind != VALUE_TENSOR)
        reject_value(in, "a count ('for x of L' takes the items of a list)", source);
    return call_with(in, find_global(in, "range"), &source, 1);
}

static Value evaluate_comprehension(Interpreter *in, const Syntax *syntax) {
    Value items = items_of_binder(in, syntax->right);
    Scope *scope = enter_scope(in);
    Values list = {0};
    for (int i = 0; i < items.count; i++) {
        bind_name(in, scope, syntax->right->text, items.items[i]);
        if (!syntax->condition || constant_integer(in, typed(condition_of(in, syntax->condition))))
            splice(in, &list, value_of(in, syntax->left));
    }
    in->scope = scope->outer;
    return gathered(VALUE_LIST, list);
}

IndexSpace read_index_space(Interpreter *in, Syntaxes binders, bool is_shape) {
    IndexSpace space = {.binders = binders};
    Position outer = in->position;
    FOR_EACH (Syntax, binder, binders) {
        Value extent = value_of(in, binder->left);
        in->position = binder->left->position;
        Exprs sizes = is_shape ? as_shape(in, extent) : as_indices(in, extent);
        PUSH(in->ctx, space.extents, extent);
        FOR_EACH (Expr, size, sizes)
            PUSH(in->ctx, space.flat, size);
    }
    in->position = outer;
    return space;
}

void bind_indices(Interpreter *in, const IndexSpace *space, const Exprs *indices) {
    Value all = list_of_exprs(in, indices->items, indices->count);
    const Value *next = all.items;
    for (int i = 0; i < space->binders.count; i++) {
        Value extent = space->extents.items[i];
        Value part = {.kind = VALUE_LIST, .items = next, .count = extent.count};
        bool is_list = extent.kind == VALUE_LIST;
        bind_name(in, in->scope, space->binders.items[i]->text, is_list ? part : *next);
        next += is_list ? extent.count : 1;
    }
}

typedef struct {
    IndexSpace space;
    const Syntax *element;
} Formula;

static Value formula_element(Interpreter *in, const Exprs *indices, void *state) {
    const Formula *formula = state;
    Scope *scope = enter_scope(in);
    bind_indices(in, &formula->space, indices);
    Value element = value_of(in, formula->element);
    in->scope = scope->outer;
    return element;
}

Value evaluate_definition(Interpreter *in, Syntaxes binders, const Syntax *element) {
    Formula formula = {read_index_space(in, binders, true), element};
    return define_tensor(in, formula.space.flat, formula_element, &formula);
}

static Value evaluate_reduction(Interpreter *in, const Syntax *syntax) {
    static const char *const names[] = {[REDUCE_SUM] = "sum",
                                        [REDUCE_PRODUCT] = "product",
                                        [REDUCE_MAX] = "max",
                                        [REDUCE_MIN] = "min"};
    for (int reduction = REDUCE_SUM; reduction < COUNT(names); reduction++) {
        if (strcmp(names[reduction], syntax->text) != 0)
            continue;
        Formula formula = {read_index_space(in, syntax->items, !in->place.block), syntax->left};
        return reduce_over(in, (Reduction)reduction, formula.space.flat, formula_element, &formula);
    }
    reject(in, "the reductions are sum, product, max and min");
}

// Appends the numbers of T[[1, 2], [3, 4]] to `flat`, and returns its shape.
static Exprs read_rows(Interpreter *in, const Syntaxes *rows, Values *flat) {
    Exprs shape = {0}, inner = {0};
    int count = rows->count;
    if (!count || rows->items[0]->kind != SYNTAX_LIST) {
        Value row = list_of(in, rows);
        splice(in, flat, row);
        count = row.count;
    } else {
        FOR_EACH (Syntax, row, *rows) {
            Exprs own = row->kind == SYNTAX_LIST ? read_rows(in, &row->items, flat) : (Exprs){0};
            inner = inner.count ? inner : own;
            if (!own.count || own.count != inner.count ||
                memcmp((void *)own.items, (void *)inner.items,
                       (size_t)own.count * sizeof(Expr *)) != 0)
                fail_at(in->ctx, row->position, "the rows of a tensor must have one shape");
        }
    }
    PUSH(in->ctx, shape, integer(in->ctx, count));
    FOR_EACH (Expr, size, inner)
        PUSH(in->ctx, shape, size);
    return shape;
}

static Value evaluate_subscript(Interpreter *in, const Syntax *syntax) {
    Value subject = value_of(in, syntax->left);
    if (subject.kind != VALUE_TYPE)
        return subscript_of(in, subject, subscripts_of(in, &syntax->items));
    Values flat = {0};
    Exprs shape = read_rows(in, &syntax->items, &flat);
    for (int i = 0; i < flat.count && subject.type != TYPE_STRING; i++)
        flat.items[i] = cast_scalar(in, as_scalar(in, flat.items[i]), subject.type);
    return reshape_tensor(in, as_tensor(in, gathered(VALUE_LIST, flat), subject.type), shape);
}

static Value evaluate_slice(Interpreter *in, const Syntax *syntax) {
    Value subject = value_of(in, syntax->left), bounds[3];
    for (int i = 0; i < 3; i++)
        bounds[i] = syntax->items.items[i] ? value_of(in, syntax->items.items[i]) : none_value();
    return slice_of(in, subject, bounds);
}

static Value run_at(Interpreter *in, const Callable *self, const Arguments *arguments) {
    Values indices = {0};
    Value outside = none_value();
    for (int i = 0; i < arguments->values.count; i++) {
        const char *name = arguments->names.items[i];
        if (name && strcmp(name, "outside") != 0)
            reject(in, "'at' has no parameter '%s'", name);
        if (name)
            outside = arguments->values.items[i];
        else
            splice(in, &indices, arguments->values.items[i]);
    }
    return element_or(in, *(Value *)self->subject, gathered(VALUE_LIST, indices), outside);
}

// In a call, as in `onnx.Add(...)`, a dialect comes before a variable of the same name.
static Value evaluate_member(Interpreter *in, const Syntax *syntax, bool is_called) {
    const Syntax *left = syntax->left;
    bool is_at = strcmp(syntax->text, "at") == 0;
    if (left->kind == SYNTAX_NAME && !is_at &&
        (is_called ||
         (!find_binding(in->scope, left->text) && has_dialect(in->schemas, left->text)))) {
        int version = (int)syntax->number.i;
        Schema *schema = find_schema(in->schemas, left->text, syntax->text, version);
        if (!schema)
            reject(in, "unknown op %s",
                   describe_missing_op(in->schemas, left->text, syntax->text, version));
        return op_value(in, schema);
    }
    Value subject = value_of(in, left);
    if (!is_at)
        return member_of(in, subject, syntax->text);
    return function_value(in,
                          (Callable){"at", run_at, COPY_ARRAY(in->ctx, Value, &subject, 1), NULL});
}

// `X.type(y)` and `T.arithmetic(y)` are casts.
bool calls_an_op(const Syntax *callee) {
    return callee->kind == SYNTAX_MEMBER && callee->left->kind == SYNTAX_NAME &&
           strcmp(callee->text, "at") != 0 && strcmp(callee->text, "type") != 0 &&
           strcmp(callee->text, "arithmetic") != 0;
}

static Value evaluate_callee(Interpreter *in, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_MEMBER)
        return evaluate_member(in, syntax, calls_an_op(syntax));
    Value callee = value_of(in, syntax);
    if (syntax->kind != SYNTAX_NAME || callee.kind == VALUE_FUNCTION || callee.kind == VALUE_TYPE)
        return callee;
    Value hidden = find_global(in, syntax->text);
    return hidden.kind == VALUE_NONE ? callee : hidden;
}

static Value read_call(Interpreter *in, const Syntax *call, Arguments *arguments) {
    in->position = call->position;
    Value callee = evaluate_callee(in, call->left);
    FOR_EACH (Syntax, item, call->items) {
        bool is_keyword = item->kind == SYNTAX_KEYWORD;
        add_argument(in, arguments, is_keyword ? item->text : NULL,
                     value_of(in, is_keyword ? item->left : item));
    }
    return callee;
}

// A long decimal in an op's body, such as a polynomial's coefficient, is put down to that op.
static void explain_literal(Interpreter *in, const Syntax *literal) {
    enum { MOST_PLAIN_DIGITS = 5 };
    const char *at = literal->position.at;
    at += strspn(at, "0.");
    if (!in->op || literal->type != TYPE_F64 || strspn(at, "0123456789.") <= MOST_PLAIN_DIGITS ||
        meaning_of(in->ctx, TYPE_F64, literal->number))
        return;
    const char *op = in->op->full_name;
    Meaning meaning = {op,
                       format_string(in->ctx, "From the formula that `fusec ops %s` shows. %s", op,
                                     in->op->doc ? in->op->doc : ""),
                       true};
    explain_value(in->ctx, TYPE_F64, literal->number, meaning);
    explain_value(in->ctx, TYPE_F32, (Scalar){.f = (float)literal->number.f}, meaning);
}

static Value evaluate_syntax(Interpreter *in, const Syntax *syntax, int output_count) {
    switch (syntax->kind) {
    case SYNTAX_NUMBER: {
        explain_literal(in, syntax);
        Expr *expr = constant(in->ctx, syntax->type, syntax->number);
        return syntax->type == TYPE_I64 || syntax->type == TYPE_F64 ? untyped(expr) : typed(expr);
    }
    case SYNTAX_STRING:
        return string_value(syntax->text);
    case SYNTAX_NAME:
        return value_of_name(in, syntax->text);
    case SYNTAX_UNARY:
        return apply_unary(in, syntax->operation, value_of(in, syntax->left));
    case SYNTAX_BINARY: {
        if (syntax->operation == OPERATOR_AND || syntax->operation == OPERATOR_OR)
            return evaluate_logical(in, syntax);
        Value left = value_of(in, syntax->left);
        return apply_binary(in, syntax->operation, left, value_of(in, syntax->right));
    }
    case SYNTAX_CONDITIONAL:
        return evaluate_conditional(in, syntax, output_count);
    case SYNTAX_MEMBER:
        return evaluate_member(in, syntax, false);
    case SYNTAX_CALL: {
        Arguments arguments = {.output_count = output_count};
        Value callee = read_call(in, syntax, &arguments);
        if (callee.kind != VALUE_FUNCTION || !is_script_node(in, syntax))
            return call_value(in, callee, &arguments);
        Budget outer = begin_budget(in, 0);
        Value results = call_node(in, callee, &arguments, in->value_name);
        end_budget(in, outer);
        return results;
    }
    case SYNTAX_SUBSCRIPT:
        return evaluate_subscript(in, syntax);
    case SYNTAX_SLICE:
        return evaluate_slice(in, syntax);
    case SYNTAX_LIST:
        return list_of(in, &syntax->items);
    case SYNTAX_COMPREHENSION:
        return evaluate_comprehension(in, syntax);
    case SYNTAX_REDUCTION:
        return evaluate_reduction(in, syntax);
    default:
        return none_value();
    }
}

Value results_of(Interpreter *in, const Syntax *syntax, int output_count) {
    Position outer = in->position;
    in->position = syntax->position;
    descend(in);
    Value value = evaluate_syntax(in, syntax, output_count);
    in->depth--;
    in->position = outer;
    return value;
}

Value value_of(Interpreter *in, const Syntax *syntax) {
    return first_result(results_of(in, syntax, 1));
}
