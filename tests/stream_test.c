#include "core/context.h"
#include "images.h"

#ifdef RN_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

/* A call that takes scratch memory, as its arrays overlap, and whose result shows how often it has run. */
static void shift(rn_context *context, const rn_array *image) {
    const rn_warp_options options = {.interpolation = RN_INTERPOLATE_NEAREST,
                                     .border = &(rn_border){.mode = RN_BORDER_WRAP}};
    OK(rn_warp_affine(context, image, image, (double[]){1, 0, 1, 0, 1, 1}, &options));
}

static void check_shifted(const rn_array *result, const rn_array *source, int times) {
    const rn_array expected =
        padded(source, source->width, source->height, times, times, &(rn_border){.mode = RN_BORDER_WRAP});
    EXACT(result, &expected);
}

TEST(stream_events_order_two_contexts_and_copies) {
    const trial t = trial_of(context, PACKED, RN_U8, 600, 300, 3);
    const rn_array image = output(&t, RN_U8, 600, 300, 3);
    const rn_context_options options = target_options();
    rn_context *other;
    rn_event *start, *middle, *end;
    rn_array pinned;
    bool done = false;
    double seconds = -1;
    OK(rn_context_create(&options, &other));
    OK(rn_array_create(context, RN_U8, RN_CPU, 600, 300, 3, &pinned));
    OK(rn_copy(context, &t.source, &pinned));
    OK(rn_event_create(context, &start));
    OK(rn_event_create(context, &middle));
    OK(rn_event_create(other, &end));
    OK(rn_event_is_done(context, start, &done));
    assert_true(done);
    OK(rn_event_wait(context, start));
    OK(rn_event_follow(context, start));
    INVALID(rn_event_seconds(context, start, middle, &seconds), "record");

    OK(rn_event_record(context, start));
    OK(rn_copy_async(context, &pinned, &image));
    for (int i = 0; i < 20; i++) shift(context, &image);
    OK(rn_event_record(context, middle));
    OK(rn_event_follow(other, middle));
    shift(other, &image);
    OK(rn_copy_async(other, &image, &pinned));
    OK(rn_event_record(other, end));
    OK(rn_event_wait(other, end));
    check_shifted(&pinned, &t.source, 21);
    OK(rn_event_is_done(context, middle, &done));
    assert_true(done);
    OK(rn_event_seconds(context, start, middle, &seconds));
    assert_true(seconds > 0 && isfinite(seconds));

    rn_event_destroy(context, start), rn_event_destroy(context, middle), rn_event_destroy(other, end);
    rn_event_destroy(context, NULL);
    rn_array_destroy(context, &pinned);
    rn_context_destroy(other);
}

TEST(stream_copies_any_layout_without_waiting) {
    for (int i = 0; i < 19; i++) {
        trial t = random_trial(context, i, any_type(), 0);
        prepare_as(&t, t.source.type);
        const rn_array back = awkward_array(t.to.type, t.to.width, t.to.height, t.to.channels);
        OK(rn_copy_async(context, &t.from, &t.to));
        OK(rn_copy_async(context, &t.to, &back));
        OK(rn_synchronize(context));
        EXACT(&back, &t.source);
    }
}

TEST(stream_pool_stays_bounded_over_10000_calls) {
    enum { SIDE = 96 };
    const trial t = trial_of(context, PACKED, RN_U8, SIDE, SIDE, 3);
    const rn_array image = input(&t, &t.source);
    size_t early = 0;
    for (int i = 0; i < 10000; i++) {
        int sides[4];
        for (int j = 0; j < 4; j++) sides[j] = i < 4 ? SIDE : random_int(1, i % 50 ? SIDE / 4 : SIDE);
        const rn_array a = rn_array_region(&image, 0, 0, sides[0], sides[1]),
                       b = rn_array_region(&image, 0, 0, sides[2], sides[3]);
        if (i % 4 == 0)
            OK(rn_resize(context, &a, &b, &(rn_resize_options){RN_INTERPOLATE_CUBIC, i % 8 == 0, NULL}));
        if (i % 4 == 1) OK(rn_gaussian_blur(context, &a, &a, 9, 9, 0, 0, NULL));
        if (i % 4 == 2) OK(rn_morphology(context, &a, &a, RN_OPEN, 9));
        if (i % 4 == 3) shift(context, &a);
        size_t bytes = 0;
        for (int j = 0; j < context->scratch.count; j++) bytes += context->scratch.blocks[j].bytes;
        assert_int_equal(context->scratch.used, 0);
        if (i < 4 && bytes > early) early = bytes;
        BETWEEN(bytes, 0, 4 * early);
    }
    assert_true(early > 0);
}

TEST(stream_is_null_only_on_a_cpu) {
    OK(rn_set_stream(context, NULL));
    assert_true((rn_context_stream(context) == NULL) == (target_options().device == RN_CPU));
}

#ifdef RN_HAVE_CUDA
#define CUDA_OK(call) assert_int_equal(call, cudaSuccess)

TEST_GPU(stream_can_change_and_the_old_one_be_destroyed) {
    const trial t = trial_of(context, PACKED, RN_F32, 2000, 500, 1);
    const void *own = rn_context_stream(context);
    rn_array images[4];
    for (int i = 0; i < COUNT(images); i++) images[i] = input(&t, &t.source);
    OK(rn_synchronize(context));
    /* The images are independent, but all the calls use one block of scratch. */
    cudaStream_t streams[4] = {NULL, NULL, cudaStreamLegacy, NULL};
    for (int i = 0; i < 2; i++) CUDA_OK(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
    for (int turn = 0; turn < 10; turn++) {
        for (int i = 0; i < COUNT(images); i++) {
            OK(rn_set_stream(context, streams[i]));
            assert_ptr_equal(rn_context_stream(context), streams[i] ? streams[i] : own);
            for (int j = 0; j < 5; j++) shift(context, &images[i]);
        }
    }
    for (int i = 0; i < 2; i++) CUDA_OK(cudaStreamDestroy(streams[i]));
    shift(context, &images[3]);
    CUDA_OK(cudaDeviceSynchronize());
    for (int i = 0; i < COUNT(images); i++) check_shifted(&images[i], &t.source, 50 + (i == 3));
}

/* Operations that take scratch, tables and taps, from `image` to `sums`. Host values are gone on return. */
static void many_operations(rn_context *context, const rn_array *image, const rn_array *small,
                            const rn_array *boxes, const rn_array *sums) {
    float taps[301], weights[81];
    uint8_t cross[] = {0, 1, 0, 1, 1, 1, 0, 1, 0}, levels[256];
    for (int i = 0; i < 301; i++)
        taps[i] = i == 150 ? 0.7f : 0.001f, weights[i % 81] = 1 / 81.0f, levels[i % 256] = (uint8_t)(255 - i);
    const rn_array kernel = rn_array_wrap(weights, RN_F32, RN_CPU, 9, 9, 1),
                   element = rn_array_wrap(cross, RN_U8, RN_CPU, 3, 3, 1),
                   table = rn_array_wrap(levels, RN_U8, RN_CPU, 256, 1, 1),
                   corner = rn_array_region(small, 0, 0, 20, 10);
    shift(context, image);
    OK(rn_resize(context, image, small, &(rn_resize_options){RN_INTERPOLATE_LANCZOS, true, NULL}));
    OK(rn_separable_filter(context, small, small, taps, 301, taps, 301, NULL));
    OK(rn_filter_2d(context, small, small, &kernel, NULL));
    OK(rn_gaussian_blur(context, small, small, 7, 7, 0, 0, NULL));
    OK(rn_morphology_with(context, small, small, RN_CLOSE, &element, NULL));
    OK(rn_look_up(context, small, &table, small));
    OK(rn_crop_resize(context, image, 1, boxes, &corner, 0, NULL));
    OK(rn_mean_deviation(context, small, NULL, sums));
}

TEST_GPU(stream_graphs_replay_after_the_pool_has_changed) {
    const trial t = trial_of(context, PACKED, RN_U8, 500, 300, 3);
    const rn_array corners = rn_array_wrap((float[]){10.5f, 20, 200, 150}, RN_F32, RN_CPU, 4, 1, 1),
                   boxes = input(&t, &corners), large = output(&t, RN_F32, 1000, 500, 1);
    rn_array images[2], smalls[2], sums[2];
    for (int i = 0; i < 2; i++)
        images[i] = input(&t, &t.source), smalls[i] = output(&t, RN_U8, 123, 77, 3),
        sums[i] = output(&t, RN_F64, 2, 1, 3);
    cudaStream_t stream = rn_context_stream(context);
    for (int round = 0; round < 2; round++) { /* the first capture is of each operation's first call */
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        many_operations(context, &images[0], &smalls[0], &boxes, &sums[0]);
        CUDA_OK(cudaStreamEndCapture(stream, &graph));
        CUDA_OK(cudaGraphInstantiate(&executable, graph, 0));
        for (int replay = 1; replay <= 2; replay++) {
            rn_context_trim(context);
            OK(rn_fill(context, &large, (double[]){NAN}));
            shift(context, &large);
            CUDA_OK(cudaGraphLaunch(executable, stream));
            many_operations(context, &images[1], &smalls[1], &boxes, &sums[1]);
            check_shifted(&images[0], &t.source, 2 * round + replay);
            const rn_array small = to_host(&smalls[1]), sum = to_host(&sums[1]);
            EXACT(&smalls[0], &small);
            EXACT(&sums[0], &sum);
        }
        CUDA_OK(cudaGraphExecDestroy(executable));
        CUDA_OK(cudaGraphDestroy(graph));
    }
}
#endif
