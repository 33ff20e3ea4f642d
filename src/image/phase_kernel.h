#ifndef RN_IMAGE_PHASE_KERNEL_H
#define RN_IMAGE_PHASE_KERNEL_H

#include "core/kernel.h"

typedef struct rn_phase_work {
    int image_width, image_height;
    int width, height; /* of the transforms */
    float *planes;     /* two, with the images at their top left; then the first holds the correlation */
    float *spectra;    /* two; then the first holds the whitened product */
    double *moments;   /* each image's mean and deviation */
    float *weights;    /* for each row of the product, the sum of its sizes */
    double *extremes;  /* of the correlation, from rn_min_max */
    double *result;
    bool refines; /* the tapers follow the shift in `result` */
} rn_phase_work;

/* Launched over the two planes. */
typedef rn_phase_work taper_args;
RN_DECLARE_KERNEL(taper);

/* Launched 1 x height x 1. */
typedef rn_phase_work whiten_args;
RN_DECLARE_KERNEL(whiten);

/* Launched 1 x 1 x 1. */
typedef rn_phase_work fit_peak_args;
RN_DECLARE_KERNEL(fit_peak);

#endif
