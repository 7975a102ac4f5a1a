// The model's graph for Graphviz, with a cluster for each kernel.
#include "driver/inspect/survey.h"

// A line of a quoted label, in which Graphviz gives a meaning to backslashes and to entities.
static void print_line(Text *text, const char *line) {
    for (const char *c = line; *c; c++) {
        if (*c == '"' || *c == '\\')
            print(text, "\\%c", *c);
        else if (*c == '&')
            print(text, "&amp;");
        else
            print_bytes(text, (unsigned char)*c < ' ' ? " " : c, 1);
    }
    print(text, "\\n");
}

static void print_row(Text *text, const SurveyRow *row) {
    print(text, "n%d [%slabel=\"", row->index, row->item->origin ? "" : "shape=ellipse, ");
    print_line(text, row->item->op);
    print_line(text, row->item->name);
    print_line(text, row->item->type);
    print(text, "\"];\n");
}

static void print_cluster(Text *text, const Group *group) {
    print(text, "subgraph cluster_%d {\n", group->index);
    text->indent++;
    print(text, "label=\"");
    print_line(text, group->title);
    FOR_EACH (Node, node, group->nodes)
        if (node->why_stored)
            print_line(text, format_string(text->ctx, "stored because %s", node->why_stored));
    print(text, "\";\n");
    FOR_EACH (SurveyRow, row, group->rows)
        print_row(text, row);
    text->indent--;
    print(text, "}\n");
}

// Nodes that are in no kernel are left out, unless nothing is grouped.
void print_dot(Text *text, const Survey *survey) {
    print(text, "digraph model {\n");
    text->indent++;
    print(text,
          "graph [fontname=Helvetica, fontsize=10, style=\"rounded,filled\", "
          "color=\"#b8c4d9\", fillcolor=\"#eef3fb\"];\n"
          "node [fontname=Helvetica, fontsize=10, shape=box, style=filled, fillcolor=white];\n");
    FOR_EACH (Group, group, survey->groups) {
        if (group->nodes.count)
            print_cluster(text, group);
        FOR_EACH (SurveyRow, row, group->rows) {
            if (!group->nodes.count && (!group->title || !row->item->origin))
                print_row(text, row);
            FOR_EACH (SurveyRow, source, row->sources)
                print(text, "n%d -> n%d;\n", source->index, row->index);
        }
    }
    text->indent--;
    print(text, "}\n");
}
