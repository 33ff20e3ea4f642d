#ifndef RN_BURST_COLOUR_H
#define RN_BURST_COLOUR_H

#include "core/matrix.h"
#include "rensha/render.h"

/* Camera RGB to linear sRGB, such that the profile's neutral becomes (1, 1, 1). Not finite if the profile is
 * not usable. */
rn_matrix rn_camera_to_srgb(const rn_colour_profile *profile);

/* From linear sRGB to the same colours in another space. */
rn_matrix rn_srgb_to_space(rn_colour_space space);

/* The camera's response to a light. */
rn_vector rn_camera_neutral(const rn_colour_profile *profile, double kelvin, double tint);

#endif
