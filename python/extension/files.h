/* What the bindings of librensha-io share. */
#ifndef RN_PYTHON_FILES_H
#define RN_PYTHON_FILES_H

#include "binding.h"

#include "rensha/io.h"

/* In the file system's encoding, until the call ends. */
const char *path_of(call *c, PyObject *object);
const char *const *take_paths(call *c, const char *name, int *count);

/* The arguments of _arrays.adopt, for host pixels that last as long as `owner`. NULL on failure. */
PyObject *describe_pixels(PyObject *owner, const rn_array *pixels);

/* merged.c: a capsule that frees its rn_merged, which starts all zero. It is held by the call. */
PyObject *make_merged(call *c, rn_merged **merged);

#endif
