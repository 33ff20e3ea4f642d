/* What other programs make of the results. A case is skipped where its program is not installed. */
#include <jansson.h>
#include <lcms2.h>

#include "bursts.h"
#include "folder.h"

enum { PATCH = 96, COLUMNS = 4, ROWS = 3 };

static void simulate_chart(rn_context *context, const char *options) {
    const rn_sensor sensor = rn_sensor_mosaic("RGB", 0, 1);
    const rn_camera camera = rn_simulated_camera(&sensor);
    const rn_array colours = host_array(RN_U16, COLUMNS, ROWS, 3),
                   chart = host_array(RN_U16, COLUMNS * PATCH, ROWS * PATCH, 3);
    fill_randomly(&colours, 2000, 30000);
    EACH_ELEMENT(x, y, c, &chart)
        set(&chart, x, y, c, x < PATCH && y < PATCH ? 0 : get(&colours, x / PATCH, y / PATCH, c));
    fresh_folder();
    OK(rn_write_image(context, in_folder("chart.png"), &chart, &camera,
                      &(rn_write_options){.render.curve = RN_CURVE_NONE}));
    char line[256];
    snprintf(line, sizeof line,
             "rensha simulate chart.png -o b --frames 4 --noise 1e-4,1e-7 %s && rensha merge b --reference 0 "
             "-o out.dng",
             options);
    expect(line, 0, "");
}

static cmsCIELab patch_colour(const rn_array *srgb, int patch) {
    static const double to_d50[3][3] = {
        {0.4361, 0.3851, 0.1431}, {0.2225, 0.7169, 0.0606}, {0.0139, 0.0971, 0.7141}};
    const bool turned = srgb->width < srgb->height;
    const int across = turned ? ROWS : COLUMNS, x = patch % across * PATCH + 20,
              y = patch / across * PATCH + 20;
    double xyz[3] = {0};
    for (int i = 0; i < 9; i++) xyz[i / 3] += to_d50[i / 3][i % 3] * mean_of(srgb, x, y, 16, i % 3) / 65535;
    cmsCIELab lab;
    cmsXYZ2Lab(cmsD50_XYZ(), &lab, &(cmsCIEXYZ){xyz[0], xyz[1], xyz[2]});
    return lab;
}

/* `command` renders $from to $to, a TIFF in sRGB. */
static void compare_in(rn_context *context, const char *program, const char *options, const char *command) {
    char line[1024];
    simulate_chart(context, options);
    need_program(program);
    snprintf(line, sizeof line,
             "export HOME=$PWD; render() { from=$1 to=$2; %s; }; render b/frame_00.dng source.tif && render "
             "out.dng merged.tif",
             command);
    expect(line, 0, "");
    const rn_array source = read_picture(context, "source.tif"), merged = read_picture(context, "merged.tif");
    assert_true(source.width < source.height && merged.width < merged.height);
    for (int patch = 0; patch < COLUMNS * ROWS; patch++) {
        const cmsCIELab one = patch_colour(&source, patch), other = patch_colour(&merged, patch);
        BETWEEN(cmsCIE2000DeltaE(&one, &other, 1, 1, 1), 0, 1);
    }
}

/* Of the three, only darktable applies a source's GainMap by itself. */
TEST_ONCE(darktable_renders_the_result_as_it_does_the_source) {
    compare_in(context, "darktable-cli", "--orientation 6 --vignette 0.4 --margin 2",
               "darktable-cli $from $to --core --library :memory: --disable-opencl --conf "
               "plugins/darkroom/workflow=none --conf "
               "plugins/imageio/format/tiff/bpp=16");
}

TEST_ONCE(rawtherapee_renders_the_result_as_it_does_the_source) {
    compare_in(context, "rawtherapee-cli", "--orientation 8", "rawtherapee-cli -q -o $to -t -b16 -c $from");
}

TEST_ONCE(libraw_renders_the_result_as_it_does_the_source) {
    compare_in(context, "dcraw_emu", "--orientation 6",
               "dcraw_emu -w -W -c 0 -6 -g 2.4 12.92 -T -Z $to $from");
}

TEST_ONCE(every_format_keeps_the_exif_and_is_valid) {
    simulate_chart(context, "--time 1720129543.25 --orientation 6");
    need_program("exiftool");
    expect("exiftool -q -overwrite_original -LensModel='Objectif 35 mm' -FocalLength=35 -Artist='Zoë' "
           "-GPSProcessingMethod=GPS -GPSLatitude=48.8584 "
           "-GPSLatitudeRef=N -GPSLongitude=2.2945 -GPSLongitudeRef=W b/*.dng && "
           "show() { exiftool -n -T -Make -Model -LensModel -FocalLength -FNumber -ExposureTime -ISO "
           "-SubSecDateTimeOriginal -Artist "
           "-Composite:GPSPosition $1; } && show b/frame_00.dng > source && for e in dng tif jpg png; do "
           "rensha merge b --reference 0 --force -o out.$e >/dev/null && show out.$e | cmp - source && "
           "exiftool -T -validate -Orientation# out.$e || exit 1; done; rensha develop out.jpg -o again.jpg "
           ">/dev/null && show again.jpg",
           0,
           "OK\t6\nOK\t1\nOK\t1\nOK\t1\nRensha\tSimulated\tObjectif 35 "
           "mm\t35\t2.8\t0.0078125\t400\t2024:07:04 21:45:43.25\tZoë\t48.8584 -2.2945\n");
    expect("exiftool -b -PreviewImage out.dng > preview.jpg && rensha develop out.dng -o shown.png --crop "
           "0,288,96,384",
           0, "");
    const rn_array preview = read_picture(context, "preview.jpg"), shown = read_picture(context, "shown.png");
    for (int c = 0; c < 3; c++)
        NEAR(mean_of(&preview, 320, 220, 16, c) / mean_of(&shown, 20, 20, 16, c), 1, 0.03);
}

TEST_ONCE(a_real_dng_keeps_its_warp_and_profile_but_not_its_gain_maps) {
    char *path = realpath(real_data("raw/pixel7_gainmap_dark.dng"), NULL), line[1024];
    snprintf(line, sizeof line,
             "rensha develop '%s' --scale 2 -o o.dng && exiftool -T -OpcodeList2 -OpcodeList3 -ProfileName "
             "-DefaultCropSize -LensModel o.dng",
             path);
    free(path);
    fresh_folder();
    need_program("exiftool");
    expect(line, 0, "-\tWarpRectilinear\tGoogle Embedded Camera Profile\t988 732\tPixel 7 back camera");
}

TEST_ONCE(the_noise_profile_tells_what_is_left_and_black_is_neutral) {
    simulate_chart(context, "--noise 2e-3,2e-5");
    expect("rensha merge b --reference 0 --denoise 0.4 -o grainy.dng", 0, "");
    rn_raw_info info;
    OK(rn_probe_raw(context, in_folder("grainy.dng"), &info));
    const rn_array grainy = read_linear_dng(in_folder("grainy.dng")),
                   smooth = read_linear_dng(in_folder("out.dng"));
    const double mean = mean_of(&grainy, 120, 120, 40, 1) / 65535;
    double variance = 0;
    for (int i = 0; i < 1600; i++)
        variance += pow(get(&grainy, 120 + i % 40, 120 + i / 40, 1) / 65535 - mean, 2) / 1600;
    NEAR(variance / (info.sensor.noise.a[1] * mean + info.sensor.noise.b[1]), 1, 0.3);
    for (int c = 0; c < 3; c++)
        NEAR(mean_of(&smooth, 8, 8, 40, c) / info.sensor.neutral[c], mean_of(&smooth, 8, 8, 40, 1), 3);
}

TEST_ONCE(a_bracket_is_recorded_and_a_very_wide_one_is_of_floats) {
    simulate_chart(context, "--bracket 0,-2,1");
    rn_raw_info info;
    OK(rn_probe_raw(context, in_folder("out.dng"), &info));
    NEAR(info.camera.colour.baseline_exposure, 2, 0.01);
    const rn_array narrow = read_linear_dng(in_folder("out.dng"));
    expect("rensha simulate chart.png -o w --frames 3 --noise 1e-5,1e-9 --bracket 0,-4,-8 && rensha merge w "
           "--reference 0 -o wide.dng",
           0, "8.0 above");
    OK(rn_read_raw(context, in_folder("wide.dng"), &info, NULL));
    const rn_array wide = read_picture(context, "wide.dng");
    const double black = info.sensor.black[0][0];
    AT_LEAST(black, 1); /* floats are read with room below zero */
    for (int c = 0; c < 3; c++)
        NEAR((mean_of(&wide, 120, 120, 30, c) - black) / (65535 - black) *
                 exp2(info.camera.colour.baseline_exposure),
             mean_of(&narrow, 120, 120, 30, c) / 65535 * 4, 0.005);
}

TEST_ONCE(the_report_and_the_json_keep_names_as_text) {
    simulate_chart(context, "");
    expect("mv b/frame_01.dng 'b/frame_01<i>&\"é.dng' && mv b/frame_02.dng \"$(printf "
           "'b/frame_02\\351\\n.dng')\" && cp b/frame_03.dng b/z.dng && "
           "rensha merge b -o '<o>.jpg' --reference 0 --report r.html --json > s.json && ! grep -aqE "
           "'<i>|<o>|https?:' r.html && "
           "grep -ac 'frame_01&#60;i&#62;&#38;&#34;é.dng\\|<svg\\|data:image/jpeg' r.html",
           0, "12\n");
    json_t *summary = json_load_file(in_folder("s.json"), 0, NULL);
    const char *output, *second, *third, *use;
    int width;
    double share;
    assert_int_equal(json_unpack(summary, "{s:s, s:i, s:[{}, {s:s, s:f}, {s:s}, {}, {s:s}]}", "output",
                                 &output, "width", &width, "frames", "file", &second, "share", &share, "file",
                                 &third, "use", &use),
                     0);
    assert_string_equal(output, "<o>.jpg");
    assert_string_equal(second, "b/frame_01<i>&\"é.dng");
    assert_string_equal(third, "b/frame_02\xef\xbf\xbd\n.dng");
    assert_string_equal(use, "repeated");
    assert_int_equal(width, COLUMNS * PATCH);
    BETWEEN(share, 0.9, 1);
    json_decref(summary);
    expect("rensha merge b -o n.jpg --report r.html", 1, "r.html: exists already");
    expect("rensha merge b -o n.jpg --report b/z.dng --force", 2, "is an input");
    expect("rensha merge b -o n.jpg --colour-space linear", 2, "16 bits");
    expect("ls n.jpg", 2, "");
}
