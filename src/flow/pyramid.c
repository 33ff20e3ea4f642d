#include "flow/pyramid.h"

#include <math.h>

#include "features/grey.h"
#include "flow/blocks_kernel.h"
#include "flow/pyramid_kernel.h"
#include "image/filter.h"
#include "image/resample.h"

/* The least side of a level, by default and when the caller gives their number. */
enum { SHORTEST = 8, SHORTEST_ASKED = 4 };

rn_status rn_check_flow_size(rn_context *context, const char *name, int width, int height) {
    return rn_check_size(context, name, "flow", width, height, RN_MAX_FLOW_SIDE, RN_MAX_FLOW_PIXELS);
}

rn_status rn_check_frame(rn_context *context, const rn_array *frame, const char *role, const rn_array *like) {
    RN_TRY(rn_check_input(context, frame, role, RN_PIXEL_TYPES));
    return like ? rn_check_shaped(context, frame, role, RN_ONLY(like->type), like->width, like->height,
                                  frame->channels)
                : rn_check_flow_size(context, role, frame->width, frame->height);
}

/* Rows start at multiples of 128 bytes, and of no higher power of two, which would crowd a cache's sets. A
 * vector may be read from anywhere in the apron. */
static void add_level(rn_flow_levels *levels, int width, int height) {
    const int pitch = rn_round_up(width + RN_FLOW_APRON, 64) + 32;
    levels->at[levels->count++] =
        (rn_flow_level){width, height, pitch, levels->pixels + (RN_FLOW_APRON + 1) * pitch};
    levels->pixels += (height + 2 * RN_FLOW_APRON + 2) * pitch;
}

rn_pyramids rn_plan_pyramids(const rn_flow_options *options, bool for_points, rn_type type, int width,
                             int height) {
    static const int words[] = {[RN_FLOW_TVL1] = 1,
                                [RN_FLOW_FARNEBACK] = 4,
                                [RN_FLOW_LK] = 1,
                                [RN_FLOW_BLOCKS] = RN_BLOCK_WORDS,
                                [RN_FLOW_DIS] = 1};
    const int shortest = options->levels ? SHORTEST_ASKED
                         : for_points    ? RN_SHORTEST_FOR_POINTS
                                         : SHORTEST,
              most = options->method == RN_FLOW_BLOCKS ? 1
                     : options->levels                 ? options->levels
                                                       : RN_MAX_FLOW_LEVELS;
    rn_pyramids pyramids = {*options, type, .derived_words = for_points ? 0 : words[options->method]};
    rn_flow_levels *levels = &pyramids.levels;
    add_level(levels, width, height);
    while (levels->count < most) {
        const double scale = pow(options->ratio, levels->count);
        const int sides[] = {(int)lround(width * scale), (int)lround(height * scale)};
        if (rn_min(sides[0], sides[1]) < shortest) break;
        add_level(levels, sides[0], sides[1]);
    }
    pyramids.finest = rn_clamp(options->finest, 0, levels->count - 1);
    return pyramids;
}

void rn_place_pyramids(rn_pyramids *pyramids, rn_arena *arena) {
    const size_t plane = (size_t)pyramids->levels.pixels * sizeof(float);
    for (rn_flow_frame *frame = pyramids->frames; frame < pyramids->frames + 2; frame++) {
        frame->contrast =
            rn_arena_take_padded(arena, 1 + 2 * (size_t)rn_grey_tiles(pyramids->levels.at), sizeof(float));
        frame->grey = rn_arena_take(arena, plane);
        frame->derived = rn_arena_take(arena, plane * (size_t)pyramids->derived_words);
    }
}

rn_flow_pair rn_pair_at(const rn_pyramids *pyramids, int level, bool derived) {
    const rn_flow_level *at = &pyramids->levels.at[level];
    const rn_flow_frame *frames = pyramids->frames;
    const ptrdiff_t origin = (ptrdiff_t)at->origin * (derived ? pyramids->derived_words : 1);
    return (rn_flow_pair){(derived ? frames[0].derived : frames[0].grey) + origin,
                          (derived ? frames[1].derived : frames[1].grey) + origin,
                          {frames[0].contrast, frames[1].contrast},
                          at->width,
                          at->height,
                          at->pitch};
}

static rn_status launch_stack(rn_context *context, const rn_kernel *kernel, const rn_flow_stack *stack,
                              const void *args, int count) {
    int rows = 0;
    for (int i = stack->first_level; i < stack->levels.count; i++)
        rows += rn_stacked_rows(stack, i, kernel->tile_height);
    const int width = stack->levels.at[stack->first_level].width + 2 * stack->margin;
    return rn_launch(context, kernel, args, kernel->tile_width > 1 ? width : 2, rows, count);
}

/* The narrow blur takes out aliasing, and the wide one has the shadows and changes of exposure. A little of
 * that stays, for what has no fine texture. */
static rn_status keep_detail(rn_context *context, const rn_flow_stack *stack, int count) {
    keep_detail_args args = {*stack, .narrow = {0.6f, 0.2f}, .share = 0.97f};
    args.stack.margin = RN_DETAIL_MARGIN;
    float taps[2 * RN_DETAIL_RADIUS + 1];
    rn_window_taps(RN_WINDOW_GAUSSIAN, 2 * RN_DETAIL_RADIUS + 1, 2, taps);
    for (int i = 0; i <= RN_DETAIL_RADIUS; i++) args.wide[i] = taps[RN_DETAIL_RADIUS + i];
    return launch_stack(context, RN_KERNEL_FOR(context, keep_detail), &args.stack, &args, count);
}

/* Under a Gaussian weight, 1, x and x^2 less its mean are orthogonal, so each coefficient is one filter. */
static rn_status fit_quadratics(rn_context *context, const rn_flow_stack *stack, int side, int count) {
    fit_quadratics_args args = {*stack, .radius = side / 2};
    float taps[7], *weight = taps + args.radius, squares = 0, fourths = 0;
    rn_window_taps(RN_WINDOW_GAUSSIAN, side, side == 5 ? 1.1 : 1.5, taps);
    for (int x = -args.radius; x <= args.radius; x++)
        squares += weight[x] * (float)(x * x), fourths += weight[x] * (float)(x * x * x * x);
    for (int x = 0; x <= args.radius; x++) {
        args.mean[x] = weight[x];
        args.slope[x] = weight[x] * (float)x / squares;
        args.bend[x] = weight[x] * ((float)(x * x) - squares) / (fourths - squares * squares);
    }
    return launch_stack(context, RN_KERNEL_FOR(context, fit_quadratics), &args.stack, &args, count);
}

static rn_status derive(rn_context *context, const rn_pyramids *pyramids, rn_flow_stack *stack, int count) {
    const rn_flow_level *base = stack->levels.at;
    stack->first_level = pyramids->finest, stack->margin = 0;
    switch (pyramids->options.method) {
    case RN_FLOW_FARNEBACK: return fit_quadratics(context, stack, pyramids->options.polynomial, count);
    case RN_FLOW_BLOCKS: {
        const spell_blocks_args args = {{stack->frames[0], stack->frames[1]}, *base, pyramids->type};
        return rn_is_float(args.type)
                   ? RN_OK
                   : RN_LAUNCH(context, spell_blocks, &args, base->width, base->height, count);
    }
    default: return keep_detail(context, stack, count);
    }
}

/* The frames are its layers. */
static rn_view grey_view(const rn_flow_stack *stack, int level, int count) {
    const rn_flow_level *at = &stack->levels.at[level];
    const int64_t apart = (char *)stack->frames[count - 1].grey - (char *)stack->frames[0].grey;
    return (rn_view){(uint8_t *)(stack->frames[0].grey + at->origin),
                     at->pitch * (int64_t)sizeof(float),
                     apart,
                     at->width,
                     at->height,
                     1,
                     count,
                     RN_F32};
}

/* Bytes give the second level too, for a quarter of the reading. */
static rn_status take_grey(rn_context *context, const rn_flow_stack *stack, const rn_array *const *images,
                           int count) {
    take_grey_args args = {.frames = {stack->frames[0], stack->frames[1]}, .level = stack->levels.at[0]};
    rn_view no_mask;
    for (int i = 0; i < count; i++) RN_TRY(rn_stage_scene(context, images[i], NULL, &args.from[i], &no_mask));
    RN_TRY(RN_LAUNCH(context, take_grey, &args, args.level.width, args.level.height, count));
    for (int i = 0; i < count && stack->levels.count > 1 && stack->type == RN_U8; i++) {
        rn_view to = grey_view(stack, 1, count);
        to.data += i * to.layer_stride, to.layers = 1;
        RN_TRY(rn_rescale(context, &args.from[i], &to, NULL));
    }
    return RN_OK;
}

rn_status rn_fill_pyramids(rn_context *context, const rn_pyramids *pyramids, int slot,
                           const rn_array *const *images, int count) {
    rn_flow_stack stack = {
        pyramids->levels, {pyramids->frames[slot], pyramids->frames[1]}, 0, RN_FLOW_APRON, pyramids->type};
    RN_TRY(RN_WITH_SCRATCH(context, take_grey(context, &stack, images, count)));
    for (int i = 1 + (stack.type == RN_U8); i < stack.levels.count; i++) {
        const rn_view from = grey_view(&stack, i - 1, count), to = grey_view(&stack, i, count);
        RN_TRY(rn_rescale(context, &from, &to, NULL));
    }
    RN_TRY(launch_stack(context, RN_KERNEL_FOR(context, fill_aprons), &stack, &stack, count));
    return pyramids->derived_words ? derive(context, pyramids, &stack, count) : RN_OK;
}

rn_status rn_prepare_pair(rn_context *context, const rn_array *first, const rn_array *second,
                          const rn_flow_options *options, bool for_points, rn_pyramids *pyramids) {
    RN_TRY(rn_check_frame(context, first, "first frame", NULL));
    RN_TRY(rn_check_frame(context, second, "second frame", first));
    *pyramids = rn_plan_pyramids(options, for_points, first->type, first->width, first->height);
    rn_arena arena = {0};
    rn_place_pyramids(pyramids, &arena);
    RN_TRY(rn_open_arena(context, &arena));
    rn_place_pyramids(pyramids, &arena);
    return rn_fill_pyramids(context, pyramids, 0, (const rn_array *[]){first, second}, 2);
}
