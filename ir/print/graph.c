// The graph as text: each kernel, the model's nodes in it, what it computes and why it is stored.
#include "ir/print/printer.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Printer printer;
    Text *text;
    Ctx *ctx;
    Map described; // the constants that have had their line
    int nests;
} GraphPrinter;

static bool is_kernel(const Node *node) {
    return node->kind == NODE_COMPUTE || node->kind == NODE_KERNEL;
}

// Where the run of nodes that share a kernel with nodes[first] ends.
static int end_of_kernel(const Nodes *nodes, int first) {
    int group = nodes->items[first]->group, end = first + 1;
    for (int n = end; group && n < nodes->count; n++) {
        if (nodes->items[n]->group == group)
            end = n + 1;
        else if (nodes->items[n]->kind != NODE_CONST && nodes->items[n]->kind != NODE_BUFFER)
            break;
    }
    return end;
}

static void print_tensor(GraphPrinter *g, const char *role, const Node *node) {
    const char *name = name_of_tensor(&g->printer, node);
    print(g->text, "%s %s: %s", role, name,
          describe_tensor(g->ctx, node->type, node->rank, node->shape));
    bool is_row_major = true;
    for (int n = 0; node->order && n < node->rank; n++)
        is_row_major &= node->order[n] == n;
    for (int n = 0; !is_row_major && n < node->rank; n++)
        print(g->text, "%s%d", n ? " " : ", axes in memory ", node->order[n]);
    if (node->name && strcmp(name + 1, node->name) != 0)
        print(g->text, "  # %s", quote_string(g->ctx, node->name));
    print(g->text, "\n");
}

// Constants are listed where they are first read.
static void print_constants_of(GraphPrinter *g, const Node *node) {
    Nodes sources = {0};
    collect_sources(g->ctx, node, &sources);
    FOR_EACH (Node, source, sources) {
        if (source->kind == NODE_CONST && !map_get(&g->described, source)) {
            map_put(g->ctx, &g->described, source, source);
            print_tensor(g, "const", source);
        }
    }
}

static void print_element(GraphPrinter *g, const Node *tensor, Expr *const *indices) {
    print(g->text, "%s[", name_of_tensor(&g->printer, tensor));
    print_expr_list(&g->printer, indices, tensor->rank);
    print(g->text, "]");
}

// Prints the shared parts of `value`, and then the start of the line that ends with it.
static void start_line(GraphPrinter *g, Expr *value, const char *start) {
    g->printer.shared = (Map){0};
    name_shared(&g->printer, &value, 1);
    print(g->text, "%s", start);
}

static void print_reduction(GraphPrinter *g, const Node *node) {
    static const char *const names[] = {"", "sum", "product", "max", "min"};
    print(g->text, "total = %s over", names[node->reduction]);
    const char *separator = " ";
    FOR_EACH (Expr, index, node->inner) {
        if (index->op != OP_VAR)
            continue;
        print(g->text, "%s%s in %s", separator, describe_expr(g->ctx, index),
              describe_expr(g->ctx, index->var->extent));
        separator = ", ";
    }
    print(g->text, " of:\n");
    g->text->indent++;
    start_line(g, node->body, "");
    print_expr(&g->printer, node->body);
    print(g->text, "\n");
    g->text->indent--;
    if (node->total)
        map_put(g->ctx, &g->printer.names, node->total, "total");
}

static void print_computation(GraphPrinter *g, const Node *node) {
    print_tensor(g, "tensor", node);
    if (node->reduction)
        print_reduction(g, node);
    Expr *value = node->reduction ? node->epilogue : node->body;
    start_line(g, value, "");
    print_element(g, node, node->axes);
    print(g->text, " = %s", value ? "" : "total");
    if (value)
        print_expr(&g->printer, value);
    print(g->text, "\n");
    if (node->home) {
        print(g->text, "kept in ");
        print_element(g, node->home, node->home_index);
        print(g->text, "\n");
    }
    if (node->why_stored)
        print(g->text, "stored because %s\n", node->why_stored);
}

static void print_buffer(GraphPrinter *g, const char *role, const Node *node) {
    print_tensor(g, role, node);
    if (node->why_stored)
        print(g->text, "stored because %s\n", node->why_stored);
}

static void print_origins(GraphPrinter *g, Node *const *nodes, int count) {
    Map seen = {0};
    for (int n = 0; n < count; n++) {
        FOR_EACH (const Origin, origin, nodes[n]->origins) {
            if (!origin || !is_kernel(nodes[n]) || map_get(&seen, origin))
                continue;
            print(g->text, "%s%s", seen.count ? ", " : " ", origin->op);
            if (origin->name && *origin->name)
                print(g->text, " %s", quote_string(g->ctx, origin->name));
            map_put(g->ctx, &seen, origin, g);
        }
    }
}

const char *describe_calls(Ctx *ctx, const Node *node) {
    int first = node->first_call, last = first + node->call_count - 1;
    if (last > first)
        return format_string(ctx, "kernels %d-%d", first, last);
    return last < first ? "no kernel" : format_string(ctx, "kernel %d", first);
}

static void print_kernel(GraphPrinter *g, Node *const *nodes, int count) {
    mark_text(g->text, nodes[0]);
    if (nodes[0]->first_call)
        print(g->text, "\n%s:", describe_calls(g->ctx, nodes[0]));
    else
        print(g->text, "\nnest %d:", ++g->nests);
    print_origins(g, nodes, count);
    print(g->text, "\n");
    g->printer.temporaries = g->printer.indices = g->printer.locals = 0;
    for (int n = 0; n < count; n++) {
        if (n)
            mark_text(g->text, nodes[n]);
        g->text->indent++;
        if (is_kernel(nodes[n]))
            print_constants_of(g, nodes[n]);
        if (nodes[n]->kind == NODE_COMPUTE)
            print_computation(g, nodes[n]);
        else if (nodes[n]->kind == NODE_BUFFER)
            print_buffer(g, "buffer", nodes[n]);
        g->text->indent--;
        print_block(&g->printer, &nodes[n]->statements);
    }
}

static void print_region(GraphPrinter *g, const Nodes *region);

static void print_indented_region(GraphPrinter *g, const Nodes *region) {
    print(g->text, ":\n");
    g->text->indent++;
    print_region(g, region);
    g->text->indent--;
}

static void print_action(GraphPrinter *g, const Node *node) {
    mark_text(g->text, node);
    const char *symbol = node->symbol ? describe_expr(g->ctx, node->symbol) : "";
    const char *start = node->kind == NODE_IF ? "if " : "check ";
    if (node->kind == NODE_LOOP || node->kind == NODE_DIM)
        start =
            format_string(g->ctx, node->kind == NODE_LOOP ? "loop %s while " : "dim %s = ", symbol);
    print(g->text, "\n");
    print_constants_of(g, node);
    start_line(g, node->body, start);
    print_expr(&g->printer, node->body);
    if (node->kind == NODE_IF || node->kind == NODE_LOOP)
        print_indented_region(g, &node->regions[0]);
    else if (node->kind == NODE_CHECK)
        print(g->text, ", %s\n", quote_string(g->ctx, node->message));
    else
        print(g->text, "\n");
    if (node->kind == NODE_IF) {
        print(g->text, "else");
        print_indented_region(g, &node->regions[1]);
    }
}

static void print_region(GraphPrinter *g, const Nodes *region) {
    for (int first = 0, end; first < region->count; first = end) {
        const Node *node = region->items[first];
        end = is_kernel(node) ? end_of_kernel(region, first) : first + 1;
        if (is_kernel(node))
            print_kernel(g, &region->items[first], end - first);
        else if (node->kind == NODE_BUFFER)
            print_buffer(g, "\nbuffer", node);
        else if (node->kind != NODE_INPUT && node->kind != NODE_CONST)
            print_action(g, node);
        mark_text(g->text, NULL);
    }
}

void print_graph(Text *text, const Graph *graph) {
    GraphPrinter g = {{.text = text, .is_graph = true}, .text = text, .ctx = text->ctx};

    FOR_EACH (Expr, dim, graph->dims)
        print(text, "dim %s in %" PRId64 "..%" PRId64 "\n", describe_expr(g.ctx, dim),
              dim->range.lo, dim->range.hi);
    FOR_EACH (Port, input, graph->inputs)
        print_tensor(&g, "input", input->node);
    print_region(&g, &graph->nodes);
    print(text, "\n");
    FOR_EACH (Port, output, graph->outputs)
        print(text, "output %s: %s = %s\n", quote_string(g.ctx, output->name),
              describe_tensor(g.ctx, output->type, output->rank, output->shape),
              name_of_tensor(&g.printer, output->node));
}
