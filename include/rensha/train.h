/* Training a network: librensha-train, a static library. docs/training.md describes the method. */
#ifndef RENSHA_TRAIN_H
#define RENSHA_TRAIN_H

#include "rensha/io.h"

#define RN_MAX_BATCH 256
#define RN_MAX_PATCH 256
#define RN_MAX_STEPS 16000000

typedef enum rn_sensors {
    RN_SENSORS_BAYER = 0, /* nine patches in ten */
    RN_SENSORS_OTHER      /* X-Trans, quad-Bayer, monochrome and full colour */
} rn_sensors;

typedef enum rn_loss {
    RN_LOSS_RMS = 0, /* each patch's root mean square, so that clean patches count as much as noisy ones */
    RN_LOSS_L1,
    RN_LOSS_L2,
    RN_LOSS_MS_SSIM,
    RN_LOSS_MIX /* 0.84 MS-SSIM + 0.16 L1 */
} rn_loss;

typedef enum rn_optimiser { RN_MUON = 0, RN_ADAM, RN_SGD } rn_optimiser;

/* What the rate does after a short rise from zero. */
typedef enum rn_schedule { RN_SCHEDULE_COSINE = 0, RN_SCHEDULE_LINEAR, RN_SCHEDULE_CONSTANT } rn_schedule;

/* Means over the steps since the last report, and over the validation patches; NaN where there are none. */
typedef struct rn_train_report {
    int step;
    float rate, loss, psnr, validation_loss, validation_psnr;
} rn_train_report;

typedef struct rn_train_options {
    int layers;               /* 2 to RN_MAX_LAYERS */
    int channels;             /* a multiple of 16 up to RN_MAX_CHANNELS */
    rn_activation activation; /* default RN_PRELU */
    const rn_model *start;    /* its shape and weights, in place of the three above; default NULL */
    rn_loss loss;
    rn_optimiser optimiser; /* default RN_MUON */
    rn_schedule schedule;   /* default RN_SCHEDULE_COSINE */
    double rate;            /* at its peak; 0 (default): one that suits the optimiser and the steps */
    int steps;              /* 1 to RN_MAX_STEPS */
    int batch;              /* patches in a step, 1 to RN_MAX_BATCH */
    int patch;              /* their side: a multiple of 32 up to RN_MAX_PATCH; default 96 */
    double vivid;           /* the part of the patches that are drawn in pure colours, 0 to 1 */
    double dim;             /* the part that are soft, dark and noisy, 0 to 1 */
    double validation;      /* the part of the photos to hold out, 0 to 0.5; default 0.05 */
    uint32_t seed;          /* default 0 */

    /* These do not change the model. */
    int report_steps;          /* 0 (default): a fiftieth of the steps */
    double checkpoint_seconds; /* between writes of OUTPUT.checkpoint; default 60 */
    const char *log;           /* a CSV file of the reports; default NULL */
    bool resume;               /* from the checkpoint, which the same options and photos must have made */
    bool force;                /* replace the model, the log and any checkpoint */
    void *user;                /* for the three below, each of which may be NULL */
    rn_progress *progress;     /* cancelling writes a checkpoint first */
    void (*report)(void *user, const rn_train_report *report);
    void (*notice)(void *user, const char *line); /* what was found, and each file that is skipped */
    rn_sensors sensors;                           /* default RN_SENSORS_BAYER */
} rn_train_options;

/* Options for a network like that of RN_QUALITY_STANDARD or RN_QUALITY_BEST. */
RN_API rn_train_options rn_train_defaults(rn_quality quality);

/* Trains on the pictures in and below some folders, or on single files, and writes a model file. The same
 * photos and options give the same bytes on one device, however often the run is resumed. */
RN_API rn_status rn_train(rn_context *context, const char *const *paths, int count, const char *output,
                          const rn_train_options *options);

#endif
