/* A frame's file, of any kind. These run on any thread: a failure's cause goes to `message`. */
#ifndef RN_IO_INPUT_H
#define RN_IO_INPUT_H

#include "io/codec.h"
#include "io/metadata.h"

typedef struct rn_input {
    int top, bottom; /* the rows that are wanted; all if both are 0 */
    rn_raw_info info;
    rn_array pixels;       /* once decoded. A glimpse may be a small picture of u8 */
    bool developed;        /* LibRaw demosaiced it, so the file's colour tags no longer fit */
    int defects;           /* that were repaired before that */
    size_t overhead;       /* bytes that it holds beside packed pixels */
    void *libraw, *memory; /* what holds the pixels */
    bool damaged;
} rn_input;

/* input.c. Start from all zero but the rows. `options` may be NULL. Call rn_input_close whether or not it
 * succeeds; that keeps `info`. */
rn_status rn_input_open(rn_input *input, const char *path, const rn_read_options *options, rn_depth depth,
                        char *message);
void rn_input_close(rn_input *input);
/* Whether frames can be merged with each other. If not, `why` gets what is wrong with `other`. */
bool rn_inputs_match(const rn_raw_info *first, const rn_raw_info *other, char *why, size_t size);
void rn_name_layout(rn_raw_info *info);
/* A JPEG, a PNG, or a TIFF that is no RAW file. */
bool rn_is_picture(const char *path, FILE *file, const rn_tags *tags, char *message);

/* raw.c, float_dng.c and picture.c */
rn_status rn_open_floats(rn_input *input, const char *path, FILE *file, const rn_tags *tags, rn_depth depth,
                         char *message);
rn_status rn_open_raw(rn_input *input, const char *path, FILE *file, const rn_tags *tags, rn_depth depth,
                      char *message);
void rn_close_raw(rn_input *input);
/* The space of a picture that has no profile; false if nothing in it speaks against sRGB. */
bool rn_implied_space(const rn_decoding *picture, const rn_tags *tags, rn_space_info *space);
rn_status rn_open_picture(rn_input *input, FILE *file, const rn_tags *tags, bool linear,
                          rn_decoding *picture);

#endif
