// Prints a core graph as `.fuse` text: the `core` stage.
#include "frontend/expansion.h"

void print_core_text(Text *text, const Graph *graph, const ConstantFile *file) {
    (void)graph, (void)file;
    fail(text->ctx, "the core stage cannot be printed yet");
}
