// Reading whole files.
#ifndef FUSEC_IR_FILES_H
#define FUSEC_IR_FILES_H

#include "ir/collections.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// Maps a regular file for as long as the context lives. Fails with the path and the cause.
Bytes read_file(Ctx *ctx, const char *path);

// For a path that the user gave, and that is read only once. A pipe is waited for.
Bytes read_file_or_pipe(Ctx *ctx, const char *path);

// Like `read_file`, for a file that the model at `owner` names. It must lie in the model's folder.
Bytes read_file_beside(Ctx *ctx, const char *owner, const char *name);

// Fails if a file that `reader` got from `read_file_beside` has been written to since.
void require_unchanged_files(Ctx *ctx, const Ctx *reader);

// Calls `visit` on each file that the context has read, newest first, and then gives its pages
// back to the system until they are next touched.
void visit_files(Ctx *ctx, void (*visit)(void *state, Bytes contents), void *state);

// The path of a file that the context has read, from 0 for the newest; NULL past the oldest.
const char *path_of_file(const Ctx *ctx, int index);

// Like `read_file`, but fails unless no other user can write to the file that was opened.
Bytes read_private_file(Ctx *ctx, const char *path);
bool is_ours_alone(const struct stat *status);

// Fails with "cannot ACTION PATH", and the cause that is in errno.
_Noreturn void fail_on_file(Ctx *ctx, const char *action, const char *path);

const char *folder_of(Ctx *ctx, const char *path); // "." if `path` names none
const char *base_name(const char *path);

#endif
