// The `cc` engine: prints a program as C, builds it with the system's compiler, and loads it.
#include "codegen/c/processor.h"
#include "codegen/executable.h"
#include "ir/base/output_files.h"
#include "ir/base/processes.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

// Mirrors Invocation.
static const char entry_opening[] = "\nstruct invocation {\n"
                                    "    void *workspace;\n"
                                    "    const void *const *constants;\n"
                                    "    void *const *tensors;\n"
                                    "    int64_t *dims;\n"
                                    "    const fusec_parallel *parallel;\n"
                                    "    void (*mark)(void *observer, int call);\n"
                                    "    void *observer;\n"
                                    "    void *const *slots;\n"
                                    "    int (*reserve)(void *reserver, int slot, int64_t bytes);\n"
                                    "    void *reserver;\n"
                                    "};\n\n"
                                    "int fusec_entry(const struct invocation *invocation) {\n"
                                    "    void *workspace = invocation->workspace;\n"
                                    "    const fusec_parallel *parallel = invocation->parallel;\n";

typedef struct {
    const Program *program;
    bool profile;
    const char *source, *library, *log;
    EntryPoint entry;
} Build;

typedef LIST(char *) CommandWords;

static const char *locate_in_invocation(Ctx *ctx, const Buffer *buffer, const void *state) {
    const Program *program = state;
    if (buffer->kind == BUFFER_CONSTANT)
        return format_string(ctx, "invocation->constants[%d]", buffer->index);
    int first = buffer->kind == BUFFER_OUTPUT ? program->inputs.count : 0;
    return format_string(ctx, "invocation->tensors[%d]", first + buffer->index);
}

static void write_source(Ctx *ctx, const Build *build) {
    const Program *program = build->program;
    CFile *file = begin_c_file(ctx, program);
    file->has_threads = true;
    file->profile = build->profile;
    print_kernels(file);

    CFunction *entry = begin_c_function(file, &program->entry);
    for (int i = 0; i < program->dims.count; i++)
        set_spelling(entry, program->dims.items[i]->var,
                     format_string(ctx, "invocation->dims[%d]", i));
    FOR_EACH (Buffer, buffer,
              program->temporaries) // looked up at each use, as a reserved one moves
        if (buffer->has_slot)
            set_spelling(entry, buffer,
                         format_string(ctx, "((%s *)invocation->slots[%d])",
                                       use_stored_type(&file->helpers, buffer->type),
                                       buffer->slot));
    print(entry->out, "%s", entry_opening);
    entry->out->indent++;
    print_entry_body(entry, locate_in_invocation, program);
    entry->out->indent--;
    print(entry->out, "    return 0;\n}\n");
    print_processor_check(file, "fusec_supported");

    Text text = {.ctx = ctx};
    print(&text, "%s", support_file("runtime/fusec_pool.h"));
    finish_c_file(file, &text);
    PendingFiles *pending = NEW(ctx, PendingFiles);
    fwrite(text.chars, 1, text.length, create_file(ctx, pending, build->source));
    commit_files(ctx, pending);
}

static void add_words(Ctx *ctx, CommandWords *words, const char *line) {
    char *rest = NULL;
    for (char *word = strtok_r(copy_string(ctx, line, strlen(line)), " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest))
        PUSH(ctx, *words, word);
}

static void compile_source(Ctx *ctx, const Build *build) {
    CommandWords command = {0};
    add_words(ctx, &command, environment_or("CC", "cc"));
    add_words(ctx, &command, "-O2 -fPIC -shared");
    add_words(ctx, &command, environment_or("CFLAGS", ""));
    const char *rest[] = {"-o", build->library, build->source, "-lm", NULL};
    for (int i = 0; i < COUNT(rest); i++)
        PUSH(ctx, command, (char *)rest[i]);
    ProcessOutcome outcome = run_process(ctx, command.items, build->log);
    if (!outcome.has_started)
        fail(ctx, "cannot run the C compiler '%s': %s; set CC, or choose another --engine",
             command.items[0], outcome.fault);
    if (outcome.fault || access(build->library, F_OK) != 0)
        fail(ctx, "the C compiler '%s' failed on the generated code (%s)%s", command.items[0],
             outcome.fault ? outcome.fault : "it wrote no library", quote_log(ctx, build->log));
}

static void unload(void *library) {
    dlclose(library);
}

static void find_function(Ctx *ctx, void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    if (!symbol)
        fail(ctx, "cannot load the compiled model: %s", dlerror());
    memcpy(function, &symbol, sizeof symbol);
}

static void build_and_load(Ctx *ctx, void *argument) {
    Build *build = argument;
    const char *folder = make_scratch_folder(ctx);
    build->source = format_string(ctx, "%s/model.c", folder);
    build->library = format_string(ctx, "%s/model.so", folder);
    build->log = format_string(ctx, "%s/log", folder);

    write_source(ctx, build);
    compile_source(ctx, build);
    void *library = dlopen(build->library, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fail(ctx, "cannot load the compiled model: %s", dlerror());
    adopt(ctx, unload, library);
    int (*is_supported)(void);
    find_function(ctx, library, "fusec_supported", &is_supported);
    if (!is_supported())
        fail(ctx, "this processor lacks instructions that CC or CFLAGS turn on");
    find_function(ctx, library, "fusec_entry", &build->entry);
}

EntryPoint build_with_cc(Ctx *ctx, const Program *program, bool profile) {
    bool runs_anywhere = strstr(environment_or("CFLAGS", ""), "-DFUSEC_GENERIC_VECTORS");
    if (!runs_anywhere && !host_supports(program->target))
        fail(ctx, "this processor cannot run code for the target %s", program->target->name);
    Build build = {.program = program, .profile = profile};
    if (!protect(ctx, build_and_load, &build))
        fail_again(ctx);
    return build.entry;
}
