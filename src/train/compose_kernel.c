#include "train/compose_kernel.h"

#include "core/lanes_math.h"
#include "train/disc_lanes.h"

enum { THREADS = 256, TILE_W = 32, TILE_H = 8, LEAF_LAYERS = 8, STROKES = 4 };

INLINE vf luma_of(const vf *rgb) { return rgb[0] * 0.3f + rgb[1] * 0.59f + rgb[2] * 0.11f; }

/* Mirrors a photo about its first and last pixel, again and again. */
INLINE vi fold(vi i, int side) {
    const int period = 2 * (side - 1);
    const vi centred = i - to_int(vround(to_float(i) * (1 / (float)period))) * period;
    return imin(imax(centred, -centred), side - 1);
}

/* Catmull-Rom keeps the photo's own values at whole positions; the B-spline blurs. */
INLINE void read_photo(const rn_view *view, float soft_colour, vf x, vf y, vf *rgb) {
    const float start = 4096; /* keeps positions above zero */
    const between across =
                      locate(x * view->map[0][0] + y * view->map[0][1] + (view->map[0][2] + start), 1 << 22),
                  down =
                      locate(x * view->map[1][0] + y * view->map[1][1] + (view->map[1][2] + start), 1 << 22);
    vf soft[3] = {0};
    rgb[0] = rgb[1] = rgb[2] = splat(0.0f);
    UNROLL
    for (int i = 0; i < 16; i++) {
        const vi index = fold(down.index + (i / 4 - 1 - (int)start), view->height) * view->width +
                         fold(across.index + (i % 4 - 1 - (int)start), view->width);
        const vf sharp = catmull_rom(across.fraction, i % 4) * catmull_rom(down.fraction, i / 4),
                 smooth = b_spline(across.fraction, i % 4) * b_spline(down.fraction, i / 4);
        UNROLL
        for (int c = 0; c < 3; c++) {
            const vf code = low_half(gather_pairs(view->planes + c * view->width * view->height, index));
            rgb[c] += code * sharp, soft[c] += code * smooth;
        }
    }
    const vf detail = luma_of(rgb) - luma_of(soft);
    UNROLL
    for (int c = 0; c < 3; c++) rgb[c] = mix(rgb[c], soft[c] + detail, splat(soft_colour)) * (1.0f / 65535);
}

/* Dead leaves: in each cell of ever finer grids, perhaps one disc, through which the photo's texture shows.
 */
INLINE void draw_leaves(const rn_scene *s, vf x, vf y, vf *rgb) {
    const vf texture = (luma_of(rgb) - 0.45f) * s->shape;
    float cell = s->size * 8;
    for (int layer = 0; layer < LEAF_LAYERS; layer++, cell *= 0.72f) {
        const vf u = x / cell + 0.37f * (float)layer, v = y / cell + 0.61f * (float)layer;
        const vi key = hash(hash(isplat(s->key + layer), to_int(vround(u))), to_int(vround(v)));
        const vf radius = 0.15f + uniform(key, 0) * 0.3f, room = 0.9f - radius * 2.0f;
        const vf distance = vsqrt(square(u - vround(u) + (uniform(key, 1) - 0.5f) * room) +
                                  square(v - vround(v) + (uniform(key, 2) - 0.5f) * room));
        const vf amount = pick(uniform(key, 3) < 1.0f - 0.08f * (float)layer,
                               ramp((radius - distance) * (cell * s->edge)), 0.0f);
        const vf shade = uniform(key, 4);
        UNROLL
        for (int c = 0; c < 3; c++)
            rgb[c] = mix(rgb[c],
                         mix(splat(s->ink[0][c]), splat(s->ink[1][c]), shade) + texture +
                             (uniform(key, 5 + c) - 0.5f) * s->colourful,
                         amount);
    }
}

/* Bars whose spacing drifts, from sine waves to hard edges, and in some patches a second set across them. */
INLINE vf grating(const rn_scene *s, vf x, vf y) {
    const vi key = isplat(s->key);
    const vf along =
        x + (x * x * (uniform(key, 0) - 0.5f) + y * y * (uniform(key, 1) - 0.5f) * uniform(key, 4) +
             x * y * (uniform(key, 2) - 0.5f)) *
                0.002f;
    const float period = s->size, steepness = rn_fmax(period * s->edge * 0.16f, 0.5f);
    const vf bars = ramp((vcos_turns(along / period) + (s->shape - 0.5f)) * steepness);
    const vf crossing = ramp((vcos_turns(y / (period * (1.0f + uniform(key, 5) * 3.0f))) + 0.6f) * steepness);
    return bars * pick(uniform(key, 3) < 0.3f, crossing, 1.0f);
}

/* Lines of glyphs, each a few strokes between the points of a 3x3 lattice. */
INLINE vf text(const rn_scene *s, vf x, vf y) {
    const float width = s->size * 2, height = s->size * 3.2f;
    const vf column = vround(x / width), row = vround(y / height);
    const vi key = hash(hash(isplat(s->key), to_int(column)), to_int(row));
    const vf u = x - column * width, v = y - row * height;
    vf nearest = splat(1e6f);
    for (int i = 0; i < STROKES; i++) {
        vf end[4];
        UNROLL
        for (int k = 0; k < 4; k++)
            end[k] = vround(uniform(key, 4 * i + k) * 2.9f - 1.45f) * (k % 2 ? height : width) * 0.28f;
        const vf dx = pick(uniform(key, 20 + i) < 0.4f, 0.0f, end[2] - end[0]), dy = end[3] - end[1];
        const vf t =
            vclamp(((u - end[0]) * dx + (v - end[1]) * dy) / (dx * dx + dy * dy + 1e-6f), 0.0f, 1.0f);
        nearest = vmin(nearest, square(u - end[0] - t * dx) + square(v - end[1] - t * dy));
    }
    return pick(uniform(key, 30) < 0.85f,
                ramp((width * (0.04f + 0.08f * s->shape) - vsqrt(nearest)) * s->edge), 0.0f);
}

/* A round dot somewhere in each cell of a grid. Most are faint. */
INLINE vf stars(const rn_scene *s, vf x, vf y) {
    const float cell = s->size * 2;
    const vf column = vround(x / cell), row = vround(y / cell);
    const vi key = hash(hash(isplat(s->key), to_int(column)), to_int(row));
    const float room = cell - 4 / s->edge;
    const vf squared = square(x - column * cell + (uniform(key, 0) - 0.5f) * room) +
                       square(y - row * cell + (uniform(key, 1) - 0.5f) * room);
    return vexp2(squared * (-1.5f * s->edge * s->edge) - vsqrt(uniform(key, 2)) * 4.0f);
}

INLINE void draw(const rn_scene *s, vf x, vf y, vf *rgb) {
    const vf amount = in_disc(&s->drawn, x, y) * s->opacity;
    const vf u = x * s->cosine + y * s->sine, v = y * s->cosine - x * s->sine;
    vf paint[3] = {rgb[0], rgb[1], rgb[2]};
    if (s->drawing == RN_LEAVES) {
        draw_leaves(s, u, v, paint);
    } else {
        const vf ink = s->drawing == RN_TEXT    ? text(s, u, v)
                       : s->drawing == RN_STARS ? stars(s, u, v)
                                                : grating(s, u, v);
        UNROLL
        for (int c = 0; c < 3; c++)
            paint[c] = mix(s->key & 1 ? rgb[c] : splat(s->ink[0][c]), splat(s->ink[1][c]), ink);
    }
    UNROLL
    for (int c = 0; c < 3; c++) rgb[c] = mix(rgb[c], paint[c], amount);
}

KERNEL(compose, TILE_W, TILE_H) {
    const rn_scene *s = &a->scenes[tile.z];
    FOR_TILE(column, row, TILE_W, TILE_H) {
        const vf x = lane_position(tile.x + column - a->side / 2),
                 y = splat((float)(tile.y + row) - (float)a->side / 2);
        const vf inset = s->inset.radius > 0 ? in_disc(&s->inset, x, y) : splat(0.0f);
        vf rgb[3] = {0};
        for (int i = 0; i < 2; i++) {
            const vf share = i ? inset : 1.0f - inset;
            if (!any_lane(share > 0.0f)) continue;
            vf seen[3];
            read_photo(&s->view[i], s->soft_colour, x, y, seen);
            UNROLL
            for (int c = 0; c < 3; c++) rgb[c] += seen[c] * share;
        }
        if (s->drawing != RN_NO_DRAWING) draw(s, x, y, rgb);
        const vf grain =
            normal(hash(isplat(s->key), lane_index(tile.x + column) + (tile.y + row) * a->side), 0) *
            s->grain;
        UNROLL
        for (int c = 0; c < 3; c++) {
            const float *m = s->mix[c];
            const vf code = vmax(rgb[0] * m[0] + rgb[1] * m[1] + rgb[2] * m[2] + m[3] + grain, 0.0f);
            vf light = mix(
                code, pick(code <= 0.04045f, code * (1 / 12.92f), vpow((code + 0.055f) * (1 / 1.055f), 2.4f)),
                splat(s->decoding));
            for (int i = 0; i < RN_LIGHTS && s->spot[i].falloff > 0; i++)
                light += vexp2((square(x - s->spot[i].x) + square(y - s->spot[i].y)) * -s->spot[i].falloff) *
                         s->spot[i].light[c];
            store(a->planes + ((ptrdiff_t)(3 * tile.z + c) * a->side + tile.y + row) * a->side + tile.x +
                      column,
                  light * s->gain[c]);
        }
    }
}
