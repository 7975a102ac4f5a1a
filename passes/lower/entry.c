// Lowers a graph to a program: its arguments, and an entry function that steers the kernels.
#include "ir/base/text.h"
#include "ir/check.h"
#include "ir/graph/state.h"
#include "ir/loops/recipe.h"
#include "passes/lower/lowering.h"
#include "passes/memory/reserve.h"
#include "passes/memory/workspace.h"
#include "passes/pipeline.h"
#include "passes/schedule/packed_tables.h"

// Two nests that pack the same weights alike share the copy.
static Buffer *first_with_recipe(Lowering *lowering, Buffer *packed) {
    const char *key = digest_text(lowering->ctx, recipe_key(packed->recipe));
    Buffer *first = map_get_name(&lowering->packed, key);
    if (!first)
        map_put_name(lowering->ctx, &lowering->packed, key, first = packed);
    return first;
}

void add_to_weights(Ctx *ctx, Program *program, Buffer *constant) {
    constant->index = program->constants.count;
    constant->offset = aligned_size(program->weight_bytes);
    program->weight_bytes = constant->offset + constant->count * type_size(constant->type);
    PUSH(ctx, program->constants, constant);
}

Buffer *list_buffer(Lowering *lowering, Buffer *buffer) {
    Ctx *ctx = lowering->ctx;
    Program *program = lowering->program;
    if (buffer->recipe && buffer->recipe->gathering)
        buffer = first_with_recipe(lowering, buffer);
    if (map_get(&lowering->listed, buffer))
        return buffer;
    map_put(ctx, &lowering->listed, buffer, buffer);
    if (buffer->alias_of)
        list_buffer(lowering, buffer->alias_of);
    if (buffer->kind == BUFFER_WORKSPACE) {
        buffer->is_reserved = lowering->can_reserve && (!buffer->size || buffer->size->needs_data);
        buffer->index = program->temporaries.count;
        PUSH(ctx, program->temporaries, buffer);
    } else if (buffer->kind == BUFFER_CONSTANT) {
        add_to_weights(ctx, program, buffer);
    }
    return buffer;
}

static Argument *new_argument(Lowering *lowering, const Port *port, BufferKind kind, int index) {
    Ctx *ctx = lowering->ctx;
    Exprs shape = {port->node->shape, port->node->rank, port->node->rank};
    Buffer *buffer = new_dense_buffer(ctx, kind, port->node->type, &shape, port->name);
    buffer->tensor = port->node;
    buffer->index = index;
    buffer->is_open_ended = port->node->is_open_ended;
    if (lowering->can_reserve && buffer->size->needs_data) { // the caller cannot know its size
        buffer->kind = BUFFER_WORKSPACE;
        list_buffer(lowering, buffer);
    }
    map_put(ctx, &lowering->storage.buffers, port->node, buffer);
    Argument argument = {port->name, port->type, port->rank, port->shape, buffer, port->sequence};
    return COPY_ARRAY(ctx, Argument, &argument, 1);
}

// Everything else takes a dimension's range for granted, so this check goes through a variable.
static void check_given_dim(Lowering *lowering, Expr *dim) {
    Ctx *ctx = lowering->ctx;
    Expr *given = new_variable(ctx, "given", TYPE_I64, 1);
    add_statement(ctx, lowering->entry, STMT_ASSIGN, given, dim);
    add_check(ctx, lowering->entry,
              binary(ctx, OP_AND, less_or_equal(ctx, integer(ctx, dim->range.lo), given),
                     less_or_equal(ctx, given, integer(ctx, dim->range.hi))),
              format_string(ctx, "the dimension %s is outside its bounds, %lld..%lld",
                            dim->var->name, (long long)dim->range.lo, (long long)dim->range.hi));
}

static void declare_arguments(Lowering *lowering, const Graph *graph) {
    Ctx *ctx = lowering->ctx;
    Program *program = lowering->program;
    Exprs extents = {0}, symbols = {0};
    program->takes_seed = graph->seed != NULL;
    FOR_EACH (Port, port, graph->inputs)
        if (!is_state_port(graph, port))
            PUSH(ctx, program->inputs,
                 new_argument(lowering, port, BUFFER_INPUT, program->inputs.count));
    FOR_EACH (Port, port, graph->outputs) {
        if (is_state_port(graph, port)) // those come last
            break;
        PUSH(ctx, program->outputs, new_argument(lowering, port, BUFFER_OUTPUT, port_at));
        for (int axis = 0; axis < port->rank; axis++)
            PUSH(ctx, extents, port->shape[axis]);
        PUSH(ctx, extents, program->outputs.items[port_at]->buffer->size); // as for strings
    }
    FOR_EACH (Expr, dim, graph->dims) {
        PUSH(ctx, program->dims, dim);
        check_given_dim(lowering, dim);
    }
    program->given_dims = program->dims.count;
    collect_in(ctx, &extents, OP_VAR, &symbols);
    FOR_EACH (Expr, symbol, symbols)
        if (position_in(program->dims.items, program->dims.count, symbol) < 0)
            PUSH(ctx, program->dims, symbol);
}

static Expr *entry_value(Lowering *lowering, Expr *expr) {
    Exprs reads = {0};
    expr = flatten(&lowering->storage, expr);
    collect(lowering->ctx, expr, OP_READ, &reads);
    FOR_EACH (Expr, read, reads)
        list_buffer(lowering, read->buffer);
    return expr;
}

static void set_symbol(Lowering *lowering, Expr *symbol, Expr *value) {
    Program *program = lowering->program;
    if (position_in(program->dims.items, program->dims.count, symbol) < 0)
        PUSH(lowering->ctx, program->private_symbols, symbol);
    add_statement(lowering->ctx, lowering->entry, STMT_ASSIGN, symbol, value);
}

// They come first, since the places in the workspace depend on them.
static void set_derived_sizes(Lowering *lowering, const Graph *graph) {
    Nodes all = all_nodes(graph);
    FOR_EACH (Node, node, all) {
        if (node->kind != NODE_DIM || !node->symbol->var->is_given)
            continue;
        PUSH(lowering->ctx, lowering->program->derived_sizes, node->symbol);
        set_symbol(lowering, node->symbol, node->symbol->var->definition);
    }
}

static void lower_region(Lowering *lowering, const Nodes *region, Block *block);

static void lower_loop(Lowering *lowering, const Node *node) {
    Ctx *ctx = lowering->ctx;
    Block *outside = lowering->entry;
    Expr *count = new_variable(ctx, "count", TYPE_I64, 1);
    Expr *condition = substitute(ctx, entry_value(lowering, node->body), &node->symbol, &count, 1);
    condition = binary(ctx, OP_AND, less(ctx, count, node->symbol->var->extent), condition);
    add_statement(ctx, outside, STMT_ASSIGN, count, integer(ctx, 0));
    Block *body = lowering->entry = &add_statement(ctx, outside, STMT_WHILE, NULL, condition)->body;
    set_symbol(lowering, node->symbol, count);
    lower_region(lowering, &node->regions[0], body);
    add_statement(ctx, body, STMT_ASSIGN, count, offset_by(ctx, count, 1));
    lowering->entry = outside;
}

static void lower_computation(Lowering *lowering, Node *node) {
    Ctx *ctx = lowering->ctx;
    KernelPlans plans = plan_computation(&lowering->storage, node, lowering->may_reuse);
    if (plans.count && node->home && node->home->grows) {
        Expr *count = product(ctx, node->shape, node->rank);
        if (node->home_start)
            count = add(ctx, node->home_start, count);
        if (node->home->rank > node->rank) // it writes one step of a stack
            count = multiply(ctx, count, offset_by(ctx, node->home_index[0], 1));
        Buffer *buffer = list_buffer(lowering, buffer_of(&lowering->storage, node->home));
        add_reserve(ctx, lowering->entry, buffer, count, plans.items[0]->label);
    }
    FOR_EACH (KernelPlan, plan, plans)
        lower_kernel(lowering, plan);
}

static void lower_node(Lowering *lowering, Node *node) {
    Ctx *ctx = lowering->ctx;
    if (node->kind == NODE_COMPUTE) {
        lower_computation(lowering, node);
    } else if (node->kind == NODE_KERNEL) {
        lower_kernel(lowering, plan_statements(&lowering->storage, node));
    } else if (node->kind == NODE_LOOP) {
        lower_loop(lowering, node);
    } else if (node->kind == NODE_DIM && !node->symbol->var->is_given) {
        set_symbol(lowering, node->symbol, entry_value(lowering, node->body));
    } else if (node->kind == NODE_CHECK) {
        add_check(ctx, lowering->entry, entry_value(lowering, node->body), node->message)
            ->question = node->question;
    } else if (node->kind == NODE_IF) {
        Stmt *branch =
            add_statement(ctx, lowering->entry, STMT_IF, NULL, entry_value(lowering, node->body));
        lower_region(lowering, &node->regions[0], &branch->body);
        lower_region(lowering, &node->regions[1], &branch->otherwise);
    }
}

static void note_calls(const Lowering *lowering, Node *node, int earlier) {
    node->first_call = earlier + 1;
    node->call_count = lowering->program->call_count - earlier;
}

// A group runs where its last member stands.
static void lower_region(Lowering *lowering, const Nodes *region, Block *block) {
    Block *outside = lowering->entry;
    lowering->entry = block;
    Nodes group = {0};
    for (int i = 0; i <= region->count; i++) {
        Node *node = i < region->count ? region->items[i] : NULL;
        if (node && (node->kind == NODE_CONST || node->kind == NODE_INPUT))
            continue;
        if (group.count && (!node || node->group != group.items[0]->group)) {
            int earlier = lowering->program->call_count;
            lower_kernel(lowering, plan_group(&lowering->storage, &group));
            FOR_EACH (Node, member, group)
                note_calls(lowering, member, earlier);
            group = (Nodes){0};
        }
        if (node && node->group) {
            PUSH(lowering->ctx, group, node);
        } else if (node) {
            int earlier = lowering->program->call_count;
            lower_node(lowering, node);
            note_calls(lowering, node, earlier);
        }
    }
    lowering->entry = outside;
}

Program *lower_graph(Graph *graph, const PassOptions *options) {
    Ctx *ctx = graph->ctx;
    Program *program = NEW(ctx, Program);
    *program =
        (Program){.name = graph->name, .target = options->target, .threads = options->threads};
    Storage storage = {ctx, options->target, options->threads, .part = integer(ctx, 0),
                       .leader = options->leader};
    if (options->threads > 1)
        storage.part = new_symbol(ctx, "part", (Range){0, options->threads - 1});
    Lowering *lowering = &(Lowering){ctx,
                                     program,
                                     storage,
                                     .entry = &program->entry,
                                     .may_reuse = !options->unoptimised,
                                     .can_reserve = graph->can_reserve,
                                     .listener = options->listener};
    declare_arguments(lowering, graph);
    declare_states(lowering, graph);
    program->guards = graph->guards;
    set_derived_sizes(lowering, graph);
    find_packed_tables(&lowering->storage, graph);
    lower_region(lowering, &graph->nodes, &program->entry);
    program->entry = reserve_before_use(ctx, &program->entry);
    program->entry = name_shared_values(ctx, &program->entry);
    number_checks(lowering, &program->entry, &(bool){false});
    MemoryOptions memory = {
        &lowering->reuses, options->most_workspace, .has_bounds = !graph->call_values.count,
        .may_overlap = lowering->may_reuse && options->target && options->target->saves_memory};
    plan_workspace(ctx, program, &memory);
    check_program(ctx, program, "lowering");
    return program;
}
