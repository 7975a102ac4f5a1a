// Reading whole files.
#ifndef FUSEC_IR_BASE_FILES_H
#define FUSEC_IR_BASE_FILES_H

#include "ir/base/collections.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// Reads a regular file, whose bytes then last as long as the context, whatever becomes of the file.
// They are aligned to DATA_ALIGNMENT. Fails with the path and the cause.
Bytes read_file(Ctx *ctx, const char *path);

// For a path that the user gave, and that is read only once. A pipe is waited for.
Bytes read_file_or_pipe(Ctx *ctx, const char *path);

// Like `read_file`, for a file that the model at `owner` names. It must lie in the model's folder.
Bytes read_file_beside(Ctx *ctx, const char *owner, const char *name);

bool file_exists(Ctx *ctx, const char *path);

typedef struct {
    const char *path;
    int descriptor;
    struct stat status;
} OpenFile;

// A regular file, which stays open until the innermost `protect` ends.
const OpenFile *open_file(Ctx *ctx, const char *path);

// Reads into memory from allocate_data, and fails if the file ends too soon.
Bytes read_part(Ctx *ctx, const OpenFile *file, size_t offset, size_t size);
void read_into(Ctx *ctx, const OpenFile *file, size_t offset, size_t size, void *destination);

bool is_ours_alone(const struct stat *status);

// Fails with "cannot ACTION PATH", and the cause that is in errno.
_Noreturn void fail_on_file(Ctx *ctx, const char *action, const char *path);

const char *folder_of(Ctx *ctx, const char *path); // "." if `path` names none
const char *base_name(const char *path);

#endif
