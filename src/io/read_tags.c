#include <stdlib.h>
#include <string.h>

#include "io/tags.h"

enum { MOST_ENTRIES = 512, MOST_SUBDIRECTORIES = 8, ENTRY_BYTES = 12, SEARCHED_BYTES = 1 << 18 };

typedef struct reader {
    FILE *file;
    long base, size; /* where the TIFF header is, and the file's end */
    bool big_endian;
    bool is_preview; /* the directory being read holds no main image */
    size_t most_bytes, total_bytes;
    rn_tags *tags;
} reader;

static uint32_t unsigned_at(const reader *r, const uint8_t *p, int bytes) {
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++) value |= (uint32_t)p[i] << 8 * (r->big_endian ? bytes - 1 - i : i);
    return value;
}

/* Past the file's end all bits are set, which no later step takes for a sound value. */
static uint32_t read_unsigned(const reader *r, int bytes) {
    uint8_t read[4];
    for (int i = 0; i < bytes; i++) read[i] = (uint8_t)getc(r->file);
    return unsigned_at(r, read, bytes);
}

static void reverse_each(uint8_t *bytes, size_t size, size_t unit) {
    for (uint8_t *item = bytes; item < bytes + size; item += unit) {
        for (size_t i = 0; i < unit / 2; i++) {
            const uint8_t was = item[i];
            item[i] = item[unit - 1 - i], item[unit - 1 - i] = was;
        }
    }
}

/* Of a subdirectory, only the tags that describe raw data. */
static void read_entry(reader *r, const uint8_t *entry, rn_directory directory, bool below) {
    const int id = (int)unsigned_at(r, entry, 2), type = (int)unsigned_at(r, entry + 2, 2);
    const uint32_t count = unsigned_at(r, entry + 4, 4), word = unsigned_at(r, entry + 8, 4);
    const size_t bytes = rn_tag_bytes(type, count);
    const bool elsewhere = bytes > 4;
    const long place = r->base + word;
    const bool is_raw_tag = id >= TIFFTAG_DNGVERSION || id == TIFFTAG_CFAREPEATPATTERNDIM ||
                            id == TIFFTAG_CFAPATTERN || (id == TIFFTAG_SAMPLEFORMAT && !r->is_preview);
    if (id == TIFFTAG_SUBFILETYPE) r->is_preview = word != 0;
    if (below && !is_raw_tag) return;
    if (bytes > r->most_bytes) rn_put_tag(r->tags, directory, id, TIFF_UNDEFINED, 0, NULL);
    if (!bytes || bytes > r->most_bytes || r->total_bytes + bytes > (size_t)r->size) return;
    if (elsewhere && (place + (long)bytes > r->size || fseek(r->file, place, SEEK_SET) != 0)) return;
    r->total_bytes += bytes;
    uint8_t *values = rn_put_tag(r->tags, directory, id, type, count, elsewhere ? NULL : entry + 8);
    if (!values || (elsewhere && fread(values, 1, bytes, r->file) != bytes)) return;
    if (r->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        reverse_each(values, bytes,
                     type == TIFF_RATIONAL || type == TIFF_SRATIONAL ? 4 : rn_tag_bytes(type, 1));
}

static void read_directory(reader *r, double offset, rn_directory directory, bool below) {
    if (!(offset >= 8 && offset < (double)r->size) || fseek(r->file, r->base + (long)offset, SEEK_SET) != 0)
        return;
    /* At once, since each seek is a system call. */
    uint8_t entries[MOST_ENTRIES][ENTRY_BYTES];
    const size_t stated = read_unsigned(r, 2),
                 count = stated <= MOST_ENTRIES ? fread(entries, ENTRY_BYTES, stated, r->file) : 0;
    r->is_preview = false;
    for (size_t i = 0; i < count; i++) read_entry(r, entries[i], directory, below);
}

/* The magic number is not checked: Olympus and Panasonic have their own. */
static bool read_tiff(reader *r, long base, rn_directory directory) {
    if (fseek(r->file, base, SEEK_SET) != 0) return false;
    const uint32_t order = read_unsigned(r, 2);
    if (order != TIFF_LITTLEENDIAN && order != TIFF_BIGENDIAN) return false;
    r->base = base, r->big_endian = order == TIFF_BIGENDIAN;
    if (read_unsigned(r, 2) == TIFF_VERSION_BIG) return true;
    read_directory(r, read_unsigned(r, 4), directory, false);
    if (directory != RN_MAIN) return true;
    read_directory(r, rn_get_number(r->tags, RN_MAIN, TIFFTAG_EXIFIFD, 0), RN_EXIF, false);
    read_directory(r, rn_get_number(r->tags, RN_MAIN, TIFFTAG_GPSIFD, 0), RN_GPS, false);
    double offsets[MOST_SUBDIRECTORIES];
    const rn_tag *list = rn_find_tag(r->tags, RN_MAIN, TIFFTAG_SUBIFD);
    const uint32_t count = list ? list->count : 0;
    if (count > MOST_SUBDIRECTORIES || !rn_get_numbers(r->tags, RN_MAIN, TIFFTAG_SUBIFD, count, offsets))
        return true;
    /* Backwards, so that the raw image, which comes first, has the last word over previews. */
    for (uint32_t i = count; i-- > 0;) read_directory(r, offsets[i], RN_MAIN, true);
    return true;
}

/* Other formats hold TIFF directories near their start: JPEG and RAF, MRW, and three boxes of CR3. */
static void read_embedded(reader *r) {
    static const struct {
        char marker[5];
        int skip;
        rn_directory directory;
    } places[] = {{"Exif", 6, RN_MAIN},
                  {"\0TTW", 8, RN_MAIN},
                  {"CMT1", 4, RN_MAIN},
                  {"CMT2", 4, RN_EXIF},
                  {"CMT4", 4, RN_GPS}};
    char *start = malloc(SEARCHED_BYTES);
    r->tags->out_of_memory |= !start;
    fseek(r->file, 0, SEEK_SET);
    const size_t size = start ? fread(start, 1, SEARCHED_BYTES, r->file) : 0;
    bool found[RN_DIRECTORIES] = {false};
    for (size_t i = 0; size && i < sizeof places / sizeof *places; i++) {
        const char *at = found[places[i].directory] ? NULL : memmem(start, size, places[i].marker, 4);
        if (at) found[places[i].directory] = read_tiff(r, at - start + places[i].skip, places[i].directory);
    }
    free(start);
}

/* A PNG's may follow its pixels. */
static bool read_png(reader *r) {
    enum { FIRST_CHUNK = 8, CHUNK_BYTES = 12 };
    const uint32_t signature = 0x89504e47, exif = 0x65584966;
    fseek(r->file, 0, SEEK_SET);
    r->big_endian = true;
    if (read_unsigned(r, 4) != signature) return false;
    for (long at = FIRST_CHUNK; at < r->size && fseek(r->file, at, SEEK_SET) == 0;) {
        const long length = read_unsigned(r, 4);
        if (read_unsigned(r, 4) == exif) return read_tiff(r, at + 8, RN_MAIN);
        at += length + CHUNK_BYTES;
    }
    return true;
}

void rn_read_tags(FILE *file, size_t most_bytes, rn_tags *tags) {
    reader r = {.file = file, .most_bytes = most_bytes, .tags = tags};
    r.size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    if (!read_tiff(&r, 0, RN_MAIN) && !read_png(&r)) read_embedded(&r);
    fseek(file, 0, SEEK_SET);
}
