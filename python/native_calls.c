// Compiles for numpy arrays, and runs on them.
#include "python/native.h"

#include <string.h>

bool view_tensor(Native *self, PyObject *array, Py_buffer *view, fusec_tensor *tensor) {
    if ((PyObject *)Py_TYPE(array) != self->ndarray)
        return false;
    PyObject *dtype = PyObject_GetAttr(array, self->dtype_name);
    PyObject *type = dtype ? PyDict_GetItem(self->types, dtype) : NULL;
    Py_XDECREF(dtype);
    if (!type || PyObject_GetBuffer(array, view, PyBUF_C_CONTIGUOUS) != 0) {
        PyErr_Clear();
        return false;
    }
    tensor->type = (fusec_type)PyLong_AsLong(type);
    tensor->rank = view->ndim;
    tensor->shape = (const int64_t *)view->shape;
    tensor->data = view->buf;
    tensor->bytes = (size_t)view->len;
    bool is_aligned = (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0;
    return is_aligned && (tensor->type != FUSEC_STRING || view_as_block(view, tensor));
}

// One run. The views keep the arrays' memory in place while the GIL is released.
typedef struct {
    Native *self;
    fusec_model *handle;
    int input_count, output_count;
    fusec_tensor *inputs;
    fusec_buffer *outputs;
    Py_buffer *input_views;
    Py_buffer *rooms; // none for an output whose shape the data decides
} Call;

static void end_call(Call *call) {
    for (int i = 0; call->input_views && i < call->input_count; i++)
        PyBuffer_Release(&call->input_views[i]);
    for (int i = 0; call->rooms && i < call->output_count; i++)
        PyBuffer_Release(&call->rooms[i]);
    PyMem_Free(call->inputs);
    PyMem_Free(call->outputs);
    PyMem_Free(call->input_views);
    PyMem_Free(call->rooms);
    if (call->handle)
        return_handle(call->self, call->handle);
}

// The names are those of the last arrays. False with no exception if an array needs converting.
static bool take_inputs(Call *call, PyObject *arrays, PyObject *names) {
    call->input_count = (int)PyTuple_Size(arrays);
    call->inputs = PyMem_Calloc((size_t)call->input_count, sizeof *call->inputs);
    call->input_views = PyMem_Calloc((size_t)call->input_count, sizeof *call->input_views);
    if (!call->inputs || !call->input_views)
        return PyErr_NoMemory();
    Py_ssize_t unnamed = call->input_count - PyTuple_Size(names);
    for (int i = 0; i < call->input_count; i++) {
        fusec_tensor *input = &call->inputs[i];
        if (i >= unnamed && !PyArg_Parse(PyTuple_GetItem(names, i - unnamed), "s", &input->name))
            return false;
        if (!view_tensor(call->self, PyTuple_GetItem(arrays, i), &call->input_views[i], input))
            return false;
    }
    return true;
}

// Takes over `shape`. The view holds the only reference to the new array.
static bool allocate(Native *self, PyObject *shape, fusec_type type, Py_buffer *view) {
    PyObject *dtype = PyTuple_GetItem(self->dtypes, type);
    PyObject *array = shape ? PyObject_CallFunctionObjArgs(self->empty, shape, dtype, NULL) : NULL;
    bool is_done = array && PyObject_GetBuffer(array, view, PyBUF_WRITABLE) == 0;
    Py_XDECREF(shape);
    Py_XDECREF(array);
    return is_done;
}

static bool depends_on_data(const fusec_port *port) {
    for (int axis = 0; axis < port->rank; axis++)
        if (port->shape[axis] < 0)
            return true;
    return false;
}

static bool allocate_outputs(Call *call) {
    call->output_count = fusec_output_count(call->handle);
    call->outputs = PyMem_Calloc((size_t)call->output_count, sizeof *call->outputs);
    call->rooms = PyMem_Calloc((size_t)call->output_count, sizeof *call->rooms);
    if (!call->outputs || !call->rooms)
        return PyErr_NoMemory();
    for (int i = 0; i < call->output_count; i++) {
        const fusec_port *port = fusec_output(call->handle, i);
        Py_buffer *view = &call->rooms[i];
        bool has_room = !depends_on_data(port) && port->type != FUSEC_STRING;
        if (has_room && !allocate(call->self, shape_tuple(port, NULL), port->type, view))
            return false;
        call->outputs[i] = (fusec_buffer){view->buf, (size_t)view->len};
    }
    return true;
}

static bool add_result(Call *call, PyObject *results, int index) {
    const fusec_port *port = fusec_output(call->handle, index);
    Py_buffer *view = index < call->output_count ? &call->rooms[index] : NULL, exact = {0};
    if (!view || !view->obj || view->buf != port->data) {
        if (!allocate(call->self, shape_tuple(port, NULL), port->type, &exact))
            return false;
        if (exact.len && port->type != FUSEC_STRING)
            memcpy(exact.buf, port->data, (size_t)exact.len);
        view = &exact;
    }
    bool is_filled = port->type != FUSEC_STRING || fill_from_block(view, port->data);
    PyObject *name = is_filled ? decode_text(port->name) : NULL;
    bool is_done = name && PyDict_SetItem(results, name, view->obj) == 0;
    Py_XDECREF(name);
    PyBuffer_Release(&exact);
    return is_done;
}

static bool compile_call(Call *call, PyObject *flag) {
    fusec_model *handle = call->handle = borrow_handle(call->self, flag);
    if (!handle)
        return false;
    fusec_status status;
    WITHOUT_GIL(status = fusec_prepare(handle, call->inputs, call->input_count));
    return succeeded(call->self, handle, status);
}

static PyObject *list_outputs(Call *call) {
    PyObject *outputs = PyList_New(fusec_output_count(call->handle));
    for (int i = 0; outputs && i < PyList_Size(outputs); i++) {
        const fusec_port *port = fusec_output(call->handle, i);
        PyObject *dtype = PyTuple_GetItem(call->self->dtypes, port->type);
        PyObject *output = Py_BuildValue("ON", dtype, shape_tuple(port, NULL));
        if (!output || PyList_SetItem(outputs, i, output) != 0)
            Py_CLEAR(outputs);
    }
    return outputs;
}

static PyObject *run_compiled(Call *call) {
    fusec_model *handle = call->handle;
    if (!allocate_outputs(call))
        return NULL;
    fusec_status status;
    WITHOUT_GIL(status = fusec_call(handle, call->inputs, call->input_count, call->outputs,
                                    call->output_count));
    PyObject *results = succeeded(call->self, handle, status) ? PyDict_New() : NULL;
    for (int i = 0; results && i < fusec_output_count(handle); i++)
        if (!add_result(call, results, i))
            Py_CLEAR(results);
    return results;
}

static PyObject *compile_then(PyObject *object, PyObject *arguments, PyObject *(*finish)(Call *)) {
    PyObject *flag, *arrays, *names, *results = NULL;
    if (!PyArg_ParseTuple(arguments, "YO!O!", &flag, &PyTuple_Type, &arrays, &PyTuple_Type, &names))
        return NULL;
    Call call = {.self = (Native *)object};
    if (take_inputs(&call, arrays, names))
        results = compile_call(&call, flag) ? finish(&call) : NULL;
    else if (!PyErr_Occurred())
        results = Py_NewRef(Py_None);
    end_call(&call);
    return results;
}

PyObject *run_method(PyObject *object, PyObject *arguments) {
    return compile_then(object, arguments, run_compiled);
}

PyObject *compile_method(PyObject *object, PyObject *arguments) {
    return compile_then(object, arguments, list_outputs);
}
