// A quantised integer q stands for (q - zero point) * scale; the two numbers are its grid. The file
// keeps a grid with its tensor, and an op is given those of its operands as attributes.
#include "frontend/readers/tflite/reader.h"
#include "ir/base/text.h"
#include "ir/expr/expr.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { TENSOR_QUANTISATION = 4 };
enum { SCALES = 2, ZERO_POINTS, DETAILS_KIND, QUANTISED_AXIS = 6 };

typedef struct {
    int count; // 0 if the tensor is not quantised
    double *scales;
    int64_t *zeros, *axis;
} Grids;

static Grids read_grids(const LiteTensor *tensor) {
    Ctx *ctx = tensor->table.file->ctx;
    FlatTable table = flat_table(tensor->table, TENSOR_QUANTISATION);
    FlatVector scales = flat_vector(table, SCALES, TYPE_F32);
    FlatVector zeros = flat_vector(table, ZERO_POINTS, TYPE_I64);
    if (flat_integer(table, DETAILS_KIND, TYPE_U8))
        fail(ctx, "%s is quantised by blocks or in a way of its own, which is not supported",
             quote_string(ctx, tensor->name));
    if (!scales.count || !is_integer_type(lite_type(tensor)))
        return (Grids){0};
    if (zeros.count != scales.count && zeros.count != 1)
        fail(ctx, "%s has %d scales, but %d zero points", quote_string(ctx, tensor->name),
             scales.count, zeros.count);
    Grids grids = {scales.count, NEW_ARRAY(ctx, double, scales.count),
                   NEW_ARRAY(ctx, int64_t, scales.count), NEW(ctx, int64_t)};
    *grids.axis = flat_integer(table, QUANTISED_AXIS, TYPE_I32);
    Range range = type_range(lite_type(tensor));
    for (int i = 0; i < grids.count; i++) {
        double scale = grids.scales[i] = flat_item(scales, i).f;
        int64_t zero = grids.zeros[i] = flat_item(zeros, i % zeros.count).i;
        if (!isfinite(scale) || scale < 0 || zero < range.lo || zero > range.hi)
            fail(ctx, "%s has the scale %s and the zero point %" PRId64 ", which no %s can have",
                 quote_string(ctx, tensor->name), format_float(ctx, scale, false), zero,
                 type_name(lite_type(tensor)));
    }
    return grids;
}

int64_t lite_zero_point(const LiteTensor *tensor) {
    Grids grids = read_grids(tensor);
    return grids.count ? grids.zeros[0] : 0;
}

static void add_floats(Ctx *ctx, ModelNode *node, const char *name, double *floats, int count) {
    Attribute attribute = {name, ATTRIBUTE_FLOATS, count, .floats = floats};
    if (count)
        PUSH(ctx, node->attributes, COPY_ARRAY(ctx, Attribute, &attribute, 1));
}

static void add_grids_along_axis(Ctx *ctx, ModelNode *node, char letter, const LiteTensor *tensor) {
    Grids grids = read_grids(tensor);
    if (!grids.count)
        return;
    int zero_count = 1;
    for (int i = 1; i < grids.count; i++)
        zero_count = grids.zeros[i] == grids.zeros[0] ? zero_count : grids.count;
    add_floats(ctx, node, format_string(ctx, "%c_scales", letter), grids.scales, grids.count);
    PUSH(ctx, node->attributes,
         int_attribute(ctx, format_string(ctx, "%c_zeros", letter), ATTRIBUTE_INTS, grids.zeros,
                       (size_t)zero_count));
    if (grids.count > 1)
        PUSH(ctx, node->attributes,
             int_attribute(ctx, format_string(ctx, "%c_axis", letter), ATTRIBUTE_INT, grids.axis,
                           1));
}

// Among several, a tensor that has no grid gets a scale of 0.
static void add_pairs(Ctx *ctx, ModelNode *node, char letter, LiteTensor *const *tensors,
                      int count) {
    double *pairs = NEW_ARRAY(ctx, double, 2 * (size_t)count), *pair = pairs;
    bool has_any = false;
    for (int i = 0; i < count; i++, pair += 2) {
        Grids grids = tensors[i] ? read_grids(tensors[i]) : (Grids){0};
        if (grids.count > 1)
            fail(ctx, "%s has a scale for each channel, but this op takes one for all",
                 quote_string(ctx, tensors[i]->name));
        if (grids.count) {
            pair[0] = grids.scales[0];
            pair[1] = (double)grids.zeros[0];
            has_any = true;
        }
    }
    add_floats(ctx, node, format_string(ctx, "%c_grid", letter), pairs, has_any ? 2 * count : 0);
}

static void describe_operands(Ctx *ctx, ModelNode *node, const char *words, LiteTensors tensors) {
    for (int i = 0; i < tensors.count && *words && *words != '>'; i++) {
        size_t length = strcspn(words, " ");
        const LiteTensor *tensor = tensors.items[i];
        if (words[1] == '*')
            add_pairs(ctx, node, *words, tensors.items + i, tensors.count - i);
        else if (tensor && words[1] == '[')
            add_grids_along_axis(ctx, node, *words, tensor);
        else if (*words != '-')
            add_pairs(ctx, node, *words, tensors.items + i, 1);
        if (tensor && words[length - 1] == ':')
            PUSH(ctx, node->attributes,
                 text_attribute(ctx, "y_type", ATTRIBUTE_STRING, type_name(lite_type(tensor))));
        words += length + (words[length] == ' ');
    }
}

void add_lite_grids(LiteGraph *graph, const LiteOperator *op, ModelNode *node) {
    Ctx *ctx = graph->reader->ctx;
    const char *words = op->builtin.operands;
    if (!words)
        return;
    describe_operands(ctx, node, words, op->inputs);
    if (strchr(words, '>'))
        describe_operands(ctx, node, strchr(words, '>') + 2, op->outputs);
    FlatVector inner = flat_vector(op->table, LITE_OP_INTERMEDIATES, TYPE_I32);
    describe_operands(ctx, node, "t*", read_lite_tensors(graph, inner));
}

static void add_property(Ctx *ctx, Model *model, const char *key, const char *value) {
    PUSH(ctx, model->properties, COPY_ARRAY(ctx, ModelNote, (&(ModelNote){key, value}), 1));
}

void note_lite_grid(Model *model, const LiteTensor *port) {
    Ctx *ctx = port->table.file->ctx;
    Grids grids = read_grids(port);
    if (grids.count != 1)
        return;
    add_property(ctx, model, format_string(ctx, "%s.scale", port->name),
                 format_float(ctx, grids.scales[0], false));
    add_property(ctx, model, format_string(ctx, "%s.zero_point", port->name),
                 format_string(ctx, "%" PRId64, grids.zeros[0]));
}
