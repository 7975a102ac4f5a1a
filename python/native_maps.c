// Rows of scores as dictionaries, which is how ONNX Runtime gives the result of a ZipMap.
#include "python/native.h"

static PyObject *map_of_row(PyObject *keys, const double *scores) {
    PyObject *map = PyDict_New();
    for (Py_ssize_t i = 0; map && i < PyTuple_Size(keys); i++) {
        PyObject *score = PyFloat_FromDouble(scores[i]);
        if (!score || PyDict_SetItem(map, PyTuple_GetItem(keys, i), score) != 0)
            Py_CLEAR(map);
        Py_XDECREF(score);
    }
    return map;
}

PyObject *maps_of_rows(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *keys;
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "O!y*", &PyTuple_Type, &keys, &view))
        return NULL;
    Py_ssize_t columns = PyTuple_Size(keys), count = view.len / (Py_ssize_t)sizeof(double);
    Py_ssize_t rows = columns ? count / columns : 0;
    PyObject *maps = PyList_New(rows);
    for (Py_ssize_t row = 0; maps && row < rows; row++) {
        PyObject *map = map_of_row(keys, (const double *)view.buf + row * columns);
        if (!map || PyList_SetItem(maps, row, map) != 0)
            Py_CLEAR(maps);
    }
    PyBuffer_Release(&view);
    return maps;
}
