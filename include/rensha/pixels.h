/* Operations on each pixel alone. They take any type unless they say otherwise; image.h has the rules. */
#ifndef RENSHA_PIXELS_H
#define RENSHA_PIXELS_H

#include "rensha/core.h"

typedef enum rn_arithmetic_op {
    RN_ADD = 0,
    RN_SUBTRACT,
    RN_MULTIPLY,
    RN_DIVIDE,     /* by zero: 0 in an integer destination */
    RN_DIFFERENCE, /* absolute */
    RN_MINIMUM,    /* of a number and NaN, these two give the number */
    RN_MAXIMUM
} rn_arithmetic_op;

/* The result where a value is above the threshold, and elsewhere. NaN is not above. */
typedef enum rn_threshold_op {
    RN_THRESHOLD_BINARY = 0,      /* `value`; 0 */
    RN_THRESHOLD_BINARY_INVERTED, /* 0; `value` */
    RN_THRESHOLD_TRUNCATE,        /* the threshold, rounded down in an integer type; unchanged */
    RN_THRESHOLD_TO_ZERO,         /* unchanged; 0 */
    RN_THRESHOLD_TO_ZERO_INVERTED /* 0; unchanged */
} rn_threshold_op;

typedef enum rn_channel_order { RN_RGB = 0, RN_BGR } rn_channel_order;

/* source * scale + offset, into any type. */
RN_API rn_status rn_convert(rn_context *context, const rn_array *source, const rn_array *destination,
                            double scale, double offset);

/* Here and below, a list of numbers has one for each channel. */
RN_API rn_status rn_fill(rn_context *context, const rn_array *destination, const double *values);

/* `plane` has one channel, and `planes` are one such array for each channel of the image. */
RN_API rn_status rn_extract_channel(rn_context *context, const rn_array *image, int channel,
                                    const rn_array *plane);
RN_API rn_status rn_insert_channel(rn_context *context, const rn_array *plane, const rn_array *image,
                                   int channel);
RN_API rn_status rn_split_channels(rn_context *context, const rn_array *image, const rn_array *planes);
RN_API rn_status rn_merge_channels(rn_context *context, const rn_array *planes, const rn_array *image);

/* The destination is as wide as the source is high. */
RN_API rn_status rn_transpose(rn_context *context, const rn_array *source, const rn_array *destination);

/* `a` and `b` have one type, and the destination any. */
RN_API rn_status rn_arithmetic(rn_context *context, const rn_array *a, const rn_array *b,
                               const rn_array *destination, rn_arithmetic_op op);
RN_API rn_status rn_arithmetic_scalar(rn_context *context, const rn_array *a, const double *b,
                                      const rn_array *destination, rn_arithmetic_op op);

/* a * a_weight + b * b_weight + offset, with types as in rn_arithmetic. */
RN_API rn_status rn_add_weighted(rn_context *context, const rn_array *a, const rn_array *b,
                                 const rn_array *destination, double a_weight, double b_weight,
                                 double offset);

/* NaN stays. Here and in the next two calls, a limit for f16 or f32 is first rounded to f32. */
RN_API rn_status rn_clamp_values(rn_context *context, const rn_array *source, const rn_array *destination,
                                 double low, double high);

RN_API rn_status rn_threshold(rn_context *context, const rn_array *source, const rn_array *destination,
                              rn_threshold_op op, double threshold, double value);

/* `mask`, one channel of u8, gets 255 where low <= value <= high in every channel, and 0 elsewhere. */
RN_API rn_status rn_in_range(rn_context *context, const rn_array *source, const rn_array *mask,
                             const double *low, const double *high);

/* The source is u8 or u16, and `table` one row of 256 or 65536 pixels, with one channel or the source's. The
 * destination has the table's type. */
RN_API rn_status rn_look_up(rn_context *context, const rn_array *source, const rn_array *table,
                            const rn_array *destination);

/* 0.299 R + 0.587 G + 0.114 B, from three or four channels of a pixel type to one. */
RN_API rn_status rn_to_grey(rn_context *context, const rn_array *source, const rn_array *destination,
                            rn_channel_order order);

/* Between three or four channels of u8, u16, f16 or f32; a fourth is copied. V is in the source's units. A
 * whole turn of H and full S are 180 and 255 in u8, 65536 and 65535 in u16, and 360 and 1 in floats. */
RN_API rn_status rn_to_hsv(rn_context *context, const rn_array *source, const rn_array *destination,
                           rn_channel_order order);
RN_API rn_status rn_from_hsv(rn_context *context, const rn_array *source, const rn_array *destination,
                             rn_channel_order order);

/* The length and angle of (x, y), which have one pixel type, into f32. Angles are radians from 0 to 2 pi,
 * from the x axis towards the y axis, and 0 for no length. Either result may be NULL. */
RN_API rn_status rn_to_polar(rn_context *context, const rn_array *x, const rn_array *y,
                             const rn_array *magnitude, const rn_array *angle);

#endif
