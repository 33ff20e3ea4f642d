/* Finding any library's array in memory: NumPy's by the buffer protocol, which is quicker, and the others' by
 * DLPack. */
#include "binding.h"

/* The layout of DLPack's DLTensor, with which the structure in a "dltensor" capsule starts. */
typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device_id, axes;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* strides count elements, and may be NULL for packed ones */
    uint64_t byte_offset;
} dlpack_tensor;

enum { DLPACK_CPU = 1, DLPACK_CUDA = 2, DLPACK_PINNED = 3, DLPACK_MANAGED = 13 };
enum { KIND_SIGNED = 0, KIND_UNSIGNED = 1, KIND_FLOAT = 2, KIND_COMPLEX = 5, KIND_BOOL = 6 };

const char *const element_names[] = {"uint8", "uint16",    "float32",    "int8",
                                     "int16", "int32",     "float16",    "float64",
                                     "bool",  "complex64", "complex128", "another type"};

static const struct {
    const char *format; /* as the buffer protocol has it */
    uint8_t kind, bits;
} codes[ELEMENTS] = {{"B", KIND_UNSIGNED, 8},  {"H", KIND_UNSIGNED, 16}, {"f", KIND_FLOAT, 32},
                     {"b", KIND_SIGNED, 8},    {"h", KIND_SIGNED, 16},   {"i", KIND_SIGNED, 32},
                     {"e", KIND_FLOAT, 16},    {"d", KIND_FLOAT, 64},    {"?", KIND_BOOL, 8},
                     {"Zf", KIND_COMPLEX, 64}, {"Zd", KIND_COMPLEX, 128}};

static void read_buffer(call *c, PyObject *array, view *v) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO) < 0) {
        c->failed = true;
        return;
    }
    const char *format = buffer.format + strspn(buffer.format, PY_LITTLE_ENDIAN ? "@=<" : "@=>");
    while (v->element < ELEMENTS && strcmp(format, codes[v->element].format) != 0) v->element++;
    v->data = buffer.buf, v->axes = buffer.ndim, v->read_only = buffer.readonly;
    for (int i = 0; i < v->axes && i < MAX_AXES; i++)
        v->shape[i] = buffer.shape[i], v->strides[i] = buffer.strides[i];
    PyBuffer_Release(&buffer); /* a NumPy array's memory lasts as long as the array */
}

/* The capsule is not consumed, so it frees the tensor when the call lets go of it. */
static void read_capsule(call *c, PyObject *capsule, const char *name, view *v) {
    const dlpack_tensor *t = PyCapsule_GetPointer(capsule, "dltensor");
    if (!t) {
        c->failed = true;
        return;
    }
    if (t->device_type == DLPACK_CUDA || t->device_type == DLPACK_MANAGED)
        v->gpu = t->device_id;
    else if (t->device_type != DLPACK_CPU && t->device_type != DLPACK_PINNED)
        fail(c, PyExc_TypeError, "%s is neither on the CPU nor on a CUDA device", name);
    while (v->element < ELEMENTS &&
           (t->kind != codes[v->element].kind || t->bits != codes[v->element].bits || t->lanes != 1))
        v->element++;
    v->data = t->data ? (char *)t->data + t->byte_offset : NULL, v->axes = t->axes;
    if (v->axes > MAX_AXES) return;
    /* Unsigned, as some versions of CuPy divide a negative stride so. */
    uint64_t packed = 1;
    for (int i = v->axes - 1; i >= 0; packed *= (uint64_t)t->shape[i--]) {
        v->shape[i] = t->shape[i];
        v->strides[i] = (int64_t)((t->strides ? (uint64_t)t->strides[i] : packed) * (t->bits / 8U));
    }
}

view look_at(call *c, PyObject *object, const char *name, bool written, PyObject **library) {
    view v = {.gpu = HOST};
    if (object == Py_None || PyUnicode_Check(object) || PyBytes_Check(object))
        fail(c, PyExc_TypeError, "%s must be an array, not %.80R", name, object);
    *library = c->failed ? NULL : PyObject_GetItem(libraries, (PyObject *)Py_TYPE(object));
    if ((c->failed = !*library)) return v;
    Py_DECREF(*library); /* the table keeps it */
    PyObject *export = PyTuple_GetItem(*library, LIBRARY_EXPORT);
    if (export != Py_None)
        object = hold(c, PyObject_CallFunction(export, "OsO", object, name, written ? Py_True : Py_False));
    if (c->failed) return v;
    if (PyCapsule_CheckExact(object))
        read_capsule(c, object, name, &v);
    else
        read_buffer(c, object, &v);
    if (v.axes > MAX_AXES) fail(c, PyExc_ValueError, "%s has %d axes", name, v.axes);
    return c->failed ? (view){.gpu = HOST} : v;
}

static PyObject *device_name(call *c, int gpu) {
    return hold(c, gpu == HOST ? PyUnicode_FromString("the CPU") : PyUnicode_FromFormat("cuda:%d", gpu));
}

view view_of(call *c, PyObject *object, const char *name, bool written) {
    PyObject *library;
    const view v = look_at(c, object, name, written, &library);
    if (c->failed) return v;
    if (!c->like || (c->crosses && c->gpu == HOST && v.gpu != HOST))
        c->like = object, c->library = library, c->gpu = v.gpu;
    if (v.gpu != c->gpu && !(c->crosses && v.gpu == HOST))
        fail(c, PyExc_ValueError, "%s is on %S, but the first array is on %S", name, device_name(c, v.gpu),
             device_name(c, c->gpu));
    /* Each library orders work, and reuses memory, on a stream of its own. */
    if (v.gpu != HOST && library != c->library)
        fail(c, PyExc_TypeError,
             "%s is %S's, but the first array is %S's; on a GPU, convert one with from_dlpack", name,
             PyTuple_GetItem(library, LIBRARY_NAME), PyTuple_GetItem(c->library, LIBRARY_NAME));
    if (written && v.read_only) fail(c, PyExc_ValueError, "%s is read-only", name);
    for (int i = 0; written && i < v.axes && v.shape[i] > 0; i++)
        if (v.shape[i] > 1 && v.strides[i] == 0)
            fail(c, PyExc_ValueError, "%s is broadcast: its elements share memory", name);
    return v;
}

PyObject *shape_of(call *c, const int64_t *shape, int axes) {
    PyObject *tuple = c->failed ? NULL : hold(c, PyTuple_New(axes));
    for (int i = 0; !c->failed && i < axes; i++) {
        PyObject *side = PyLong_FromLongLong(shape[i]);
        c->failed = !side || PyTuple_SetItem(tuple, i, side) < 0;
    }
    return tuple;
}
