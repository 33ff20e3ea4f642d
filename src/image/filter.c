/* Filters with any taps. */
#include "image/filter.h"

#include <string.h>

#include "image/call.h"

/* The results in a tile, so that a row's tiles are about equal. */
static int choose_run(int length, int most) {
    enum { GRAIN = 32 };
    return rn_round_up(rn_ceil_div(length, rn_ceil_div(length, most / GRAIN * GRAIN)), GRAIN);
}

static rn_status launch(rn_context *context, const rn_kernel *kernel, const void *args, const rn_view *to,
                        int run) {
    const rn_tile tiles = {rn_ceil_div(rn_row_elements(to), run),
                           rn_ceil_div(to->height, kernel->tile_height), to->layers};
    return rn_launch_tiles(context, kernel, args, tiles);
}

static rn_status place_taps(rn_context *context, const float *values, int count, rn_taps *taps) {
    taps->far = NULL;
    if (count > RN_NEAR_TAPS)
        return rn_scratch_put(context, values, (size_t)count * sizeof *values, (void **)&taps->far);
    memcpy(taps->near, values, (size_t)count * sizeof *values);
    return RN_OK;
}

static int lead(rn_reach across, int channels) {
    return rn_round_up(rn_round_up(across.anchor, 4) * channels, RN_MAX_LANES);
}
static int trail(rn_reach across, int channels) { return (across.count - 1 - across.anchor) * channels; }

static int halo(const rn_separable *filter, int channels) {
    return lead(filter->reach[0], channels) + trail(filter->reach[0], channels);
}

static float sum_down(const rn_separable *filter) {
    float sum = 0;
    for (int i = 0; i < filter->reach[1].count; i++) sum += filter->taps[1][i];
    return sum;
}

static rn_status in_one_pass(rn_context *context, separable_args *args, const rn_separable *filter) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, separable);
    args->mode = filter->edge.mode, args->across = filter->reach[0], args->down = filter->reach[1];
    args->lead = lead(args->across, args->to.channels), args->trail = trail(args->across, args->to.channels);
    args->run = choose_run(rn_row_elements(&args->to), kernel->tile_width - halo(filter, args->to.channels));
    for (int c = 0; args->mode == RN_BORDER_CONSTANT && c < 4; c++)
        args->outside[c] = filter->edge.value[c] * sum_down(filter);
    RN_TRY(rn_constant_row(context, &filter->edge, &args->from, &args->constant));
    float both[2 * RN_MAX_TAPS];
    memcpy(both, filter->taps[0], (size_t)args->across.count * sizeof *both);
    memcpy(both + args->across.count, filter->taps[1], (size_t)args->down.count * sizeof *both);
    RN_TRY(place_taps(context, both, args->across.count + args->down.count, &args->taps));
    return launch(context, kernel, args, &args->to, args->run);
}

static rn_status turn(rn_context *context, const rn_view *from, const rn_view *to) {
    const rn_array source = rn_array_of(context, from), destination = rn_array_of(context, to);
    return rn_transpose(context, &source, &destination);
}

/* Taps that reach too far across for a tile are applied down the transposed image. */
static rn_status in_two_passes(rn_context *context, const rn_view *from, const rn_view *to,
                               const rn_separable *filter) {
    static const float one = 1;
    rn_separable half = *filter;
    rn_view first, turned, second;
    RN_TRY(rn_scratch_view(context, from, RN_F32, from->width, from->height, &first));
    RN_TRY(rn_scratch_view(context, from, RN_F32, from->height, from->width, &turned));
    RN_TRY(rn_scratch_view(context, from, to->type, from->height, from->width, &second));
    half.taps[0] = &one, half.reach[0] = rn_centred(1);
    RN_TRY(in_one_pass(context, &(separable_args){.from = *from, .to = first}, &half));
    RN_TRY(turn(context, &first, &turned));
    half.taps[1] = filter->taps[0], half.reach[1] = filter->reach[0];
    for (int c = 0; c < 4; c++) half.edge.value[c] *= sum_down(filter);
    RN_TRY(in_one_pass(context, &(separable_args){.from = turned, .to = second}, &half));
    return turn(context, &second, to);
}

/* Whether it is a mean over a box that is large enough to gain by running sums, which must be exact. */
static bool suits_running_sums(const rn_context *context, const rn_separable *filter, const rn_view *from) {
    const int fewest_taps = context->isa == RN_ISA_AVX2 ? 18 : 28;
    const int width = filter->reach[0].count, height = filter->reach[1].count;
    const double column = rn_white_of(from->type) * height;
    bool suits = !rn_is_float(from->type) && filter->edge.mode != RN_BORDER_CONSTANT &&
                 width + height >= fewest_taps && (from->width + width) * from->channels <= RN_BOX_ROOM &&
                 column < 0x1p23 && column * width < 0x1p30;
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0, count = filter->reach[axis].count; suits && i < count; i++)
            suits = filter->taps[axis][i] == (float)(1.0 / count);
    return suits;
}

rn_status rn_apply_separable(rn_context *context, const rn_view *from, const rn_view *to,
                             const void *settings) {
    const rn_separable *filter = settings;
    if (rn_has_avx(context) && suits_running_sums(context, filter, from))
        return rn_launch(context, RN_AVX_KERNEL(context->target, box_mean),
                         &(box_mean_args){*from, *to, filter->edge.mode, filter->reach[0], filter->reach[1]},
                         1, to->height, to->layers);
    const bool fits = halo(filter, from->channels) <= RN_KERNEL_FOR(context, separable)->tile_width / 2;
    return RN_WITH_SCRATCH(context,
                           fits ? in_one_pass(context, &(separable_args){.from = *from, .to = *to}, filter)
                                : in_two_passes(context, from, to, filter));
}

rn_status rn_check_side(rn_context *context, const char *name, int side, bool odd) {
    return odd ? rn_check_odd(context, name, side, 1, RN_MAX_TAPS)
               : rn_check_range(context, name, side, 1, RN_MAX_TAPS);
}

static rn_status check_taps(rn_context *context, const char *name, const float *taps, int count) {
    RN_TRY(rn_check_side(context, name, count, false));
    for (int i = 0; i < count; i++)
        if (!taps || !isfinite(taps[i]))
            return rn_fail(context, RN_ERROR_ARGUMENT, "taps must be finite numbers");
    return RN_OK;
}

rn_status rn_separable_filter(rn_context *context, const rn_array *source, const rn_array *destination,
                              const float *across, int across_count, const float *down, int down_count,
                              const rn_border *border) {
    RN_TRY(rn_check_pair(context, source, RN_PIXEL_TYPES, destination, RN_PIXEL_TYPES));
    RN_TRY(check_taps(context, "the count of taps across", across, across_count));
    RN_TRY(check_taps(context, "the count of taps down", down, down_count));
    rn_separable filter = {.taps = {across, down},
                           .reach = {rn_centred(across_count), rn_centred(down_count)}};
    RN_TRY(rn_make_edge(context, border, RN_BORDER_REFLECT_101, source->type, &filter.edge));
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED | RN_UPSIDE_DOWN},
                  rn_apply_separable, &filter);
}

static rn_status apply_2d(rn_context *context, const rn_view *in, const rn_view *out, const void *settings) {
    const rn_kernel *kernel = RN_KERNEL_FOR(context, filter_2d);
    filter_2d_args args = *(const filter_2d_args *)settings;
    args.from = in[0], args.to = out[0];
    args.run = choose_run(rn_row_elements(out),
                          kernel->tile_width - (rn_min(args.across.count, RN_TAP_BLOCK) + 2) * out->channels);
    return launch(context, kernel, &args, out, args.run);
}

static rn_status run_2d(rn_context *context, const rn_array *source, const rn_array *destination,
                        const rn_array *taps, filter_2d_args *args) {
    rn_array placed = rn_array_wrap(args->taps.near, RN_F32, RN_CPU, taps->width, taps->height, 1);
    if (taps->device == RN_CPU && taps->width * taps->height <= RN_NEAR_TAPS) {
        RN_TRY(rn_copy(context, taps, &placed));
    } else {
        RN_TRY(rn_stage_settings(context, taps, rn_array_overlap(taps, destination), &placed));
        args->taps.far = placed.data;
    }
    return rn_run(context, &(rn_operands){{source}, {destination}, RN_LAYERED}, apply_2d, args);
}

rn_status rn_filter_2d(rn_context *context, const rn_array *source, const rn_array *destination,
                       const rn_array *taps, const rn_border *border) {
    RN_TRY(rn_check_pair(context, source, RN_PIXEL_TYPES, destination, RN_PIXEL_TYPES));
    RN_TRY(rn_array_check(context, taps, "taps"));
    RN_TRY(rn_check_shaped(context, taps, "taps", RN_ONLY(RN_F32), taps->width, taps->height, 1));
    RN_TRY(rn_check_side(context, "the longer side of the taps", rn_max(taps->width, taps->height), false));
    filter_2d_args args = {.across = rn_centred(taps->width), .down = rn_centred(taps->height)};
    RN_TRY(rn_make_edge(context, border, RN_BORDER_REFLECT_101, source->type, &args.edge));
    return RN_WITH_SCRATCH(context, run_2d(context, source, destination, taps, &args));
}
