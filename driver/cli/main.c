// The `fusec` command: its table of commands and flags, from which it parses and prints help.
#include "codegen/llvm/jit.h"
#include "driver/cli/cli.h"
#include "driver/inspect/dump.h"

#include <signal.h>
#include <string.h>

enum { COMPILE = 1, RUN = 2, VERIFY = 4, BENCH = 8, DUMP = 16, OPS = 32, ALL = 63 };
enum { MODELS = ALL & ~OPS };

typedef struct {
    const char *name, *usage, *summary;
    unsigned bit;
    int least, most; // operands
    int (*run)(Ctx *, CommandLine *);
} Command;

typedef struct {
    const char *name;
    char letter;
    const char *value; // NULL if it takes none
    unsigned commands;
    bool is_option; // of the library
    const char *summary;
} FlagForm;

// clang-format off
static const Command commands[] = {
    {"compile", "MODEL -o DIR/NAME", "write the model as C: NAME.c and NAME.h", COMPILE, 1, 1, compile_command},
    {"run", "MODEL -i [INPUT=]FILE... [-o DIR]", "run it once, on .npy or .pb files", RUN, 1, 1, run_command},
    {"verify", "CASE...", "check ONNX test folders, or models against the evaluator", VERIFY, 1, INT32_MAX, verify_command},
    {"bench", "MODEL", "time it", BENCH, 1, 1, bench_command},
    {"dump", "MODEL", "print a stage of the compiler", DUMP, 1, 1, dump_command},
    {"ops", "[DIALECT[.OP]]", "list the ops, or show the page of one", OPS, 0, 1, ops_command},
};

static const FlagForm forms[] = {
    {"output", 'o', "DIR/NAME", COMPILE, false, "where to write; NAME begins each C name"},
    {"weights", 0, "source|incbin|file", COMPILE, true, "where the weights go (source; incbin above 16 MB; file above 2 GB)"},
    {"main", 0, NULL, COMPILE, true, "add a program that runs the model on files"},
    {"max-workspace", 0, "BYTES", COMPILE, true, "fail if the workspace would be larger"},
    {"input", 'i', "[INPUT=]FILE...", RUN | BENCH, false, "the inputs, by name or in order"},
    {"output", 'o', "DIR", RUN, false, "write output_0.npy and so on there"},
    {"format", 0, "npy|pb", RUN, false, "of the files written (npy)"},
    {"check", 0, NULL, OPS, false, "run the examples of those ops, or of the --schema files"},
    {"constant", 0, NULL, OPS, false, "with --check: bind every input, so that all must fold"},
    {"rtol", 0, "X", VERIFY | OPS, false, "relative tolerance (1e-3)"},
    {"atol", 0, "X", VERIFY | OPS, false, "absolute tolerance (1e-7)"},
    {"no-bind", 0, NULL, VERIFY, false, "fail where the values of an input decide a shape"},
    {"locate", 0, NULL, VERIFY, false, "name the first value that departs from the evaluator"},
    {"seconds", 0, "X", BENCH, false, "how long to keep running (1)"},
    {"profile", 0, NULL, BENCH, false, "add a row for each kernel"},
    {"json", 0, NULL, BENCH, false, "print JSON"},
    {"stage", 0, STAGE_NAMES, DUMP, false, "what to print (fused)"},
    {"after", 0, "PASS", DUMP, false, "print the graph as this pass leaves it"},
    {"profile", 0, NULL, DUMP, false, "with --format html: time each kernel"},
    {"format", 0, DUMP_FORMATS, DUMP, false, "how to print it (text, or as -o ends)"},
    {"output", 'o', "FILE", DUMP, false, "write it there, with large constants beside it"},
    {"engine", 0, "jit|cc|eval", ALL, true, "LLVM, the C compiler $CC, or the evaluator"},
    {"target", 0, "CPU", ALL, true, "native (the default), avx2, avx512, avx512vnni, neon or portable"},
    {"threads", 0, "N", ALL, true, "how many run the model (1)"},
    {"dim", 0, "NAME=N|NAME=LO..HI", MODELS, true, "fix a dimension, or bound it for run time"},
    {"shape", 0, "INPUT=[TYPE:]1x3x8", MODELS, true, "give the shape of an input"},
    {"bind", 0, "INPUT=FILE", MODELS, true, "make an input a constant"},
    {"outputs", 0, "A,B", MODELS, true, "cut the graph at these values"},
    {"from", 0, "caffe2|tensorflow|onnx", MODELS, true, "the format, if the file does not show it"},
    {"init", 0, "FILE", MODELS, true, "the init net of a Caffe2 model"},
    {"schema", 0, "FILE", ALL, true, "load ops of your own"},
    {"exact", 0, NULL, ALL, true, "no Winograd, and no quantised sums in integers"},
    {"disable", 0, "PASS,...", ALL, true, "turn off passes, such as winograd or fuse"},
    {"seed", 0, "N", RUN | VERIFY | BENCH, true, "make random ops repeat from one command to the next"},
    {"cache", 0, "DIR|off", RUN | VERIFY | BENCH, true, "where the JIT keeps compiled models"},
    {"cache-size", 0, "MB", RUN | VERIFY | BENCH, true, "the most that it keeps (2048)"},
};
// clang-format on

static void print_overview(FILE *stream) {
    fputs("fusec compiles ONNX and .fuse models to C, or runs them.\n\n", stream);
    for (int i = 0; i < COUNT(commands); i++)
        fprintf(stream, "  fusec %-7s %-33s  %s\n", commands[i].name, commands[i].usage,
                commands[i].summary);
    fputs("\nfusec COMMAND --help lists a command's flags, and fusec --version the engines.\n",
          stream);
}

static void print_help(Ctx *ctx, const Command *command) {
    printf("fusec %s %s: %s\n\n", command->name, command->usage, command->summary);
    for (const FlagForm *form = forms; form < forms + COUNT(forms); form++) {
        const char *letter = form->letter ? format_string(ctx, "-%c, ", form->letter) : "";
        const char *left =
            format_string(ctx, "%s--%s %s", letter, form->name, form->value ? form->value : "");
        if (form->commands & command->bit)
            printf("  %-40s  %s\n", left, form->summary);
    }
}

static void print_version(void) {
    printf("fusec %s\nengines: %scc eval\n", fusec_version(), llvm_identity() ? "jit " : "");
    printf("native target: %s\n", find_target("native")->name);
    if (llvm_identity())
        printf("jit: %s\n", llvm_identity());
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const FlagForm *find_form(Ctx *ctx, const Command *command, const char *word) {
    size_t length = strcspn(word, "=");
    for (const FlagForm *form = forms; form < forms + COUNT(forms); form++) {
        bool is_long = word[1] == '-' && strlen(form->name) == length - 2 &&
                       strncmp(word + 2, form->name, length - 2) == 0;
        if ((form->commands & command->bit) &&
            (is_long || (length == 2 && word[1] == form->letter)))
            return form;
    }
    fail(ctx, "%s has no flag %.*s", command->name, (int)length, word);
}

static void add_flag(Ctx *ctx, CommandLine *arguments, const FlagForm *form, const char *value) {
    Flag flag = {form->name, value, form->is_option};
    PUSH(ctx, arguments->flags, COPY_ARRAY(ctx, Flag, &flag, 1));
}

// Takes the flag at `*words`, and its value if that is the next word.
static const FlagForm *take_flag(Ctx *ctx, const Command *command, char ***words,
                                 CommandLine *arguments) {
    const char *word = **words, *equals = strchr(word, '=');
    const FlagForm *form = find_form(ctx, command, word);
    if (!form->value && equals)
        fail(ctx, "--%s takes no value", form->name);
    if (form->value && !equals && !(*words)[1])
        fail(ctx, "%s needs a value: %s", word, form->value);
    add_flag(ctx, arguments, form, !form->value ? "on" : equals ? equals + 1 : *++*words);
    return form;
}

// Once the model is named, the words after -i are all inputs.
static void parse_arguments(Ctx *ctx, const Command *command, char **words,
                            CommandLine *arguments) {
    const FlagForm *last = NULL;
    for (bool has_flags = true; *words; words++) {
        if (has_flags && strcmp(*words, "--") == 0)
            has_flags = false;
        else if (has_flags && **words == '-' && (*words)[1])
            last = take_flag(ctx, command, &words, arguments);
        else if (last && last->letter == 'i' && arguments->operands.count)
            add_flag(ctx, arguments, last, *words);
        else
            PUSH(ctx, arguments->operands, strcmp(*words, "-") == 0 ? "/dev/stdin" : *words);
    }
    if (arguments->operands.count < command->least || arguments->operands.count > command->most)
        fail(ctx, "expected: fusec %s %s", command->name, command->usage);
}

typedef struct {
    char **words;
    const Command *command;
    CommandLine arguments;
    int status;
} Dispatch;

static void dispatch(Ctx *ctx, void *argument) {
    Dispatch *state = argument;
    char **words = state->words;
    blame_caller(ctx, true);
    for (int i = 0; i < COUNT(commands); i++)
        if (strcmp(words[0], commands[i].name) == 0)
            state->command = &commands[i];
    if (!state->command)
        fail(ctx, "there is no command '%s'", words[0]);
    for (char **word = words; *word; word++) {
        if (asks_for_help(*word)) {
            print_help(ctx, state->command);
            return;
        }
    }
    parse_arguments(ctx, state->command, words + 1, &state->arguments);
    blame_caller(ctx, false);
    state->status = state->command->run(ctx, &state->arguments);
}

static int run_words(char **words) {
    Dispatch state = {.words = words};
    Ctx *ctx = create_context();
    if (!ctx || !protect(ctx, dispatch, &state)) {
        state.status = ctx && ctx->failure == FAILURE_BAD_CALL ? EXIT_USAGE : EXIT_FAILED;
        show_progress(NULL);
        fprintf(stderr, "fusec: %s\n", ctx ? ctx->message : OUT_OF_MEMORY);
        if (state.status == EXIT_USAGE)
            fprintf(stderr, "See fusec %s%s--help.\n", state.command ? state.command->name : "",
                    state.command ? " " : "");
    }
    destroy_context(ctx);
    return state.status;
}

int main(int argc, char **argv) {
    int status = 0;
    signal(SIGXFSZ, SIG_IGN); // a file past the user's limit is then an error like a full disk
    if (argc < 2) {
        print_overview(stderr);
        status = EXIT_USAGE;
    } else if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        print_version();
    } else {
        status = run_words(argv + 1);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("fusec: cannot write to standard output");
        return EXIT_FAILED;
    }
    return status;
}
