/* What only a GPU does with cuFFT and cuBLAS: plans, the caller's streams and graphs. */
#include "harness.h"

#ifdef RN_HAVE_CUDA
#include <cuda_runtime_api.h>

#define CUDA(call) assert_int_equal(call, cudaSuccess)

typedef struct trip {
    rn_array noise, signal, spectrum, back;
} trip;

static trip prepare(rn_context *context, int width, int height) {
    trip t = {.noise = host_array(RN_F32, width, height, 1)};
    fill_randomly(&t.noise, -1, 1);
    OK(rn_array_create(context, RN_F32, RN_CUDA, width, height, 1, &t.signal));
    OK(rn_array_create(context, RN_F32, RN_CUDA, width / 2 + 1, height, 2, &t.spectrum));
    OK(rn_array_create(context, RN_F32, RN_CUDA, width, height, 1, &t.back));
    OK(rn_copy(context, &t.noise, &t.signal));
    return t;
}

/* The second way back needs the spectrum to have outlived the first. */
static void travel(rn_context *context, const trip *t) {
    OK(rn_dft(context, &t->signal, &t->spectrum, NULL));
    for (int i = 0; i < 2; i++)
        OK(rn_dft(context, &t->spectrum, &t->back, &(rn_dft_options){.inverse = true}));
}

static void finish(rn_context *context, trip *t) {
    const rn_array back = to_host(&t->back), signal = to_host(&t->signal);
    NEAR(greatest_difference(&back, &t->noise), 0, 1e-5);
    NEAR(greatest_difference(&signal, &t->noise), 0, 0);
    rn_array_destroy(context, &t->signal), rn_array_destroy(context, &t->spectrum),
        rn_array_destroy(context, &t->back);
}

/* Small, large with a plan, and large without one; then more plans than the context keeps. */
TEST(dft_in_a_graph_outlives_other_plans) {
    if (target_options().device != RN_CUDA) skip();
    trip trips[] = {prepare(context, 100, 60), prepare(context, 1024, 300), prepare(context, 1600, 170)};
    travel(context, &trips[1]);
    const rn_array zeros = host_array(RN_F32, 1024, 300, 1);
    OK(rn_copy(context, &zeros, &trips[1].back));
    OK(rn_synchronize(context));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(rn_set_stream(context, stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 3; i++) travel(context, &trips[i]);
    CUDA(cudaStreamEndCapture(stream, &graph));
    OK(rn_set_stream(context, NULL));
    for (int i = 0; i < 10; i++) {
        trip other = prepare(context, 512, 512 + 32 * i);
        travel(context, &other);
        finish(context, &other);
    }
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 2; i++) CUDA(cudaGraphLaunch(runnable, stream));
    CUDA(cudaStreamSynchronize(stream));
    for (int i = 0; i < 3; i++) finish(context, &trips[i]);
    CUDA(cudaGraphExecDestroy(runnable));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
}

TEST(gemm_runs_in_a_graph) {
    if (target_options().device != RN_CUDA) skip();
    const rn_array ones = host_array(RN_F32, 48, 48, 1), first = host_array(RN_F32, 48, 48, 1);
    EACH_PIXEL(x, y, &ones) set(&ones, x, y, 0, 1);
    rn_array a, c;
    if (rn_gemm(context, &ones, &ones, &first, NULL) == RN_ERROR_UNSUPPORTED) skip();
    OK(rn_array_create(context, RN_F32, RN_CUDA, 48, 48, 1, &a));
    OK(rn_array_create(context, RN_F32, RN_CUDA, 48, 48, 1, &c));
    OK(rn_copy(context, &ones, &a));
    OK(rn_copy(context, &ones, &c));
    cudaStream_t stream = rn_context_stream(context);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(rn_gemm(context, &a, &a, &c, &(rn_gemm_options){.alpha = {1}, .beta = {1}}));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 2; i++) CUDA(cudaGraphLaunch(runnable, stream));
    const rn_array result = to_host(&c);
    EACH_PIXEL(x, y, &result) NEAR(get(&result, x, y, 0), 1 + 2 * 48, 0);
    CUDA(cudaGraphExecDestroy(runnable));
    CUDA(cudaGraphDestroy(graph));
    rn_array_destroy(context, &a), rn_array_destroy(context, &c);
}
#endif
