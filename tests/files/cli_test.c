/* The command, as a script sees it. */
#include "folder.h"

static void make_burst(void) {
    fresh_folder();
    expect("rensha simulate -o b --frames 3 --size 128x96 --pattern gbrg", 0, "Wrote 3 frames");
}

TEST_ONCE(the_commands_do_their_jobs) {
    make_burst();
    expect("rensha info b/frame_01.dng", 0, "GBRG");
    expect("rensha devices", 0, "cpu ");
    expect("rensha merge --help", 0, "Example: rensha merge");
    expect("rensha merge b/*.dng -o 'é %s.dng' --reference 2 --scale 1.5 --threads 3 --memory 1.5GB", 0,
           "é %s.dng (192x144)\nReference   2, b/frame_02.dng");
    assert_int_equal(read_linear_dng(in_folder("é %%s.dng")).width, 192);
    expect("rensha merge b/*.dng -o a.jpg --exposure -1 --pairs all && rensha simulate a.jpg -o c "
           "--no-profile --frames 2 && rensha merge c/*.dng -o c.tif",
           0, "Noise       measured\n");
    expect("rensha merge b/*.dng -o 1.png --threads 1 && rensha merge b/*.dng -o 2.png --threads 4 && cmp "
           "1.png 2.png",
           0, "100%");
}

TEST_ONCE(develop_is_a_merge_of_one_frame) {
    make_burst();
    expect("for q in fast standard best; do rensha develop b/frame_01.dng -o $q.dng --quality $q --denoise "
           "0.5 && "
           "rensha merge b/frame_01.dng -o m.dng --force --quality $q --denoise 0.5 && cmp $q.dng m.dng || "
           "exit 1; done; "
           "rensha develop b/frame_01.dng -o d.dng --denoise 0.5 && cmp d.dng standard.dng && ! cmp -s d.dng "
           "best.dng",
           0, "d.dng (128x96)\nNoise");
}

TEST_ONCE(a_wrong_call_exits_with_2) {
    const char *const calls[][2] = {{"", "a command is needed"},
                                    {"marge", "no command 'marge'"},
                                    {"merge b/*.dng", "-o OUT"},
                                    {"merge b/*.dng -o", "-o needs a value"},
                                    {"merge b/*.dng -o o.bmp", "must end in"},
                                    {"merge b/*.dng -o o.dng --sharpen", "no option --sharpen"},
                                    {"merge b/*.dng -o o.dng --scale 3.1", "--scale takes"},
                                    {"merge b/*.dng -o o.dng --scale nan", "--scale takes"},
                                    {"merge b/*.dng -o o.dng --reference 3", "0 to 2"},
                                    {"merge b/*.dng -o o.dng --memory 500", "with its unit"},
                                    {"merge b/*.dng -o o.dng --device tpu", "auto|cpu|cuda"},
                                    {"merge b/*.dng -o b/../b/frame_01.dng --force", "is an input"},
                                    {"merge b/*.dng -o o.dng --denoise 1.1", "--denoise takes"},
                                    {"develop b/*.dng -o o.dng", "one frame"},
                                    {"simulate b/truth.tif -o b --frames 3 --force", "is an input"},
                                    {"simulate -o c --size 60000x60000", "megapixels"}};
    make_burst();
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        char line[256];
        snprintf(line, sizeof line, "rensha %s", calls[i][0]);
        expect(line, 2, calls[i][1]);
    }
    assert_int_equal(files_in_folder(), 1);
}

TEST_ONCE(a_failure_exits_with_1_and_names_the_file) {
    make_burst();
    expect("rensha simulate -o s --frames 1 --size 96x96 && echo text > text.dng && : > empty.dng", 0, "");
    copy_start(in_folder("b/frame_00.dng"), in_folder("cut.dng"), 9000);
    expect("rensha merge b/*.dng 'no\nsuch.dng' -o o.dng", 1, "no?such.dng: No such file");
    expect("rensha merge b/*.dng text.dng -o o.dng", 1, "text.dng: ");
    expect("rensha merge b/*.dng empty.dng -o o.dng", 1, "empty.dng: the file is empty");
    expect("rensha merge b/*.dng cut.dng -o o.dng", 1, "cut.dng: ");
    expect("rensha merge b/*.dng s/frame_00.dng -o o.dng", 1, "s/frame_00.dng: of another size");
    expect("rensha merge b/*.dng -o nowhere/o.dng", 1, "nowhere/o.dng: cannot write");
    expect("rensha merge b/*.dng -o o.dng --memory 100K", 1, "needs at least");
    expect("rensha info text.dng b/frame_00.dng 2>/dev/null | grep GBRG", 0, "Layout");
    expect("rensha info b/frame_00.dng >/dev/full", 1, "standard output");
    expect("rensha simulate text.dng -o t", 1, "text.dng: not a PNG");
    assert_int_equal(files_in_folder(), 5);
}

TEST_ONCE(an_output_is_replaced_only_by_force) {
    make_burst();
    expect("echo mine > o.png; rensha merge b/*.dng -o o.png", 1, "o.png: exists already");
    expect("cat o.png", 0, "mine");
    expect("rensha merge b/*.dng -o o.png --force >/dev/null && head -c 4 o.png", 0, "PNG");
    expect("rensha simulate -o b --frames 3", 1, "exists already");
    expect("rensha simulate -o b --frames 2 --force", 1, "frame_02.dng: is left from another burst");
    expect("rensha simulate -o b --frames 101 --force", 1, "frame_00.dng: is left from another burst");
    expect("chmod 600 o.png && rensha merge b/*.dng -o o.png --force && stat -c %a o.png", 0, "\n600\n");
}
