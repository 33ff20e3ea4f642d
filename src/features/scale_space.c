/* Octaves lie symmetrically on the image: an odd side keeps every second pixel, and an even one the places
 * between pairs. So a mirrored image has mirrored features at every scale. */
#include "features/scale_space.h"

#include "features/grey.h"
#include "features/octave_kernel.h"

enum {
    SHORTEST_SIDE = 12,
    WHOLE_BASES = 2 /* from this octave on, which is the first below the image's size */
};

/* The blur that an image is taken to have. Lowe's 0.5 leaves the finest levels aliased. */
#define IMAGE_SIGMA 0.25

#define PASS_BYTES 24 /* for a pixel: its base and levels, and room in the lists */

/* Taps for the places first, first + 1 ..., whose variance is right although they are few. With `both_sides`,
 * each stands for its mirror image too. */
static void gaussian_taps(double variance, double first, int count, bool both_sides, double sum,
                          float *taps) {
    double weights[RN_WIDEST_BLUR + 1], total = 0, trial = variance;
    for (int round = 0; round < 4; round++) {
        double spread = 0;
        total = 0;
        for (int i = 0; i < count; i++) {
            const double place = first + i;
            weights[i] = expf((float)(-place * place / (2 * trial))) * (both_sides && !place ? 0.5 : 1);
            total += weights[i], spread += weights[i] * place * place;
        }
        trial *= variance * total / spread;
    }
    for (int i = 0; i < count; i++) taps[i] = (float)(weights[i] * sum / total / (1 + both_sides));
}

static int padded_rows(const rn_scale_space *space, int rows) {
    return rn_round_up(rows, RN_KERNEL_FOR(space->context, sift_levels)->tile_height);
}

static const float *take_base(const rn_scale_space *space, const rn_sheet *sheet, rn_arena *arena) {
    const size_t rows = (size_t)padded_rows(space, sheet->rows) + RN_OCTAVE_APRON + RN_LEVELS_SLACK;
    const float *memory = rn_arena_take(arena, rows * (size_t)sheet->pitch * sizeof(float));
    return memory ? memory + (ptrdiff_t)RN_OCTAVE_APRON * (sheet->pitch + 1) : NULL;
}

/* Gives an octave the band from `row` on that has about this many pixels. Returns false if it is then too
 * thin to be worth its margins. The last octave is narrow, and serves keypoints that reach past any margin.
 */
static bool cut_band(const rn_scale_space *space, int row, int64_t pixels, rn_sheet *sheet) {
    enum { THINNEST = 2 * RN_SHEET_MARGIN };
    sheet->begin = row, sheet->top = rn_max(row - RN_SHEET_MARGIN, 0);
    const int bottom = sheet->top + (int)(pixels / sheet->pitch), own = (bottom - RN_SHEET_MARGIN - row) & ~1;
    const bool is_last = bottom >= sheet->height || sheet->octave == space->levels.sheets.last_octave;
    sheet->end = is_last ? sheet->height : rn_min(row + rn_max(own, THINNEST), sheet->height);
    sheet->rows = rn_min(sheet->end + RN_SHEET_MARGIN, sheet->height) - sheet->top;
    sheet->plane = padded_rows(space, sheet->rows + 1) * sheet->pitch;
    return is_last || own >= THINNEST;
}

static void take_planes(const rn_scale_space *space, rn_sheet *sheet, rn_arena *arena) {
    sheet->levels = rn_arena_take(arena, (size_t)RN_SIFT_STEPS * sheet->plane * sizeof(float));
    if (sheet->octave < WHOLE_BASES)
        sheet->base = take_base(space, sheet, arena);
    else if (sheet->base)
        sheet->base += (ptrdiff_t)sheet->top * sheet->pitch;
}

/* Lays out one pass, and returns its pixels: 0 after the last. A band that leaves rows of its octave ends a
 * pass. */
static int64_t plan_pass(const rn_scale_space *space, int pass, rn_arena *arena, rn_sheets *sheets) {
    int64_t pixels = 0;
    for (int octave = sheets->first_octave, row = 0, now = 0; now <= pass; now++) {
        for (pixels = sheets->count = 0; octave <= sheets->last_octave; octave++) {
            rn_sheet sheet = space->octaves[octave];
            if (!cut_band(space, row, space->most_pixels - pixels, &sheet) && pixels) break;
            if (now == pass) take_planes(space, &sheet, arena);
            sheets->sheet[sheets->count++] = sheet;
            pixels += (int64_t)sheet.rows * sheet.pitch;
            if ((row = sheet.end % sheet.height)) break;
        }
    }
    return pixels;
}

static void list_octaves(rn_scale_space *space, bool doubled) {
    rn_sheets *sheets = &space->levels.sheets;
    const int tile_width = RN_KERNEL_FOR(space->context, sift_levels)->tile_width;
    rn_sheet next = {.width = 2 * space->image.width,
                     .height = 2 * space->image.height,
                     .step = 0.5f,
                     .origin_x = -0.25f,
                     .origin_y = -0.25f};
    sheets->first_octave = !doubled;
    while (next.octave <= sheets->first_octave || rn_min(next.width, next.height) >= SHORTEST_SIDE) {
        next.pitch = rn_round_up(next.width, tile_width) + RN_OCTAVE_APRON + RN_LEVELS_SLACK;
        next.rows = next.height;
        space->octaves[sheets->last_octave = next.octave] = next;
        next.origin_x += next.width % 2 ? 0 : next.step / 2,
            next.origin_y += next.height % 2 ? 0 : next.step / 2;
        next.width = (next.width + 1) / 2, next.height = (next.height + 1) / 2;
        next.step *= 2, next.octave++;
    }
}

static void lay_out(rn_scale_space *space, rn_arena *arena, size_t pass_bytes) {
    for (int i = WHOLE_BASES; i <= space->levels.sheets.last_octave; i++)
        space->octaves[i].base = take_base(space, &space->octaves[i], arena);
    space->pass_memory = rn_arena_take(arena, pass_bytes);
}

rn_status rn_open_scale_space(rn_context *context, const rn_view *image, const rn_sift_options *options,
                              rn_scale_space *space) {
    const size_t most_pixels = (size_t)1 << 28,
                 pixels = (options->memory ? options->memory : (size_t)3 << 29) / PASS_BYTES;
    *space = (rn_scale_space){.context = context,
                              .image = *image,
                              .made = -1,
                              .most_pixels = (int64_t)(pixels < most_pixels ? pixels : most_pixels)};
    RN_TRY(rn_check_range(context, "white", options->white, 0, 1e30));
    space->white = options->white ? options->white : rn_white_of(image->type);
    list_octaves(space, options->doubled);
    for (int i = 0; i < RN_BLURS; i++) {
        const double variance = RN_BASE_SIGMA * RN_BASE_SIGMA * (exp2(2.0 * (i + 1) / RN_SIFT_STEPS) - 1);
        gaussian_taps(variance, 0, rn_blur_radius(i) + 1, true, 1, space->levels.taps[i]);
        space->levels.taps[i][0] *= 2;
    }
    size_t pass_bytes = 0;
    for (;; space->passes++) {
        rn_arena pass = {0};
        const int64_t held = plan_pass(space, space->passes, &pass, &space->levels.sheets);
        if (!held) break;
        if (held > space->largest_pass) space->largest_pass = held;
        if (pass.bytes > pass_bytes) pass_bytes = pass.bytes;
    }
    rn_arena arena = {0};
    lay_out(space, &arena, pass_bytes);
    RN_TRY(rn_open_arena(context, &arena));
    lay_out(space, &arena, pass_bytes);
    return RN_OK;
}

/* The first three octaves come from the image, and each later one from the one before. */
static rn_status make_base(const rn_scale_space *space, const rn_sheet *sheet) {
    keep_octave_args args = {
        space->image, (float *)sheet->base - (ptrdiff_t)RN_OCTAVE_APRON * (sheet->pitch + 1), sheet->pitch,
        .window = {-RN_OCTAVE_APRON, sheet->top - RN_OCTAVE_APRON, sheet->width + 2 * RN_OCTAVE_APRON,
                   sheet->rows + 2 * RN_OCTAVE_APRON}};
    double sigma = RN_BASE_SIGMA * sheet->step, had = IMAGE_SIGMA, gain = 1 / space->white;
    if (sheet->octave > WHOLE_BASES) {
        const rn_sheet *before = &space->octaves[sheet->octave - 1];
        args.from = (rn_view){(uint8_t *)before->base,
                              before->pitch * (int64_t)sizeof(float),
                              0,
                              before->width,
                              before->height,
                              1,
                              1,
                              RN_F32};
        sigma = 2 * RN_BASE_SIGMA, had = RN_BASE_SIGMA, gain = 1;
    }
    const int sides[] = {args.from.width, args.from.height},
              pairs = sheet->octave == 1 ? RN_KEPT_PAIRS : RN_HALVING_PAIRS;
    for (int axis = 0; axis < 2; axis++, gain = 1) {
        args.last[axis] = 2 * pairs - 2 + (sheet->octave > 1 && sides[axis] % 2 == 0);
        if (sheet->octave)
            gaussian_taps(sigma * sigma - had * had, -args.last[axis] / 2.0, pairs, true, gain,
                          args.taps[axis]);
        else
            gaussian_taps(sigma * sigma - had * had, 0.25 - RN_DOUBLING_TAPS / 2.0, RN_DOUBLING_TAPS, false,
                          gain, args.taps[axis]);
    }
    rn_context *context = space->context;
    const rn_kernel *kernel = sheet->octave == 0   ? RN_KERNEL_FOR(context, double_octave)
                              : sheet->octave == 1 ? RN_KERNEL_FOR(context, keep_octave)
                                                   : RN_KERNEL_FOR(context, halve_octave);
    return rn_launch(context, kernel, &args, args.window.width, args.window.height, 1);
}

rn_status rn_make_sheets(rn_scale_space *space, int pass) {
    if (space->made == pass) return RN_OK;
    rn_sheets *sheets = &space->levels.sheets;
    const rn_kernel *kernel = RN_KERNEL_FOR(space->context, sift_levels);
    plan_pass(space, pass, &(rn_arena){space->pass_memory, 0}, sheets);
    for (int i = WHOLE_BASES; space->made < 0 && i <= sheets->last_octave; i++)
        RN_TRY(make_base(space, &space->octaves[i]));
    space->made = pass;
    int tiles = 0;
    for (int i = 0; i < sheets->count; i++) {
        const rn_sheet *sheet = &sheets->sheet[i];
        if (sheet->octave < WHOLE_BASES) RN_TRY(make_base(space, sheet));
        const rn_tile own = rn_tiles(kernel, sheet->width, sheet->rows, 1);
        space->levels.first_tile[i] = tiles;
        tiles += own.x * own.y;
    }
    return rn_launch_tiles(space->context, kernel, &space->levels, (rn_tile){tiles, 1, 1});
}
