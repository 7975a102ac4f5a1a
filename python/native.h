// What the files of fusec._native share. Python requires that it be included first.
#ifndef FUSEC_PYTHON_NATIVE_H
#define FUSEC_PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "driver/fusec.h"

#include <stdbool.h>

enum { MAX_IDLE = 64 };

typedef struct {
    PyObject base;
    fusec_model *model; // never runs, so its ports stay as declared
    // Each call borrows a handle, so that several threads may call at once. The GIL guards these.
    fusec_model *idle[MAX_IDLE];
    int idle_count;
    fusec_model *stream;       // if set, every call takes this handle, and the package takes turns
    PyObject *ndarray, *empty; // numpy's
    PyObject *dtypes, *types;  // a dtype for each fusec_type, and the reverse
    PyObject *errors;          // an exception for each fusec_status
    PyObject *dtype_name;
} Native;

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

// native.c
PyObject *decode_text(const char *text); // a model's names need not be UTF-8
bool succeeded(Native *self, fusec_model *handle, fusec_status status); // or else it raises

// `flag` is a bytearray, whose one byte another thread may set to interrupt the work.
fusec_model *borrow_handle(Native *self, PyObject *flag);
void return_handle(Native *self, fusec_model *handle);

// The sizes of the axes, or with `names`, the names of those that have no size.
PyObject *shape_tuple(const fusec_port *port, const char *const *names);

// native_streams.c
PyObject *stream_method(PyObject *object, PyObject *arguments);
PyObject *truncate_method(PyObject *object, PyObject *arguments);
PyObject *length_method(PyObject *object, PyObject *arguments);

// native_maps.c: takes a tuple of keys, and a contiguous array of f64 with a column for each.
PyObject *maps_of_rows(PyObject *module, PyObject *arguments);

// native_calls.c
PyObject *run_method(PyObject *object, PyObject *arguments);
PyObject *compile_method(PyObject *object, PyObject *arguments);

// False unless the library can read `array` as it is, with an exception only if memory ran out. The
// caller releases `view` either way.
bool view_tensor(Native *self, PyObject *array, Py_buffer *view, fusec_tensor *tensor);

// native_strings.c. The first replaces a view of objects by one of a new block, to which `tensor`
// then points, and is false as `view_tensor` is. The second sets each object of a writable view.
bool view_as_block(Py_buffer *view, fusec_tensor *tensor);
bool fill_from_block(const Py_buffer *view, const void *block);

#endif
