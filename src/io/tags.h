/* TIFF tags as a list, to carry from one file to another. libtiff reads and writes only the tags that its own
 * version knows, and none inside a JPEG, PNG or CR3. */
#ifndef RN_IO_TAGS_H
#define RN_IO_TAGS_H

#include <stdint.h>
#include <stdio.h>
#include <tiff.h>

/* Tags that libtiff 4.5 has no name for. */
enum {
    RN_TAG_COLORIMETRIC_REFERENCE = 50879,
    RN_TAG_FORWARD_MATRIX_1 = 50964,
    RN_TAG_PREVIEW_COLOUR_SPACE = 50970,
    RN_TAG_OPCODES_2 = 51009,
    RN_TAG_OPCODES_3 = 51022,
    RN_TAG_NOISE_PROFILE = 51041,
    RN_TAG_GAIN_TABLE = 52525
};

enum { RN_LINEAR_RAW = 34892 }; /* a photometric interpretation */

/* RN_MAIN is the first directory, with the DNG tags of the raw image wherever they were. */
typedef enum rn_directory { RN_MAIN, RN_EXIF, RN_GPS, RN_PREVIEW, RN_DIRECTORIES } rn_directory;

typedef struct rn_tag {
    rn_directory directory;
    int id, type;
    uint32_t count;
    void *values; /* in the host's byte order, with a zero byte after them */
} rn_tag;

/* Sorted by directory and id. All zero is empty. */
typedef struct rn_tags {
    int count;
    rn_tag *tag;
    bool out_of_memory;
} rn_tags;

/* tags.c. Putting a tag replaces any of its id. */
size_t rn_tag_bytes(int type, uint32_t count); /* 0 for an unknown type */
void rn_tags_destroy(rn_tags *tags);
/* Returns the tag's own values, which are zeros if `values` is NULL; NULL when out of memory. */
void *rn_put_tag(rn_tags *tags, rn_directory directory, int id, int type, uint32_t count, const void *values);
void rn_put_numbers(rn_tags *tags, rn_directory directory, int id, int type, uint32_t count,
                    const double *numbers);
void rn_put_text(rn_tags *tags, rn_directory directory, int id, const char *text); /* unless it is empty */
#define RN_PUT(tags, directory, id, type, ...)                                                  \
    rn_put_numbers(tags, directory, id, type, sizeof((double[]){__VA_ARGS__}) / sizeof(double), \
                   (double[]){__VA_ARGS__})

const rn_tag *rn_find_tag(const rn_tags *tags, rn_directory directory, int id);
/* Fills doubles only if the tag has just `count` numbers, all finite. */
bool rn_get_numbers(const rn_tags *tags, rn_directory directory, int id, uint32_t count, void *numbers);
double rn_get_number(const rn_tags *tags, rn_directory directory, int id, double absent);
const char *rn_get_text(const rn_tags *tags, rn_directory directory, int id); /* "" if absent */

/* read_tags.c: from a file of any format. A tag of over `most_bytes` gets no values, and a damaged one is
 * left out. */
void rn_read_tags(FILE *file, size_t most_bytes, rn_tags *tags);

/* write_tags.c. Offsets count from the start of the file, and are in the host's byte order. */
bool rn_write_tiff_header(FILE *file, uint32_t first_directory);
bool rn_write_directories(FILE *file, rn_tags *tags); /* at an even place; adds the links between them */

#endif
