#ifndef RN_FLOW_PYRAMID_KERNEL_H
#define RN_FLOW_PYRAMID_KERNEL_H

#include "flow/planes.h"

/* The tiles whose ranges decide a frame's contrast, on every device. */
enum { RN_GREY_TILE_W = 128, RN_GREY_TILE_H = 16 };

RN_INLINE int rn_grey_tiles(const rn_flow_level *level) {
    return rn_ceil_div(level->width, RN_GREY_TILE_W) * rn_ceil_div(level->height, RN_GREY_TILE_H);
}

/* Makes the first level of frame z from one channel. */
typedef struct take_grey_args {
    rn_view from[2];
    rn_flow_frame frames[2];
    rn_flow_level level;
} take_grey_args;
RN_DECLARE_KERNEL(take_grey);

/* Launched two tiles wide, with the apron as the margin: the first fill the aprons, and one more finds the
 * contrast. */
typedef rn_flow_stack fill_aprons_args;
RN_DECLARE_KERNEL(fill_aprons);

enum { RN_DETAIL_RADIUS = 4, RN_DETAIL_MARGIN = 2 };

/* Derives one word a pixel: a narrow blur of grey, less a share of a wide one. */
typedef struct keep_detail_args {
    rn_flow_stack stack;
    float narrow[2], wide[RN_DETAIL_RADIUS + 1]; /* taps from the centre out */
    float share;
} keep_detail_args;
RN_DECLARE_KERNEL(keep_detail);

/* Derives four words a pixel: of the quadratic that fits best round it, the slopes along x and y, the
 * coefficient of xy, and those of x^2 and y^2 as the high and low bf16 of one word. */
typedef struct fit_quadratics_args {
    rn_flow_stack stack;
    int radius;
    float mean[4], slope[4], bend[4]; /* taps from the centre out, for 1, x and x^2 */
} fit_quadratics_args;
RN_DECLARE_KERNEL(fit_quadratics);

#endif
