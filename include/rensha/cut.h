/* Minimum cuts of grids, and objects cut out by them. docs/segment.md has the methods.
 *
 * Arrays are in any layout and on either device, and components.h has the limits. These calls wait for a GPU.
 */
#ifndef RENSHA_CUT_H
#define RENSHA_CUT_H

#include "rensha/components.h"

/* Where an edge leads. Down is towards later rows. */
typedef enum rn_direction {
    RN_RIGHT = 0,
    RN_DOWN,
    RN_LEFT,
    RN_UP,
    RN_DOWN_RIGHT,
    RN_DOWN_LEFT,
    RN_UP_LEFT,
    RN_UP_RIGHT
} rn_direction;

/* The exact minimum cut with the smallest source side, which is the same on every device.
 *
 * `terminals` has each pixel's capacity from the source less that to the sink. `edges` are 4 or 8 arrays, in
 * the order of rn_direction, of the capacities from each pixel to that neighbour. All are one channel of s32,
 * or all of f32. Edges that leave the grid are ignored. Another that is negative or not finite, or a terminal
 * that is NaN, is RN_ERROR_INPUT. An infinite terminal fixes its pixel's side.
 *
 * Floats are multiplied by the power of two that brings the greatest edge to at least 2^26 and under 2^27, or
 * by 2^127 if that is less, and rounded to nearest, ties to even.
 *
 * `labels`, one channel of u8, gets 255 on the source's side and 0 on the sink's. *value, if not NULL, gets
 * the sum of the edges from the first side to the second, and of the sizes of the terminals whose sign is the
 * other side's. For floats that is of the rounded capacities, scaled back. */
RN_API rn_status rn_graph_cut(rn_context *context, const rn_array *terminals, const rn_array *edges,
                              int directions, const rn_array *labels, double *value);

typedef struct rn_cutout_options {
    int rounds;        /* of fitting colours and cutting; 1 to 100, default 5 */
    double smoothness; /* the cost of a boundary between equal colours; 0 to 10000, default 50 */
    rn_progress *progress;
    void *user;
} rn_cutout_options;

RN_API rn_cutout_options rn_cutout_defaults(void);

/* Separates an object from its ground. The image is as in segment.h.
 *
 * `box` is x0, y0, x1 and y1 with the ends excluded, and is clipped to the image; NULL is all of it. What is
 * outside is ground. `strokes` is NULL or one channel of u8 that overrules both the box and the colours: 255
 * is object, 0 is ground, and any other value leaves a pixel open. `mask`, one channel of u8, gets 255 for
 * the object and 0 elsewhere. `options` may be NULL. */
RN_API rn_status rn_cutout(rn_context *context, const rn_array *image, const int *box,
                           const rn_array *strokes, const rn_array *mask, const rn_cutout_options *options);

#endif
