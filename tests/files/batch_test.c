/* rensha batch. */
#include "bursts.h"
#include "folder.h"

/* Three frames, then at once three of another scene; that scene again a minute later; one alone; and a second
 * camera that shoots during the first burst. */
static void make_card(rn_context *context) {
    const rn_sensor sensor = rn_sensor_mosaic("RGB", 0, 1);
    const rn_camera camera = rn_simulated_camera(&sensor);
    fresh_folder();
    for (int i = 0; i < 2; i++) {
        const rn_array scene = textured_scene(200, 160), codes = host_array(RN_U16, 200, 160, 3);
        EACH_ELEMENT(x, y, c, &codes) set(&codes, x, y, c, 65535 * get(&scene, x, y, c));
        OK(rn_write_image(context, in_folder("%d.png", i), &codes, &camera, NULL));
    }
    expect("mkdir -p card/DCIM/100 card/other; n=0; shoot() { to=$1; shift; rensha simulate -o t \"$@\" "
           ">/dev/null; "
           "for f in t/*.dng; do n=$((n+1)); mv $f card/$to/IMG_$n.DNG; done; rm -r t; }; "
           "shoot DCIM/100 0.png --frames 3 --time 1000000000 --bracket 0,-2,1; shoot DCIM/100 1.png "
           "--frames 3 --time 1000000001; "
           "shoot DCIM/100 1.png --frames 2 --time 1000000060 --seed 1; shoot DCIM/100 0.png --frames 1 "
           "--time 1000000200; "
           "shoot other 0.png --frames 2 --time 1000000000.15 --size 120x100; echo notes > card/notes.txt",
           0, "");
}

TEST_ONCE(a_card_is_sorted_by_time_camera_and_content) {
    make_card(context);
    expect("rensha batch card/ -o out --dry-run --format jpg | tr -s ' /' && ! test -e out", 0,
           "planned card/DCIM/100/IMG_1.DNG to IMG_3.DNG, 3 frames -> out/IMG_1_20010909-014640_x3.jpg\n"
           "planned card/DCIM/100/IMG_4.DNG to IMG_6.DNG, 3 frames -> out/IMG_4_20010909-014641_x3.jpg\n"
           "planned card/DCIM/100/IMG_7.DNG to IMG_8.DNG, 2 frames -> out/IMG_7_20010909-014740_x2.jpg\n"
           "too short card/DCIM/100/IMG_9.DNG, 1 frame\n"
           "planned card/other/IMG_10.DNG to IMG_11.DNG, 2 frames -> out/IMG_10_20010909-014640_x2.jpg\n");
    expect("rensha batch card -o out --dry-run --gap 100 --min-frames 1", 0,
           "IMG_4.DNG to IMG_8.DNG, 5 frames");
}

TEST_ONCE(shards_make_each_result_once_and_a_second_run_none) {
    make_card(context);
    expect("b='rensha batch card --quality fast -o card/out'; $b --shard 1/3 && $b --shard 2/3 && $b --shard "
           "3/3 && $b",
           0, "0 merged, 4 finished before");
    expect("for i in 0 1 2; do rensha batch card --quality fast -o again --shard $i/3 --force --json; done | "
           "grep -c '\"state\": \"merged\"'",
           0, "4\n");
    expect("rensha merge card/DCIM/100/IMG_[456].DNG --quality fast -o one.dng && cmp one.dng "
           "card/out/IMG_4_* && diff -r card/out again",
           0, "");
    expect("rensha batch card -o out --shard 4/3", 2, "--shard takes");
    expect("rensha batch nowhere -o out", 1, "nowhere: No such file");
}

TEST_ONCE(a_bad_burst_is_listed_and_the_rest_are_merged) {
    make_card(context);
    expect(
        "echo junk > card/IMG_99.CR2; "
        "rensha batch card -o out --crop 0,0,150,150 --quality fast >log 2>&1; echo status $?; ls -A out | "
        "wc -l; tail -n 5 log",
        0,
        "status 1\n3\n3 merged, 0 finished before, 1 too short, 1 failed\nfailed      card/other/IMG_10.DNG");
    expect("cat log", 0, "which is 120x100\nunreadable  card/IMG_99.CR2: ");
}

TEST_ONCE(an_interrupted_merge_leaves_nothing_under_its_name) {
    fresh_folder();
    expect("rensha simulate -o b --frames 2 --size 1600x1200 && mkdir out && for signal in TERM KILL; do "
           "rensha merge b --quality best --threads 1 --device cpu -o out/o.dng & until test -n \"$(ls -A "
           "out)\"; do sleep 0.01; done; "
           "kill -$signal $!; wait $!; echo $? $(ls out | wc -l) $(ls -A out | wc -l) >> log; done; cat log",
           0, "143 0 0\n137 0 1\n");
}

TEST_ONCE(a_burst_is_merged_again_when_the_rest_of_it_arrives) {
    make_card(context);
    expect("f=card/DCIM/100/IMG_5.DNG; cp $f whole; head -c 30000 whole > $f; rensha batch card -o out "
           "--quality fast 2>&1 | tr -s ' '; "
           "cp whole $f",
           0, "merged card/DCIM/100/IMG_4.DNG to IMG_6.DNG, 2 frames");
    expect("cp -r card/other card/backup; rensha batch card -o out --quality fast", 0,
           "1 merged, 3 finished before");
}
