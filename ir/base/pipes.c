// Reading a pipe, which has no size and can be read only once.
#define _GNU_SOURCE // for memfd_create
#include "ir/base/pipes.h"

#include "ir/base/files.h"
#include "ir/base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static void close_descriptor(void *descriptor) {
    close(*(int *)descriptor);
}

// A socket cannot be opened by name, so standard input is used as it is.
static void open_pipe(Ctx *ctx, const char *path, int *descriptor) {
    *descriptor = strcmp(path, "/dev/stdin") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        fail_on_file(ctx, "read", path);
    defer(ctx, close_descriptor, descriptor);
}

static size_t read_block(Ctx *ctx, const char *path, int descriptor, char *block) {
    for (;;) {
        ssize_t size = read(descriptor, block, BLOCK_BYTES);
        if (size >= 0)
            return (size_t)size;
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            fail_on_file(ctx, "read", path);
    }
}

// Gives -1 on failure.
static int create_nameless_file(void) {
#ifdef MFD_CLOEXEC
    return memfd_create("fusec", MFD_CLOEXEC);
#else
    FILE *file = tmpfile();
    int copy = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (file)
        fclose(file);
    return copy;
#endif
}

int drain_pipe(Ctx *ctx, const char *path) {
    int *source = NEW(ctx, int), *copy = NEW(ctx, int);
    char *block = allocate(ctx, BLOCK_BYTES, 1);
    open_pipe(ctx, path, source);
    *copy = create_nameless_file();
    if (*copy < 0)
        fail_on_file(ctx, "read", path);
    defer(ctx, close_descriptor, copy);
    for (size_t total = 0, size; (size = read_block(ctx, path, *source, block));) {
        total += size;
        if (total > MAX_PIPED_BYTES)
            fail(ctx, "%s: a pipe is read up to 2 GiB; save it as a file", path);
        if (pwrite(*copy, block, size, (off_t)(total - size)) != (ssize_t)size)
            fail_as(ctx, FAILURE_NO_MEMORY, "cannot read %s: out of memory", path);
    }
    return *copy;
}
