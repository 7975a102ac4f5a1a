// Writing files so that none is ever seen half-written, or by a user who could not read it before.
#ifndef FUSEC_IR_BASE_OUTPUT_FILES_H
#define FUSEC_IR_BASE_OUTPUT_FILES_H

#include "ir/base/files.h"

// Makes Ctrl-C and its like wait until the enclosing `protect` has ended and cleaned up.
void hold_interrupts(Ctx *ctx);

// Files that appear together or not at all. They are written under temporary names, which are
// removed when the enclosing `protect` ends; `commit_files` puts them all in place first.
typedef LIST(struct PendingFile *) PendingFiles;

// Follows links, and makes missing folders. A file that is replaced keeps its permissions, and a
// stream is written to at once. Errors in writing are reported at the commit.
FILE *create_file(Ctx *ctx, PendingFiles *pending, const char *path);

// For this user alone, in place of whatever is there. The folder must exist.
FILE *create_private_file(Ctx *ctx, PendingFiles *pending, const char *path);

void commit_files(Ctx *ctx, PendingFiles *pending);
bool is_temporary_file(const char *path);

// Whether `path` is a device, a pipe, or an open descriptor such as /dev/stdout.
bool is_stream(Ctx *ctx, const char *path);

// Makes those of the folders above `path` that are missing.
void make_folders(Ctx *ctx, const char *path, mode_t mode);

#endif
