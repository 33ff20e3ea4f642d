/* Work on each frequency of a spectrum. Pitches are in floats. */
#ifndef RN_IMAGE_SPECTRUM_KERNEL_H
#define RN_IMAGE_SPECTRUM_KERNEL_H

#include "core/kernel.h"

typedef struct multiply_spectra_args {
    const float *a, *b;
    float *to;
    int64_t a_pitch, b_pitch, to_pitch;
    int width, height;
    bool conjugate;
    float scale;
} multiply_spectra_args;
RN_DECLARE_KERNEL(multiply_spectra);

typedef struct magnitude_args {
    const float *from;
    float *to;
    int64_t from_pitch, to_pitch;
    int width, height;
    bool squared;
} magnitude_args;
RN_DECLARE_KERNEL(magnitude);

/* Copies a real array into a complex one if it `widens`, and otherwise out of it. */
typedef struct real_part_args {
    float *real, *full;
    int64_t real_pitch, full_pitch;
    int width, height;
    bool widens;
} real_part_args;
RN_DECLARE_KERNEL(real_part);

typedef struct complete_spectrum_args {
    const float *half;
    float *full;
    int64_t half_pitch, full_pitch;
    int width, height;
    bool rows;
} complete_spectrum_args;
RN_DECLARE_KERNEL(complete_spectrum);

/* Clears what lies outside the band, in the packed half spectra of real layers of this size. */
typedef struct keep_band_args {
    float *spectra;
    int width, height;
    float low, high; /* squared */
    bool clear_axes;
} keep_band_args;
RN_DECLARE_KERNEL(keep_band);

#endif
