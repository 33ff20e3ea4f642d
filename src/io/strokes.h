#ifndef RN_IO_STROKES_H
#define RN_IO_STROKES_H

#include "rensha/picture.h"

/* Reads strokes as rn_cutout takes them, into pixels for free(). `scene` is the opaque picture that they are
 * for. */
rn_status rn_read_strokes(rn_context *context, const char *path, const char *scene_path,
                          const rn_array *scene, rn_array *strokes);

#endif
