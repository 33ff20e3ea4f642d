/* The steps of connected components, for the operations that are built on them. */
#ifndef RN_IMAGE_FOREST_H
#define RN_IMAGE_FOREST_H

#include "image/forest_kernel.h"
#include "image/list.h"
#include "rensha/components.h"

#define RN_OVER_WORDS(context, name, args) RN_LAUNCH(context, name, args, (args)->forest.words, 1, 1)
#define RN_OVER_PLACES(context, name, args) \
    RN_LAUNCH(context, name, args, rn_place_pitch(&(args)->forest), (args)->forest.height, 1)

/* An image of one of the types, within the limits. */
rn_status rn_check_grid(rn_context *context, const rn_array *image, const char *role, unsigned types);

/* One channel of a type and the image's size, or NULL. */
rn_status rn_check_plane(rn_context *context, const rn_array *plane, const char *role, rn_type type,
                         const rn_array *image);

rn_status rn_check_neighbours(rn_context *context, int neighbours);
rn_status rn_check_regions(rn_context *context, const rn_list *regions);

/* In scratch. The caller fills in the members, and if `linked` the links. */
rn_status rn_take_forest(rn_context *context, int width, int height, bool linked, rn_forest *forest);

/* Leaves it settled, and if asked with its areas. */
rn_status rn_grow_forest(rn_context *context, const rn_forest *forest, bool measure);

/* After this only the members mean anything. */
rn_status rn_prune_forest(rn_context *context, const rn_forest *forest, int least_area, bool only_largest);

rn_status rn_write_members(rn_context *context, const rn_forest *forest, const rn_view *mask);

/* Gives the results of rn_connected_components: labels if the view has data, and a checked list or none. */
rn_status rn_label_forest(rn_context *context, const rn_forest *forest, const rn_view *labels,
                          rn_list *regions);

#endif
