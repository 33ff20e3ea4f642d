#ifndef RN_IMAGE_EXTREME_KERNEL_H
#define RN_IMAGE_EXTREME_KERNEL_H

#include "core/view.h"

enum { RN_EXTREME_PLACES = 128 };

/* The least or greatest of the pixels at some offsets, all of which are in `from` or the planes under it. NaN
 * takes no part. Launched over the elements of the result's rows, and its layers. */
typedef struct extreme_args {
    rn_view from, to;
    bool greatest;
    bool continues; /* from what `to` holds */
    int count;
    int64_t offsets[RN_EXTREME_PLACES]; /* bytes */
} extreme_args, extreme_wide_args, extreme_bytes_args;
RN_DECLARE_KERNEL(extreme);
RN_DECLARE_KERNEL(extreme_wide);

/* For u8. `from` is a scratch view, since vectors are read past its rows' ends. */
RN_DECLARE_KERNEL(extreme_bytes);

#endif
