#ifndef RN_IMAGE_DFT_KERNEL_H
#define RN_IMAGE_DFT_KERNEL_H

#include "core/kernel.h"

enum {
    RN_FFT_MAX_PASSES = 14, /* 3^13 points is more than a side */
    RN_FFT_MAX_RADIX = 47   /* beyond which a convolution is quicker */
};

typedef struct rn_fft_stage {
    int radix, span;
    float *twiddles; /* then, for a radix above 8, its roots of unity */
} rn_fft_stage;

/* How to transform lines of `length` complex points. A length with a large prime factor becomes a convolution
 * with a chirp, of `points` points (Bluestein's method). dft_tables fills the tables. */
typedef struct rn_fft_plan {
    int length, points, skew, passes;
    int slots; /* that a line takes in scratch */
    rn_fft_stage stages[RN_FFT_MAX_PASSES];
    int *order;            /* the slot in which each frequency ends, and a spare one for frequency `length` */
    float *chirp, *filter; /* NULL without a convolution */
    float *halves;         /* for RN_DFT_EVEN_REAL: the factors that join the halves' spectra */
} rn_fft_plan;

/* A real row of even length is read as half as many complex points, and one of odd length as it is. */
typedef enum rn_dft_kind { RN_DFT_COMPLEX, RN_DFT_EVEN_REAL, RN_DFT_ODD_REAL } rn_dft_kind;

/* Lines in memory: rows, or columns of complex numbers. Steps are in floats. */
typedef struct rn_dft_side {
    float *data;
    int64_t pitch, layer_step;
    bool columns;
} rn_dft_side;

/* Transforms `lines` lines in each layer. The kernel's tile is as wide as the lines that it takes at once and
 * as high as the slots that its scratch holds; longer lines need `room`. Launched `teams` tiles x 1 x 1. */
typedef struct dft_lines_args {
    rn_fft_plan plan;
    rn_dft_side from, to;
    rn_dft_kind kind;
    bool inverse;
    int lines, layers, teams;
    int whole; /* if not 0, frequency k of column x is turned by kx / whole: it is part of a longer line */
    float scale;
    float *room; /* NULL, or `slots` points for each line of each team */
} dft_lines_args;
RN_DECLARE_KERNEL(dft_lines);

/* Launched plans x 1 x 1. */
typedef struct dft_tables_args {
    rn_fft_plan plans[2];
    float *rooms[2];
} dft_tables_args;
RN_DECLARE_KERNEL(dft_tables);

#endif
