/* SIFT's scale space, as its drivers and kernels share it. */
#ifndef RN_FEATURES_SHEETS_H
#define RN_FEATURES_SHEETS_H

#include "image/items.h"

#define RN_BASE_SIGMA 1.6f /* of an octave's level 0, in its own pixels */

enum {
    RN_SIFT_STEPS = 3,            /* levels in an octave. Levels 1 to 3 are searched and kept */
    RN_BLURS = RN_SIFT_STEPS + 2, /* levels above the base that the search needs */
    RN_WIDEST_BLUR = 15,          /* radius */
    RN_SHEET_MARGIN = 48,         /* rows that a descriptor can reach */
    RN_MAX_SHEETS = 14,           /* the octaves of the largest image */
    RN_SCALE_CODES = 1024,        /* in one level */
    RN_ANGLE_CODES = 65536        /* in a turn */
};

/* Of level i + 1, which is blurred straight from the base: a little over three sigmas. */
RN_INLINE int rn_blur_radius(int i) { return i < 3 ? 4 + 2 * i : i == 3 ? 11 : RN_WIDEST_BLUR; }

/* An octave, or a band of its rows. Octave 0 is the doubled one. */
typedef struct rn_sheet {
    const float *base; /* these two point to row `top` */
    float *levels;
    int pitch, plane;  /* floats */
    int width, height; /* of the octave */
    int top, rows;     /* that it holds */
    int begin, end;    /* the rows whose features are its own */
    int octave;
    float step, origin_x, origin_y; /* a place in the image is pixel * step + origin */
} rn_sheet;

/* What is in memory at one time. */
typedef struct rn_sheets {
    rn_sheet sheet[RN_MAX_SHEETS];
    int count;
    int first_octave, last_octave; /* of the image */
} rn_sheets;

/* A feature as an item. The last word has its level, counted from the base of octave 0, over its angle. */
RN_INLINE rn_item rn_feature_item(float x, float y, int scale_code, float response) {
    const rn_item item = {{(~rn_bits_of(fabsf(response)) & ~1U) | (response < 0), rn_bits_of(y),
                           rn_bits_of(x), (uint32_t)scale_code * RN_ANGLE_CODES}};
    return item;
}

RN_INLINE float rn_angle_of(int code) { return (float)code * (6.28318531f / RN_ANGLE_CODES); }

/* In the order of a keypoint's columns. */
RN_INLINE void rn_read_feature(const rn_item *item, float *keypoint) {
    const uint32_t scale_code = item->word[3] / RN_ANGLE_CODES;
    keypoint[0] = rn_float_of(item->word[2]), keypoint[1] = rn_float_of(item->word[1]);
    keypoint[2] = RN_BASE_SIGMA / 2 * exp2f((float)scale_code * (1.0f / (RN_SIFT_STEPS * RN_SCALE_CODES)));
    keypoint[3] = rn_angle_of((int)(item->word[3] % RN_ANGLE_CODES));
    keypoint[4] = rn_float_of((~item->word[0] & ~1U) | item->word[0] << 31);
}

#endif
