/* From a camera's linear RGB to a picture, by the colour model of the DNG specification. */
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
    bool finished;            /* the tones are a finished picture's, and take no curve of a camera's */
} rn_colour_profile;

typedef enum rn_curve {
    RN_CURVE_CAMERA = 0, /* brighter mid-tones, more contrast, and a shoulder that holds a bracket's range */
    RN_CURVE_NONE        /* the colour space's own encoding alone */
} rn_curve;

typedef enum rn_colour_space {
    RN_SPACE_SRGB = 0,
    RN_SPACE_DISPLAY_P3,
    RN_SPACE_ADOBE_RGB,
    RN_SPACE_PROPHOTO_RGB,
    RN_SPACE_LINEAR_SRGB,
    RN_SPACE_LINEAR_REC2020
} rn_colour_space;

typedef struct rn_space_info {
    const char *name;                 /* NULL if there is no such space */
    double primaries[3][2], white[2]; /* CIE x and y */
    double gamma;                     /* 0 for sRGB's own curve */
} rn_space_info;

/* As shot, unless the light's temperature or the gains are given. */
typedef struct rn_white_balance {
    double kelvin;   /* 0, or 1500 to 25000 */
    double tint;     /* with kelvin, -150 to 150: above 0 for a greener light, by 1/3000 in CIE 1960 uv */
    double gains[3]; /* all 0, or those of the camera's red, green and blue */
} rn_white_balance;

typedef struct rn_render_options {
    double exposure; /* stops, -16 to 16; default 0 */
    rn_curve curve;  /* default RN_CURVE_CAMERA */
    rn_colour_space space;
    rn_white_balance white_balance;
} rn_render_options;

/* Gains that vary smoothly: pixel x lies at gains[origin[0] + x * step[0]], and y likewise. */
typedef struct rn_shading {
    rn_array gains; /* three channels of f32, at least 2x2; its edges repeat */
    double origin[2], step[2];
} rn_shading;

RN_API rn_render_options rn_render_defaults(void);
RN_API rn_space_info rn_describe_space(rn_colour_space space);

/* The profile of a camera with sRGB's primaries that answers D65 white with `neutral`. */
RN_API rn_colour_profile rn_colour_profile_srgb(const float neutral[3]);

/* Sets the profile's neutral. */
RN_API rn_status rn_set_white_balance(rn_context *context, const rn_white_balance *balance,
                                      rn_colour_profile *profile);

/* Multiplies three channels of u16 or f32 in place. What has clipped stays so. */
RN_API rn_status rn_shade(rn_context *context, const rn_shading *shading, const rn_array *camera_rgb);

/* Renders three channels of u16 or f32 camera RGB to u8 or u16. Whatever clipped in the camera stays
 * neutral. `options` may be NULL. Devices agree within one 8-bit level. */
RN_API rn_status rn_render(rn_context *context, const rn_array *camera_rgb, const rn_colour_profile *profile,
                           const rn_render_options *options, const rn_array *picture);

#endif
