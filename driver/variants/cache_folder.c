// An entry is its records, each after a header with its size and a digest of the key, its place
// and its bytes. So each can be trusted as soon as it has been read.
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

#ifdef __APPLE__
#define MODIFIED st_mtimespec
#else
#define MODIFIED st_mtim
#endif

#define SUFFIX ".fusec-cache"

enum { ABANDONED_AFTER_SECONDS = 3600 };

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

typedef struct {
    size_t size;
    Digest checksum;
} RecordHeader;

static Digest checksum_of(Digest key, size_t at, Bytes record) {
    digest_integer(&key, (int64_t)at);
    digest_bytes(&key, record.data, record.size);
    return key;
}

bool has_cache_entry(Ctx *ctx, const CacheSlot *slot) {
    struct stat status;
    return lstat(entry_path(ctx, slot), &status) == 0 && S_ISREG(status.st_mode);
}

CacheReader open_cache_entry(Ctx *ctx, const CacheSlot *slot) {
    const char *path = entry_path(ctx, slot);
    const OpenFile *file = open_file(ctx, path);
    if (!is_ours_alone(&file->status))
        fail(ctx, "another user can write to %s", path);
    utimensat(AT_FDCWD, path, NULL, 0);
    return (CacheReader){file, slot->key, .end = 0};
}

size_t next_record(Ctx *ctx, CacheReader *reader) {
    RecordHeader header;
    read_into(ctx, reader->file, reader->end, sizeof header, &header);
    reader->start = reader->end + sizeof header;
    if (header.size > (size_t)reader->file->status.st_size - reader->start)
        fail(ctx, "the cache entry is damaged");
    reader->end = reader->start + header.size;
    reader->checksum = header.checksum;
    return header.size;
}

void read_record(Ctx *ctx, const CacheReader *reader, void *destination) {
    Bytes record = {destination, reader->end - reader->start};
    read_into(ctx, reader->file, reader->start, record.size, destination);
    Digest checksum = checksum_of(reader->key, reader->start, record);
    if (memcmp(&checksum, &reader->checksum, sizeof checksum) != 0)
        fail(ctx, "the cache entry is damaged");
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
            PUSH(ctx, entries, ((CacheFile){name, status.st_size, status.MODIFIED}));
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

void write_cache_entry(Ctx *ctx, const CacheSlot *slot, const Records *records) {
    int64_t bytes = 0;
    for (int i = 0; i < records->count; i++)
        bytes += (int64_t)(sizeof(RecordHeader) + records->items[i].size);
    if (bytes > slot->most_bytes)
        return;
    const char *path = entry_path(ctx, slot);
    trim_folder(ctx, folder_of(ctx, path), slot->most_bytes - bytes);
    PendingFiles pending = {0};
    FILE *stream = create_private_file(ctx, &pending, path);
    size_t at = 0;
    for (int i = 0; i < records->count; i++) {
        Bytes record = records->items[i];
        at += sizeof(RecordHeader);
        RecordHeader header = {record.size, checksum_of(slot->key, at, record)};
        fwrite(&header, sizeof header, 1, stream);
        if (record.size)
            fwrite(record.data, 1, record.size, stream);
        at += record.size;
    }
    commit_files(ctx, &pending);
}
