/* Template matching works on overlapping blocks of the image, a batch at a time, as planes of floats. */
#ifndef RN_IMAGE_TEMPLATE_KERNEL_H
#define RN_IMAGE_TEMPLATE_KERNEL_H

#include "core/kernel.h"
#include "rensha/filter.h"

typedef struct rn_template_facts {
    double mean[4];
    double spread; /* the sum of squares about the means */
    double energy; /* and about zero */
} rn_template_facts;

typedef struct rn_template_work {
    rn_array image, pattern, scores;
    rn_match_method method;
    bool direct;
    int width, height;  /* of a block */
    int step_x, step_y; /* between blocks: the places that one scores */
    int across, first;  /* blocks in a row of them, and the batch's first */
    int taps_pitch, taps_rows;
    float *taps; /* [channel][taps_rows][taps_pitch]: the template, less its means unless it is direct and
                    the method keeps them */
    rn_template_facts *facts;
    float *blocks; /* [block][channel][height][width], less their levels, and 0 beyond the image */
    float *levels; /* [block][channel]; NULL if direct */
    float *taps_spectra, *spectra, *products;
    float *cross; /* [block][height][width]: the sums of taps times blocks */
    double *room; /* RN_TEMPLATE_ROOM rows of a block's width, for each channel and tile of score_windows */
} rn_template_work;

enum {
    RN_TEMPLATE_ROOM = 5,
    RN_TEMPLATE_RUN = 2048, /* frequencies that a tile multiplies */
    RN_TEMPLATE_ROWS =
        6 /* scored directly at once, so that sums need not wait; the last may pass the block */
};

/* Launched 1 x 1 x 1, on cleared taps. */
typedef rn_template_work measure_pattern_args;
RN_DECLARE_KERNEL(measure_pattern);

/* Launched channels x 1 x blocks. */
typedef rn_template_work level_blocks_args;
RN_DECLARE_KERNEL(level_blocks);

/* Launched over the blocks. */
typedef rn_template_work cut_blocks_args;
RN_DECLARE_KERNEL(cut_blocks);

/* Launched 1 x runs x blocks. */
typedef rn_template_work multiply_blocks_args;
RN_DECLARE_KERNEL(multiply_blocks);

/* Launched 1 x step_y x blocks. */
typedef rn_template_work score_windows_args;
RN_DECLARE_KERNEL(score_windows);

/* Launched step_x x step_y x blocks. */
typedef rn_template_work score_directly_args;
RN_DECLARE_KERNEL(score_directly);

/* The places that a block of the batch scores. */
RN_INLINE rn_window rn_block_places(const rn_template_work *work, int block) {
    const int left = (work->first + block) % work->across * work->step_x,
              top = (work->first + block) / work->across * work->step_y;
    const rn_window places = {left, top, rn_min(work->step_x, work->scores.width - left),
                              rn_min(work->step_y, work->scores.height - top)};
    return places;
}

RN_INLINE float *rn_block_plane(const rn_template_work *work, int block, int channel) {
    return work->blocks + ((int64_t)block * work->image.channels + channel) * work->height * work->width;
}

#endif
