#include <errno.h>
#include <string.h>

#include "io/tags.h"

enum { ENTRY_BYTES = 12 };

bool rn_write_tiff_header(FILE *file, uint32_t first_directory) {
    const TIFFHeaderClassic header = {__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? TIFF_BIGENDIAN
                                                                             : TIFF_LITTLEENDIAN,
                                      TIFF_VERSION_CLASSIC, first_directory};
    return fwrite(&header, sizeof header, 1, file) == 1;
}

/* What does not fit in its entry follows the directory, padded to an even length. */
static uint32_t outside_bytes(const rn_tag *tag) {
    const size_t bytes = rn_tag_bytes(tag->type, tag->count);
    return bytes > 4 ? (uint32_t)(bytes + bytes % 2) : 0;
}

static uint32_t directory_bytes(const rn_tags *tags, rn_directory directory, uint16_t *entries) {
    uint32_t bytes = 0;
    *entries = 0;
    for (const rn_tag *tag = tags->tag; tag < tags->tag + tags->count; tag++)
        if (tag->directory == directory) bytes += ENTRY_BYTES + outside_bytes(tag), ++*entries;
    return bytes ? 2 + bytes + 4 : 0;
}

static void write_directory(FILE *file, const rn_tags *tags, rn_directory directory) {
    uint16_t entries;
    if (!directory_bytes(tags, directory, &entries)) return;
    const rn_tag *first = tags->tag;
    while (first->directory != directory) first++;
    uint32_t outside = (uint32_t)ftell(file) + 2 + ENTRY_BYTES * entries + 4;
    fwrite(&entries, sizeof entries, 1, file);
    for (const rn_tag *tag = first; tag < first + entries; outside += outside_bytes(tag++)) {
        struct {
            uint16_t id, type;
            uint32_t count, value;
        } entry = {(uint16_t)tag->id, (uint16_t)tag->type, tag->count, outside_bytes(tag) ? outside : 0};
        if (!outside_bytes(tag)) memcpy(&entry.value, tag->values, rn_tag_bytes(tag->type, tag->count));
        fwrite(&entry, sizeof entry, 1, file);
    }
    fwrite(&(uint32_t){0}, sizeof(uint32_t), 1, file); /* no directory is next */
    for (const rn_tag *tag = first; tag < first + entries; tag++)
        fwrite(tag->values, 1, outside_bytes(tag), file);
}

bool rn_write_directories(FILE *file, rn_tags *tags) {
    static const int links[] = {
        [RN_EXIF] = TIFFTAG_EXIFIFD, [RN_GPS] = TIFFTAG_GPSIFD, [RN_PREVIEW] = TIFFTAG_SUBIFD};
    uint16_t entries;
    for (int round = 0; round < 2; round++) { /* the links change the first directory's size */
        double offset = (double)ftell(file) + directory_bytes(tags, RN_MAIN, &entries);
        for (rn_directory d = RN_EXIF; d < RN_DIRECTORIES; d++) {
            const uint32_t bytes = directory_bytes(tags, d, &entries);
            if (bytes) RN_PUT(tags, RN_MAIN, links[d], TIFF_LONG, offset);
            offset += bytes;
        }
    }
    for (rn_directory d = RN_MAIN; d < RN_DIRECTORIES; d++) write_directory(file, tags, d);
    if (tags->out_of_memory) errno = ENOMEM;
    return !tags->out_of_memory && !ferror(file);
}
