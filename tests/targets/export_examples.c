// Usage: export_examples TARGET DIR
//
// Writes each schema example as `fusec compile` would, for tests that build it elsewhere: DIR/eN.c
// and DIR/eN.h, and the bytes of its inputs and expected outputs as DIR/eN.0, DIR/eN.1 and so on.
// Prints a line for each: eN, its name, and whether it "runs" or "fails" with a status.
#include "codegen/c/output.h"
#include "ir/loops/constants.h"
#include "passes/pipeline.h"
#include "tests/unit/support/text_graphs.h"

#include <stdio.h>

typedef struct {
    const Target *target;
    const Family *family; // that it leads, or NULL
    const char *folder;
    Schemas *schemas;
    const char *op;
    int number, exported;
    const Example *example;
} Exporter;

static void write_tensor(Ctx *ctx, PendingFiles *pending, const char *stem, int position,
                         const Array *array) {
    FILE *file = create_file(ctx, pending, format_string(ctx, "%s.%d", stem, position));
    if (array_bytes(array))
        fwrite(array->data, 1, array_bytes(array), file);
}

static void export_example(Ctx *ctx, void *argument) {
    Exporter *exporter = argument;
    const Example *example = exporter->example;
    Graph *graph = expand_model(ctx, exporter->schemas, example->model,
                                options_for(ctx, example->model, example->inputs));
    PassOptions options = {.target = exporter->target, .threads = 1};
    optimise_graph(graph, &options);
    const Program *program = exporter->family ? lower_for_family(graph, &options, exporter->family)
                                              : lower_graph(graph, &options);
    make_constants(graph->ctx, program, NULL);

    PendingFiles pending = {0};
    const char *stem = format_string(ctx, "%s/e%d", exporter->folder, exporter->exported);
    write_c_files(ctx, &pending, program, &(COptions){.path = stem});
    FOR_EACH (Array, input, example->inputs)
        write_tensor(ctx, &pending, stem, input_at, input);
    FOR_EACH (Array, output, example->outputs)
        write_tensor(ctx, &pending, stem, program->inputs.count + output_at, output);
    commit_files(ctx, &pending);
    printf("e%d %s#%d %s\n", exporter->exported++, exporter->op, exporter->number + 1,
           example->error ? "fails" : "runs");
}

static void export_all(Ctx *ctx, void *argument) {
    Exporter *exporter = argument;
    exporter->schemas = create_schemas(ctx);
    Names ops = list_ops(exporter->schemas, NULL);
    FOR_EACH (const char, op, ops) {
        exporter->op = op;
        for (int number = 0; number < count_examples(exporter->schemas, op); number++) {
            exporter->number = number;
            exporter->example = read_example(exporter->schemas, op, number);
            // An example of an error that the compiler finds has no code.
            if (!protect(ctx, export_example, exporter) && !exporter->example->error)
                fail_again(ctx);
        }
    }
}

int main(int argc, char **argv) {
    const char *name = argc == 3 ? argv[1] : "";
    const Family *family = find_family(name);
    Exporter exporter = {family ? nth_member(family, 0) : find_target(name), .family = family};
    if (!exporter.target) {
        fputs("usage: export_examples TARGET DIR\n", stderr);
        return 2;
    }
    exporter.folder = argv[2];
    Ctx *ctx = create_context();
    bool has_run = protect(ctx, export_all, &exporter);
    if (!has_run)
        fprintf(stderr, "%s\n", ctx->message);
    destroy_context(ctx);
    return !has_run;
}
