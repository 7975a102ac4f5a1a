// Finds the model in a Core ML package, a folder whose manifest is JSON and so also YAML.
#include "frontend/readers/readers.h"
#include "frontend/schemas/yaml_limits.h"
#include "ir/base/limits.h"
#include "ir/base/text.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    Bytes bytes;
    yaml_parser_t parser;
    yaml_document_t document;
    const char *model_file;
} Manifest;

static void release_parser(void *parser) {
    yaml_parser_delete(parser);
}

static void release_document(void *document) {
    yaml_document_delete(document);
}

static const char *text_of(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static const yaml_node_t *member(Ctx *ctx, yaml_document_t *document, const yaml_node_t *object,
                                 const char *key) {
    if (object && object->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = object->data.mapping.pairs.start;
             pair < object->data.mapping.pairs.top; pair++)
            if (strcmp(text_of(yaml_document_get_node(document, pair->key)), key) == 0)
                return yaml_document_get_node(document, pair->value);
    fail(ctx, "'%s' is missing", key);
}

static void read_manifest(Ctx *ctx, void *argument) {
    Manifest *manifest = argument;
    yaml_document_t *document = &manifest->document;
    if (!yaml_parser_initialize(&manifest->parser))
        fail_out_of_memory(ctx);
    defer(ctx, release_parser, &manifest->parser);
    yaml_parser_set_input_string(&manifest->parser, manifest->bytes.data, manifest->bytes.size);
    if (!yaml_parser_load(&manifest->parser, document))
        fail(ctx, "line %zu is not valid JSON", manifest->parser.problem_mark.line + 1);
    defer(ctx, release_document, document);
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const char *identifier = text_of(member(ctx, document, root, "rootModelIdentifier"));
    const yaml_node_t *item =
        member(ctx, document, member(ctx, document, root, "itemInfoEntries"), identifier);
    manifest->model_file =
        format_string(ctx, "Data/%s", text_of(member(ctx, document, item, "path")));
}

const char *manifest_of_package(Ctx *ctx, const char *path) {
    return format_string(ctx, "%s%sManifest.json", path, *base_name(path) ? "/" : "");
}

Model *read_coreml_package(Ctx *ctx, const char *path, Bytes manifest_bytes) {
    const char *manifest_path = manifest_of_package(ctx, path);
    Manifest manifest = {.bytes = manifest_bytes};
    check_yaml_limits(ctx, manifest_path, manifest_bytes, MAX_MANIFEST_BYTES);
    enter_place(ctx, manifest_path);
    if (!protect(ctx, read_manifest, &manifest))
        fail_again(ctx);
    Bytes bytes = read_file_beside(ctx, manifest_path, manifest.model_file);
    leave_place(ctx);
    const char *file =
        format_string(ctx, "%s/%s", folder_of(ctx, manifest_path), manifest.model_file);
    Model *model = read_coreml(ctx, file, bytes);
    if (!model)
        refuse_file(ctx, file, bytes, FORMAT_COREML);
    model->path = path;
    return model;
}
