// Prints a core graph as `.fuse` text: the `core` stage. Each node is one statement of the
// language.
#include "frontend/expand/expansion.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST_INLINE = 24 }; // keeps an expression within MAX_NESTING

typedef struct {
    Ctx *ctx;
    Text *text;
    ConstantPrinter constants;
    const char *prefix; // of every name that is made up here
    Map names;          // of variables, and of the tensors that have been printed
    Map shared;         // of the subexpressions of the statement in hand
    Map live;
    int name_count;
    const Origin *origin;
    const Expr *stored; // the element that the statement in hand writes
} CorePrinter;

static const char *new_name(CorePrinter *printer, Map *map, const void *subject, char letter) {
    char *name =
        format_string(printer->ctx, "%s%c%d", printer->prefix, letter, printer->name_count++);
    map_put(printer->ctx, map, subject, name);
    return name;
}

static const char *formula(CorePrinter *printer, const Expr *expr, bool is_operand);

static const char *formulas(CorePrinter *printer, Expr *const *exprs, int count) {
    Text text = {.ctx = printer->ctx};
    for (int i = 0; i < count; i++)
        print(&text, "%s%s", i ? ", " : "", formula(printer, exprs[i], false));
    return text_string(&text);
}

static const char *typed_literal(CorePrinter *printer, const Expr *expr) {
    Text text = {.ctx = printer->ctx};
    print_number(&text, expr->type, expr->value);
    return text_string(&text);
}

// A constant needs no type beside an operand that has one.
static const char *operand_text(CorePrinter *printer, const Expr *expr, int which) {
    const Expr *own = expr->operands[which];
    if (is_constant(own) && !is_constant(expr->operands[1 - which]))
        return typed_literal(printer, own);
    return formula(printer, own, true);
}

static bool is_float_choice(const Expr *expr) {
    return (expr->op == OP_MIN || expr->op == OP_MAX) && is_float_type(expr->type);
}

static const char *infix_formula(CorePrinter *printer, const Expr *expr) {
    static const char *const symbols[OP_COUNT] = {
        [OP_ADD] = "+",  [OP_SUB] = "-", [OP_MUL] = "*", [OP_DIV] = "/", [OP_FLOORDIV] = "//",
        [OP_MOD] = "%",  [OP_AND] = "&", [OP_OR] = "|",  [OP_XOR] = "^", [OP_SHL] = "<<",
        [OP_SHR] = ">>", [OP_EQ] = "==", [OP_NE] = "!=", [OP_LT] = "<",  [OP_LE] = "<="};
    Ctx *ctx = printer->ctx;
    if (expr->op == OP_NEG || expr->op == OP_NOT)
        return format_string(ctx, "%c%s", expr->op == OP_NEG ? '-' : '~',
                             formula(printer, expr->operands[0], true));
    if (!symbols[expr->op] && !is_float_choice(expr))
        return NULL;
    const char *a = operand_text(printer, expr, 0), *b = operand_text(printer, expr, 1);
    if (is_float_choice(expr)) // the builtins treat NaN otherwise
        return format_string(ctx, "%s if %s %c %s else %s", a, a, expr->op == OP_MIN ? '<' : '>', b,
                             b);
    if (expr->op == OP_DIV && expr->type == TYPE_I64) // untyped integers would give a float
        a = format_string(ctx, "i64(%s)", a);
    return format_string(ctx, "%s %s %s", a, symbols[expr->op], b);
}

// No index is in range of an empty axis, so a subscript would add a check that can fail.
static bool may_read_nothing(CorePrinter *printer, const Expr *load) {
    for (int axis = 0; axis < load->count && load != printer->stored; axis++) {
        Expr *size = load->node->shape[axis];
        if (size->range.lo <= 0 && !is_true(is_within(printer->ctx, load->operands[axis], size)))
            return true;
    }
    return false;
}

static const char *call_formula(CorePrinter *printer, const Expr *expr) {
    static const char *const functions[OP_COUNT] = {[OP_REM] = "rem",
                                                    [OP_MIN] = "min",
                                                    [OP_MAX] = "max",
                                                    [OP_ABS] = "abs",
                                                    [OP_SELECT] = "where",
                                                    [OP_FMA] = "fma",
                                                    [OP_SQRT] = "sqrt",
                                                    [OP_FLOOR] = "floor",
                                                    [OP_CEIL] = "ceil",
                                                    [OP_TRUNC] = "trunc",
                                                    [OP_ROUND] = "round",
                                                    [OP_HIGH_PRODUCT] = "high_product",
                                                    [OP_FROM_HALF] = "from_half",
                                                    [OP_TO_HALF] = "to_half"};
    Ctx *ctx = printer->ctx;
    const char *operands = formulas(printer, expr->operands, expr->count);
    if (expr->op == OP_LOAD)
        return format_string(ctx, may_read_nothing(printer, expr) ? "%s.at(%s)" : "%s[%s]",
                             (char *)map_get(&printer->names, expr->node), operands);
    if (expr->op == OP_BITCAST)
        return format_string(ctx, "bitcast(%s, %s)", operands, type_name(expr->type));
    if (expr->op == OP_LIBM)
        return format_string(ctx, "libm(\"%s\", %s)", expr->function->name, operands);
    return format_string(
        ctx, "%s(%s)", expr->op == OP_CAST ? type_name(expr->type) : functions[expr->op], operands);
}

static const char *formula(CorePrinter *printer, const Expr *expr, bool is_operand) {
    const char *name = map_get(expr->op == OP_VAR ? &printer->names : &printer->shared, expr);
    if (name)
        return name;
    if (is_constant(expr) && (expr->type == TYPE_I64 || expr->type == TYPE_BOOL))
        return typed_literal(printer, expr);
    if (is_constant(expr))
        return format_string(printer->ctx, "%s(%s)", type_name(expr->type),
                             typed_literal(printer, expr));
    const char *infix = infix_formula(printer, expr);
    if (!infix)
        return call_formula(printer, expr);
    return is_operand ? format_string(printer->ctx, "(%s)", infix) : infix;
}

// The subexpressions of `root` that need a line of their own, operands first.
static Exprs find_shared(CorePrinter *printer, Expr *root) {
    Ctx *ctx = printer->ctx;
    Exprs all = {0}, shared = {0};
    Map once = {0}, twice = {0};
    collect(ctx, root, OP_COUNT, &all);
    FOR_EACH (Expr, expr, all)
        for (int i = 0; i < expr->count; i++) {
            Expr *used = expr->operands[i];
            bool is_again = map_get(&once, used) || is_float_choice(expr) ||
                            used->depth / DEEPEST_INLINE < expr->depth / DEEPEST_INLINE;
            map_put(ctx, is_again ? &twice : &once, used, used);
        }
    FOR_EACH (Expr, expr, all)
        if (expr->count && map_get(&twice, expr))
            PUSH(ctx, shared, expr);
    return shared;
}

// Prints the lines that `root` needs before it, and returns its own text.
static const char *prepare(CorePrinter *printer, Expr *root) {
    Exprs shared = find_shared(printer, root);
    FOR_EACH (Expr, expr, shared) {
        const char *text = formula(printer, expr, false);
        print(printer->text, "%s = %s\n", new_name(printer, &printer->shared, expr, 'v'), text);
    }
    const char *text = formula(printer, root, false);
    printer->shared = (Map){0};
    return text;
}

static const char *prepare_all(CorePrinter *printer, Expr *const *roots, int count) {
    Text text = {.ctx = printer->ctx};
    for (int i = 0; i < count; i++)
        print(&text, "%s%s", i ? ", " : "", prepare(printer, roots[i]));
    return text_string(&text);
}

static void print_statements(CorePrinter *printer, const Block *block);

static void print_statement(CorePrinter *printer, const Stmt *stmt) {
    Text *text = printer->text;
    Expr *target = stmt->target;
    const char *value =
        prepare(printer, stmt->kind == STMT_FOR ? target->var->extent : stmt->value);
    if (stmt->kind == STMT_ASSIGN && !map_get(&printer->names, target)) {
        print(text, "%s%s = %s\n", target->var->is_mutable ? "var " : "",
              new_name(printer, &printer->names, target, 'v'), value);
    } else if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_STORE) {
        printer->stored = target;
        print(text, "%s = %s\n", prepare(printer, target), value);
        printer->stored = NULL;
    } else if (stmt->kind == STMT_CHECK) {
        print(text, "check %s, %s\n", value, quote_string(printer->ctx, stmt->message));
    } else {
        if (stmt->kind == STMT_FOR)
            print(text, "%s %s in %s:\n", stmt->is_independent ? "kernel" : "for",
                  new_name(printer, &printer->names, target, 'k'), value);
        else // the frontend keeps the condition of a `while` in a variable
            print(text, "%s %s:\n", stmt->kind == STMT_IF ? "if" : "while", value);
        print_statements(printer, &stmt->body);
    }
    if (stmt->otherwise.count) {
        print(text, "else:\n");
        print_statements(printer, &stmt->otherwise);
    }
}

static void print_statements(CorePrinter *printer, const Block *block) {
    printer->text->indent++;
    FOR_EACH (Stmt, stmt, *block)
        print_statement(printer, stmt);
    print(printer->text, "%s", block->count ? "" : "pass\n");
    printer->text->indent--;
}

// "i0 in 2, i1 in n", for the slots from `first`.
static const char *binders(CorePrinter *printer, Expr *const *indices, int first, int count) {
    Text text = {.ctx = printer->ctx};
    for (int i = 0; i < count; i++) {
        char *name = format_string(printer->ctx, "%si%d", printer->prefix, first + i);
        const char *extent =
            is_constant(indices[i]) ? "1" : prepare(printer, indices[i]->var->extent);
        if (!is_constant(indices[i]))
            map_put(printer->ctx, &printer->names, indices[i], name);
        print(&text, "%s%s in %s", i ? ", " : "", name, extent);
    }
    return text_string(&text);
}

static const char *index_names(CorePrinter *printer, int count) {
    Text text = {.ctx = printer->ctx};
    for (int i = 0; i < count; i++)
        print(&text, "%s%si%d", i ? ", " : "", printer->prefix, i);
    return text_string(&text);
}

static void print_computation(CorePrinter *printer, const Node *node) {
    static const char *const reductions[] = {"", "sum", "product", "max", "min"};
    Ctx *ctx = printer->ctx;
    Text *text = printer->text;
    const char *axes = binders(printer, node->axes, 0, node->rank);
    const char *inner = binders(printer, node->inner.items, node->rank, node->inner.count);
    const char *name = new_name(printer, &printer->names, node, 't'), *body;
    if (find_shared(printer, node->body).count) {
        body = format_string(ctx, "%s_at(%s)", name,
                             index_names(printer, node->rank + node->inner.count));
        print(text, "def %s:\n", body);
        text->indent++;
        print(text, "return %s\n", prepare(printer, node->body));
        text->indent--;
    } else {
        body = formula(printer, node->body, false);
    }
    if (node->reduction)
        body = format_string(ctx, "%s(%s: %s)", reductions[node->reduction], inner, body);
    print(text, "%s[%s] = %s\n", name, axes, body);
    if (node->home)
        print(text, "%s_ = write(%s, [%s], %s)\n", name,
              (char *)map_get(&printer->names, node->home),
              node->home_start
                  ? prepare_all(printer, &node->home_start, 1)
                  : prepare_all(printer, node->home_index, node->home->rank - node->rank),
              name);
    else if (node->is_pinned) // a loop's next state, held until all of them are known
        print(text, "%s = buffer(%s, %s.shape, %s)\n", name, type_name(node->type), name, name);
}

static void print_buffer(CorePrinter *printer, const Node *node) {
    const char *shape = prepare_all(printer, node->shape, node->rank);
    print(printer->text, "%s = buffer(%s, [%s])\n", new_name(printer, &printer->names, node, 't'),
          type_name(node->type), shape);
}

static bool has_named_shape(CorePrinter *printer, const Node *node) {
    Exprs symbols = {0};
    for (int axis = 0; axis < node->rank; axis++)
        collect(printer->ctx, node->shape[axis], OP_VAR, &symbols);
    FOR_EACH (Expr, symbol, symbols)
        if (!map_get(&printer->names, symbol))
            return false;
    return true;
}

static void print_region(CorePrinter *printer, const Nodes *region);

// Names end with their block, so the buffers that may carry results out are made before it.
static void print_control(CorePrinter *printer, const Node *control) {
    Nodes inside = {0};
    flatten_region(printer->ctx, &control->regions[0], &inside);
    flatten_region(printer->ctx, &control->regions[1], &inside);
    FOR_EACH (Node, node, inside)
        if (node->kind == NODE_BUFFER && !map_get(&printer->names, node) &&
            has_named_shape(printer, node))
            print_buffer(printer, node);
    const char *condition = prepare(printer, control->body);
    if (control->kind == NODE_IF) {
        print(printer->text, "if %s:\n", condition);
        print_region(printer, &control->regions[0]);
        print(printer->text, "else:\n");
        print_region(printer, &control->regions[1]);
        return;
    }
    const char *trips = prepare(printer, control->symbol->var->extent);
    print(printer->text, "loop %s in %s while %s:\n",
          new_name(printer, &printer->names, control->symbol, 's'), trips, condition);
    print_region(printer, &control->regions[0]);
}

static void print_const(CorePrinter *printer, const Node *node) {
    int64_t shape[MAX_RANK];
    for (int axis = 0; axis < node->rank; axis++)
        shape[axis] = node->shape[axis]->value.i;
    print(printer->text, "%s = ", new_name(printer, &printer->names, node, 't'));
    print_constant(&printer->constants, &(Array){node->type, node->rank, shape, node->data});
    print(printer->text, "%s%s\n", node->name ? "  # " : "",
          node->name ? name_as_text(printer->ctx, node->name) : "");
}

static void print_node(CorePrinter *printer, const Node *node) {
    Text *text = printer->text;
    if (node->kind == NODE_CONST) {
        print_const(printer, node);
    } else if (node->kind == NODE_COMPUTE) {
        print_computation(printer, node);
    } else if (node->kind == NODE_BUFFER) {
        print_buffer(printer, node);
    } else if (node->kind == NODE_KERNEL) {
        print(text, "kernel:\n");
        print_statements(printer, &node->statements);
    } else if (node->kind == NODE_CHECK) {
        print(text, "check %s, %s\n", prepare(printer, node->body),
              quote_string(printer->ctx, node->message));
    } else if (node->kind == NODE_DIM) {
        const char *value = prepare(printer, node->body);
        print(text, "%s = dim(%s, %" PRId64 ", %" PRId64 ", %s)\n",
              new_name(printer, &printer->names, node->symbol, 's'), value, node->symbol->range.lo,
              node->symbol->range.hi, quote_string(printer->ctx, node->symbol->var->name));
    } else {
        print_control(printer, node);
    }
}

static void print_nodes(CorePrinter *printer, const Nodes *region) {
    FOR_EACH (Node, node, *region) {
        if (!map_get(&printer->live, node) || map_get(&printer->names, node))
            continue;
        const Origin *origin = node->origins.count ? node->origins.items[0] : NULL;
        mark_text(printer->text, origin);
        if (origin && origin != printer->origin)
            print(printer->text, "# %s %s\n", name_as_text(printer->ctx, origin->name),
                  quote_string(printer->ctx, origin->op));
        printer->origin = origin;
        print_node(printer, node);
    }
}

static void print_region(CorePrinter *printer, const Nodes *region) {
    size_t length = printer->text->length;
    printer->text->indent++;
    print_nodes(printer, region);
    print(printer->text, "%s", printer->text->length == length ? "pass\n" : "");
    printer->text->indent--;
}

// Leaves out the computations and constants that nothing reads, such as folded shapes. An output
// is a copy of the tensor that is printed.
static void find_live(CorePrinter *printer, const Graph *graph) {
    Nodes all = {0};
    Map outputs = {0};
    FOR_EACH (Port, port, graph->outputs)
        map_put(printer->ctx, &outputs, port->node, port);
    flatten_region(printer->ctx, &graph->nodes, &all);
    for (int i = all.count - 1; i >= 0; i--) {
        Node *node = all.items[i];
        bool is_passive =
            node->kind == NODE_CONST || (node->kind == NODE_COMPUTE && !node->is_pinned);
        if (is_passive && !map_get(&printer->live, node) && !map_get(&outputs, node))
            continue;
        Nodes sources = {0};
        collect_sources(printer->ctx, node, &sources);
        FOR_EACH (Node, source, sources)
            map_put(printer->ctx, &printer->live, source, source);
        if (!map_get(&outputs, node) || node->kind == NODE_CONST || node->body->op != OP_LOAD)
            map_put(printer->ctx, &printer->live, node, node);
    }
}

static void print_input(CorePrinter *printer, const Port *port) {
    const char *name = name_as_text(printer->ctx, port->name);
    const Node *node = port->node;
    if (is_machine_type(port->type)) {
        map_put(printer->ctx, &printer->names, node, (void *)name);
        return;
    }
    const char *own = new_name(printer, &printer->names, node, 't');
    if (port->type == TYPE_STRING) {
        print(printer->text, "%s = input_block(%s)\n", own, quote_string(printer->ctx, port->name));
        return;
    }
    if (!is_complex_type(port->type)) {
        print(printer->text, "%s = bitcast(%s, %s)\n", own, name, type_name(node->type));
        return;
    }
    const char *prefix = printer->prefix,
               *element = format_string(printer->ctx, "%s[%si0]", name, prefix);
    print(printer->text, "%s[%si0 in %s.shape, %si1 in 2] = where(%si1, %s.imag, %s.real)\n", own,
          prefix, name, prefix, prefix, element, element);
}

static void print_outputs(CorePrinter *printer, const Ports *outputs) {
    Ctx *ctx = printer->ctx;
    FOR_EACH (Port, port, *outputs) {
        const char *name = name_as_text(ctx, port->name),
                   *source = map_get(&printer->names, port->node);
        source = source ? source : map_get(&printer->names, port->node->body->node);
        if (is_complex_type(port->type))
            print(printer->text, "%s[i in %s.shape[:-1]] = complex(%s[i, 0], %s[i, 1])\n", name,
                  source, source, source);
        else if (port->type == TYPE_STRING)
            print(printer->text, "%s = unpack_strings(%s, [%s])\n", name, source,
                  formulas(printer, port->shape, port->rank));
        else if (!is_machine_type(port->type))
            print(printer->text, "%s = bitcast(%s, %s)\n", name, source, type_name(port->type));
        else
            print(printer->text, "%s = %s\n", name, source);
    }
}

// Underscores enough that no name of the model's is a letter and a number after them.
static void avoid_name(CorePrinter *printer, const char *name) {
    size_t length = strspn(name, "_");
    if (name[length] && strchr("ikstv", name[length]) && strspn(name + length + 1, "0123456789") &&
        length >= strlen(printer->prefix))
        printer->prefix = format_string(printer->ctx, "%.*s_", (int)length, name);
}

static void print_graph_line(CorePrinter *printer, const Graph *graph) {
    Ctx *ctx = printer->ctx;
    Text *text = printer->text;
    FOR_EACH (Expr, symbol, graph->dims) {
        avoid_name(printer, symbol->var->name);
        map_put(ctx, &printer->names, symbol, (void *)name_as_text(ctx, symbol->var->name));
    }
    print(text, "graph %s(", name_as_text(ctx, graph->name ? graph->name : "model"));
    FOR_EACH (Port, port, graph->inputs) {
        avoid_name(printer, port->name);
        print(text, "%s%s[%s] %s", port_at ? ", " : "", type_name(port->type),
              formulas(printer, port->shape, port->rank), name_as_text(ctx, port->name));
    }
    print(text, ") -> (");
    FOR_EACH (Port, port, graph->outputs) {
        avoid_name(printer, port->name);
        print(text, "%s%s", port_at ? ", " : "", name_as_text(ctx, port->name));
    }
    print(text, "):\n");
}

void print_core_text(Text *text, const Graph *graph, const ConstantFile *file) {
    Text body = {.ctx = text->ctx};
    CorePrinter printer = {
        .ctx = text->ctx, .text = &body, .constants = {.text = &body, .file = file}, .prefix = ""};
    find_live(&printer, graph);
    print_graph_line(&printer, graph);
    body.indent++;
    print(&body, "%s", graph->outputs.count ? "" : "pass\n");
    FOR_EACH (Port, port, graph->inputs)
        if (port->node->kind == NODE_INPUT)
            print_input(&printer, port);
    print_nodes(&printer, &graph->nodes);
    mark_text(&body, NULL);
    print_outputs(&printer, &graph->outputs);
    print_script(text, &printer.constants);
}
