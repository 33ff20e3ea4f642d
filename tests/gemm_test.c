#include <complex.h>

#include "harness.h"

typedef double complex number;

static void need_blas(rn_context *context) {
    const rn_array one = host_array(RN_F32, 1, 1, 1);
    if (rn_gemm(context, &one, &one, &one, NULL) != RN_ERROR_UNSUPPORTED) return;
    assert_non_null(strstr(rn_message(context), "install"));
    skip();
}

static number entry(const rn_array *matrix, rn_gemm_form form, int row, int column) {
    const int x = form == RN_AS_IT_IS ? column : row, y = form == RN_AS_IT_IS ? row : column;
    const number value = get(matrix, x, y, 0) + (matrix->channels == 2 ? get(matrix, x, y, 1) : 0) * I;
    return form == RN_CONJUGATE_TRANSPOSED ? conj(value) : value;
}

static rn_array random_matrix(rn_type type, int channels, rn_gemm_form form, int rows, int columns) {
    const rn_array matrix = form == RN_AS_IT_IS ? host_array(type, columns, rows, channels)
                                                : host_array(type, rows, columns, channels);
    fill_randomly(&matrix, -1, 1);
    return matrix;
}

/* Half of them lie column by column. */
static rn_array placed(rn_context *context, const rn_array *matrix) {
    if (random_int(0, 1)) return to_awkward(matrix);
    const rn_array t = awkward_array(matrix->type, matrix->height, matrix->width, matrix->channels);
    const rn_array view = {t.data,     t.type,         t.device,     t.height,        t.width,
                           t.channels, t.pixel_stride, t.row_stride, t.channel_stride};
    OK(rn_copy(context, matrix, &view));
    return view;
}

static void check(const rn_array *found, const rn_array *a, const rn_array *b, const rn_array *c,
                  const rn_gemm_options *options, int terms) {
    const rn_array result = to_host(found);
    const number alpha = options->alpha[0] + options->alpha[1] * I,
                 beta = options->beta[0] + options->beta[1] * I;
    EACH_PIXEL(x, y, c) {
        number sum = beta == 0 ? 0 : beta * entry(c, RN_AS_IT_IS, y, x);
        for (int k = 0; k < terms; k++)
            sum += alpha * entry(a, options->a, y, k) * entry(b, options->b, k, x);
        NEAR(cabs(entry(&result, RN_AS_IT_IS, y, x) - sum), 0,
             (terms + 2) * (c->type == RN_F32 ? 5e-7 : 1e-15));
    }
}

TEST(gemm_equals_its_sums) {
    need_blas(context);
    for (int i = 0; i < 288; i++) {
        const rn_type type = i % 2 ? RN_F64 : RN_F32;
        const int channels = 1 + i / 2 % 2, m = random_int(1, 9), n = random_int(1, 9), k = random_int(1, 9);
        rn_gemm_options options = {(rn_gemm_form)(i / 4 % 3), (rn_gemm_form)(i / 12 % 3), {0}, {0}};
        for (int part = 0; part < channels; part++)
            options.alpha[part] = random_real(-1, 1), options.beta[part] = i % 5 ? random_real(-1, 1) : 0;
        const rn_array a = random_matrix(type, channels, options.a, m, k),
                       b = random_matrix(type, channels, options.b, k, n),
                       c = random_matrix(type, channels, RN_AS_IT_IS, m, n);
        if (i % 5 == 0) set(&c, 0, 0, 0, NAN);
        const rn_array left = placed(context, &a), right = placed(context, &b), result = placed(context, &c);
        OK(rn_gemm(context, &left, &right, &result, &options));
        check(&result, &a, &b, &c, &options, k);
    }
}

/* At this size a GPU's tensor cores would be used if they were allowed, and err a thousand times as much. */
TEST(gemm_keeps_full_precision_and_may_overwrite_its_input) {
    need_blas(context);
    const rn_array a = random_matrix(RN_F32, 1, RN_AS_IT_IS, 64, 64);
    rn_array square;
    OK(rn_array_create(context, RN_F32, target_options().device, 64, 64, 1, &square));
    OK(rn_copy(context, &a, &square));
    OK(rn_gemm(context, &square, &square, &square, NULL));
    const rn_gemm_options defaults = rn_gemm_defaults();
    check(&square, &a, &a, &a, &defaults, 64);
    rn_array_destroy(context, &square);
}

TEST(gemm_refuses_what_it_cannot_do) {
    const rn_array a = host_array(RN_F32, 3, 2, 1), c = host_array(RN_F32, 2, 2, 1),
                   wide = host_array(RN_F64, 2, 3, 1), bytes = host_array(RN_U8, 2, 2, 1),
                   colour = host_array(RN_F32, 2, 2, 3);
    REFUSED(rn_gemm(context, &a, &a, &c, NULL), RN_ERROR_ARGUMENT, "3 columns, but b with 2 rows");
    REFUSED(rn_gemm(context, &a, &wide, &c, NULL), RN_ERROR_ARGUMENT, "b: f64");
    REFUSED(rn_gemm(context, &c, &c, &a, NULL), RN_ERROR_ARGUMENT, "must be 2x2x1");
    REFUSED(rn_gemm(context, &bytes, &bytes, &bytes, NULL), RN_ERROR_UNSUPPORTED, "f32 or f64");
    REFUSED(rn_gemm(context, &colour, &colour, &colour, NULL), RN_ERROR_ARGUMENT, "3 channels");
    REFUSED(rn_gemm(context, &c, NULL, &c, NULL), RN_ERROR_ARGUMENT, "b: no data");
    REFUSED(rn_gemm(context, &c, &c, &c, &(rn_gemm_options){.alpha = {1, 1}}), RN_ERROR_ARGUMENT, "real");
    REFUSED(rn_gemm(context, &c, &c, &c, &(rn_gemm_options){.a = 3}), RN_ERROR_ARGUMENT, "form");
}
