/* Each call on files, with each of its allocations failing in turn. */
#include <ftw.h>
#include <sys/stat.h>
#include <zlib.h>

#include "faults.h"
#include "folder.h"
#include "formats.h"
#include "rensha/boxes.h"
#include "rensha/feature_files.h"
#include "rensha/flow_files.h"
#include "rensha/segment_files.h"
#include "rensha/stereo_files.h"

#define OUT(name) in_folder("out/" name)
#define PAIR ((const char *const[]){in_folder("merged.png"), in_folder("merged.tif")})

static rn_status merge_to(rn_context *context, const char *output, bool all) {
    rn_listing frames;
    rn_write_options write = rn_write_defaults();
    rn_merge_options options = rn_merge_defaults();
    const char *const master[] = {in_folder("plain/frame_01.dng")};
    write.report = all ? OUT("report.html") : NULL, options.quality = RN_QUALITY_FAST;
    rn_status status = rn_find_frames(context, (const char *const[]){in_folder("burst")}, 1, &frames);
    if (status == RN_OK)
        status = rn_merge_files_as(context, (const char *const *)frames.paths, frames.count,
                                   &(rn_read_options){.flats = master, .flat_count = all}, output, &options,
                                   &write, NULL);
    rn_listing_destroy(&frames);
    return status;
}

static rn_status merge_with_report(rn_context *context) { return merge_to(context, OUT("x.jpg"), true); }
static rn_status merge_to_dng(rn_context *context) { return merge_to(context, OUT("x.dng"), false); }

static rn_status merge_in_memory(rn_context *context) {
    rn_merged merged;
    rn_merge_options options = rn_merge_defaults();
    options.quality = RN_QUALITY_FAST;
    rn_status status = rn_merge_files_to_memory(context, PAIR, 2, NULL, &options, NULL, &merged);
    if (status == RN_OK) status = rn_write_merged(context, OUT("x.png"), &merged, NULL);
    rn_merged_destroy(&merged);
    return status;
}

static rn_status find_bursts(rn_context *context) {
    rn_listing listing;
    rn_status status = rn_find_bursts(context, in_folder("burst"), NULL, 2, &listing);
    if (status == RN_OK && (listing.count != 2 || listing.burst_count != 1))
        status = rn_fail(context, RN_ERROR_INPUT, "frames were lost");
    rn_listing_destroy(&listing);
    return status;
}

static rn_status simulate(rn_context *context) {
    rn_burst_options burst = rn_burst_defaults();
    burst.frames = 2;
    return rn_simulate_files(context, in_folder("merged.png"), OUT("burst"), &burst);
}

static rn_status crop(rn_context *context) {
    rn_picture picture;
    rn_array boxes = {0};
    rn_status status = rn_read_picture(context, in_folder("merged.png"), &picture);
    if (status == RN_OK) status = rn_read_boxes(context, in_folder("boxes.csv"), &boxes);
    if (status == RN_OK) status = rn_write_crops(context, OUT("crops"), &picture, &boxes, NULL);
    free(boxes.data), rn_picture_destroy(&picture);
    return status;
}

static rn_status find_features(rn_context *context, int which) {
    rn_feature_file_options options = rn_feature_file_defaults();
    options.output = OUT("x.txt"), options.drawing = OUT("x.png"), options.mask = in_folder("merged.png");
    return which == 0   ? rn_sift_files(context, PAIR, 1, &options)
           : which == 1 ? rn_corners_file(context, *PAIR, &options, &(int){0})
                        : rn_match_files(context, PAIR[0], PAIR[1], &options, &(rn_match_summary){0});
}

static rn_status sift(rn_context *context) { return find_features(context, 0); }
static rn_status corners(rn_context *context) { return find_features(context, 1); }
static rn_status match(rn_context *context) { return find_features(context, 2); }

static rn_status flow(rn_context *context) {
    rn_video_options options = rn_video_defaults();
    options.output = OUT("x.png");
    return rn_flow_files(context, PAIR, 2, &options);
}

static rn_status track(rn_context *context) {
    rn_video_options options = rn_video_defaults();
    options.output = OUT("x.csv"), options.drawing = OUT("x.png");
    return rn_track_files(context, PAIR, 2, &options, &(int64_t){0});
}

static rn_status stereo(rn_context *context) {
    return rn_stereo_files(context, PAIR[0], PAIR[1], OUT("x.pfm"), OUT("x.png"), NULL, NULL, NULL);
}

static rn_status divide(rn_context *context,
                        rn_status (*call)(rn_context *, const rn_segment_file_options *, int *)) {
    rn_segment_file_options options = rn_segment_file_defaults();
    options.input = *PAIR, options.output = OUT("x.png"), options.labels = OUT("x.tif");
    options.alpha = true, options.box = (const int[]){5, 5, 30, 30};
    return call(context, &options, &(int){0});
}

static rn_status cutout(rn_context *context) { return divide(context, rn_cutout_file); }
static rn_status skin(rn_context *context) { return divide(context, rn_skin_file); }
static rn_status segment(rn_context *context) { return divide(context, rn_segment_file); }

typedef struct job {
    rn_status (*call)(rn_context *context);
    const file_format *format;
    unsigned long found, expected;
} job;

static unsigned long written; /* a checksum of the files */

static int take_away(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about;
    unsigned char bytes[4096];
    FILE *file = kind == FTW_F ? fopen(path, "rb") : NULL;
    for (size_t size; file && (size = fread(bytes, 1, sizeof bytes, file));)
        written += crc32_z(1, bytes, size);
    if (file) written++, fclose(file);
    return walk->level ? remove(path) : 0;
}

static rn_status run(rn_context *context, void *user) {
    job *j = user;
    return j->call ? j->call(context)
                   : j->format->read(context, in_folder("%s", j->format->sample), &j->found);
}

static void check(rn_status status, void *user) {
    job *j = user;
    written = 0;
    assert_int_equal(nftw(in_folder("out"), take_away, 8, FTW_DEPTH), 0);
    if (!j->expected) j->expected = written + j->found + 1;
    if (status == RN_OK ? written + j->found + 1 != j->expected : written)
        fail_msg("status %d, and other results", status);
}

static void fail_in_every_call(rn_context *context) {
    static rn_status (*const calls[])(rn_context *) = {merge_with_report,
                                                       merge_to_dng,
                                                       merge_in_memory,
                                                       find_bursts,
                                                       simulate,
                                                       crop,
                                                       sift,
                                                       corners,
                                                       match,
                                                       flow,
                                                       track,
                                                       stereo,
                                                       cutout,
                                                       skin,
                                                       segment};
    fresh_samples(context);
    assert_int_equal(mkdir(in_folder("out"), 0777), 0);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++, release_arrays()) {
        note("call %zu", i);
        AT_LEAST(fail_each_allocation(&(faulty_work){run, check, &(job){.call = calls[i]}}), 3);
    }
    for (const file_format *f = formats; f->parser; f++, release_arrays()) {
        note("%s", f->sample);
        if (strcmp(f->parser, "tags") != 0)
            AT_LEAST(fail_each_allocation(&(faulty_work){run, check, &(job){.format = f}}), 2);
    }
}

TEST_ONCE(every_call_on_files_survives_each_failed_allocation) { fail_in_every_call(context); }
TEST_GPU(every_call_on_files_survives_each_failed_allocation_on_a_gpu) { fail_in_every_call(context); }
