/* What each file format provides. An encoder's calls return false on failure, with errno set if the system
 * refused. Decoders run on any thread. */
#ifndef RN_IO_CODEC_H
#define RN_IO_CODEC_H

#include <stdio.h>

#include "io/icc.h"
#include "io/tags.h"
#include "rensha/io.h"

enum { RN_JPEG_QUALITY = 95 };

/* It must last until the encoder ends. */
typedef struct rn_header {
    int width, height, channels;
    rn_type type;  /* of a row: u8, or beyond a JPEG u16, or in a TIFF f32 */
    bool floating; /* only for a DNG: rows are f32, whatever the type */
    int quality;   /* of a JPEG; 0 is RN_JPEG_QUALITY */
    rn_tags *tags; /* may be NULL for a JPEG or PNG. Those of a TIFF or DNG may be added until the end */
    const void *icc;
    size_t icc_bytes;        /* 0: none */
    const rn_array *preview; /* for a DNG, by the end: sRGB in u8, or NULL */
} rn_header;

typedef struct rn_encoder {
    rn_type type;  /* the deepest whole numbers that it takes */
    bool rendered; /* an upright picture, not camera RGB */
    int max_side;
    int64_t max_pixels;
    bool (*begin)(void **state, FILE *file, const rn_header *header);
    bool (*write_row)(void *state, void *row, int y);
    bool (*end)(void *state, bool whole); /* also frees the state, which may be NULL */
} rn_encoder;

extern const rn_encoder rn_dng_encoder, rn_tiff_encoder, rn_png_encoder, rn_jpeg_encoder;

/* By the path's extension; NULL for any other. */
const rn_encoder *rn_find_encoder(const char *path);
rn_status rn_check_encodable(rn_context *context, const rn_encoder *encoder, const char *path, int width,
                             int height);

/* Each makes a new block, to be freed even on failure. */
bool rn_encode_jpeg(const rn_array *srgb, char **bytes, size_t *size);
bool rn_encode_exif(rn_tags *tags, char **bytes, size_t *size);

typedef enum rn_depth {
    RN_HEADER_ONLY,
    RN_GLIMPSE, /* at any size that is quick */
    RN_WHOLE,
    RN_REPAIRED /* whole, and without defects if it comes demosaiced from LibRaw */
} rn_depth;

/* An ordinary picture as it is stored. End with rn_decoding_destroy, whatever the status. */
typedef struct rn_decoding {
    rn_depth depth;  /* set by the caller */
    bool keep_all;   /* set by the caller: alpha stays, and floats of any size are read */
    rn_array pixels; /* packed; otherwise one or three channels of u8 or u16 */
    bool premultiplied;
    void *icc;
    size_t icc_bytes;
    double gamma;    /* that the file states in place of a profile, or 0 */
    int orientation; /* 0 unless the decoder knows it */
    char cause[256]; /* of a failure */
} rn_decoding;

rn_status rn_decode_picture(FILE *file, rn_decoding *picture); /* any of the three, told by its first byte */
rn_status rn_decode_png(FILE *file, rn_decoding *picture);
rn_status rn_decode_jpeg(FILE *file, rn_decoding *picture);
rn_status rn_decode_tiff(FILE *file, rn_decoding *picture);
void rn_decoding_destroy(rn_decoding *picture);

/* For decoders: describes the pixels and allocates them, unless only the header is wanted; keeps a profile;
 * and notes a failure. */
rn_status rn_size_picture(rn_decoding *picture, rn_type type, uint32_t width, uint32_t height, int channels);
rn_status rn_keep_icc(rn_decoding *picture, const void *bytes, size_t size);
rn_status rn_picture_fails(rn_decoding *picture, rn_status status, const char *cause);

#endif
