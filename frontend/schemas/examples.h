// An example as it is parsed, for claims.c to make other models of. Private to frontend/schemas/.
#ifndef FUSEC_FRONTEND_SCHEMAS_EXAMPLES_H
#define FUSEC_FRONTEND_SCHEMAS_EXAMPLES_H

#include "frontend/expand/expansion.h"

typedef struct {
    Example *example;
    Syntax *assignment; // the model's last statement, which gives its outputs
    Interpreter *in;    // has run those before it, and holds the inputs as constants
} ParsedExample;

ParsedExample parse_example(Schemas *schemas, Schema *schema, const SourceExcerpt *source);

// Makes so many results the model's outputs: output_0, output_1 and so on.
void name_example_results(const ParsedExample *parsed, int count);

#endif
