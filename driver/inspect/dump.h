// `fusec dump`: a stage of the compiler as text, or the whole of it as a picture or a page.
#ifndef FUSEC_DRIVER_INSPECT_DUMP_H
#define FUSEC_DRIVER_INSPECT_DUMP_H

#include "driver/job.h"

#define STAGE_NAMES "graph|core|fused|loops|c|llvm"
#define DUMP_FORMATS "text|dot|html"
#define AFTER_PREFIX "after:" // before a pass's name, makes a stage of it

typedef enum { DUMP_TEXT, DUMP_DOT, DUMP_HTML } DumpFormat;

typedef struct {
    Stage stage;
    DumpFormat format;
    int last_pass; // its position, or -1 to run them all
} Dump;

// Fails unless the two exist and go together.
Dump choose_dump(Ctx *ctx, const char *stage, const char *format);

// Returns the text, and if there is a path, adds that file to `pending`.
const char *dump_job(Job *job, Dump dump, PendingFiles *pending, const char *path);

#endif
