/* SIFT features and corners. docs/features.md has the method and the conventions.
 *
 * An image has a pixel type, in any layout and on either device. Three or four channels are RGB and are
 * turned to grey; alpha is ignored. White is an integer type's greatest value, and 1 in floats. `mask` is
 * NULL or one channel of u8, and allows the places where it is not 0. `options` may be NULL. */
#ifndef RENSHA_FEATURES_H
#define RENSHA_FEATURES_H

#include "rensha/list.h"

#define RN_MAX_FEATURE_SIDE 32768 /* of an image */
#define RN_MAX_FEATURE_PIXELS 200000000
#define RN_MAX_FEATURES RN_MAX_SIDE
#define RN_MAX_ORIENTATIONS 4
#define RN_SIFT_LENGTH 128

/* Refuses a size beyond the limits, as the calls do. `name` starts the message. */
RN_API rn_status rn_check_feature_size(rn_context *context, const char *name, int width, int height);

/* A list's arrays. */
enum { RN_KEYPOINTS = 0, RN_DESCRIPTORS };

/* A keypoint's columns, in f32. The scale is the Gaussian's sigma in pixels. The angle is in radians from 0
 * to 2 pi, and turns from x towards y. The response is the difference of Gaussians over white: above 0 for a
 * bright blob, and below for a dark one. */
enum {
    RN_KEYPOINT_X = 0,
    RN_KEYPOINT_Y,
    RN_KEYPOINT_SCALE,
    RN_KEYPOINT_ANGLE,
    RN_KEYPOINT_RESPONSE,
    RN_KEYPOINT_COLUMNS
};

typedef struct rn_sift_options {
    int max_features; /* keeps the strongest; default 0: RN_MAX_FEATURES */
    bool doubled;     /* seeks features half the size too; default true */
    /* A response must reach a third of this, as in OpenCV. 0 to 1; default 0.05. */
    double contrast;
    double edge;      /* the greatest ratio of a feature's curvatures; from 1 up, default 10 */
    int orientations; /* the most features at one place, up to RN_MAX_ORIENTATIONS; default 2; 0 is upright */
    bool describe;    /* default true */
    bool root;        /* RootSIFT; default true */
    rn_type type;     /* of descriptors: RN_F32 of length 1, or RN_U8 (default), which is 512 times that */
    /* A scale space of more bytes is made in bands, which changes no result. Default 0: 1.5 GiB. */
    size_t memory;
    double white; /* what contrast and responses are parts of; default 0: the type's */
} rn_sift_options;

RN_API rn_sift_options rn_sift_defaults(void);

/* Lists keypoints, by falling size of response, and unless told otherwise their descriptors. */
RN_API rn_status rn_sift(rn_context *context, const rn_array *image, const rn_array *mask,
                         const rn_sift_options *options, rn_list *features);

/* Orients and describes the caller's keypoints: f32 rows of x, y, scale and perhaps more columns. Either
 * result may be NULL, and each has a row for each keypoint.
 *
 * `angles` is f32 of 1 to RN_MAX_ORIENTATIONS columns, and gets the strongest orientation first, then NaN
 * where there are no more. Descriptors, u8 or f32, are at that first angle; without `angles` at the
 * keypoints' own, or upright if they have none. A keypoint that is not finite, has no size or sees no
 * gradient gets angle 0 and a descriptor of zeros. The options that detect are ignored. */
RN_API rn_status rn_sift_describe(rn_context *context, const rn_array *image, const rn_array *keypoints,
                                  const rn_array *angles, const rn_array *descriptors,
                                  const rn_sift_options *options);

#define RN_MAX_CORNER_WINDOW 15

/* A corner's columns, in f32. */
enum { RN_CORNER_X = 0, RN_CORNER_Y, RN_CORNER_RESPONSE, RN_CORNER_COLUMNS };

/* Of the mean over a window of the products of Sobel's slopes; from black to white in a pixel is 1. */
typedef enum rn_corner_measure { RN_LEAST_EIGENVALUE = 0, RN_HARRIS } rn_corner_measure;

typedef struct rn_corner_options {
    int max_corners; /* keeps the strongest; default 0: RN_MAX_FEATURES */
    double quality;  /* the least response, over that of the strongest allowed; 0 to 1, default 0.01 */
    double distance; /* the least between two corners, in pixels; default 10 */
    int window;      /* odd, from 3 (default) to RN_MAX_CORNER_WINDOW */
    rn_corner_measure measure; /* default RN_LEAST_EIGENVALUE */
    double harris_k;           /* 0 to 0.25; default 0.04 */
} rn_corner_options;

RN_API rn_corner_options rn_corner_defaults(void);

/* Lists corners at whole pixels, by falling response, in the first array. One is dropped if a stronger one
 * that is kept is too near. */
RN_API rn_status rn_corners(rn_context *context, const rn_array *image, const rn_array *mask,
                            const rn_corner_options *options, rn_list *corners);

#endif
