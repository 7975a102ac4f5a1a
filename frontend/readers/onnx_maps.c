// Finds the labels of the inputs and outputs that ONNX declares as maps.
#include "frontend/readers/onnx_maps.h"

#include <string.h>

static bool is_op(const ModelNode *node, const char *op) {
    return strcmp(node->dialect, "onnx") == 0 && strcmp(node->op, op) == 0;
}

static const Attribute *keys_of(const ModelNode *node) {
    FOR_EACH (Attribute, keys, node->attributes)
        if (keys->count && (keys->kind == ATTRIBUTE_INTS || keys->kind == ATTRIBUTE_STRINGS))
            return keys;
    return NULL;
}

static _Noreturn void refuse_map(Ctx *ctx, const ModelInput *map) {
    fail(ctx, "value '%s': maps are not supported, except as the input of one DictVectorizer",
         map->name);
}

static void vectorise(Ctx *ctx, ModelInput *map, ModelNode *node) {
    if (map->labels->count || !is_op(node, "DictVectorizer") || !keys_of(node))
        refuse_map(ctx, map);
    map->labels = keys_of(node);
    ModelDim shape[] = {{1, NULL}, {map->labels->count, NULL}};
    map->rank = COUNT(shape);
    map->shape = COPY_ARRAY(ctx, ModelDim, shape, COUNT(shape));
    node->op = "Identity";
    node->version = 0;
    node->attributes = (Attributes){0};
}

void label_inputs(Ctx *ctx, ModelGraph *graph) {
    Map maps = {0};
    FOR_EACH (ModelInput, input, graph->inputs)
        if (input->labels)
            map_put_name(ctx, &maps, input->name, input);
    FOR_EACH (ModelNode, node, graph->nodes)
        FOR_EACH (const char, name, node->inputs)
            if (map_get_name(&maps, name))
                vectorise(ctx, map_get_name(&maps, name), node);
    FOR_EACH (ModelInput, input, graph->inputs)
        if (input->labels && !input->labels->count)
            refuse_map(ctx, input);
}

// The keys of the maps that `node` makes or passes on, or NULL.
static const Attribute *labels_of(const ModelNode *node, const Map *labels) {
    if (is_op(node, "Identity") && node->inputs.count)
        return map_get_name(labels, node->inputs.items[0]);
    return is_op(node, "ZipMap") ? keys_of(node) : NULL;
}

void label_outputs(Ctx *ctx, ModelGraph *graph) {
    Map labels = {0};
    FOR_EACH (ModelNode, node, graph->nodes) {
        const Attribute *keys = labels_of(node, &labels);
        if (keys && node->outputs.count)
            map_put_name(ctx, &labels, node->outputs.items[0], (void *)keys);
    }
    FOR_EACH (ModelInput, output, graph->declared_outputs) {
        const Attribute *keys = map_get_name(&labels, output->name);
        output->labels = keys ? keys : output->labels;
    }
}
