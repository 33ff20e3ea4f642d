/* From a camera's linear RGB to sRGB, by the colour model of the DNG specification. */
#ifndef RENSHA_RENDER_H
#define RENSHA_RENDER_H

#include "rensha/core.h"

#define RN_ILLUMINANT_D65 21

/* A camera's colour under one light. A matrix of zeros is absent. */
typedef struct rn_calibration {
    int illuminant;          /* an EXIF LightSource code */
    double colour[3][3];     /* XYZ to the reference camera */
    double forward[3][3];    /* the white-balanced reference camera to XYZ under D50 */
    double individual[3][3]; /* the reference camera to this one */
} rn_calibration;

typedef struct rn_colour_profile {
    rn_calibration calibration[2]; /* the second may be absent */
    double analog_balance[3];
    double neutral[3];        /* the camera's response to white, as shot */
    double baseline_exposure; /* stops */
} rn_colour_profile;

typedef enum rn_curve {
    RN_CURVE_CAMERA = 0, /* brighter mid-tones, more contrast, a soft shoulder */
    RN_CURVE_NONE        /* sRGB's own encoding alone */
} rn_curve;

typedef struct rn_render_options {
    double exposure; /* stops, -16 to 16; default 0 */
    rn_curve curve;  /* default RN_CURVE_CAMERA */
} rn_render_options;

RN_API rn_render_options rn_render_defaults(void);

/* The profile of a camera with sRGB's primaries that answers D65 white with `neutral`. */
RN_API rn_colour_profile rn_colour_profile_srgb(const float neutral[3]);

/* Renders three channels of u16 or f32 camera RGB to u8 or u16 sRGB. Whatever clipped in the camera stays
 * neutral. `options` may be NULL. Devices agree within one 8-bit level. */
RN_API rn_status rn_render(rn_context *context, const rn_array *camera_rgb, const rn_colour_profile *profile,
                           const rn_render_options *options, const rn_array *srgb);

#endif
