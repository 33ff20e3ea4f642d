#include "io/tiff_deflate.h"

#include <libdeflate.h>
#include <stdlib.h>

bool rn_is_deflated(TIFF *tiff) {
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION);
    return compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
}

static size_t packed_room(size_t size) { return size + size / 4 + 1024; }

rn_status rn_chunk_room_open(rn_chunk_room *room, TIFF *tiff) {
    enum { MOST_SPARE_ROWS = 1024 }; /* some writers fill a strip that is higher than the picture */
    const bool deflated = rn_is_deflated(tiff);
    const uint32_t rows = rn_tiff_long(tiff, TIFFTAG_ROWSPERSTRIP),
                   height = rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH);
    const uint64_t size = TIFFIsTiled(tiff)                              ? TIFFTileSize64(tiff)
                          : deflated && rows <= height + MOST_SPARE_ROWS ? TIFFVStripSize64(tiff, rows)
                                                                         : TIFFStripSize64(tiff);
    *room = (rn_chunk_room){0};
    if (!size || size / 4 > TIFFVStripSize64(tiff, height) + (1 << 26)) return RN_ERROR_INPUT;
    *room = (rn_chunk_room){size, malloc(size + (deflated ? packed_room(size) : 0)),
                            deflated ? libdeflate_alloc_decompressor() : NULL};
    return room->plain && (room->inflater || !deflated) ? RN_OK : RN_ERROR_MEMORY;
}

void rn_chunk_room_close(rn_chunk_room *room) {
    if (room->inflater) libdeflate_free_decompressor(room->inflater);
    free(room->plain);
}

size_t rn_inflate_chunk(rn_chunk_room *room, TIFF *tiff, uint32_t chunk) {
    const bool deflated = rn_is_deflated(tiff);
    const size_t size = room->size;
    uint8_t *stored = room->plain + (deflated ? size : 0);
    const tmsize_t read = (TIFFIsTiled(tiff) ? TIFFReadRawTile : TIFFReadRawStrip)(
        tiff, chunk, stored, (tmsize_t)(deflated ? packed_room(size) : size));
    if (read <= 0) return 0;
    if (!deflated) return (size_t)read;
    if (rn_tiff_short(tiff, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) TIFFReverseBits(stored, read);
    size_t filled;
    return libdeflate_zlib_decompress(room->inflater, stored, (size_t)read, room->plain, size, &filled) ==
                   LIBDEFLATE_SUCCESS
               ? filled
               : 0;
}

bool rn_has_deflated_integers(TIFF *tiff) {
    const int bits = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE);
    return rn_is_deflated(tiff) && (bits == 8 || bits == 16) &&
           rn_tiff_short(tiff, TIFFTAG_PREDICTOR) <= PREDICTOR_HORIZONTAL;
}

#define ADD_ALONG(type, row, bytes, apart)                             \
    for (size_t first = 0; first < (apart); first++) {                 \
        type sum = 0;                                                  \
        for (size_t i = first; i < (bytes) / sizeof sum; i += (apart)) \
            ((type *)(row))[i] = sum += ((type *)(row))[i];            \
    }

bool rn_inflate_integers(rn_chunk_room *room, TIFF *tiff, uint32_t chunk, size_t row_bytes, int rows) {
    const size_t bytes = row_bytes * (size_t)rows,
                 apart = rn_tiff_has_planes(tiff) ? 1 : (size_t)rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    if (!bytes || rn_inflate_chunk(room, tiff, chunk) < bytes) return false;
    const bool shorts = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE) == 16;
    if (shorts && TIFFIsByteSwapped(tiff)) TIFFSwabArrayOfShort((uint16_t *)room->plain, (tmsize_t)bytes / 2);
    if (rn_tiff_short(tiff, TIFFTAG_PREDICTOR) != PREDICTOR_HORIZONTAL) return true;
    for (uint8_t *row = room->plain; row < room->plain + bytes; row += row_bytes) {
        if (shorts)
            ADD_ALONG(uint16_t, row, row_bytes, apart)
        else
            ADD_ALONG(uint8_t, row, row_bytes, apart)
    }
    return true;
}

rn_status rn_check_deflated(TIFF *tiff) {
    if (!rn_is_deflated(tiff)) return RN_OK;
    const bool tiled = TIFFIsTiled(tiff);
    const uint32_t height = rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH),
                   count = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    rn_chunk_room room;
    rn_status status = rn_chunk_room_open(&room, tiff);
    uint64_t total = 0;
    for (uint32_t chunk = 0; status == RN_OK && chunk < count; chunk++) {
        const size_t filled = rn_inflate_chunk(&room, tiff, chunk);
        if (!filled) status = RN_ERROR_INPUT;
        total += filled;
    }
    rn_chunk_room_close(&room);
    /* Of a strip with spare rows, libdeflate would silently give too little. */
    const uint64_t planes =
        rn_tiff_has_planes(tiff) ? (uint64_t)rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) : 1;
    if (!tiled && total > planes * TIFFVStripSize64(tiff, height) &&
        TIFFFindField(tiff, TIFFTAG_DEFLATE_SUBCODEC, TIFF_ANY))
        TIFFSetField(tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
    return status;
}
