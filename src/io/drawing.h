#ifndef RN_IO_DRAWING_H
#define RN_IO_DRAWING_H

#include "rensha/picture.h"

/* Refuses before the work what writing a drawing would refuse after it. Either path may be NULL. */
rn_status rn_check_drawing(rn_context *context, const char *path, const char *table,
                           const rn_save_options *save);

enum { RN_TRAIL = 32 };

/* A point and where it has been. */
typedef struct rn_trail {
    int64_t track;
    int64_t length; /* place i is at i % RN_TRAIL */
    float places[RN_TRAIL][2];
} rn_trail;

rn_status rn_draw_trails(rn_context *context, const rn_array *frame, const rn_trail *trails, int count,
                         rn_picture *drawing);

/* The two pictures side by side, with a line for each row of x and y in both. */
rn_status rn_draw_matches(rn_context *context, const rn_picture *pictures, const rn_array *rows,
                          rn_picture *drawing);

#endif
