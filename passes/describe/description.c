// Says what a kernel computes and by which method, from its plan and the nodes that it stores.
#include "ir/print/print.h"
#include "passes/describe/describe.h"

#include <string.h>

enum { MOST_SHAPES = 4 };

static bool is_packer(const KernelPlan *plan) {
    return strcmp(plan->kind, "pack") == 0;
}

// The node with the most rounds, and of equals the first reduction.
static const Node *principal_node(const KernelPlan *plan) {
    const Node *principal = plan->nodes.items[0];
    double most = -1;
    FOR_EACH (Node, node, plan->nodes) {
        double rounds = likely_elements(node) * likely_rounds(&node->inner);
        if (rounds > most || (rounds == most && node->reduction && !principal->reduction)) {
            principal = node;
            most = rounds;
        }
    }
    return principal;
}

static const char *describe_actions(Ctx *ctx, const KernelPlan *plan) {
    Text text = {.ctx = ctx};
    const char *previous = "";
    FOR_EACH (Node, node, plan->nodes) {
        const char *action = action_of(ctx, node).text;
        if (strcmp(action, previous) != 0)
            print(&text, "%s%s", text.length ? "; then " : "", action);
        previous = action;
    }
    if (plan->chunks)
        print(&text, ", part %d of %d of its sum", plan->chunk + 1, plan->chunks);
    return text.chars;
}

static void print_shapes(Text *text, const Nodes *tensors) {
    FOR_EACH (Node, tensor, *tensors) {
        if (tensor_at == MOST_SHAPES) {
            print(text, " and %d more", tensors->count - MOST_SHAPES);
            break;
        }
        print(text, "%s%s%s", tensor_at ? " and " : "",
              tensor->kind == NODE_CONST ? "weights " : "",
              describe_tensor(text->ctx, tensor->type, tensor->rank, tensor->shape));
    }
}

// Of the constants, only those that a product multiplies by are worth a mention.
static void add_sources(Ctx *ctx, const KernelPlan *plan, const Node *node, Nodes *sources) {
    Exprs loads = loads_of(ctx, node), multiplied = {0};
    Factors factors = find_factors(node->reduction, node->body);
    FOR_EACH (Expr, factor, factors)
        collect(ctx, factor, OP_LOAD, &multiplied);
    FOR_EACH (Expr, read, loads) {
        Node *source = read->node;
        bool is_minor = source->kind == NODE_CONST && !has_expr(&multiplied, read);
        if (!is_minor && !has_node(&plan->nodes, source) && !has_node(&node->targets, source) &&
            !has_node(sources, source))
            PUSH(ctx, *sources, source);
    }
}

static const char *describe_shapes(Ctx *ctx, const KernelPlan *plan) {
    Nodes sources = {0}, results = {0};
    FOR_EACH (Node, node, plan->nodes) {
        add_sources(ctx, plan, node, &sources);
        if (node->kind == NODE_COMPUTE && !(node->group && node->nest->is_scratch))
            PUSH(ctx, results, node);
        FOR_EACH (Node, target, node->targets)
            PUSH(ctx, results, target);
    }
    Text text = {.ctx = ctx};
    print_shapes(&text, &sources);
    print(&text, "%s", sources.count && results.count ? " -> " : "");
    print_shapes(&text, &results);
    return text_string(&text);
}

static void print_arithmetic(Text *text, const Node *node) {
    if (!is_contraction(node))
        return;
    Exprs dots = {0};
    collect(text->ctx, node->body, OP_DOT, &dots);
    if (dots.count) {
        const DotForm *dot = dots.items[0]->dot;
        print(text, "; in integers, %d products of %s and %s to a lane", dot->count,
              type_name(dot->a), type_name(dot->b));
    } else if (is_integer_type(node->body->type)) {
        print(text, "; in integers");
    }
    if (is_block_sum(node->reduction, node->body))
        print(text, "; scaled once for each block of weights");
}

static const char *describe_method(Ctx *ctx, const KernelPlan *plan, const Node *principal,
                                   const Function *function) {
    Text text = {.ctx = ctx};
    const char *opening = plan->rounds.count  ? "by rows, "
                          : plan->nests.count ? "tiles of "
                                              : "scalar ";
    print(&text, "%s%s", opening, describe_plan(ctx, plan));
    if (!is_packer(plan))
        print_arithmetic(&text, principal);
    if (function->parts > 1)
        print(&text, "; in %d parts, for threads", function->parts);
    return text.chars;
}

Description *describe_kernel(Ctx *ctx, const KernelPlan *plan, const Function *function,
                             const Buffers *passed) {
    const Node *principal = principal_node(plan);
    const Origin *maker = principal->maker;
    if (!maker && principal->origins.count) // an output, with what is fused into it
        maker = principal->origins.items[principal->origins.count - 1];
    Description *description = NEW(ctx, Description);
    *description = (Description){.method = describe_method(ctx, plan, principal, function),
                                 .weights = describe_weights(ctx, passed),
                                 .op = maker ? maker->op : "an output",
                                 .node = maker && maker->name ? maker->name : "",
                                 .operands = describe_buffers(ctx, plan, function, passed),
                                 .is_rare = principal->role && principal->role->is_rare};
    description->layout = describe_layout(ctx, function, passed);
    if (is_packer(plan)) {
        const Buffer *copy = plan->nests.items[0]->nest->target->buffer;
        const Node *tensor = copy->tensor;
        description->action =
            copy->has_split_bytes
                ? "a copy that widens a factor's bytes, for the product after it"
                : "a copy that packs a factor into panels, for the product after it";
        description->shapes =
            tensor ? describe_tensor(ctx, tensor->type, tensor->rank, tensor->shape) : "";
        description->heading = "copy";
        description->is_skipped = plan->nests.items[0]->is_skipped;
        return description;
    }
    const char *moving = plan->nodes.count == 1 ? action_of(ctx, principal).op : NULL;
    description->action = describe_actions(ctx, plan);
    description->shapes = describe_shapes(ctx, plan);
    description->heading = moving ? moving : description->op;
    return description;
}
