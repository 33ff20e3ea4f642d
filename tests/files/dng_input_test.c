/* DNGs as other programs lay them out. */
#include <tiffio.h>

#include "folder.h"

enum { TILED = 1, BIG_ENDIAN_FILE = 2, FLOATS = 4, DEFLATED = 8, SIDE = 32, LINEAR_RAW = 34892 };

static void write_dng(const char *name, const rn_array *image, int layout) {
    TIFF *tiff = TIFFOpen(in_folder("%s", name), layout & BIG_ENDIAN_FILE ? "wb" : "wl");
    const int width = layout & TILED ? SIDE : image->width;
    TIFFSetField(tiff, TIFFTAG_DNGVERSION, (const uint8_t[]){1, 4, 0, 0});
    TIFFSetField(tiff, TIFFTAG_MAKE, "Other");
    TIFFSetField(tiff, TIFFTAG_MODEL, "Program");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout & FLOATS ? 32 : 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, layout & FLOATS ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image->channels);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, LINEAR_RAW);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, layout & DEFLATED ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (layout & DEFLATED)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR,
                     layout & FLOATS ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL);
    TIFFSetField(tiff, layout & TILED ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, SIDE);
    if (layout & TILED) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, SIDE);
    const rn_array chunk = host_array(layout & FLOATS ? RN_F32 : RN_U16, width, SIDE, image->channels);
    for (int top = 0, index = 0; top < image->height; top += SIDE) {
        for (int left = 0; left < image->width; left += width) {
            EACH_ELEMENT(x, y, c, &chunk)
                set(&chunk, x, y, c,
                    get(image, (left + x) % image->width, (top + y) % image->height, c) *
                        (layout & FLOATS ? 1 : 65535));
            (layout & TILED ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(
                tiff, (uint32_t)index++, chunk.data, chunk.row_stride * SIDE);
        }
    }
    TIFFClose(tiff);
}

static void expect_light(rn_context *context, const char *name, const rn_array *light, double tolerance) {
    rn_raw_info info;
    OK(rn_read_raw(context, in_folder("%s", name), &info, NULL));
    const rn_array read = read_picture(context, name);
    const double black = info.sensor.black[0][0],
                 gain = exp2(info.camera.colour.baseline_exposure) / (info.sensor.white - black);
    EACH_ELEMENT(x, y, c, light) NEAR((get(&read, x, y, c) - black) * gain, get(light, x, y, c), tolerance);
}

TEST_ONCE(dngs_in_tiles_or_strips_of_either_byte_order_have_their_light) {
    const int layouts[] = {0,
                           TILED,
                           BIG_ENDIAN_FILE,
                           TILED | BIG_ENDIAN_FILE,
                           FLOATS,
                           FLOATS | TILED | BIG_ENDIAN_FILE,
                           FLOATS | DEFLATED,
                           FLOATS | DEFLATED | TILED,
                           DEFLATED,
                           DEFLATED | TILED | BIG_ENDIAN_FILE};
    fresh_folder();
    for (int i = 0; i < 20; i++) {
        const rn_array light = host_array(RN_F32, 75, 70, i < 10 ? 1 : 3);
        fill_randomly(&light, 0, 1);
        write_dng("a.dng", &light, layouts[i % 10]);
        expect_light(context, "a.dng", &light, 2e-5);
    }
}

TEST_ONCE(floats_far_above_or_below_white_keep_their_precision) {
    const rn_array light = host_array(RN_F32, 75, 70, 3);
    const double peaks[] = {30, 1e-3};
    fresh_folder();
    for (int i = 0; i < 2; i++) {
        fill_randomly(&light, 0, peaks[i]);
        write_dng("a.dng", &light, FLOATS);
        expect_light(context, "a.dng", &light, 5e-5 * peaks[i]);
    }
}

TEST_ONCE(a_lossy_dng_that_is_cut_short_is_refused) {
    fresh_folder();
    copy_start(real_data("raw/lg_g4_linear_lossy.dng"), in_folder("cut.dng"), -2000);
    expect("rensha develop cut.dng -o o.jpg", 1, "cut.dng: truncated");
}
