/* The discrete Fourier transform, at any size, and what is built on it; image.h has the rules, and
 * docs/fourier.md the details.
 *
 * Arrays are f32. One channel is real, and two are complex. The spectrum of a real image keeps only its first
 * width / 2 + 1 columns, unless the array for it is as wide as the image. */
#ifndef RENSHA_FOURIER_H
#define RENSHA_FOURIER_H

#include "rensha/core.h"

typedef struct rn_dft_options {
    bool inverse; /* divides by the points in one transform, to undo the forward one; default false */
    bool rows;    /* transforms each row alone; default false */
} rn_dft_options;

/* Frequencies are in cycles a pixel, from zero in any direction: 0.5 is the highest along an axis. */
typedef struct rn_fourier_band {
    double low, high; /* keeps low <= frequency <= high; default 0 and infinity */
    bool clear_axes;  /* also removes all that is constant along x or along y; default false */
} rn_fourier_band;

RN_API rn_dft_options rn_dft_defaults(void);
RN_API rn_fourier_band rn_fourier_band_defaults(void);

/* Complex to complex either way, real to complex forwards, or complex to real backwards. One row or column is
 * a 1-D transform. `options` may be NULL. */
RN_API rn_status rn_dft(rn_context *context, const rn_array *source, const rn_array *destination,
                        const rn_dft_options *options);

/* a * b * scale, or with b's conjugate. All are complex. */
RN_API rn_status rn_multiply_spectra(rn_context *context, const rn_array *a, const rn_array *b,
                                     const rn_array *destination, bool conjugate, double scale);

/* From complex to real. */
RN_API rn_status rn_magnitude(rn_context *context, const rn_array *source, const rn_array *destination,
                              bool squared);

/* High-, low- or band-pass of each channel, from and to any pixel type. `band` may be NULL. */
RN_API rn_status rn_fourier_filter(rn_context *context, const rn_array *source, const rn_array *destination,
                                   const rn_fourier_band *band);

/* The shift from `a` to `b`, which are one channel of a pixel type: b(p + shift) = a(p). `result` is three
 * pixels of f64 in a row, as in reduce.h: x and y to a fraction of a pixel, and the peak's height, which is 1
 * for equal images. All are 0 if either is flat. */
RN_API rn_status rn_phase_correlate(rn_context *context, const rn_array *a, const rn_array *b,
                                    const rn_array *result);

#endif
