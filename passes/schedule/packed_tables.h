// Constants that a gather reads, and a later product packs.
#ifndef FUSEC_PASSES_SCHEDULE_PACKED_TABLES_H
#define FUSEC_PASSES_SCHEDULE_PACKED_TABLES_H

#include "passes/schedule/storage.h"

// Fills in `storage->packed_tables`.
void find_packed_tables(Storage *storage, const Graph *graph);

// One element of `table`: from its packed copy, if it has one and data decides the offset.
Expr *read_table(const Storage *storage, Buffer *table, Expr *offset, Expr *count);

#endif
