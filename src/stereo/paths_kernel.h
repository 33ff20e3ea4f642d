/* Semi-global matching. A span is the disparities that a warp holds, a byte for each. */
#ifndef RN_STEREO_PATHS_KERNEL_H
#define RN_STEREO_PATHS_KERNEL_H

#include "stereo/pair.h"

enum { RN_MAX_PATHS = 8, RN_CENSUS_MASK = 0xffffff };

/* The right image's census, mirrored so that disparities ascend: entry i of a row is that of the pixel which
 * the last column meets at disparity index i. Each back end lays a row out in its own way. */
typedef struct rn_mirror {
    uint8_t *data;
    int length; /* entries in a row, a multiple of 64 */
} rn_mirror;

/* The kernel's tile height is the bytes of an entry. Launched by tiles: over the entries, and the rows. */
typedef struct mirror_census_args {
    rn_pair pair;
    rn_mirror mirror;
} mirror_census_args;
RN_DECLARE_KERNEL(mirror_census);

/* A path across has a line for each row. The others have one for each column of their first row, and a line
 * that leaves at one side starts afresh at the other. */
typedef struct rn_path {
    int dx, dy;
    uint8_t *costs;        /* NULL, or `depth` bytes for each pixel of the band */
    const uint8_t *before; /* each line's costs as it enters the band; NULL at the image's edge */
    uint8_t *after;        /* the same as it leaves; NULL for a path across */
} rn_path;

/* The tile height of walk_paths is the span, and lines.h has its tiles. choose_disparities is launched over
 * the band's pixels. */
typedef struct walk_paths_args {
    rn_pair pair;
    rn_mirror mirror;
    int top, rows; /* of the band */
    int depth;     /* the disparities, in whole spans */
    int step, count;
    int lines; /* on a CPU, in a tile */
    rn_path paths[RN_MAX_PATHS];
    unsigned jumps[256]; /* by the change of grey, in each byte */
    uint8_t *data;       /* on a CPU, a volume for the data's costs */
} walk_paths_args, choose_disparities_args;
RN_DECLARE_KERNEL(walk_paths);
RN_DECLARE_KERNEL(choose_disparities);

#endif
