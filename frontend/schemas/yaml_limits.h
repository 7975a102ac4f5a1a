// libyaml has no limits of its own, and is slow on deep nesting and on many anchors.
#ifndef FUSEC_FRONTEND_SCHEMAS_YAML_LIMITS_H
#define FUSEC_FRONTEND_SCHEMAS_YAML_LIMITS_H

#include "ir/base/files.h"

// Fails if the first document of `text` is past a limit, which for its size is `most_bytes` with
// each alias written out. Malformed YAML passes, for the reader to report.
void check_yaml_limits(Ctx *ctx, const char *path, Bytes text, int most_bytes);

#endif
