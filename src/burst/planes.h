/* The data that the merge's drivers and kernels pass to each other. */
#ifndef RN_BURST_PLANES_H
#define RN_BURST_PLANES_H

#include "core/kernel.h"
#include "rensha/burst.h"

enum {
    RN_BATCH = 16,  /* frames or pairs in one launch */
    RN_TILE = 16,   /* side of a matching tile, in pixels of its level */
    RN_CELL = 32,   /* the same at level 0 in sensor pixels: the spacing of the flow's nodes */
    RN_APRON = 16,  /* margin round an aligned plane */
    RN_COLOURS = 3, /* planes of the colour guide */
};

/* Luma is stored as LUMA_ZERO + LUMA_RANGE * signal, so that noise below black survives in u16. */
#define RN_LUMA_ZERO 4096.0f
#define RN_LUMA_RANGE 61000.0f
#define RN_COLOUR_ZERO 32768.0f
#define RN_COLOUR_RANGE (RN_LUMA_RANGE / 2)

/* A frame on the device. Sites are red, the green beside it, the green below it, and blue; a sensor that is
 * not Bayer's leaves the third unused. */
typedef struct rn_mosaic {
    const uint16_t *data;
    int pitch;
    float gain[4], offset[4]; /* signal = value * gain + offset */
    size_t plane;             /* values from one channel to the next in a full-colour frame; otherwise 0 */
} rn_mosaic;

typedef struct rn_sensor_layout {
    int width, height;
    int red_x, red_y; /* 0 or 1 for Bayer's pattern; otherwise 0 */
    /* Any other repeats after `period` pixels, which is 0 for Bayer's. A pixel measures the channels whose
     * bits are set, red lowest: all three if it is monochrome or full-colour. Above its own three bits are
     * those of the pixels to its right, below it, and below that. The last row is padding. */
    int period;
    uint16_t channels[RN_MAX_PERIOD + 1][RN_MAX_PERIOD];
} rn_sensor_layout;

/* Adds the neighbours' bits to `channels`. */
RN_INLINE void rn_link_channels(rn_sensor_layout *sensor) {
    const int n = sensor->period;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            for (int i = 1; i < 4; i++)
                sensor->channels[y][x] |= (sensor->channels[(y + i / 2) % n][(x + i % 2) % n] & 7) << 3 * i;
}

/* The bits of the channels that a pixel measures, in any pattern. */
RN_INLINE int rn_channels_at(const rn_sensor_layout *sensor, int x, int y) {
    if (sensor->period) return sensor->channels[y % sensor->period][x % sensor->period] & 7;
    return 1 << (((x ^ sensor->red_x) & 1) + ((y ^ sensor->red_y) & 1));
}

/* A step that always leads to the same colour, and past a pixel's own spread of light. */
RN_INLINE int rn_repeat(const rn_sensor_layout *sensor) { return rn_max(sensor->period, 2); }

/* variance = a * value + b, in the units of the plane that it describes. */
typedef struct rn_variance {
    float a, b, least;
} rn_variance;

/* A pyramid level; level 0 has half the sensor's pixels each way. Motion is kept in unit coordinates, whose
 * origin is the frame's centre and whose longer side runs from -1 to 1: unit = pixel * step + origin. */
typedef struct rn_level {
    int width, height, pitch;
    int aligned_pitch;
    int tiles_x, tiles_y;
    float step, origin_x, origin_y;
} rn_level;

/* A homography on unit coordinates, less the identity, row by row. Zeros mean no motion. */
typedef struct rn_motion {
    float h[8];
} rn_motion;

/* A field has these planes, with one float for each tile: the shift in pixels of the level, and the inverse
 * of its covariance. */
enum { RN_SHIFT_X, RN_SHIFT_Y, RN_INFO_XX, RN_INFO_XY, RN_INFO_YY, RN_FIELD_PLANES };

RN_INLINE int rn_field_pitch(const rn_level *level) {
    return rn_round_up(level->tiles_x * level->tiles_y, RN_MAX_LANES);
}

RN_INLINE size_t rn_field_size(const rn_level *level) {
    return (size_t)RN_FIELD_PLANES * rn_field_pitch(level);
}

/* A flow is two planes, x then y, of the shift in sensor pixels from the reference to a frame. Its nodes are
 * the centres of the tiles of level 0, and one more all round. */
typedef struct rn_flow_layout {
    int nodes_x, nodes_y, pitch;
} rn_flow_layout;

RN_INLINE size_t rn_flow_size(const rn_flow_layout *flow) { return (size_t)2 * flow->nodes_y * flow->pitch; }

/* Planes that hold rows top to top + rows of an image. */
typedef struct rn_band {
    float *data;
    int width, height; /* of the whole image */
    int top, rows, pitch;
    size_t plane; /* floats from one plane to the next */
} rn_band;

RN_INLINE float *rn_band_row(const rn_band *band, int plane, int y) {
    return band->data + plane * band->plane + (ptrdiff_t)(y - band->top) * band->pitch;
}

/* The planes that accumulation makes: weighted sums of red, green and blue, and their weights. On the
 * sensor's grid, a sum of kernel values follows, which tells how near to the pixel's centre its samples fell;
 * on a finer grid, sums of their offsets from it, in sensor pixels. */
enum { RN_SUM = 0, RN_WEIGHT = 3, RN_NEARNESS = 6, RN_OFFSET = 6, RN_SENSOR_SUMS = 7, RN_FINE_SUMS = 8 };

/* The network's sums, on any grid, are the sensor's and then each channel's own offsets, x before y. */
enum { RN_MOMENTS = RN_SENSOR_SUMS, RN_MOMENT_SUMS = RN_MOMENTS + 6 };

#endif
