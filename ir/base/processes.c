#include "ir/base/processes.h"

#include "ir/base/files.h"
#include "ir/base/output_files.h"
#include "ir/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { LONGEST_LOG = 2000 }; // bytes of a program's output that go into a message

const char *environment_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && value[strspn(value, " \t\r\n")] ? value : otherwise;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

// With whatever else a program has left in it.
static void remove_folder(void *folder) {
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *make_scratch_folder(Ctx *ctx) {
    const char *parent = environment_or("TMPDIR", "/tmp");
    hold_interrupts(ctx);
    char *folder = mkdtemp(format_string(ctx, "%s/fusec-XXXXXX", parent));
    if (!folder)
        fail(ctx, "cannot make a temporary folder in %s: %s", parent, strerror(errno));
    defer(ctx, remove_folder, folder);
    return folder;
}

// A host that ignores SIGCHLD gets no status; then a missing file shows a failure.
static int await_child(Ctx *ctx, pid_t child) {
    int status = 0, flags = ctx->interrupt.is_wanted ? WNOHANG : 0;
    for (pid_t ended; !(ended = waitpid(child, &status, flags)) || (ended < 0 && errno == EINTR);) {
        if (wants_interrupt(ctx->interrupt))
            kill(child, SIGTERM);
        pause_briefly();
    }
    fail_if_interrupted(ctx);
    return status;
}

ProcessOutcome run_process(Ctx *ctx, char *const *command, const char *log) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        fail_out_of_memory(ctx);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    // We hold back Ctrl-C until the folder is gone; the child should not.
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return (ProcessOutcome){.fault = format_string(ctx, "%s", strerror(error))};
    int status = await_child(ctx, child);
    if (WIFSIGNALED(status))
        return (ProcessOutcome){true, format_string(ctx, "%s", strsignal(WTERMSIG(status)))};
    return (ProcessOutcome){true, status ? format_string(ctx, "exit status %d", WEXITSTATUS(status))
                                         : NULL};
}

const char *quote_log(Ctx *ctx, const char *log) {
    Bytes bytes = read_file(ctx, log);
    size_t length = bytes.size < LONGEST_LOG ? bytes.size : LONGEST_LOG;
    return length ? format_string(ctx, ":\n%s", copy_string(ctx, (const char *)bytes.data, length))
                  : "";
}
