/* The drawn scene: overlapping discs of every size, as in natural pictures, under a star, a fence that
 * narrows to the limit of resolution, and a strip of flat patches. */
#include "burst/simulate_kernel.h"

#include "core/lanes_math.h"

enum { THREADS = 256, TILE_W = 64, TILE_H = 16, LAYERS = 9, PATCHES = 8 };

/* How much of a pixel lies inside an edge that is `distance` pixels away. */
INLINE vf cover(vf distance) {
    const vf t = vclamp(distance * 0.6f + 0.5f, 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

INLINE void paint(vf *rgb, vf red, vf green, vf blue, vf amount) {
    rgb[0] = mix(rgb[0], red, amount), rgb[1] = mix(rgb[1], green, amount),
    rgb[2] = mix(rgb[2], blue, amount);
}

/* At most one disc in each cell of a grid, which is finer in each layer. */
INLINE void draw_discs(vf *rgb, vf x, vf y, float cell) {
    for (int layer = 0; layer < LAYERS; layer++, cell *= 0.68f) {
        const vf u = x / cell + 0.37f * (float)layer, v = y / cell + 0.61f * (float)layer;
        const vi key = hash(hash(isplat(layer + 1), to_int(vround(u))), to_int(vround(v)));
        const vf radius = 0.2f + uniform(key, 0) * 0.25f, room = 0.9f - radius * 2.0f;
        const vf du = u - vround(u) + (uniform(key, 1) - 0.5f) * room,
                 dv = v - vround(v) + (uniform(key, 2) - 0.5f) * room;
        const vf amount = cover((radius - vsqrt(du * du + dv * dv)) * cell);
        const vf shade = 0.015f + square(uniform(key, 3)) * 0.4f * (1.0f + du);
        paint(rgb, shade * (0.6f + uniform(key, 4) * 0.8f), shade, shade * (0.5f + uniform(key, 5) * 0.8f),
              pick(uniform(key, 6) < 1.0f - 0.1f * (float)layer, amount, 0.0f));
    }
}

INLINE void draw_star(vf *rgb, vf x, vf y, float radius) {
    const vf distance = vsqrt(x * x + y * y) + 1e-3f;
    vf re = x / distance, im = y / distance;
    UNROLL
    for (int i = 0; i < 5; i++) { /* the 32nd power turns 32 times as fast */
        const vf was = re;
        re = re * re - im * im, im = was * im * 2.0f;
    }
    const vf grey = 0.02f + cover(im * distance * (1.0f / 32)) * 0.5f;
    paint(rgb, grey, grey, grey, cover(radius - distance));
}

INLINE vf inside_box(vf x, vf y, float left, float top, float right, float bottom) {
    return cover(vmin(vmin(x - left, right - x), vmin(y - top, bottom - y)));
}

KERNEL(draw, TILE_W, TILE_H) {
    const float width = (float)a->scene.width, height = (float)a->scene.height, side = fminf(width, height);
    const float patch[PATCHES][3] = {
        {0.4f, 0.04f, 0.04f}, {0.06f, 0.3f, 0.06f},  {0.03f, 0.05f, 0.35f}, {0.7f, 0.55f, 0.03f},
        {0.8f, 0.8f, 0.8f},   {0.18f, 0.18f, 0.18f}, {0.04f, 0.04f, 0.04f}, {0, 0, 0}};
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const int count = a->scene.width - tile.x - column;
        if (count <= 0 || tile.y + row >= a->scene.height) continue;
        const vf x = lane_position(tile.x + column) + 0.5f, y = splat((float)(tile.y + row) + 0.5f);
        vf rgb[3] = {0.03f + y * (0.1f / height), splat(0.08f), 0.15f - y * (0.1f / height)};
        draw_discs(rgb, x, y, side / 3);
        draw_star(rgb, x - 0.28f * width, y - 0.38f * height, 0.24f * side);

        const vf along = x - 0.58f * width + (y - 0.38f * height) * 0.05f;
        const vf fence = 0.27f + vcos_turns(along * (0.03f + along * (0.4f / width))) * 0.24f;
        paint(rgb, fence, fence, fence,
              inside_box(x, y, 0.58f * width, 0.24f * height, 0.92f * width, 0.52f * height));
        UNROLL
        for (int i = 0; i < PATCHES; i++) {
            const float left = (0.06f + 0.11f * (float)i) * width;
            paint(rgb, splat(patch[i][0]), splat(patch[i][1]), splat(patch[i][2]),
                  inside_box(x, y, left, 0.74f * height, left + 0.1f * width, 0.9f * height));
        }
        float *pixel = (float *)((char *)a->scene.data + (tile.y + row) * a->scene.row_stride) +
                       3 * (ptrdiff_t)(tile.x + column);
        UNROLL
        for (int c = 0; c < 3; c++) store_some(pixel + c, 3, count, rgb[c]);
    }
}
