/* A small copy of a part of an image that passes by in bands: for previews and reports. */
#ifndef RN_IO_CAPTURE_H
#define RN_IO_CAPTURE_H

#include "rensha/io.h"

typedef struct rn_capture {
    rn_box box;
    int step;        /* between the samples */
    int shrink;      /* samples across one pixel of the picture: 1 or 2 */
    rn_array pixels; /* the samples, on the host */
} rn_capture;

/* For a picture of at most `side` pixels a side. */
rn_capture rn_capture_of(rn_box box, int side);
size_t rn_capture_bytes(const rn_capture *capture);
rn_status rn_capture_band(rn_context *context, rn_capture *capture, const rn_array *band, int top);

/* Makes sRGB in u8, turned from this orientation to upright. Free its data, whatever the status. */
rn_status rn_capture_render(rn_context *context, const rn_capture *capture, const rn_colour_profile *colour,
                            rn_render_options options, int orientation, rn_array *picture);
void rn_capture_destroy(rn_capture *capture);

#endif
