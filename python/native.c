// fusec._native: fusec.h as a Python type. It takes dense numpy arrays only, and leaves all
// conversion to the package. Whatever may take long runs without the GIL.
#include "python/native.h"

#include "driver/options/table.h"

#include <string.h>

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "a buffer's shape serves as a tensor's");

PyObject *decode_text(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace")
                : Py_NewRef(Py_None);
}

bool succeeded(Native *self, fusec_model *handle, fusec_status status) {
    if (status == FUSEC_OK)
        return true;
    PyObject *message = decode_text(fusec_error(handle));
    if (message)
        PyErr_SetObject(PyTuple_GetItem(self->errors, status), message);
    Py_XDECREF(message);
    return false;
}

static PyObject *none_or_error(Native *self, fusec_status status) {
    return succeeded(self, self->model, status) ? Py_NewRef(Py_None) : NULL;
}

static int is_set(void *flag) {
    return __atomic_load_n((char *)flag, __ATOMIC_RELAXED);
}

fusec_model *borrow_handle(Native *self, PyObject *flag) {
    fusec_model *handle = self->stream;
    if (!handle)
        handle = self->idle_count ? self->idle[--self->idle_count] : fusec_share(self->model);
    if (!handle)
        PyErr_NoMemory();
    fusec_set_interrupt(handle, is_set, PyByteArray_AsString(flag));
    return handle;
}

void return_handle(Native *self, fusec_model *handle) {
    fusec_set_interrupt(handle, NULL, NULL);
    if (handle == self->stream)
        return;
    if (self->idle_count < MAX_IDLE)
        self->idle[self->idle_count++] = handle;
    else
        WITHOUT_GIL(fusec_destroy(handle));
}

static void destroy(PyObject *object) {
    Native *self = (Native *)object;
    while (self->idle_count)
        fusec_destroy(self->idle[--self->idle_count]);
    fusec_destroy(self->model);
    PyObject *held[] = {self->ndarray, self->empty,      self->dtypes,
                        self->types,   self->dtype_name, self->errors};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        Py_XDECREF(held[i]);
    PyTypeObject *type = Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *ndarray, *empty, *dtypes, *types, *errors;
    if (!PyArg_ParseTuple(arguments, "OOO!O!O!", &ndarray, &empty, &PyTuple_Type, &dtypes,
                          &PyDict_Type, &types, &PyTuple_Type, &errors))
        return NULL;
    Native *self = (Native *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    self->ndarray = Py_NewRef(ndarray);
    self->empty = Py_NewRef(empty);
    self->dtypes = Py_NewRef(dtypes);
    self->types = Py_NewRef(types);
    self->errors = Py_NewRef(errors);
    self->dtype_name = PyUnicode_InternFromString("dtype");
    self->model = fusec_create();
    if (self->dtype_name && self->model)
        return &self->base;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

static PyObject *set_option(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *option, *value;
    if (!PyArg_ParseTuple(arguments, "sy", &option, &value))
        return NULL;
    return none_or_error(self, fusec_set(self->model, option, value));
}

static PyObject *bind_input(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    fusec_tensor tensor = {0};
    Py_buffer view = {0};
    PyObject *array;
    if (!PyArg_ParseTuple(arguments, "sO", &tensor.name, &array))
        return NULL;
    PyObject *result = NULL;
    if (view_tensor(self, array, &view, &tensor))
        result = none_or_error(self, fusec_bind(self->model, &tensor));
    else if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "expected a dense array");
    PyBuffer_Release(&view);
    return result;
}

static PyObject *load(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *path;
    PyObject *flag;
    if (!PyArg_ParseTuple(arguments, "Yy", &flag, &path))
        return NULL;
    fusec_status status;
    fusec_set_interrupt(self->model, is_set, PyByteArray_AsString(flag));
    WITHOUT_GIL(status = fusec_load_file(self->model, path));
    fusec_set_interrupt(self->model, NULL, NULL);
    return none_or_error(self, status);
}

static PyObject *add_file(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *path, *contents;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "yy#", &path, &contents, &size))
        return NULL;
    fusec_status status;
    WITHOUT_GIL(status = fusec_add_file(self->model, path, contents, (size_t)size));
    return none_or_error(self, status);
}

static PyObject *copy_file(PyObject *object, PyObject *arguments) {
    fusec_model *model = ((Native *)object)->model;
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    size_t size = fusec_copy_file(model, index, NULL, 0);
    PyObject *contents = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (contents)
        fusec_copy_file(model, index, PyBytes_AsString(contents), size);
    return contents;
}

static PyObject *get_file(PyObject *object, PyObject *arguments) {
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    const char *path = fusec_file(((Native *)object)->model, index);
    return path ? PyUnicode_DecodeFSDefault(path) : Py_NewRef(Py_None);
}

PyObject *shape_tuple(const fusec_port *port, const char *const *names) {
    if (port->rank < 0)
        return Py_NewRef(Py_None);
    PyObject *shape = PyTuple_New(port->rank);
    for (int axis = 0; shape && axis < port->rank; axis++) {
        PyObject *size = names && port->shape[axis] < 0 ? decode_text(names[axis])
                                                        : PyLong_FromLongLong(port->shape[axis]);
        if (!size || PyTuple_SetItem(shape, axis, size) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *labels_of(const fusec_port *port) {
    const fusec_labels *labels = port->labels;
    if (!labels)
        return Py_NewRef(Py_None);
    PyObject *keys = PyTuple_New(labels->count);
    for (int i = 0; keys && i < labels->count; i++) {
        PyObject *key =
            labels->names ? decode_text(labels->names[i]) : PyLong_FromLongLong(labels->numbers[i]);
        if (!key || PyTuple_SetItem(keys, i, key) != 0)
            Py_CLEAR(keys);
    }
    return keys;
}

static PyObject *describe_port(Native *self, const fusec_port *port) {
    if (!port)
        return Py_NewRef(Py_None);
    return Py_BuildValue("NONNNN", decode_text(port->name),
                         PyTuple_GetItem(self->dtypes, port->type),
                         shape_tuple(port, port->dim_names), PyBool_FromLong(port->is_sequence),
                         PyBool_FromLong(port->is_optional), labels_of(port));
}

static PyObject *get_port(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    int is_input, index;
    if (!PyArg_ParseTuple(arguments, "pi", &is_input, &index))
        return NULL;
    return describe_port(self, (is_input ? fusec_input : fusec_output)(self->model, index));
}

static PyObject *get_defaulted_input(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    return describe_port(self, fusec_defaulted_input(self->model, index));
}

static PyObject *get_about(PyObject *object, PyObject *arguments) {
    const char *field;
    if (!PyArg_ParseTuple(arguments, "s", &field))
        return NULL;
    return decode_text(fusec_about(((Native *)object)->model, field));
}

static PyObject *get_property(PyObject *object, PyObject *arguments) {
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    const char *value, *key = fusec_property(((Native *)object)->model, index, &value);
    return key ? Py_BuildValue("NN", decode_text(key), decode_text(value)) : Py_NewRef(Py_None);
}

static PyObject *check_ops(PyObject *object, PyObject *arguments) {
    (void)arguments;
    Native *self = (Native *)object;
    fusec_status status;
    WITHOUT_GIL(status = fusec_check_ops(self->model));
    return none_or_error(self, status);
}

static PyObject *finish_text(Native *self, fusec_model *handle, fusec_status status,
                             const char *text) {
    PyObject *result = succeeded(self, handle, status) ? decode_text(text) : NULL;
    return_handle(self, handle);
    return result;
}

static PyObject *emit_c(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *path, *text;
    PyObject *flag;
    fusec_model *handle =
        PyArg_ParseTuple(arguments, "Yy", &flag, &path) ? borrow_handle(self, flag) : NULL;
    if (!handle)
        return NULL;
    fusec_status status;
    WITHOUT_GIL(status = fusec_emit_c(handle, path, &text));
    return finish_text(self, handle, status, text);
}

static PyObject *dump(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *stage, *format, *path = NULL, *text;
    PyObject *flag;
    if (!PyArg_ParseTuple(arguments, "Yss|y", &flag, &stage, &format, &path))
        return NULL;
    fusec_model *handle = borrow_handle(self, flag);
    if (!handle)
        return NULL;
    fusec_status status;
    WITHOUT_GIL(status = fusec_dump(handle, stage, format, path, &text));
    return finish_text(self, handle, status, text);
}

static PyObject *describe_op(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    const char *op, *text;
    if (!PyArg_ParseTuple(arguments, "z", &op))
        return NULL;
    fusec_status status = fusec_describe_op(self->model, op, &text);
    return succeeded(self, self->model, status) ? decode_text(text) : NULL;
}

static PyMethodDef methods[] = {{"set", set_option, METH_VARARGS, NULL},
                                {"bind", bind_input, METH_VARARGS, NULL},
                                {"load", load, METH_VARARGS, NULL},
                                {"add_file", add_file, METH_VARARGS, NULL},
                                {"copy_file", copy_file, METH_VARARGS, NULL},
                                {"file", get_file, METH_VARARGS, NULL},
                                {"port", get_port, METH_VARARGS, NULL},
                                {"compile", compile_method, METH_VARARGS, NULL},
                                {"defaulted_input", get_defaulted_input, METH_VARARGS, NULL},
                                {"about", get_about, METH_VARARGS, NULL},
                                {"property", get_property, METH_VARARGS, NULL},
                                {"check_ops", check_ops, METH_NOARGS, NULL},
                                {"run", run_method, METH_VARARGS, NULL},
                                {"stream", stream_method, METH_NOARGS, NULL},
                                {"truncate", truncate_method, METH_VARARGS, NULL},
                                {"length", length_method, METH_NOARGS, NULL},
                                {"emit_c", emit_c, METH_VARARGS, NULL},
                                {"dump", dump, METH_VARARGS, NULL},
                                {"describe_op", describe_op, METH_VARARGS, NULL},
                                {0}};

// The name, the keyword or None, and the form of each row of the table.
static PyObject *list_options(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    static const char *const forms[] = {
        [FORM_WORD] = "word",     [FORM_SWITCH] = "switch", [FORM_FILE] = "file",
        [FORM_FOLDER] = "folder", [FORM_WORDS] = "words",   [FORM_FILES] = "files",
        [FORM_RANGES] = "ranges", [FORM_SHAPES] = "shapes", [FORM_PAIRS] = "pairs",
        [FORM_ARRAYS] = "arrays"};
    PyObject *rows = PyList_New(0);
    for (int i = 0; rows && nth_option(i); i++) {
        const Option *option = nth_option(i);
        PyObject *row = Py_BuildValue("szs", option->name, option->keyword, forms[option->form]);
        if (!row || PyList_Append(rows, row) != 0)
            Py_CLEAR(rows);
        Py_XDECREF(row);
    }
    return rows;
}

static PyMethodDef functions[] = {{"options", list_options, METH_NOARGS, NULL},
                                  {"maps_of_rows", maps_of_rows, METH_VARARGS, NULL},
                                  {0}};

static int start_module(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"fusec._native.Native", sizeof(Native), 0, Py_TPFLAGS_DEFAULT, slots};
    PyObject *type = PyType_FromSpec(&spec);
    int status = PyModule_AddObjectRef(module, "Native", type);
    Py_XDECREF(type);
    return status ? status : PyModule_AddStringConstant(module, "version", fusec_version());
}

static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, start_module}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fusec._native", .m_methods = functions,
                                 .m_slots = module_slots};

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier): Python's name for it
    return PyModuleDef_Init(&definition);
}
