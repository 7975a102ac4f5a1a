// Lowers one graph for each member of a family. So they agree on all that the passes over the graph
// decide, such as Winograd's tiles and the form of integers, and differ in their schedules alone.
#include "ir/loops/recipe.h"
#include "passes/lower/lowering.h"

#include <assert.h>

static bool has_dot_products(const Graph *graph) {
    Nodes all = all_nodes(graph);
    Exprs roots = {0}, dots = {0};
    FOR_EACH (Node, node, all)
        collect_expressions(graph->ctx, node, &roots);
    collect_in(graph->ctx, &roots, OP_DOT, &dots);
    return dots.count > 0;
}

typedef LIST(const Target *) Targets;

static Targets useful_members(const Graph *graph, const Family *family) {
    bool has_dots = has_dot_products(graph);
    Targets members = {0};
    for (int n = 0; nth_member(family, n); n++) {
        const Target *member = nth_member(family, n), *next = nth_member(family, n + 1);
        if (has_dots || !next || !adds_only_dots(member, next))
            PUSH(graph->ctx, members, member);
    }
    return members;
}

// Only packing makes a new recipe at each lowering. Any other is the graph's own.
static const char *key_of(Ctx *ctx, const Buffer *constant) {
    Recipe *recipe = constant->recipe;
    return recipe->gathering ? digest_text(ctx, recipe_key(recipe))
                             : format_string(ctx, "%p", (void *)recipe);
}

// Gives each constant of `member` the place of the leader's equal one, or else a new place.
static void share_constants(Ctx *ctx, Program *leader, const Program *member) {
    Map by_key = {0};
    FOR_EACH (Buffer, constant, leader->constants)
        map_put_name(ctx, &by_key, key_of(ctx, constant), constant);
    FOR_EACH (Buffer, constant, member->constants) {
        const Buffer *equal = map_get_name(&by_key, key_of(ctx, constant));
        if (equal)
            constant->offset = equal->offset;
        else
            add_to_weights(ctx, leader, constant);
    }
}

Program *lower_for_family(Graph *graph, const PassOptions *given, const Family *family) {
    Targets members = useful_members(graph, family);
    PassOptions options = *given;
    options.leader = members.count > 1 ? members.items[0] : NULL;
    Program *leader = NULL, **link = &leader;
    FOR_EACH (const Target, target, members) {
        options.target = target;
        Program *member = *link = lower_graph(graph, &options);
        member->family = family;
        link = &member->fallback;
    }
    assert(leader);
    for (const Program *member = leader->fallback; member; member = member->fallback) {
        assert(member->messages.count == leader->messages.count); // the graph's checks
        share_constants(graph->ctx, leader, member);
        if (member->workspace_bytes > leader->workspace_bytes)
            leader->workspace_bytes = member->workspace_bytes;
    }
    return leader;
}
