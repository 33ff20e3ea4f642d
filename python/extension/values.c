/* Arguments that are not arrays. */
#include "binding.h"

#include <limits.h>

PyObject *take(call *c) {
    if (c->taken >= c->count) fail(c, PyExc_TypeError, "too few arguments");
    return c->failed ? Py_None : c->arguments[c->taken++];
}

bool take_none(call *c) {
    if (!c->failed && c->taken < c->count && c->arguments[c->taken] != Py_None) return false;
    take(c);
    return true;
}

bool take_flag(call *c) {
    const int truth = PyObject_IsTrue(take(c));
    c->failed |= truth < 0;
    return truth > 0;
}

/* Words a failed conversion for the caller, and lets an interrupt or the like through. */
static void refuse(call *c, PyObject *object, const char *name, const char *wanted) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError) &&
        !PyErr_ExceptionMatches(PyExc_OverflowError))
        c->failed = true;
    fail(c, PyExc_TypeError, "%s takes %s, not %.80R", name, wanted, object);
}

int int_of(call *c, PyObject *object, const char *name) {
    if (c->failed) return 0;
    int overflow;
    const long number = PyLong_AsLongAndOverflow(object, &overflow);
    if (number == -1 && PyErr_Occurred()) refuse(c, object, name, "whole numbers");
    if (overflow || number < INT_MIN || number > INT_MAX)
        fail(c, PyExc_ValueError, "%s: %.80R is out of range", name, object);
    return c->failed ? 0 : (int)number;
}

double number_of(call *c, PyObject *object, const char *name) {
    const double number = c->failed ? 0 : PyFloat_AsDouble(object);
    if (number == -1 && PyErr_Occurred()) refuse(c, object, name, "numbers");
    return number;
}

int take_int(call *c, const char *name) { return int_of(c, take(c), name); }

double take_number(call *c, const char *name) { return number_of(c, take(c), name); }

static int choice_of(call *c, PyObject *object, const char *name, const char *choices) {
    if (c->failed) return 0;
    Py_ssize_t size = 0;
    const char *text = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, &size) : NULL;
    const char *choice = choices;
    for (int i = 0; text && *choice; i++) {
        const size_t length = strcspn(choice, "|");
        if (length == (size_t)size && memcmp(choice, text, length) == 0) return i;
        choice += length + (choice[length] != 0);
    }
    fail(c, text ? PyExc_ValueError : PyExc_TypeError, "%s is %.80R; use one of %s", name, object, choices);
    return 0;
}

int take_choice(call *c, const char *name, const char *choices) {
    return choice_of(c, take(c), name, choices);
}

/* Fills `items` with a sequence's or an array's, or with a single value over and over. Tells which. */
static bool spread(call *c, PyObject *object, const char *name, PyObject **items, int count) {
    const bool plain =
        PyTuple_Check(object) || PyList_Check(object) || PyLong_Check(object) || PyFloat_Check(object);
    if (!c->failed && !plain && PyObject_HasAttrString(object, "tolist"))
        object = hold(c, PyObject_CallMethod(object, "tolist", NULL));
    if (!c->failed && object && PyList_Check(object)) object = hold(c, PyList_AsTuple(object));
    const bool several = !c->failed && object && PyTuple_Check(object);
    if (several && PyTuple_Size(object) != count)
        fail(c, PyExc_ValueError, "%s has %zd values, but needs %d", name, PyTuple_Size(object), count);
    for (int i = 0; i < count; i++)
        items[i] = c->failed ? Py_None : several ? PyTuple_GetItem(object, i) : object;
    return several;
}

enum { MOST_NUMBERS = RN_MAX_PERIOD * RN_MAX_PERIOD };

void take_numbers(call *c, const char *name, double *numbers, int count) {
    PyObject *items[MOST_NUMBERS];
    spread(c, take(c), name, items, count);
    for (int i = 0; i < count; i++) numbers[i] = number_of(c, items[i], name);
}

void take_ints(call *c, const char *name, int *numbers, int count) {
    PyObject *items[MOST_NUMBERS];
    spread(c, take(c), name, items, count);
    for (int i = 0; i < count; i++) numbers[i] = int_of(c, items[i], name);
}

extent size_of(call *c, PyObject *object, const char *name) {
    PyObject *items[2];
    if (!spread(c, object, name, items, 2)) refuse(c, object, name, "(width, height)");
    const int width = int_of(c, items[0], name), height = int_of(c, items[1], name);
    if (width < 1 || height < 1 || width > RN_MAX_SIDE || height > RN_MAX_SIDE)
        fail(c, PyExc_ValueError, "%s is (%d, %d); sides are 1 to %d", name, width, height, RN_MAX_SIDE);
    return (extent){width, height};
}

extent take_size(call *c, const char *name) { return size_of(c, take(c), name); }

extent take_window(call *c, const char *name) {
    int sides[2];
    take_ints(c, name, sides, 2);
    return (extent){sides[0], sides[1]};
}

rn_type take_type(call *c, rn_type usual) {
    if ((c->any_type = take_none(c))) return usual;
    PyObject *dtype = take(c), *element = hold(c, PyObject_GetItem(elements, dtype));
    const long type = element ? PyLong_AsLong(element) : RN_U8;
    if (type > RN_F64) fail(c, PyExc_TypeError, "dtype is %.80R; use " PLAIN_TYPES, dtype);
    c->keeps_bool = false;
    return c->failed ? usual : (rn_type)type;
}

size_t take_memory(call *c) {
    const double memory = take_none(c) ? 0 : take_number(c, "memory");
    if (!(memory >= 0 && memory < 1e18)) fail(c, PyExc_ValueError, "memory is not a number of bytes");
    return c->failed ? 0 : (size_t)memory;
}

rn_interpolation take_interpolation(call *c) {
    const rn_interpolation chosen = take_choice(c, "interpolation", "nearest|linear|cubic|area|lanczos");
    c->keeps_bool = chosen != RN_INTERPOLATE_CUBIC && chosen != RN_INTERPOLATE_LANCZOS;
    return chosen;
}

const rn_border *take_border(call *c, int channels) {
    if (take_none(c)) return NULL;
    if (PyUnicode_Check(c->arguments[c->taken]))
        c->border.mode = take_choice(c, "border", "constant|replicate|reflect|reflect_101|wrap");
    else
        take_numbers(c, "border", c->border.value, channels);
    for (int i = 0; c->is_bool && c->keeps_bool && i < channels; i++)
        c->border.value[i] = c->border.value[i] != 0;
    return &c->border;
}

PyObject *take_items(call *c, const char *name, int *count) {
    PyObject *object = take(c), *items = c->failed ? NULL : PySequence_Tuple(object);
    if (!items && !c->failed) refuse(c, object, name, "a sequence");
    items = items ? hold(c, items) : NULL;
    *count = items ? (int)PyTuple_Size(items) : 0;
    return items;
}

double take_peak(call *c, rn_type type) {
    static const double peaks[] = {[RN_U8] = UINT8_MAX,  [RN_U16] = UINT16_MAX, [RN_S8] = INT8_MAX,
                                   [RN_S16] = INT16_MAX, [RN_S32] = INT32_MAX,  [RN_F16] = 1,
                                   [RN_F32] = 1,         [RN_F64] = 1};
    return take_none(c) ? peaks[type] : take_number(c, "value");
}

void take_settings(call *c, option_setter *set, void *options) {
    PyObject *given = take(c), *key, *value;
    for (Py_ssize_t place = 0; !c->failed && PyDict_Next(given, &place, &key, &value);) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        c->failed = !name;
        const double number = number_of(c, value, name);
        RUN(c, set(c->context, options, name, number));
    }
}
