/* The warps and rounds of TV-L1 on a level. */
#include <math.h>

#include "flow/dense.h"
#include "flow/tvl1_kernel.h"

#define MOST_ILLUMINATION 5.0f /* grey levels that are as smooth as one pixel of flow */

typedef struct room {
    float *terms, *duals[2];
    rn_round *rounds;
    size_t bytes;
} room;

static int rounds_of_level(const rn_flow_options *options) {
    return options->warps * rn_ceil_div(options->iterations, RN_FUSED);
}

static size_t all_rounds_bytes(const rn_pyramids *pyramids) {
    return (size_t)(rounds_of_level(&pyramids->options) * pyramids->levels.count) * sizeof(rn_round);
}

static room divide_room(const rn_pyramids *pyramids, int channels, void *base) {
    const rn_flow_level *largest = &pyramids->levels.at[pyramids->finest];
    rn_arena arena = {base, 0};
    room parts;
    parts.terms = rn_arena_take(&arena, rn_field_bytes(largest, 4));
    for (int i = 0; i < 2; i++) parts.duals[i] = rn_arena_take(&arena, rn_field_bytes(largest, channels));
    parts.rounds = rn_arena_take(&arena, all_rounds_bytes(pyramids));
    parts.bytes = arena.bytes;
    return parts;
}

size_t rn_tvl1_room(const rn_pyramids *pyramids, int channels) {
    return divide_room(pyramids, channels, NULL).bytes;
}

static rn_tile tiles_over(const rn_kernel *kernel, const rn_view *field) {
    return (rn_tile){rn_overlapping_tiles(field->width, kernel->tile_width),
                     rn_overlapping_tiles(field->height, kernel->tile_height), 1};
}

/* Small tiles repeat more work, but end sooner where large ones would leave much of the device idle. */
static const rn_kernel *relaxing_kernel(const rn_context *context, const rn_view *field) {
    if (field->channels == 3) return RN_KERNEL_FOR(context, relax_lit);
    const rn_kernel *small = RN_KERNEL_FOR(context, relax_small);
    const rn_tile tiles = tiles_over(small, field);
    return 2 * tiles.x * tiles.y <= rn_busy_tiles(context) ? small : RN_KERNEL_FOR(context, relax);
}

/* In pixels. Long steps find the minimum and short ones settle in it, so they shrink from warp to warp, if
 * there are iterations enough, and are shortest on the last level. */
static float primal_step(const rn_flow_step *step, int warp) {
    const int last = step->options->warps - 1;
    const float first = rn_fclamp(powf((float)step->options->iterations / 8, 2), 1, 4);
    return (step->level > step->pyramids->finest ? 0.75f : 0.25f) *
           (last ? powf(first, (float)(last - warp) / (float)last) : 1);
}

rn_status rn_step_tvl1(const rn_flow_step *step) {
    rn_context *context = step->context;
    const rn_flow_options *options = step->options;
    const rn_view *fields = step->fields;
    const room parts = divide_room(step->pyramids, fields->channels, step->room);
    if (step->level == step->pyramids->levels.count - 1)
        RN_TRY(rn_clear(context, parts.rounds, all_rounds_bytes(step->pyramids)));

    linearise_args line = {rn_pair_at(step->pyramids, step->level, true),
                           {fields[0], fields[1]},
                           fields[2],
                           .median = options->median,
                           .terms = parts.terms};
    relax_args round = {.sides = {fields[0], fields[1]},
                        .duals = {parts.duals[0], parts.duals[1]},
                        .terms = parts.terms,
                        .own = parts.rounds + step->level * rounds_of_level(options),
                        .settled = fields->width * fields->height / 1000,
                        .illumination = (float)options->illumination * MOST_ILLUMINATION,
                        .tolerance = (float)options->tolerance};
    const rn_kernel *kernel = relaxing_kernel(context, fields);
    for (int warp = 0; warp < options->warps; warp++) {
        line.step = primal_step(step, warp);
        round.pull = line.step / (float)options->smoothness;
        RN_TRY(RN_LAUNCH(context, linearise, &line, fields->width, fields->height, 1));
        for (int done = 0; done < options->iterations; done += RN_FUSED) {
            round.start = done ? (rn_view){0} : fields[2];
            round.iterations = rn_min(options->iterations - done, RN_FUSED);
            RN_TRY(rn_launch_tiles(context, kernel, &round, tiles_over(kernel, fields)));
            line.last = round.last = round.own++;
        }
    }
    line.to = step->result, line.terms = NULL;
    return RN_LAUNCH(context, linearise, &line, fields->width, fields->height, 1);
}
