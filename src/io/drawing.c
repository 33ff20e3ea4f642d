/* Pictures of matches and tracks. */
#include "io/drawing.h"

#include <math.h>
#include <string.h>

#include "core/kernel.h"
#include "core/try.h"
#include "io/alpha.h"
#include "io/write_picture.h"
#include "rensha/pixels.h"
#include "rensha/reduce.h"

enum { MOST_LINES = 60 }; /* more would hide the pictures */

static const uint8_t colours[][3] = {{255, 214, 0}, {0, 229, 255},  {255, 64, 160},
                                     {118, 255, 3}, {255, 128, 32}, {160, 140, 255}};
enum { COLOURS = sizeof colours / sizeof *colours };

rn_status rn_check_drawing(rn_context *context, const char *path, const char *table,
                           const rn_save_options *save) {
    if (!path) return RN_OK;
    if (table && rn_same_place(path, table))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: is named for both the table and the drawing", path);
    const rn_picture dot = {.pixels = rn_array_wrap((uint8_t[3]){0}, RN_U8, RN_CPU, 1, 1, 3)};
    rn_saving saving = {0};
    const rn_status status =
        rn_saving_close(context, &saving, rn_saving_open(context, &saving, path, &dot, save));
    rn_output_end(context, &saving.output, RN_ERROR_CANCELLED);
    return status;
}

/* Paints all within `radius` of a segment, with a soft edge. */
static void paint(const rn_array *canvas, const float *from, const float *to, float radius,
                  const uint8_t *colour) {
    const float along[] = {to[0] - from[0], to[1] - from[1]},
                length = fmaxf(along[0] * along[0] + along[1] * along[1], 1e-6f);
    const int major = fabsf(along[1]) > fabsf(along[0]), minor = !major,
              sides[] = {canvas->width, canvas->height};
    const int reach = (int)(1.5f * radius) + 2,
              last = rn_min((int)fmaxf(from[major], to[major]) + reach, sides[major] - 1);
    int at[2];
    for (at[major] = rn_max((int)fminf(from[major], to[major]) - reach, 0); at[major] <= last; at[major]++) {
        const float part =
            along[major] ? rn_fclamp(((float)at[major] - from[major]) / along[major], 0, 1) : 0;
        const int middle = (int)(from[minor] + part * along[minor]);
        for (at[minor] = rn_max(middle - reach, 0); at[minor] <= rn_min(middle + reach, sides[minor] - 1);
             at[minor]++) {
            const float x = (float)at[0] - from[0], y = (float)at[1] - from[1];
            const float t = rn_fclamp((x * along[0] + y * along[1]) / length, 0, 1);
            const float cover = rn_fclamp(radius + 0.5f - hypotf(x - t * along[0], y - t * along[1]), 0, 1);
            uint8_t *pixel =
                (uint8_t *)canvas->data + at[1] * canvas->row_stride + at[0] * canvas->pixel_stride;
            for (int c = 0; c < 3; c++)
                pixel[c] = (uint8_t)lrintf((float)pixel[c] + cover * (float)(colour[c] - pixel[c]));
        }
    }
}

static rn_status place_picture(rn_context *context, const rn_array *pixels, const rn_array *canvas,
                               int left) {
    const rn_array place = rn_array_region(canvas, left, 0, pixels->width, pixels->height);
    rn_array colour = *pixels;
    if (colour.channels == 1) colour.channels = 3, colour.channel_stride = 0;
    double peak = 0; /* floats may run to more than their white */
    const rn_array figure = rn_array_wrap(&peak, RN_F64, RN_CPU, 1, 1, 1),
                   first = rn_array_channels(pixels, 0, 1);
    if (rn_is_float(pixels->type)) RN_TRY(rn_norm(context, &first, NULL, &figure, RN_NORM_INFINITY));
    return rn_convert(context, &colour, &place,
                      255 / fmax(rn_white_of(pixels->type), isfinite(peak) ? peak : 0), 0);
}

/* Every match gets a dot in both pictures, and some, evenly from the best to the worst, a line. */
rn_status rn_draw_matches(rn_context *context, const rn_picture *pictures, const rn_array *rows,
                          rn_picture *drawing) {
    const rn_array *a = &pictures[0].pixels, *b = &pictures[1].pixels, *canvas = &drawing->pixels;
    RN_TRY(rn_new_pixels(context, RN_U8, a->width + b->width, rn_max(a->height, b->height), 3,
                         &drawing->pixels));
    memset(canvas->data, 0, (size_t)canvas->row_stride * (size_t)canvas->height);
    RN_TRY(place_picture(context, a, canvas, 0));
    RN_TRY(place_picture(context, b, canvas, a->width));
    const float radius = fmaxf((float)canvas->width / 3000, 0.5f);
    const int apart = rn_ceil_div(rows->height, MOST_LINES);
    for (int i = 0; i < rows->height; i++) {
        const float *row = (const float *)rows->data + (ptrdiff_t)i * rows->width,
                    to[] = {row[2] + (float)a->width, row[3]};
        const uint8_t *colour = colours[i / apart % COLOURS];
        paint(canvas, row, row, 3 * radius, colour);
        paint(canvas, to, to, 3 * radius, colour);
        if (i % apart == 0) paint(canvas, row, to, radius, colour);
    }
    return RN_OK;
}

rn_status rn_draw_trails(rn_context *context, const rn_array *frame, const rn_trail *trails, int count,
                         rn_picture *drawing) {
    const rn_array *canvas = &drawing->pixels;
    RN_TRY(rn_new_pixels(context, RN_U8, frame->width, frame->height, 3, &drawing->pixels));
    RN_TRY(place_picture(context, frame, canvas, 0));
    const float radius = fmaxf((float)canvas->width / 2000, 0.5f);
    for (const rn_trail *t = trails; t < trails + count; t++) {
        const uint8_t *colour = colours[t->track % COLOURS];
        const float *head = t->places[(t->length - 1) % RN_TRAIL];
        for (int64_t i = t->length - 1; i > 0 && i > t->length - RN_TRAIL; i--)
            paint(canvas, t->places[i % RN_TRAIL], t->places[(i - 1) % RN_TRAIL], radius, colour);
        paint(canvas, head, head, 3 * radius, colour);
    }
    return RN_OK;
}
