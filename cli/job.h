/* What merge, develop and batch share. */
#ifndef RN_CLI_JOB_H
#define RN_CLI_JOB_H

#include <jansson.h>

#include "cli.h"

#define CLI_MERGING_HELP                                                                              \
    "  --scale S            enlarge by any number from 1 to 3 (1)\n"                                  \
    "  --quality Q          fast (no network), standard or best (standard)\n"                         \
    "  --denoise AMOUNT     from 0, which keeps all of the grain, to 1 (1)\n"                         \
    "  --crop X0,Y0,X1,Y1   only this part of the upright picture\n"                                  \
    "  --model FILE         a network from 'rensha train', in place of the quality's own\n"           \
    "  --force              replace results that exist\n"                                             \
    "  --json               print the summary as JSON\n"                                              \
    "Input:\n"                                                                                        \
    "  --cfa PATTERN        grey pictures hold a mosaic: RGGB and the like, xtrans, quad or mono\n"   \
    "  --black N, --white N the sensor's levels (the file's)\n"                                       \
    "  --dark FILE...       frames taken with the lens covered, or a folder of them\n"                \
    "  --flat FILE...       frames of an evenly lit surface, or a folder of them\n"                   \
    "  --keep-defects       leave hot and dead pixels as they are\n"                                  \
    "Rendering:\n"                                                                                    \
    "  --white-balance W    as-shot, KELVIN, KELVIN,TINT or the gains R,G,B (as-shot)\n"              \
    "  --exposure STOPS     brighten the picture, -16 to 16 (0)\n"                                    \
    "  --curve C            camera or none (camera, but none in a linear colour space)\n"             \
    "  --colour-space S     srgb, display-p3, adobe-rgb, prophoto, linear or linear-rec2020 (srgb)\n" \
    "Resources:\n"                                                                                    \
    "  --device D           auto, cpu or cuda (auto: whichever finishes sooner)\n"                    \
    "  --threads N          (one for each CPU)\n"                                                     \
    "  --memory SIZE        such as 500M or 4G (half of what is free)\n"

typedef struct cli_paths {
    const char **paths;
    int count;
} cli_paths;

typedef struct cli_job {
    const cli_command *command;
    cli_paths inputs, darks, flats; /* as typed */
    const char *output, *model_path;
    cli_hardware hardware;
    bool json;
    rn_read_options read;
    rn_merge_options merge;
    rn_write_options write;
    /* Only for batch: */
    const char *format;
    double gap;
    int least_frames, shard, shards;
    bool dry_run;
    /* Once prepared: */
    rn_listing dark_files, flat_files;
    rn_model *model;
} cli_job;

/* job_options.c */
cli_job cli_parse_job(const cli_command *command, int count, char **arguments);

/* job.c */

/* Reads the model, and finds the darks and flats. Always end with cli_end_job. */
rn_status cli_prepare_job(rn_context *context, cli_job *job);
void cli_end_job(cli_job *job);

/* One thread's devices. With `auto` it has both, and falls back on the CPU. */
typedef struct cli_engine {
    rn_context *context, *gpu;  /* the first has the message of any failure */
    rn_device_info device;      /* that made the last result */
    char note[RN_MESSAGE_SIZE]; /* on why that was not the GPU, or empty */
} cli_engine;

rn_status cli_start_engine(const cli_job *job, cli_engine *engine);
/* Starts the GPU for `auto`, if so many frames like this one are worth it. */
void cli_size_up(const cli_job *job, cli_engine *engine, const char *frame, int count);

typedef struct cli_result {
    const char *const *paths;
    int count;
    const char *output;
    const rn_listing *passed_over; /* may be NULL */
    double started;
    rn_merge_summary summary;
    rn_frame_summary frames[RN_MAX_FRAMES];
} cli_result;

/* The caller sets all but the summaries. */
rn_status cli_run_merge(const cli_job *job, cli_engine *engine, cli_result *result);

/* summary.c */
extern const char *const cli_frame_uses[]; /* why a frame was left out, by rn_frame_use */
void cli_print_summary(const cli_job *job, const cli_engine *engine, const cli_result *result);

/* json.c. Bytes that are not UTF-8 become U+FFFD. */
json_t *cli_json_text(const char *text);
json_t *cli_json_texts(char *const *texts, int count);
json_t *cli_json_summary(const cli_engine *engine, const cli_result *result);
rn_status cli_print_json(rn_context *context, json_t *json); /* frees it */

#endif
