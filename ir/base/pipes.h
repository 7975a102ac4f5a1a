// Reading a pipe, which has no size and can be read only once.
#ifndef FUSEC_IR_BASE_PIPES_H
#define FUSEC_IR_BASE_PIPES_H

#include "ir/base/context.h"

// Also true of a socket, which is what some programs give a child as its standard input.
bool is_pipe(const char *path);

// Reads the pipe to its end, into a file in memory. The innermost `protect` closes the descriptor.
int drain_pipe(Ctx *ctx, const char *path);

#endif
