/* Reading through libtiff. */
#ifndef RN_IO_TIFF_INPUT_H
#define RN_IO_TIFF_INPUT_H

#include <tiffio.h>

#include "io/codec.h"

/* An error's text goes to `picture`, which may be NULL. The file stays the caller's: end with TIFFCleanup. */
TIFF *rn_open_tiff(FILE *file, rn_decoding *picture);

/* 0 if the tag is absent and has no default. */
uint32_t rn_tiff_long(TIFF *tiff, uint32_t tag);
int rn_tiff_short(TIFF *tiff, uint32_t tag);

bool rn_tiff_has_planes(TIFF *tiff);

/* Calls `read` for each tile or strip with its part of `pixels`, whose data starts at its channel if the file
 * has planes. */
typedef bool rn_chunk_reader(TIFF *tiff, uint32_t chunk, const rn_array *part, void *user);
bool rn_each_chunk(TIFF *tiff, const rn_array *pixels, rn_chunk_reader *read, void *user);

/* Samples of the pixels' type, into packed pixels of the image's size. */
rn_status rn_read_samples(TIFF *tiff, const rn_array *pixels);

/* dng_pixels.c */
TIFF *rn_open_raw_image(FILE *file); /* NULL if there is none */
bool rn_is_cut_short(TIFF *tiff);
/* Reads at least rows `top` to `bottom`; RN_ERROR_UNSUPPORTED unless they are plain or deflated, in 16 bits.
 */
rn_status rn_read_plain_rows(TIFF *tiff, int top, int bottom, const rn_array *codes);

#endif
