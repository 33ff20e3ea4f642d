/* Operations on neighbourhoods. They take the pixel types unless they say otherwise; image.h has the rules.
 *
 * The linear filters, down to rn_derivative, write any pixel type without rescaling. They correlate: tap i of
 * n weighs the pixel at x + i - n / 2. A NULL border is RN_BORDER_REFLECT_101 unless a call says otherwise.
 */
#ifndef RENSHA_FILTER_H
#define RENSHA_FILTER_H

#include "rensha/pixels.h"
#include "rensha/warp.h"

#define RN_MAX_TAPS 1023 /* along one side of any filter, window or structuring element */
#define RN_SCHARR (-1)   /* as a derivative's size */

typedef enum rn_morphology_op { RN_ERODE = 0, RN_DILATE, RN_OPEN, RN_CLOSE } rn_morphology_op;

typedef enum rn_window_shape { RN_WINDOW_BOX = 0, RN_WINDOW_GAUSSIAN } rn_window_shape;

/* For a template T over a window I, with sums across all channels. */
typedef enum rn_match_method {
    RN_MATCH_SQUARED_DIFFERENCE = 0, /* sum (T - I)^2 */
    RN_MATCH_CORRELATION,            /* sum T I / sqrt(sum T^2 sum I^2); 0 if either is all zero */
    RN_MATCH_CORRELATION_COEFFICIENT /* the same after taking out each channel's mean; 0 if either is flat */
} rn_match_method;

/* Taps are on the host, and finite. */
RN_API rn_status rn_separable_filter(rn_context *context, const rn_array *source, const rn_array *destination,
                                     const float *across, int across_count, const float *down, int down_count,
                                     const rn_border *border);

/* `taps` is one channel of f32. */
RN_API rn_status rn_filter_2d(rn_context *context, const rn_array *source, const rn_array *destination,
                              const rn_array *taps, const rn_border *border);

/* Sides are odd. A side of 0 is round(6 sigma + 1) for a u8 source and round(8 sigma + 1) for others, made
 * odd by adding 1. A sigma of 0 is 0.15 side + 0.35, except that sides of 3 to 9 then take the taps 1 2 1,
 * 1 4 6 4 1, 2 7 14 18 14 7 2 and 4 13 30 51 60 51 30 13 4. Taps are brought to a sum of 1. */
RN_API rn_status rn_gaussian_blur(rn_context *context, const rn_array *source, const rn_array *destination,
                                  int width, int height, double sigma_x, double sigma_y,
                                  const rn_border *border);

/* The mean over a rectangle. */
RN_API rn_status rn_box_blur(rn_context *context, const rn_array *source, const rn_array *destination,
                             int width, int height, const rn_border *border);

/* Sobel's derivative of orders 0 to 2, not both 0, times `scale`. `size` is odd, up to 31: the taps are
 * binomial, differenced `order` times. Size 1 is the three-tap difference without smoothing, and RN_SCHARR
 * smooths one first derivative by 3 10 3. */
RN_API rn_status rn_derivative(rn_context *context, const rn_array *source, const rn_array *destination,
                               int order_x, int order_y, int size, double scale, const rn_border *border);

/* rn_to_polar of the two first derivatives of that size, at a scale of 1. */
RN_API rn_status rn_gradient(rn_context *context, const rn_array *source, const rn_array *magnitude,
                             const rn_array *angle, int size, const rn_border *border);

/* From one channel to three of f32: the means of dx dx, dx dy and dy dy over a window of odd side `window`.
 * The derivatives, of `size`, are scaled so that a slope of 1 gives 1. Both steps use the border, whose
 * constant is 0 for the products. A Gaussian window, here and below, is rn_gaussian_blur's for a sigma of 0.
 */
RN_API rn_status rn_structure_tensor(rn_context *context, const rn_array *source, const rn_array *tensor,
                                     int size, rn_window_shape shape, int window, const rn_border *border);

/* rn_threshold, with the threshold at each pixel the unrounded mean over a window of odd side, less `offset`.
 * A value within 1e-5 of its size of the threshold is not above it. `op` is one of the two binary ones. A
 * NULL border is RN_BORDER_REPLICATE. */
RN_API rn_status rn_adaptive_threshold(rn_context *context, const rn_array *source,
                                       const rn_array *destination, rn_threshold_op op, rn_window_shape shape,
                                       int window, double offset, double value, const rn_border *border);

/* Scores each place of a template that has the image's type and channels. `scores` is one channel of f32,
 * with sides of the image's less the template's plus 1. */
RN_API rn_status rn_match_template(rn_context *context, const rn_array *image, const rn_array *pattern,
                                   const rn_array *scores, rn_match_method method);

/* Grey-level morphology with a square of odd side, also for s32. Pixels outside the image and NaN take no
 * part. */
RN_API rn_status rn_morphology(rn_context *context, const rn_array *source, const rn_array *destination,
                               rn_morphology_op op, int size);

/* The same over the pixels of `element`, one channel of u8 on the host, that are not 0; there must be one.
 * They lie as a filter's taps do, and mirrored through that centre in the second step of RN_OPEN and
 * RN_CLOSE. With a NULL border, pixels outside take no part; where none takes part, erosion gives the type's
 * greatest value, infinity in floats, and dilation its least. */
RN_API rn_status rn_morphology_with(rn_context *context, const rn_array *source, const rn_array *destination,
                                    rn_morphology_op op, const rn_array *element, const rn_border *border);

/* Blurs by 1 4 6 4 1 and keeps the even pixels: sides become (side + 1) / 2. */
RN_API rn_status rn_pyramid_down(rn_context *context, const rn_array *source, const rn_array *destination,
                                 const rn_border *border);

/* The way back, to sides of 2 side or 2 side - 1. Pixel 2x weighs x - 1, x and x + 1 by 1 6 1, and pixel
 * 2x + 1 is the mean of x and x + 1. */
RN_API rn_status rn_pyramid_up(rn_context *context, const rn_array *source, const rn_array *destination,
                               const rn_border *border);

/* Makes each of the levels after the first from the one before, by rn_pyramid_down. */
RN_API rn_status rn_pyramid(rn_context *context, const rn_array *levels, int count, const rn_border *border);

#endif
