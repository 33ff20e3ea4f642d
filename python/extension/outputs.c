/* Results: the caller's `out`, or new arrays from the caller's library. */
#include "binding.h"

static void add_result(call *c, PyObject *array) {
    if (c->failed) return;
    if (c->outs)
        c->failed = PyList_Append(c->result, array) < 0;
    else
        c->result = Py_NewRef(array);
}

void give_new(call *c) {
    c->outs = Py_None;
    if (!c->failed) answer(c, PyList_New(0));
}

void give_several(call *c, int count) {
    int given = count;
    PyObject *outs = take_none(c) ? Py_None : take_items(c, "out", &given);
    if (given != count) fail(c, PyExc_ValueError, "out has %d arrays, but needs %d", given, count);
    give_new(c);
    c->outs = outs;
}

/* Returns whether there is an `out`. */
static bool take_out(call *c, view *v) {
    if (c->failed) return false;
    PyObject *out = !c->outs             ? take(c)
                    : c->outs == Py_None ? Py_None
                                         : PyTuple_GetItem(c->outs, PyList_Size(c->result));
    if (out == Py_None) return false;
    *v = view_of(c, out, "out", true);
    add_result(c, out);
    return true;
}

static view check_out(call *c, view v, int element, int axes, const int64_t *shape) {
    if (v.axes != axes || memcmp(v.shape, shape, (size_t)axes * sizeof *shape) != 0)
        fail(c, PyExc_ValueError, "out has shape %S, but needs %S", shape_of(c, v.shape, v.axes),
             shape_of(c, shape, axes));
    if (v.element != element)
        fail(c, PyExc_TypeError, "out is of %s, but needs %s", element_names[v.element],
             element_names[element]);
    return v;
}

static view make_array(call *c, int element, int axes, const int64_t *shape) {
    PyObject *sides = shape_of(c, shape, axes), *library;
    PyObject *array = c->failed ? NULL
                                : hold(c, PyObject_CallFunction(PyTuple_GetItem(c->library, LIBRARY_EMPTY),
                                                                "OOi", c->like, sides, element));
    if (!array) return (view){.gpu = HOST};
    c->made = true;
    add_result(c, array);
    return look_at(c, array, "the result", false, &library);
}

view give_array(call *c, int element, int axes, const int64_t *shape) {
    view v;
    return take_out(c, &v) ? check_out(c, v, element, axes, shape) : make_array(c, element, axes, shape);
}

view give_pixels(call *c, rn_type type, int batch, extent size, int channels, bool planar,
                 bool channel_axis) {
    view v;
    const bool given = take_out(c, &v);
    int element = c->is_bool && c->keeps_bool ? BOOL : (int)type, axes = 0;
    if (given && c->any_type && v.element <= RN_F64) element = v.element;
    if (given && batch < 0) channel_axis = v.axes != 2;
    channel_axis |= channels > 1;
    int64_t shape[MAX_AXES];
    if (batch >= 0) shape[axes++] = batch;
    if (channel_axis && planar) shape[axes++] = channels;
    shape[axes++] = size.height, shape[axes++] = size.width;
    if (channel_axis && !planar) shape[axes++] = channels;
    return given ? check_out(c, v, element, axes, shape) : make_array(c, element, axes, shape);
}

rn_array give_image(call *c, rn_type type, int width, int height, int channels) {
    const view v =
        give_pixels(c, type, NO_BATCH, (extent){width, height}, channels, c->planar, c->lone_channel_axis);
    return as_image(c, &v, "out", c->planar);
}

rn_array give_like(call *c, const rn_array *image, rn_type type) {
    return give_image(c, type, image->width, image->height, image->channels);
}

rn_array give_plane(call *c, rn_type type, const rn_array *image) {
    return give_image(c, type, image->width, image->height, 1);
}

rn_array give_matrix(call *c, int element, int axes, int width, int height) {
    const int64_t shape[] = {height, width};
    const view v = give_array(c, element, axes == 1 ? 1 : 2, shape + (axes == 1));
    return as_matrix(c, &v, "out");
}

/* There may be more rows than an operation takes. */
rn_array give_rows(call *c, int element, int width, int height, bool column_axis) {
    const int64_t shape[] = {height, width};
    const view v = give_array(c, element, column_axis ? 2 : 1, shape);
    const rn_type type = element == BOOL ? RN_U8 : (rn_type)element;
    rn_array rows = rn_array_wrap(v.data, type, v.gpu == HOST ? RN_CPU : RN_CUDA, width, height, 1);
    if (!c->failed && height > 1) rows.row_stride = v.strides[0];
    if (!c->failed && width > 1) rows.pixel_stride = v.strides[1];
    return rows;
}

static rn_status allocate_rows(void *user, rn_array *array) {
    call *c = user;
    PyEval_RestoreThread(c->thread);
    *array = give_rows(c, array->type, array->width, array->height, array->width > 1);
    c->thread = PyEval_SaveThread();
    return c->failed ? RN_ERROR_MEMORY : RN_OK;
}

rn_list give_list(call *c) {
    give_new(c);
    return (rn_list){.allocate = allocate_rows, .user = c};
}
