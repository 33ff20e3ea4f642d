/* Cutting, resizing and normalising many boxes in one launch; image.h has the rules.
 *
 * `images` have one pixel type and number of channels. `boxes` is one channel of any type, with a row for
 * each box: x0, y0, x1, y1, or for several images the image's index and those four. It may have no rows, and
 * then no data. Boxes are in pixel edges, as f32: 0, 0, width, height is the whole image.
 *
 * Pixel x of a crop lies at x0 + (x + 0.5) (x1 - x0) / width - 0.5. Only the pixels that a box touches count:
 * beyond them its edge repeats, or with `antialias` takes no weight. So a box of whole pixels gives rn_resize
 * of that region. A box that is empty, reversed, not finite, beyond 2^22 or of no image gives all `fill`.
 * So does one that is averaged, by `antialias` or the area, and is more than RN_MAX_BOX_EXCESS wider or
 * higher than its image: that would take minutes. */
#ifndef RENSHA_CROP_H
#define RENSHA_CROP_H

#include "rensha/warp.h"

#define RN_MAX_BOX_EXCESS 16384

typedef struct rn_crop_options {
    rn_interpolation interpolation; /* default RN_INTERPOLATE_LINEAR */
    bool antialias;                 /* as in rn_resize_options; default false */
    /* Keeps a box's shape: it is scaled to the largest size that fits, rounded to whole pixels (at least 1),
     * and lies at (room - size) / 2, rounded down, amid `fill`. Default false. */
    bool letterbox;
    /* Channel c of a crop is (value[order[c]] * scale - mean[c]) / deviation[c]. */
    int order[4];          /* default 0, 1, 2, 3 */
    double scale;          /* default 1 */
    double mean[4];        /* default 0 */
    double deviation[4];   /* default 1 */
    double fill[4];        /* a value for each channel of the images, normalised like any; default 0 */
    rn_border_mode border; /* off an image's edge; default RN_BORDER_CONSTANT, which is `fill` */
} rn_crop_options;

RN_API rn_crop_options rn_crop_defaults(void);

/* Crop i is like `first`, and lies i * `stride` bytes after it. Crops have any pixel type, and any number of
 * channels that `order` can fill. `options` may be NULL. */
RN_API rn_status rn_crop_resize(rn_context *context, const rn_array *images, int image_count,
                                const rn_array *boxes, const rn_array *first, int64_t stride,
                                const rn_crop_options *options);

/* The same into an array for each box. They differ only in size, place and strides. */
RN_API rn_status rn_crop_resize_each(rn_context *context, const rn_array *images, int image_count,
                                     const rn_array *boxes, const rn_array *crops,
                                     const rn_crop_options *options);

#endif
