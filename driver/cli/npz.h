// numpy's .npz files, from savez or savez_compressed.
#ifndef FUSEC_DRIVER_CLI_NPZ_H
#define FUSEC_DRIVER_CLI_NPZ_H

#include "ir/base/files.h"

typedef struct {
    const char *name; // without .npy
    Bytes npy;
} NpzMember;

typedef LIST(NpzMember *) NpzMembers;

// In the archive's order; there is at least one.
NpzMembers read_npz(Ctx *ctx, Bytes bytes);

#endif
