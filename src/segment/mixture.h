/* Models of colour as mixtures of Gaussians. They are fitted on the host, to some thousand samples. */
#ifndef RN_SEGMENT_MIXTURE_H
#define RN_SEGMENT_MIXTURE_H

#include "core/kernel.h"

enum { RN_GAUSSIANS = 5 };

/* A colour costs `base` and the square of its offset from the mean, once that is multiplied by a lower
 * triangle. */
typedef struct rn_gaussian {
    float mean[3], triangle[6], base;
} rn_gaussian;

/* A colour costs what its cheapest Gaussian asks. */
typedef struct rn_mixture {
    int count;
    rn_gaussian parts[RN_GAUSSIANS];
} rn_mixture;

/* For floats and for lanes. */
#define RN_GAUSSIAN_COST(g, rgb)                                                                           \
    __extension__({                                                                                        \
        const float *t = (g)->triangle;                                                                    \
        const __typeof__((rgb)[0] + 0) r = (rgb)[0] - (g)->mean[0], e = (rgb)[1] - (g)->mean[1],           \
                                       b = (rgb)[2] - (g)->mean[2], u = r * t[0], v = r * t[1] + e * t[2], \
                                       w = r * t[3] + e * t[4] + b * t[5];                                 \
        u *u + v *v + w *w + (g)->base;                                                                    \
    })

typedef struct rn_sample {
    float rgb[3];
    int part;
} rn_sample;

/* Both need at least one sample, and change their parts. The second starts from the mixture. */
void rn_start_mixture(rn_sample *samples, int count, rn_mixture *mixture);
void rn_refit_mixture(rn_sample *samples, int count, rn_mixture *mixture);

/* Also sets the sample's part. */
float rn_mixture_cost(const rn_mixture *mixture, rn_sample *sample);

#endif
