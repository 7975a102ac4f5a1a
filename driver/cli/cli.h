// The command line: what its commands share.
#ifndef FUSEC_DRIVER_CLI_CLI_H
#define FUSEC_DRIVER_CLI_CLI_H

#include "driver/inspect/ranking.h"
#include "driver/library/library.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct {
    const char *name, *value; // "on" for a flag that takes no value
    bool is_option;           // of the library
} Flag;

typedef struct {
    Names operands;
    LIST(Flag *) flags; // in order
} CommandLine;

// The commands. Each fails, or returns the exit status.
int compile_command(Ctx *ctx, CommandLine *arguments);
int run_command(Ctx *ctx, CommandLine *arguments);
int verify_command(Ctx *ctx, CommandLine *arguments);
int bench_command(Ctx *ctx, CommandLine *arguments);
int dump_command(Ctx *ctx, CommandLine *arguments);
int ops_command(Ctx *ctx, CommandLine *arguments);

// arguments.c. A value that is wrong fails as wrong usage.
const char *flag_value(const CommandLine *arguments, const char *name, const char *otherwise);
int flag_choice(Ctx *ctx, CommandLine *arguments, const char *name, const char *words,
                int otherwise);
double flag_number(Ctx *ctx, CommandLine *arguments, const char *name, double otherwise);
const char *required_output(Ctx *ctx, CommandLine *arguments, const char *form);

// A PyTorch program is kept as it was exported, for a command that opens it again.
typedef struct {
    const char *path;
    Bytes onnx, weights;
} ModelFile;

// A handle with the options set, which lasts as long as `ctx`. The others also load the model.
fusec_model *create_model(Ctx *ctx, CommandLine *arguments);
fusec_model *open_model(Ctx *ctx, CommandLine *arguments, const char *path);
fusec_model *open_model_again(Ctx *ctx, CommandLine *arguments, ModelFile *file);
void require_ok(Ctx *ctx, const fusec_model *model, fusec_status status);

// If the model has a state, the handle keeps it from now on, and takes no more options.
void stream_if_stateful(Ctx *ctx, fusec_model *model);

// Verifying and timing are of the compiler, so they use the disk cache only when asked to.
void avoid_cache(Ctx *ctx, fusec_model *model, const CommandLine *arguments);

// On a terminal, a line that says what long work is doing. NULL clears it.
void show_progress(const char *stage);
double seconds_now(void);

// torch_program.c: for a .pt2 file, gives the handle its ONNX in place of what is on the disk.
void export_if_program(Ctx *ctx, fusec_model *model, ModelFile *file);

// tensors.c
typedef LIST(fusec_tensor) Tensors;

typedef struct {
    const char *name;
    Array *array;
} Result;

typedef LIST(Result *) Results;

uint64_t next_random(uint64_t *state); // 32 bits
void add_tensor(Ctx *ctx, Tensors *tensors, const char *name, const Array *array);
void add_random_inputs(Ctx *ctx, fusec_model *model, Tensors *tensors); // for any that is missing
fusec_buffer *prepare_outputs(Ctx *ctx, fusec_model *model, const Tensors *inputs); // compiles
Results run_once(Ctx *ctx, fusec_model *model, const Tensors *inputs);

// The model's nth output as its file declares it, and the tensors that make it up.
ModelInput declared_output(const fusec_model *model, int index);
Arrays arrays_of_output(Ctx *ctx, const Results *results, const char *name);

// input_files.c
void add_input_file(Ctx *ctx, Tensors *tensors, const fusec_port *port, const char *path);
Tensors read_inputs(Ctx *ctx, fusec_model *model, const CommandLine *arguments); // those of -i
int count_tensors_of(Ctx *ctx, const Tensors *tensors, const fusec_port *port);
ModelInput as_declared(const fusec_port *port);

// Tells the reader what -i supplies, before the model is loaded.
void note_input_files(Ctx *ctx, ReadOptions *reading, const CommandLine *arguments);

// compare.c
typedef struct {
    double relative, absolute;
} Tolerance;

// Counts the two parts of a complex element as two numbers.
int64_t count_numbers(const Array *array);
double number_at(const Array *array, int64_t index);
const char *describe_number(Ctx *ctx, const Array *array, int64_t index);
void require_close(Ctx *ctx, const Array *actual, const Array *expected, Tolerance tolerance);

// bench.c: runs the model, and notes each kernel's time in its settings.
void time_kernels(Ctx *ctx, CommandLine *arguments, fusec_model *model);

// claims.c: reports on each claim of these ops, and returns the exit status.
int check_claims(Ctx *ctx, CommandLine *arguments, Schemas *schemas, Names ops);

// held.c
int64_t held_rows(Ctx *ctx, CommandLine *arguments);
void size_for_held_rows(Ctx *ctx, fusec_model *model, int64_t rows); // adds the --dim that it takes

// peaks.c
Peaks measure_peaks(Ctx *ctx, CommandLine *arguments);

// verify.c
typedef struct {
    int passed, failed;
} Tally;

// Runs one case in a context of its own, and prints its PASS or FAIL line.
void run_case(Tally *tally, const char *name, void (*work)(Ctx *, void *), void *argument);
int report_tally(Tally tally);
Tolerance read_tolerance(Ctx *ctx, CommandLine *arguments);

// Fails unless `actual` is as close to the evaluator's result as the flags ask.
void require_like_reference(Ctx *ctx, CommandLine *arguments, const Array *actual,
                            const Array *expected);

// locate.c: says at which value `model` first departs from `reference`. It changes their outputs.
const char *locate_departure(Ctx *ctx, CommandLine *arguments, fusec_model *model,
                             fusec_model *reference, const Tensors *inputs);

#endif
