/* Reading through libtiff. */
#ifndef RN_IO_TIFF_INPUT_H
#define RN_IO_TIFF_INPUT_H

#include <tiffio.h>

#include "io/codec.h"

/* An error's text goes to `picture`, which may be NULL. The file stays the caller's: end with TIFFCleanup. */
TIFF *rn_open_tiff(FILE *file, rn_picture *picture);

/* 0 if the tag is absent and has no default. */
uint32_t rn_tiff_long(TIFF *tiff, uint32_t tag);
int rn_tiff_short(TIFF *tiff, uint32_t tag);

/* dng_pixels.c: each reads a DNG's raw image into packed `codes` of its shape. */
rn_status rn_read_floats(FILE *file, float gain, float offset,
                         const rn_array *codes); /* as value x gain + offset */
/* Rows `top` to `bottom`; RN_ERROR_UNSUPPORTED unless they are stored just as they are wanted. */
rn_status rn_read_plain_rows(FILE *file, int top, int bottom, const rn_array *codes);

#endif
