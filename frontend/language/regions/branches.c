// Branches that are decided at run time: regions of the graph, and the buffers that carry values
// out of them.
#include "frontend/language/interpreter.h"

#include "frontend/strings/strings.h"

#include <string.h>

// The two ways of a run-time condition. In scalar code both are computed and there is no `node`.
typedef struct {
    Expr *condition;
    Node *node;
    Map symbols;   // the node that sets each one within the branches
    bool disagree; // on a value, which cannot then be merged
} Branches;

static void write_in_branch(Interpreter *in, const Branches *branches, int branch, Value buffer,
                            Value value) {
    resume_region(in->graph, branches->node, branch);
    if (value.kind == VALUE_SCALAR)
        value = as_tensor(in, value, buffer.type);
    add_write(in->graph, buffer.node, 0, NULL, resize_tensor(in, value, shape_of(buffer)).node);
    end_region(in->graph, branches->node);
}

static Value through_buffer(Interpreter *in, const Branches *branches, const Value pair[2],
                            Exprs shape) {
    resume_region(in->graph, branches->node, 0);
    Value buffer = buffer_value(in, pair[0].type, shape);
    for (int branch = 0; branch < 2; branch++)
        write_in_branch(in, branches, branch, buffer, pair[branch]);
    return buffer;
}

// Whether `expr` needs a tensor or a symbol that only a branch computes.
static bool is_inner(Interpreter *in, const Branches *branches, Expr *expr) {
    Exprs parts = {0};
    collect(in->ctx, expr, OP_COUNT, &parts);
    FOR_EACH (Expr, part, parts) {
        const Node *node = part->op == OP_LOAD ? part->node : map_get(&branches->symbols, part);
        if (node && node->kind != NODE_CONST && node->id > branches->node->id)
            return true;
    }
    return false;
}

static void note_symbols(Interpreter *in, Branches *branches) {
    Nodes inside = {0};
    flatten_region(in->ctx, &branches->node->regions[0], &inside);
    flatten_region(in->ctx, &branches->node->regions[1], &inside);
    FOR_EACH (Node, node, inside)
        if (node->symbol)
            map_put(in->ctx, &branches->symbols, node->symbol, node);
}

static Value merge_scalars(Interpreter *in, const Branches *branches, Value a, Value b) {
    if (!branches->node ||
        (!a.imaginary && !is_inner(in, branches, a.expr) && !is_inner(in, branches, b.expr)))
        return scalar_select(in, branches->condition, a, b);
    unify_types(in, "if", &a, &b);
    Value merged = as_scalar(in, through_buffer(in, branches, (Value[]){a, b}, (Exprs){0}));
    merged.is_untyped = a.is_untyped;
    return merged;
}

static Value merge_tensors(Interpreter *in, const Branches *branches, Value a, Value b) {
    Exprs shape = {0};
    bool differ = false;
    for (int axis = 0; axis < rank_of(a); axis++) {
        Expr *x = a.node->shape[axis], *y = b.node->shape[axis], *size = x;
        if (x != y) {
            Range range = {x->range.lo < y->range.lo ? x->range.lo : y->range.lo,
                           x->range.hi > y->range.hi ? x->range.hi : y->range.hi};
            size = merge_scalars(in, branches, untyped(x), untyped(y)).expr;
            size = new_dimension(in, size, in->value_name, range);
            map_put(in->ctx, &in->invented, size, size); // it is as bounded as the two are
        }
        differ |= x != y;
        PUSH(in->ctx, shape, size);
    }
    Value pair[] = {a, b};
    if (!differ)
        return through_buffer(in, branches, pair, shape);
    int64_t most[] = {most_elements(a.node), most_elements(b.node)};
    resume_region(in->graph, branches->node, 0);
    Value buffer = new_flat_buffer(in, a.type, most[most[1] > most[0]]);
    for (int branch = 0; branch < 2; branch++) {
        resume_region(in->graph, branches->node, branch);
        write_flat(in, buffer, pair[branch]);
        end_region(in->graph, branches->node);
    }
    return read_flat(in, buffer, shape);
}

// What both branches have only added to need not pass through a buffer.
static Value merge_grown(Interpreter *in, const Branches *branches, Value a, Value b) {
    Value head = common_head(in, a, b), tails[] = {a, b};
    if (head.kind == VALUE_NONE)
        return merge_tensors(in, branches, a, b);
    for (int branch = 0; branch < 2; branch++) {
        resume_region(in->graph, branches->node, branch);
        tails[branch] = tail_after(in, tails[branch], head);
        end_region(in->graph, branches->node);
    }
    return append_tensor(in, head, merge_tensors(in, branches, tails[0], tails[1]));
}

static Value conflict(Interpreter *in, Branches *branches, Value a, Value b) {
    branches->disagree = true;
    return (Value){.kind = VALUE_CONFLICT,
                   .condition = branches->condition,
                   .disagreement = format_string(in->ctx, "give %s and %s", describe_value(in, a),
                                                 describe_value(in, b))};
}

static const char *describe_conflict(Interpreter *in, Value value) {
    return format_string(in->ctx, "the branches of a run-time condition %s", value.disagreement);
}

// Generated C can only fail when it meets the other answer, so a flag is better where one helps.
static bool may_decide(Interpreter *in, Expr *condition) {
    return in->graph->can_reserve || depends_on_large_data(in, condition);
}

void fail_on_conflict(Interpreter *in, Value value) {
    const char *problem = describe_conflict(in, value);
    if (value.condition)
        fail_unknown(in, problem, value.condition);
    reject(in, "%s", problem);
}

static Value merge(Interpreter *in, Branches *branches, Value a, Value b);

static Value merge_items(Interpreter *in, Branches *branches, Value a, Value b) {
    Values items = {0};
    for (int i = 0; i < a.count; i++) {
        Value item = merge(in, branches, a.items[i], b.items[i]);
        if (item.kind == VALUE_CONFLICT)
            return item;
        PUSH(in->ctx, items, item);
    }
    a.items = items.items;
    return a;
}

static Value merge_as_packed(Interpreter *in, Branches *branches, Value a, Value b) {
    Value pair[] = {a, b};
    for (int branch = 0; branch < 2; branch++) {
        resume_region(in->graph, branches->node, branch);
        pair[branch] = pack_like(in, pair[branch], pair[!branch], branches->node);
        end_region(in->graph, branches->node);
    }
    return merge_items(in, branches, pair[0], pair[1]);
}

static bool has_own_strings(Interpreter *in, const Branches *branches, Value a, Value b) {
    return branches->node && holds_strings(a) && holds_strings(b) &&
           !(are_at_hand(in, pools_of(in, a)) && are_at_hand(in, pools_of(in, b)));
}

static Value merge_strings(Interpreter *in, Branches *branches, Value a, Value b) {
    Value parts[] = {a, b};
    for (int branch = 0; branch < 2; branch++) {
        resume_region(in->graph, branches->node, branch);
        parts[branch] = take_strings_apart(in, parts[branch]);
        end_region(in->graph, branches->node);
    }
    note_symbols(in, branches);
    Value merged = merge_items(in, branches, parts[0], parts[1]);
    return merged.kind == VALUE_CONFLICT ? merged : put_strings_together(in, merged);
}

static bool is_number(Value value) {
    return value.kind == VALUE_SCALAR || (value.kind == VALUE_TENSOR && !rank_of(value));
}

static Value merge(Interpreter *in, Branches *branches, Value a, Value b) {
    bool has_one_type = a.type == b.type || a.is_untyped || b.is_untyped;
    bool is_pair = a.kind == b.kind;
    if (is_pair && a.kind == VALUE_TENSOR && has_one_type && a.node == b.node)
        return a;
    if (has_own_strings(in, branches, a, b))
        return merge_strings(in, branches, a, b);
    if (is_pair && a.kind == VALUE_TENSOR && has_one_type && branches->node &&
        rank_of(a) == rank_of(b))
        return merge_grown(in, branches, a, b);
    if (need_packing(a, b) && branches->node)
        return merge_as_packed(in, branches, a, b);
    if (is_number(a) && is_number(b) && has_one_type)
        return merge_scalars(in, branches, as_scalar(in, a), as_scalar(in, b));
    if (is_pair && a.count == b.count && a.is_packed == b.is_packed &&
        (a.kind == VALUE_LIST || a.kind == VALUE_SEQUENCE || a.kind == VALUE_RESULTS))
        return merge_items(in, branches, a, b);
    if (is_pair && (a.kind == VALUE_NONE || (a.kind == VALUE_TYPE && has_one_type) ||
                    (a.kind == VALUE_STRING && strcmp(a.string, b.string) == 0)))
        return a;
    return conflict(in, branches, a, b);
}

static void merge_names(Interpreter *in, Branches *branches, Scope *const scopes[2],
                        Scope *merged) {
    for (int branch = 0; branch < 2; branch++) {
        FOR_EACH (NamedValue, binding, scopes[branch]->bindings) {
            const char *name = binding->name;
            if (branch == 1 && map_get_name(&scopes[0]->by_name, name))
                continue;
            const NamedValue *a = find_binding(scopes[0], name), *b = find_binding(scopes[1], name);
            Value unset = {.kind = VALUE_CONFLICT, .disagreement = "do not both set this name"};
            bind_name(in, merged, name, a && b ? merge(in, branches, a->value, b->value) : unset);
        }
    }
}

Value run_branches(Interpreter *in, Expr *condition, BranchRule rule, const void *state) {
    Ctx *ctx = in->ctx;
    Branches branches = {.condition = condition};
    Expr *guard = in->place.guard;
    Scope *scopes[2];
    Value results[2];
    if (!in_scalar_code(in))
        branches.node = begin_if(in->graph, condition);
    for (int branch = 0; branch < 2; branch++) {
        if (!branches.node)
            in->place.guard =
                binary(ctx, OP_AND, guard, branch ? unary(ctx, OP_NOT, condition) : condition);
        else if (branch)
            begin_else(in->graph, branches.node);
        scopes[branch] = enter_scope(in);
        results[branch] = rule(in, branch, state);
        in->scope = scopes[branch]->outer;
    }
    in->place.guard = guard;
    if (branches.node) {
        end_region(in->graph, branches.node);
        note_symbols(in, &branches);
    }
    Scope *merged = new_scope(in, NULL);
    merge_names(in, &branches, scopes, merged);
    Value result = merge(in, &branches, results[0], results[1]);
    Nodes *region = in->graph->region; // a choice between scalars has left its node with no work
    if (branches.node && !branches.node->regions[0].count && !branches.node->regions[1].count &&
        region->items[region->count - 1] == branches.node)
        region->count--;
    if (branches.disagree && branches.node && is_constant(settle_at_compile_time(in, condition)))
        return rule(in, is_false(settle_at_compile_time(in, condition)), state);
    if (result.kind == VALUE_CONFLICT && branches.node && may_decide(in, condition))
        return rule(in, !decide(in, condition, describe_conflict(in, result)), state);
    if (result.kind == VALUE_CONFLICT)
        fail_on_conflict(in, result);
    FOR_EACH (NamedValue, binding, merged->bindings)
        bind_name(in, in->scope, binding->name, binding->value);
    return result;
}
