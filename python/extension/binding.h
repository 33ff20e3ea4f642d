/* What an operation's binding is written with.
 *
 * The function in the package has the signature and the docstring, and passes its arguments on by position.
 * Here an OPERATION takes them in that order, asks for its results, and RUNs the library's call. After the
 * first failure every step does nothing, so no step needs a check. */
#ifndef RN_PYTHON_BINDING_H
#define RN_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdlib.h>
#include <string.h>

#include "rensha/rensha.h"

enum { HOST = -1 }; /* in place of a GPU's number */
enum { MAX_AXES = 4, MAX_CHANNELS = 4 };

/* Elements are the values of rn_type, and these. */
enum { BOOL = RN_F64 + 1, COMPLEX64, COMPLEX128, ELEMENTS, OTHER_ELEMENT = ELEMENTS };

#define PLAIN_TYPES "uint8, int8, uint16, int16, int32, float16, float32 or float64"

/* An array of any library. Strides are in bytes. */
typedef struct view {
    char *data;
    int element, gpu, axes;
    int64_t shape[MAX_AXES], strides[MAX_AXES];
    bool read_only;
} view;

typedef struct extent {
    int width, height;
} extent;

typedef struct call {
    PyObject *const *arguments;
    Py_ssize_t count, taken;
    bool failed;
    PyObject *held; /* a list of what must outlive the work */

    /* The first array decides where the work is done, and the kind of the results. */
    PyObject *like, *library;
    int gpu;
    bool planar, lone_channel_axis, is_bool;

    /* An operation may set these. */
    bool keeps_bool; /* it makes only zeros and ones of zeros and ones */
    bool crosses;    /* its arrays may be on the host and a GPU at once */
    bool waits;      /* for a GPU to finish */
    bool uses_files;

    bool made;               /* a result is new */
    bool any_type;           /* `out` may choose the element type */
    PyObject *outs, *result; /* with several results, a tuple or None, and a list */
    rn_border border;

    bool away; /* the work is on a GPU, and the arrays are not */
    struct slot *slot;
    rn_context *context;
    PyThreadState *thread;
} call;

/* call.c */

typedef struct operation {
    PyMethodDef method;
    struct operation *next;
} operation;

extern operation *operations;
PyObject *make_call(void (*body)(call *), PyObject *const *arguments, Py_ssize_t count);

/* Defines rensha._core.NAME. Its body follows, and knows the call as `c`. */
#define OPERATION(name)                                                                                   \
    static void name##_body(call *c);                                                                     \
    static PyObject *name##_entry(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {         \
        (void)self;                                                                                       \
        return make_call(name##_body, arguments, count);                                                  \
    }                                                                                                     \
    __attribute__((constructor)) static void name##_enlist(void) {                                        \
        static operation self = {{#name, (PyCFunction)(void (*)(void))name##_entry, METH_FASTCALL, NULL}, \
                                 NULL};                                                                   \
        self.next = operations, operations = &self;                                                       \
    }                                                                                                     \
    static void name##_body(call *c)

/* Evaluates a library call on c->context, without the GIL, and raises its failure. */
#define RUN(c, status)                        \
    do {                                      \
        if (begin_run(c)) end_run(c, status); \
    } while (0)

bool begin_run(call *c);
void end_run(call *c, rn_status status);
void raise_status(call *c, rn_status status, const rn_context *context);

/* The format is PyUnicode_FromFormat's. */
void fail(call *c, PyObject *exception, const char *format, ...);

/* Keeps a new reference until the call ends. NULL, with an exception set, fails the call. */
PyObject *hold(call *c, PyObject *object);

/* Zeroed memory that lasts as long; NULL only if the call has failed. */
void *hold_memory(call *c, size_t count, size_t size);

/* Makes a new reference the result of an operation that gives no array. */
void answer(call *c, PyObject *object);

/* Loads the dependencies of "dft" or "gemm" for the call's device, where the library will find them. */
void need(call *c, const char *feature);

/* contexts.c */

/* Sets c->context to one of this thread's for c->gpu, on the library's current stream. */
void borrow_context(call *c);
void return_context(call *c);

/* Chooses where the later RUNs work on host arrays. Arrays on a GPU keep the work there. */
void use_gpu(call *c, int gpu);

/* values.c. `name` is the argument's, for messages. */

PyObject *take(call *c);
bool take_none(call *c); /* takes the next argument only if it is None */
bool take_flag(call *c);
int int_of(call *c, PyObject *object, const char *name);
int take_int(call *c, const char *name);
double number_of(call *c, PyObject *object, const char *name);
double take_number(call *c, const char *name);
int take_choice(call *c, const char *name, const char *choices); /* an index into "one|two|three" */

/* `count` numbers, or one that stands for them all. */
void take_numbers(call *c, const char *name, double *numbers, int count);
void take_ints(call *c, const char *name, int *numbers, int count);

extent take_size(call *c, const char *name);   /* (width, height) */
extent take_window(call *c, const char *name); /* the same, or one number for both; zeros are allowed */
extent size_of(call *c, PyObject *object, const char *name);

/* A dtype, or None for `usual` unless there is an `out`. */
rn_type take_type(call *c, rn_type usual);
rn_interpolation take_interpolation(call *c);
size_t take_memory(call *c); /* bytes; 0 for None */

/* A threshold's value, or None for white: the greatest of an integer type, and 1 in floats. */
double take_peak(call *c, rn_type type);

/* A mode's name, or a constant's values; NULL for None. */
const rn_border *take_border(call *c, int channels);

/* A dict of numbers by their options' names, which the library checks and sets. */
typedef rn_status option_setter(rn_context *context, void *options, const char *name, double value);
void take_settings(call *c, option_setter *set, void *options);

/* A tuple of a sequence's items, and their number. */
PyObject *take_items(call *c, const char *name, int *count);

/* views.c */

/* The fields of _arrays.Library. */
enum {
    LIBRARY_NAME,
    LIBRARY_EXPORT,
    LIBRARY_EMPTY,
    LIBRARY_FINISH,
    LIBRARY_STREAM,
    LIBRARY_CAST,
    LIBRARY_FETCH
};

extern const char *const element_names[];
extern PyObject *libraries, *elements, *make_error, *preload; /* from the package */

/* Describes an array, wherever it is, and finds its library. */
view look_at(call *c, PyObject *object, const char *name, bool written, PyObject **library);

/* The same for one that must be where the call's others are. */
view view_of(call *c, PyObject *object, const char *name, bool written);
PyObject *shape_of(call *c, const int64_t *shape, int axes);

/* inputs.c. An operation that takes images has the layout as its last argument. */

rn_array as_image(call *c, const view *v, const char *name, bool planar);
rn_array image_of(call *c, PyObject *object, const char *name, bool written);
rn_array take_image(call *c, const char *name);
const rn_array *take_mask(call *c, rn_array *mask); /* NULL for None */

/* One image, a list or tuple of them, or a 4-D batch. */
const rn_array *take_images(call *c, const char *name, int *count);

/* One or two axes of real or complex numbers. One axis is a row. */
rn_array as_matrix(call *c, const view *v, const char *name);
rn_array take_matrix(call *c, const char *name, int *axes);

/* Two axes, of which the first may be empty, and at least this many columns. */
rn_array as_rows(call *c, const view *v, const char *name, int columns);

/* A small array or nested lists, which are moved and converted as need be. */
enum { AS_IT_IS = -1, ANY_REAL = -2 }; /* in place of an element */
view take_table(call *c, const char *name, int element, bool on_host);

/* outputs.c. Each takes `out`, and checks it or makes a new array. */

view give_array(call *c, int element, int axes, const int64_t *shape);
enum { NO_BATCH = -1 };
view give_pixels(call *c, rn_type type, int batch, extent size, int channels, bool planar, bool channel_axis);
rn_array give_image(call *c, rn_type type, int width, int height, int channels);
rn_array give_like(call *c, const rn_array *image, rn_type type);
rn_array give_plane(call *c, rn_type type, const rn_array *image); /* one channel of its size */
rn_array give_matrix(call *c, int element, int axes, int width, int height);

/* The next `count` results make a list, and share an `out` that is a sequence. */
void give_several(call *c, int count);

/* The same for any number of results, which take no `out`. */
void give_new(call *c);

/* Any number of rows. One column needs no axis. */
rn_array give_rows(call *c, int element, int width, int height, bool column_axis);

/* A list whose arrays become the results when the library's call asks for them. */
rn_list give_list(call *c);

#endif
