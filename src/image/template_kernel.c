/* Brings a template and its image into the form that is scored. */
#include "image/template_kernel.h"

#include "core/typed.h"
#include "image/complex_lanes.h"

enum {
    THREADS = 256,
    PARTS = PER_DEVICE(1, THREADS),
    TILE_W = PER_DEVICE(4096, 128),
    TILE_H = PER_DEVICE(32, 8),
    SAMPLES = 16 /* along each side of a block */
};

INLINE const char *pixel_at(const rn_array *array, int x, int y) {
    return (const char *)array->data + y * array->row_stride + x * array->pixel_stride;
}

INLINE float element_at(const rn_array *array, int x, int y, int channel) {
    return load_float(pixel_at(array, x, y) + channel * array->channel_stride, array->type);
}

/* Of a channel's differences from `centre`, or of their squares, which also writes the taps. */
INLINE double sum_pattern(const rn_template_work *a, double *parts, int channel, double centre,
                          bool squares) {
    const bool centres = !a->direct || a->method == RN_MATCH_CORRELATION_COEFFICIENT;
    const int width = a->pattern.width, height = a->pattern.height;
    float *taps = a->taps + (int64_t)channel * a->taps_rows * a->taps_pitch;
    FOR_EACH(part, PARTS) {
        double sum = 0;
        for (int y = 0; y < height; y++) {
            for (int x = part; x < width; x += PARTS) {
                const double value = element_at(&a->pattern, x, y, channel), difference = value - centre;
                sum += squares ? difference * difference : difference;
                if (squares) taps[(int64_t)y * a->taps_pitch + x] = (float)(centres ? difference : value);
            }
        }
        parts[part] = sum;
    }
    SYNC();
    double total = 0;
    for (int part = 0; part < rn_min(PARTS, width); part++) total += parts[part];
    SYNC();
    return total;
}

KERNEL(measure_pattern, 1, 1) {
    (void)tile;
    SCRATCH double parts[PARTS];
    const double count = (double)a->pattern.width * a->pattern.height;
    double spread = 0, energy = 0;
    for (int c = 0; c < a->pattern.channels; c++) {
        const double corner = element_at(&a->pattern, 0, 0, c);
        const double mean = corner + sum_pattern(a, parts, c, corner, false) / count;
        spread += sum_pattern(a, parts, c, mean, true), energy += mean * mean * count;
        if (LEADER) a->facts->mean[c] = mean;
    }
    if (LEADER) a->facts->spread = spread, a->facts->energy = spread + energy;
}

/* A transform's error grows with the values, so their rough mean is taken out. Integers stay integers. */
KERNEL(level_blocks, 1, 1) {
    const rn_window places = rn_block_places(a, tile.z);
    const int width = rn_min(a->width, a->image.width - places.left),
              height = rn_min(a->height, a->image.height - places.top);
    vf sum = splat(0.0f);
    FOR_TILE(x, y, SAMPLES, SAMPLES) {
        float samples[LANES];
        EACH_LANE(i)
            samples[i] = element_at(&a->image, places.left + (2 * (x + i) + 1) * width / (2 * SAMPLES),
                                    places.top + (2 * y + 1) * height / (2 * SAMPLES), tile.x);
        sum += load(samples);
    }
    const float mean = team_sum(sum) * (1.0f / (SAMPLES * SAMPLES));
    if (LEADER)
        a->levels[tile.z * a->image.channels + tile.x] = rn_is_float(a->image.type) ? mean : rintf(mean);
}

/* With `whole`, every vector lies inside both the block and the image. */
INLINE void cut_tile(const rn_template_work *a, rn_tile tile, rn_type type, int channels, bool whole) {
    const rn_window places = rn_block_places(a, tile.z);
    const int width = a->width, columns = a->image.width - places.left, rows = a->image.height - places.top;
    const int across = rn_min(TILE_W, width - tile.x), down = rn_min(TILE_H, a->height - tile.y);
    const int64_t plane = (int64_t)a->height * width, stride = a->image.row_stride;
    const char *corner = pixel_at(&a->image, places.left, places.top);
    float *block = rn_block_plane(a, tile.z, 0), levels[4];
    TIMES(c, channels) levels[c] = a->levels ? a->levels[tile.z * channels + c] : 0;
    FOR_TILE(i, j, across, down) {
        const int x = tile.x + i, y = tile.y + j, count = whole ? LANES : y < rows ? columns - x : 0;
        vf v[4] = {splat(0.0f), splat(0.0f), splat(0.0f), splat(0.0f)};
        if (count > 0)
            load_pixels(corner + y * stride + x * channels * rn_element_bytes(type), type, channels, count,
                        v);
        TIMES(c, channels)
            store_floats(block + c * plane + (int64_t)y * width + x, whole ? LANES : width - x,
                         whole ? v[c] - levels[c] : pick(lane_index(0) < count, v[c] - levels[c], 0.0f));
    }
}

KERNEL(cut_blocks, TILE_W, TILE_H) {
    const rn_window places = rn_block_places(a, tile.z);
    const bool whole = a->width % LANES == 0 && places.left + a->width <= a->image.width &&
                       places.top + tile.y + TILE_H <= a->image.height;
    BY_PIXEL_TYPE(a->image.type, type,
                  BY_CHANNELS(a->image.channels, CHANNELS,
                              whole ? cut_tile(a, tile, type, CHANNELS, true)
                                    : cut_tile(a, tile, type, CHANNELS, false)))
}

INLINE void multiply_run(const rn_template_work *a, rn_tile tile, int channels) {
    const int64_t plane = 2 * (int64_t)(a->width / 2 + 1) * a->height,
                  start = 2 * (int64_t)tile.y * RN_TEMPLATE_RUN;
    const float *spectra = a->spectra + tile.z * channels * plane + start, *taps = a->taps_spectra + start;
    float *products = a->products + tile.z * plane + start;
    const int count = (int)(plane - start < 2 * RN_TEMPLATE_RUN ? (plane - start) / 2 : RN_TEMPLATE_RUN);
    FOR_LANES(x, count) {
        vc sum = complex_of(splat(0.0f), splat(0.0f));
        TIMES(c, channels)
            sum = plus(sum, times(load_complex(spectra + c * plane + 2 * x, count - x),
                                  conjugate(load_complex(taps + c * plane + 2 * x, count - x))));
        store_complex(products + 2 * x, count - x, sum);
    }
}

KERNEL(multiply_blocks, 1, 1) { BY_CHANNELS(a->image.channels, CHANNELS, multiply_run(a, tile, CHANNELS)) }
