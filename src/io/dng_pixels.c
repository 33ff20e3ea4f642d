/* A DNG's raw image through libtiff. Plain 16-bit samples, as phones write them, need no decoding, nor
 * reading beyond the rows that are wanted; and LibRaw 0.20 misreads them in tiles. */
#include <unistd.h>

#include "core/kernel.h"
#include "io/tiff_deflate.h"

enum { MOST_SUBDIRECTORIES = 8 };

static bool is_raw_image(TIFF *tiff) { return rn_tiff_long(tiff, TIFFTAG_SUBFILETYPE) == 0; }

TIFF *rn_open_raw_image(FILE *file) {
    TIFF *tiff = rn_open_tiff(file, NULL);
    if (!tiff || is_raw_image(tiff)) return tiff;
    uint16_t count = 0;
    uint64_t *listed, offsets[MOST_SUBDIRECTORIES];
    const int kept =
        TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &listed) ? rn_min(count, MOST_SUBDIRECTORIES) : 0;
    for (int i = 0; i < kept; i++) offsets[i] = listed[i]; /* which the next directory frees */
    for (int i = 0; i < kept; i++)
        if (TIFFSetSubDirectory(tiff, offsets[i]) && is_raw_image(tiff)) return tiff;
    TIFFCleanup(tiff);
    return NULL;
}

bool rn_is_cut_short(TIFF *tiff) {
    const uint64_t size = (uint64_t)lseek(TIFFFileno(tiff), 0, SEEK_END);
    for (uint32_t i = 0; i < (TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)); i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        if (!offset || offset > size || TIFFGetStrileByteCount(tiff, i) > size - offset) return true;
    }
    return false;
}

typedef struct wanted {
    const char *begin, *end;
} wanted;

static bool read_strip(TIFF *tiff, uint32_t strip, const rn_array *part, void *user) {
    const wanted *w = user;
    char *start = part->data;
    const ptrdiff_t size = part->row_stride * part->height, skipped = w->begin > start ? w->begin - start : 0;
    const ptrdiff_t bytes = (w->end - start < size ? w->end - start : size) - skipped;
    return bytes <= 0 || pread(TIFFFileno(tiff), start + skipped, (size_t)bytes,
                               (off_t)TIFFGetStrileOffset(tiff, strip) + skipped) == bytes;
}

rn_status rn_read_plain_rows(TIFF *tiff, int top, int bottom, const rn_array *codes) {
    const int compression = rn_tiff_short(tiff, TIFFTAG_COMPRESSION);
    const bool deflated = rn_has_deflated_integers(tiff);
    if (rn_tiff_long(tiff, TIFFTAG_IMAGEWIDTH) != (uint32_t)codes->width ||
        rn_tiff_long(tiff, TIFFTAG_IMAGELENGTH) != (uint32_t)codes->height ||
        rn_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) != codes->channels ||
        (compression != COMPRESSION_NONE && !deflated) || rn_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE) != 16)
        return RN_ERROR_UNSUPPORTED;
    if (deflated || TIFFIsTiled(tiff) || TIFFIsByteSwapped(tiff) ||
        rn_tiff_short(tiff, TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG)
        return rn_read_samples(tiff, codes);
    const char *data = codes->data;
    wanted rows = {data + top * codes->row_stride, data + rn_min(bottom, codes->height) * codes->row_stride};
    return rn_each_chunk(tiff, codes, read_strip, &rows) ? RN_OK : RN_ERROR_INPUT;
}
