/* A TIFF's deflated tiles and strips. libtiff stops inflating once one is full, and so misses the checksum
 * where damage has made it longer. The usual samples are therefore decoded here, and the others checked
 * first. */
#ifndef RN_IO_TIFF_DEFLATE_H
#define RN_IO_TIFF_DEFLATE_H

#include "io/tiff_input.h"

bool rn_is_deflated(TIFF *tiff);

/* Room for any one of an image's chunks, and if they are deflated what it takes to inflate them. */
typedef struct rn_chunk_room {
    size_t size;
    uint8_t *plain;
    struct libdeflate_decompressor *inflater;
} rn_chunk_room;

/* RN_ERROR_INPUT if chunks are far larger than the image. End with rn_chunk_room_close, whatever the status.
 */
rn_status rn_chunk_room_open(rn_chunk_room *room, TIFF *tiff);
void rn_chunk_room_close(rn_chunk_room *room);

/* Puts a deflated or uncompressed chunk in `plain`, with its predictor still applied. Gives its bytes: 0 if
 * it is damaged. */
size_t rn_inflate_chunk(rn_chunk_room *room, TIFF *tiff, uint32_t chunk);

/* Of 8 or 16 bits, with at most the horizontal predictor. */
bool rn_has_deflated_integers(TIFF *tiff);

/* Puts those in `plain`, decoded. False if the chunk lacks that many sound rows. */
bool rn_inflate_integers(rn_chunk_room *room, TIFF *tiff, uint32_t chunk, size_t row_bytes, int rows);

/* To be called before libtiff decodes an image. */
rn_status rn_check_deflated(TIFF *tiff);

#endif
