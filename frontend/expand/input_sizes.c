#include "frontend/expand/input_sizes.h"

#include "frontend/expand/state_pairs.h"
#include "ir/graph/assumptions.h"

#include <inttypes.h>
#include <strings.h>

// The bounds of open dimensions in the library, by how many there are: their product, with a few
// channels and squared by an attention, must not overflow.
static const int bits_by_count[] = {22, 22, 18, 14};

typedef struct {
    Interpreter *in;
    Scope *dims;
    int bits;
} Sizer;

static int64_t given_size(const InputTensor *input, int axis) {
    return input->setting && input->setting->array.rank > axis ? input->setting->array.shape[axis]
                                                               : -1;
}

static const char *name_by_place(Ctx *ctx, const InputTensor *input, int axis) {
    return format_string(ctx, "%s_%d", input->name, axis);
}

ModelDim declared_dim(Ctx *ctx, const InputTensor *input, int axis) {
    ModelDim dim = input->declared->rank < 0 ? (ModelDim){-1, NULL} : input->declared->shape[axis];
    if (dim.size < 0 && (!dim.name || !*dim.name))
        dim.name = name_by_place(ctx, input, axis);
    return dim;
}

// Exporters write these for any size that they do not know.
static bool is_placeholder(const char *name) {
    static const char *const names[] = {"None", "?", "-1", "*", "unk", "unknown"};
    for (int i = 0; i < COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return false;
}

// The name under which an open axis gets its size.
static const char *dim_name(const Interpreter *in, const InputTensor *input, int axis) {
    const char *name = declared_dim(in->ctx, input, axis).name;
    bool is_own = is_placeholder(name) && !find_dim_setting(in->options, name);
    return is_own ? name_by_place(in->ctx, input, axis) : name;
}

static Expr *define_dim(Sizer *sizer, const char *name, Range range, int64_t likely) {
    Interpreter *in = sizer->in;
    Expr *size = range.lo == range.hi ? integer(in->ctx, range.lo)
                                      : add_input_dim(in->graph, name, range, likely);
    map_put_name(in->ctx, &in->symbol_names, name, size);
    bind_name(in, sizer->dims, name, untyped(size));
    return size;
}

static Expr *find_dim(const Sizer *sizer, const char *name) {
    const NamedValue *known = find_binding(sizer->dims, name);
    return known ? known->value.expr : NULL;
}

static void note_call_value(Interpreter *in, Expr *size, int64_t given) {
    if (!is_constant(size))
        map_put(in->ctx, &in->graph->call_values, size, integer(in->ctx, given));
}

void require_declared_bounds(Ctx *ctx, const Model *model, const char *name, Range sizes) {
    const ModelBounds *bounds = map_get_name(&model->bounds, name);
    if (bounds && sizes.lo < bounds->least)
        fail(ctx, "%s cannot be %" PRId64 ": the model was exported for at least %" PRId64, name,
             sizes.lo, bounds->least);
    if (bounds && sizes.hi > bounds->most)
        fail(ctx, "%s cannot be %" PRId64 ": the model was exported for at most %" PRId64, name,
             sizes.hi, bounds->most);
}

// A name is a hint: two axes that have it are one size if they are equal in this call.
static Expr *open_size(Sizer *sizer, const InputTensor *input, int axis) {
    Interpreter *in = sizer->in;
    const char *name = dim_name(in, input, axis);
    const ModelBounds *bounds = map_get_name(&in->model->bounds, name);
    int64_t given = given_size(input, axis);
    Expr *namesake = find_dim(sizer, name);
    Expr *other = namesake ? map_get(&in->graph->call_values, namesake) : NULL;
    if (namesake && is_integer(other ? other : namesake, given))
        return namesake;
    if (namesake)
        name = name_by_place(in->ctx, input, axis);
    bool is_fixed = !given || is_forced(in->options, name) || is_forced(in->options, input->name);
    Range range = is_fixed ? (Range){given, given} : range_around(given, sizer->bits);
    if (bounds && !is_fixed)
        range = (Range){range.lo > bounds->least ? range.lo : bounds->least,
                        range.hi < bounds->most ? range.hi : bounds->most};
    Expr *size = define_dim(sizer, name, range, usual_size(input, axis).likely);
    note_call_value(in, size, given);
    if (namesake)
        add_guard(in->graph, binary(in->ctx, OP_NE, size, namesake));
    return size;
}

// NULL if neither the file, the options nor the call give it.
static Expr *size_from_settings(Sizer *sizer, const InputTensor *input, int axis) {
    Interpreter *in = sizer->in;
    int64_t given = given_size(input, axis), declared = declared_dim(in->ctx, input, axis).size;
    const char *name = declared < 0 ? dim_name(in, input, axis) : NULL;
    const DimSetting *setting = name ? find_dim_setting(in->options, name) : NULL;
    Expr *size = name ? NULL : integer(in->ctx, declared);
    if (name && (setting || given >= 0))
        require_declared_bounds(in->ctx, in->model, name,
                                setting ? setting->range : (Range){given, given});
    if (setting && !(size = find_dim(sizer, name)))
        size = define_dim(sizer, name, setting->range, usual_size(input, axis).likely);
    if (size && given >= 0 && (given < size->range.lo || given > size->range.hi))
        fail(in->ctx, "axis %d of the input %s has the size %s, but was given %" PRId64, axis,
             quote_string(in->ctx, input->name), describe_value(in, untyped(size)), given);
    if (size || given < 0)
        return size;
    if (input->setting->open_axes >> axis & 1)
        return open_size(sizer, input, axis);
    if (!find_dim(sizer, name))
        bind_name(in, sizer->dims, name, integer_value(in, given));
    return integer(in->ctx, given);
}

static int64_t nearest_in_bounds(const ModelBounds *bounds, int64_t size) {
    return size < bounds->least ? bounds->least : size > bounds->most ? bounds->most : size;
}

static Expr *suggested_size(Sizer *sizer, const InputTensor *input, int axis) {
    Interpreter *in = sizer->in;
    const char *name = dim_name(in, input, axis);
    if (find_dim(sizer, name))
        return find_dim(sizer, name);
    const int64_t *fallback = input->declared->fallback_shape;
    if (fallback)
        return define_dim(sizer, name, (Range){fallback[axis], fallback[axis]}, fallback[axis]);
    UsualSize usual = usual_size(input, axis);
    int64_t least = in->options->least_suggested, highest_least = usual.ample / 16;
    least = least < highest_least ? least : highest_least;
    DimSetting suggestion = {name, {least > 1 ? least : 1, usual.ample}};
    const ModelBounds *bounds = map_get_name(&in->model->bounds, name);
    bool is_fixed = is_forced(in->options, name), has_end = bounds && bounds->most < INT64_MAX;
    if (is_fixed)
        suggestion.range = (Range){usual.likely, usual.likely};
    else if (has_end)
        suggestion.range = (Range){1, bounds->most};
    if (bounds)
        suggestion.range = (Range){nearest_in_bounds(bounds, suggestion.range.lo),
                                   nearest_in_bounds(bounds, suggestion.range.hi)};
    if (is_fixed || !has_end)
        PUSH(in->ctx, in->suggested, COPY_ARRAY(in->ctx, DimSetting, &suggestion, 1));
    return define_dim(sizer, name, suggestion.range, usual.likely);
}

static int count_open_names(Interpreter *in, const InputTensors *inputs) {
    Map names = {0};
    FOR_EACH (InputTensor, input, *inputs)
        for (int axis = 0; input->setting && axis < input->rank; axis++)
            if (input->setting->open_axes >> axis & 1)
                map_put_name(in->ctx, &names, dim_name(in, input, axis), input);
    return (int)names.count;
}

static void find_state_shape(Sizer *sizer, InputTensor *input) {
    Interpreter *in = sizer->in;
    const char **open_names = NEW_ARRAY(in->ctx, const char *, input->rank + 1);
    map_put_name(in->ctx, &in->state_axes, input->name, (void *)open_names);
    for (int axis = 0; axis < input->rank; axis++) {
        if (declared_dim(in->ctx, input, axis).size >= 0) {
            input->shape[axis] = size_from_settings(sizer, input, axis);
        } else if (given_size(input, axis) >= 0) {
            input->shape[axis] = integer(in->ctx, given_size(input, axis));
        } else {
            open_names[axis] = dim_name(in, input, axis);
            input->shape[axis] = open_state_size(in, sizer->dims, open_names[axis]);
        }
    }
}

static void find_call_shapes(Interpreter *in, const InputTensors *inputs, Scope *dims) {
    int count = count_open_names(in, inputs), last = COUNT(bits_by_count) - 1;
    Sizer sizer = {in, dims, .bits = bits_by_count[count < last ? count : last]};
    FOR_EACH (InputTensor, input, *inputs)
        for (int axis = 0; axis < input->rank; axis++)
            input->shape[axis] = size_from_settings(&sizer, input, axis);
    FOR_EACH (InputTensor, input, *inputs) {
        for (int axis = 0; axis < input->rank; axis++) {
            if (!input->shape[axis])
                input->shape[axis] = suggested_size(&sizer, input, axis);
            if (in->graph->call_values.count &&
                given_size(input, axis) >= 0) // the user's bounds too
                note_call_value(in, input->shape[axis], given_size(input, axis));
        }
    }
}

void find_input_shapes(Interpreter *in, const InputTensors *inputs, Scope *dims) {
    InputTensors of_call = {0};
    FOR_EACH (InputTensor, input, *inputs)
        if (!pair_of_input(&in->state_pairs, input->name))
            PUSH(in->ctx, of_call, input);
    find_call_shapes(in, &of_call, dims);
    FOR_EACH (InputTensor, input, *inputs)
        if (pair_of_input(&in->state_pairs, input->name))
            find_state_shape(&(Sizer){in, dims, 0}, input);
}
