// The tensors of a run: random inputs, and the results.
#include "driver/cli/cli.h"

#include "frontend/strings/block.h"

#include <string.h>

enum { MOST_MARKED_BYTES = 1 << 24 };

void add_tensor(Ctx *ctx, Tensors *tensors, const char *name, const Array *array) {
    fusec_tensor tensor = {name,        (fusec_type)array->type, array->rank, array->shape,
                           array->data, array_bytes(array)};
    PUSH(ctx, *tensors, tensor);
}

uint64_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state >> 32;
}

// Floats lie within about 1 of zero. Integers are 0 or 1, which serves for indices and masks.
static Scalar random_element(Type type, uint64_t *state) {
    int64_t bits = (int64_t)next_random(state);
    if (type == TYPE_F16 || type == TYPE_BF16)
        return (Scalar){.i =
                            type == TYPE_F16 ? 0x3400 | (bits & 0x87ff) : 0x3e00 | (bits & 0x80ff)};
    if (is_float_type(storage_type(type)))
        return (Scalar){.f = (double)bits / INT32_MAX - 1};
    if (type == TYPE_F6E2M3 || type == TYPE_F6E3M2)
        return (Scalar){.i = bits & 0x27};
    return (Scalar){.i = bits >> (is_float_type(type) && type != TYPE_F4E2M1 ? 26 : 31)};
}

// Each is "0" or "1", so it can be cast as well.
static Array *with_random_strings(Ctx *ctx, Array *array, uint64_t *state) {
    static const uint8_t digits[] = "01";
    Bytes *strings = NEW_ARRAY(ctx, Bytes, array_count(array));
    for (int64_t i = 0, count = array_count(array); i < count; i++)
        strings[i] = (Bytes){digits + (next_random(state) >> 31), 1};
    set_strings(ctx, array, strings);
    return array;
}

// A dimension with bounds takes the upper one.
static int64_t random_size(Ctx *ctx, const fusec_model *model, const fusec_port *port, int axis) {
    if (port->shape[axis] >= 0)
        return port->shape[axis];
    const char *name = port->dim_names[axis];
    const DimSetting *dim = find_dim_setting(&model->shared->source.settings.expand, name);
    const ModelBounds *bounds = map_get_name(&model->shared->source.model->bounds, name);
    if (!dim && (!bounds || bounds->most == INT64_MAX))
        fail(ctx, "the dimension %s has no value; add --dim %s=N", name, name);
    return dim ? dim->range.hi : bounds->most;
}

static Array *random_array(Ctx *ctx, const fusec_model *model, const fusec_port *port,
                           uint64_t *state) {
    if (port->rank < 0 || port->is_sequence)
        fail(ctx, "its shape is not known; add --shape %s=1x2x3", port->name);
    int64_t *shape = NEW_ARRAY(ctx, int64_t, port->rank);
    for (int axis = 0; axis < port->rank; axis++)
        shape[axis] = random_size(ctx, model, port, axis);
    Array *array = new_array(ctx, port->type ? (Type)port->type : TYPE_F32, port->rank, shape);
    if (array->type == TYPE_STRING)
        return with_random_strings(ctx, array, state);
    void *data = allocate_data(ctx, array_bytes(array));
    for (int64_t i = 0, count = count_numbers(array); i < count; i++)
        write_element(storage_type(array->type), data, i, random_element(array->type, state));
    array->data = data;
    return array;
}

void add_random_inputs(Ctx *ctx, fusec_model *model, Tensors *tensors) {
    uint64_t state = 1;
    for (int i = 0; i < fusec_input_count(model); i++) {
        const fusec_port *port = fusec_input(model, i);
        if (count_tensors_of(ctx, tensors, port))
            continue;
        enter_place(ctx, model->shared->source.model->path);
        enter_place(ctx, format_string(ctx, "input '%s'", port->name));
        Array *array = random_array(ctx, model, port, &state);
        // A zero in a mask would hide some of the rows that are held.
        bool is_mask = model->stream && model->stream->first_rows &&
                       (is_integer_type(array->type) || array->type == TYPE_BOOL);
        for (int64_t n = 0; is_mask && n < array_count(array); n++)
            write_element(storage_type(array->type), (void *)array->data, n, (Scalar){.i = 1});
        add_tensor(ctx, tensors, port->name, array);
        leave_place(ctx);
        leave_place(ctx);
    }
}

fusec_buffer *prepare_outputs(Ctx *ctx, fusec_model *model, const Tensors *inputs) {
    const fusec_tensor *tensors = inputs->count ? inputs->items : &(fusec_tensor){0};
    require_ok(ctx, model, fusec_prepare(model, tensors, inputs->count));
    fusec_buffer *buffers = NEW_ARRAY(ctx, fusec_buffer, fusec_output_count(model));
    for (int i = 0; i < fusec_output_count(model); i++) {
        const fusec_port *port = fusec_output(model, i);
        size_t bytes = port->type == FUSEC_STRING ? 0 : port->bytes;
        for (int axis = 0; axis < port->rank; axis++)
            bytes = port->shape[axis] < 0 ? 0 : bytes; // the library will hold it
        buffers[i] = (fusec_buffer){allocate_data(ctx, bytes), bytes};
    }
    return buffers;
}

Results run_once(Ctx *ctx, fusec_model *model, const Tensors *inputs) {
    fusec_buffer *buffers = prepare_outputs(ctx, model, inputs);
    int count = fusec_output_count(model);
    for (int i = 0; i < count; i++) // so that an element that is never written shows
        if (buffers[i].bytes <= MOST_MARKED_BYTES)
            memset(buffers[i].data, 0xcd, buffers[i].bytes);
    show_progress("running");
    require_ok(ctx, model, fusec_call(model, inputs->items, inputs->count, buffers, count));
    Results results = {0};
    for (int i = 0; i < fusec_output_count(model); i++) {
        const fusec_port *port = fusec_output(model, i);
        Result *result = NEW(ctx, Result);
        result->name = format_string(ctx, "%s", port->name);
        result->array = new_array(ctx, (Type)port->type, port->rank, port->shape);
        result->array->data = port->data;
        if (i >= count || port->data != buffers[i].data)
            result->array = copy_array(ctx, result->array);
        PUSH(ctx, results, result);
    }
    return results;
}

ModelInput declared_output(const fusec_model *model, int index) {
    return as_declared(outputs_of(model)->items[index]);
}

Arrays arrays_of_output(Ctx *ctx, const Results *results, const char *name) {
    Arrays arrays = {0};
    FOR_EACH (Result, result, *results)
        if (strcmp(result->name, name) == 0)
            return (Arrays){&result->array, 1, 1};
    FOR_EACH (Result, result, *results)
        if (strcmp(result->name, sequence_item_name(ctx, name, arrays.count)) == 0)
            PUSH(ctx, arrays, result->array);
    return arrays;
}
