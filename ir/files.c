// Reading whole files.
#define _DEFAULT_SOURCE // for madvise
#include "ir/files.h"

#include "ir/pipes.h"
#include "ir/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct MappedFile {
    struct MappedFile *next;
    const char *path;
    void *data;
    size_t size;
    const char *real_path; // of a file of weights, which stays in use; otherwise NULL
    struct stat status;
} MappedFile;

void fail_on_file(Ctx *ctx, const char *action, const char *path) {
    char cause[200] = "out of memory";
    if (errno != ENOMEM)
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
static const char *resolve(Ctx *ctx, const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved && errno == ENOMEM)
        fail(ctx, "out of memory");
    if (resolved)
        adopt(ctx, free, resolved);
    return resolved;
}

static void unmap_file(void *resource) {
    MappedFile *file = resource;
    munmap(file->data, file->size);
}

static void close_descriptor(void *descriptor) {
    close(*(int *)descriptor);
}

typedef struct {
    const char *path;
    MappedFile *file;
    int descriptor;
    bool is_pipe;
} Mapping;

static void map_file(Ctx *ctx, void *argument) {
    Mapping *mapping = argument;
    MappedFile *file = mapping->file;
    mapping->descriptor = mapping->is_pipe
                              ? fcntl(drain_pipe(ctx, mapping->path), F_DUPFD_CLOEXEC, 0)
                              : open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (mapping->descriptor < 0)
        fail_on_file(ctx, "read", mapping->path);
    defer(ctx, close_descriptor, &mapping->descriptor);
    if (fstat(mapping->descriptor, &file->status) != 0 || !S_ISREG(file->status.st_mode))
        fail(ctx, "cannot read %s: it is not a regular file", mapping->path);
    file->size = (size_t)file->status.st_size;
    if (!file->size)
        return;
    file->data = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, mapping->descriptor, 0);
    if (file->data == MAP_FAILED)
        fail_on_file(ctx, "read", mapping->path);
    adopt(ctx, unmap_file, file);
}

static Bytes contents_of(const MappedFile *file) {
    return (Bytes){file->size ? file->data : (const uint8_t *)"", file->size};
}

static Bytes read_whole(Ctx *ctx, const char *path, bool is_pipe) {
    Mapping mapping = {.path = path, .file = NEW(ctx, MappedFile), .is_pipe = is_pipe};
    if (!protect(ctx, map_file, &mapping))
        fail_again(ctx);
    mapping.file->path = copy_string(ctx, path, strlen(path));
    mapping.file->next = ctx->files;
    ctx->files = mapping.file;
    return contents_of(mapping.file);
}

Bytes read_file(Ctx *ctx, const char *path) {
    return read_whole(ctx, path, false);
}

Bytes read_file_or_pipe(Ctx *ctx, const char *path) {
    return read_whole(ctx, path, is_pipe(path));
}

Bytes read_private_file(Ctx *ctx, const char *path) {
    Bytes bytes = read_file(ctx, path);
    if (!is_ours_alone(&ctx->files->status))
        fail(ctx, "another user can write to %s", path);
    return bytes;
}

static bool lies_within(const char *path, const char *folder) {
    size_t length = folder ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/');
}

// In a hub's cache a model and its data are both links into one store, so the folder that the
// model really lies in counts too.
Bytes read_file_beside(Ctx *ctx, const char *owner, const char *name) {
    const char *folder = folder_of(ctx, owner), *real_owner = resolve(ctx, owner);
    if (!real_owner)
        fail(ctx, "%s can only be found if the model is loaded from a file", name);
    const char *path = format_string(ctx, "%s/%s", folder, name);
    const char *real_path = *name == '/' ? "" : resolve(ctx, path);
    if (!real_path)
        fail_on_file(ctx, "read", path);
    if (!lies_within(real_path, resolve(ctx, folder)) &&
        !lies_within(real_path, folder_of(ctx, real_owner)))
        fail(ctx, "%s must be a relative path that stays in the model's folder", name);
    Bytes bytes = read_file(ctx, real_path);
    ctx->files->path = path;
    ctx->files->real_path = real_path;
    return bytes;
}

// A file that was removed, or replaced by another, lives on in its mapping.
static bool was_rewritten(const MappedFile *file) {
    const struct stat *then = &file->status;
    struct stat now;
    if (stat(file->real_path, &now) != 0 || now.st_dev != then->st_dev ||
        now.st_ino != then->st_ino)
        return false;
    return now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

void require_unchanged_files(Ctx *ctx, const Ctx *reader) {
    for (const MappedFile *file = reader->files; file; file = file->next)
        if (file->real_path && was_rewritten(file))
            fail(ctx, "%s has changed since the model was loaded; load it again", file->path);
}

const char *path_of_file(const Ctx *ctx, int index) {
    const MappedFile *file = ctx->files;
    for (; file && index; index--)
        file = file->next;
    return file ? file->path : NULL;
}

void visit_files(Ctx *ctx, void (*visit)(void *state, Bytes contents), void *state) {
    for (const MappedFile *file = ctx->files; file; file = file->next) {
        visit(state, contents_of(file));
        madvise(file->data, file->size, MADV_DONTNEED);
    }
}
