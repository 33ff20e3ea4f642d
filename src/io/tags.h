/* The tags of a TIFF-based RAW file that LibRaw does not pass on. */
#ifndef RN_IO_TAGS_H
#define RN_IO_TAGS_H

#include <stdio.h>

#include "rensha/io.h"

/* DNG tags that libtiff 4.5 has no name for. */
enum { RN_TAG_FORWARD_MATRIX_1 = 50964, RN_TAG_NOISE_PROFILE = 51041 };

/* Replaces what the file has tags for: names, colour calibration and noise. Any other file changes nothing.
 */
void rn_read_tags(FILE *file, rn_raw_info *info);

#endif
