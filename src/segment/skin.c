/* A mask of skin, by a range of colours. */
#include <stdlib.h>

#include "image/forest.h"
#include "rensha/filter.h"
#include "rensha/segment.h"

enum { HUES = 180, MOST_SIDE = 255, BRIGHT = 150 };

rn_skin_options rn_skin_defaults(void) {
    return (rn_skin_options){{{172, 25, 16}, {14, 190, 255}, 5}, RN_BY_SIZE, RN_BY_SIZE, RN_BY_SIZE, false};
}

static rn_status check_image(rn_context *context, const rn_array *image, const char *role) {
    RN_TRY(rn_check_grid(context, image, role, RN_PIXEL_TYPES));
    return image->channels >= 3
               ? RN_OK
               : rn_fail(context, RN_ERROR_ARGUMENT, "%s: is grey, and skin is found by its colour", role);
}

/* In scratch. */
static rn_status to_hsv(rn_context *context, const rn_view *image, rn_array *hsv) {
    rn_view bytes;
    RN_TRY(rn_view_as_bytes(context, image, &bytes));
    RN_TRY(rn_scratch_array(context, RN_U8, image->width, image->height, image->channels, hsv));
    const rn_array rgb = rn_array_of(context, &bytes);
    return rn_to_hsv(context, &rgb, hsv, RN_RGB);
}

/* Adds `count` hues from `first` on to the mask. */
static rn_status add_hues(rn_context *context, const rn_array *hsv, const rn_hsv_range *range, int first,
                          int count, int least_value, const rn_array *mask, const rn_array *spare) {
    for (int turn = 0; count > 0 && turn < first + count; turn += HUES) {
        const double low[] = {first - turn, range->low[1], least_value, 0},
                     high[] = {first + count - 1 - turn, range->high[1], range->high[2], 255};
        RN_TRY(rn_in_range(context, hsv, spare, low, high));
        RN_TRY(rn_arithmetic(context, mask, spare, mask, RN_MAXIMUM));
    }
    return RN_OK;
}

static rn_status find(rn_context *context, const rn_view *image, const rn_view *out, const void *settings) {
    const rn_skin_options *options = settings;
    const rn_hsv_range *range = &options->range;
    const rn_array mask = rn_array_of(context, out);
    const int hues = range->high[0] - range->low[0] + 1 + (range->low[0] > range->high[0] ? HUES : 0);
    rn_array hsv, other;
    RN_TRY(to_hsv(context, image, &hsv));
    RN_TRY(rn_scratch_array(context, RN_U8, image->width, image->height, 1, &other));
    RN_TRY(rn_fill(context, &mask, &(double){0}));
    RN_TRY(add_hues(context, &hsv, range, range->low[0], hues, range->low[2], &mask, &other));
    RN_TRY(add_hues(context, &hsv, range, range->high[0] + 1, range->yellower, rn_max(range->low[2], BRIGHT),
                    &mask, &other));
    RN_TRY(rn_box_blur(context, &mask, &other, options->smoothing, options->smoothing, NULL));
    RN_TRY(rn_threshold(context, &other, &mask, RN_THRESHOLD_BINARY, 127, 255));
    RN_TRY(rn_morphology(context, &mask, &other, RN_CLOSE, options->closing));
    return rn_keep_components(context, &other, &mask, 8, options->least_area, options->only_largest);
}

rn_status rn_skin_mask(rn_context *context, const rn_array *image, const rn_array *mask,
                       const rn_skin_options *options) {
    static const char *const names[] = {"hue", "saturation", "value"};
    rn_skin_options chosen = options ? *options : rn_skin_defaults();
    RN_TRY(check_image(context, image, "image"));
    RN_TRY(rn_check_shaped(context, mask, "mask", RN_ONLY(RN_U8), image->width, image->height, 1));
    for (int c = 0; c < 3; c++) {
        RN_TRY(rn_check_range(context, names[c], chosen.range.low[c], 0, c ? 255 : HUES));
        RN_TRY(rn_check_range(context, names[c], chosen.range.high[c], c ? chosen.range.low[c] : 0,
                              c ? 255 : HUES));
    }
    RN_TRY(rn_check_range(context, "yellower", chosen.range.yellower, 0, HUES / 2.0));
    const int pixels = image->width * image->height, side = (int)sqrt(pixels);
    if (chosen.smoothing == RN_BY_SIZE) chosen.smoothing = side / 100 | 1;
    if (chosen.closing == RN_BY_SIZE) chosen.closing = side / 70 | 1;
    if (chosen.least_area == RN_BY_SIZE) chosen.least_area = pixels / 1000;
    RN_TRY(rn_check_odd(context, "smoothing", chosen.smoothing, 1, MOST_SIDE));
    RN_TRY(rn_check_odd(context, "closing", chosen.closing, 1, MOST_SIDE));
    RN_TRY(rn_check_range(context, "least_area", chosen.least_area, 0, INFINITY));
    return rn_run(context, &(rn_operands){{image}, {mask}, 0}, find, &chosen);
}

/* The first bin at which that part of the whole is reached. */
static int percentile(const int *bins, int count, double part) {
    int bin = 0;
    for (int64_t sum = bins[0]; (double)sum < part * count;) sum += bins[++bin];
    return bin;
}

/* Nine tenths of the sample, widened: a face is paler and darker in places than any patch of it. Hues are
 * counted from the far side of their mean. */
static rn_hsv_range range_of(const uint8_t *hsv, int count) {
    int hues[HUES] = {0}, bins[3][256] = {{0}}, ends[3][2];
    double x = 0, y = 0;
    for (int i = 0; i < count; i++, hsv += 3) hues[hsv[0]]++, bins[1][hsv[1]]++, bins[2][hsv[2]]++;
    for (int h = 0; h < HUES; h++)
        x += hues[h] * cos(h * 2 * M_PI / HUES), y += hues[h] * sin(h * 2 * M_PI / HUES);
    const int start = (int)lround(atan2(y, x) * HUES / (2 * M_PI)) + HUES / 2;
    for (int h = 0; h < HUES; h++) bins[0][h] = hues[(start + h) % HUES];
    for (int c = 0; c < 3; c++)
        ends[c][0] = percentile(bins[c], count, 0.05), ends[c][1] = percentile(bins[c], count, 0.95);
    return (rn_hsv_range){{(start + rn_max(ends[0][0] - 5, 0)) % HUES, ends[1][0] / 2, ends[2][0] / 3},
                          {(start + rn_min(ends[0][1] + 3, HUES - 1)) % HUES, rn_min(ends[1][1] + 50, 255),
                           rn_min(ends[2][1] * 2 + 30, 255)},
                          0};
}

static rn_status measure(rn_context *context, const rn_view *sample, const rn_view *out, const void *range) {
    (void)out;
    rn_array hsv;
    RN_TRY(to_hsv(context, sample, &hsv));
    const int count = hsv.width * hsv.height;
    const rn_array three = rn_array_channels(&hsv, 0, 3),
                   host = rn_array_wrap(malloc((size_t)count * 3), RN_U8, RN_CPU, hsv.width, hsv.height, 3);
    const rn_status status =
        host.data ? rn_copy(context, &three, &host) : rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    if (host.data && status == RN_OK) **(rn_hsv_range *const *)range = range_of(host.data, count);
    free(host.data);
    return status;
}

rn_status rn_skin_range(rn_context *context, const rn_array *sample, rn_hsv_range *range) {
    RN_TRY(check_image(context, sample, "sample"));
    if (!range) return rn_fail(context, RN_ERROR_ARGUMENT, "a range is needed for the result");
    return rn_run(context, &(rn_operands){.in = {sample}}, measure, &range);
}
