/* What the stages of a resampling tile share. Source rows are resampled across into "slots" of scratch, and
 * the results are made from those. */
#ifndef RN_IMAGE_RESAMPLE_LANES_H
#define RN_IMAGE_RESAMPLE_LANES_H

#include "image/axis_lanes.h"

enum {
    THREADS = 256,
    TILE_W = PER_DEVICE(256, 32),
    TILE_H = 64,
    PLANES = PER_DEVICE(144, 216), /* rows of scratch, each one channel of a slot */
    MOST_SLOTS = 136,
    KEPT = 16,        /* results whose sums can wait in the last planes for more slots */
    TAPS_ACROSS = 32, /* at a time */
    TAPS_DOWN = 768   /* for all the results of a stage */
};

#define FIXED_ONE 16384.0f

typedef struct job {
    rn_view from, to; /* at the tile's layer */
    axis x, y;
    int channel;      /* of the result, if layers are done one by one */
    int group, batch; /* results and slots in one stage */
    bool empty;
} job;

/* A result's row in one stage. */
typedef struct __attribute__((aligned(16))) recipe {
    int slot, count; /* the first may be negative, if earlier stages began it */
    float total;     /* of its weights so far */
    bool ends;
} recipe;

typedef struct workspace {
    float planes[PLANES][TILE_W];
    /* By tap. For u8, each two are a pair for dot_bytes and then their sum. */
    float across[TAPS_ACROSS][TILE_W];
    float phase[TILE_W], scale[TILE_W];
    int first[TILE_W], start[TILE_W]; /* the first tap, and the first pixel that is read */
    int offset[TILE_W];               /* of that in a row, or 0 if the taps are not all inside */
    int outside[TILE_W];
    float down[TAPS_DOWN + RN_MAX_LANES], row_phase[TILE_H];
    int row_first[TILE_H], row_start[TILE_H];
    recipe recipes[TILE_H];
    const uint8_t *rows[MOST_SLOTS]; /* a harmless one in place of any that cannot be read at once */
    int row_index[MOST_SLOTS];       /* -1 for the constant */
    job job;
} workspace;

/* Results `top` to `top` + `count` of the tile, and their slots from `base` to `base` + `slots`. */
typedef struct stage {
    int top, count, base, slots;
    int span;    /* weights that each result has in `down` */
    bool sparse; /* results share no rows, and the rows between them have no slots */
} stage;

INLINE vi load_ints(const int *p) {
    vi v;
    memcpy(&v, p, sizeof v);
    return v;
}

#endif
