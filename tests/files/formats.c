#include "formats.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "core/try.h"
#include "io/codec.h"
#include "io/metadata.h"
#include "io/model_file.h"
#include "net/net.h"
#include "rensha/boxes.h"
#include "rensha/flow_files.h"
#include "rensha/stereo_files.h"

enum { SIDE = 48 };

static unsigned long digest_of(const rn_array *packed) {
    return crc32_z(1, packed->data, (size_t)(packed->row_stride * packed->height));
}

static rn_status read_plain(rn_status (*read)(rn_context *, const char *, rn_array *), rn_context *context,
                            const char *path, unsigned long *digest) {
    rn_array array;
    RN_TRY(read(context, path, &array));
    *digest = digest_of(&array);
    free(array.data);
    return RN_OK;
}

static rn_status read_flow(rn_context *context, const char *path, unsigned long *digest) {
    return read_plain(rn_read_flow, context, path, digest);
}

static rn_status read_disparity(rn_context *context, const char *path, unsigned long *digest) {
    return read_plain(rn_read_disparity, context, path, digest);
}

static rn_status read_boxes(rn_context *context, const char *path, unsigned long *digest) {
    return read_plain(rn_read_boxes, context, path, digest);
}

static rn_status read_photo(rn_context *context, const char *path, unsigned long *digest) {
    rn_picture picture;
    RN_TRY(rn_read_picture(context, path, &picture));
    *digest = digest_of(&picture.pixels);
    rn_picture_destroy(&picture);
    return RN_OK;
}

static rn_status read_frame(rn_context *context, const char *path, unsigned long *digest) {
    rn_array pixels;
    RN_TRY(rn_read_raw(context, path, NULL, &pixels));
    *digest = digest_of(&pixels);
    rn_array_destroy(context, &pixels);
    return RN_OK;
}

static rn_status read_model(rn_context *context, const char *path, unsigned long *digest) {
    rn_model *model;
    RN_TRY(rn_read_model(context, path, &model));
    *digest = (unsigned long)model->shape.count;
    rn_model_destroy(model);
    return RN_OK;
}

/* All that a merge does with tags and opcodes, which it never refuses. */
static rn_status carry_tags(rn_context *context, const char *path, unsigned long *digest) {
    static rn_gain_grid gains;
    FILE *file = fopen(path, "rb");
    if (!file) return rn_fail(context, RN_ERROR_INPUT, "%s: cannot be opened", path);
    rn_tags tags = {0}, carried = {0};
    rn_read_tags(file, 1 << 20, &tags);
    fclose(file);
    rn_raw_info info = {SIDE, SIDE, .sensor = rn_sensor_bayer("RGGB", 0, 4095), .channels = 1,
                        .crop = {0, 0, SIDE, SIDE}};
    rn_read_pattern(&tags, 1, 0, &info.sensor);
    rn_read_exif(&tags, &info), rn_read_dng_tags(&tags, &info), rn_read_gain_maps(&tags, &info, &gains);
    rn_carry_exif(&tags, &carried), rn_carry_dng_tags(&tags, true, &carried),
        rn_carry_lens_opcodes(&tags, false, &carried);
    char *bytes;
    size_t size;
    *digest = rn_encode_exif(&carried, &bytes, &size) ? size : 0;
    free(bytes), rn_tags_destroy(&tags), rn_tags_destroy(&carried);
    return RN_OK;
}

const file_format formats[] = {{"tags", "burst/frame_00.dng", carry_tags, false},
                               {"tags", "merged.jpg", carry_tags, false},
                               {"tags", "merged.png", carry_tags, false},
                               {"frame", "plain/frame_00.dng", read_frame, true},
                               {"frame", "floats/frame_00.dng", read_frame, true},
                               {"frame", "merged.dng", read_frame, true},
                               {"frame", "merged.tif", read_frame, true},
                               {"picture", "merged.jpg", read_photo, true},
                               {"picture", "merged.png", read_photo, true},
                               {"picture", "merged.tif", read_photo, true},
                               {"model", "model.safetensors", read_model, true},
                               {"flo", "flow.flo", read_flow, true},
                               {"pfm", "depth.pfm", read_disparity, true},
                               {"boxes", "boxes.csv", read_boxes, false},
                               {0}};

static rn_status write_frames(rn_context *context) {
    static const char *const frames[] = {"burst/frame_00.dng", "burst/frame_01.dng"}, *const outputs[] = {
                                                                                          "merged.dng",
                                                                                          "merged.tif",
                                                                                          "merged.png",
                                                                                          "merged.jpg"};
    rn_burst_options burst = rn_burst_defaults();
    burst.frames = 2, burst.width = burst.height = SIDE, burst.time = 1e9, burst.margin = 4;
    RN_TRY(rn_simulate_files(context, NULL, "plain", &burst));
    burst.floating = true;
    RN_TRY(rn_simulate_files(context, NULL, "floats", &burst));
    burst.floating = false, burst.simulate.vignette = 0.3;
    RN_TRY(rn_simulate_files(context, NULL, "burst", &burst));
    for (int i = 0; i < 4; i++) RN_TRY(rn_merge_files(context, frames, 2, outputs[i], NULL, NULL, NULL));
    return RN_OK;
}

/* The first and the last layer of a built-in one. */
static rn_status write_model(rn_context *context) {
    rn_shape shape = rn_standard_model.shape;
    float *zeros = calloc(1 << 20, sizeof *zeros);
    rn_tensors file = {0};
    shape.layer[1] = shape.layer[shape.count - 1], shape.count = 2;
    rn_status status = zeros ? rn_store_model(context, &file, &shape, zeros) : RN_ERROR_MEMORY;
    if (status == RN_OK) status = rn_tensors_write(context, &file, "model.safetensors", false);
    rn_tensors_free(&file), free(zeros);
    return status;
}

static rn_status write_here(rn_context *context) {
    float values[6 * 5 * 2];
    for (int i = 0; i < 6 * 5 * 2; i++) values[i] = (float)i / 4;
    const rn_array flow = rn_array_wrap(values, RN_F32, RN_CPU, 6, 5, 2),
                   depth = rn_array_channels(&flow, 0, 1);
    RN_TRY(rn_write_flow(context, "flow.flo", &flow, NULL));
    RN_TRY(rn_write_disparity(context, "depth.pfm", &depth, NULL));
    FILE *table = fopen("boxes.csv", "w");
    if (!table) return rn_fail(context, RN_ERROR_OUTPUT, "boxes.csv: cannot be written");
    fputs("name;x;y;width;height\r\n\"a; b\";1,5;2;10;1.2E+01\r\nc;3;4;20;21\r\n", table);
    fclose(table);
    RN_TRY(write_model(context));
    return write_frames(context);
}

rn_status write_samples(rn_context *context, const char *empty_folder) {
    char *before = getcwd(NULL, 0);
    const bool entered = before && chdir(empty_folder) == 0;
    const rn_status status = entered ? write_here(context) : RN_OK;
    const bool returned = entered && chdir(before) == 0;
    free(before);
    return returned ? status : rn_fail(context, RN_ERROR_OUTPUT, "%s: cannot be entered", empty_folder);
}
