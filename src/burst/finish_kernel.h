#ifndef RN_BURST_FINISH_KERNEL_H
#define RN_BURST_FINISH_KERNEL_H

#include <math.h>

#include "burst/planes.h"
#include "rensha/core.h"

/* Finishing works on white-balanced light y through z = sqrt(y + knee). Differences
 * between channels are smoother in z, and noise is nearly even. */
typedef struct rn_tone {
    float balance[3];
    float knee, root; /* and its square root */
    float faint;      /* light that is about as weak as the noise left at black */
    float a[3], b[3]; /* a sample's variance in z is a + b / z^2, */
    float steep;      /* or in a bracket steep * z^2, if that is more */
    float luma[3];    /* each channel's part of luma: the mix with the least noise */
} rn_tone;

/* `range` is that of a bracket, or 1. */
RN_EXTERN rn_tone rn_choose_tone(const rn_noise *noise, const float *balance, float range);

/* Where finished pixels go. */
typedef struct rn_outlet {
    rn_array result;
    int top, height; /* the result's first row in the whole image, and the rows of that */
    rn_band sums;    /* on the sensor's grid: they tell what has clipped */
    bool grey;
} rn_outlet;

/* A finer grid takes a narrower kernel, but not in proportion: there are no more samples to fill it. */
RN_INLINE float rn_fine_radius(float scale) { return powf(scale, -0.6f); }

/* A picture is luma, red less green, and blue less green, in z. Beside it go luma's variance and the blur
 * that the kernel left, 0 to 1. */
enum { RN_LUMA, RN_RED, RN_BLUE, RN_PICTURE_PLANES };
enum { RN_VARIANCE, RN_BLUR, RN_QUALITY_PLANES };

/* How far each step looks, in pixels of its input. */
enum { RN_DEMOSAIC_REACH = 4, RN_DENOISE_LEVELS = 3, RN_ENLARGE_REACH = 3 };
RN_INLINE int rn_denoise_reach(int level) { return 2 << level; }

#define RN_BESIDE_FOR_NETWORK 0.03f

/* From sums to a picture. Launched over the window, which may reach past the image: that is mirrored there.
 */
typedef struct demosaic_args {
    rn_tone tone;
    /* Where a line of five pixels may lack a channel, as in X-Trans, the weight of the lines beside it; or 0.
     */
    float beside;
    rn_window window;
    rn_band sums, picture, quality; /* the last may have no data */
} demosaic_args;
RN_DECLARE_KERNEL(demosaic);
RN_DECLARE_MANY(demosaic);

/* Shrinks the detail of one octave where it is no more than noise. Launched over the window. */
typedef struct denoise_args {
    int level;
    float grain; /* the part of the luma noise to keep */
    rn_window window;
    rn_band from, to, quality;
} denoise_args;
RN_DECLARE_KERNEL(denoise);

/* From a picture to camera RGB. Launched over the result. */
typedef struct emit_args {
    rn_tone tone;
    rn_band picture;
    rn_band sums; /* only for enlarge: those of the finer grid */
    rn_outlet out;
} emit_args;
RN_DECLARE_KERNEL(emit);

/* The same on a finer grid, with the detail that its sums add. */
typedef emit_args enlarge_args;
RN_DECLARE_KERNEL(enlarge);

#endif
