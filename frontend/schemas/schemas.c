// Finds ops by name. A built-in file is searched for the names that it defines, which is quick,
// and is read as YAML only when one of them is wanted.
#include "frontend/schemas/schema.h"

#include "frontend/schemas/yaml_limits.h"
#include "ir/base/embedded.h"
#include "ir/base/limits.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *full_name;
    LIST(const EmbeddedFile *) files;
    SchemaList built_in, users;
} KnownOp;

struct Schemas {
    Ctx *ctx;
    Map ops; // by full name
    LIST(KnownOp *) all;
    Map dialects;       // the user's, and the built-in ones that have been searched
    Map searched, read; // embedded files
};

Schemas *create_schemas(Ctx *ctx) {
    Schemas *schemas = NEW(ctx, Schemas);
    schemas->ctx = ctx;
    return schemas;
}

Ctx *schemas_context(const Schemas *schemas) {
    return schemas->ctx;
}

static KnownOp *note_op(Schemas *schemas, const char *full_name) {
    KnownOp *op = map_get_name(&schemas->ops, full_name);
    if (!op) {
        op = NEW(schemas->ctx, KnownOp);
        op->full_name = full_name;
        map_put_name(schemas->ctx, &schemas->ops, full_name, op);
        PUSH(schemas->ctx, schemas->all, op);
    }
    return op;
}

static void search_file(Schemas *schemas, const EmbeddedFile *file, const char *dialect) {
    static const char marker[] = "- op: ";
    map_put(schemas->ctx, &schemas->searched, file, schemas);
    map_put_name(schemas->ctx, &schemas->dialects, dialect, schemas);
    for (const char *at = strstr(file->chars, marker); at; at = strstr(at, marker)) {
        at += strlen(marker);
        KnownOp *op = note_op(schemas, format_string(schemas->ctx, "%s.%.*s", dialect,
                                                     (int)strcspn(at, " \r\n"), at));
        PUSH(schemas->ctx, op->files, file);
    }
}

// Searches the built-in files whose dialect, and a dot, start `name`; all of them if it is NULL.
static void search_files(Schemas *schemas, const char *name) {
    for (const EmbeddedFile *file = schema_files; file->path; file++) {
        const char *folder = strchr(file->path, '/') + 1;
        size_t length = strcspn(folder, "/");
        bool is_wanted = !name || (strncmp(name, folder, length) == 0 && name[length] == '.');
        if (is_wanted && !map_get(&schemas->searched, file))
            search_file(schemas, file, copy_string(schemas->ctx, folder, length));
    }
}

bool has_dialect(Schemas *schemas, const char *dialect) {
    if (!map_get_name(&schemas->dialects, dialect))
        search_files(schemas, format_string(schemas->ctx, "%s.", dialect));
    return map_get_name(&schemas->dialects, dialect) != NULL;
}

static bool serves(const Schema *schema, int version) {
    return schema->since <= version && (!schema->until || version <= schema->until);
}

static void add_entry(Ctx *ctx, SchemaList *entries, Schema *schema) {
    FOR_EACH (Schema, other, *entries)
        if (serves(other, schema->since) || serves(schema, other->since))
            fail(ctx, "%s:%d: %s is already defined for these versions, at %s:%d", schema->path,
                 schema->line, schema->full_name, other->path, other->line);
    PUSH(ctx, *entries, schema);
}

static void read_embedded(Schemas *schemas, const EmbeddedFile *file) {
    if (map_get(&schemas->read, file))
        return;
    SchemaList list = {0};
    read_schema_file(schemas->ctx, file->path, file->chars, file->size, &list);
    map_put(schemas->ctx, &schemas->read, file, schemas);
    FOR_EACH (Schema, schema, list)
        add_entry(schemas->ctx, &note_op(schemas, schema->full_name)->built_in, schema);
}

// A misspelt name under `types` would leave its variable open to any type.
static void check_constraints(Ctx *ctx, const Schema *schema) {
    FOR_EACH (TypeConstraint, constraint, schema->constraints) {
        bool is_used = false;
        FOR_EACH (TypeVariable, variable, schema->signature->variables)
            is_used |= strcmp(variable->name, constraint->name) == 0;
        if (!is_used)
            fail(ctx, "%s:%d: the signature of %s has no type variable '%s'", schema->path,
                 schema->line, schema->name, constraint->name);
    }
}

void add_schema_text(Schemas *schemas, const char *path, const char *chars, size_t size) {
    Ctx *ctx = schemas->ctx;
    SchemaList list = {0};
    check_yaml_limits(ctx, path, (Bytes){(const uint8_t *)chars, size}, MAX_SCHEMA_BYTES);
    read_schema_file(ctx, copy_string(ctx, path, strlen(path)), chars, size, &list);
    FOR_EACH (Schema, schema, list)
        if (!schema->unsupported) { // a user hears of a mistake at once
            prepare_schema(ctx, schema);
            check_constraints(ctx, schema);
        }
    FOR_EACH (Schema, schema, list) {
        search_files(schemas, schema->full_name);
        map_put_name(ctx, &schemas->dialects, schema->dialect, schemas);
        schema->is_users = true;
        add_entry(ctx, &note_op(schemas, schema->full_name)->users, schema);
    }
}

SchemaList find_entries(Schemas *schemas, const char *full_name) {
    if (!map_get_name(&schemas->ops, full_name))
        search_files(schemas, full_name);
    KnownOp *op = map_get_name(&schemas->ops, full_name);
    if (!op)
        return (SchemaList){0};
    if (op->users.count)
        return op->users;
    FOR_EACH (const EmbeddedFile, file, op->files)
        read_embedded(schemas, file);
    return op->built_in;
}

Schema *find_schema(Schemas *schemas, const char *dialect, const char *name, int version) {
    SchemaList entries = find_entries(schemas, format_string(schemas->ctx, "%s.%s", dialect, name));
    Schema *found = NULL;
    FOR_EACH (Schema, schema, entries)
        if (!schema->unsupported &&
            (version ? serves(schema, version) : !found || schema->since > found->since))
            found = schema;
    return found && found->opset && version > found->opset ? NULL : found;
}

const char *suggest_op(Schemas *schemas, const char *name) {
    const char *in_onnx = format_string(schemas->ctx, "onnx.%s", name);
    search_files(schemas, NULL);
    FOR_EACH (KnownOp, op, schemas->all)
        if (strcmp(op->full_name, name) != 0 &&
            (strcasecmp(op->full_name, name) == 0 || strcasecmp(op->full_name, in_onnx) == 0))
            return format_string(schemas->ctx, " (did you mean %s?)", op->full_name);
    return "";
}

const char *describe_missing_op(Schemas *schemas, const char *dialect, const char *name,
                                int version) {
    Ctx *ctx = schemas->ctx;
    const char *full_name = format_string(ctx, "%s.%s", dialect, name);
    SchemaList entries = find_entries(schemas, full_name);
    FOR_EACH (Schema, schema, entries)
        if (schema->unsupported && (!version || serves(schema, version)))
            return format_string(ctx, "%s (%s)", schema->full_name, schema->unsupported);
    const Schema *newest = find_schema(schemas, dialect, name, 0);
    if (!newest || newest->is_internal)
        return format_string(ctx, "%s%s", full_name, suggest_op(schemas, full_name));
    if (newest->opset && version > newest->opset)
        return format_string(ctx, "%s at opset %d (the newest that fusec knows is %d)",
                             newest->full_name, version, newest->opset);
    return format_string(ctx, "%s at opset %d", newest->full_name, version);
}

SchemaList supported_entries(Schemas *schemas, const char *name) {
    SchemaList entries = find_entries(schemas, name);
    if (!entries.count)
        fail(schemas->ctx, "there is no op called %s%s", name, suggest_op(schemas, name));
    FOR_EACH (Schema, schema, entries)
        if (schema->unsupported)
            fail(schemas->ctx, "%s is not supported: %s", name, schema->unsupported);
    return entries;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Names list_all_ops(Schemas *schemas, const char *dialect, bool only_users) {
    if (!dialect && !only_users)
        search_files(schemas, NULL);
    if (dialect && !has_dialect(schemas, dialect))
        fail(schemas->ctx, "there is no dialect or op called %s%s", dialect,
             suggest_op(schemas, dialect));
    Names names = {0};
    FOR_EACH (KnownOp, op, schemas->all) {
        if ((only_users && !op->users.count) ||
            (dialect && strncmp(op->full_name, dialect, strlen(dialect)) != 0))
            continue;
        SchemaList entries = find_entries(schemas, op->full_name);
        if (entries.count && (!dialect || strcmp(entries.items[0]->dialect, dialect) == 0))
            PUSH(schemas->ctx, names, op->full_name);
    }
    if (names.count)
        qsort((void *)names.items, (size_t)names.count, sizeof *names.items, compare_names);
    return names;
}

static Names keep_public(Schemas *schemas, Names all) {
    Names names = {0};
    FOR_EACH (const char, name, all) {
        SchemaList entries = find_entries(schemas, name);
        if (entries.count && !entries.items[0]->is_internal && !entries.items[0]->unsupported)
            PUSH(schemas->ctx, names, name);
    }
    return names;
}

Names list_ops(Schemas *schemas, const char *dialect) {
    return keep_public(schemas, list_all_ops(schemas, dialect, false));
}

Names list_user_ops(Schemas *schemas) {
    return keep_public(schemas, list_all_ops(schemas, NULL, true));
}
