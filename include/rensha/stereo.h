/* Disparities of a rectified pair. docs/stereo.md has the methods.
 *
 * The images have a pixel type, in any layout and on either device, and share their type, size and channels;
 * components.h has the limits. Three or four channels are RGB, and alpha is ignored. White is an integer
 * type's greatest value, and 1 in floats. What is at x in the left image is at x - disparity in the right
 * one. */
#ifndef RENSHA_STEREO_H
#define RENSHA_STEREO_H

#include "rensha/components.h"

#define RN_MAX_SGM_DISPARITIES 2048
#define RN_MAX_STEREO_LEVELS 12
#define RN_MAX_STEREO_PLANES 32
#define RN_MAX_DISPARITY_RADIUS 12

typedef enum rn_stereo_method {
    RN_STEREO_SGM = 0, /* semi-global matching */
    RN_STEREO_CSBP     /* constant-space belief propagation */
} rn_stereo_method;

/* The defaults depend on the method, which ignores the fields that are not for it. */
typedef struct rn_stereo_options {
    rn_stereo_method method;

    /* How many are tried; default 128. Those that leave the image at every pixel are not, and of the others
     * SGM takes up to RN_MAX_SGM_DISPARITIES. */
    int disparities;
    int least; /* the first, which may be negative; default 0 */
    int step;  /* the cost of a change by 1 between neighbours; 0 to 100, default 14, and 12 for CSBP */
    int jump;  /* the most that any change costs; 0 to 100, default 60 */

    /* 1 (default): pixels that the right image contradicts are not valid, and are filled from those that are.
     * 0: each pixel keeps its own best match, and is valid if that lies in the right image. */
    int check;
    int speckle; /* with `check`, patches of fewer pixels are not valid either; default 150 */
    int filter;  /* the radius for rn_filter_disparity at the end; default 6, and for CSBP 0: none */

    int paths; /* SGM: 4 (default) or 8 */

    /* CSBP. */
    int levels;     /* 1 to RN_MAX_STEREO_LEVELS, but past five only down to a side of 32; default 4 */
    int iterations; /* for each level, each of which updates half of the pixels; 1 to 1000, default 8 */
    int planes;     /* disparities kept for a pixel; twice as many at each level above, up to 32; default 4 */
    int colour_cost; /* the most that a difference of colour costs; 0 to 100, default 20 */
    int census_cost; /* of each of eight neighbours that is brighter in only one image; 0 to 12, default 3 */
} rn_stereo_options;

RN_API rn_stereo_options rn_stereo_defaults(rn_stereo_method method);

/* Sets a field by its name. It refuses a value outside the field's range, and a field that the method
 * ignores. */
RN_API rn_status rn_set_stereo_option(rn_context *context, rn_stereo_options *options, const char *name,
                                      double value);

/* `disparity`, one channel of f32, gets a value in the range at every pixel of the left image. `valid` is
 * NULL or one channel of u8, and gets 255 where that was matched and 0 where it was filled in. NULL `options`
 * are SGM's defaults. */
RN_API rn_status rn_stereo(rn_context *context, const rn_array *left, const rn_array *right,
                           const rn_array *disparity, const rn_array *valid,
                           const rn_stereo_options *options);

typedef struct rn_disparity_filter_options {
    int radius;     /* 1 to RN_MAX_DISPARITY_RADIUS; default 6 */
    int iterations; /* 1 (default) to 100 */
    double sigma;   /* of the guide's colours, in levels of 255; 0.1 to 1000, default 10 */
    double edge;    /* a pixel is left alone unless a candidate differs by more; default 1 */
    double limit;   /* the most that a difference of disparity counts; above 0, default 2 */
} rn_disparity_filter_options;

RN_API rn_disparity_filter_options rn_disparity_filter_defaults(void);

/* Moves the edges of a disparity map, one channel of f32, to those of `guide`, the left image. Each result is
 * one of the map's own values. A value that is not finite stays, and is never spread. `options` may be NULL.
 */
RN_API rn_status rn_filter_disparity(rn_context *context, const rn_array *disparity, const rn_array *guide,
                                     const rn_array *filtered, const rn_disparity_filter_options *options);

/* Paints three channels of u8, from dark blue at `least` through green to dark red at `most`. A value that is
 * not finite is black. */
RN_API rn_status rn_draw_disparity(rn_context *context, const rn_array *disparity, const rn_array *picture,
                                   double least, double most);

#endif
