#ifndef RN_NET_CONVOLVE_KERNEL_H
#define RN_NET_CONVOLVE_KERNEL_H

#include "net/model.h"

/* The layout that all of a pass's tensors share: [channel / RN_BLOCK][image][row][column][channel %
 * RN_BLOCK], in floats on a CPU and halves on a GPU. */
typedef struct rn_grid {
    int pitch, rows, images;
} rn_grid;

/* Values from a tensor's start to a cell of one block of channels. */
RN_INLINE ptrdiff_t rn_cell_at(const rn_grid *grid, int block, int image, int x, int y) {
    return ((((ptrdiff_t)block * grid->images + image) * grid->rows + y) * grid->pitch + x) * RN_BLOCK;
}

/* Rewrites weights in the order and form that convolve reads. Launched over inputs x outputs, a layer each.
 */
typedef struct arrange_args {
    rn_shape shape;
    const float *weights[RN_MAX_LAYERS];
    void *arranged[RN_MAX_LAYERS];
    bool backwards; /* the transposed convolution, from a layer's outputs to its inputs */
    bool bf16;      /* for AMX */
} arrange_args;
RN_DECLARE_KERNEL(arrange);

/* to = weights * from + bias + residual, times `slope` wherever `gate` is not above zero. See rn_convolve. */
typedef struct convolve_args {
    rn_grid grid;
    rn_window known, window; /* `from` counts as zero outside the first */
    int inputs, outputs;
    const void *arranged;
    const float *bias, *slope; /* the bias may be NULL */
    const void *from;
    const void *residual; /* may be NULL, or `to` */
    const void *gate;     /* NULL: the sum is its own gate, which makes an activation */
    void *to;
    int stacked; /* tiles that one team makes in turn, downwards */
    bool bf16;   /* as the weights were arranged */
} convolve_args;
RN_DECLARE_KERNEL(convolve);

enum {
    RN_PAIR_CHANNELS = 32,
    RN_CONVOLVING_TEAMS = 3 /* that share a GPU's multiprocessor */
};

/* Only on a GPU: two layers of RN_PAIR_CHANNELS, with nothing stored between them. The second one's residual
 * is the first one's input or NULL, and it must not write there. Launched over columns x strips. */
typedef struct convolve_pair_args {
    convolve_args layer[2];
    int rows; /* of a strip */
} convolve_pair_args;
RN_DECLARE_KERNEL(convolve_pair);

#endif
