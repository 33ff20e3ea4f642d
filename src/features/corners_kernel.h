#ifndef RN_FEATURES_CORNERS_KERNEL_H
#define RN_FEATURES_CORNERS_KERNEL_H

#include "image/items.h"

/* A corner is an item of its response's bits inverted, its row and its column. */
RN_INLINE float rn_corner_response(const rn_item *item) { return rn_float_of(~item->word[0]); }

/* Lists the allowed peaks of the response, less some of those that are too weak. Launched over the image. The
 * first kernel is for a window of 3. */
typedef struct corner_peaks_args {
    rn_view image, mask;
    int window;
    bool harris;
    float k, quality;
    float gain;     /* of a product of two of Sobel's sums */
    int *strongest; /* a response's bits */
    rn_items peaks;
} corner_peaks_args, wide_corner_peaks_args;
RN_DECLARE_KERNEL(corner_peaks);
RN_DECLARE_KERNEL(wide_corner_peaks);

/* Copies those that are strong enough. `threads` share the work. */
typedef struct strong_corners_args {
    rn_items peaks, strong;
    const int *strongest;
    float quality;
    int threads;
} strong_corners_args;
RN_DECLARE_KERNEL(strong_corners);

/* Copies, of sorted corners, at least the first `most` that no stronger one that is kept is too near. Both
 * are launched over `threads`. */
typedef struct space_corners_args {
    rn_items strong, kept;
    int most, threads;
    int64_t too_near; /* the least distance squared, rounded up */
    int width, height;
    /* The rest is cleared. `map` has an int for each 2x2 pixels, which hold one peak at most. */
    int *map, *turn;
    int *fates; /* not cleared; one for each corner */
} space_corners_args, map_corners_args;
RN_DECLARE_KERNEL(map_corners);
RN_DECLARE_KERNEL(space_corners);

typedef rn_listing list_corners_args;
RN_DECLARE_KERNEL(list_corners);

#endif
