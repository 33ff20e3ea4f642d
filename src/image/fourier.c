#include "rensha/fourier.h"

#include "image/dft.h"
#include "image/spectrum_kernel.h"
#include "rensha/pixels.h"

#define F32 RN_ONLY(RN_F32)

rn_dft_options rn_dft_defaults(void) { return (rn_dft_options){0}; }

rn_fourier_band rn_fourier_band_defaults(void) { return (rn_fourier_band){.high = INFINITY}; }

static rn_array as_row(const rn_array *column) {
    rn_array row = rn_array_transposed(column);
    row.row_stride = (int64_t)rn_array_row_bytes(&row);
    return row;
}

static rn_status dft(rn_context *context, rn_array source, rn_array destination, rn_dft_options options) {
    if (source.width == 1 && destination.width == 1 && !options.rows)
        source = as_row(&source), destination = as_row(&destination);
    const int width = destination.channels == 1 ? destination.width : source.width;
    if (destination.channels == 1) source.width = width / 2 + 1;
    const double points = (double)width * (options.rows ? 1 : source.height);
    rn_transform transform = {.layers = 1,
                              .rows = options.rows,
                              .inverse = options.inverse,
                              .scale = options.inverse ? (float)(1 / points) : 1};
    rn_array out;
    RN_TRY(rn_stage_output(context, &destination, false, &out));
    const bool in_place = source.channels == out.channels && rn_array_same_place(&source, &out);
    RN_TRY(rn_stage_input(context, &source, !in_place && rn_array_overlap(&source, &out), &transform.from));
    transform.consumes = transform.from.data != source.data;
    transform.to = out;
    if (source.channels == 1) transform.to.width = width / 2 + 1;
    RN_TRY(rn_run_transform(context, &transform));
    if (transform.to.width != out.width)
        RN_TRY(rn_complete_spectrum(context, &transform.to, &out, options.rows));
    return rn_unstage_output(context, &out, &destination);
}

static rn_status check_half(rn_context *context, const rn_array *real, const rn_array *spectrum,
                            const char *role) {
    const int half = real->width / 2 + 1;
    if (spectrum->channels == 2 && spectrum->height == real->height &&
        (spectrum->width == half || spectrum->width == real->width))
        return RN_OK;
    return rn_fail(context, RN_ERROR_ARGUMENT,
                   "%s: %dx%dx%d, but the spectrum of a real %dx%d must be %dx%dx2 or %dx%dx2", role,
                   spectrum->width, spectrum->height, spectrum->channels, real->width, real->height, half,
                   real->height, real->width, real->height);
}

rn_status rn_dft(rn_context *context, const rn_array *source, const rn_array *destination,
                 const rn_dft_options *options) {
    const rn_dft_options chosen = options ? *options : rn_dft_defaults();
    RN_TRY(rn_check_input(context, source, "source", F32));
    RN_TRY(rn_check_input(context, destination, "destination", F32));
    if (source->channels > 2)
        return rn_fail(context, RN_ERROR_ARGUMENT, "source: %d channels; one is real and two are complex",
                       source->channels);
    if (source->channels == 1 && chosen.inverse)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "source: real, but an inverse transform takes two channels");
    if (source->channels == 1)
        RN_TRY(check_half(context, source, destination, "destination"));
    else if (destination->channels == 1 && chosen.inverse)
        RN_TRY(check_half(context, destination, source, "source"));
    else
        RN_TRY(rn_array_check_size(context, destination, "destination", source->width, source->height, 2));
    return RN_WITH_SCRATCH(context, dft(context, *source, *destination, chosen));
}

static rn_status check_complex(rn_context *context, const rn_array *array, const char *role) {
    RN_TRY(rn_check_input(context, array, role, F32));
    return rn_array_check_size(context, array, role, array->width, array->height, 2);
}

static rn_status multiply(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    multiply_spectra_args args = *(const multiply_spectra_args *)settings;
    args.a = in[0], args.b = in[1], args.to = *out;
    return RN_LAUNCH(context, multiply_spectra, &args, out->width, out->height, 1);
}

rn_status rn_multiply_spectra(rn_context *context, const rn_array *a, const rn_array *b,
                              const rn_array *destination, bool conjugate, double scale) {
    RN_TRY(check_complex(context, a, "a"));
    RN_TRY(rn_check_shaped(context, b, "b", F32, a->width, a->height, 2));
    RN_TRY(rn_check_shaped(context, destination, "destination", F32, a->width, a->height, 2));
    if (!isfinite((float)scale))
        return rn_fail(context, RN_ERROR_ARGUMENT, "scale is %g; it must be finite in f32", scale);
    return rn_run(context, &(rn_operands){{a, b}, {destination}, RN_POINTWISE}, multiply,
                  &(multiply_spectra_args){.conjugate = conjugate, .scale = (float)scale});
}

static rn_status magnitude(rn_context *context, const rn_view *in, const rn_view *out, const void *squared) {
    const magnitude_args args = {*in, *out, *(const bool *)squared};
    return RN_LAUNCH(context, magnitude, &args, out->width, out->height, 1);
}

rn_status rn_magnitude(rn_context *context, const rn_array *source, const rn_array *destination,
                       bool squared) {
    RN_TRY(check_complex(context, source, "source"));
    RN_TRY(rn_check_shaped(context, destination, "destination", F32, source->width, source->height, 1));
    return rn_run(context, &(rn_operands){{source}, {destination}, 0}, magnitude, &squared);
}

static rn_status filter(rn_context *context, const rn_array *source, const rn_array *destination,
                        const rn_fourier_band *band) {
    const double slack = 1e-6; /* so that a frequency on the band's edge is inside it after rounding */
    const int width = source->width, height = source->height, channels = source->channels;
    rn_array planes, spectra;
    RN_TRY(rn_scratch_array(context, RN_F32, width, height, channels, &planes));
    RN_TRY(rn_scratch_array(context, RN_F32, width / 2 + 1, height * channels, 2, &spectra));
    planes.pixel_stride = sizeof(float), planes.row_stride = planes.pixel_stride * width;
    planes.channel_stride = planes.row_stride * height;
    const keep_band_args args = {spectra.data,
                                 width,
                                 height,
                                 (float)(band->low * band->low * (1 - slack)),
                                 (float)(band->high * band->high * (1 + slack)),
                                 band->clear_axes};
    RN_TRY(rn_convert(context, source, &planes, 1, 0));
    RN_TRY(rn_transform_planes(context, planes.data, spectra.data, width, height, channels, false));
    RN_TRY(RN_LAUNCH(context, keep_band, &args, spectra.width, height, channels));
    RN_TRY(rn_transform_planes(context, planes.data, spectra.data, width, height, channels, true));
    return rn_convert(context, &planes, destination, 1, 0);
}

rn_status rn_fourier_filter(rn_context *context, const rn_array *source, const rn_array *destination,
                            const rn_fourier_band *band) {
    const rn_fourier_band chosen = band ? *band : rn_fourier_band_defaults();
    RN_TRY(rn_check_pair(context, source, RN_PIXEL_TYPES, destination, RN_PIXEL_TYPES));
    if (!(chosen.low >= 0 && chosen.low <= chosen.high))
        return rn_fail(context, RN_ERROR_ARGUMENT, "the band is %g to %g; it needs 0 <= low <= high",
                       chosen.low, chosen.high);
    return RN_WITH_SCRATCH(context, filter(context, source, destination, &chosen));
}
