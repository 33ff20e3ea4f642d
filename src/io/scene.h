/* Pictures as features are sought in them. */
#ifndef RN_IO_SCENE_H
#define RN_IO_SCENE_H

#include "rensha/picture.h"

/* rn_read_picture, which may leave a picture as it is stored. */
rn_status rn_read_turned_picture(rn_context *context, const char *path, bool upright, rn_picture *picture);

/* An opaque picture within the features' limits. */
rn_status rn_read_scene(rn_context *context, const char *path, bool upright, rn_picture *picture);

/* Whether packed pixels are grey, however they are stored. */
bool rn_is_grey(const rn_array *pixels);

/* Two of them, upright, side by side. Destroy both whatever the status. */
rn_status rn_read_scene_pair(rn_context *context, const char *const *paths, rn_picture *pictures);

rn_status rn_check_same_size(rn_context *context, const char *path, const rn_array *pixels,
                             const char *first_path, const rn_array *first);

/* The same, and brings integers of another depth to the first's, of which only the size and type count. */
rn_status rn_fit_scene(rn_context *context, const char *path, rn_array *pixels, const char *first_path,
                       const rn_array *first);

/* One channel of u8. Without a path, a picture without data. */
rn_status rn_read_mask(rn_context *context, const char *path, bool upright, rn_picture *mask);

/* Gives NULL for a mask without data, and refuses one of another size. */
rn_status rn_fit_mask(rn_context *context, const char *mask_path, const rn_picture *mask, const char *path,
                      const rn_picture *picture, const rn_array **fitted);

#endif
