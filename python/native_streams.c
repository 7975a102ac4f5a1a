// A Native that keeps a state between its calls.
#include "python/native.h"

PyObject *stream_method(PyObject *object, PyObject *arguments) {
    (void)arguments;
    Native *self = (Native *)object;
    fusec_model *stream = fusec_stream(self->model);
    if (!stream) {
        succeeded(self, self->model, FUSEC_BAD_CALL);
        return NULL;
    }
    Native *other = (Native *)PyObject_CallFunctionObjArgs((PyObject *)Py_TYPE(object),
                                                           self->ndarray, self->empty, self->dtypes,
                                                           self->types, self->errors, NULL);
    if (!other) {
        fusec_destroy(stream);
        return NULL;
    }
    fusec_destroy(other->model);
    other->model = other->stream = stream;
    return &other->base;
}

PyObject *truncate_method(PyObject *object, PyObject *arguments) {
    Native *self = (Native *)object;
    long long length;
    if (!PyArg_ParseTuple(arguments, "L", &length))
        return NULL;
    fusec_status status = fusec_truncate(self->model, length);
    return succeeded(self, self->model, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *length_method(PyObject *object, PyObject *arguments) {
    (void)arguments;
    return PyLong_FromLongLong(fusec_length(((Native *)object)->model));
}
