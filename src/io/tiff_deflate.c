#include "io/tiff_deflate.h"

#include <libdeflate.h>
#include <stdlib.h>

bool rn_is_deflated(TIFF *tiff) {
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION);
    return compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
}

static size_t packed_room(size_t size) { return size + size / 4 + 1024; }

bool rn_inflater_open(rn_inflater *inflater, size_t size) {
    *inflater = (rn_inflater){size, size < SIZE_MAX / 4 ? malloc(size + packed_room(size)) : NULL,
                              libdeflate_alloc_decompressor()};
    return inflater->plain && inflater->state;
}

void rn_inflater_close(rn_inflater *inflater) {
    libdeflate_free_decompressor(inflater->state);
    free(inflater->plain);
}

size_t rn_inflate_chunk(rn_inflater *inflater, TIFF *tiff, uint32_t chunk) {
    const bool deflated = rn_is_deflated(tiff);
    const size_t size = inflater->size;
    uint8_t *stored = inflater->plain + (deflated ? size : 0);
    const tmsize_t read = (TIFFIsTiled(tiff) ? TIFFReadRawTile : TIFFReadRawStrip)(
        tiff, chunk, stored, (tmsize_t)packed_room(size));
    if (read <= 0) return 0;
    if (!deflated) return (size_t)read;
    if (rn_tiff_short(tiff, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) TIFFReverseBits(stored, read);
    size_t filled;
    return libdeflate_zlib_decompress(inflater->state, stored, (size_t)read, inflater->plain, size,
                                      &filled) == LIBDEFLATE_SUCCESS
               ? filled
               : 0;
}

size_t rn_inflated_size(TIFF *tiff) {
    enum { MOST_SPARE_ROWS = 1024 }; /* some writers fill a strip that is higher than the picture */
    const uint32_t rows = rn_tiff_long(tiff, TIFFTAG_ROWSPERSTRIP),
                   most = rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH) + MOST_SPARE_ROWS;
    return (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFVStripSize(tiff, rows < most ? rows : most));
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

bool rn_inflate_integers(rn_inflater *inflater, TIFF *tiff, uint32_t chunk, size_t row_bytes, int rows) {
    const size_t bytes = row_bytes * (size_t)rows,
                 apart = rn_tiff_has_planes(tiff) ? 1 : (size_t)rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL);
    if (!bytes || rn_inflate_chunk(inflater, tiff, chunk) < bytes) return false;
    const bool shorts = rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE) == 16;
    if (shorts && TIFFIsByteSwapped(tiff))
        TIFFSwabArrayOfShort((uint16_t *)inflater->plain, (tmsize_t)bytes / 2);
    if (rn_tiff_short(tiff, TIFFTAG_PREDICTOR) != PREDICTOR_HORIZONTAL) return true;
    for (uint8_t *row = inflater->plain; row < inflater->plain + bytes; row += row_bytes) {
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
    rn_inflater inflater;
    rn_status status = rn_inflater_open(&inflater, rn_inflated_size(tiff)) ? RN_OK : RN_ERROR_MEMORY;
    uint64_t total = 0;
    for (uint32_t chunk = 0; status == RN_OK && chunk < count; chunk++) {
        const size_t filled = rn_inflate_chunk(&inflater, tiff, chunk);
        if (!filled) status = RN_ERROR_INPUT;
        total += filled;
    }
    rn_inflater_close(&inflater);
    /* Of a strip with spare rows, libdeflate would silently give too little. */
    const uint64_t planes =
        rn_tiff_has_planes(tiff) ? (uint64_t)rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) : 1;
    if (!tiled && total > planes * TIFFVStripSize64(tiff, height) &&
        TIFFFindField(tiff, TIFFTAG_DEFLATE_SUBCODEC, TIFF_ANY))
        TIFFSetField(tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
    return status;
}
