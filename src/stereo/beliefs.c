/* Constant-space belief propagation, from coarse to fine. */
#include "stereo/beliefs_kernel.h"
#include "stereo/stereo.h"

/* A vector may be read from just before a level, and from the end of its last row. */
enum { MARGIN = 32 };

/* Further levels must have this side, or they would lose whole objects. */
enum { SAFE_LEVELS = 5, LEAST_SIDE = 32 };

static rn_beliefs level_of(const rn_pair *pair, const rn_stereo_options *options, int shift) {
    rn_beliefs level = {.width = rn_ceil_div(pair->width, 1 << shift),
                        .height = rn_ceil_div(pair->height, 1 << shift)};
    level.pitch = rn_round_up((level.width + 1) / 2, RN_MAX_LANES);
    /* A row's neighbours are read one place beyond it, which must not be in the colour that is written. */
    level.plane = level.pitch * level.height + RN_MAX_LANES;
    level.count = rn_min(rn_min(options->planes << shift, RN_MAX_STEREO_PLANES), pair->count);
    return level;
}

static size_t words_of(const rn_beliefs *level) {
    return 2 * (size_t)level->count * level->plane + 2 * (size_t)MARGIN;
}

/* A block's samples lie on a turned square, each in its own row and column. A block counts for at most 16x16
 * pixels, where the data has long outweighed any message. */
static void place_samples(select_candidates_args *args) {
    static const int columns[RN_SAMPLES] = {3, 7, 1, 5};
    const int side = 1 << args->shift;
    args->samples = rn_min(side * side, RN_SAMPLES);
    args->gain = rn_min(side * side, 256) / args->samples;
    for (int s = 0; s < args->samples; s++) {
        args->places[s][0] = columns[s] * side / 8, args->places[s][1] = (2 * s + 1) * side / 8;
    }
}

rn_status rn_match_beliefs(rn_context *context, const rn_pair *pair, const rn_stereo_options *options) {
    int levels = rn_clamp(options->levels, 1, RN_MAX_STEREO_LEVELS);
    while (levels > SAFE_LEVELS && rn_min(pair->width, pair->height) >> (levels - 1) < LEAST_SIDE) levels--;
    size_t words[2] = {0};
    for (int shift = 0; shift < levels; shift++) {
        const rn_beliefs level = level_of(pair, options, shift);
        if (words_of(&level) > words[shift % 2]) words[shift % 2] = words_of(&level);
    }
    int *memory;
    RN_TRY(rn_scratch_take(context, 2 * (words[0] + words[1]) * sizeof(int), (void **)&memory));

    const bool paired = rn_has_avx(context) && pair->count * options->step <= RN_PAIRED_COST;
    select_candidates_args args = {
        .pair = *pair, .colour_cost = options->colour_cost, .census_cost = options->census_cost};
    for (args.shift = levels - 1; args.shift >= 0; args.shift--) {
        args.parent = args.level, args.level = level_of(pair, options, args.shift);
        args.level.candidates = memory + args.shift % 2 * 2 * words[0] + MARGIN;
        args.level.messages = args.level.candidates + words[args.shift % 2];
        place_samples(&args);
        const int across = (args.level.width + 1) / 2, height = args.level.height;
        /* A larger group reads its neighbours half as often, but leaves a GPU half the threads. */
        const bool plenty = context->device == RN_CUDA &&
                            (int64_t)across * height * args.level.count >= 512LL * rn_busy_tiles(context);
        const int group = (paired || plenty) && args.level.count > RN_TARGETS ? 2 * RN_TARGETS : RN_TARGETS;
        RN_TRY(RN_LAUNCH(context, select_candidates, &args, across, height, 2));
        for (int i = 0; i < options->iterations; i++) {
            const pass_messages_args pass = {args.level, i % 2, options->step, options->jump, paired, group};
            RN_TRY(RN_LAUNCH(context, pass_messages, &pass, across, height,
                             rn_ceil_div(args.level.count, group)));
        }
    }
    return RN_LAUNCH(context, choose_beliefs, (&(choose_beliefs_args){*pair, args.level}), pair->width,
                     pair->height, 1);
}
