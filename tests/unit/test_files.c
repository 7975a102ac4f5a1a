// Files appear together or not at all.
#include "ir/base/output_files.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_through_signal(Ctx *ctx, void *signal_number) {
    PendingFiles pending = {0};
    fputs("new", create_file(ctx, &pending, "out"));
    raise(*(int *)signal_number);
    commit_files(ctx, &pending);
}

// Returns how a process ends that gets the signal while it writes the file "out".
static int outcome_of(int signal_number, void (*handler)(int)) {
    pid_t child = fork();
    if (!child) {
        signal(signal_number, handler);
        _exit(!protect(create_context(), write_through_signal, &signal_number));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(files, an_interrupt_leaves_nothing_unless_it_is_ignored) {
    char folder[] = "/tmp/fusec-files-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    int status = outcome_of(SIGINT, SIG_DFL);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    cr_assert_neq(access("out", F_OK), 0);
    cr_assert_eq(outcome_of(SIGHUP, SIG_IGN), 0);
    cr_assert_eq(unlink("out"), 0);
    cr_assert_eq(rmdir(folder), 0, "a temporary file is left");
}
