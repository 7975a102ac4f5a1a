// Running another program, such as a C compiler, on files in a temporary folder.
#ifndef FUSEC_IR_BASE_PROCESSES_H
#define FUSEC_IR_BASE_PROCESSES_H

#include "ir/base/context.h"

// The value of an environment variable, unless it is unset or blank.
const char *environment_or(const char *name, const char *otherwise);

// The innermost `protect` removes it, and Ctrl-C waits until then.
const char *make_scratch_folder(Ctx *ctx);

typedef struct {
    bool has_started;
    const char *fault; // such as "exit status 1"; NULL if all went well
} ProcessOutcome;

// Waits for the command. All that it prints goes to the file `log`.
ProcessOutcome run_process(Ctx *ctx, char *const *command, const char *log);

// The end of a message: a colon and the start of the log, or nothing if that is empty.
const char *quote_log(Ctx *ctx, const char *log);

#endif
