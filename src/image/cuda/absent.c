/* Stands in for NVIDIA's libraries in a build without CUDA, where no context is on a GPU. */
#include "image/dft.h"
#include "image/gemm.h"

rn_status rn_try_cufft(rn_context *context, const rn_transform *transform, bool *done) {
    (void)context, (void)transform;
    *done = false;
    return RN_OK;
}

rn_status rn_cublas_product(rn_context *context, const rn_product *product) {
    (void)product;
    return rn_fail(context, RN_ERROR_DEVICE, "CUDA: this build has none");
}
