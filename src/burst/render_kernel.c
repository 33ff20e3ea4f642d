#include "burst/render_kernel.h"

#include "core/lanes_math.h"

enum { THREADS = 256, TILE_W = 256, TILE_H = 8 };

/* A toe from the power and a shoulder from the ratio. */
INLINE vf camera_curve(vf light) {
    const vf raised = light * (vsqrt(light) + 0.06f);
    return raised / (raised + 0.27f);
}

/* All channels alike, which keeps the colour. */
INLINE void squeeze_light(float k, vf *light) {
    const vf level = (vmax(vmax(light[0], light[1]), light[2]) + light[1]) * (0.5f * k) + 1e-3f;
    const vf gain = vlog2(1.0f + level) * 0.693147181f / level;
    UNROLL
    for (int c = 0; c < 3; c++) light[c] *= gain;
}

INLINE vf encode(vf light, float gamma) {
    if (gamma == 1) return light;
    if (gamma > 0) return vpow(light, 1 / gamma);
    return pick(light <= 0.0031308f, light * 12.92f, vpow(light, 1 / 2.4f) * 1.055f - 0.055f);
}

KERNEL(render, TILE_W, TILE_H) {
    const vf to_white = 1.0f / camera_curve(splat(fmaxf(a->white, 1.0f)));
    FOR_TILE(x, y, TILE_W, TILE_H) {
        const int count = a->to.width - tile.x - x;
        if (count <= 0 || tile.y + y >= a->to.height) continue;
        const char *from = (const char *)a->from.data + (tile.y + y) * a->from.row_stride +
                           (tile.x + x) * a->from.pixel_stride;
        char *to = (char *)a->to.data + (tile.y + y) * a->to.row_stride + (tile.x + x) * a->to.pixel_stride;
        vf camera[3];
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf value = a->from.type == RN_U16 ? load_some_u16((const uint16_t *)from + c, 3, count)
                                                    : load_some((const float *)from + c, 3, count);
            camera[c] = vclamp(value, -a->ceiling[c], a->ceiling[c]);
        }
        vf light[3];
        UNROLL
        for (int c = 0; c < 3; c++)
            light[c] =
                vmax(camera[0] * a->matrix[c][0] + camera[1] * a->matrix[c][1] + camera[2] * a->matrix[c][2],
                     0.0f);
        if (a->squeeze > 0) squeeze_light(a->squeeze, light);
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf code = encode(a->white > 0 ? camera_curve(light[c]) * to_white : light[c], a->gamma);
            if (a->to.type == RN_U16)
                store_some_u16((uint16_t *)to + c, 3, count, code * 65535.0f);
            else
                store_some_u8((uint8_t *)to + c, 3, count, code * 255.0f);
        }
    }
}
