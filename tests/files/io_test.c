#include <signal.h>
#include <sys/resource.h>

#include "bursts.h"
#include "folder.h"
#include "io/metadata.h"

enum { FRAMES = 10 };

static rn_burst_options simulate(rn_context *context, const char *paths[FRAMES]) {
    rn_burst_options options = rn_burst_defaults();
    options.frames = FRAMES, options.width = 203, options.height = 161;
    options.simulate.sensor.black[0][1] = 1000.5f;
    fresh_folder();
    OK(rn_simulate_files(context, NULL, in_folder("burst"), &options));
    for (int i = 0; i < FRAMES; i++) paths[i] = in_folder("burst/frame_%02d.dng", i);
    return options;
}

TEST(files_merge_as_frames_in_memory_do) {
    const char *paths[FRAMES];
    const rn_burst_options simulated = simulate(context, paths);
    burst b = plan_burst(FRAMES, simulated.width, simulated.height, 0);
    b.camera = simulated.simulate;
    const rn_array scene = drawn_scene(context, b.width, b.height),
                   expected = host_array(RN_U16, 406, 322, 3);
    take_frames(context, &b, &scene);
    b.options.scale = 2;
    OK(rn_merge(context, b.frames, FRAMES, &b.options, &expected, NULL));

    /* Tighter and tighter, until frames are read again and the file is written in bands. */
    const rn_write_options force = {.force = true};
    for (b.options.memory = 16000000; b.summary.frames_read <= FRAMES;
         b.options.memory -= b.options.memory / 4)
        OK(rn_merge_files(context, paths, FRAMES, in_folder("out.DNG"), &b.options, &force, &b.summary));
    const rn_array written = read_linear_dng(in_folder("out.DNG"));
    BETWEEN(greatest_difference(&written, &expected), 0, 1);
    assert_int_equal(b.summary.noise_origin, RN_NOISE_PROFILE);
    assert_int_equal(files_in_folder(), 2);
}

TEST_ONCE(a_dng_keeps_the_camera_and_its_colour) {
    const rn_sensor sensor = rn_simulate_defaults().sensor;
    rn_camera camera = rn_simulated_camera(&sensor);
    snprintf(camera.make, sizeof camera.make, "Caméra & <Fils> %%s");
    camera.orientation = 6;
    camera.colour.baseline_exposure = -0.5;
    camera.colour.calibration[1].illuminant = 17;
    for (int i = 0; i < 9; i++) {
        camera.colour.calibration[1].colour[i / 3][i % 3] = (i % 4 == 0) + random_real(-0.3, 0.3);
        camera.colour.calibration[1].forward[i / 3][i % 3] = random_real(-0.1, 0.9);
        camera.colour.calibration[0].individual[i / 3][i % 3] = i % 4 ? 0 : random_real(0.9, 1.1);
    }
    const rn_array image = host_array(RN_U16, 45, 31, 3);
    fill_randomly(&image, 0, 65535);
    fresh_folder();
    OK(rn_write_image(context, in_folder("a.dng"), &image, &camera,
                      &(rn_write_options){.render.exposure = 2}));
    const rn_array pixels = read_linear_dng(in_folder("a.dng"));
    NEAR(greatest_difference(&pixels, &image), 0, 0);

    rn_raw_info info;
    OK(rn_read_raw(context, in_folder("a.dng"), &info, NULL));
    assert_string_equal(info.camera.make, camera.make);
    assert_string_equal(info.camera.unique_model, camera.unique_model);
    assert_int_equal(info.camera.orientation, 6);
    NEAR(info.camera.colour.baseline_exposure, 1.5, 1e-6);
    for (int i = 0; i < 18; i++) {
        const rn_calibration *read = &info.camera.colour.calibration[i / 9],
                             *given = &camera.colour.calibration[i / 9];
        const int row = i / 3 % 3, column = i % 3;
        assert_int_equal(read->illuminant, given->illuminant);
        NEAR(read->colour[row][column], given->colour[row][column], 1e-6);
        NEAR(read->forward[row][column], given->forward[row][column], 1e-6);
        NEAR(read->individual[row][column], given->individual[row][column], 1e-6);
        NEAR(info.camera.colour.neutral[column], sensor.neutral[column], 1e-6);
    }
}

static bool file_contains(const char *path, const char *word) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return memmem(bytes, size, word, strlen(word)) != NULL;
}

TEST(rendered_files_are_upright_and_carry_a_profile) {
    /* Where the stored image's top left and top right corners go: 1 is right, 2 is bottom. */
    const int corners[8][2] = {{0, 1}, {1, 0}, {3, 2}, {2, 3}, {0, 2}, {1, 3}, {3, 1}, {2, 0}};
    const char *const formats[][2] = {{"png", "iCCP"}, {"tiff", "acsp"}, {"jpg", "ICC_PROFILE"}};
    const rn_sensor sensor = rn_sensor_bayer("RGGB", 0, 1);
    const rn_array image = host_array(RN_U16, 48, 32, 3);
    EACH_PIXEL(x, y, &image)
        if (y < 16) set(&image, x, y, x < 24 ? 0 : 2, 65535);
    const rn_array awkward = to_awkward(&image);
    fresh_folder();
    for (int i = 0; i < 24; i++) {
        rn_camera camera = rn_simulated_camera(&sensor);
        camera.orientation = 1 + i / 3;
        const char *path = in_folder("%d.%s", i, formats[i % 3][0]);
        OK(rn_write_image(context, path, &awkward, &camera, NULL));
        assert_true(file_contains(path, formats[i % 3][1]));
        rn_array read;
        OK(rn_read_photo(context, path, &read));
        const rn_array photo = to_host(&read);
        rn_array_destroy(context, &read);
        assert_int_equal(photo.width, camera.orientation < 5 ? 48 : 32);
        for (int k = 0; k < 6; k++) {
            const int corner = corners[i / 3][k / 3], x = corner & 1 ? photo.width - 1 : 0,
                      y = corner & 2 ? photo.height - 1 : 0;
            NEAR(get(&photo, x, y, k % 3), k == 0 || k == 5 ? 255 : 0, 2);
        }
        copy_start(path, in_folder("short"), -200);
        if (i % 3 != 1) REFUSED(rn_read_photo(context, in_folder("short"), &read), RN_ERROR_INPUT, "short: ");
    }
}

TEST_ONCE(a_failed_write_leaves_the_old_file_alone) {
    const char *paths[FRAMES], *const names[] = {"out.dng", "out.tif", "out.png", "out.jpg"};
    simulate(context, paths);
    const rn_write_options force = {.force = true};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    fflush(NULL);
    for (int i = 0; i < 4; i++) {
        copy_start(in_folder("burst/motion.csv"), in_folder("%s", names[i]), 0);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, before.rlim_max});
        const rn_status status =
            rn_merge_files(context, paths, FRAMES, in_folder("%s", names[i]), NULL, &force, NULL);
        setrlimit(RLIMIT_FSIZE, &before);
        REFUSED(status, RN_ERROR_OUTPUT, "cannot write: File too large");
        assert_true(file_contains(in_folder("%s", names[i]), "frame,h00"));
        assert_int_equal(files_in_folder(), 2 + i);
    }
}

TEST_ONCE(damaged_tags_give_nothing_unsound) {
    const char *paths[FRAMES];
    simulate(context, paths);
    static uint8_t original[1 << 17], bytes[sizeof original];
    FILE *file = fopen(paths[0], "rb");
    const int size = (int)fread(original, 1, sizeof original, file);
    fclose(file);
    for (int round = 0; round < 2000; round++) {
        memcpy(bytes, original, (size_t)size);
        for (int i = 0; i < round % 40; i++) bytes[size - random_int(1, 700)] = (uint8_t)random_int(0, 255);
        rn_raw_info info = {0};
        file = fmemopen(bytes, (size_t)(size - (round % 7 == 6 ? random_int(0, 700) : 0)), "rb");
        rn_tags tags = {0}, carried = {0};
        rn_read_tags(file, SIZE_MAX, &tags);
        fclose(file);
        rn_read_exif(&tags, &info);
        rn_read_dng_tags(&tags, &info);
        rn_carry_exif(&tags, &carried);
        rn_tags_destroy(&tags);
        rn_tags_destroy(&carried);
        if (round == 0) NEAR(info.sensor.noise.a[1], 2e-3, 1e-9);
        assert_non_null(memchr(info.camera.make, 0, sizeof info.camera.make));
        for (int i = 0; i < 9; i++)
            assert_true(isfinite(info.camera.colour.calibration[0].colour[i / 3][i % 3]));
    }
}

TEST_ONCE(wrong_calls_are_refused_and_leave_nothing) {
    const rn_sensor sensor = rn_simulate_defaults().sensor;
    const rn_camera camera = rn_simulated_camera(&sensor), blank = {.orientation = 1};
    const rn_array image = host_array(RN_U16, 30, 30, 3), empty = rn_array_region(&image, 0, 0, 0, 30);
    rn_array pixels;
    fresh_folder();
    REFUSED(rn_write_image(context, in_folder("a.dng"), &empty, &camera, NULL), RN_ERROR_ARGUMENT,
            "no pixels");
    REFUSED(rn_write_image(context, in_folder("a.dng"), &image, &blank, NULL), RN_ERROR_INPUT, "not usable");
    REFUSED(rn_read_raw(context, NULL, NULL, NULL), RN_ERROR_ARGUMENT, "NULL");
    REFUSED(rn_read_photo(context, NULL, &pixels), RN_ERROR_ARGUMENT, "NULL");
    REFUSED(rn_merge_files(context, (const char *[]){NULL}, 1, in_folder("a.dng"), NULL, NULL, NULL),
            RN_ERROR_ARGUMENT, "NULL");
    assert_int_equal(files_in_folder(), 0);

    const char *paths[FRAMES];
    simulate(context, paths);
    const rn_merge_options too_large = {.scale = 4};
    REFUSED(rn_merge_files(context, paths, FRAMES, in_folder("a.dng"), &too_large, NULL, NULL),
            RN_ERROR_ARGUMENT, "scale is 4");
    assert_int_equal(files_in_folder(), 1);
}
