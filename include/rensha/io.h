/* Files: librensha-io. Every write goes to a temporary name first, so a failure leaves nothing behind. */
#ifndef RENSHA_IO_H
#define RENSHA_IO_H

#include "rensha/rensha.h"

#define RN_NAME_SIZE 128
#define RN_MAX_STOPS 16

/* The pixels from (x0, y0) up to, but not including, (x1, y1). */
typedef struct rn_box {
    int x0, y0, x1, y1;
} rn_box;

/* Numbers that a file lacks are 0. */
typedef struct rn_camera {
    char make[RN_NAME_SIZE], model[RN_NAME_SIZE], unique_model[2 * RN_NAME_SIZE];
    int orientation; /* as in EXIF, 1 to 8 */
    float iso, exposure_time, aperture, focal_length;
    rn_colour_profile colour;
    char lens[RN_NAME_SIZE];
    double time; /* by the camera's clock, in seconds from 1970 */
} rn_camera;

typedef struct rn_raw_info {
    int width, height;
    char layout[32]; /* "RGGB" and the like for a Bayer mosaic; otherwise a name such as "X-Trans" */
    rn_sensor sensor;
    rn_camera camera;
    int channels;    /* 1 or 3 */
    rn_box crop;     /* the part that the camera means to be shown */
    bool is_picture; /* a JPEG, PNG or TIFF */
    bool is_result;  /* Rensha merged or developed it */
} rn_raw_info;

/* How frames are read. All zero is the default. */
typedef struct rn_read_options {
    const char *cfa; /* a pattern for rn_sensor_mosaic. With it, a picture holds a sensor's linear values */
    bool has_black;
    float black, white;                      /* in place of the file's; a white of 0 is the file's */
    const char *const *darks, *const *flats; /* files like the frames */
    int dark_count, flat_count;
} rn_read_options;

typedef struct rn_write_options {
    rn_render_options render; /* a DNG takes the exposure and the white balance, and only as tags */
    bool force;               /* replace an existing file; default false */
    /* Only for merging files: */
    rn_box crop;        /* in the upright picture at scale 1; default all 0: the whole */
    const char *report; /* an HTML file to write too; default NULL */
} rn_write_options;

typedef struct rn_burst_options {
    rn_simulate_options simulate; /* its vignette is recorded as a GainMap */
    int frames;                   /* default 15 */
    int width,
        height;   /* of a frame; default 0: the photo's size over `scale`, or 1024x768 for the drawn scene */
    int scale;    /* how many times finer than a frame the scene is, 1 (default) to 4 */
    bool profile; /* record the noise in the files; default true */
    bool force;   /* replace existing files; default false */
    rn_progress *progress; /* may be NULL */
    void *progress_user;
    bool full_colour, floating; /* three channels, for a sensor without a pattern; floating-point samples */
    int stop_count;             /* frames take these exposures in turn, and state them; default none */
    double stops[RN_MAX_STOPS];
    double flicker;  /* the most stops by which the light changes after frame 0; not stated */
    int orientation; /* default 1 */
    int margin;      /* pixels on each side that lie outside the default crop */
    double time;     /* of frame 0, with a tenth of a second between frames; default 0: none */
} rn_burst_options;

/* A merge's result in memory. One from rn_merge is described by filling the first three fields. */
typedef struct rn_merged {
    rn_array pixels; /* as from rn_merge, and not turned upright */
    rn_camera camera;
    rn_merge_summary summary;
    struct rn_origin *origin; /* the files' metadata and the camera's margins, or NULL */
} rn_merged;

/* Paths in natural order, and what was passed over. */
typedef struct rn_listing {
    int count, burst_count, skipped_count;
    char **paths;
    int *starts;    /* after rn_find_bursts: burst i is paths[starts[i]] up to paths[starts[i + 1]] */
    char **skipped; /* each is "path: cause" */
} rn_listing;

RN_API rn_write_options rn_write_defaults(void);
RN_API rn_burst_options rn_burst_defaults(void);

/* Reads the header alone of a RAW file, JPEG, PNG or TIFF. Black levels are final only in rn_read_raw. */
RN_API rn_status rn_probe_raw(rn_context *context, const char *path, rn_raw_info *info);

/* Decodes such a file to linear values; a JPEG, PNG or TIFF also upright. `info` may be NULL. Unless `pixels`
 * is NULL, *pixels is a new host array of u16 for rn_array_destroy. */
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

/* Merges files into such an image, which may not be one of them. Options and `summary` may be NULL. */
RN_API rn_status rn_merge_files_as(rn_context *context, const char *const *paths, int count,
                                   const rn_read_options *read, const char *output,
                                   const rn_merge_options *merge, const rn_write_options *write,
                                   rn_merge_summary *summary);

/* The same, for files that describe themselves. */
RN_API rn_status rn_merge_files(rn_context *context, const char *const *paths, int count, const char *output,
                                const rn_merge_options *merge, const rn_write_options *write,
                                rn_merge_summary *summary);

/* Merges files into host memory, which is not in the budget: u16, or f32 if the summary's headroom is
 * above 1. Options and `crop`, which is as in rn_write_options, may be NULL. After a failure *merged is all
 * zero. */
RN_API rn_status rn_merge_files_to_memory(rn_context *context, const char *const *paths, int count,
                                          const rn_read_options *read, const rn_merge_options *merge,
                                          const rn_box *crop, rn_merged *merged);

/* Frees what that call made, and zeroes the result. */
RN_API void rn_merged_destroy(rn_merged *merged);

/* Writes the file that rn_merge_files_as would, without reading the frames again and never over one. Only a
 * bracket's 16-bit DNG differs: it is rounded from the floats. `options` may be NULL. */
RN_API rn_status rn_write_merged(rn_context *context, const char *path, const rn_merged *merged,
                                 const rn_write_options *options);

/* Renders the upright picture of such a file into three channels of u8 or u16. `options` may be NULL. */
RN_API rn_status rn_render_merged(rn_context *context, const rn_merged *merged,
                                  const rn_render_options *options, const rn_array *picture);

/* Replaces each folder among `paths` by the frames in it: those of its commonest kind, camera and size. Of a
 * RAW file and a picture of one name it takes the RAW. A damaged frame is an error. End with
 * rn_listing_destroy, whatever the status. */
RN_API rn_status rn_find_frames(rn_context *context, const char *const *paths, int count,
                                rn_listing *listing);

/* Sorts the frames in and below a folder, but not in `except`, into bursts of one camera and scene whose
 * frames are at most `gap` seconds apart. Damaged frames are skipped. `except` may be NULL. */
RN_API rn_status rn_find_bursts(rn_context *context, const char *folder, const char *except, double gap,
                                rn_listing *listing);
RN_API void rn_listing_destroy(rn_listing *listing);

/* The camera that rn_simulate_frame stands for. */
RN_API rn_camera rn_simulated_camera(const rn_sensor *sensor);

/* Writes frame_00.dng ..., motion.csv and truth.tif into `folder`, which it makes if need be. With `photo`
 * NULL the scene is rn_draw_scene's. `options` may be NULL. */
RN_API rn_status rn_simulate_files(rn_context *context, const char *photo, const char *folder,
                                   const rn_burst_options *options);

#endif
