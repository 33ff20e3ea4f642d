#define RESIDENT_TEAMS 4
#include "image/colour_kernel.h"

#include "core/ahead.h"
#include "core/lanes_math.h"
#include "image/pixel_lanes.h"

enum { THREADS = 256, BATCH = PER_DEVICE(4, 8), TILE_W = PER_DEVICE(16384, THREADS *BATCH) };

/* Runs the statements for each strip, which is in v. Most are `plain`, and so have no tests. */
#define EACH_STRIP(...)                                                                             \
    const pixel_row from = row_of(&a->from, tile.y), to = row_of(&a->to, tile.y);                   \
    const int width = a->to.width;                                                                  \
    FOR_STRIPS(strip, PER_DEVICE(rn_min(TILE_W, width - tile.x), TILE_W), BATCH) {                  \
        const int x = tile.x + strip;                                                               \
        vf v[BATCH][4][1];                                                                          \
        if (PER_DEVICE(x + BATCH * SPREAD, tile.x + TILE_W) <= width && !from.plane && !to.plane && \
            pixels_are_plain(to.data, 0, type, channels)) {                                         \
            enum { count = BATCH * SPREAD, plain = true };                                          \
            if (type != RN_U8)                                                                      \
                look_ahead(from.data + (ptrdiff_t)x * channels * rn_element_bytes(type),            \
                           count * channels * rn_element_bytes(type));                              \
            read_strip((pixel_row){from.data, 0}, x, count, BATCH, type, channels, v);              \
            __VA_ARGS__                                                                             \
        } else {                                                                                    \
            enum { plain = false };                                                                 \
            const int count = width - x;                                                            \
            read_strip(from, x, count, BATCH, type, channels, v);                                   \
            __VA_ARGS__                                                                             \
        }                                                                                           \
    }

/* The compiler would fuse other products for other layouts, which would then round differently. */
KERNEL_BY_SHAPE(grey, TILE_W, 1) {
    if (channels < 3) return;
    const float first_weight = a->reversed ? 0.114f : 0.299f, last_weight = a->reversed ? 0.299f : 0.114f;
    EACH_STRIP({
        vf grey[BATCH];
        if (plain && type != RN_U8)
            look_ahead(to.data + (ptrdiff_t)x * rn_element_bytes(type),
                       BATCH * LANES * rn_element_bytes(type));
        TIMES(n, BATCH)
            grey[n] = fused(*v[n][1], 0.587f, fused(*v[n][2], last_weight, *v[n][0] * first_weight));
        write_strip(to.data, x, count, BATCH, type, grey);
    })
}

INLINE float hue_turn(rn_type type) { return type == RN_U8 ? 180.0f : type == RN_U16 ? 65536.0f : 360.0f; }
INLINE float full_saturation(rn_type type) { return rn_is_float(type) ? 1 : (float)rn_greatest(type); }

INLINE void hsv_of(vf red, vf green, vf blue, rn_type type, vf *hsv) {
    const vf value = vmax(vmax(red, green), blue), range = value - vmin(vmin(red, green), blue);
    const vf sixths = pick(value == red, green - blue,
                           pick(value == green, blue - red + range * 2.0f, red - green + range * 4.0f));
    const float turn = hue_turn(type), least = 1e-30f;
    const vf hue = quotient(sixths * (turn / 6), vmax(range, least));
    /* What would be stored as a whole turn is 0. */
    const float last_step = type == RN_F32 ? 0x1p-16f : type == RN_F16 ? 0.125f : 0.5f;
    hsv[0] = pick(hue < -last_step, hue + turn, rn_is_float(type) ? vmax(hue, 0.0f) : hue);
    hsv[1] = quotient(range * full_saturation(type), vmax(vabs(value), least));
    if (rn_is_float(type)) hsv[1] = pick(value == 0.0f, 0.0f, hsv[1]);
    hsv[2] = value;
}

INLINE void rgb_of(vf hue, vf saturation, vf value, rn_type type, vf *rgb) {
    const vf turns = hue * (1 / hue_turn(type)), range = value * saturation * (1 / full_saturation(type));
    TIMES(c, 3) {
        const vf away = turns - (float)c / 3;
        rgb[c] = value - range * vclamp(vabs(away - vround(away)) * 6.0f - 1.0f, 0.0f, 1.0f);
    }
}

KERNEL_BY_SHAPE(to_hsv, TILE_W, 1) {
    if (channels < 3 || type == RN_S16) return;
    const bool reversed = a->reversed;
    EACH_STRIP(TIMES(n, BATCH) {
        vf hsv[4];
        hsv_of(reversed ? *v[n][2] : *v[n][0], *v[n][1], reversed ? *v[n][0] : *v[n][2], type, hsv);
        hsv[3] = *v[n][channels - 1];
        write_pixels(to, x, n, count, plain, type, channels, hsv);
    })
}

KERNEL_BY_SHAPE(from_hsv, TILE_W, 1) {
    if (channels < 3 || type == RN_S16) return;
    const bool reversed = a->reversed;
    EACH_STRIP(TIMES(n, BATCH) {
        vf rgb[3];
        rgb_of(*v[n][0], *v[n][1], *v[n][2], type, rgb);
        const vf ordered[] = {reversed ? rgb[2] : rgb[0], rgb[1], reversed ? rgb[0] : rgb[2],
                              *v[n][channels - 1]};
        write_pixels(to, x, n, count, plain, type, channels, ordered);
    })
}
