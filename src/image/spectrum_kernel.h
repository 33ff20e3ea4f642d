/* Work on each frequency of a spectrum. */
#ifndef RN_IMAGE_SPECTRUM_KERNEL_H
#define RN_IMAGE_SPECTRUM_KERNEL_H

#include "core/view.h"

typedef struct multiply_spectra_args {
    rn_view a, b, to;
    bool conjugate;
    float scale;
} multiply_spectra_args;
RN_DECLARE_KERNEL(multiply_spectra);

typedef struct magnitude_args {
    rn_view from, to;
    bool squared;
} magnitude_args;
RN_DECLARE_KERNEL(magnitude);

/* Copies a real array into a complex one if it `widens`, and otherwise out of it. */
typedef struct real_part_args {
    rn_view real, full;
    bool widens;
} real_part_args;
RN_DECLARE_KERNEL(real_part);

typedef struct complete_spectrum_args {
    rn_view half, full;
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
