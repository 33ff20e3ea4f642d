/* The steps round the network. It works on cells of 2x2 pixels of the result, and corrects a base: the
 * classical picture, before any denoising. docs/models.md lists its inputs and outputs. */
#ifndef RN_BURST_RESTORE_KERNEL_H
#define RN_BURST_RESTORE_KERNEL_H

#include "burst/finish_kernel.h"
#include "net/convolve_kernel.h"

/* In pixels: how far interpolation looks on the sensor's grid, and a cell's features on the result's. */
enum { RN_INTERPOLATE_REACH = 2, RN_FEATURE_REACH = 3 };

/* A picture on a finer grid, by Catmull-Rom. Launched over `to`. */
typedef struct interpolate_args {
    rn_band from, to;
} interpolate_args;
RN_DECLARE_KERNEL(interpolate);
RN_DECLARE_MANY(interpolate);

/* One image of the network's tensors, and what it stands for. */
typedef struct rn_cells {
    rn_tone tone;
    rn_band base, sums; /* on the result's grid */
    bool has_moments;   /* one frame on its own grid needs none */
    float enlargement;  /* 1 - 1 / scale */
    int left, top;      /* the first pixel of cell (0, 0) */
    rn_grid grid;
    int image;
    void *features, *corrections;
    float *units; /* [image][row][column]: what the corrections are multiplied by */
} rn_cells;

/* Makes the features and units of the cells from (0, 0) to (width, height). Launched over those. */
typedef struct describe_args {
    rn_cells cells;
    int width, height;
} describe_args;
RN_DECLARE_KERNEL(describe);
RN_DECLARE_MANY(describe);

/* From the corrections of a window of cells to camera RGB. Launched over the window. */
typedef struct restore_args {
    rn_cells cells;
    rn_window window;
    float grain; /* the part of the noise to put back */
    rn_outlet out;
} restore_args;
RN_DECLARE_KERNEL(restore);

#endif
