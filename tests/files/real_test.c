/* Files from real cameras. They are not part of the project; without them these cases are skipped. */
#include <libraw.h>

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

TEST_ONCE(real_files_that_cannot_be_merged_are_refused) {
    const char *const files[][2] = {{"raw/canon_powershot_g1_cmyg.crw", "four colours"},
                                    {"raw/lg_g4_linear_lossy.dng", "full colour"}};
    const char *const whole[] = {"raw/canon_powershot_g2.crw", "raw/blackmagic_pocket.dng",
                                 "raw/kodak_dc50.kdc", "bursts/hdrplus_window/0.dng"};
    fresh_folder();
    for (int i = 0; i < 2; i++)
        REFUSED(rn_merge_files(context, (const char *[]){real_data(files[i][0])}, 1, in_folder("o.dng"), NULL,
                               NULL, NULL),
                RN_ERROR_UNSUPPORTED, files[i][1]);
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
    raw->params.adjust_maximum_thr = 0;
    assert_true(libraw_open_file(raw, path) == 0 && libraw_unpack(raw) == 0 &&
                libraw_dcraw_process(raw) == 0);
    const int pixels = raw->sizes.iwidth * raw->sizes.iheight;
    for (int i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++) mean[c] += raw->image[i][c] / (double)pixels;
    libraw_close(raw);
}

TEST_ONCE(a_merged_dng_develops_to_the_colours_of_its_source) {
    const char *const files[] = {"raw/canon_powershot_g2.crw", "raw/blackmagic_pocket.dng"};
    for (int i = 0; i < 2; i++) {
        const char *path = real_data(files[i]);
        fresh_folder();
        OK(rn_merge_files(context, &path, 1, in_folder("o.dng"), NULL, NULL, NULL));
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
