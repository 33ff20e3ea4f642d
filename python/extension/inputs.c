/* Arrays as images, matrices and tables. */
#include "binding.h"

static const rn_array nothing = {.width = 1, .height = 1, .channels = 1};

static void check_sides(call *c, const view *v, const char *name, int64_t width, int64_t height) {
    if (width < 1 || height < 1 || width > RN_MAX_SIDE || height > RN_MAX_SIDE)
        fail(c, PyExc_ValueError, "%s has shape %S; sides are 1 to %d", name, shape_of(c, v->shape, v->axes),
             RN_MAX_SIDE);
}

static void refuse_element(call *c, PyObject *object, const char *name, const char *wanted) {
    if (c->failed) return;
    PyObject *dtype = PyObject_GetAttrString(object, "dtype");
    PyErr_Clear();
    fail(c, PyExc_TypeError, "%s is of type %S; use %s", name, dtype ? dtype : (PyObject *)Py_TYPE(object),
         wanted);
    Py_XDECREF(dtype);
}

/* Reads the last three axes, so it gives the first image of a batch. */
rn_array as_image(call *c, const view *v, const char *name, bool planar) {
    if (c->failed) return nothing;
    const bool flat = v->axes == 2;
    const int y = flat || planar ? v->axes - 2 : v->axes - 3, channel = planar ? y - 1 : y + 2;
    const int64_t channels = flat ? 1 : v->shape[channel];
    if (channels < 1 || channels > MAX_CHANNELS) {
        const bool turned = v->shape[planar ? y + 1 : y] <= MAX_CHANNELS && channels > 0;
        fail(c, PyExc_ValueError, "%s has shape %S, which as %s is %lld channels; %s", name,
             shape_of(c, v->shape, v->axes), planar ? "CxHxW" : "HxWxC", (long long)channels,
             !turned  ? "there may be 1 to 4"
             : planar ? "for HxWxC, say layout=\"hwc\""
                      : "for CxHxW, say layout=\"chw\"");
    }
    check_sides(c, v, name, v->shape[y + 1], v->shape[y]);
    if (c->failed) return nothing;
    const rn_type type = v->element == BOOL ? RN_U8 : (rn_type)v->element;
    rn_array image = rn_array_wrap(v->data, type, v->gpu == HOST ? RN_CPU : RN_CUDA, (int)v->shape[y + 1],
                                   (int)v->shape[y], (int)channels);
    /* Libraries put any stride on an axis of one, which would hide that the pixels are packed. */
    if (image.channels > 1) image.channel_stride = v->strides[channel];
    if (image.width > 1) image.pixel_stride = v->strides[y + 1];
    if (image.height > 1) image.row_stride = v->strides[y];
    return image;
}

/* PyTorch's users keep images both ways, so a shape that fits both is not guessed at. */
static void settle_layout(call *c, const view *v, const char *name) {
    c->is_bool = v->element == BOOL;
    if (c->arguments[c->count - 1] != Py_None) {
        const Py_ssize_t taken = c->taken;
        c->taken = c->count - 1;
        c->planar = take_choice(c, "layout", "hwc|chw");
        c->taken = taken;
    } else if (v->axes >= 3 && v->shape[v->axes - 3] <= MAX_CHANNELS &&
               v->shape[v->axes - 1] <= MAX_CHANNELS &&
               PyUnicode_CompareWithASCIIString(PyTuple_GetItem(c->library, LIBRARY_NAME), "PyTorch") == 0) {
        fail(c, PyExc_ValueError, "%s has shape %S, which fits both layouts; say layout=\"hwc\" or \"chw\"",
             name, shape_of(c, v->shape, v->axes));
    }
    c->lone_channel_axis = v->axes >= 3 && v->shape[v->axes - (c->planar ? 3 : 1)] == 1;
}

static view pixels_of(call *c, PyObject *object, const char *name, bool written, int most_axes) {
    const bool first = !c->like;
    const view v = view_of(c, object, name, written);
    if (!c->failed && (v.axes < 2 || v.axes > most_axes))
        fail(c, PyExc_ValueError, "%s has shape %S, but an image is HxW, HxWxC or CxHxW", name,
             shape_of(c, v.shape, v.axes));
    if (v.element > BOOL) refuse_element(c, object, name, PLAIN_TYPES);
    if (written && v.element == BOOL) refuse_element(c, object, name, PLAIN_TYPES);
    if (first && !c->failed) settle_layout(c, &v, name);
    return v;
}

rn_array image_of(call *c, PyObject *object, const char *name, bool written) {
    const view v = pixels_of(c, object, name, written, 3);
    return as_image(c, &v, name, c->planar);
}

rn_array take_image(call *c, const char *name) { return image_of(c, take(c), name, false); }

const rn_array *take_mask(call *c, rn_array *mask) {
    if (take_none(c)) return NULL;
    *mask = take_image(c, "mask");
    if (mask->type != RN_U8)
        fail(c, PyExc_TypeError, "mask is of type %s; use bool or uint8", element_names[mask->type]);
    return mask;
}

const rn_array *take_images(call *c, const char *name, int *count) {
    PyObject *object = c->taken < c->count ? c->arguments[c->taken] : Py_None, *items = NULL;
    view v = {0};
    if (PyList_Check(object) || PyTuple_Check(object)) {
        items = take_items(c, name, count);
    } else {
        v = pixels_of(c, take(c), name, false, 4);
        *count = v.axes < 4 ? 1 : v.shape[0] > RN_MAX_SIDE ? 0 : (int)v.shape[0];
    }
    if (*count < 1) fail(c, PyExc_ValueError, "%s: there must be 1 to %d", name, RN_MAX_SIDE);
    rn_array *images = hold_memory(c, (size_t)*count, sizeof *images);
    for (int i = 0; !c->failed && i < *count; i++) {
        images[i] =
            items ? image_of(c, PyTuple_GetItem(items, i), name, false) : as_image(c, &v, name, c->planar);
        if (!items) v.data += v.strides[0];
    }
    if (c->failed) *count = 0;
    return c->failed ? &nothing : images;
}

rn_array as_matrix(call *c, const view *v, const char *name) {
    if (!c->failed && v->axes != 1 && v->axes != 2)
        fail(c, PyExc_ValueError, "%s has shape %S, but needs one or two axes", name,
             shape_of(c, v->shape, v->axes));
    view plane = *v;
    if (v->axes == 1) plane.shape[0] = 1, plane.shape[1] = v->shape[0], plane.strides[1] = v->strides[0];
    plane.axes = 2;
    if (v->element == COMPLEX64 || v->element == COMPLEX128) {
        plane.element = v->element == COMPLEX64 ? RN_F32 : RN_F64;
        plane.axes = 3, plane.shape[2] = 2, plane.strides[2] = (int64_t)rn_type_size((rn_type)plane.element);
    }
    check_sides(c, v, name, plane.shape[1], plane.shape[0]);
    return as_image(c, &plane, name, false);
}

rn_array as_rows(call *c, const view *v, const char *name, int columns) {
    const bool no_rows = v->axes >= 1 && !v->shape[0];
    if (!c->failed && !(no_rows && v->axes == 1) && (v->axes != 2 || v->shape[1] < columns))
        fail(c, PyExc_ValueError, "%s has shape %S, but needs (N, %d) or more columns", name,
             shape_of(c, v->shape, v->axes), columns);
    view one = *v;
    if (no_rows) one.shape[0] = 1, one.shape[1] = v->axes == 1 ? columns : v->shape[1], one.axes = 2;
    rn_array rows = as_matrix(c, &one, name);
    if (no_rows) rows.height = 0;
    return rows;
}

rn_array take_matrix(call *c, const char *name, int *axes) {
    PyObject *object = take(c);
    const view v = view_of(c, object, name, false);
    if (v.element == OTHER_ELEMENT) refuse_element(c, object, name, "floating-point or complex numbers");
    *axes = v.axes;
    return as_matrix(c, &v, name);
}

view take_table(call *c, const char *name, int element, bool on_host) {
    PyObject *object = take(c), *library;
    view v = look_at(c, object, name, false, &library);
    /* Host memory is copied on its way to a GPU: if it were pinned, it would be read after the call. */
    const bool moves =
        v.gpu == HOST ? c->gpu != HOST && !on_host : on_host || v.gpu != c->gpu || library != c->library;
    if (!c->failed && moves) {
        object = hold(c, PyObject_CallFunctionObjArgs(PyTuple_GetItem(library, LIBRARY_FETCH), object, NULL));
        if (!object) return v;
        v = look_at(c, object, name, false, &library);
    }
    if (v.element == COMPLEX64 || v.element == COMPLEX128 || (element == AS_IT_IS && v.element >= BOOL))
        refuse_element(c, object, name, PLAIN_TYPES);
    if (element == ANY_REAL && v.element >= BOOL) element = RN_F32;
    if (c->failed || element < 0 || element == v.element) return v;
    object = hold(c, PyObject_CallFunction(PyTuple_GetItem(library, LIBRARY_CAST), "Oi", object, element));
    return object ? look_at(c, object, name, false, &library) : v;
}
