/* The DNG tags that describe raw samples. */
#include <math.h>
#include <stdlib.h>

#include "io/metadata.h"

void rn_put_noise(const rn_noise *noise, int planes, rn_tags *tags) {
    double pairs[3][2];
    for (int c = 0; c < 3; c++) /* the tag may not hold a slope of zero */
        pairs[c][0] = fmax(noise->a[c], 1e-12), pairs[c][1] = noise->b[c];
    rn_put_numbers(tags, RN_MAIN, RN_TAG_NOISE_PROFILE, TIFF_DOUBLE, 2 * (uint32_t)planes,
                   (const double *)pairs);
}

void rn_put_crop(rn_box box, rn_tags *tags) {
    RN_PUT(tags, RN_MAIN, TIFFTAG_DEFAULTCROPORIGIN, TIFF_LONG, box.x0, box.y0);
    RN_PUT(tags, RN_MAIN, TIFFTAG_DEFAULTCROPSIZE, TIFF_LONG, box.x1 - box.x0, box.y1 - box.y0);
}

/* The inverse of rn_simulate_frame's vignette. */
static void put_vignette(const rn_burst_options *burst, rn_tags *tags) {
    rn_gain_grid *grid = malloc(sizeof *grid);
    tags->out_of_memory |= !grid;
    for (int i = 0; grid && i < RN_SHADING_HEIGHT * RN_SHADING_WIDTH; i++) {
        const int row = i / RN_SHADING_WIDTH, column = i % RN_SHADING_WIDTH;
        const double x = column / (RN_SHADING_WIDTH - 1.0) - 0.5, y = row / (RN_SHADING_HEIGHT - 1.0) - 0.5;
        grid->gain[row][column][1] = (float)(1 / (1 - 2 * burst->simulate.vignette * (x * x + y * y)));
    }
    if (grid) rn_put_gain_maps(grid, burst->width, burst->height, burst->simulate.sensor.period == 2, tags);
    free(grid);
}

void rn_put_simulated_sensor(const rn_burst_options *burst, rn_tags *tags) {
    const rn_sensor *sensor = &burst->simulate.sensor;
    const uint32_t n = (uint32_t)sensor->period, channels = burst->full_colour ? 3 : 1;
    double colours[RN_MAX_PERIOD * RN_MAX_PERIOD], blacks[RN_MAX_PERIOD * RN_MAX_PERIOD];
    for (uint32_t y = 0, i = 0; y < n; y++)
        for (uint32_t x = 0; x < n * channels; x++, i++)
            colours[i] = sensor->colour[y][x], blacks[i] = sensor->black[y][x];
    if (n > 1) {
        RN_PUT(tags, RN_MAIN, TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_CFA);
        RN_PUT(tags, RN_MAIN, TIFFTAG_CFAREPEATPATTERNDIM, TIFF_SHORT, n, n);
        rn_put_numbers(tags, RN_MAIN, TIFFTAG_CFAPATTERN, TIFF_BYTE, n * n, colours);
    }
    if (!burst->floating) {
        RN_PUT(tags, RN_MAIN, TIFFTAG_BLACKLEVELREPEATDIM, TIFF_SHORT, n, n);
        rn_put_numbers(tags, RN_MAIN, TIFFTAG_BLACKLEVEL, TIFF_RATIONAL, n * n * channels, blacks);
        rn_put_numbers(tags, RN_MAIN, TIFFTAG_WHITELEVEL, TIFF_LONG, channels,
                       (double[]){sensor->white, sensor->white, sensor->white});
    }
    if (burst->profile) rn_put_noise(&sensor->noise, n > 1 ? 3 : (int)channels, tags);
    if (burst->simulate.vignette) put_vignette(burst, tags);
    const int margin = burst->margin;
    if (margin) rn_put_crop((rn_box){margin, margin, burst->width - margin, burst->height - margin}, tags);
}
