/* Every kind of file, through the command. */
#include <tiffio.h>

#include "bursts.h"
#include "folder.h"

static double psnr_of(rn_context *context, const char *one, const char *other) {
    const rn_array a = read_picture(context, one), b = read_picture(context, other);
    assert_true(a.width == b.width && a.height == b.height);
    double sum = 0;
    EACH_ELEMENT(x, y, c, &a) sum += pow(sqrt(get(&a, x, y, c) / 65535) - sqrt(get(&b, x, y, c) / 65535), 2);
    return -10 * log10(sum / (a.width * a.height * a.channels) + 1e-12);
}

/* Writes a photo of this scene. */
static void write_photo(rn_context *context, const rn_array *scene, const char *name) {
    const rn_sensor sensor = rn_sensor_mosaic("RGB", 0, 1);
    const rn_camera camera = rn_simulated_camera(&sensor);
    const rn_array codes = host_array(RN_U16, scene->width, scene->height, 3);
    EACH_ELEMENT(x, y, c, &codes) set(&codes, x, y, c, 65535 * get(scene, x, y, c));
    OK(rn_write_image(context, in_folder("%s", name), &codes, &camera,
                      &(rn_write_options){.render.curve = RN_CURVE_NONE}));
}

static void start_with_photo(rn_context *context, int width, int height) {
    const rn_array scene = textured_scene(width, height);
    fresh_folder();
    write_photo(context, &scene, "photo.png");
}

static void expect_line(const char *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
static void expect_line(const char *words, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    expect(line, 0, words);
}

TEST_ONCE(every_kind_of_dng_comes_out_upright_cropped_and_evenly_lit) {
    const char *const kinds[][2] = {{"GRBG", "GRBG"},
                                    {"xtrans", "X-Trans"},
                                    {"quad", "quad-Bayer"},
                                    {"mono", "monochrome"},
                                    {"rgb", "full colour"}};
    const char *const qualities[] = {"fast", "standard", "best"};
    start_with_photo(context, 83, 61);
    for (int i = 0; i < 15; i++) {
        expect_line(
            kinds[i % 5][1],
            "rm -rf b; rensha simulate photo.png -o b --frames 3 --noise 1e-4,1e-6 --pattern %s %s "
            "--orientation %d --margin %d "
            "--vignette 0.5 && mv b/frame_01.dng b/no-extension && rensha info b/no-extension && "
            "q='--quality %s --force' && "
            "rensha merge b --reference 0 $q -o all.tif && rensha develop b/frame_00.dng $q -o one.dng && "
            "rensha develop one.dng --quality fast --denoise 0 --force -o again.tif",
            kinds[i % 5][0], i % 2 ? "--float" : "", 1 + i % 8, i % 4, qualities[i / 5]);
        AT_LEAST(psnr_of(context, "all.tif", "b/truth.tif"), 34.5);
        AT_LEAST(psnr_of(context, "again.tif", "b/truth.tif"), 32); /* so the shading was not applied twice */
    }
}

TEST_ONCE(a_burst_of_pictures_keeps_its_tones_and_colours) {
    const char *const formats[][2] = {
        {"png", "srgb"}, {"jpg", "display-p3"}, {"tif", "prophoto"}, {"tif", "linear"}};
    start_with_photo(context, 49, 57);
    expect("rensha simulate photo.png -o b --frames 6 --pattern rgb --shift 1 --noise 2e-3,1e-5", 0, "");
    for (int i = 0; i < 4; i++) {
        expect_line("100%",
                    "rm -rf p; mkdir p; for n in 0 1 2 3 4 5; do rensha develop b/frame_0$n.dng --quality "
                    "fast --denoise 0 --curve none "
                    "--colour-space %s -o p/$n.%s >/dev/null; done; rensha merge p --reference 0 --force -o "
                    "all.png && "
                    "rensha develop p/0.* --quality fast --denoise 0 --force -o one.png",
                    formats[i][1], formats[i][0]);
        AT_LEAST(psnr_of(context, "one.png", "photo.png"), 30);
        AT_LEAST(psnr_of(context, "all.png", "photo.png"), psnr_of(context, "one.png", "photo.png") + 3);
    }
}

/* `layout` has a bit each for tiles and for planes. */
static void write_tiff(const char *name, const rn_array *image, int layout, int orientation) {
    TIFF *tiff = TIFFOpen(in_folder("%s", name), layout == 3 ? "wb" : "w");
    const int planes = layout & 2 ? image->channels : 1, samples = image->channels / planes, side = 16;
    const int width = layout & 1 ? side : image->width;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, image->type == RN_U8 ? 8 : 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image->channels);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, image->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, layout & 2 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation);
    TIFFSetField(tiff, layout & 1 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, side);
    if (layout & 1) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
    const rn_array chunk = host_array(image->type, width, side, samples);
    for (uint32_t plane = 0, index = 0; (int)plane < planes; plane++) {
        for (int top = 0; top < image->height; top += side) {
            for (int left = 0; left < image->width; left += width) {
                EACH_ELEMENT(x, y, c, &chunk)
                    set(&chunk, x, y, c,
                        get(image, (left + x) % image->width, (top + y) % image->height, c + (int)plane));
                (layout & 1 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, index++, chunk.data,
                                                                            chunk.row_stride * side);
            }
        }
    }
    TIFFClose(tiff);
}

TEST_ONCE(tiffs_of_any_layout_are_made_linear_and_upright) {
    fresh_folder();
    for (int i = 0; i < 16; i++) {
        const rn_array stored = host_array(i & 4 ? RN_U16 : RN_U8, 37, 21, i & 8 ? 3 : 1);
        const double white = i & 4 ? 65535 : 255;
        const int turn = 1 + i * 3 % 8;
        fill_randomly(&stored, 0, white);
        write_tiff("a.dng", &stored, i % 4, turn);
        const rn_array read = read_picture(context, "a.dng");
        assert_int_equal(read.channels, stored.channels);
        EACH_ELEMENT(x, y, c, &stored) {
            const int u = (turn & 3) >= 2 || turn == 8 ? 36 - x : x,
                      v = turn == 3 || turn == 4 || turn == 6 || turn == 7 ? 20 - y : y;
            const int across =
                turn == 6 ? x : u; /* EXIF 6 turns right: the stored top left goes to the top right */
            const double code = get(&stored, x, y, c) / white;
            NEAR(turn < 5 ? get(&read, u, v, c) : get(&read, v, across, c),
                 65535 * (code < 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4)), 4);
        }
    }
}

TEST_ONCE(a_mosaic_in_a_grey_picture_merges_as_its_dng_does) {
    start_with_photo(context, 96, 80);
    expect("rensha simulate photo.png -o b --frames 3 --pattern GBRG --no-profile && mkdir g", 0, "");
    for (int i = 0; i < 3; i++) {
        char name[32];
        snprintf(name, sizeof name, "b/frame_0%d.dng", i);
        const rn_array mosaic = read_picture(context, name);
        snprintf(name, sizeof name, "g/%d.tif", i);
        write_tiff(name, &mosaic, 0, 1);
    }
    expect("o='--reference 0 --quality fast'; rensha merge b $o -o raw.dng && rensha merge g $o --cfa gbrg "
           "--black 1024 --white 16383 -o grey.dng",
           0, "");
    const rn_array raw = read_picture(context, "raw.dng"), grey = read_picture(context, "grey.dng");
    for (int c = 0; c < 3; c++) NEAR(mean_of(&grey, 20, 20, 30, c) / mean_of(&raw, 20, 20, 30, c), 1, 0.01);
    expect("rensha merge g --black 1024 -o o.dng", 2, "only with --cfa");
    expect("rensha develop photo.png --cfa RGGB -o o.dng", 1, "photo.png: it has three channels");
}

TEST_ONCE(a_folder_is_read_as_people_leave_it) {
    start_with_photo(context, 128, 96);
    const rn_array other = textured_scene(128, 96);
    write_photo(context, &other, "other.png");
    expect(
        "s='rensha simulate --noise 2e-4,1e-6 --frames 5'; $s photo.png -o b && $s other.png -o c && $s "
        "photo.png -o d --blur 9 && "
        "mkdir 'Été 2' && cd 'Été 2' && cp ../b/frame_00.dng img_9.dng && cp ../b/frame_01.dng IMG_10.DNG && "
        "cp ../b/frame_02.dng 'img_11 é.Dng' && cp img_9.dng 'img_9 copy.dng' && cp ../c/frame_00.dng "
        "img_12.dng && "
        "cp ../d/frame_04.dng img_13.dng && cp ../photo.png IMG_9.JPG && cp ../b/frame_03.dng ._img_9.dng && "
        "echo '<x/>' > img_9.dng.xmp && "
        "mkdir more && cp ../b/frame_03.dng more && cd .. && rensha merge b/frame_0[0-2].dng --reference 0 "
        "-o plain.dng",
        0, "");
    expect("for n in 1 2; do rensha merge 'Été 2/' --reference 0 --force -o 'Été 2/out.dng' >summary || "
           "exit; done; cmp plain.dng */out.dng && "
           "sed -n 's|^.*% *Été 2/*||p' summary",
           0,
           "img_9.dng\nimg_9 copy.dng (left out: the same as an earlier file)\nIMG_10.DNG\nimg_11 é.Dng\n"
           "img_12.dng (left out: another scene, or too far from the reference)\nimg_13.dng (left out: "
           "blurred)\n");
    expect("rensha simulate -o e --size 64x64 --frames 1 && mv e/*.dng 'Été 2' && rm -r e && rensha merge "
           "'Été 2' -o o.jpg | grep Skipped",
           0, "frame_00.dng: of another size");
    expect("head -c 100 b/frame_00.dng > b/cut.dng; rensha merge b -o o.dng", 1, "b/cut.dng: ");
    expect("mkdir e; rensha merge e -o o.dng", 1, "e: no RAW");
}

TEST_ONCE(darks_and_flats_take_out_what_the_sensor_adds) {
    const rn_array scene = textured_scene(160, 120), gain = host_array(RN_F32, 160, 120, 1),
                   glow = host_array(RN_F32, 160, 120, 1);
    fill_randomly(&gain, 0.85, 1);
    fill_randomly(&glow, 0, 0.05);
    fresh_folder();
    write_photo(context, &scene, "photo.png");
    expect("mkdir lights darks flats", 0, "");
    const rn_array frame = host_array(RN_U16, 160, 120, 1);
    for (int i = 0; i < 15; i++) {
        EACH_PIXEL(x, y, &frame) {
            const double light = i < 3 ? get(&scene, x, y, x % 2 + y % 2) : i < 9 ? 0 : 0.5;
            const double lit = light * get(&gain, x, y, 0) * (1 - 3e-5 * (pow(x - 80, 2) + pow(y - 60, 2)));
            set(&frame, x, y, 0,
                500 + 60000 * (lit + (i < 9 ? get(&glow, x, y, 0) : 0) + random_real(-0.002, 0.002)));
        }
        char name[32];
        snprintf(name, sizeof name, "%s/%d.tif", i < 3 ? "lights" : i < 9 ? "darks" : "flats", i);
        write_tiff(name, &frame, 0, 1);
    }
    expect("m='rensha merge lights --cfa RGGB --black 500 --white 60500 --curve none'; $m -o bare.png && "
           "$m --dark darks --flat flats/*.tif --exposure 0.1 -o clean.png",
           0, "tripod");
    BETWEEN(psnr_of(context, "bare.png", "photo.png"), 0, 32);
    AT_LEAST(psnr_of(context, "clean.png", "photo.png"), 41);
    expect("rensha merge lights --cfa RGGB --flat darks --black 5000 -o o.png", 1, "darks/3.tif: too dark");
    expect("rensha merge lights --cfa RGGB --dark darks -o darks/3.tif --force", 2, "is an input");
    expect("rensha merge --dark darks lights -o o.png", 2, "name the frames first");
}

TEST_ONCE(a_flat_does_not_hide_where_the_sensor_clips) {
    const rn_array frame = host_array(RN_U16, 160, 120, 1);
    const char *const names[] = {"flat.tif", "long.tif", "short.tif"};
    fresh_folder();
    for (int i = 0; i < 3; i++) {
        EACH_PIXEL(x, y, &frame) {
            const double light =
                (i ? (0.1 + x / 100.0) / (i * i) : 0.4) * (1 - 3e-5 * (pow(x - 80, 2) + pow(y - 60, 2)));
            set(&frame, x, y, 0, 60000 * fmin(light + random_real(-0.002, 0.002), 0.705));
        }
        write_tiff(names[i], &frame, 0, 1);
    }
    expect("rensha merge long.tif short.tif --reference 0 --cfa RGGB --white 60000 --flat flat.tif -o o.dng "
           "--json",
           0, "\"saturation\": 0.70");
}

TEST_ONCE(a_crop_is_that_part_of_the_whole) {
    start_with_photo(context, 420, 330);
    for (int turn = 1; turn <= 8; turn++) {
        const int scale = 1 + turn % 2;
        expect_line(scale == 1 ? "(61x50)" : "(122x100)",
                    "rm -rf b; rensha simulate photo.png -o b --frames 2 --orientation %d --margin 3 "
                    "--vignette 0.5 --pattern %s && "
                    "m='rensha merge b --reference 0 --quality fast --scale %d --force'; $m -o all.tif && $m "
                    "--crop 201,13,262,63 -o part.tif",
                    turn, turn % 3 ? "RGGB" : "xtrans", scale);
        const rn_array all = read_picture(context, "all.tif"), part = read_picture(context, "part.tif");
        const rn_array same = rn_array_region(&all, 201 * scale, 13 * scale, part.width, part.height);
        double sum = 0;
        EACH_ELEMENT(x, y, c, &part) sum += fabs(get(&part, x, y, c) - get(&same, x, y, c));
        BETWEEN(sum / (3.0 * part.width * part.height), 0, 200);
    }
    expect("rensha merge b --crop 0,0,400,300 -o o.dng", 2, "which is 324x414");
    expect("rensha merge b --crop 5,5,4,9 -o o.dng", 2, "--crop takes");
}
