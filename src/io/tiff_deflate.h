/* A TIFF's deflated tiles and strips, where libtiff cannot be left to read them. */
#ifndef RN_IO_TIFF_DEFLATE_H
#define RN_IO_TIFF_DEFLATE_H

#include "io/tiff_input.h"

bool rn_is_deflated(TIFF *tiff);

size_t rn_inflated_size(TIFF *tiff); /* the most that a chunk may hold */

/* Room for one chunk of `size` bytes. */
typedef struct rn_inflater {
    size_t size;
    uint8_t *plain;
    struct libdeflate_decompressor *state;
} rn_inflater;

/* False if memory runs out. End with rn_inflater_close either way. */
bool rn_inflater_open(rn_inflater *inflater, size_t size);
void rn_inflater_close(rn_inflater *inflater);

/* Puts a deflated or uncompressed chunk in `plain`, with its predictor still applied. Gives its bytes: 0 if
 * it is damaged. */
size_t rn_inflate_chunk(rn_inflater *inflater, TIFF *tiff, uint32_t chunk);

/* Whether its samples have 8 or 16 bits, and at most the horizontal predictor. The second call then leaves
 * them decoded, and is false if the chunk lacks that many sound rows. */
bool rn_has_deflated_integers(TIFF *tiff);
bool rn_inflate_integers(rn_inflater *inflater, TIFF *tiff, uint32_t chunk, size_t row_bytes, int rows);

/* To be called before libtiff decodes any others. It stops inflating once a chunk is full, and so misses the
 * checksum where damage has made that longer. */
rn_status rn_check_deflated(TIFF *tiff);

#endif
