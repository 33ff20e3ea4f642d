#ifndef RN_FEATURES_OCTAVE_KERNEL_H
#define RN_FEATURES_OCTAVE_KERNEL_H

#include "core/view.h"

enum {
    RN_OCTAVE_APRON = 16, /* a base goes on this far beyond its rows and columns */
    RN_KEPT_PAIRS = 6,
    RN_HALVING_PAIRS = 11,
    RN_DOUBLING_TAPS = 6
};

/* Blurs an image or an octave's base into the next base. Launched over `window`, whose corner is even. */
typedef struct keep_octave_args {
    rn_view from;
    float *to; /* the window's corner */
    int pitch;
    rn_window window;
    /* Across, then down. Keeping and halving weigh the pixels k and last - k of a row's stretch alike; a
     * middle pixel comes twice. Doubling has the taps of an even pixel, which an odd one takes backwards. */
    float taps[2][RN_HALVING_PAIRS];
    int last[2];
} keep_octave_args, halve_octave_args, double_octave_args;
RN_DECLARE_KERNEL(keep_octave);
RN_DECLARE_KERNEL(halve_octave);
RN_DECLARE_KERNEL(double_octave);

#endif
