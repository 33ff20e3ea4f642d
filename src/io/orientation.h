/* EXIF's eight orientations. From upright to as stored: mirror across, mirror down, then transpose. */
#ifndef RN_IO_ORIENTATION_H
#define RN_IO_ORIENTATION_H

#include "rensha/core.h"

static inline bool rn_mirrors_across(int orientation) { return orientation % 4 >= 2; }
static inline bool rn_mirrors_down(int orientation) { return (orientation - 1) % 4 >= 2; }
static inline bool rn_transposes(int orientation) { return orientation >= 5; }

/* The view of an upright image in which pixels lie as the sensor has them. */
static inline rn_array rn_as_stored(rn_array image, int orientation) {
    if (rn_mirrors_across(orientation)) {
        image.data = (char *)image.data + (image.width - 1) * image.pixel_stride;
        image.pixel_stride = -image.pixel_stride;
    }
    if (rn_mirrors_down(orientation)) {
        image.data = (char *)image.data + (image.height - 1) * image.row_stride;
        image.row_stride = -image.row_stride;
    }
    if (!rn_transposes(orientation)) return image;
    rn_array view = image;
    view.width = image.height, view.row_stride = image.pixel_stride;
    view.height = image.width, view.pixel_stride = image.row_stride;
    return view;
}

#endif
