// The options of TensorFlow Lite's ops, which become attributes.
#include "frontend/readers/tflite/reader.h"

#include <inttypes.h>

typedef enum {
    FIELD_INT,
    FIELD_FACTOR, // an integer that is 1 if absent
    FIELD_BOOL,
    FIELD_TRUE, // a bool that is true if absent
    FIELD_FLOAT,
    FIELD_INTS,
    FIELD_SUBGRAPH,
    FIELD_PADDING,
    FIELD_ACTIVATION,
    FIELD_MIRROR
} FieldKind;

typedef struct {
    const char *name; // NULL for a field that says nothing new
    FieldKind kind;
} OptionField;

enum { MOST_FIELDS = 7, MOST_WORDS = 6 };

enum { WHILE_OPTIONS = 93 };

// clang-format off
#define ACTIVATION {"activation", FIELD_ACTIVATION}
#define WINDOW {"padding", FIELD_PADDING}, {"stride_w", FIELD_INT}, {"stride_h", FIELD_INT}
#define DILATIONS {"dilation_w", FIELD_FACTOR}, {"dilation_h", FIELD_FACTOR}
#define RESIZING {"align_corners", FIELD_BOOL}, {"half_pixel_centers", FIELD_BOOL}

// By the number of each kind of table in the union BuiltinOptions.
static const OptionField tables[][MOST_FIELDS] = {
    [1] = {WINDOW, ACTIVATION, DILATIONS},
    [2] = {WINDOW, {0}, ACTIVATION, DILATIONS},
    [5] = {WINDOW, {"filter_width", FIELD_INT}, {"filter_height", FIELD_INT}, ACTIVATION},
    [6] = {{"rank", FIELD_INT}, ACTIVATION},
    [8] = {ACTIVATION, {"shuffled_weights", FIELD_BOOL}, {"keep_num_dims", FIELD_BOOL}},
    [9] = {{"beta", FIELD_FLOAT}},
    [10] = {{"axis", FIELD_INT}, ACTIVATION},
    [11] = {ACTIVATION, {"pot_scale_int16", FIELD_TRUE}},
    [12] = {ACTIVATION},
    [13] = {{"radius", FIELD_INT}, {"bias", FIELD_FLOAT}, {"alpha", FIELD_FLOAT},
            {"beta", FIELD_FLOAT}},
    [15] = {{0}, {0}, RESIZING},
    [17] = {{"new_shape", FIELD_INTS}},
    [19] = {{"block_size", FIELD_INT}},
    [21] = {ACTIVATION},
    [23] = {{"axis", FIELD_INT}, {"batch_dims", FIELD_INT}},
    [27] = {{"keep_dims", FIELD_BOOL}},
    [28] = {ACTIVATION, {"pot_scale_int16", FIELD_TRUE}},
    [29] = {ACTIVATION},
    [30] = {{"squeeze_dims", FIELD_INTS}},
    [32] = {{"begin_mask", FIELD_INT}, {"end_mask", FIELD_INT}, {"ellipsis_mask", FIELD_INT},
            {"new_axis_mask", FIELD_INT}, {"shrink_axis_mask", FIELD_INT}, {"offset", FIELD_BOOL}},
    [35] = {{"num_splits", FIELD_INT}},
    [49] = {WINDOW, ACTIVATION},
    [59] = {{0}, {"axis", FIELD_INT}},
    [61] = {{"axis", FIELD_INT}},
    [64] = {{"num", FIELD_INT}, {"axis", FIELD_INT}},
    [71] = {ACTIVATION, {"cell_clip", FIELD_FLOAT}, {"proj_clip", FIELD_FLOAT},
            {"time_major", FIELD_BOOL}},
    [74] = {RESIZING},
    [75] = {{"alpha", FIELD_FLOAT}},
    [77] = {{"mode", FIELD_MIRROR}},
    [79] = {{"num_splits", FIELD_INT}},
    [92] = {{"then_branch", FIELD_SUBGRAPH}, {"else_branch", FIELD_SUBGRAPH}},
    [WHILE_OPTIONS] = {{"condition", FIELD_SUBGRAPH}, {"body", FIELD_SUBGRAPH}},
    [94] = {{"block_size", FIELD_INT}},
    [101] = {{"adj_x", FIELD_BOOL}, {"adj_y", FIELD_BOOL}},
    [102] = {{"exclusive", FIELD_BOOL}, {"reverse", FIELD_BOOL}},
    [116] = {{"approximate", FIELD_BOOL}},
};
// clang-format on

static const char *const words[][MOST_WORDS] = {
    [FIELD_PADDING] = {"SAME", "VALID"},
    [FIELD_ACTIVATION] = {"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"},
    [FIELD_MIRROR] = {"REFLECT", "SYMMETRIC"},
};

static Attribute *read_word(Ctx *ctx, FlatTable table, int number, OptionField field) {
    int64_t code = flat_integer(table, number, TYPE_U8);
    if (code >= MOST_WORDS || !words[field.kind][code])
        fail(ctx, "its %s has the unknown code %" PRId64, field.name, code);
    return text_attribute(ctx, field.name, ATTRIBUTE_STRING, words[field.kind][code]);
}

static Attribute *read_number(Ctx *ctx, FlatTable table, int number, OptionField field) {
    if (field.kind == FIELD_FLOAT) {
        float value = (float)flat_scalar(table, number, TYPE_F32, (Scalar){.f = 0}).f;
        return float_attribute(ctx, field.name, ATTRIBUTE_FLOAT, &value, 1);
    }
    Type type = field.kind == FIELD_BOOL || field.kind == FIELD_TRUE ? TYPE_U8 : TYPE_I32;
    Scalar fallback = {.i = field.kind == FIELD_FACTOR || field.kind == FIELD_TRUE};
    int64_t value = flat_scalar(table, number, type, fallback).i;
    return int_attribute(ctx, field.name, ATTRIBUTE_INT, COPY_ARRAY(ctx, int64_t, &value, 1), 1);
}

static Attribute *read_option(LiteReader *reader, FlatTable table, int number, OptionField field) {
    Ctx *ctx = reader->ctx;
    if (field.kind == FIELD_INTS) {
        FlatVector ints = flat_vector(table, number, TYPE_I32);
        return int_attribute(ctx, field.name, ATTRIBUTE_INTS, flat_integers(ints),
                             (size_t)ints.count);
    }
    if (field.kind == FIELD_SUBGRAPH) {
        ModelGraph *graph = read_lite_subgraph(reader, flat_integer(table, number, TYPE_I32));
        Attribute attribute = {field.name, ATTRIBUTE_GRAPH, 1, .graph = graph};
        return COPY_ARRAY(ctx, Attribute, &attribute, 1);
    }
    return words[field.kind][0] ? read_word(ctx, table, number, field)
                                : read_number(ctx, table, number, field);
}

// The numbers of the body's results whose whole shapes the file states.
static Attribute *list_fixed_results(Ctx *ctx, const ModelGraph *body) {
    LIST(int64_t) fixed = {0};
    FOR_EACH (ModelInput, result, body->declared_outputs) {
        bool is_fixed = result->rank > 0; // a rank of 0 may also be an unknown one
        for (int axis = 0; axis < result->rank; axis++)
            is_fixed &= result->shape[axis].size >= 0;
        if (is_fixed)
            PUSH(ctx, fixed, result_at);
    }
    return int_attribute(ctx, "fixed", ATTRIBUTE_INTS, fixed.items, (size_t)fixed.count);
}

void add_lite_options(LiteReader *reader, FlatTable op, ModelNode *node) {
    int64_t kind = flat_integer(op, LITE_OP_OPTIONS_KIND, TYPE_U8);
    FlatTable table = flat_table(op, LITE_OP_OPTIONS);
    for (int number = 0; kind < COUNT(tables) && number < MOST_FIELDS; number++)
        if (tables[kind][number].name)
            PUSH(reader->ctx, node->attributes,
                 read_option(reader, table, number, tables[kind][number]));
    if (kind == WHILE_OPTIONS)
        PUSH(reader->ctx, node->attributes,
             list_fixed_results(reader->ctx,
                                node->attributes.items[node->attributes.count - 1]->graph));
}
