/* Whole runs of training, and their files. */
#include <png.h>

#include "files/folder.h"
#include "net/net.h"
#include "rensha/train.h"

/* In whole numbers, so that the stored checkpoint finds the same photos on every machine. */
static void make_photos(void) {
    enum { SIDE = 72 };
    fresh_folder();
    expect("mkdir -p p/more p/.hidden && echo notes > p/notes.txt && echo junk > p/.hidden/x.png", 0, "");
    for (int photo = 0; photo < 3; photo++) {
        uint8_t pixels[SIDE * SIDE * 3];
        for (int i = 0; i < SIDE * SIDE * 3; i++) {
            const int x = i / 3 % SIDE, y = i / 3 / SIDE;
            pixels[i] =
                (uint8_t)(40 + abs((x * (9 + photo) + y * y / 3) % 160 - 80) + x / 12 % 2 * 25 * (1 + i % 3));
        }
        png_image image = {
            .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
        assert_true(png_image_write_to_file(&image, in_folder(photo ? "p/more/%d.PNG" : "p/%d.png", photo), 0,
                                            pixels, 0, NULL));
    }
}

typedef struct watcher {
    double stop_at;
    int reports;
    rn_train_report first, last;
} watcher;

static bool go_on(void *user, double done) { return done < ((watcher *)user)->stop_at; }

static void keep_report(void *user, const rn_train_report *report) {
    watcher *w = user;
    if (!w->reports++) w->first = *report;
    w->last = *report;
}

static rn_train_options small_run(watcher *w, int steps) {
    rn_train_options o = rn_train_defaults(RN_QUALITY_STANDARD);
    o.layers = 2, o.channels = 16, o.steps = steps, o.batch = 2, o.patch = 32, o.report_steps = 4,
    o.vivid = o.dim = 0, o.loss = RN_LOSS_RMS;
    o.user = w, o.progress = go_on, o.report = keep_report;
    *w = (watcher){.stop_at = 2};
    return o;
}

static rn_status train(rn_context *context, const char *output, const rn_train_options *options) {
    return rn_train(context, (const char *[]){in_folder("p")}, 1, in_folder("%s", output), options);
}

TEST(every_optimiser_learns) {
    make_photos();
    for (int optimiser = RN_MUON; optimiser <= RN_SGD; optimiser++) {
        watcher w, idle;
        rn_train_options o = small_run(&idle, 60);
        o.optimiser = (rn_optimiser)optimiser, o.schedule = (rn_schedule)optimiser, o.force = true,
        o.report_steps = 100;
        o.rate = 1e-9, o.steps = 1;
        OK(train(context, "m", &o));
        o.user = &w, w = (watcher){.stop_at = 2}, o.rate = 0, o.steps = 100;
        OK(train(context, "m", &o));
        BETWEEN(w.last.validation_loss, 0, 0.97 * idle.last.validation_loss);
    }
}

TEST(a_resumed_run_gives_the_same_bytes) {
    make_photos();
    watcher w;
    rn_train_options o = small_run(&w, 14);
    char log[512];
    snprintf(log, sizeof log, "%s", in_folder("log.csv"));
    o.log = log, o.layers = 4, o.loss = RN_LOSS_MIX;
    OK(train(context, "whole", &o));
    expect("mv log.csv whole.csv; cat whole.csv", 0,
           "step,rate,loss,psnr,validation_loss,validation_psnr\n4,");
    for (int part = 1; part <= 2; part++) {
        w.stop_at = part / 2.9;
        REFUSED(train(context, "parts", &o), RN_ERROR_CANCELLED, part == 1 ? "step 5;" : "step 10;");
        o.resume = true;
    }
    w.stop_at = 2;
    OK(train(context, "parts", &o));
    expect("cmp whole parts && cmp whole.csv log.csv && ! ls *.checkpoint", 0, "");
    o.resume = false, o.log = NULL, o.seed = 1;
    OK(train(context, "other", &o));
    expect("[ \"$(tail -c 500 whole | cksum)\" != \"$(tail -c 500 other | cksum)\" ]", 0, "");
}

#define SMALL "rensha train p --layers 2 --channels 16 --batch 2 --patch 32 --device cpu "

TEST_ONCE(a_killed_run_resumes_on_other_threads) {
    make_photos();
    expect(SMALL "--steps 150 -o whole --threads 1", 0, "Skipped p/notes.txt: ");
    expect(SMALL "--steps 150 -o m --checkpoint 0 >/dev/null & until [ -e m.checkpoint -o -e m ]; do sleep "
                 "0.01; done; "
                 "kill -9 $!; wait; [ ! -e m ]",
           0, "");
    expect(SMALL "--steps 150 -o m", 1, "m.checkpoint: exists; --resume");
    expect(SMALL "--steps 150 -o m --resume --log whole", 1, "whole: exists already");
    expect(SMALL "--steps 151 -o m --resume >/dev/null", 1, "its run had steps 150, not 151");
    expect(SMALL "--steps 150 -o m --resume --loss l2 >/dev/null", 1, "its run had loss l1, not l2");
    expect("mv p/0.png .; " SMALL "--steps 150 -o m --resume >/dev/null", 1, "other photos");
    expect("mv 0.png p/more/renamed.png; " SMALL "--steps 150 -o m --resume --threads 3 && cmp m whole", 0,
           "Wrote m");
}

TEST_ONCE(a_run_that_cannot_work_says_why) {
    make_photos();
    expect(SMALL "-o m --channels 24", 2, "multiple of 16");
    expect(SMALL "-o m --log ./m", 2, "a file of its own");
    expect(SMALL "-o m --resume", 1, "no such checkpoint");
    expect(SMALL "-o nowhere/m", 1, "nowhere/m: cannot write");
    expect(SMALL "-o p/0.png", 1, "exists already");
    expect(SMALL "-o p/0.png --force >/dev/null", 2, "is an input");
    expect(SMALL "-o m --log p/more/../0.png --force >/dev/null", 2, "is an input");
    expect("rensha train p -o p/0.png --from ./p/0.png --force", 2, "is an input");
    expect(SMALL "-o m absent >/dev/null", 1, "absent: No such file");
    expect("mkdir e; rensha train e -o m --batch 1", 1, "e: no usable");
    expect(SMALL "-o m --steps 40 --optimiser sgd --rate 1000 >/dev/null", 1, "diverged");
    expect("head -c 200 p/0.png > p/cut.png; " SMALL "-o m --steps 1", 0, "Skipped p/cut.png: ");
    assert_int_equal(files_in_folder(), 3);
}

TEST_ONCE(raw_files_and_models_can_start_a_run) {
    fresh_folder();
    expect("rensha simulate -o p --frames 1 --size 300x280 && mv p/frame_00.dng p/truth.tif && " SMALL
           "--steps 2 -o one",
           0, "1 photo to train on");
    expect("rensha train p --from one -o two --steps 2 --batch 1 && rensha develop p/truth.tif --model two "
           "-o o.png",
           0, "9280 parameters");
}

TEST_ONCE(a_model_with_flat_slopes_can_be_trained) {
    make_photos();
    static const uint16_t zeros[32];
    rn_model start = rn_standard_model, *trained;
    start.values[1].slope = zeros;
    watcher w;
    rn_train_options o = small_run(&w, 4);
    o.start = &start, o.rate = 0.01;
    OK(train(context, "m", &o));
    OK(rn_read_model(context, in_folder("m"), &trained));
    assert_memory_not_equal(trained->values[0].weight, start.values[0].weight, 100);
    rn_model_destroy(trained);
}

/* These files were written by the first release. They must never be replaced. */
TEST_ONCE(version_1_files_still_open) {
    make_photos();
    copy_start(RN_SOURCE "/tests/train/version-1.checkpoint", in_folder("m.checkpoint"), 1L << 24);
    watcher w;
    rn_train_options o = small_run(&w, 14);
    o.resume = true;
    OK(train(context, "m", &o));
    assert_int_equal(w.first.step, 12);
    rn_model *resumed, *stored;
    OK(rn_read_model(context, in_folder("m"), &resumed));
    OK(rn_read_model(context, RN_SOURCE "/tests/train/version-1.safetensors", &stored));
    float *a = rn_model_parameters(resumed), *b = rn_model_parameters(stored);
    for (int i = 0; i < rn_parameter_count(&stored->shape); i++) NEAR(a[i], b[i], 1e-3);
    free(a), free(b);
    rn_model_destroy(resumed), rn_model_destroy(stored);
}
