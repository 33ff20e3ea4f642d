#ifndef RN_FLOW_BLOCKS_KERNEL_H
#define RN_FLOW_BLOCKS_KERNEL_H

#include "flow/planes.h"

enum { RN_BLOCK_WORDS = 2 };

/* Derives, for frames of integers, what is compared at each pixel in one step: the bytes from there on that
 * fill one word on a GPU and two on a CPU, or else the pixel as an int. Rows have RN_BLOCK_WORDS times the
 * pitch. */
typedef struct spell_blocks_args {
    rn_flow_frame frames[2];
    rn_flow_level level;
    rn_type type;
} spell_blocks_args;
RN_DECLARE_KERNEL(spell_blocks);

/* The match is launched over the grid, and starts from the dense flow. The spread is launched over the
 * pixels, and writes it. */
typedef struct match_blocks_args {
    rn_flow_pair pair; /* grey for frames of floats, and otherwise derived */
    rn_view dense, grid;
    rn_type type;
    int width, height, step, range; /* of the blocks */
} match_blocks_args, spread_blocks_args;
RN_DECLARE_KERNEL(match_blocks);
RN_DECLARE_KERNEL(spread_blocks);

#endif
