/* Files: librensha-io. Every write goes to a temporary name first, so a failure leaves nothing behind. */
#ifndef RENSHA_IO_H
#define RENSHA_IO_H

#include "rensha/rensha.h"

#define RN_NAME_SIZE 128

/* Numbers that a file lacks are 0. A DNG that Rensha writes keeps the names, orientation and colour. */
typedef struct rn_camera {
    char make[RN_NAME_SIZE], model[RN_NAME_SIZE], unique_model[2 * RN_NAME_SIZE];
    int orientation; /* as in EXIF, 1 to 8 */
    float iso, exposure_time, aperture, focal_length;
    rn_colour_profile colour;
} rn_camera;

typedef struct rn_raw_info {
    int width, height;
    char layout[32];  /* "RGGB" and the like for a Bayer mosaic; otherwise a name such as "X-Trans" */
    rn_sensor sensor; /* its period is 0 unless the frame can be merged */
    rn_camera camera;
} rn_raw_info;

typedef struct rn_write_options {
    rn_render_options render; /* a DNG takes only the exposure, as part of its BaselineExposure */
    bool force;               /* replace an existing file; default false */
} rn_write_options;

typedef struct rn_burst_options {
    rn_simulate_options simulate;
    int frames; /* default 15 */
    int width,
        height;   /* of a frame; default 0: the photo's size over `scale`, or 1024x768 for the drawn scene */
    int scale;    /* how many times finer than a frame the scene is, 1 (default) to 4 */
    bool profile; /* record the noise in the files; default true */
    bool force;   /* replace existing files; default false */
    rn_progress *progress; /* may be NULL */
    void *progress_user;
} rn_burst_options;

RN_API rn_write_options rn_write_defaults(void);
RN_API rn_burst_options rn_burst_defaults(void);

/* Reads a RAW file's header alone. Black levels are final only in rn_read_raw. */
RN_API rn_status rn_probe_raw(rn_context *context, const char *path, rn_raw_info *info);

/* Decodes a RAW file. `info` may be NULL. Unless `pixels` is NULL it must be a Bayer mosaic, and *pixels is a
 * new host array for rn_array_destroy. */
RN_API rn_status rn_read_raw(rn_context *context, const char *path, rn_raw_info *info, rn_array *pixels);

/* Decodes a PNG, JPEG or TIFF, taken as 8-bit sRGB, into a new host array of three channels of u8. */
RN_API rn_status rn_read_photo(rn_context *context, const char *path, rn_array *pixels);

/* Reads a model file, for rn_merge_options. Destroying NULL does nothing. */
RN_API rn_status rn_read_model(rn_context *context, const char *path, rn_model **model);
RN_API void rn_model_destroy(rn_model *model);

/* Writes three channels of u16 camera RGB by the path's extension: .dng as it is, or .tif, .tiff, .png, .jpg
 * or .jpeg rendered and turned upright. `options` may be NULL. */
RN_API rn_status rn_write_image(rn_context *context, const char *path, const rn_array *camera_rgb,
                                const rn_camera *camera, const rn_write_options *options);

/* Merges RAW files into such an image, which may not be one of them. Options and `summary` may be NULL. */
RN_API rn_status rn_merge_files(rn_context *context, const char *const *paths, int count, const char *output,
                                const rn_merge_options *merge, const rn_write_options *write,
                                rn_merge_summary *summary);

/* The camera that rn_simulate_frame stands for. */
RN_API rn_camera rn_simulated_camera(const rn_sensor *sensor);

/* Writes frame_00.dng ..., motion.csv and truth.tif into `folder`, which it makes if need be. With `photo`
 * NULL the scene is rn_draw_scene's. `options` may be NULL. */
RN_API rn_status rn_simulate_files(rn_context *context, const char *photo, const char *folder,
                                   const rn_burst_options *options);

#endif
