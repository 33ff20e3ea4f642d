#ifndef RN_SEGMENT_MODES_KERNEL_H
#define RN_SEGMENT_MODES_KERNEL_H

#include "core/view.h"

/* Planes of words in scratch, with one pitch. */
typedef struct rn_modes {
    int width, height, pitch;
    int radius, colour_limit; /* the second is squared */
    int *source;              /* the colours, whose edge repeats for the radius all round */
    int *colours, *places;    /* a place is x under y */
} rn_modes;

/* The first is launched over the source with its border, and the second over the pixels. */
typedef struct pad_colours_args {
    rn_modes modes;
    rn_view image;
    int iterations;
} pad_colours_args, seek_modes_args;
RN_DECLARE_KERNEL(pad_colours);
RN_DECLARE_KERNEL(seek_modes);

#endif
