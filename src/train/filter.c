#include <math.h>

#include "train/filter_kernel.h"

static rn_filter normalised(rn_filter filter) {
    float sum = filter.tap[0];
    for (int i = 1; i <= filter.radius; i++) sum += 2 * filter.tap[i];
    for (int i = 0; i <= filter.radius; i++) filter.tap[i] /= sum;
    return filter;
}

rn_filter rn_gaussian_filter(float sigma) {
    rn_filter filter = {rn_min((int)ceilf(3 * sigma), RN_MAX_RADIUS), {1}};
    for (int i = 1; i <= filter.radius; i++) filter.tap[i] = expf(-0.5f * (float)(i * i) / (sigma * sigma));
    return normalised(filter);
}

/* By sampling its response. Each pixel is a box already, so only the rest of the wider one is applied. */
rn_filter rn_aperture_filter(float width) {
    enum { FREQUENCIES = 16, RADIUS = 7 };
    rn_filter filter = {RADIUS, {0}};
    for (int k = 0; k < FREQUENCIES; k++) {
        const float angle = 3.14159265f * ((float)k + 0.5f) / FREQUENCIES, cosine = cosf(angle);
        const float response = sinf(width * angle / 2) / sinf(angle / 2) / (2 + cosine);
        float wave = 1, before = cosine;
        for (int i = 0; i <= RADIUS; i++) {
            filter.tap[i] += response * wave;
            const float next = 2 * cosine * wave - before;
            before = wave, wave = next;
        }
    }
    return normalised(filter);
}
