// What a GraphDef leaves unsaid about its ops, and how their attributes map to those of `ge`.
#include "frontend/readers/tensorflow_ops.h"

#include "frontend/readers/fields.h"

#include <inttypes.h>
#include <string.h>

// The ops whose name in `ge` is another.
static const struct {
    const char *from, *to;
} renamed_ops[] = {
    {"AddV2", "Add"},
    {"BatchMatMulV2 BatchMatMulV3", "BatchMatMul"},
    {"EnsureShape PlaceholderWithDefault PreventGradient Snapshot StopGradient", "Identity"},
    {"FusedBatchNormV2 FusedBatchNormV3", "FusedBatchNorm"},
    {"InTopK", "InTopKD"},
    {"InTopKV2", "InTopK"},
    {"Inv", "Reciprocal"},
    {"PadV2", "Pad"},
    {"Rint", "Round"},
    {"ScatterNdNonAliasingAdd TensorScatterAdd", "ScatterNonAliasingAdd"},
    {"StatefulPartitionedCall", "PartitionedCall"},
    {"StatelessIf", "If"},
    {"StatelessWhile", "While"},
    {"TensorStridedSliceUpdate", "StridedSliceAssign"},
    {"TopKV2", "TopK"},
    {"TruncateMod", "Mod"},
};

// These repeat what the inputs say, or only tune an engine or training.
static const char ignored_attributes[] =
    "N config config_proto executor_type exponential_avg_factor grad_a grad_b grad_x grad_y "
    "message parallel_iterations summarize use_cudnn_on_gpu";

// The type attributes that choose a result's type. The others repeat an input's.
static const char result_types[] = "DstT Tout element_dtype out_type output_type";

// Within a function, an output goes by its name. These are not their op's first.
static const struct {
    const char *ops, *name;
    int place;
} later_outputs[] = {
    {"TopK", "indices", 1},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", "backprop", 1},
    {"FusedBatchNorm", "batch_mean", 1},
    {"FusedBatchNorm", "batch_variance", 2},
    {"FusedBatchNorm", "reserve_space_1", 3},
    {"FusedBatchNorm", "reserve_space_2", 4},
    {"FusedBatchNorm", "reserve_space_3", 5},
};

const char *name_in_ge(const char *op) {
    for (int i = 0; i < COUNT(renamed_ops); i++)
        if (is_one_of(op, renamed_ops[i].from))
            return renamed_ops[i].to;
    return op;
}

const Tensorflow__Value *find_node_value(const Tensorflow__Node *from, const char *name) {
    static const Tensorflow__Value absent = TENSORFLOW__VALUE__INIT;
    for (size_t i = 0; i < from->n_attributes; i++)
        if (strcmp(from->attributes[i]->name, name) == 0 && from->attributes[i]->value)
            return from->attributes[i]->value;
    return &absent;
}

static Attribute *type_attribute(Ctx *ctx, const char *name, int code) {
    return text_attribute(ctx, name, ATTRIBUTE_STRING,
                          type_name(require_tensorflow_type(ctx, code)));
}

// NULL for a shape, a function or a type that says nothing new.
static Attribute *read_attribute(Ctx *ctx, const char *name, const Tensorflow__Value *from) {
    const Tensorflow__List *list = from->list;
    if (from->has_i)
        return int_attribute(ctx, name, ATTRIBUTE_INT, &from->i, 1);
    if (from->has_b)
        return int_attribute(ctx, name, ATTRIBUTE_INT,
                             COPY_ARRAY(ctx, int64_t, &(int64_t){from->b}, 1), 1);
    if (from->has_f)
        return float_attribute(ctx, name, ATTRIBUTE_FLOAT, &from->f, 1);
    if (from->has_s)
        return string_attribute(ctx, name, ATTRIBUTE_STRING, &from->s, 1);
    if (from->has_type && is_one_of(name, result_types))
        return type_attribute(ctx, name, from->type);
    if (list && list->n_floats)
        return float_attribute(ctx, name, ATTRIBUTE_FLOATS, list->floats, list->n_floats);
    if (list && list->n_strings)
        return string_attribute(ctx, name, ATTRIBUTE_STRINGS, list->strings, list->n_strings);
    if (list && list->n_ints)
        return int_attribute(ctx, name, ATTRIBUTE_INTS, list->ints, list->n_ints);
    return NULL;
}

// Whether it is an attribute that `ge` lacks, at the value that asks for nothing. At any other it
// is passed on, for the schema to refuse if the node is needed.
static bool is_idle(const Attribute *attribute) {
    const char *name = attribute->name;
    if (attribute->kind == ATTRIBUTE_STRING && strcmp(name, "bad_indices_policy") == 0)
        return !*attribute->strings[0] || is_one_of(attribute->strings[0], "DEFAULT ERROR");
    if (attribute->kind == ATTRIBUTE_INT &&
        is_one_of(name, "resize_if_index_out_of_bounds Truncate"))
        return attribute->ints[0] == 0;
    return attribute->kind == ATTRIBUTE_INT && strcmp(name, "incompatible_shape_error") == 0;
}

void read_node_attributes(Ctx *ctx, const Tensorflow__Node *from, ModelNode *node) {
    for (size_t i = 0; i < from->n_attributes; i++) {
        const char *name = from->attributes[i]->name;
        const Tensorflow__Value *value = from->attributes[i]->value;
        if (!value || *name == '_' || is_one_of(name, ignored_attributes))
            continue;
        bool types_indices = strcmp(node->op, "TopK") == 0 && strcmp(name, "index_type") == 0;
        Attribute *attribute = types_indices ? type_attribute(ctx, name, value->type)
                                             : read_attribute(ctx, name, value);
        if (attribute && !is_idle(attribute))
            PUSH(ctx, node->attributes, attribute);
    }
}

static int64_t count_data_inputs(const Tensorflow__Node *from) {
    int64_t count = 0;
    for (size_t i = 0; i < from->n_inputs; i++)
        count += *from->inputs[i] != '^';
    return count;
}

// A function with no result is given one, for its checks to hang on.
static int64_t count_results(const Tensorflow__Node *call) {
    const Tensorflow__List *list = find_node_value(call, "Tout")->list;
    return list && list->n_types ? (int64_t)list->n_types : 1;
}

int count_node_outputs(Ctx *ctx, const Tensorflow__Node *from) {
    const char *op = name_in_ge(from->op);
    int64_t count = is_one_of(op, "TopK")           ? 2
                    : is_one_of(op, "Split SplitV") ? find_node_value(from, "num_split")->i
                    : is_one_of(op, "Unpack")       ? find_node_value(from, "num")->i
                    : is_one_of(op, "IdentityN ShapeN While") ? count_data_inputs(from)
                    : is_one_of(op, "If PartitionedCall")     ? count_results(from)
                                                              : 1;
    if (count < 0 || count > MAX_NODE_OUTPUTS)
        fail(ctx, "%" PRId64 " outputs are outside the limits of 0 and %d", count,
             MAX_NODE_OUTPUTS);
    return (int)count;
}

int place_of_output(const char *op, const char *name) {
    for (int i = 0; i < COUNT(later_outputs); i++)
        if (is_one_of(name_in_ge(op), later_outputs[i].ops) &&
            strcmp(name, later_outputs[i].name) == 0)
            return later_outputs[i].place;
    return 0;
}
