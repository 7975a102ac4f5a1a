// Reads the entries of one schema file from YAML. Signatures and bodies are left as text.
#include "frontend/schemas/schema.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

typedef struct {
    Ctx *ctx;
    const char *path, *chars;
    size_t size;
    SchemaList *list;
    yaml_parser_t parser;
    yaml_document_t document;
} SchemaReader;

static const char missing_header[] = "a schema file needs the keys version, dialect and ops";

static int line_of(const yaml_node_t *node) {
    return (int)node->start_mark.line + 1;
}

static _Noreturn void fail_on_line(SchemaReader *reader, int line, const char *cause) {
    fail(reader->ctx, "%s:%d: %s", reader->path, line, cause);
}

static yaml_node_t *node_at(SchemaReader *reader, int index) {
    return yaml_document_get_node(&reader->document, index);
}

static const char *read_text(SchemaReader *reader, const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE)
        fail_on_line(reader, line_of(node),
                     "expected text; quote it if it holds \": \" or starts with a bracket");
    return copy_string(reader->ctx, (const char *)node->data.scalar.value,
                       node->data.scalar.length);
}

static int read_version(SchemaReader *reader, const yaml_node_t *node) {
    char *end;
    long version = strtol(read_text(reader, node), &end, 10);
    if (*end || version < 1 || version > INT32_MAX)
        fail_on_line(reader, line_of(node), "expected a whole number, from 1");
    return (int)version;
}

static bool read_flag(SchemaReader *reader, const yaml_node_t *node) {
    const char *text = read_text(reader, node);
    bool is_true = strcasecmp(text, "true") == 0;
    if (!is_true && strcasecmp(text, "false") != 0)
        fail_on_line(reader, line_of(node), "expected true or false");
    return is_true;
}

static SourceExcerpt *read_source(SchemaReader *reader, const yaml_node_t *node) {
    SourceExcerpt *source = NEW(reader->ctx, SourceExcerpt);
    *source = (SourceExcerpt){reader->path, line_of(node), read_text(reader, node)};
    source->first_line += node->data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    return source;
}

// Anything but a sequence counts as a sequence of one.
static int count_items(const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return 1;
    return (int)(node->data.sequence.items.top - node->data.sequence.items.start);
}

static const yaml_node_t *item_at(SchemaReader *reader, const yaml_node_t *node, int index) {
    if (node->type != YAML_SEQUENCE_NODE)
        return node;
    return node_at(reader, node->data.sequence.items.start[index]);
}

typedef void (*KeyReader)(SchemaReader *reader, const char *key, const yaml_node_t *value,
                          void *into);

static void read_mapping(SchemaReader *reader, const yaml_node_t *node, KeyReader read,
                         void *into) {
    if (node->type != YAML_MAPPING_NODE)
        fail_on_line(reader, line_of(node), "expected keys and their values");
    Map seen = {0};
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *key = read_text(reader, node_at(reader, pair->key));
        if (map_get_name(&seen, key))
            fail_on_line(reader, line_of(node_at(reader, pair->key)),
                         format_string(reader->ctx, "the key '%s' is given twice", key));
        map_put_name(reader->ctx, &seen, key, pair);
        read(reader, key, node_at(reader, pair->value), into);
    }
}

static _Noreturn void fail_on_key(SchemaReader *reader, const char *key, const yaml_node_t *value) {
    fail_on_line(reader, line_of(value), format_string(reader->ctx, "unknown key '%s'", key));
}

static void read_constraint(SchemaReader *reader, const char *key, const yaml_node_t *value,
                            void *into) {
    TypeConstraint *constraint = NEW(reader->ctx, TypeConstraint);
    constraint->name = key;
    for (int i = 0; i < count_items(value); i++) {
        const char *member = read_text(reader, item_at(reader, value, i));
        if (!find_type_set(member))
            fail_on_line(reader, line_of(value),
                         format_string(reader->ctx, "'%s' is not a type or a group", member));
        PUSH(reader->ctx, constraint->members, member);
    }
    PUSH(reader->ctx, ((Schema *)into)->constraints, constraint);
}

// Any value, list or list of lists is taken as text: only the check of a claim judges it.
static SourceExcerpt *read_claim(SchemaReader *reader, const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return read_source(reader, node);
    Text text = {.ctx = reader->ctx};
    for (int i = 0; i < count_items(node); i++) {
        const yaml_node_t *item = item_at(reader, node, i);
        for (int j = 0; j < count_items(item); j++)
            print(&text, "%s%s", i + j ? " and " : "", read_text(reader, item_at(reader, item, j)));
    }
    SourceExcerpt source = {reader->path, line_of(node), text_string(&text)};
    return COPY_ARRAY(reader->ctx, SourceExcerpt, &source, 1);
}

static void read_op_key(SchemaReader *reader, const char *key, const yaml_node_t *value,
                        void *into) {
    Schema *schema = into;
    if (strcmp(key, "op") == 0)
        schema->name = read_text(reader, value);
    else if (strcmp(key, "sig") == 0)
        schema->signature_source = read_source(reader, value);
    else if (strcmp(key, "body") == 0)
        schema->body_source = read_source(reader, value);
    else if (strcmp(key, "doc") == 0)
        schema->doc = read_text(reader, value);
    else if (strcmp(key, "types") == 0)
        read_mapping(reader, value, read_constraint, schema);
    else if (strcmp(key, "since") == 0)
        schema->since = read_version(reader, value);
    else if (strcmp(key, "until") == 0)
        schema->until = read_version(reader, value);
    else if (strcmp(key, "elementwise") == 0)
        schema->is_elementwise = read_flag(reader, value);
    else if (strcmp(key, "internal") == 0)
        schema->is_internal = read_flag(reader, value);
    else if (strcmp(key, "unsupported") == 0)
        schema->unsupported = read_text(reader, value);
    else if (strcmp(key, "inplace") == 0)
        for (int i = 0; i < count_items(value); i++)
            PUSH(reader->ctx, schema->pairs, read_claim(reader, item_at(reader, value, i)));
    else if (strcmp(key, "like") == 0)
        schema->like = read_claim(reader, value);
    else if (strcmp(key, "gradient") == 0)
        schema->gradient = read_claim(reader, value);
    else if (strcmp(key, "examples") == 0)
        for (int i = 0; i < count_items(value); i++)
            PUSH(reader->ctx, schema->examples, read_source(reader, item_at(reader, value, i)));
    else
        fail_on_key(reader, key, value);
}

typedef struct {
    int version, opset;
    const char *dialect;
    const yaml_node_t *ops;
} Header;

static void read_file_key(SchemaReader *reader, const char *key, const yaml_node_t *value,
                          void *into) {
    Header *header = into;
    if (strcmp(key, "version") == 0)
        header->version = read_version(reader, value);
    else if (strcmp(key, "opset") == 0)
        header->opset = read_version(reader, value);
    else if (strcmp(key, "dialect") == 0)
        header->dialect = read_text(reader, value);
    else if (strcmp(key, "ops") == 0)
        header->ops = value;
    else
        fail_on_key(reader, key, value);
}

static void read_op(SchemaReader *reader, const Header *header, const yaml_node_t *node) {
    Schema *schema = NEW(reader->ctx, Schema);
    *schema = (Schema){.dialect = header->dialect,
                       .opset = header->opset,
                       .path = reader->path,
                       .line = line_of(node)};
    read_mapping(reader, node, read_op_key, schema);
    if (!schema->name ||
        !(schema->unsupported || (schema->signature_source && schema->body_source)))
        fail_on_line(reader, schema->line, "an op needs the keys op, sig and body");
    schema->full_name = format_string(reader->ctx, "%s.%s", schema->dialect, schema->name);
    PUSH(reader->ctx, *reader->list, schema);
}

static void release_parser(void *parser) {
    yaml_parser_delete(parser);
}

static void release_document(void *document) {
    yaml_document_delete(document);
}

// Says what libyaml does not: the line of a bad byte, and the blanks that look like spaces.
static _Noreturn void fail_on_yaml(SchemaReader *reader) {
    Ctx *ctx = reader->ctx;
    const yaml_parser_t *parser = &reader->parser;
    if (!parser->problem)
        fail_out_of_memory(ctx);
    bool has_bad_byte = parser->error == YAML_READER_ERROR;
    size_t end = has_bad_byte ? parser->problem_offset : reader->size;
    int line = 1, last = has_bad_byte ? INT32_MAX : (int)parser->problem_mark.line + 1;
    const char *hint = "";
    for (const char *at = copy_string(ctx, reader->chars, end); *at && line <= last; at++) {
        if (line == last && *at == '\t')
            hint = "; indent with spaces, not tabs";
        else if (line >= last - 1 && strncmp(at, "\xc2\xa0", 2) == 0)
            hint = "; this line or the one above has a no-break space";
        line += *at == '\n';
    }
    fail(ctx, "%s:%d: this is not valid YAML: %s%s", reader->path, has_bad_byte ? line : last,
         parser->problem, has_bad_byte ? "; save it as UTF-8 text" : hint);
}

// A later version may have other keys, and they may come first.
static void check_version(SchemaReader *reader, const char *key, const yaml_node_t *value,
                          void *into) {
    (void)into;
    int version = strcmp(key, "version") == 0 ? read_version(reader, value) : 1;
    if (version > 1)
        fail(reader->ctx,
             "%s:%d: this is a schema file of version %d, and this fusec reads version 1 only",
             reader->path, line_of(value), version);
}

// Each document of a file has a header of its own.
static void read_document(SchemaReader *reader, const yaml_node_t *root) {
    Header header = {0};
    read_mapping(reader, root, check_version, NULL);
    read_mapping(reader, root, read_file_key, &header);
    if (!header.version || !header.dialect || !header.ops)
        fail_on_line(reader, line_of(root), missing_header);
    for (int i = 0; i < count_items(header.ops); i++)
        read_op(reader, &header, item_at(reader, header.ops, i));
}

// NULL after the last document.
static const yaml_node_t *load_document(SchemaReader *reader) {
    yaml_document_delete(&reader->document);
    if (!yaml_parser_load(&reader->parser, &reader->document))
        fail_on_yaml(reader);
    return yaml_document_get_root_node(&reader->document);
}

static void read_documents(Ctx *ctx, void *argument) {
    SchemaReader *reader = argument;
    if (!yaml_parser_initialize(&reader->parser))
        fail_out_of_memory(ctx);
    defer(ctx, release_parser, &reader->parser);
    defer(ctx, release_document, &reader->document);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->chars,
                                 reader->size);
    bool is_empty = true;
    for (const yaml_node_t *root = load_document(reader); root; root = load_document(reader)) {
        if (root->type == YAML_SCALAR_NODE && !root->data.scalar.length) // after a stray ---
            continue;
        read_document(reader, root);
        is_empty = false;
    }
    if (is_empty)
        fail_on_line(reader, 1, missing_header);
}

void read_schema_file(Ctx *ctx, const char *path, const char *chars, size_t size,
                      SchemaList *list) {
    SchemaReader reader = {
        .ctx = ctx, .path = path, .chars = size ? chars : "", .size = size, .list = list};
    if (!protect(ctx, read_documents, &reader)) // so that libyaml's memory goes at once
        fail_again(ctx);
}
