/* Files from real cameras. They are not part of the project; without them these cases are skipped. */
#include <libraw.h>
#include <unistd.h>

#include "bursts.h"
#include "folder.h"

TEST_ONCE(real_tags_are_read) {
    rn_raw_info info;
    OK(rn_read_raw(context, real_data("raw/pixel7_gainmap_dark.dng"), &info, NULL));
    assert_string_equal(info.layout, "RGGB");
    assert_int_equal(info.camera.orientation, 8);
    NEAR(info.sensor.white, 16368, 0);
    NEAR(info.sensor.black[0][0], 1024, 4);
    assert_true(info.sensor.black[0][0] != floorf(info.sensor.black[0][0]) ||
                info.sensor.black[1][1] != floorf(info.sensor.black[1][1]));
    AT_LEAST(info.sensor.noise.a[1], 1e-6);

    OK(rn_read_raw(context, real_data("raw/blackmagic_pocket.dng"), &info, NULL)); /* big-endian */
    assert_string_equal(info.layout, "GBRG");
    NEAR(info.sensor.black[1][0], 256, 0);
    assert_int_equal(
        info.camera.colour.calibration[0].illuminant + info.camera.colour.calibration[1].illuminant, 17 + 21);
}

TEST_ONCE(real_files_that_are_cut_or_mixed_are_refused) {
    const char *const whole[] = {"raw/canon_powershot_g2.crw", "raw/blackmagic_pocket.dng",
                                 "raw/kodak_dc50.kdc", "bursts/hdrplus_window/0.dng"};
    fresh_folder();
    for (int i = 0; i < 4; i++) {
        copy_start(real_data(whole[i]), in_folder("cut"), -20000);
        REFUSED(rn_merge_files(context, (const char *[]){in_folder("cut")}, 1, in_folder("o.dng"), NULL, NULL,
                               NULL),
                RN_ERROR_INPUT, "cut: ");
    }
    const char *mixed[] = {real_data(whole[0]), real_data(whole[1])};
    REFUSED(rn_merge_files(context, mixed, 2, in_folder("o.dng"), NULL, NULL, NULL), RN_ERROR_INPUT,
            "pocket.dng: from another camera");
    assert_int_equal(files_in_folder(), 1);
}

/* The mean of each channel when LibRaw develops the file to linear sRGB. */
static void libraw_colour(const char *path, double mean[3]) {
    libraw_data_t *raw = libraw_init(0);
    raw->params.use_camera_wb = raw->params.no_auto_bright = raw->params.half_size = 1;
    if (!strstr(path, "cmyg")) raw->params.adjust_maximum_thr = 0; /* LibRaw develops that one for us too */
    assert_true(libraw_open_file(raw, path) == 0 && libraw_unpack(raw) == 0 &&
                libraw_dcraw_process(raw) == 0);
    const int pixels = raw->sizes.iwidth * raw->sizes.iheight;
    for (int i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++) mean[c] += raw->image[i][c] / (double)pixels;
    libraw_close(raw);
}

TEST_ONCE(a_merged_dng_develops_to_the_colours_of_its_source) {
    const char *const files[] = {"raw/canon_powershot_g2.crw",      "raw/blackmagic_pocket.dng",
                                 "raw/canon_powershot_g1_cmyg.crw", "raw/kodak_dc50.kdc",
                                 "raw/lg_g4_linear_lossy.dng",      "raw/lg_g4_linear_lossy_rotated.dng"};
    for (int i = 0; i < 6; i++) {
        rn_merge_options options = rn_merge_defaults();
        options.quality = i < 3 ? RN_QUALITY_FAST : RN_QUALITY_STANDARD;
        const char *path = real_data(files[i]);
        fresh_folder();
        OK(rn_merge_files(context, &path, 1, in_folder("o.dng"), &options, NULL, NULL));
        double source[3] = {0}, merged[3] = {0};
        libraw_colour(path, source);
        libraw_colour(in_folder("o.dng"), merged);
        for (int c = 0; c < 3; c++) NEAR(merged[c], source[c], 0.015 * fmax(source[1], source[2]));
    }
}

TEST(the_window_burst_is_aligned_and_used) {
    const char *paths[9];
    for (int i = 0; i < 9; i++) {
        char name[64];
        snprintf(name, sizeof name, "bursts/hdrplus_window/%d.dng", i);
        paths[i] = real_data(name);
    }
    rn_frame_summary used[9];
    rn_merge_summary summary = {.frames = used};
    fresh_folder();
    OK(rn_merge_files(context, paths, 9, in_folder("o.dng"), NULL, NULL, &summary));
    assert_int_equal(summary.noise_origin, RN_NOISE_MEASURED);
    for (int i = 0; i < 9; i++) AT_LEAST(used[i].share, 0.85);
}

static void link_burst(const char *name) {
    char folder[64];
    snprintf(folder, sizeof folder, "bursts/%s", name);
    char *path = realpath(real_data(folder), NULL);
    fresh_folder();
    assert_int_equal(symlink(path, in_folder("data")), 0);
    free(path);
}

/* The mean squared difference of green between neighbours across: in a box, noise; over text, sharpness. */
static double roughness(const rn_array *image, int left, int top, int side) {
    double sum = 0;
    for (int i = 0; i < side * side; i++)
        sum += pow(get(image, left + i % side + 1, top + i / side, 1) -
                       get(image, left + i % side, top + i / side, 1),
                   2);
    return sum / (side * side);
}

TEST_ONCE(real_sequences_are_cleaner_than_their_reference) {
    const struct {
        const char *folder, *frame, *options;
        int left, top, side;
    } cases[] = {
        {"astro_m27", "light_1283.png", "--cfa RGGB --black 0 --white 65535 --exposure 5", 40, 500, 40},
        {"stilllife_jpeg", "3.jpg", "", 690, 380, 30},
        {"mdsp_car", "30.png", "", 20, 78, 20}};
    for (int i = 0; i < 3; i++) {
        link_burst(cases[i].folder);
        char line[512];
        snprintf(line, sizeof line,
                 "o='%s --denoise 0 --quality fast --force'; rensha merge data $o -o all.png && rensha "
                 "develop data/%s $o -o one.png",
                 cases[i].options, cases[i].frame);
        expect(line, 0, cases[i].frame);
        const rn_array all = read_picture(context, "all.png"), one = read_picture(context, "one.png");
        AT_LEAST(roughness(&one, cases[i].left, cases[i].top, cases[i].side),
                 1.5 * roughness(&all, cases[i].left, cases[i].top, cases[i].side));
    }
}

TEST_ONCE(real_text_gains_detail) {
    link_burst("mdsp_text");
    expect("rensha merge data --scale 3 --reference 7 -o all.png && rensha develop "
           "data/07.png --scale 3 -o one.png",
           0, "(147x171)");
    const rn_array all = read_picture(context, "all.png"), one = read_picture(context, "one.png");
    AT_LEAST(roughness(&all, 10, 10, 100), 1.2 * roughness(&one, 10, 10, 100));
}

TEST_ONCE(a_real_bracket_keeps_the_window_and_the_room) {
    link_burst("bracket_house");
    expect("rensha merge data -o all.png --json | grep -c '\"used\"' && cp "
           "data/C.jpg c.jpg",
           0, "4");
    const rn_array all = read_picture(context, "all.png"), one = read_picture(context, "c.jpg");
    int clipped[2] = {0};
    EACH_PIXEL(x, y, &all) clipped[0] += get(&all, x, y, 1) > 64000, clipped[1] += get(&one, x, y, 1) > 64000;
    AT_LEAST(clipped[1], 10 * clipped[0] + 10000);
    AT_LEAST(mean_of(&all, 20, 200, 150, 1), 0.7 * mean_of(&one, 20, 200, 150, 1));
}
