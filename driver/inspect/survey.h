// What became of each of a model's nodes: the facts that the dumps of every format show.
#ifndef FUSEC_DRIVER_INSPECT_SURVEY_H
#define FUSEC_DRIVER_INSPECT_SURVEY_H

#include "driver/inspect/ranking.h"
#include "driver/job.h"

typedef struct Item Item;
typedef struct SurveyRow SurveyRow;
typedef LIST(Item *) Items;
typedef LIST(SurveyRow *) SurveyRows;

// A node of the model, or one of its inputs or outputs.
struct Item {
    int index;
    const char *name, *op;
    const char *type; // of its results, with their shapes
    Origin *origin;   // NULL for an input or an output
    bool varies;      // it depends on an input
    Items sources;
    SurveyRows rows; // in order
};

// What one loop nest computes, or else a heading, such as that of the inputs.
typedef struct {
    int index;
    const char *title;
    SurveyRows rows;
    Nodes nodes;                // of the optimised graph
    int first_call, call_count; // among the survey's `calls`
} Group;

// An item within a group. A view is in each kernel that reads it, and a softmax may need several.
struct SurveyRow {
    int index;
    Item *item;
    Group *group;
    SurveyRows sources;
};

typedef struct {
    Job *job;
    Items items;
    LIST(Group *) groups; // in the order in which they run
    SurveyRows rows;
    Map item_of; // by origin, and by the node of an input
    int node_count;
    Block calls;
    Ranking *ranking;
    int64_t operations, bytes; // of all the calls
} Survey;

// Expands the job's model and counts the cost of each origin. With `by_kernel` it then lowers the
// job; without, one group with no title holds every node.
Survey *survey_job(Job *job, bool by_kernel);

void print_dot(Text *text, const Survey *survey); // dot.c
void print_page(Text *text, Job *job);            // page.c

#endif
