// numpy's .npz files: a zip archive with a .npy file for each array. Only the command line reads
// them, so that the library does without minizip.
#include "driver/cli/npz.h"

#include "ir/base/text.h"

#include <string.h>
#include <unzip.h>

enum { MOST_DEFLATE_RATIO = 1032, BLOCK_BYTES = 1 << 30 };

typedef struct {
    Bytes bytes;
    unzFile zip;
    uint64_t unclaimed_bytes; // members that overlap could unpack to any size
    NpzMembers members;
} Archive;

static void *open_in_memory(void *unused, const void *archive, int mode) {
    (void)unused, (void)mode;
    Bytes bytes = ((const Archive *)archive)->bytes;
    return fmemopen((void *)bytes.data, bytes.size, "rb");
}

static void close_zip(void *zip) {
    unzClose(zip);
}

static void require_intact(Ctx *ctx, bool is_intact) {
    if (!is_intact)
        fail(ctx, "the .npz archive is cut short or damaged");
}

static const char *name_of_array(Ctx *ctx, unzFile zip, size_t length) {
    char *name = allocate(ctx, length + 1, 1);
    require_intact(ctx, !unzGetCurrentFileInfo64(zip, NULL, name, length, NULL, 0, NULL, 0));
    char *extension = strrchr(name, '.');
    if (!extension || strcmp(extension, ".npy") != 0)
        fail(ctx, "this zip archive is not a .npz: it holds %s", quote_string(ctx, name));
    *extension = '\0';
    return name;
}

static Bytes unpack_member(Ctx *ctx, Archive *archive, const unz_file_info64 *info) {
    if (info->flag & 1 || (info->compression_method && info->compression_method != Z_DEFLATED))
        fail(ctx, "the archive is encrypted, or compressed in a way that numpy does not use");
    require_intact(ctx, info->compressed_size <= archive->unclaimed_bytes &&
                            info->uncompressed_size <= info->compressed_size * MOST_DEFLATE_RATIO);
    archive->unclaimed_bytes -= info->compressed_size;
    size_t size = info->uncompressed_size;
    uint8_t *data = allocate_data(ctx, size);
    require_intact(ctx, unzOpenCurrentFile(archive->zip) == UNZ_OK);
    for (size_t at = 0; at < size;) {
        unsigned wanted = size - at < BLOCK_BYTES ? (unsigned)(size - at) : BLOCK_BYTES;
        int got = unzReadCurrentFile(archive->zip, data + at, wanted);
        require_intact(ctx, got > 0);
        at += (size_t)got;
    }
    require_intact(ctx, unzCloseCurrentFile(archive->zip) == UNZ_OK); // tests the checksum
    return (Bytes){data, size};
}

static void read_members(Ctx *ctx, void *argument) {
    Archive *archive = argument;
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = open_in_memory;
    unzFile zip = archive->zip = unzOpen2_64(archive, &functions);
    if (!zip)
        fail(ctx, "the .npz archive has no arrays, or is cut short or damaged");
    defer(ctx, close_zip, zip);
    int status = unzGoToFirstFile(zip);
    for (; status == UNZ_OK; status = unzGoToNextFile(zip)) {
        unz_file_info64 info;
        require_intact(ctx, !unzGetCurrentFileInfo64(zip, &info, NULL, 0, NULL, 0, NULL, 0));
        NpzMember *member = NEW(ctx, NpzMember);
        member->name = name_of_array(ctx, zip, info.size_filename);
        member->npy = unpack_member(ctx, archive, &info);
        PUSH(ctx, archive->members, member);
    }
    require_intact(ctx, status == UNZ_END_OF_LIST_OF_FILE);
}

NpzMembers read_npz(Ctx *ctx, Bytes bytes) {
    Archive archive = {.bytes = bytes, .unclaimed_bytes = bytes.size};
    if (!protect(ctx, read_members, &archive))
        fail_again(ctx);
    return archive.members;
}
