/* The calls of exercise.h. The compiler chooses the order of a call's arguments, but keeps to it. */
#include "exercise.h"
#include "image/call.h"

#define W (e->width)
#define H (e->height)
#define C (e->channels)

static const rn_array *image(exercise *e) {
    return given(e, e->type, W, H, C, fmin(rn_white_of(e->type), 30000));
}
static const rn_array *mask(exercise *e) { return given(e, RN_U8, W, H, 1, 1); }
static const rn_array *floats(exercise *e, int channels, double range) {
    return given(e, RN_F32, W, H, channels, range);
}
static const rn_array *points(exercise *e) { return given(e, RN_F32, 3, 25, 1, W); }
static const rn_array *like(exercise *e) { return result(e, e->type, W, H, C); }
static const rn_array *plane(exercise *e, rn_type type, int channels) {
    return result(e, type, W, H, channels);
}
static const rn_array *figures(exercise *e, int count, int channels) {
    return result(e, RN_F64, count, 1, channels);
}

/* One of `count` choices, which differs with `which`. */
static int choice(const exercise *e, int which, int count) {
    return (int)((e->seed >> 3 * which) % (unsigned)count);
}
static rn_border border(const exercise *e) {
    return (rn_border){(rn_border_mode)choice(e, 0, 5), {1, 0, 1, 0}};
}
#define BORDER ((const rn_border[]){border(e)})
#define WARP (&(rn_warp_options){(rn_interpolation)choice(e, 1, 3), false, BORDER})

static rn_status listed(exercise *e, rn_status status, rn_list *list) {
    for (const rn_array *a = list->arrays; status == RN_OK && a < list->arrays + 2; a++)
        if (a->data) digest(e, a->data, (size_t)(a->row_stride * list->count));
    rn_list_destroy(list);
    return status;
}

static const double matrix[] = {0.9, 0.1, 2.3, -0.1, 1.1, 0.6, 1e-4, 0, 1}, lows[] = {0.1, 0.1, 0.2, 0.1},
                    highs[] = {99, 90, 99, 80};
static const float taps[] = {0.25f, 0.5f, 0.125f, 0.125f};

static rn_status split(rn_context *context, exercise *e, bool splits) {
    rn_array planes[4];
    for (int c = 0; c < C; c++) planes[c] = splits ? *plane(e, e->type, 1) : *given(e, e->type, W, H, 1, 99);
    return splits ? rn_split_channels(context, image(e), planes)
                  : rn_merge_channels(context, planes, like(e));
}

static rn_status crop(rn_context *context, exercise *e) {
    rn_crop_options options = rn_crop_defaults();
    options.interpolation = (rn_interpolation)choice(e, 1, 5), options.antialias = choice(e, 2, 2);
    options.border = border(e).mode;
    const rn_array crops[] = {*result(e, RN_F32, 9, 7, C), *result(e, RN_F32, 20, 31, C)};
    return rn_crop_resize_each(context, image(e), 1, given(e, RN_F32, 4, 2, 1, 1.5 * W), crops, &options);
}

static rn_status by_element(rn_context *context, exercise *e) {
    uint8_t cells[] = {0, 1, 1, 1, 1, 0};
    const rn_array element = rn_array_wrap(cells, RN_U8, RN_CPU, 3, 2, 1);
    return rn_morphology_with(context, image(e), like(e), (rn_morphology_op)choice(e, 1, 4), &element,
                              BORDER);
}

static rn_status fit(rn_context *context, exercise *e) {
    rn_fit found = {0};
    rn_fit_options options = rn_fit_defaults();
    options.max_samples = 200, options.model = (rn_fit_model)choice(e, 0, 2);
    const rn_status status =
        rn_fit_transform(context, points(e), points(e), NULL, &options, &found, result(e, RN_U8, 1, 25, 1));
    digest(e, found.matrix, sizeof found.matrix);
    return status;
}

static rn_status flow(rn_context *context, exercise *e, rn_flow_method method) {
    const rn_flow_options options = rn_flow_defaults(method);
    return rn_flow(context, image(e), image(e), floats(e, 2, 2), plane(e, RN_F32, 2), &options);
}

static rn_status follow(rn_context *context, exercise *e) {
    rn_sequence sequence = {.options = rn_flow_defaults(RN_FLOW_DIS)};
    const rn_array *frames[] = {image(e), image(e)}, *moves = plane(e, RN_F32, 2);
    const rn_tracks tracks = {points(e), .moved = result(e, RN_F32, 2, 25, 1)};
    rn_status status = rn_sequence_add(context, &sequence, frames[0]);
    if (status == RN_OK) status = rn_sequence_add(context, &sequence, frames[1]);
    if (status == RN_OK) status = rn_sequence_flow(context, &sequence, NULL, moves);
    if (status == RN_OK) status = rn_sequence_track(context, &sequence, &tracks, NULL);
    rn_sequence_destroy(context, &sequence);
    return status;
}

static rn_status stereo(rn_context *context, exercise *e, rn_stereo_method method) {
    rn_stereo_options options = rn_stereo_defaults(method);
    options.disparities = 20;
    return rn_stereo(context, image(e), image(e), plane(e, RN_F32, 1), plane(e, RN_U8, 1), &options);
}

static rn_status cut(rn_context *context, exercise *e) {
    rn_array edges[8];
    const int directions = 4 << choice(e, 0, 2);
    for (int i = 0; i < directions; i++) edges[i] = *given(e, RN_S32, W, H, 1, 20);
    const rn_array *source = given(e, RN_S32, W, H, 1, 200), *terminals = plane(e, RN_S32, 1),
                   *labels = plane(e, RN_U8, 1);
    RN_TRY(rn_convert(context, source, terminals, 1, -100));
    return rn_graph_cut(context, terminals, edges, directions, labels, NULL);
}

static rn_status sample_skin(rn_context *context, exercise *e) {
    rn_hsv_range range = {0};
    RN_TRY(rn_skin_range(context, image(e), &range));
    digest(e, &range, sizeof range);
    return RN_OK;
}

static rn_status merge(rn_context *context, exercise *e, rn_quality quality) {
    static const char *const patterns[] = {"RGGB", "GBRG", "X-Trans", "mono"};
    rn_merge_options options = rn_merge_defaults();
    options.quality = quality, options.scale = 1 + choice(e, 1, 2);
    rn_frame frames[3];
    for (int i = 0; i < 3; i++)
        frames[i] = (rn_frame){*given(e, RN_U16, W, H, 1, 4000),
                               rn_sensor_mosaic(patterns[choice(e, 0, 4)], 64, 4095), NULL};
    return rn_merge(context, frames, 3, &options,
                    result(e, RN_U16, rn_merge_side(W, options.scale), rn_merge_side(H, options.scale), 3),
                    NULL);
}

static rn_status render(rn_context *context, exercise *e) {
    const rn_colour_profile profile = rn_colour_profile_srgb((const float[]){0.5f, 1, 0.6f});
    return rn_render(context, image(e), &profile, NULL, plane(e, RN_U16, 3));
}

static rn_status simulate(rn_context *context, exercise *e) {
    const rn_simulate_options options = rn_simulate_defaults();
    return rn_simulate_frame(context, floats(e, 3, 1), &options, 1, NULL, plane(e, RN_U16, 1));
}

enum {
    ANY = RN_ANY_TYPE,
    PIXELS = RN_PIXEL_TYPES,
    U8 = RN_ONLY(RN_U8),
    U16 = RN_ONLY(RN_U16),
    F32 = RN_ONLY(RN_F32)
};
enum { ALL = 0x1e, ONE = 0x2, TWO = 0x4, THREE = 0x8, COLOUR = 0x18 };

/* The name, types, channels, least and most side, and the call, which has a zeroed `list` at hand. */
#define OPERATIONS(X)                                                                                        \
    X(copy, ANY, ALL, 1, 150, rn_copy(c, image(e), like(e)))                                                 \
    X(convert, ANY, ALL, 1, 150, rn_convert(c, image(e), plane(e, (rn_type)choice(e, 0, 8), C), 0.5, 3))     \
    X(fill, ANY, ALL, 1, 150, rn_fill(c, like(e), highs))                                                    \
    X(extract, ANY, ALL, 1, 150, rn_extract_channel(c, image(e), C - 1, plane(e, e->type, 1)))               \
    X(split, ANY, ALL, 1, 150, split(c, e, true))                                                            \
    X(join, ANY, ALL, 1, 150, split(c, e, false))                                                            \
    X(transpose, ANY, ALL, 1, 150, rn_transpose(c, image(e), result(e, e->type, H, W, C)))                   \
    X(arithmetic, ANY, ALL, 1, 150,                                                                          \
      rn_arithmetic(c, image(e), image(e), like(e), (rn_arithmetic_op)choice(e, 0, 7)))                      \
    X(scalar, ANY, ALL, 1, 150,                                                                              \
      rn_arithmetic_scalar(c, image(e), highs, like(e), (rn_arithmetic_op)choice(e, 0, 7)))                  \
    X(weighted, ANY, ALL, 1, 150, rn_add_weighted(c, image(e), image(e), like(e), 0.3, 0.6, 1))              \
    X(clamp, ANY, ALL, 1, 150, rn_clamp_values(c, image(e), like(e), 0.3, 90))                               \
    X(threshold, ANY, ALL, 1, 150,                                                                           \
      rn_threshold(c, image(e), like(e), (rn_threshold_op)choice(e, 0, 5), 0.5, 9))                          \
    X(in_range, ANY, ALL, 1, 150, rn_in_range(c, image(e), plane(e, RN_U8, 1), lows, highs))                 \
    X(look_up, U8, ALL, 1, 150,                                                                              \
      rn_look_up(c, image(e), given(e, RN_F32, 256, 1, C, 1), plane(e, RN_F32, C)))                          \
    X(grey, PIXELS, COLOUR, 1, 150, rn_to_grey(c, image(e), plane(e, e->type, 1), RN_RGB))                   \
    X(to_hsv, U8 | U16 | F32, COLOUR, 1, 150, rn_to_hsv(c, image(e), like(e), RN_BGR))                       \
    X(from_hsv, U8 | U16 | F32, COLOUR, 1, 150, rn_from_hsv(c, image(e), like(e), RN_RGB))                   \
    X(polar, PIXELS, ALL, 1, 150,                                                                            \
      rn_to_polar(c, image(e), image(e), plane(e, RN_F32, C), plane(e, RN_F32, C)))                          \
    X(pad, ANY, ALL, 1, 150, rn_pad(c, image(e), result(e, e->type, W + 9, H + 4, C), 6, 1, BORDER))         \
    X(resize, PIXELS, ALL, 1, 150,                                                                           \
      rn_resize(c, image(e), result(e, e->type, 1 + choice(e, 3, 90), 1 + choice(e, 4, 60), C),              \
                &(rn_resize_options){(rn_interpolation)choice(e, 1, 5), choice(e, 2, 2), BORDER}))           \
    X(affine, PIXELS, ALL, 1, 150, rn_warp_affine(c, image(e), like(e), matrix, WARP))                       \
    X(perspective, PIXELS, ALL, 1, 150, rn_warp_perspective(c, image(e), like(e), matrix, WARP))             \
    X(remap, PIXELS, ALL, 1, 150, rn_remap(c, image(e), floats(e, 2, W), like(e), WARP))                     \
    X(warp_flow, PIXELS, ALL, 1, 150, rn_warp_flow(c, image(e), floats(e, 2, 9), like(e), WARP))             \
    X(crop, PIXELS, ALL, 1, 150, crop(c, e))                                                                 \
    X(separable, PIXELS, ALL, 1, 150, rn_separable_filter(c, image(e), like(e), taps, 4, taps, 3, BORDER))   \
    X(filter_2d, PIXELS, ALL, 1, 150,                                                                        \
      rn_filter_2d(c, image(e), like(e), given(e, RN_F32, 3, 4, 1, 0.1), BORDER))                            \
    X(gaussian, PIXELS, ALL, 1, 150, rn_gaussian_blur(c, image(e), like(e), 0, 0, 1.5, 2, BORDER))           \
    X(box, PIXELS, ALL, 1, 150,                                                                              \
      rn_box_blur(c, image(e), like(e), 1 + choice(e, 1, 40), 1 + choice(e, 3, 40), BORDER))                 \
    X(derivative, PIXELS, ALL, 1, 150, rn_derivative(c, image(e), plane(e, RN_F32, C), 1, 0, 5, 1, BORDER))  \
    X(gradient, PIXELS, ALL, 1, 150, rn_gradient(c, image(e), plane(e, RN_F32, C), NULL, 3, BORDER))         \
    X(tensor, PIXELS, ONE, 1, 150,                                                                           \
      rn_structure_tensor(c, image(e), plane(e, RN_F32, 3), 3, RN_WINDOW_BOX, 5, BORDER))                    \
    X(adaptive, PIXELS, ALL, 1, 150,                                                                         \
      rn_adaptive_threshold(c, image(e), like(e), RN_THRESHOLD_BINARY, RN_WINDOW_BOX, 11, 0.01, 1, NULL))    \
    X(pattern, PIXELS, ALL, 12, 90,                                                                          \
      rn_match_template(c, image(e), given(e, e->type, 12, 11, C, 1), result(e, RN_F32, W - 11, H - 10, 1),  \
                        (rn_match_method)choice(e, 0, 3)))                                                   \
    X(square, PIXELS, ALL, 1, 150,                                                                           \
      rn_morphology(c, image(e), like(e), (rn_morphology_op)choice(e, 0, 4), 1 + 2 * choice(e, 1, 8)))       \
    X(element, PIXELS, ALL, 1, 150, by_element(c, e))                                                        \
    X(down, PIXELS, ALL, 1, 150,                                                                             \
      rn_pyramid_down(c, image(e), result(e, e->type, (W + 1) / 2, (H + 1) / 2, C), BORDER))                 \
    X(up, PIXELS, ALL, 1, 90, rn_pyramid_up(c, image(e), result(e, e->type, 2 * W, 2 * H - 1, C), BORDER))   \
    X(sum, ANY, ALL, 1, 150, rn_sum(c, image(e), choice(e, 0, 2) ? mask(e) : NULL, figures(e, 1, C)))        \
    X(moments, ANY, ALL, 1, 150, rn_mean_deviation(c, image(e), mask(e), figures(e, 2, C)))                  \
    X(extremes, ANY, ALL, 1, 150, rn_min_max(c, image(e), NULL, figures(e, RN_EXTREME_FIGURES, C)))          \
    X(norm, ANY, ALL, 1, 150, rn_norm(c, image(e), NULL, figures(e, 1, 1), (rn_norm_kind)choice(e, 0, 3)))   \
    X(dft, F32, ONE | TWO, 1, 90, rn_dft(c, image(e), plane(e, RN_F32, 2), NULL))                            \
    X(spectra, F32, TWO, 1, 150, rn_multiply_spectra(c, image(e), image(e), like(e), true, 2))               \
    X(magnitude, F32, TWO, 1, 150, rn_magnitude(c, image(e), plane(e, RN_F32, 1), false))                    \
    X(band, PIXELS, ALL, 1, 90, rn_fourier_filter(c, image(e), like(e), &(rn_fourier_band){0, 0.2, false}))  \
    X(phase, PIXELS, ONE, 1, 90, rn_phase_correlate(c, image(e), image(e), figures(e, 3, 1)))                \
    X(gemm, F32, ONE | TWO, 1, 60, rn_gemm(c, image(e), given(e, e->type, W, W, C, 1), like(e), NULL))       \
    X(components, U8, ONE, 1, 150, rn_connected_components(c, mask(e), plane(e, RN_S32, 1), list, 8))        \
    X(keep, U8, ONE, 1, 150, rn_keep_components(c, mask(e), like(e), 4, 30, choice(e, 0, 2)))                \
    X(sift, PIXELS, ALL, 1, 90, rn_sift(c, image(e), mask(e), NULL, list))                                   \
    X(describe, PIXELS, ALL, 1, 60,                                                                          \
      rn_sift_describe(c, image(e), points(e), result(e, RN_F32, 2, 25, 1), result(e, RN_U8, 128, 25, 1),    \
                       NULL))                                                                                \
    X(corners, PIXELS, ALL, 1, 90, rn_corners(c, image(e), mask(e), NULL, list))                             \
    X(nearest, U8 | F32, ONE, 1, 90,                                                                         \
      rn_match_nearest(c, image(e), image(e), NULL, (rn_metric)choice(e, 0, 2), result(e, RN_S32, 3, H, 1),  \
                       result(e, RN_F32, 3, H, 1)))                                                          \
    X(radius, U8, ONE, 1, 90,                                                                                \
      rn_match_radius(c, image(e), image(e), NULL, RN_METRIC_HAMMING, 3.8 * W, list))                        \
    X(match, U8 | F32, ONE, 1, 90, rn_match(c, image(e), image(e), given(e, RN_U8, H, H, 1, 2), NULL, list)) \
    X(fit, F32, ONE, 10, 90, fit(c, e))                                                                      \
    X(tvl1, PIXELS, ALL, 1, 60, flow(c, e, RN_FLOW_TVL1))                                                    \
    X(farneback, PIXELS, ALL, 1, 60, flow(c, e, RN_FLOW_FARNEBACK))                                          \
    X(lk, PIXELS, ALL, 1, 60, flow(c, e, RN_FLOW_LK))                                                        \
    X(blocks, PIXELS, ALL, 1, 60, flow(c, e, RN_FLOW_BLOCKS))                                                \
    X(sequence, PIXELS, ALL, 1, 60, follow(c, e))                                                            \
    X(track, PIXELS, ALL, 1, 60,                                                                             \
      rn_track_points(c, image(e), image(e),                                                                 \
                      &(rn_tracks){points(e), NULL, result(e, RN_F32, 2, 25, 1), result(e, RN_U8, 1, 25, 1), \
                                   result(e, RN_F32, 1, 25, 1)},                                             \
                      NULL))                                                                                 \
    X(wheel, F32, TWO, 1, 150, rn_draw_flow(c, image(e), plane(e, RN_U8, 3), 0))                             \
    X(sgm, PIXELS, ALL, 1, 60, stereo(c, e, RN_STEREO_SGM))                                                  \
    X(csbp, PIXELS, ALL, 1, 60, stereo(c, e, RN_STEREO_CSBP))                                                \
    X(bilateral, PIXELS, ALL, 1, 90,                                                                         \
      rn_filter_disparity(c, floats(e, 1, 20), image(e), plane(e, RN_F32, 1), NULL))                         \
    X(paint, F32, ONE, 1, 150, rn_draw_disparity(c, image(e), plane(e, RN_U8, 3), 0, 1))                     \
    X(cut, U8, ONE, 1, 60, cut(c, e))                                                                        \
    X(cutout, PIXELS, ALL, 4, 50,                                                                            \
      rn_cutout(c, image(e), (const int[]){1, 1, W - 1, H - 1}, NULL, plane(e, RN_U8, 1), NULL))             \
    X(modes, PIXELS, ALL, 1, 50, rn_mean_shift(c, image(e), plane(e, RN_U8, C), plane(e, RN_S16, 2), NULL))  \
    X(segment, PIXELS, ALL, 1, 50,                                                                           \
      rn_segment(c, image(e), plane(e, RN_S32, 1), plane(e, RN_U8, C), list, NULL))                          \
    X(skin, PIXELS, COLOUR, 1, 150, rn_skin_mask(c, image(e), plane(e, RN_U8, 1), NULL))                     \
    X(sample, PIXELS, COLOUR, 1, 60, sample_skin(c, e))                                                      \
    X(fast, U16, ONE, 16, 60, merge(c, e, RN_QUALITY_FAST))                                                  \
    X(standard, U16, ONE, 16, 40, merge(c, e, RN_QUALITY_STANDARD))                                          \
    X(best, U16, ONE, 16, 20, merge(c, e, RN_QUALITY_BEST))                                                  \
    X(render, U16 | F32, THREE, 1, 150, render(c, e))                                                        \
    X(scene, F32, THREE, 1, 60, rn_draw_scene(c, like(e)))                                                   \
    X(simulate, U16, ONE, 16, 60, simulate(c, e))

#define DEFINE(name, types, channels, least, most, ...)        \
    static rn_status call_##name(rn_context *c, exercise *e) { \
        rn_list list[1] = {0};                                 \
        return listed(e, __VA_ARGS__, list);                   \
    }
OPERATIONS(DEFINE)

#define ENTER(name, types, channels, least, most, ...) {#name, types, channels, least, most, call_##name},
const operation operations[] = {OPERATIONS(ENTER){0}};
