/* The libtiff plumbing that TIFF and DNG share. */
#ifndef RN_IO_TIFF_FILE_H
#define RN_IO_TIFF_FILE_H

#include <tiffio.h>

#include "io/codec.h"

/* Classic TIFF ends at 4 GB. */
#define RN_TIFF_MAX_PIXELS 700000000

/* Starts a file of uncompressed 16-bit strips, with the camera's names. NULL on failure. */
TIFF *rn_tiff_begin(FILE *file, const rn_header *header, int photometric);
bool rn_tiff_write_row(void *state, void *row, int y);
bool rn_tiff_end(void *state, bool whole);

#endif
