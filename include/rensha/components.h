/* Connected components; image.h has the rules. */
#ifndef RENSHA_COMPONENTS_H
#define RENSHA_COMPONENTS_H

#include "rensha/list.h"

/* Of an image, here and in stereo.h, cut.h and segment.h. */
#define RN_MAX_GRID_SIDE 32768
#define RN_MAX_GRID_PIXELS 100000000

/* Refuses a size beyond those limits, as the calls do. `name` starts the message. */
RN_API rn_status rn_check_grid_size(rn_context *context, const char *name, int width, int height);

/* Groups the pixels of `mask`, one channel of u8, that are not 0. `neighbours` is 4 or 8.
 *
 * `labels` is NULL or one channel of s32. It gets 0 outside the mask, and numbers from 1 in the order of the
 * components' first pixels, row by row. `regions` is NULL or a list in that order, of s32: four columns of
 * x0, y0, x1 and y1, with the ends excluded, and one column of areas. */
RN_API rn_status rn_connected_components(rn_context *context, const rn_array *mask, const rn_array *labels,
                                         rn_list *regions, int neighbours);

/* Writes 255 for the components of at least `least_area` pixels, or only for the largest of them (the first,
 * of equals), and 0 elsewhere. */
RN_API rn_status rn_keep_components(rn_context *context, const rn_array *mask, const rn_array *kept,
                                    int neighbours, int least_area, bool only_largest);

#endif
