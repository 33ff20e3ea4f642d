/* A simulated burst as a folder of files. None gets its name until all are written. */
#include <math.h>
#include <stdlib.h>

#include "core/try.h"
#include "io/metadata.h"
#include "io/writer.h"

enum { DRAWN_WIDTH = 1024, DRAWN_HEIGHT = 768, PATH_SIZE = 4096 };
enum { LEAST_SIDE = 22 }; /* LibRaw opens nothing smaller */

typedef struct job {
    rn_context *context;
    const char *photo, *folder;
    rn_burst_options options;
    rn_camera camera;
    rn_array picture, scene, pixels, floats;
    rn_writer *writers; /* the frames', then the truth's */
    rn_output motion;
} job;

rn_burst_options rn_burst_defaults(void) {
    return (rn_burst_options){
        .simulate = rn_simulate_defaults(), .frames = 15, .scale = 1, .profile = true, .orientation = 1};
}

rn_camera rn_simulated_camera(const rn_sensor *sensor) {
    return (rn_camera){.make = "Rensha",
                       .model = "Simulated",
                       .unique_model = "Rensha Simulated",
                       .orientation = 1,
                       .colour = rn_colour_profile_srgb(sensor->neutral)};
}

static int mirror(int i, int side) {
    const int folded = i % (2 * side);
    return folded < side ? folded : 2 * side - 1 - folded;
}

/* The photo in linear light, cut or mirrored out to the scene's size. */
static void light_scene(const rn_array *picture, const rn_array *scene) {
    float light[256];
    for (int i = 0; i < 256; i++) {
        const double code = i / 255.0;
        light[i] = (float)(code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4));
    }
    float *to = scene->data;
    for (int y = 0; y < scene->height; y++) {
        const uint8_t *row =
            (const uint8_t *)picture->data + mirror(y, picture->height) * picture->row_stride;
        for (int x = 0; x < scene->width; x++)
            for (int c = 0; c < 3; c++) *to++ = light[row[3 * mirror(x, picture->width) + c]];
    }
}

static rn_status make_scene(job *j) {
    rn_burst_options *options = &j->options;
    if (j->photo) RN_TRY(rn_read_photo(j->context, j->photo, &j->picture));
    const bool own_size = !options->width && !options->height;
    if (own_size) {
        options->width = j->photo ? j->picture.width / options->scale : DRAWN_WIDTH;
        options->height = j->photo ? j->picture.height / options->scale : DRAWN_HEIGHT;
    }
    const int64_t width = (int64_t)options->width * options->scale,
                  height = (int64_t)options->height * options->scale;
    if (rn_check_frame_size(j->context, options->width, options->height) != RN_OK ||
        options->width < LEAST_SIDE || options->height < LEAST_SIDE ||
        rn_check_frame_size(j->context, (int)width, (int)height) != RN_OK)
        return rn_fail(j->context, own_size ? RN_ERROR_INPUT : RN_ERROR_ARGUMENT,
                       "%s: frames of %dx%d cannot be simulated; sides are %d to %d, and the scene %d "
                       "megapixels at most",
                       own_size ? j->photo : "size", options->width, options->height, LEAST_SIDE,
                       RN_MAX_FRAME_SIDE, RN_MAX_FRAME_PIXELS / 1000000);
    if (options->margin < 0 ||
        options->margin >= (options->width < options->height ? options->width : options->height) / 2)
        return rn_fail(j->context, RN_ERROR_ARGUMENT, "a margin of %d leaves no picture", options->margin);
    RN_TRY(rn_array_create(j->context, RN_F32, RN_CPU, (int)width, (int)height, 3, &j->scene));
    if (!j->photo) return rn_draw_scene(j->context, &j->scene);
    light_scene(&j->picture, &j->scene);
    return RN_OK;
}

/* Names sort in order: all have as many digits as the last needs, and at least two. */
static int digits_for(int frames) { return frames > 1000 ? 4 : frames > 100 ? 3 : 2; }

static rn_status name_frame(const job *j, int index, int digits, char *path) {
    if (snprintf(path, PATH_SIZE, "%s/frame_%0*d.dng", j->folder, digits, index) < PATH_SIZE) return RN_OK;
    return rn_fail(j->context, RN_ERROR_ARGUMENT, "the folder's name is too long");
}

/* Frames that this burst would not replace would be taken for part of it. */
static rn_status check_leftovers(const job *j) {
    char path[PATH_SIZE];
    for (int digits = digits_for(1); digits <= digits_for(RN_MAX_FRAMES); digits++) {
        RN_TRY(name_frame(j, digits == digits_for(j->options.frames) ? j->options.frames : 0, digits, path));
        if (rn_exists(path))
            return rn_fail(j->context, RN_ERROR_OUTPUT, "%s: is left from another burst; use another folder",
                           path);
    }
    return RN_OK;
}

static rn_status open_writer(job *j, rn_writer *writer, const char *path) {
    const rn_write_options options = {.render = rn_render_defaults(), .force = j->options.force};
    RN_TRY(rn_writer_open(j->context, writer, path, &options, &j->photo, j->photo != NULL));
    writer->camera = j->camera;
    return RN_OK;
}

static rn_status write_whole(job *j, rn_writer *writer, const rn_array *image) {
    RN_TRY(rn_writer_set_size(j->context, writer, image->width, image->height));
    RN_TRY(rn_writer_band(j->context, writer, image, 0));
    return rn_writer_finish(j->context, writer);
}

/* Floats run from black at 0 to white at 1. */
static void to_floats(const rn_sensor *sensor, const rn_array *codes, const rn_array *floats) {
    const int n = sensor->period, channels = codes->channels;
    for (int y = 0; y < codes->height; y++) {
        for (int i = 0; i < codes->width * channels; i++) {
            const float black = sensor->black[y % n][channels > 1 ? i % channels : i % n];
            const size_t at = (size_t)y * (size_t)codes->width * (size_t)channels + (size_t)i;
            ((float *)floats->data)[at] =
                ((float)((const uint16_t *)codes->data)[at] - black) / (sensor->white - black);
        }
    }
}

static rn_status write_frame(job *j, int index, const char *path) {
    const rn_burst_options *options = &j->options;
    const double stops = options->stop_count ? options->stops[index % options->stop_count] : 0;
    rn_simulate_options camera = options->simulate;
    camera.exposure += stops + options->flicker * sin(2.4 * index); /* an angle that never repeats */
    RN_TRY(rn_simulate_frame(j->context, &j->scene, &camera, index, NULL, &j->pixels));
    if (options->floating) to_floats(&camera.sensor, &j->pixels, &j->floats);
    rn_writer *writer = &j->writers[index];
    RN_TRY(open_writer(j, writer, path));
    writer->is_frame = true;
    writer->camera.exposure_time = (float)(exp2(stops) / 128), writer->camera.iso = 400,
    writer->camera.aperture = 2.8f;
    writer->camera.time = options->time ? options->time + 0.1 * index : 0;
    rn_put_simulated_sensor(options, &writer->tags);
    return write_whole(j, writer, options->floating ? &j->floats : &j->pixels);
}

static rn_status write_frames(job *j) {
    const rn_burst_options *options = &j->options;
    char path[PATH_SIZE];
    RN_TRY(check_leftovers(j));
    snprintf(path, sizeof path, "%s/motion.csv", j->folder);
    RN_TRY(rn_output_open(j->context, &j->motion, path, options->force, &j->photo, j->photo != NULL));
    fputs("frame,h00,h01,h02,h10,h11,h12,h20,h21,h22\n", j->motion.file);

    const int channels = options->full_colour ? 3 : 1;
    RN_TRY(
        rn_array_create(j->context, RN_U16, RN_CPU, options->width, options->height, channels, &j->pixels));
    if (options->floating)
        RN_TRY(rn_array_create(j->context, RN_F32, RN_CPU, options->width, options->height, channels,
                               &j->floats));
    for (int i = 0; i < options->frames; i++) {
        double h[3][3];
        rn_simulate_motion(&options->simulate, i, options->width, options->height, h);
        fprintf(j->motion.file, "%d", i);
        for (int k = 0; k < 9; k++) fprintf(j->motion.file, ",%.10g%s", h[k / 3][k % 3], k == 8 ? "\n" : "");
        RN_TRY(name_frame(j, i, digits_for(options->frames), path));
        RN_TRY(write_frame(j, i, path));
        RN_TRY(rn_ask_progress(j->context, options->progress, options->progress_user,
                               (i + 1.0) / options->frames));
    }
    return rn_output_close(j->context, &j->motion);
}

/* The scene is what a camera whose neutral is white would see. */
static rn_status write_truth(job *j) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/truth.tif", j->folder);
    j->camera.colour = rn_colour_profile_srgb((const float[]){1, 1, 1});
    float *light = j->scene.data;
    const bool grey = j->options.simulate.sensor.period == 1 && !j->options.full_colour;
    for (size_t i = 0; grey && i < (size_t)3 * (size_t)j->scene.width * (size_t)j->scene.height; i += 3)
        light[i] = light[i + 2] = light[i + 1];
    const int margin = j->options.margin * j->options.scale;
    const rn_array shown =
        rn_array_region(&j->scene, margin, margin, j->scene.width - 2 * margin, j->scene.height - 2 * margin);
    RN_TRY(open_writer(j, &j->writers[j->options.frames], path));
    return write_whole(j, &j->writers[j->options.frames], &shown);
}

rn_status rn_simulate_files(rn_context *context, const char *photo, const char *folder,
                            const rn_burst_options *options) {
    job j = {.context = context,
             .photo = photo,
             .folder = folder,
             .options = options ? *options : rn_burst_defaults()};
    const int frames = j.options.frames;
    if (!folder || frames < 1 || frames > RN_MAX_FRAMES || j.options.scale < 1 ||
        j.options.scale > RN_MAX_SCENE_SCALE)
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "simulating takes a folder, 1 to %d frames and a scale of 1 to %d", RN_MAX_FRAMES,
                       RN_MAX_SCENE_SCALE);
    if ((unsigned)j.options.stop_count > RN_MAX_STOPS)
        return rn_fail(context, RN_ERROR_ARGUMENT, "a bracket has at most %d exposures", RN_MAX_STOPS);
    j.camera = rn_simulated_camera(&j.options.simulate.sensor);
    j.camera.orientation = j.options.orientation;
    j.writers = calloc((size_t)frames + 1, sizeof *j.writers);
    if (!j.writers) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");

    bool made_folder = false;
    rn_status status = make_scene(&j);
    if (status == RN_OK) status = rn_make_folder(context, folder, &made_folder);
    if (status == RN_OK) status = write_frames(&j);
    if (status == RN_OK) status = write_truth(&j);
    for (int i = 0; i <= frames; i++) status = rn_writer_end(context, &j.writers[i], status);
    status = rn_output_end(context, &j.motion, status);
    if (status != RN_OK && made_folder) remove(folder);
    rn_array_destroy(context, &j.picture);
    rn_array_destroy(context, &j.scene);
    rn_array_destroy(context, &j.pixels);
    rn_array_destroy(context, &j.floats);
    free(j.writers);
    return status;
}
