/* Strokes as people paint them: on transparency, on a blank page, on a copy of the photo, or as a trimap. */
#include "io/strokes.h"

#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/scene.h"
#include "rensha/pixels.h"

typedef enum paint { NONE, WHITE, BLACK, GREEN, RED, OTHER_COLOUR, PAINTS } paint;

enum { NOISE = 12, CHANGED = 28, VIVID = 40, OPEN = 128 }; /* in levels of 255 */
enum { SAMPLES = 20000 };

/* Without its paint, a page would be the photo times a gain, plus a colour. A blank one has no gain. */
typedef struct canvas {
    rn_array page, photo; /* of u8 */
    double gain, colour[3];
} canvas;

static rn_status to_bytes(rn_context *context, const rn_array *pixels, rn_array *bytes) {
    RN_TRY(rn_new_pixels(context, RN_U8, pixels->width, pixels->height, pixels->channels, bytes));
    return rn_convert(context, pixels, bytes, 255 / rn_white_of(pixels->type), 0);
}

static int colour_at(const rn_array *bytes, int i, int c) {
    return ((const uint8_t *)
                bytes->data)[(size_t)i * (size_t)bytes->channels + (size_t)(bytes->channels < 3 ? 0 : c)];
}

static bool is_clear_at(const rn_array *bytes, int i) {
    return rn_has_alpha(bytes) &&
           ((const uint8_t *)bytes->data)[(size_t)(i + 1) * (size_t)bytes->channels - 1] < 64;
}

/* How far a pixel is outside the unpainted colours within `reach` of it, which a JPEG may have smeared there.
 */
static double departure(const canvas *v, int i, int reach) {
    const int width = v->page.width, x = i % width, y = i / width;
    double most = 0;
    for (int c = 0; c < 3; c++) {
        int low = 255, high = 0;
        for (int row = rn_max(y - reach, 0); row <= rn_min(y + reach, v->page.height - 1); row++)
            for (int at = row * width + rn_max(x - reach, 0);
                 at <= row * width + rn_min(x + reach, width - 1); at++)
                low = rn_min(low, colour_at(&v->photo, at, c)),
                high = rn_max(high, colour_at(&v->photo, at, c));
        const double own = colour_at(&v->page, i, c) - v->colour[c];
        most = fmax(most, fmax(low * v->gain - own, own - high * v->gain));
    }
    return most;
}

/* By least squares, over the samples that the last fit came near, if they are a third. */
static void fit_copy(canvas *v, int count, int step, double near) {
    double n = 0, sums[3][2] = {{0}}, products = 0, squares = 0;
    for (int i = 0; i < count; i += step) {
        if (is_clear_at(&v->page, i) || departure(v, i, 0) > near) continue;
        n++;
        for (int c = 0; c < 3; c++) {
            const double photo = colour_at(&v->photo, i, c), page = colour_at(&v->page, i, c);
            sums[c][0] += photo, sums[c][1] += page, products += photo * page, squares += photo * photo;
        }
    }
    if (3 * n * step < count) return;
    for (int c = 0; c < 3; c++)
        products -= sums[c][0] * sums[c][1] / n, squares -= sums[c][0] * sums[c][0] / n;
    v->gain = squares > 0 ? fmax(products / squares, 0) : 0;
    for (int c = 0; c < 3; c++) v->colour[c] = (sums[c][1] - v->gain * sums[c][0]) / n;
}

static void fit_blank(canvas *v, int count, int step) {
    v->gain = 0;
    for (int c = 0; c < 3; c++) {
        int bins[256] = {0}, commonest = 0;
        for (int i = 0; i < count; i += step) bins[colour_at(&v->page, i, c)]++;
        for (int level = 0; level < 256; level++)
            commonest = bins[level] > bins[commonest] ? level : commonest;
        v->colour[c] = commonest;
    }
}

static int explained(const canvas *v, int count, int step) {
    int sum = 0;
    for (int i = 0; i < count; i += step) sum += !is_clear_at(&v->page, i) && departure(v, i, 2) < CHANGED;
    return sum * step;
}

/* Returns false if nothing lies under the paint, as on transparency. */
static bool fit_canvas(canvas *v, int count) {
    const int step = count / SAMPLES | 1;
    canvas copy = *v;
    for (int near = 512; near >= NOISE; near /= 2) fit_copy(&copy, count, step, near);
    fit_blank(v, count, step);
    if (copy.gain > 0.1 && explained(&copy, count, step) > explained(v, count, step)) *v = copy;
    return explained(v, count, step) > count / 3;
}

/* What three quarters of the page stay within: 0 unless it was compressed. */
static int noise_of(const canvas *v, int count) {
    int bins[256] = {0}, samples = 0, noise = 0;
    for (int i = 0; i < count; i += count / SAMPLES | 1)
        bins[(int)fmin(departure(v, i, 0), 255)]++, samples++;
    for (int seen = bins[0]; 4 * seen < 3 * samples;) seen += bins[++noise];
    return noise;
}

static paint paint_of(int red, int green, int blue) {
    const int least = rn_min(rn_min(red, green), blue), most = rn_max(rn_max(red, green), blue);
    return green > rn_max(red, blue) + VIVID                                  ? GREEN
           : red > rn_max(green, blue) + VIVID && green - least < red - green ? RED
           : least >= 208                                                     ? WHITE
           : most < 48                                                        ? BLACK
           : most > least + 2 * VIVID                                         ? OTHER_COLOUR
                                                                              : NONE;
}

static paint paint_at(const rn_array *page, int i) {
    return is_clear_at(page, i)
               ? NONE
               : paint_of(colour_at(page, i, 0), colour_at(page, i, 1), colour_at(page, i, 2));
}

/* A trimap has a flat grey, where the soft edges of a brush have every one. */
static bool has_flat_grey(const rn_array *page, int count) {
    int bins[256] = {0}, greys = 0, most = 0;
    for (int i = 0; i < count; i++)
        if (!is_clear_at(page, i) && paint_at(page, i) == NONE) bins[colour_at(page, i, 1)]++, greys++;
    for (int level = 0, sum = 0; level < 256; level++)
        sum += bins[level] - (level >= NOISE ? bins[level - NOISE] : 0), most = rn_max(most, sum);
    return most > greys / 2 && most > count / 500;
}

static rn_status interpret(rn_context *context, const char *path, canvas *v, uint8_t *strokes) {
    const int count = v->page.width * v->page.height;
    const bool underlaid = fit_canvas(v, count), copy = underlaid && v->gain > 0;
    const paint of_page = underlaid && !copy && !has_flat_grey(&v->page, count)
                              ? paint_of((int)v->colour[0], (int)v->colour[1], (int)v->colour[2])
                              : NONE;
    const double change = CHANGED + 5 * noise_of(v, count);
    int painted[PAINTS] = {0};
    for (int i = 0; i < count; i++) {
        paint own = paint_at(&v->page, i);
        if (own == of_page && own != GREEN && own != RED) own = NONE;
        if (own && copy && (departure(v, i, 0) < change || departure(v, i, 2) < CHANGED)) own = NONE;
        painted[strokes[i] = (uint8_t)own]++;
    }
    const int colours = painted[GREEN] + painted[RED], greys = painted[WHITE] + painted[BLACK];
    const bool coloured = colours > greys / 4;
    const paint object = coloured ? GREEN : WHITE, ground = coloured ? RED : BLACK;
    const int marked = coloured ? colours : greys;
    if (marked <= painted[OTHER_COLOUR])
        return rn_fail(context, RN_ERROR_INPUT,
                       "%s: %s; paint the object green and the ground red, or white and black", path,
                       painted[OTHER_COLOUR] ? "has strokes of another colour" : "has no strokes");
    for (int i = 0; i < count; i++) strokes[i] = strokes[i] == object ? 255 : strokes[i] == ground ? 0 : OPEN;
    return RN_OK;
}

rn_status rn_read_strokes(rn_context *context, const char *path, const char *scene_path,
                          const rn_array *scene, rn_array *strokes) {
    rn_picture read;
    canvas v = {0};
    rn_status status = rn_read_picture(context, path, &read);
    if (status == RN_OK) status = rn_check_same_size(context, path, &read.pixels, scene_path, scene);
    if (status == RN_OK) status = to_bytes(context, &read.pixels, &v.page);
    if (status == RN_OK) status = to_bytes(context, scene, &v.photo);
    if (status == RN_OK) status = rn_new_pixels(context, RN_U8, scene->width, scene->height, 1, strokes);
    if (status == RN_OK) status = interpret(context, path, &v, strokes->data);
    rn_picture_destroy(&read), free(v.page.data), free(v.photo.data);
    return status;
}
