// One entry of a schema file, and a graph in text: what the interpreter runs.
#ifndef FUSEC_FRONTEND_SCHEMAS_SCHEMA_H
#define FUSEC_FRONTEND_SCHEMAS_SCHEMA_H

#include "frontend/schemas/schemas.h"
#include "frontend/syntax/syntax.h"
#include "ir/base/files.h"

typedef uint32_t TypeSet; // bit n stands for Type n

typedef struct {
    const char *name;
    TypeSet allowed;
} TypeVariable;

typedef enum {
    PARAMETER_TENSOR,
    PARAMETER_INT,
    PARAMETER_FLOAT,
    PARAMETER_BOOL,
    PARAMETER_INTS,
    PARAMETER_FLOATS,
    PARAMETER_STR,
    PARAMETER_STRS,
    PARAMETER_TYPE,
    PARAMETER_SEQUENCE,
    PARAMETER_GRAPH,
    PARAMETER_ANY
} ParameterKind;

// A parameter, or a result, which has no name.
typedef struct {
    const char *name;
    ParameterKind kind;
    Type type;    // of a tensor, if it is fixed
    int variable; // of a tensor, if it has one; otherwise -1
    bool is_optional, is_variadic;
    Syntax *fallback;
} Parameter;

typedef LIST(Parameter *) OpParameters;

typedef struct {
    OpParameters parameters, results;
    int input_count; // the parameters before the semicolon
    LIST(TypeVariable *) variables;
} OpSignature;

// An entry of `types`, such as T: [float, i32].
typedef struct {
    const char *name;
    Names members;
} TypeConstraint;

typedef struct {
    const char *dialect, *name;
    const char *full_name;
    const char *path;
    int line;
    int since, until, opset; // 0 where the file gives none
    bool is_elementwise, is_internal, is_users;
    const char *unsupported; // if set, why fusec leaves this op out; it has nothing else
    const char *doc;
    SourceExcerpt *like, *gradient; // its claims, which only claims.c interprets
    LIST(SourceExcerpt *) pairs;    // likewise, of `inplace`: "X and the result"
    LIST(TypeConstraint *) constraints;
    SourceExcerpt *signature_source, *body_source;
    LIST(SourceExcerpt *) examples;

    // Parsed on first use, by `prepare_schema`.
    OpSignature *signature;
    Syntaxes body;
} Schema;

typedef LIST(Schema *) SchemaList;

// Appends the entries of a file.
void read_schema_file(Ctx *ctx, const char *path, const char *chars, size_t size, SchemaList *list);

void prepare_schema(Ctx *ctx, Schema *schema);
TypeSet find_type_set(const char *name); // of a type or a group; 0 if there is none

Ctx *schemas_context(const Schemas *schemas);
bool has_dialect(Schemas *schemas, const char *dialect);

// All the entries of an op such as "onnx.Add"; none if it is unknown.
SchemaList find_entries(Schemas *schemas, const char *full_name);
SchemaList supported_entries(Schemas *schemas, const char *name); // fails if it is not one

// The entry that serves `version`, where 0 means the newest; NULL if there is none.
Schema *find_schema(Schemas *schemas, const char *dialect, const char *name, int version);

// For a name that lacks only its case or "onnx.", such as " (did you mean onnx.Relu?)"; else "".
const char *suggest_op(Schemas *schemas, const char *name);

// Why `find_schema` found nothing, such as "onnx.Add at opset 99 (the newest known is 25)".
const char *describe_missing_op(Schemas *schemas, const char *dialect, const char *name,
                                int version);

typedef struct Script {
    const SourceExcerpt *source;
    const char *graph_text; // the source, from the word `graph` on
    Syntaxes statements;
    Schema *subject;            // of an example: the op that its bare name means
    const char *constants_path; // the file that `stored` reads, or NULL
    Bytes constants;
} Script;

#endif
