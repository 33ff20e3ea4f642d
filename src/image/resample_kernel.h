#ifndef RN_IMAGE_RESAMPLE_KERNEL_H
#define RN_IMAGE_RESAMPLE_KERNEL_H

#include "image/axis.h"

enum { RN_LISTED_PLANES = 16 };

/* Resizes boxes of images, or one whole image. A tile makes `columns` x `rows` results, and the launch has the
 * kernel's tile for each such part of the largest result. Layer z is layer z % `layers` of box `first_box` + z
 * / `layers`. */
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
} resample_args;
RN_DECLARE_KERNEL(resample);

/* A kernel's tile width is its `span`, the source elements in a row of scratch. It has room for the weights of
 * twice as many taps, and for half as many results. */
enum { RN_KEPT_COLUMNS = 8 };

/* The taps across that are applied at once. */
RN_INLINE int rn_tap_batch(const rn_axis *x, int span, int channels) {
    return rn_min(x->taps, rn_min(span / 2 / channels, 256));
}

/* The results in a row that are made at once, so that `width` is cut into about equal groups. */
RN_INLINE int rn_column_group(const rn_axis *x, int span, int channels, int width) {
    const int taps = rn_tap_batch(x, span, channels), by_weights = 2 * span / taps;
    const int most = taps < x->taps ? RN_KEPT_COLUMNS : span / 2;
    const float by_span = (float)((span - 4) / channels - taps - 1) / x->step + 1;
    int fit = rn_min((int)rn_fmin(by_span, (float)most),
                     by_weights < RN_MAX_LANES ? by_weights : by_weights & -RN_MAX_LANES);
    if (fit >= width) return width;
    const int grain = fit < 32 ? 1 : 8;
    fit = fit / grain * grain;
    return rn_round_up(rn_ceil_div(width, rn_ceil_div(width, fit)), grain);
}

/* Launched over the result's pixels and layers. */
typedef struct resize_nearest_args {
    rn_view from, to;
} resize_nearest_args;
RN_DECLARE_KERNEL(resize_nearest);

#endif
