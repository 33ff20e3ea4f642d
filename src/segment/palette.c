#include "segment/palette.h"

#include "core/median.h"

/* The lattice is centred, so that each side of a margin is met alike. */
static rn_status fetch(rn_context *context, const rn_palette *palette, const rn_array *from, int channels,
                       void *to) {
    const int step = palette->step;
    rn_array lattice =
        rn_array_region(from, (from->width - 1) % step / 2, (from->height - 1) % step / 2, 1, 1);
    lattice.width = palette->across, lattice.height = palette->down;
    lattice.pixel_stride *= step, lattice.row_stride *= step;
    if (from->channels < 3) lattice.channel_stride = 0;
    lattice.channels = channels;
    const rn_array host = rn_array_wrap(to, RN_U8, RN_CPU, palette->across, palette->down, channels);
    return rn_copy(context, &lattice, &host);
}

static rn_sample sample_at(const rn_palette *palette, int i) {
    return (rn_sample){{palette->colours[i][0], palette->colours[i][1], palette->colours[i][2]}, 0};
}

/* Lists the samples that have a label. */
static int gather(rn_palette *palette, int label) {
    int count = 0;
    for (int i = 0; i < palette->across * palette->down; i++)
        if (palette->labels[i] == label) palette->samples[count++] = sample_at(palette, i);
    return count;
}

static void start_side(rn_palette *palette, int side) {
    const int count = gather(palette, side ? RN_OBJECT : RN_GROUND);
    palette->mixtures[side].count = 0;
    if (!count) return;
    rn_start_mixture(palette->samples, count, &palette->mixtures[side]);
    rn_refit_mixture(palette->samples, count, &palette->mixtures[side]);
}

/* Of the open pixels, the two fifths that are least like the ground start as object, and the third that is
 * most like it as ground (after Lempitsky, Kohli, Rother and Sharp 2009). In a loose box the object is less:
 * then down to a tenth, it is what costs more than the ground usually does. */
static void guess_sides(rn_palette *palette) {
    const int all = palette->across * palette->down;
    float *costs = palette->costs[0], *sorted = palette->costs[1];
    const int known = gather(palette, RN_GROUND);
    for (int i = 0; i < known; i++) sorted[i] = rn_mixture_cost(palette->mixtures, &palette->samples[i]);
    rn_sort_floats(sorted, known);
    const float usual = known ? sorted[known * 9 / 10] : 0;
    int count = 0;
    for (int i = 0; i < all; i++) {
        rn_sample sample = sample_at(palette, i);
        if (palette->labels[i] == RN_UNDECIDED)
            sorted[count++] = costs[i] = rn_mixture_cost(palette->mixtures, &sample);
    }
    rn_sort_floats(sorted, count);
    for (int i = 0; i < all; i++) {
        if (palette->labels[i] != RN_UNDECIDED) continue;
        const bool object = costs[i] > fmaxf(sorted[count * 3 / 5], fminf(usual, sorted[count * 9 / 10])) ||
                            costs[i] == sorted[count - 1];
        palette->labels[i] = object ? RN_OBJECT : costs[i] <= sorted[count / 3] ? RN_GROUND : RN_UNDECIDED;
    }
}

rn_status rn_start_palette(rn_context *context, const rn_array *image, const rn_array *states,
                           bool has_margin, rn_palette *palette) {
    palette->step = 0;
    do {
        palette->step++;
        palette->across = rn_ceil_div(image->width, palette->step),
        palette->down = rn_ceil_div(image->height, palette->step);
    } while (palette->across * palette->down > RN_MOST_SAMPLES);
    RN_TRY(fetch(context, palette, image, 3, palette->colours));
    RN_TRY(fetch(context, palette, states, 1, palette->labels));

    /* Where little is known to be ground, the rim stands in. */
    const int across = palette->across, down = palette->down;
    const bool scant = !has_margin || gather(palette, RN_GROUND) < (across + down) / 4 + 1;
    for (int i = 0; scant && i < across * down; i++) {
        const bool rim = (across > 2 && (i % across == 0 || i % across == across - 1)) ||
                         (down > 2 && (i < across || i / across == down - 1));
        if (rim && palette->labels[i] == RN_UNDECIDED) palette->labels[i] = RN_GROUND;
    }
    start_side(palette, 0);
    /* Without a box the object may be small, and its strokes are a better start than a guess. */
    if (has_margin || !gather(palette, RN_OBJECT)) guess_sides(palette);
    for (int side = 0; side < 2; side++) start_side(palette, side);
    return RN_OK;
}

rn_status rn_refit_palette(rn_context *context, const rn_array *sides, rn_palette *palette) {
    RN_TRY(fetch(context, palette, sides, 1, palette->labels));
    for (int side = 0; side < 2; side++) {
        const int count = gather(palette, side ? RN_OBJECT : RN_GROUND);
        if (count) rn_refit_mixture(palette->samples, count, &palette->mixtures[side]);
    }
    return RN_OK;
}
