/* What tags mean, and which of them go into a result. */
#ifndef RN_IO_METADATA_H
#define RN_IO_METADATA_H

#include "io/tags.h"
#include "rensha/io.h"

#define RN_SOFTWARE "Rensha " RN_VERSION

enum { RN_SHADING_WIDTH = 65, RN_SHADING_HEIGHT = 49 };

/* Gains for red, green and blue. The first and last lie on the frame's outer edges. */
typedef struct rn_gain_grid {
    float gain[RN_SHADING_HEIGHT][RN_SHADING_WIDTH][3];
} rn_gain_grid;

/* camera.c: each replaces what there are tags for. */
void rn_read_exif(const rn_tags *tags, rn_raw_info *info);
void rn_read_dng_tags(const rn_tags *tags, rn_raw_info *info);
int rn_read_orientation(const rn_tags *tags, int absent); /* 1 to 8 */
/* A square pattern of red, green and blue, from this row and column of it on. */
bool rn_read_pattern(const rn_tags *tags, int top, int left, rn_sensor *sensor);
/* Adds the tags that `tags` lacks. */
void rn_put_exif(const rn_camera *camera, rn_tags *tags);
void rn_put_colour(const rn_colour_profile *colour, rn_tags *tags);

/* sensor_tags.c */
void rn_put_noise(const rn_noise *noise, int planes, rn_tags *tags);
void rn_put_crop(rn_box box, rn_tags *tags);
void rn_put_simulated_sensor(const rn_burst_options *burst, rn_tags *tags);

/* carry.c: copies what is still true of a result. Lens corrections and the like hold only for the whole
 * frame. */
void rn_carry_exif(const rn_tags *from, rn_tags *to);
void rn_carry_dng_tags(const rn_tags *from, bool whole_frame, rn_tags *to);

/* opcodes.c */
/* False if there are no gain maps. */
bool rn_read_gain_maps(const rn_tags *tags, const rn_raw_info *info, rn_gain_grid *grid);
void rn_put_gain_maps(const rn_gain_grid *grid, int width, int height, bool mosaic, rn_tags *tags);
/* The warps, and unless it is `flat` already the radial vignette. */
void rn_carry_lens_opcodes(const rn_tags *from, bool flat, rn_tags *to);

#endif
