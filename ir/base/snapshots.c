// Makes snapshots on the disk, or in memory if they are small or the disk will not take them.
#define _GNU_SOURCE // for madvise, mkostemp and copy_file_range
#include "ir/base/snapshots.h"

#include "ir/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_MAPPED_BYTES = 1 << 18, PIECE_BYTES = 1 << 18 };

// "a/./b//../c" becomes "a/c".
static const char *plain_path(Ctx *ctx, const char *path) {
    LIST(const char *) steps = {0};
    char *rest = NULL;
    for (char *step = strtok_r(copy_string(ctx, path, strlen(path)), "/", &rest); step;
         step = strtok_r(NULL, "/", &rest)) {
        if (!strcmp(step, "..") && steps.count && strcmp(steps.items[steps.count - 1], "..") != 0)
            steps.count--;
        else if (strcmp(step, ".") != 0)
            PUSH(ctx, steps, step);
    }
    Text text = {.ctx = ctx};
    FOR_EACH (const char, step, steps)
        print(&text, "%s%s", step_at || *path == '/' ? "/" : "", step);
    return text_string(&text);
}

const Snapshot *find_snapshot(Ctx *ctx, const Snapshots *snapshots, const char *path) {
    return snapshots ? map_get_name(&snapshots->by_path, plain_path(ctx, path)) : NULL;
}

// Gives -1 on failure. /tmp is often in memory, and /var/tmp is not.
static int open_nameless_file(Ctx *ctx, size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) // a write would kill us
        return -1;
    const char *folder = getenv("TMPDIR");
    char *name = format_string(ctx, "%s/fusec-XXXXXX", folder && *folder ? folder : "/var/tmp");
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(name);
    return descriptor;
}

// A file system may then share the blocks until one of the files is written.
static bool copy_in_kernel(int from, int to, size_t at, size_t size) {
#ifdef __linux__
    off64_t source = (off64_t)at, target = source;
    return copy_file_range(from, &source, to, &target, size, 0) == (ssize_t)size;
#else
    (void)from, (void)to, (void)at, (void)size;
    return false;
#endif
}

static bool copy_piece(Bytes bytes, int from, int to, size_t at, uint8_t *buffer) {
    size_t size = bytes.size - at < PIECE_BYTES ? bytes.size - at : PIECE_BYTES;
    if (bytes.data)
        return pwrite(to, bytes.data + at, size, (off_t)at) == (ssize_t)size;
    return copy_in_kernel(from, to, at, size) ||
           (pread(from, buffer, size, (off_t)at) == (ssize_t)size &&
            pwrite(to, buffer, size, (off_t)at) == (ssize_t)size);
}

// Writes `bytes`, or if they have no data, so many from the descriptor `from`. Gives the nameless
// file that holds them, or -1.
static int copy_to_disk(Ctx *ctx, Bytes bytes, int from) {
    uint8_t *buffer = allocate_data(ctx, PIECE_BYTES);
    int to = open_nameless_file(ctx, bytes.size);
    for (size_t at = 0; to >= 0 && at < bytes.size; at += PIECE_BYTES) {
        if (wants_interrupt(ctx->interrupt) || !copy_piece(bytes, from, to, at, buffer)) {
            close(to);
            to = -1;
        }
    }
    release_data(ctx, buffer);
    return to;
}

static void unmap(void *resource) {
    const Bytes *bytes = resource;
    munmap((void *)bytes->data, bytes->size);
}

static bool map_copy(Ctx *ctx, Snapshots *snapshots, Bytes *bytes, int from) {
    int file = bytes->size < SMALLEST_MAPPED_BYTES ? -1 : copy_to_disk(ctx, *bytes, from);
    if (file < 0)
        return false;
    void *data = mmap(NULL, bytes->size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED)
        return false;
    bytes->data = data;
    adopt(ctx, unmap, bytes);
    PUSH(ctx, snapshots->mapped, bytes);
    return true;
}

static Bytes add_snapshot(Ctx *ctx, Snapshots *snapshots, const char *path, Bytes bytes) {
    Snapshot *snapshot = NEW(ctx, Snapshot);
    *snapshot = (Snapshot){copy_string(ctx, path, strlen(path)), bytes};
    PUSH(ctx, snapshots->files, snapshot);
    map_put_name(ctx, &snapshots->by_path, plain_path(ctx, path), snapshot);
    return bytes;
}

Bytes snapshot_bytes(Ctx *ctx, Snapshots *snapshots, const char *path, Bytes bytes) {
    Bytes *copy = COPY_ARRAY(ctx, Bytes, &bytes, 1);
    if (!map_copy(ctx, snapshots, copy, -1))
        copy->data = memcpy(allocate_data(ctx, bytes.size), bytes.data, bytes.size);
    return add_snapshot(ctx, snapshots, path, *copy);
}

Bytes snapshot_file(Ctx *ctx, Snapshots *snapshots, const char *path, const OpenFile *file) {
    Bytes *copy = NEW(ctx, Bytes);
    copy->size = (size_t)file->status.st_size;
    if (!map_copy(ctx, snapshots, copy, file->descriptor))
        *copy = read_part(ctx, file, 0, copy->size);
    return add_snapshot(ctx, snapshots, path, *copy);
}

Bytes share_snapshot(Ctx *ctx, Snapshots *snapshots, const Snapshot *snapshot) {
    return add_snapshot(ctx, snapshots, snapshot->path, snapshot->bytes);
}

void *allocate_decoded(Ctx *ctx, size_t bytes) {
    if (!ctx->snapshots || bytes < SMALLEST_MAPPED_BYTES)
        return allocate_data(ctx, bytes);
    Bytes *block = NEW(ctx, Bytes);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        fail_as(ctx, FAILURE_NO_MEMORY, "out of memory for a tensor of %zu bytes", bytes);
    *block = (Bytes){data, bytes};
    adopt(ctx, unmap, block);
    PUSH(ctx, ctx->snapshots->decoded, block);
    return data;
}

// The file is mapped over the block, so the model's pointers stay good.
void finish_snapshots(Ctx *ctx) {
    Snapshots *snapshots = ctx->snapshots;
    FOR_EACH (Bytes, block, snapshots->decoded) {
        int file = copy_to_disk(ctx, *block, -1);
        if (file < 0)
            continue;
        void *data =
            mmap((void *)block->data, block->size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0);
        close(file);
        if (data == MAP_FAILED)
            fail_out_of_memory(ctx);
        PUSH(ctx, snapshots->mapped, block);
    }
}

bool is_decoded(const Snapshots *snapshots, const void *data) {
    for (int i = 0; snapshots && i < snapshots->decoded.count; i++) {
        const Bytes *block = snapshots->decoded.items[i];
        if ((uintptr_t)data - (uintptr_t)block->data < block->size)
            return true;
    }
    return false;
}

void drop_snapshot_pages(const Snapshots *snapshots) {
    for (int i = 0; snapshots && i < snapshots->mapped.count; i++) {
        const Bytes *bytes = snapshots->mapped.items[i];
        madvise((void *)bytes->data, bytes->size, MADV_DONTNEED);
    }
}
