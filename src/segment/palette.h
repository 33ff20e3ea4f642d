/* The colours of a cut-out's ground and object, learnt from a lattice of its pixels. */
#ifndef RN_SEGMENT_PALETTE_H
#define RN_SEGMENT_PALETTE_H

#include "image/call.h"
#include "segment/cutout_kernel.h"

enum { RN_MOST_SAMPLES = 16384 };

typedef struct rn_palette {
    rn_mixture mixtures[2]; /* of the ground, and of the object; without a sample, of no Gaussians */
    int step, across, down;
    uint8_t colours[RN_MOST_SAMPLES][3], labels[RN_MOST_SAMPLES];
    rn_sample samples[RN_MOST_SAMPLES];
    float costs[2][RN_MOST_SAMPLES];
} rn_palette;

/* From u8 colours, and a state for each: RN_GROUND, RN_UNDECIDED or RN_OBJECT. */
rn_status rn_start_palette(rn_context *context, const rn_array *image, const rn_array *states,
                           bool has_margin, rn_palette *palette);

rn_status rn_refit_palette(rn_context *context, const rn_array *sides, rn_palette *palette);

#endif
