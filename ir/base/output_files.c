// A file is written under a temporary name beside its own, and then renamed.
#include "ir/base/output_files.h"

#include "ir/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#define TEMPORARY ".fusec-temporary-"

enum { MOST_LINKS = 40, PRIVATE_MODE = 0600, USUAL_MODE = 0666 };

typedef struct PendingFile {
    const char *path;
    const char *temporary; // NULL once it is in place, or if `path` is a stream
    FILE *stream;
} PendingFile;

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

static void restore_signals(void *mask) {
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

void hold_interrupts(Ctx *ctx) {
    sigset_t held, *previous = NEW(ctx, sigset_t);
    sigemptyset(&held);
    for (int i = 0; i < COUNT(interrupts); i++)
        sigaddset(&held, interrupts[i]);
    pthread_sigmask(SIG_BLOCK, &held, previous);
    defer(ctx, restore_signals, previous);
}

void make_folders(Ctx *ctx, const char *path, mode_t mode) {
    char *copy = copy_string(ctx, path, strlen(path));
    for (char *slash = strchr(copy, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*copy && access(copy, F_OK) != 0 && mkdir(copy, mode) != 0 && errno != EEXIST)
            fail_on_file(ctx, "write", path);
        *slash = '/';
    }
}

static void discard_file(void *resource) {
    PendingFile *file = resource;
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
}

bool is_temporary_file(const char *path) {
    return strncmp(base_name(path), TEMPORARY, strlen(TEMPORARY)) == 0;
}

// Where a path leads

static bool is_folder_like(Ctx *ctx, const char *path, const char *pattern) {
    char folder[PATH_MAX];
    return realpath(folder_of(ctx, path), folder) && fnmatch(pattern, folder, 0) == 0;
}

static bool is_descriptor(Ctx *ctx, const char *path) {
    return is_folder_like(ctx, path, "/proc/*/fd") || is_folder_like(ctx, path, "/dev/fd");
}

// Stops at a descriptor, whose link names a file that is not ours to replace. The end of the chain
// need not exist.
static const char *follow_links(Ctx *ctx, const char *path) {
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0 || is_descriptor(ctx, path))
            return path;
        int folder_length = *target == '/' ? 0 : (int)(base_name(path) - path);
        path = format_string(ctx, "%.*s%.*s", folder_length, path, (int)length, target);
    }
    errno = ELOOP;
    fail_on_file(ctx, "write", path);
}

bool is_stream(Ctx *ctx, const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return !S_ISDIR(status.st_mode);
    return is_descriptor(ctx, follow_links(ctx, path));
}

// A copy of a descriptor of ours shares its position, so that what is written next follows on.
static int open_stream(Ctx *ctx, const char *path) {
    char *end;
    long number = strtol(base_name(path), &end, 10);
    bool is_ours = is_folder_like(ctx, path, format_string(ctx, "/proc/%ld/*", (long)getpid()));
    if (is_ours && !*end && number <= INT_MAX)
        return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

// Permissions

// False if there is a list, and it cannot be copied.
static bool copy_access_list(Ctx *ctx, const char *from, int to) {
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    fremovexattr(to, name); // the one that the folder gives to new files
    ssize_t size = getxattr(from, name, NULL, 0);
    if (size <= 0)
        return true;
    void *list = allocate(ctx, (size_t)size, 1);
    return getxattr(from, name, list, (size_t)size) == size &&
           fsetxattr(to, name, list, (size_t)size, 0) == 0;
#else
    (void)ctx, (void)from, (void)to;
    return true;
#endif
}

// If the group cannot be kept, the one that takes its place gets no more than everyone has. A file
// system without permissions refuses these calls, and loses nothing by it.
static void copy_permissions(Ctx *ctx, const char *from, const struct stat *old, int to) {
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    bool keeps_group =
        fchown(to, old->st_uid, old->st_gid) == 0 || fchown(to, (uid_t)-1, old->st_gid) == 0;
    if (!keeps_group || !copy_access_list(ctx, from, to))
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(to, mode);
}

// Creating and committing

static PendingFile *add_pending_file(Ctx *ctx, PendingFiles *pending, const char *path) {
    PendingFile *file = NEW(ctx, PendingFile);
    file->path = path;
    PUSH(ctx, *pending, file);
    defer(ctx, discard_file, file);
    return file;
}

static FILE *attach_stream(Ctx *ctx, PendingFile *file, int descriptor) {
    if (descriptor < 0)
        fail_on_file(ctx, "write", file->path);
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream) {
        close(descriptor);
        fail_on_file(ctx, "write", file->path);
    }
    return file->stream;
}

// Unlike mkstemp, this takes a mode, from which the user's umask subtracts.
static FILE *create_temporary(Ctx *ctx, PendingFiles *pending, const char *path, mode_t mode) {
    hold_interrupts(ctx);
    PendingFile *file = add_pending_file(ctx, pending, path);
    for (int attempt = 0;; attempt++) {
        const char *name = format_string(ctx, "%s/" TEMPORARY "%ld-%d", folder_of(ctx, path),
                                         (long)getpid(), attempt);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0)
            file->temporary = name;
        if (descriptor >= 0 || errno != EEXIST)
            return attach_stream(ctx, file, descriptor);
    }
}

FILE *create_private_file(Ctx *ctx, PendingFiles *pending, const char *path) {
    return create_temporary(ctx, pending, path, PRIVATE_MODE);
}

FILE *create_file(Ctx *ctx, PendingFiles *pending, const char *path) {
    const char *target = follow_links(ctx, path);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno == EACCES) // as when the system forbids following a stranger's link
        fail_on_file(ctx, "write", path);
    if ((exists && S_ISDIR(old.st_mode)) || is_stream(ctx, path)) {
        PendingFile *file = add_pending_file(ctx, pending, path);
        return attach_stream(ctx, file, open_stream(ctx, target));
    }
    if (!exists) {
        make_folders(ctx, target, 0777);
        return create_temporary(ctx, pending, target, USUAL_MODE);
    }
    FILE *stream = create_temporary(ctx, pending, target, old.st_mode & PRIVATE_MODE);
    copy_permissions(ctx, target, &old, fileno(stream));
    return stream;
}

// Whether a signal is held that will end the process once it is let through.
static bool is_interrupted(void) {
    sigset_t waiting;
    sigpending(&waiting);
    for (int i = 0; i < COUNT(interrupts); i++) {
        struct sigaction action;
        if (sigismember(&waiting, interrupts[i]) && sigaction(interrupts[i], NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            return true;
    }
    return false;
}

void commit_files(Ctx *ctx, PendingFiles *pending) {
    if (pending->count)
        fail_if_interrupted(ctx);
    if (pending->count && is_interrupted())
        fail(ctx, "interrupted by a signal");
    FOR_EACH (PendingFile, file, *pending) {
        bool has_failed = ferror(file->stream);
        if (has_failed) // its errno is long gone, so have the system give the cause again
            fputc('\0', file->stream);
        errno = EIO;
        has_failed |= fclose(file->stream) != 0;
        file->stream = NULL;
        if (has_failed)
            fail_on_file(ctx, "write", file->path);
    }
    FOR_EACH (PendingFile, file, *pending) {
        if (file->temporary && rename(file->temporary, file->path) != 0)
            fail_on_file(ctx, "write", file->path);
        file->temporary = NULL;
    }
    pending->count = 0;
}
