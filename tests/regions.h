/* Regions by flood fill, which judges the forests. */
#ifndef RN_TESTS_REGIONS_H
#define RN_TESTS_REGIONS_H

#include "motions.h"

extern const int steps[8][2]; /* in the order of rn_direction */

static inline bool is_inside(const rn_array *image, int x, int y) {
    return x >= 0 && y >= 0 && x < image->width && y < image->height;
}

/* Labels of s32 for the connected pixels of one value other than 0, in the order of their first pixels. */
rn_array flood(const rn_array *values, int neighbours, int *count);

/* The list has the boxes and areas of the labels, up to `count`. */
void check_regions(const rn_list *regions, const rn_array *labels, int count);

/* For results that every target must give byte for byte. The caller destroys it. */
rn_context *plainest_context(void);

#endif
