/* Strokes as people paint them: on transparency, on a blank page, or on a copy of the photo. */
#include "io/strokes.h"

#include <stdlib.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/scene.h"
#include "rensha/pixels.h"

typedef enum paint { NONE, WHITE, BLACK, GREEN, RED, PAINTS } paint;

enum { ALIKE = 40, VIVID = 90, OPEN = 128 }; /* in levels of 255 */

static rn_status to_bytes(rn_context *context, const rn_array *pixels, rn_array *bytes) {
    RN_TRY(rn_new_pixels(context, RN_U8, pixels->width, pixels->height, pixels->channels, bytes));
    return rn_convert(context, pixels, bytes, 255 / rn_white_of(pixels->type), 0);
}

static int colour_at(const rn_array *bytes, size_t i, int c) {
    return (
        (const uint8_t *)bytes->data)[i * (size_t)bytes->channels + (size_t)(bytes->channels < 3 ? 0 : c)];
}

static bool is_grey_at(const rn_array *bytes, size_t i) {
    return colour_at(bytes, i, 0) == colour_at(bytes, i, 1) &&
           colour_at(bytes, i, 0) == colour_at(bytes, i, 2);
}

static bool is_clear_at(const rn_array *bytes, size_t i) {
    return rn_has_alpha(bytes) && ((const uint8_t *)bytes->data)[(i + 1) * (size_t)bytes->channels - 1] < 64;
}

static int difference_at(const rn_array *a, const rn_array *b, size_t i) {
    int most = 0;
    for (int c = 0; c < 3; c++) most = rn_max(most, abs(colour_at(a, i, c) - colour_at(b, i, c)));
    return most;
}

/* Most of a copy is the photo's, to the noise of a JPEG. A grey page is no copy of a dark or pale colour
 * photo. */
static bool is_copy(const rn_array *page, const rn_array *photo, size_t count) {
    size_t same = 0, coloured[2] = {0};
    for (size_t i = 0; i < count; i++) {
        same += !is_clear_at(page, i) && difference_at(page, photo, i) < ALIKE / 2;
        coloured[0] += !is_grey_at(page, i), coloured[1] += !is_grey_at(photo, i);
    }
    return same > count / 2 && coloured[0] >= coloured[1] / 2;
}

static paint paint_at(const rn_array *page, size_t i) {
    const int red = colour_at(page, i, 0), green = colour_at(page, i, 1), blue = colour_at(page, i, 2);
    return is_clear_at(page, i)                      ? NONE
           : green > rn_max(red, blue) + VIVID       ? GREEN
           : red > rn_max(green, blue) + VIVID       ? RED
           : rn_min(rn_min(red, green), blue) >= 224 ? WHITE
           : rn_max(rn_max(red, green), blue) < 32   ? BLACK
                                                     : NONE;
}

static rn_status interpret(rn_context *context, const char *path, const rn_array *page, const rn_array *photo,
                           uint8_t *strokes) {
    const size_t count = (size_t)page->width * (size_t)page->height;
    const bool copy = is_copy(page, photo, count);
    size_t painted[PAINTS] = {0};
    for (size_t i = 0; i < count; i++)
        painted[strokes[i] =
                    (uint8_t)(copy && difference_at(page, photo, i) < ALIKE ? NONE : paint_at(page, i))]++;
    const bool coloured = painted[GREEN] || painted[RED];
    const paint object = coloured ? GREEN : WHITE, ground = coloured ? RED : BLACK;
    const size_t marked = painted[object] + painted[ground];
    if (!marked || (!coloured && marked == count))
        return rn_fail(context, RN_ERROR_INPUT,
                       "%s: %s; paint the object green and the ground red, or white and black with the rest "
                       "grey or transparent",
                       path, marked ? "is all white and black, and leaves no pixel open" : "has no strokes");
    for (size_t i = 0; i < count; i++)
        strokes[i] = strokes[i] == object ? 255 : strokes[i] == ground ? 0 : OPEN;
    return RN_OK;
}

rn_status rn_read_strokes(rn_context *context, const char *path, const char *scene_path,
                          const rn_array *scene, rn_array *strokes) {
    rn_picture read;
    rn_array page = {0}, photo = {0};
    rn_status status = rn_read_picture(context, path, &read);
    if (status == RN_OK) status = rn_check_same_size(context, path, &read.pixels, scene_path, scene);
    if (status == RN_OK) status = to_bytes(context, &read.pixels, &page);
    if (status == RN_OK) status = to_bytes(context, scene, &photo);
    if (status == RN_OK) status = rn_new_pixels(context, RN_U8, scene->width, scene->height, 1, strokes);
    if (status == RN_OK) status = interpret(context, path, &page, &photo, strokes->data);
    rn_picture_destroy(&read), free(page.data), free(photo.data);
    return status;
}
