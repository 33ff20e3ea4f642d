/* ICC profiles, through Little CMS. */
#ifndef RN_IO_ICC_H
#define RN_IO_ICC_H

#include "rensha/render.h"

typedef struct rn_icc {
    uint32_t size;
    uint8_t bytes[2048];
} rn_icc;

/* False when out of memory. */
bool rn_make_icc(const rn_space_info *space, rn_icc *icc);

/* Whether it is a profile of grey for one or two channels, or of RGB for more. */
bool rn_icc_fits(const void *bytes, size_t size, int channels);

/* From a profile of curves and a matrix, or of one grey curve; false for any other. Unless it is NULL,
 * `light` gets `codes` linear values for each of three channels, with white at 65535. */
bool rn_read_icc(const void *bytes, size_t size, rn_colour_profile *colour, int codes, uint16_t *light);

#endif
