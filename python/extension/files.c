/* Paths, and ordinary pictures. */
#include "files.h"

#include "rensha/flow_files.h"
#include "rensha/stereo_files.h"

const char *path_of(call *c, PyObject *object) {
    PyObject *bytes = NULL;
    c->uses_files = true;
    if (!c->failed) PyUnicode_FSConverter(object, (void *)&bytes);
    return hold(c, bytes) ? PyBytes_AsString(bytes) : "";
}

const char *const *take_paths(call *c, const char *name, int *count) {
    PyObject *items = take_items(c, name, count);
    const char **paths = (const char **)hold_memory(c, (size_t)*count, sizeof *paths);
    for (int i = 0; !c->failed && i < *count; i++) paths[i] = path_of(c, PyTuple_GetItem(items, i));
    return paths;
}

PyObject *describe_pixels(PyObject *owner, const rn_array *pixels) {
    return Py_BuildValue("ON(iii)(LLL)i", owner, PyLong_FromVoidPtr(pixels->data), pixels->height,
                         pixels->width, pixels->channels, (long long)pixels->row_stride,
                         (long long)pixels->pixel_stride, (long long)pixels->channel_stride,
                         (int)pixels->type);
}

static void free_pixels(PyObject *capsule) { free(PyCapsule_GetPointer(capsule, NULL)); }

/* Describes host pixels for _arrays.adopt, and takes them over unless it fails. */
static PyObject *hand_over(call *c, rn_array *pixels) {
    const rn_array taken = *pixels;
    PyObject *owner = c->failed ? NULL : PyCapsule_New(taken.data, NULL, free_pixels);
    if (owner) pixels->data = NULL;
    return hold(c, owner) ? hold(c, describe_pixels(owner, &taken)) : NULL;
}

OPERATION(read_picture) {
    const char *path = path_of(c, take(c));
    rn_picture picture = {0};
    RUN(c, rn_read_picture(c->context, path, &picture));
    PyObject *pixels = hand_over(c, &picture.pixels);
    if (pixels) answer(c, Py_BuildValue("Oy#", pixels, picture.icc, (Py_ssize_t)picture.icc_bytes));
    rn_picture_destroy(&picture);
}

OPERATION(write_picture) {
    rn_picture picture = {.pixels = take_image(c, "image")};
    if (c->is_bool) fail(c, PyExc_TypeError, "image is of type bool; convert it, with a scale of 255");
    const char *path = path_of(c, take(c));
    rn_save_options options = rn_save_defaults();
    options.quality = take_int(c, "quality");
    options.force = take_flag(c);
    char *profile = NULL;
    Py_ssize_t size = 0;
    if (!take_none(c)) c->failed = PyBytes_AsStringAndSize(take(c), &profile, &size) < 0;
    picture.icc = profile, picture.icc_bytes = (size_t)size;
    RUN(c, rn_write_picture(c->context, path, &picture, &options));
}

static void read_floats(call *c, rn_status (*reader)(rn_context *, const char *, rn_array *)) {
    const char *path = path_of(c, take(c));
    rn_array floats = {0};
    RUN(c, reader(c->context, path, &floats));
    PyObject *pixels = hand_over(c, &floats);
    if (pixels) answer(c, Py_NewRef(pixels));
    free(floats.data);
}

static void write_floats(call *c, const char *name,
                         rn_status (*writer)(rn_context *, const char *, const rn_array *,
                                             const rn_save_options *)) {
    const rn_array floats = take_image(c, name);
    const char *path = path_of(c, take(c));
    rn_save_options options = rn_save_defaults();
    options.force = take_flag(c);
    RUN(c, writer(c->context, path, &floats, &options));
}

OPERATION(read_flow) { read_floats(c, rn_read_flow); }
OPERATION(write_flow) { write_floats(c, "flow", rn_write_flow); }
OPERATION(read_disparity) { read_floats(c, rn_read_disparity); }
OPERATION(write_disparity) { write_floats(c, "disparity", rn_write_disparity); }
