#ifndef RN_IMAGE_RESAMPLE_KERNEL_H
#define RN_IMAGE_RESAMPLE_KERNEL_H

#include "image/axis.h"

enum { RN_LISTED_PLANES = 16 };

/* Resizes boxes of images, or one whole image. A tile makes `columns` x `rows` results, and the launch has
 * the kernel's tile for each such part of the largest result. Layer z is layer z % `layers` of box
 * `first_box` + z / `layers`. */
typedef struct resample_args {
    rn_view from, to;              /* the first or only ones */
    const rn_view *images, *crops; /* NULL, or a list on the device */
    int64_t crop_stride;
    rn_view boxes;
    rn_axis axes[2]; /* across and down, if the boxes are absent */
    int image_count, first_box, layers, columns, rows;
    rn_method method;
    bool letterbox;
    rn_edge edge; /* its value also fills what no box covers */
    int order[4];
    float gain[4], offset[4];                                         /* by channel of the result */
    int64_t from_plane[RN_LISTED_PLANES], to_plane[RN_LISTED_PLANES]; /* offsets, in place of boxes */
    int shortest_side;                                                /* of any image */
} resample_args, few_taps_args;
RN_DECLARE_KERNEL(resample);

/* Only for a GPU. It ignores `columns`, and takes no wrapping border, no change in the count of channels, and
 * no image with a side under RN_FEW_TAPS. */
enum { RN_FEW_TAPS = 5 };
RN_DECLARE_BY_SHAPE(few_taps);

/* A kernel's tile width is its `span`: the elements in a row of scratch, and in a row of results. It has room
 * for half as many columns, and for twice as many weights. */
enum { RN_KEPT_COLUMNS = 8 };

/* The taps across that are applied at once. */
RN_INLINE int rn_tap_batch(const rn_axis *x, int span, int channels) {
    return rn_min(x->taps, rn_min(span / 2 / channels, span / 8));
}

/* The columns that are made at once, so that `width` is cut into about equal groups. */
RN_INLINE int rn_column_group(const rn_axis *x, int span, const rn_view *from, const rn_view *to, int width) {
    const int taps = rn_tap_batch(x, span, from->channels),
              channels = from->layers > 1 ? 1 : to->channels * to->layers;
    const int most = taps < x->taps ? RN_KEPT_COLUMNS
                                    : rn_min(span / rn_max(channels, 2), 2 * span / taps & -RN_MAX_LANES);
    const int spare = (span - 4) / from->channels - taps - 1;
    const int fit = (int)rn_fmin((float)spare / x->step + 1, (float)most);
    const int grain = fit < 32 ? 1 : 8;
    return fit >= width ? width
                        : rn_round_up(rn_ceil_div(width, rn_ceil_div(width, fit / grain * grain)), grain);
}

enum { RN_TWOFOLD_ROWS = 8 };

/* For u8 on CPUs with AVX2: the mean of 2x2 or a pyramid's step down, and its step up. The border is not
 * constant. */
typedef struct halve_args {
    rn_view from, to;
    rn_border_mode mode;
    bool pyramid;
    int rows; /* that a tile makes, a multiple of RN_TWOFOLD_ROWS */
} halve_args, expand_args, halve_floats_args;
RN_DECLARE_KERNEL(halve);
RN_DECLARE_KERNEL(expand);

/* The step down for the other types, from rows of at least RN_MAX_LANES elements. Nor does its border wrap.
 */
RN_DECLARE_KERNEL(halve_floats);

/* Launched over the result's pixels and layers. */
typedef struct resize_nearest_args {
    rn_view from, to;
} resize_nearest_args, thin_args;
RN_DECLARE_KERNEL(resize_nearest);

/* For CPUs with AVX2: linear, to at most a third along both axes, from rows of at least 16 bytes. */
RN_DECLARE_KERNEL(thin);

#endif
