// An entry is its records, each after a block that holds its size, and then a digest of the key and
// all the records.
#include "driver/variants/cache_folder.h"

#include "ir/base/output_files.h"
#include "ir/base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".fusec-cache"

enum { BLOCK = DATA_ALIGNMENT, ABANDONED_AFTER_SECONDS = 3600 };

typedef struct {
    const char *path;
    int64_t bytes;
    struct timespec used;
} CacheFile;

typedef LIST(CacheFile) Entries;

// An entry is code, and holds the model's weights. A folder that the user chose keeps its
// permissions, so if others can write there, the entries go into a folder within it.
static const char *private_folder(Ctx *ctx, const CacheSlot *slot) {
    struct stat status;
    make_folders(ctx, format_string(ctx, "%s/", slot->folder), S_IRWXU);
    if (slot->is_default && stat(slot->folder, &status) == 0 && status.st_uid == geteuid() &&
        status.st_mode & (S_IRWXG | S_IRWXO))
        chmod(slot->folder, status.st_mode & S_IRWXU);
    if (stat(slot->folder, &status) == 0 && is_ours_alone(&status))
        return slot->folder;
    const char *inner = format_string(ctx, "%s/fusec-%ld", slot->folder, (long)geteuid());
    mkdir(inner, S_IRWXU);
    if (lstat(inner, &status) != 0 || !S_ISDIR(status.st_mode) || !is_ours_alone(&status))
        fail(ctx, "%s is not this user's alone", inner);
    return inner;
}

static const char *entry_path(Ctx *ctx, const CacheSlot *slot) {
    return format_string(ctx, "%s/%s" SUFFIX, private_folder(ctx, slot),
                         digest_text(ctx, slot->key));
}

static size_t padded(size_t size) {
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

static Digest checksum(const CacheSlot *slot, const Records *records) {
    Digest digest = slot->key;
    for (int i = 0; i < records->count; i++)
        digest_bytes(&digest, records->items[i].data, records->items[i].size);
    return digest;
}

Records read_cache_entry(Ctx *ctx, const CacheSlot *slot) {
    const char *path = entry_path(ctx, slot);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        fail(ctx, "there is no cache entry");
    const OpenFile *file = open_file(ctx, path);
    if (!is_ours_alone(&file->status))
        fail(ctx, "another user can write to %s", path);
    Records records = {0};
    size_t at = 0, end = (size_t)file->status.st_size;
    while (at + BLOCK <= end) {
        size_t size;
        memcpy(&size, read_part(ctx, file, at, sizeof size).data, sizeof size);
        at += BLOCK;
        if (size > end - at)
            break;
        PUSH(ctx, records, read_part(ctx, file, at, size));
        at += padded(size);
    }
    Digest digest = checksum(slot, &records);
    if (!records.count || at + sizeof digest != end ||
        memcmp(&digest, read_part(ctx, file, at, sizeof digest).data, sizeof digest) != 0)
        fail(ctx, "the cache entry is damaged");
    utimensat(AT_FDCWD, path, NULL, 0);
    return records;
}

static bool ends_with(const char *name, const char *end) {
    return strlen(name) > strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

static void close_folder(void *folder) {
    closedir(folder);
}

// Also removes what a killed process left half-written. No other file is touched.
static Entries list_entries(Ctx *ctx, const char *path) {
    Entries entries = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return entries;
    defer(ctx, close_folder, folder);
    for (const struct dirent *item; (item = readdir(folder));) {
        const char *name = format_string(ctx, "%s/%s", path, item->d_name);
        struct stat status;
        if (stat(name, &status) != 0)
            continue;
        if (ends_with(name, SUFFIX))
            PUSH(ctx, entries, ((CacheFile){name, status.st_size, status.st_mtim}));
        else if (is_temporary_file(name) && time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS)
            unlink(name);
    }
    return entries;
}

static int newest_first(const void *left, const void *right) {
    struct timespec a = ((const CacheFile *)left)->used, b = ((const CacheFile *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void trim_folder(Ctx *ctx, const char *folder, int64_t room) {
    Entries entries = list_entries(ctx, folder);
    if (entries.count)
        qsort(entries.items, (size_t)entries.count, sizeof(CacheFile), newest_first);
    for (int i = 0; i < entries.count; i++) {
        room -= entries.items[i].bytes;
        if (room < 0)
            unlink(entries.items[i].path);
    }
}

static void write_padded(FILE *stream, const void *data, size_t size) {
    static const char zeros[BLOCK];
    if (size)
        fwrite(data, 1, size, stream);
    fwrite(zeros, 1, padded(size) - size, stream);
}

void write_cache_entry(Ctx *ctx, const CacheSlot *slot, const Records *records) {
    int64_t bytes = sizeof(Digest);
    for (int i = 0; i < records->count; i++)
        bytes += (int64_t)(BLOCK + padded(records->items[i].size));
    if (bytes > slot->most_bytes)
        return;
    const char *path = entry_path(ctx, slot);
    trim_folder(ctx, folder_of(ctx, path), slot->most_bytes - bytes);
    PendingFiles pending = {0};
    FILE *stream = create_private_file(ctx, &pending, path);
    for (int i = 0; i < records->count; i++) {
        write_padded(stream, &records->items[i].size, sizeof(size_t));
        write_padded(stream, records->items[i].data, records->items[i].size);
    }
    Digest digest = checksum(slot, records);
    fwrite(&digest, sizeof digest, 1, stream);
    commit_files(ctx, &pending);
}
