// A program without its code: all that a caller of the compiled code needs to know. As records it
// can go to the disk cache, or leave the context of its compilation behind.
#ifndef FUSEC_DRIVER_VARIANTS_INTERFACE_H
#define FUSEC_DRIVER_VARIANTS_INTERFACE_H

#include "driver/variants/cache_folder.h"
#include "ir/loops/program.h"

// The records of the constants point to the program's own data.
Records flatten_interface(Ctx *ctx, const Program *program);

// Gives the arguments, dimensions, constants, messages and sizes. The records must be intact; only
// those of the constants are needed afterwards.
Program *restore_interface(Ctx *ctx, const Records *records);

size_t constant_bytes(const Buffer *constant);

#endif
