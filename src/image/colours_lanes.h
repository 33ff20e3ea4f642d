/* The colours of an image whose edge repeats. One or two channels are grey, and alpha is ignored. */
#ifndef RN_IMAGE_COLOURS_LANES_H
#define RN_IMAGE_COLOURS_LANES_H

#include "core/view.h"
#include "core/words.h"

INLINE void load_colours(const rn_view *image, rn_type type, int x, int y, vf *rgb) {
    const uint8_t *line = rn_view_row(image, rn_clamp(y, 0, image->height - 1), 0);
    const int bytes = rn_element_bytes(type), step = image->channels < 3 ? 0 : bytes;
#if LANES > 1
    if (x >= 0 && x + LANES <= image->width) {
        vf v[4];
        BY_CHANNELS(image->channels, C, load_whole_pixels(line + x * C * bytes, type, C, v);
                    TIMES(c, 3) rgb[c] = v[C < 3 ? 0 : c])
        return;
    }
#endif
    float values[3][LANES];
    EACH_LANE_IN_TURN(i) {
        const uint8_t *pixel = line + rn_clamp(x + i, 0, image->width - 1) * image->channels * bytes;
        TIMES(c, 3) values[c][i] = load_float(pixel + c * step, type);
    }
    TIMES(c, 3) rgb[c] = load(values[c]);
}

/* Red is the low byte of a word, and the high byte is 0. For values from 0 to 255. */
INLINE vi pack_colours(const vf *rgb) {
    return float_bits(rgb[0] + 8388608.0f) - 0x4b000000 +
           (float_bits(rgb[2] * 256.0f + rgb[1] + 8388608.0f) - 0x4b000000) * 256;
}

INLINE vi load_colour_words(const rn_view *bytes, int x, int y) {
    vf rgb[3];
    load_colours(bytes, RN_U8, x, y, rgb);
    return pack_colours(rgb);
}

INLINE vi colour_distance(vi a, vi b) { return sum_bytes(byte_differences(a, b)); }
INLINE vi squared_colour_distance(vi a, vi b) { return sum_squares(byte_differences(a, b)); }

#endif
