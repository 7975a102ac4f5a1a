// What a schema says of its op beyond its meaning, as small models that put it to the test.
// docs/schemas.md describes the claims, and driver/cli/claims.c runs the models.
#ifndef FUSEC_FRONTEND_SCHEMAS_CLAIMS_H
#define FUSEC_FRONTEND_SCHEMAS_CLAIMS_H

#include "frontend/schemas/schemas.h"

// Each is tested by a model with the inputs of one of the op's examples.
typedef enum {
    CLAIM_LIKE,        // its outputs are the counterpart's, which may be fewer than the op's
    CLAIM_UNLIKE,      // `like: none`, which has no model
    CLAIM_GRADIENT,    // they are the first result, its gradient, and that of each float input
    CLAIM_NO_GRADIENT, // they are the first two of those
    CLAIM_IN_PLACE     // it holds the pair in temporaries, with the names below
} ClaimKind;

#define PAIR_INPUT "output_0"
#define PAIR_RESULT "output_1"

// It points to no schema, so serves any Schemas that have read the same files.
typedef struct {
    ClaimKind kind;
    const char *op, *label, *place;   // "caffe2.Add", "caffe2.Add like", "arithmetic.yaml:40"
    int entry, pair;                  // by number
    int first_example, example_count; // those of the entry, as `read_example` numbers them
} Claim;

typedef LIST(Claim *) Claims;

Claims list_claims(Schemas *schemas, const char *op);

// The model that tests a claim on an example, or NULL if that says nothing of it. Fails if the
// claim is malformed.
Example *read_claim_example(Schemas *schemas, const Claim *claim, int number);

// The ONNX op whose name is that of `op`, but for case and underscores; otherwise NULL.
const char *find_onnx_namesake(Schemas *schemas, const char *op);

#endif
