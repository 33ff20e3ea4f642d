/* Borders, resizing and warping. They take the pixel types, and RN_INTERPOLATE_NEAREST any type; image.h has
 * the rules. The destination's size is the result's. */
#ifndef RENSHA_WARP_H
#define RENSHA_WARP_H

#include "rensha/core.h"

/* What lies beyond the row abcd, at any distance. */
typedef enum rn_border_mode {
    RN_BORDER_CONSTANT = 0, /* vvv|abcd|vvv */
    RN_BORDER_REPLICATE,    /* aaa|abcd|ddd */
    RN_BORDER_REFLECT,      /* cba|abcd|dcb */
    RN_BORDER_REFLECT_101,  /* dcb|abcd|cba */
    RN_BORDER_WRAP          /* bcd|abcd|abc */
} rn_border_mode;

typedef struct rn_border {
    rn_border_mode mode;
    double value[4]; /* the constant in each channel, which is first converted to the source's type */
} rn_border;

typedef enum rn_interpolation {
    RN_INTERPOLATE_NEAREST = 0, /* halfway between two pixels, the later one */
    RN_INTERPOLATE_LINEAR,
    RN_INTERPOLATE_CUBIC,  /* Keys's kernel with a = -0.75 */
    RN_INTERPOLATE_AREA,   /* each source pixel by how much of it is covered; not for warps */
    RN_INTERPOLATE_LANCZOS /* four lobes, with the weights brought to a sum of 1 */
} rn_interpolation;

typedef struct rn_resize_options {
    rn_interpolation interpolation; /* default RN_INTERPOLATE_LINEAR */
    /* Widens a linear, cubic or Lanczos kernel by the reduction, if there is one. As in Pillow, the cubic
     * then has a = -0.5 and Lanczos three lobes. Default false. */
    bool antialias;
    const rn_border *border; /* default NULL: the edge repeats, or with `antialias` takes no weight */
} rn_resize_options;

typedef struct rn_warp_options {
    rn_interpolation interpolation; /* default RN_INTERPOLATE_LINEAR */
    bool inverse;                   /* the matrix maps the destination to the source; default false */
    const rn_border *border;        /* default NULL: zeros */
} rn_warp_options;

RN_API rn_resize_options rn_resize_defaults(void);
RN_API rn_warp_options rn_warp_defaults(void);

/* Puts a source of any type at (left, top) of the destination, which must hold it, and its border round it.
 * A NULL border is zeros. */
RN_API rn_status rn_pad(rn_context *context, const rn_array *source, const rn_array *destination, int left,
                        int top, const rn_border *border);

/* Pixel x of the result lies at (x + 0.5) * source width / width - 0.5. Options may be NULL, also below. */
RN_API rn_status rn_resize(rn_context *context, const rn_array *source, const rn_array *destination,
                           const rn_resize_options *options);

/* The matrix is 2x3 or 3x3, row by row, and maps (x, y, 1) in the source to the destination. It must be
 * finite, and have an inverse if that is needed. A position that is not finite or lies beyond 2^30, here or
 * in a map, gives the border's value in any mode, and one beyond 2^21 has only the precision of f32. */
RN_API rn_status rn_warp_affine(rn_context *context, const rn_array *source, const rn_array *destination,
                                const double *matrix, const rn_warp_options *options);
RN_API rn_status rn_warp_perspective(rn_context *context, const rn_array *source, const rn_array *destination,
                                     const double *matrix, const rn_warp_options *options);

/* `map` and `flow` are two channels of f32, x then y, of the destination's size. A pixel p of the result is
 * the source at map(p), or at p + flow(p). `inverse` plays no part. */
RN_API rn_status rn_remap(rn_context *context, const rn_array *source, const rn_array *map,
                          const rn_array *destination, const rn_warp_options *options);
RN_API rn_status rn_warp_flow(rn_context *context, const rn_array *source, const rn_array *flow,
                              const rn_array *destination, const rn_warp_options *options);

#endif
