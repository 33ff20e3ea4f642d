/* Which part of the frames is merged, and which part of that is written. */
#ifndef RN_IO_FRAMING_H
#define RN_IO_FRAMING_H

#include "rensha/io.h"

typedef struct rn_framing {
    rn_box region;     /* of a frame */
    int width, height; /* of the region once merged */
    rn_box written;    /* of that */
    rn_box shown;      /* of what is written: a DNG keeps the camera's margins, and says so */
    int orientation;   /* in which a crop was given, or 0 */
    bool whole;        /* all of the frame is written */
} rn_framing;

/* `crop` is as in rn_write_options. */
rn_status rn_choose_framing(rn_context *context, const rn_raw_info *info, rn_box crop, double scale,
                            bool keeps_margins, rn_framing *framing);

#endif
