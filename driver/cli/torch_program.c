// A .pt2 file, which only PyTorch can read. A Python process turns it into ONNX.
#include "driver/cli/cli.h"
#include "frontend/readers/wrong_files.h"
#include "ir/base/embedded.h"
#include "ir/base/pipes.h"
#include "ir/base/processes.h"

#include <string.h>
#include <strings.h>

// As python/fusec/_torch_to_onnx.py names them.
#define MODEL_FILE "program.onnx"
#define WEIGHTS_FILE "program.onnx.data"
#define REASON_FILE "reason"

static void run_exporter(Ctx *ctx, const char *path, const char *folder) {
    char *script = format_string(ctx, "%s/to_onnx.py", folder);
    PendingFiles *pending = NEW(ctx, PendingFiles);
    fputs(exporter_files[0].chars, create_file(ctx, pending, script));
    commit_files(ctx, pending);

    const char *python = environment_or("FUSEC_PYTHON", "python3");
    const char *log = format_string(ctx, "%s/log", folder);
    const char *reason = format_string(ctx, "%s/" REASON_FILE, folder);
    char *command[] = {(char *)python, script, (char *)path, (char *)folder, NULL};
    ProcessOutcome outcome = run_process(ctx, command, log);
    if (!outcome.has_started)
        fail(ctx, "%s: cannot run '%s': %s; set FUSEC_PYTHON to a Python that has PyTorch", path,
             python, outcome.fault);
    if (file_exists(ctx, reason)) {
        Bytes text = read_file(ctx, reason);
        fail(ctx, "%s: %s", path, copy_string(ctx, (const char *)text.data, text.size));
    }
    if (outcome.fault)
        fail(ctx, "%s: '%s' failed to export it (%s)%s", path, python, outcome.fault,
             quote_log(ctx, log));
}

static void export_to_onnx(Ctx *ctx, void *argument) {
    ModelFile *file = argument;
    const char *folder = make_scratch_folder(ctx);
    show_progress("exporting with PyTorch");
    run_exporter(ctx, file->path, folder);
    file->onnx = read_file(ctx, format_string(ctx, "%s/" MODEL_FILE, folder));
    file->weights = read_file(ctx, format_string(ctx, "%s/" WEIGHTS_FILE, folder));
}

// PyTorch may run code that a file holds, so it is given none that goes by another name.
static bool needs_exporter(Ctx *ctx, const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    if (!dot || strcasecmp(dot, ".pt2") != 0 || is_pipe(path))
        return false;
    const OpenFile *file = open_file(ctx, path);
    size_t size = (size_t)file->status.st_size;
    size_t length = size < PROGRAM_TAIL_BYTES ? size : PROGRAM_TAIL_BYTES;
    return ends_as_torch_program(read_part(ctx, file, size - length, length));
}

void export_if_program(Ctx *ctx, fusec_model *model, ModelFile *file) {
    if (!needs_exporter(ctx, file->path))
        return;
    if (!file->onnx.size && !protect(ctx, export_to_onnx, file))
        fail_again(ctx);
    const char *beside = format_string(ctx, "%s/" WEIGHTS_FILE, folder_of(ctx, file->path));
    require_ok(ctx, model, fusec_add_file(model, file->path, file->onnx.data, file->onnx.size));
    require_ok(ctx, model, fusec_add_file(model, beside, file->weights.data, file->weights.size));
}
