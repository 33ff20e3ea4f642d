/* A call's life, from its arguments to its result or exception. */
#include "binding.h"

operation *operations;

void fail(call *c, PyObject *exception, const char *format, ...) {
    if (c->failed) return;
    c->failed = true;
    PyErr_Clear();
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(exception, format, arguments);
    va_end(arguments);
}

PyObject *hold(call *c, PyObject *object) {
    if (object && !c->held) c->held = PyList_New(0);
    const bool kept = object && c->held && PyList_Append(c->held, object) == 0;
    Py_XDECREF(object);
    c->failed |= !kept;
    return kept ? object : NULL;
}

void *hold_memory(call *c, size_t count, size_t size) {
    if (c->failed) return NULL;
    PyObject *bytes = hold(c, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * size)));
    return bytes ? memset(PyByteArray_AsString(bytes), 0, count * size) : NULL;
}

void answer(call *c, PyObject *object) {
    c->result = object;
    c->failed |= !object;
}

void need(call *c, const char *feature) {
    if (!c->failed) hold(c, PyObject_CallFunction(preload, "si", feature, c->gpu != HOST));
}

bool begin_run(call *c) {
    if (!c->failed && !c->slot) borrow_context(c);
    if (!c->failed) c->thread = PyEval_SaveThread();
    return !c->failed;
}

void raise_status(call *c, rn_status status, const rn_context *context) {
    c->failed = true;
    if (PyErr_Occurred()) return; /* a callback's own exception, which cancelled the work */
    PyObject *error =
        PyObject_CallFunction(make_error, "iyi", (int)status, rn_message(context), c->uses_files);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
}

void end_run(call *c, rn_status status) {
    if (status == RN_OK && c->waits) status = rn_synchronize(c->context);
    PyEval_RestoreThread(c->thread);
    if (status != RN_OK || PyErr_Occurred()) raise_status(c, status, c->context);
}

PyObject *make_call(void (*body)(call *), PyObject *const *arguments, Py_ssize_t count) {
    call c = {.arguments = arguments, .count = count, .gpu = HOST};
    body(&c);
    return_context(&c);
    if (!c.failed && !c.result) c.result = Py_NewRef(Py_None);
    PyObject *finish = c.made && !c.failed ? PyTuple_GetItem(c.library, LIBRARY_FINISH) : Py_None;
    PyObject *result = c.failed            ? NULL
                       : finish == Py_None ? Py_NewRef(c.result)
                                           : PyObject_CallFunctionObjArgs(finish, c.like, c.result, NULL);
    /* Other libraries' destructors are not all fit to run beside an exception. */
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    Py_XDECREF(c.result);
    Py_XDECREF(c.held);
    PyErr_Restore(type, error, traceback);
    return result;
}
