#ifndef RN_BURST_NOISE_FIT_H
#define RN_BURST_NOISE_FIT_H

#include "burst/noise_kernel.h"
#include "rensha/burst.h"

enum { RN_MAX_NOISE_BLOCKS = RN_NOISE_POINTS };

/* Fits each channel's line to the lower edge of the samples, where blocks hold noise and no detail. `typical`
 * gets the signal at which the fit is surest. False if too few samples are usable. */
bool rn_fit_noise(const rn_noise_sample *samples, int count, rn_noise *noise, float typical[3]);

/* The mean whiteness of the blocks that a fit rests on; near 1 if they are few. */
float rn_quiet_whiteness(const rn_noise_sample *samples, int count, const rn_noise *noise);

#endif
