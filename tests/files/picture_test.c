/* Ordinary pictures, and the commands for them. test_pictures.py checks both against other programs. */
#include "folder.h"
#include "rensha/picture.h"

static rn_array load(rn_context *context, const char *name) {
    rn_picture picture;
    OK(rn_read_picture(context, in_folder("%s", name), &picture));
    const rn_array pixels = to_host(&picture.pixels);
    rn_picture_destroy(&picture);
    return pixels;
}

static void store(rn_context *context, const char *name, rn_array pixels) {
    rn_save_options options = rn_save_defaults();
    options.force = true;
    OK(rn_write_picture(context, in_folder("%s", name), &(rn_picture){.pixels = pixels}, &options));
}

static rn_array random_picture(rn_type type, int width, int height, int channels) {
    const rn_array pixels = host_array(type, width, height, channels);
    fill_randomly(&pixels, type == RN_F32 ? 0.1 : 1, type == RN_U8 ? 255 : type == RN_U16 ? 65535 : 1);
    return pixels;
}

static void check_same(rn_array found, rn_array expected) {
    assert_true(found.type == expected.type && found.channels == expected.channels);
    assert_true(found.width == expected.width && found.height == expected.height);
    NEAR(greatest_difference(&found, &expected), 0, found.type == RN_F32 ? 1e-6 : 0);
}

static const rn_type depths[] = {RN_U8, RN_U16, RN_F32};

TEST(pictures_come_back_as_they_were_written) {
    fresh_folder();
    for (int i = 0; i < 24; i++) {
        const rn_array pixels =
            random_picture(depths[i % 3], random_int(1, 70), random_int(1, 70), 1 + i % 4);
        const char *name = i < 12 || pixels.type == RN_F32 ? "a.TIF" : "a.png";
        store(context, name, to_awkward(&pixels));
        check_same(load(context, name), pixels);
    }
}

TEST_ONCE(a_format_takes_a_picture_as_deep_as_it_can) {
    fresh_folder();
    const rn_array pixels = host_array(RN_F32, 8, 8, 2);
    OK(rn_fill(context, &pixels, (double[]){0.2, 0.6}));
    store(context, "a.png", pixels), store(context, "a.jpg", pixels);
    const rn_array deep = load(context, "a.png"), flat = load(context, "a.jpg");
    NEAR(get(&deep, 7, 7, 0), 0.2 * 65535, 0.5);
    assert_int_equal(flat.channels, 1);
    NEAR(get(&flat, 7, 7, 0), (0.2 * 0.6 + 0.4) * 255, 1);
}

static bool refuse(void *user, double done) { return (void)user, (void)done, false; }

TEST_ONCE(a_picture_that_is_not_written_leaves_nothing) {
    fresh_folder();
    const rn_picture picture = {.pixels = host_array(RN_U8, 70000, 1, 1)},
                     wrong = {.pixels = host_array(RN_S16, 1, 1, 1)};
    rn_save_options options = rn_save_defaults();
    options.progress = refuse;
    REFUSED(rn_write_picture(context, in_folder("a.png"), &picture, &options), RN_ERROR_CANCELLED,
            "cancelled");
    REFUSED(rn_write_picture(context, in_folder("a.jpg"), &picture, NULL), RN_ERROR_UNSUPPORTED, "too large");
    REFUSED(rn_write_picture(context, in_folder("a.dng"), &picture, NULL), RN_ERROR_ARGUMENT, "must end in");
    REFUSED(rn_write_picture(context, in_folder("a.png"), &wrong, NULL), RN_ERROR_ARGUMENT, "u8, u16");
    assert_int_equal(files_in_folder(), 0);
}

TEST_ONCE(commands_that_move_whole_pixels_change_none) {
    for (int i = 0; i < 12; i++) {
        fresh_folder();
        const rn_array pixels = random_picture(depths[i % 3], 23, 14, 1 + i % 4);
        store(context, "a.tif", pixels);
        expect("rensha resize a.tif --scale 1 -o same.tif && rensha warp a.tif --rotate 90 --expand -o "
               "up.tif && "
               "rensha warp up.tif --matrix '[[0, 1, 0], [-1, 0, 22]]' --inverse --size 23x14 -o back.tif && "
               "echo 3,2,23,9 | rensha crop a.tif --boxes /dev/stdin --format tif -o c",
               0, "up.tif (14x23)");
        check_same(load(context, "same.tif"), pixels);
        check_same(load(context, "back.tif"), pixels);
        check_same(load(context, "c/0000.tif"), rn_array_region(&pixels, 3, 2, 20, 7));
    }
}

TEST_ONCE(what_is_transparent_tints_nothing) {
    fresh_folder();
    const rn_array pixels = host_array(RN_U8, 30, 30, 4);
    const rn_array square = rn_array_region(&pixels, 0, 9, 19, 11);
    OK(rn_fill(context, &pixels, (double[]){0, 0, 255, 0}));
    OK(rn_fill(context, &square, (double[]){250, 200, 10, 255}));
    store(context, "a.png", pixels);
    expect("rensha resize a.png --width 13 -o 0.png && rensha warp a.png --rotate 30 --interpolation cubic "
           "-o 1.png && "
           "echo -4.5,0,25,25 > b && rensha crop a.png --boxes b --size 17x17 -o c && mv c/0000.png 2.png",
           0, "");
    for (int i = 0; i < 3; i++) {
        const rn_array result = load(context, (const char *[]){"0.png", "1.png", "2.png"}[i]);
        int edge = 0;
        EACH_PIXEL(x, y, &result) {
            const double alpha = get(&result, x, y, 3);
            edge += alpha > 0 && alpha < 255;
            for (int c = 0; alpha && c < 3; c++) NEAR(get(&result, x, y, c), get(&square, 0, 0, c), 0);
        }
        AT_LEAST(edge, 10);
    }
}

TEST_ONCE(reducing_aliases_only_on_request) {
    fresh_folder();
    const rn_array stripes = host_array(RN_U8, 300, 3, 1);
    EACH_PIXEL(x, y, &stripes) set(&stripes, x, y, 0, x % 2 * 255);
    store(context, "a.png", stripes);
    expect("rensha resize a.png --size 60x -o soft.png && rensha resize a.png --height 1 --interpolation "
           "linear -o hard.png && "
           "rensha resize a.png --size 100x100 --fit --antialias --interpolation linear -o fit.png",
           0, "fit.png (100x1)");
    const rn_array soft = load(context, "soft.png"), hard = load(context, "hard.png"),
                   fit = load(context, "fit.png");
    NEAR(get(&soft, 30, 0, 0), 127.5, 2);
    NEAR(get(&fit, 30, 0, 0), 127.5, 15);
    NEAR(get(&hard, 30, 0, 0), 255, 0);
}

TEST_ONCE(crops_are_written_all_or_not_at_all) {
    fresh_folder();
    store(context, "a.png", random_picture(RN_U8, 200, 200, 3));
    expect("yes 0,0,9,9 | head -n 1001 > many; echo x0,y0,x1,y1 > none; (head -n 99 many; echo 0,0,200,200) "
           "> big",
           0, "");
    expect("rensha crop a.png --boxes many -o c && ls -A c | wc -l && cmp c/0000.png c/1000.png", 0,
           "1001 crops to c\n1001\n");
    expect("rensha crop a.png --boxes none -o empty && rmdir empty", 0, "Wrote 0 crops");
    expect("rensha crop a.png --boxes many -o c", 1, "c/0000.png: exists already");
    expect("rensha crop a.png --boxes big -o c --force", 1, "c/0100.png: is left from other boxes");
    expect("rensha crop c/0900.png --boxes many -o c --force --size 5x5", 2, "c/0900.png: is an input");
    expect("ls -A c | wc -l && cmp c/0000.png c/1000.png", 0, "1001\n");
    expect("ulimit -f 16; rensha crop a.png --boxes big -o d", 1, "d/0099.png: cannot write");
    expect("ulimit -f 16; rensha crop a.png --boxes big --size 20x20 -o d.npy", 1, "d.npy: cannot write");
    expect("rensha crop a.png --boxes big -o many", 1, "many: exists, and is not a folder");
    assert_int_equal(files_in_folder(), 5);
}

TEST_ONCE(picture_commands_refuse_wrong_calls_and_bad_files) {
    const struct {
        const char *call, *words;
        int status;
    } calls[] = {{"resize a.png -o o.png", "a size or --scale", 2},
                 {"resize a.png -o o.png --width 5 --scale 2", "a size or --scale", 2},
                 {"resize a.png -o o.png --size 0x5", "--size takes", 2},
                 {"resize a.png -o o.png --scale 9000", "megapixels", 2},
                 {"resize a.png -o o.gif --scale 2", "must end in", 2},
                 {"resize a.png -o ./a.png --scale 2 --force", "is an input", 2},
                 {"resize a.png -o cut.png --scale 2", "exists already", 1},
                 {"resize cut.png -o o.png --scale 2", "cut.png: truncated", 1},
                 {"resize b.npy -o o.png --scale 2", "b.npy: not a PNG", 1},
                 {"resize r/frame_00.dng -o o.png --scale 2", "rensha develop", 1},
                 {"warp a.png -o o.png", "--matrix or --rotate", 2},
                 {"warp a.png -o o.png --matrix 1,0,0,0,1", "6 or 9", 2},
                 {"warp a.png -o o.png --matrix 1,0,0,0,1,0x", "6 or 9", 2},
                 {"warp a.png -o o.png --matrix 1,2,0,2,4,0", "inverse", 2},
                 {"warp a.png -o o.png --matrix 1,0,0,0,1,0,-0.1,0,1 --expand", "infinity", 2},
                 {"warp a.png -o o.png --rotate 5 --fill 256", "0 to 255", 2},
                 {"warp a.png -o o.png --rotate 5 --fill 1,2", "3 channels", 2},
                 {"crop a.png -o o", "--boxes", 2},
                 {"crop a.png -o o --boxes no.csv", "no.csv: No such file", 1},
                 {"crop a.png -o o.png --boxes b.npy", "a folder or", 2},
                 {"crop a.png -o o.npy --boxes b.npy", "needs --size", 2},
                 {"crop a.png -o o --boxes b.npy --mean 0.5", "are for -o BATCH.npy", 2},
                 {"crop a.png -o o.npy --boxes b.npy --size 4x4 --std 1,0,1", "cannot be 0", 2},
                 {"crop a.png -o o.npy --boxes b.npy --size 4x4 --mean 123,116,103", "--white 255", 2},
                 {"crop a.png -o b.npy --boxes b.npy --size 4x4 --force", "is an input", 2},
                 {"crop a.png -o o --boxes huge", "wider than the picture", 1},
                 {"crop a.png -o o --boxes b.npy --size 30000x30000", "megapixels", 2}};
    fresh_folder();
    store(context, "a.png", random_picture(RN_U8, 40, 30, 3));
    copy_start(in_folder("a.png"), in_folder("cut.png"), 2000);
    expect("echo 1,2,3,4 > b.npy; echo 0,0,90000,90000 > huge; rensha simulate -o r --frames 1 --size 64x64",
           0, "");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        char line[256];
        snprintf(line, sizeof line, "rensha %s", calls[i].call);
        expect(line, calls[i].status, calls[i].words);
    }
    assert_int_equal(files_in_folder(), 5);
}
