// Reading whole files, and writing them so that none is ever seen half-written.
#ifndef FUSEC_IR_FILES_H
#define FUSEC_IR_FILES_H

#include "ir/collections.h"

#include <stdio.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// Maps a regular file for as long as the context lives. Fails with the path and the cause.
Bytes read_file(Ctx *ctx, const char *path);

// Likewise for a file that the model at `owner` names, which must lie in the model's folder.
Bytes read_file_beside(Ctx *ctx, const char *owner, const char *name);

// Fails if a file that `reader` got from `read_file_beside` has been written to since.
void require_unchanged_files(Ctx *ctx, const Ctx *reader);

// Calls `visit` on each file that the context has read, newest first, and then gives its pages
// back to the system until they are next touched.
void visit_files(Ctx *ctx, void (*visit)(void *state, Bytes contents), void *state);

// The path of a file that the context has read, from 0 for the newest; NULL past the oldest.
const char *path_of_file(const Ctx *ctx, int index);

// Makes Ctrl-C and its like wait until the enclosing `protect` has ended and cleaned up.
void hold_interrupts(Ctx *ctx);

// Files that appear together or not at all. They are written under temporary names, which are
// removed when the enclosing `protect` ends; `commit_files` puts them all in place first.
typedef LIST(struct PendingFile *) PendingFiles;

// Makes the missing folders of `path`. Errors in writing to the stream are reported at the commit.
FILE *create_file(Ctx *ctx, PendingFiles *pending, const char *path);
void commit_files(Ctx *ctx, PendingFiles *pending);
bool is_temporary_file(const char *path);

const char *folder_of(Ctx *ctx, const char *path); // "." if `path` names none
const char *base_name(const char *path);

#endif
