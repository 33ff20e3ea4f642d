#ifndef RN_BURST_COLOUR_H
#define RN_BURST_COLOUR_H

#include "core/matrix.h"
#include "rensha/render.h"

/* Camera RGB to linear sRGB, such that the profile's neutral becomes (1, 1, 1). Not finite if the profile is
 * not usable. */
rn_matrix rn_camera_to_srgb(const rn_colour_profile *profile);

#endif
