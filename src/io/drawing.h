#ifndef RN_IO_DRAWING_H
#define RN_IO_DRAWING_H

#include "rensha/picture.h"

/* The two pictures side by side, with a line for each row of x and y in both. */
rn_status rn_draw_matches(rn_context *context, const rn_picture *pictures, const rn_array *rows,
                          rn_picture *drawing);

#endif
