// Between numpy's arrays of objects and the library's blocks of strings.
#include "python/native.h"

#include <string.h>

static const char *bytes_of(PyObject *item, Py_ssize_t *size) {
    if (item && PyBytes_Check(item)) {
        *size = PyBytes_Size(item);
        return PyBytes_AsString(item);
    }
    const char *text = item && PyUnicode_Check(item) ? PyUnicode_AsUTF8AndSize(item, size) : NULL;
    if (!text)
        PyErr_Clear();
    return text;
}

// The shape goes first in the new memory, since that of the old view ends with it.
bool view_as_block(Py_buffer *view, fusec_tensor *tensor) {
    PyObject *const *items = (PyObject *const *)view->buf;
    Py_ssize_t count = view->len / view->itemsize, size = 0, total = 0;
    for (Py_ssize_t i = 0; i < count; i++, total += size)
        if (!bytes_of(items[i], &size))
            return false;
    Py_ssize_t word = sizeof(int64_t), block_size = (count + 1) * word + total;
    PyObject *memory = PyBytes_FromStringAndSize(NULL, view->ndim * word + block_size);
    if (!memory)
        return false;
    int64_t *shape = (void *)PyBytes_AsString(memory), *offsets = shape + view->ndim;
    for (int axis = 0; axis < view->ndim; axis++)
        shape[axis] = view->shape[axis];
    offsets[0] = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *bytes = bytes_of(items[i], &size);
        if (bytes)
            memcpy((char *)(offsets + count + 1) + offsets[i], bytes, (size_t)size);
        offsets[i + 1] = offsets[i] + size;
    }
    tensor->shape = shape;
    tensor->data = offsets;
    tensor->bytes = (size_t)block_size;
    PyBuffer_Release(view);
    bool is_held = PyObject_GetBuffer(memory, view, PyBUF_SIMPLE) == 0;
    Py_DECREF(memory);
    return is_held;
}

bool fill_from_block(const Py_buffer *view, const void *block) {
    PyObject **items = (PyObject **)view->buf;
    Py_ssize_t count = view->len / (Py_ssize_t)sizeof *items;
    const int64_t *offsets = block;
    const char *bytes = (const char *)(offsets + count + 1);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *text = PyUnicode_DecodeUTF8(bytes + offsets[i], offsets[i + 1] - offsets[i],
                                              "surrogateescape");
        if (!text)
            return false;
        Py_XDECREF(items[i]);
        items[i] = text;
    }
    return true;
}
