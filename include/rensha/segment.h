/* Mean shift and skin masks. docs/segment.md has the methods.
 *
 * An image has a pixel type, in any layout and on either device; components.h has the limits. Three or four
 * channels are RGB, and alpha is ignored. Colours are taken to 8 bits first: white, which is an integer
 * type's greatest value and 1 in floats, becomes 255. Options may be NULL. */
#ifndef RENSHA_SEGMENT_H
#define RENSHA_SEGMENT_H

#include "rensha/components.h"

#define RN_MAX_SHIFT_RADIUS 127

typedef struct rn_mean_shift_options {
    int radius;        /* of the square window, in pixels; 1 to RN_MAX_SHIFT_RADIUS, default 10 */
    int colour_radius; /* in levels of 255; 0 to 442, default 10 */
    int iterations;    /* the most for a pixel; 1 to 100, default 5 */
    int least_area;    /* rn_segment: of a region, unless the image has less; default 20 */
} rn_mean_shift_options;

RN_API rn_mean_shift_options rn_mean_shift_defaults(void);

/* Follows each pixel to its mode. `filtered` is u8 with the image's channels, and gets the mode's colour and
 * the pixel's alpha. `modes` is two channels of s16, and gets the mode's x and y. Either may be NULL. */
RN_API rn_status rn_mean_shift(rn_context *context, const rn_array *image, const rn_array *filtered,
                               const rn_array *modes, const rn_mean_shift_options *options);

/* Joins neighbours whose modes are within both radii, and then each small region to its neighbour of the
 * nearest colour. `labels` and `regions` are as in rn_connected_components, and every pixel has a label.
 * `colours` is like `filtered` above, and gets each region's mean colour. Any of the three may be NULL. */
RN_API rn_status rn_segment(rn_context *context, const rn_array *image, const rn_array *labels,
                            const rn_array *colours, rn_list *regions, const rn_mean_shift_options *options);

/* Hue of 180, saturation and value, as rn_to_hsv gives them in u8. The ends are included, and a hue whose low
 * end is above its high one passes through red. */
typedef struct rn_hsv_range {
    int low[3], high[3];
    int yellower; /* hues beyond the high end that count too, at values from 150 on; 0 to 90 */
} rn_hsv_range;

#define RN_BY_SIZE (-1)

/* With RN_BY_SIZE, the default of the three sizes, they follow the side s of a square with the image's area.
 */
typedef struct rn_skin_options {
    rn_hsv_range range; /* default 172 to 14, 25 to 190, and 16 to 255, with 5 yellower */
    int smoothing;      /* the odd side of the square whose majority decides a pixel; 1 to 255, or s / 100 */
    int closing;        /* the odd side of the square that closes gaps; 1 to 255, or s / 70 */
    int least_area;     /* of a region that is kept; from 0, or s s / 1000 */
    bool only_largest;  /* default false */
} rn_skin_options;

RN_API rn_skin_options rn_skin_defaults(void);

/* The image must have colour. `mask`, one channel of u8, gets 255 for skin and 0 elsewhere. */
RN_API rn_status rn_skin_mask(rn_context *context, const rn_array *image, const rn_array *mask,
                              const rn_skin_options *options);

/* A range for the skin that fills `sample`, such as a region of an image. It waits for a GPU. */
RN_API rn_status rn_skin_range(rn_context *context, const rn_array *sample, rn_hsv_range *range);

#endif
