/* Fourier transforms and matrix products. */
#include "binding.h"

OPERATION(dft) {
    int axes;
    const rn_array source = take_matrix(c, "signal", &axes);
    rn_dft_options options = rn_dft_defaults();
    options.rows = take_flag(c);
    const bool half = take_flag(c);
    if (half && source.channels == 2) fail(c, PyExc_ValueError, "half is for real signals");
    const rn_array result =
        give_matrix(c, COMPLEX64, axes, half ? source.width / 2 + 1 : source.width, source.height);
    need(c, "dft");
    RUN(c, rn_dft(c->context, &source, &result, &options));
}

OPERATION(inverse_dft) {
    int axes;
    const rn_array source = take_matrix(c, "spectrum", &axes);
    rn_dft_options options = rn_dft_defaults();
    options.inverse = true;
    options.rows = take_flag(c);
    const bool real = !take_none(c);
    const int width = real ? take_int(c, "real_width") : source.width;
    if (width < 1 || (width != source.width && width / 2 + 1 != source.width))
        fail(c, PyExc_ValueError, "real_width is %d, which does not give a spectrum of %d columns", width,
             source.width);
    const rn_array result = give_matrix(c, real ? RN_F32 : COMPLEX64, axes, width, source.height);
    need(c, "dft");
    RUN(c, rn_dft(c->context, &source, &result, &options));
}

OPERATION(multiply_spectra) {
    int axes;
    const rn_array a = take_matrix(c, "a", &axes);
    const rn_array b = take_matrix(c, "b", &(int){0});
    const bool conjugate = take_flag(c);
    const double scale = take_number(c, "scale");
    const rn_array result = give_matrix(c, COMPLEX64, axes, a.width, a.height);
    RUN(c, rn_multiply_spectra(c->context, &a, &b, &result, conjugate, scale));
}

OPERATION(magnitude) {
    int axes;
    const rn_array source = take_matrix(c, "spectrum", &axes);
    const bool squared = take_flag(c);
    const rn_array result = give_matrix(c, RN_F32, axes, source.width, source.height);
    RUN(c, rn_magnitude(c->context, &source, &result, squared));
}

OPERATION(fourier_filter) {
    const rn_array source = take_image(c, "image");
    rn_fourier_band band = rn_fourier_band_defaults();
    band.low = take_number(c, "low");
    band.high = take_number(c, "high");
    band.clear_axes = take_flag(c);
    const rn_array result = give_like(c, &source, take_type(c, RN_F32));
    need(c, "dft");
    RUN(c, rn_fourier_filter(c->context, &source, &result, &band));
}

OPERATION(phase_correlate) {
    const rn_array a = take_image(c, "a");
    const rn_array b = take_image(c, "b");
    const rn_array result = give_matrix(c, RN_F64, 1, 3, 1);
    need(c, "dft");
    RUN(c, rn_phase_correlate(c->context, &a, &b, &result));
}

static rn_array take_factor(call *c, const char *name, rn_gemm_form *form) {
    int axes;
    const rn_array matrix = take_matrix(c, name, &axes);
    if (axes != 2) fail(c, PyExc_ValueError, "%s needs two axes", name);
    *form = take_choice(c, "a form", "plain|transposed|conjugate_transposed");
    return matrix;
}

OPERATION(gemm) {
    rn_gemm_options options = rn_gemm_defaults();
    const rn_array a = take_factor(c, "a", &options.a);
    const rn_array b = take_factor(c, "b", &options.b);
    take_numbers(c, "alpha", options.alpha, 2);
    take_numbers(c, "beta", options.beta, 2);
    const int element = a.channels == 1 ? (int)a.type : a.type == RN_F32 ? COMPLEX64 : COMPLEX128;
    const rn_array result =
        give_matrix(c, element, 2, options.b ? b.height : b.width, options.a ? a.width : a.height);
    need(c, "gemm");
    RUN(c, rn_gemm(c->context, &a, &b, &result, &options));
}
