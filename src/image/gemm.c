/* Describes arrays to BLAS as they lie, and copies only those that it cannot take. */
#include "image/gemm.h"

#include "image/call.h"

/* A matrix as it enters the product. */
typedef struct operand {
    rn_array view;
    bool conjugate;
} operand;

rn_gemm_options rn_gemm_defaults(void) { return (rn_gemm_options){.alpha = {1, 0}}; }

static operand operand_of(const rn_array *array, rn_gemm_form form) {
    return (operand){form == RN_AS_IT_IS ? *array : rn_array_transposed(array),
                     form == RN_CONJUGATE_TRANSPOSED && array->channels == 2};
}

static operand transposed(operand matrix) {
    return (operand){rn_array_transposed(&matrix.view), matrix.conjugate};
}

static int64_t number_bytes(const rn_array *array) { return rn_element_bytes(array->type) * array->channels; }

/* Whether BLAS can take the rows for its columns. A stride along a side of 1 means nothing, and is mended. */
static bool has_plain_rows(const rn_context *context, rn_array *array) {
    const int64_t bytes = number_bytes(array);
    if (array->width == 1) array->pixel_stride = bytes;
    if (array->height == 1) array->row_stride = bytes * array->width;
    return array->device == context->device && rn_array_is_dense(array) && array->row_stride % bytes == 0 &&
           (uintptr_t)array->data % (uintptr_t)bytes == 0 && array->row_stride / bytes <= INT32_MAX;
}

static rn_matrix matrix_of(const rn_array *rows, rn_gemm_form form) {
    return (rn_matrix){rows->data, (int)(rows->row_stride / number_bytes(rows)), form};
}

/* Gives the operand's transpose, which is how BLAS sees rows. It can conjugate only what it transposes. */
static rn_status describe(rn_context *context, operand matrix, const rn_array *result, rn_matrix *described) {
    rn_array rows = matrix.view, columns = rn_array_transposed(&rows), staged;
    const bool plain_rows = has_plain_rows(context, &rows), plain_columns = has_plain_rows(context, &columns);
    const bool turn = matrix.conjugate || (plain_columns && !plain_rows);
    RN_TRY(rn_stage_input(context, turn ? &columns : &rows,
                          !(turn ? plain_columns : plain_rows) || rn_array_overlap(&rows, result), &staged));
    *described = matrix_of(&staged, matrix.conjugate ? RN_CONJUGATE_TRANSPOSED
                                    : turn           ? RN_TRANSPOSED
                                                     : RN_AS_IT_IS);
    return RN_OK;
}

static union rn_factor factor_of(const double value[2], rn_type type) {
    return type == RN_F64 ? (union rn_factor){.f64 = {value[0], value[1]}}
                          : (union rn_factor){.f32 = {(float)value[0], (float)value[1]}};
}

/* The transpose of ab is the product of their transposes in the other order. */
static rn_status run(rn_context *context, operand a, operand b, rn_array c, const rn_gemm_options *options) {
    rn_array columns = rn_array_transposed(&c), out;
    if (!has_plain_rows(context, &c) && has_plain_rows(context, &columns)) {
        const operand left = transposed(b);
        b = transposed(a), a = left, c = columns;
    }
    const bool adds = options->beta[0] != 0 || options->beta[1] != 0, copies = !has_plain_rows(context, &c);
    RN_TRY(adds ? rn_stage_input(context, &c, copies, &out) : rn_stage_output(context, &c, copies, &out));
    rn_product product = {.number = (c.type == RN_F64 ? RN_REAL_64 : RN_REAL_32) + c.channels - 1,
                          .m = c.width,
                          .n = c.height,
                          .k = a.view.width,
                          .c = matrix_of(&out, RN_AS_IT_IS),
                          .alpha = factor_of(options->alpha, c.type),
                          .beta = factor_of(options->beta, c.type)};
    RN_TRY(describe(context, b, &out, &product.a));
    RN_TRY(describe(context, a, &out, &product.b));
    RN_TRY(context->device == RN_CPU ? rn_blas_product(context, &product)
                                     : rn_cublas_product(context, &product));
    return rn_unstage_output(context, &out, &c);
}

rn_status rn_gemm(rn_context *context, const rn_array *a, const rn_array *b, const rn_array *c,
                  const rn_gemm_options *options) {
    const rn_gemm_options chosen = options ? *options : rn_gemm_defaults();
    RN_TRY(rn_check_choice(context, "form of a", (int)chosen.a, RN_CONJUGATE_TRANSPOSED));
    RN_TRY(rn_check_choice(context, "form of b", (int)chosen.b, RN_CONJUGATE_TRANSPOSED));
    RN_TRY(rn_check_input(context, a, "a", RN_ONLY(RN_F32) | RN_ONLY(RN_F64)));
    if (a->channels > 2)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a: %d channels; one is real and two are complex",
                       a->channels);
    RN_TRY(rn_array_check(context, b, "b"));
    RN_TRY(rn_check_shaped(context, b, "b", RN_ONLY(a->type), b->width, b->height, a->channels));
    const operand left = operand_of(a, chosen.a), right = operand_of(b, chosen.b);
    if (left.view.width != right.view.height)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a enters the product with %d columns, but b with %d rows",
                       left.view.width, right.view.height);
    RN_TRY(
        rn_check_shaped(context, c, "c", RN_ONLY(a->type), right.view.width, left.view.height, a->channels));
    if (a->channels == 1 && (chosen.alpha[1] != 0 || chosen.beta[1] != 0))
        return rn_fail(context, RN_ERROR_ARGUMENT, "alpha or beta is complex, but the matrices are real");
    return RN_WITH_SCRATCH(context, run(context, left, right, *c, &chosen));
}
