// Reading whole files.
#include "ir/base/files.h"

#include "ir/base/pipes.h"
#include "ir/base/snapshots.h"
#include "ir/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void fail_on_file(Ctx *ctx, const char *action, const char *path) {
    if (errno == ENOMEM)
        fail_as(ctx, FAILURE_NO_MEMORY, "cannot %s %s: out of memory", action, path);
    char cause[200] = "";
    strerror_r(errno, cause, sizeof cause);
    fail(ctx, "cannot %s %s: %s", action, path, cause);
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(Ctx *ctx, const char *path) {
    size_t length = (size_t)(base_name(path) - path);
    return length ? copy_string(ctx, path, length > 1 ? length - 1 : 1) : ".";
}

bool is_ours_alone(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

// `path` with every link followed, or NULL if there is no such file.
static const char *follow_all_links(Ctx *ctx, const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved && errno == ENOMEM)
        fail_out_of_memory(ctx);
    if (resolved)
        adopt(ctx, free, resolved);
    return resolved;
}

static void close_file(void *file) {
    close(((OpenFile *)file)->descriptor);
}

static const OpenFile *take_descriptor(Ctx *ctx, const char *path, int descriptor) {
    OpenFile *file = NEW(ctx, OpenFile);
    file->path = path;
    file->descriptor = descriptor;
    if (file->descriptor < 0)
        fail_on_file(ctx, "read", path);
    defer(ctx, close_file, file);
    if (fstat(file->descriptor, &file->status) != 0 || !S_ISREG(file->status.st_mode))
        fail(ctx, "cannot read %s: it is not a regular file", path);
    return file;
}

const OpenFile *open_file(Ctx *ctx, const char *path) {
    return take_descriptor(ctx, path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

static const OpenFile *open_pipe(Ctx *ctx, const char *path) {
    return take_descriptor(ctx, path, fcntl(drain_pipe(ctx, path), F_DUPFD_CLOEXEC, 0));
}

void read_into(Ctx *ctx, const OpenFile *file, size_t offset, size_t size, void *destination) {
    uint8_t *data = destination;
    for (size_t at = 0; at < size;) {
        ssize_t count = pread(file->descriptor, data + at, size - at, (off_t)(offset + at));
        if (count < 0 && errno != EINTR)
            fail_on_file(ctx, "read", file->path);
        if (!count)
            fail(ctx, "cannot read %s: it was cut short meanwhile", file->path);
        at += count < 0 ? 0 : (size_t)count;
    }
}

Bytes read_part(Ctx *ctx, const OpenFile *file, size_t offset, size_t size) {
    uint8_t *data = allocate_data(ctx, size);
    prefer_huge_pages(data, size);
    read_into(ctx, file, offset, size, data);
    return (Bytes){data, size};
}

typedef struct {
    const char *path, *real_path;
    bool is_pipe;
    Bytes bytes;
} Reading;

static void read_whole(Ctx *ctx, void *argument) {
    Reading *reading = argument;
    const OpenFile *file = (reading->is_pipe ? open_pipe : open_file)(ctx, reading->real_path);
    reading->bytes = ctx->snapshots ? snapshot_file(ctx, ctx->snapshots, reading->path, file)
                                    : read_part(ctx, file, 0, (size_t)file->status.st_size);
}

static Bytes read_from_disk(Ctx *ctx, Reading reading) {
    if (!protect(ctx, read_whole, &reading)) // so that the file is closed at once
        fail_again(ctx);
    return reading.bytes;
}

static const Snapshot *find_given(Ctx *ctx, const char *path) {
    return find_snapshot(ctx, ctx->given_files, path);
}

Bytes read_file(Ctx *ctx, const char *path) {
    const Snapshot *given = find_given(ctx, path);
    if (!given)
        return read_from_disk(ctx, (Reading){.path = path, .real_path = path});
    return ctx->snapshots ? share_snapshot(ctx, ctx->snapshots, given) : given->bytes;
}

Bytes read_file_or_pipe(Ctx *ctx, const char *path) {
    if (find_given(ctx, path) || !is_pipe(path))
        return read_file(ctx, path);
    return read_from_disk(ctx, (Reading){.path = path, .real_path = path, .is_pipe = true});
}

bool file_exists(Ctx *ctx, const char *path) {
    return find_given(ctx, path) || access(path, F_OK) == 0;
}

static bool lies_within(const char *path, const char *folder) {
    size_t length = folder ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/');
}

// In a hub's cache a model and its data are both links into one store, so the folder that the
// model really lies in counts too.
Bytes read_file_beside(Ctx *ctx, const char *owner, const char *name) {
    const char *folder = folder_of(ctx, owner), *path = format_string(ctx, "%s/%s", folder, name);
    if (*name != '/' && find_given(ctx, path))
        return read_file(ctx, path);
    const char *real_owner = find_given(ctx, owner) ? NULL : follow_all_links(ctx, owner);
    if (!real_owner)
        fail(ctx, "%s can only be found if the model is loaded from a file", name);
    const char *real_path = *name == '/' ? "" : follow_all_links(ctx, path);
    if (!real_path)
        fail_on_file(ctx, "read", path);
    if (!lies_within(real_path, follow_all_links(ctx, folder)) &&
        !lies_within(real_path, folder_of(ctx, real_owner)))
        fail(ctx, "%s must be a relative path that stays in the model's folder", name);
    return read_from_disk(ctx, (Reading){.path = path, .real_path = real_path});
}
