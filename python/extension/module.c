#include "binding.h"

PyObject *libraries, *elements, *make_error, *preload;

/* The package hands over what it knows of array libraries, exceptions and its dependencies. */
OPERATION(connect) {
    libraries = Py_NewRef(take(c));
    elements = Py_NewRef(take(c));
    make_error = Py_NewRef(take(c));
    preload = Py_NewRef(take(c));
}

static int add_names(PyObject *module) {
    PyObject *names = PyTuple_New(ELEMENTS);
    for (int i = 0; names && i < ELEMENTS; i++) {
        PyObject *name = PyUnicode_FromString(element_names[i]);
        if (!name || PyTuple_SetItem(names, i, name) < 0) Py_CLEAR(names);
    }
    const int status = PyModule_AddObjectRef(module, "ELEMENTS", names);
    Py_XDECREF(names);
    return status < 0 ? status : PyModule_AddStringConstant(module, "VERSION", rn_version());
}

PyMODINIT_FUNC PyInit__core(void); // NOLINT(misc-use-internal-linkage): Python looks it up

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "rensha._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_names(module) < 0) Py_CLEAR(module);
    for (operation *o = operations; module && o; o = o->next) {
        PyObject *function = PyCFunction_New(&o->method, NULL);
        if (PyModule_AddObjectRef(module, o->method.ml_name, function) < 0) Py_CLEAR(module);
        Py_XDECREF(function);
    }
    return module;
}
