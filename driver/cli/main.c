// The `fusec` command: its commands and their own flags. With the library's options, they are what
// it parses and prints as help.
#include "codegen/llvm/jit.h"
#include "driver/cli/cli.h"
#include "driver/inspect/dump.h"

#include <signal.h>
#include <string.h>

enum { COMPILE = 1, RUN = 2, VERIFY = 4, BENCH = 8, DUMP = 16, OPS = 32 };
enum { HELP_COLUMN = 28 }; // the room for a flag, beside its summary

typedef struct {
    const char *name, *usage, *summary;
    unsigned bit;
    unsigned purposes; // of the options that it takes, besides FOR_ANY_WORK
    int least, most;   // operands
    int (*run)(Ctx *, CommandLine *);
} Command;

typedef struct {
    const char *name;
    char letter;
    const char *value; // NULL if it takes none
    unsigned commands; // 0 for an option of the library
    const char *summary;
} FlagForm;

// clang-format off
static const Command commands[] = {
    {"compile", "MODEL -o DIR/NAME", "write the model as C: NAME.c and NAME.h", COMPILE, FOR_MODELS | FOR_WRITING_C, 1, 1, compile_command},
    {"run", "MODEL -i [INPUT=]FILE... [-o DIR]", "run it once, on .npy, .npz or .pb files", RUN, FOR_MODELS | FOR_RUNNING, 1, 1, run_command},
    {"verify", "CASE...", "check ONNX test folders, or models against the evaluator", VERIFY, FOR_MODELS | FOR_RUNNING, 1, INT32_MAX, verify_command},
    {"bench", "MODEL", "time it, and with --profile each of its kernels", BENCH, FOR_MODELS | FOR_RUNNING, 1, 1, bench_command},
    {"dump", "MODEL", "show what the compiler made of it, as text or a page", DUMP, FOR_MODELS, 1, 1, dump_command},
    {"ops", "[DIALECT[.OP]]", "list the ops, or show the page of one", OPS, 0, 0, 1, ops_command},
};

static const FlagForm own_flags[] = {
    {"output", 'o', "DIR/NAME", COMPILE, "where to write; NAME begins each C name"},
    {"input", 'i', "[INPUT=]FILE...", RUN | BENCH, "the inputs, by name or in order"},
    {"output", 'o', "DIR", RUN, "write output_0.npy and so on there"},
    {"format", 0, "npy|pb", RUN, "the format of the files written (default: npy)"},
    {"check", 0, NULL, OPS, "run the examples of those ops, or of the --schema files"},
    {"check-claims", 0, NULL, OPS, "test what their schemas claim: like, gradient and inplace"},
    {"constant", 0, NULL, OPS, "with --check: make every input a constant, to test folding"},
    {"rtol", 0, "X", VERIFY | OPS, "relative tolerance (default: 1e-3)"},
    {"atol", 0, "X", VERIFY | OPS, "absolute tolerance (default: 1e-7)"},
    {"no-bind", 0, NULL, VERIFY, "fail if an input's values must be known to compile"},
    {"locate", 0, NULL, VERIFY, "on a failure, name the model's first value that is wrong"},
    {"seconds", 0, "X", BENCH, "how long to keep running (default: 1)"},
    {"profile", 0, NULL, BENCH, "time each kernel, and say what limits it"},
    {"held", 0, "ROWS", BENCH | DUMP, "with --state: take one step of a state that holds so many rows"},
    {"json", 0, NULL, BENCH, "print JSON"},
    {"stage", 0, STAGE_NAMES, DUMP, "what to print (default: fused)"},
    {"after", 0, "PASS", DUMP, "print the graph as this pass leaves it"},
    {"profile", 0, NULL, DUMP, "time each kernel, and say what limits it"},
    {"format", 0, DUMP_FORMATS, DUMP, "how to print it (default: by the extension of -o, or text)"},
    {"output", 'o', "FILE", DUMP, "write it there, with large constants beside it"},
};
// clang-format on

typedef LIST(const FlagForm *) FlagForms;

static FlagForms flags_of(Ctx *ctx, const Command *command) {
    FlagForms forms = {0};
    for (int i = 0; i < COUNT(own_flags); i++)
        if (own_flags[i].commands & command->bit)
            PUSH(ctx, forms, &own_flags[i]);
    for (int i = 0; nth_option(i); i++) {
        const Option *option = nth_option(i);
        FlagForm form = {
            .name = option->name, .value = option->placeholder, .summary = option->summary};
        if (option->purpose & (command->purposes | FOR_ANY_WORK))
            PUSH(ctx, forms, COPY_ARRAY(ctx, FlagForm, &form, 1));
    }
    return forms;
}

static void print_overview(FILE *stream) {
    fputs("fusec compiles models to C, or runs them.\nIt reads " FORMAT_TITLES ".\n\n", stream);
    for (int i = 0; i < COUNT(commands); i++)
        fprintf(stream, "  fusec %-7s %-33s  %s\n", commands[i].name, commands[i].usage,
                commands[i].summary);
    fputs("\nFor example:\n"
          "  fusec compile model.onnx --dim batch=1..8 -o out/model\n"
          "  fusec dump model.onnx --dim batch=1 --profile -o page.html\n",
          stream);
    fputs("\nfusec COMMAND --help lists a command's flags, and fusec --version the engines.\n",
          stream);
}

static void print_help(Ctx *ctx, const Command *command) {
    printf("fusec %s %s: %s\n\n", command->name, command->usage, command->summary);
    FlagForms forms = flags_of(ctx, command);
    FOR_EACH (const FlagForm, form, forms) {
        const char *letter = form->letter ? format_string(ctx, "-%c, ", form->letter) : "";
        const char *left =
            format_string(ctx, "%s--%s %s", letter, form->name, form->value ? form->value : "");
        if (strlen(left) > HELP_COLUMN)
            printf("  %s\n  %*s %s\n", left, HELP_COLUMN, "", form->summary);
        else
            printf("  %-*s %s\n", HELP_COLUMN, left, form->summary);
        if (strcmp(form->name, "target") == 0)
            printf("  %*s %s\n", HELP_COLUMN, "", target_names(ctx, " "));
    }
}

static void print_version(void) {
    printf("fusec %s\nengines: %scc eval\n", fusec_version(), llvm_identity() ? "jit " : "");
    printf("native target: %s\n", native_target()->name);
    if (llvm_identity())
        printf("jit: %s\n", llvm_identity());
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const FlagForm *find_form(Ctx *ctx, const Command *command, const char *word) {
    size_t length = strcspn(word, "=");
    FlagForms forms = flags_of(ctx, command);
    FOR_EACH (const FlagForm, form, forms) {
        bool is_long = word[1] == '-' && strlen(form->name) == length - 2 &&
                       strncmp(word + 2, form->name, length - 2) == 0;
        if (is_long || (length == 2 && word[1] == form->letter))
            return form;
    }
    fail(ctx, "%s has no flag %.*s", command->name, (int)length, word);
}

static void add_flag(Ctx *ctx, CommandLine *arguments, const FlagForm *form, const char *value) {
    Flag flag = {form->name, value, .is_option = !form->commands};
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
