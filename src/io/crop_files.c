/* Crops as pictures or as a batch, a group of boxes at a time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/try.h"
#include "io/alpha.h"
#include "io/write_picture.h"
#include "rensha/boxes.h"
#include "rensha/pixels.h"

enum { GROUP = 64, GROUP_PIXELS = 1 << 22, LEAST_DIGITS = 4, MOST_DIGITS = 6, PATH_SIZE = 4096 };

rn_crop_file_options rn_crop_file_defaults(void) {
    return (rn_crop_file_options){.crop = rn_crop_defaults(), .save = rn_save_defaults(), .type = RN_F32};
}

static void read_box(const rn_array *boxes, int index, double *box) {
    memcpy(box, (const char *)boxes->data + index * boxes->row_stride, 4 * sizeof *box);
}

rn_status rn_check_boxes(rn_context *context, const char *path, const rn_picture *picture,
                         const rn_array *boxes) {
    if (!path || !picture || !picture->pixels.data || picture->pixels.device != RN_CPU || !boxes ||
        boxes->type != RN_F64 || boxes->device != RN_CPU || boxes->width != 4 || boxes->channels != 1 ||
        boxes->pixel_stride != sizeof(double) || (unsigned)boxes->height > RN_MAX_BOXES ||
        (boxes->height && !boxes->data))
        return rn_fail(context, RN_ERROR_ARGUMENT,
                       "cropping takes a path, a picture on the host, and boxes as rn_read_boxes gives them");
    for (int i = 0; i < boxes->height; i++) {
        double box[4];
        read_box(boxes, i, box);
        const bool wide = box[2] - box[0] > picture->pixels.width + RN_MAX_BOX_EXCESS;
        if (wide || box[3] - box[1] > picture->pixels.height + RN_MAX_BOX_EXCESS)
            return rn_fail(context, RN_ERROR_INPUT, "%s: box %d is over %d pixels %s than the picture", path,
                           i, RN_MAX_BOX_EXCESS, wide ? "wider" : "higher");
    }
    return RN_OK;
}

static rn_status check_call(rn_context *context, const char *path, const rn_picture *picture,
                            const rn_array *boxes, const rn_crop_file_options *options) {
    RN_TRY(rn_check_boxes(context, path, picture, boxes));
    if ((options->width || options->height) &&
        (options->width < 1 || options->height < 1 ||
         (int64_t)options->width * options->height > RN_MAX_FRAME_PIXELS))
        return rn_fail(context, RN_ERROR_ARGUMENT, "crops cannot be %dx%d; %d megapixels is the most",
                       options->width, options->height, RN_MAX_FRAME_PIXELS / 1000000);
    return RN_OK;
}

static rn_status report(rn_context *context, const rn_save_options *save, int done, int count) {
    return rn_ask_progress(context, save->progress, save->progress_user, (double)done / count);
}

typedef struct job {
    rn_context *context;
    const char *folder;
    const rn_picture *picture;
    const rn_array *boxes;
    rn_crop_file_options options;
    rn_array source;    /* the picture's pixels, or if `weighted` our own */
    bool weighted;      /* by alpha */
    rn_output *outputs; /* one for each box */
    int digits;
    /* For the group in hand: */
    rn_array crops[GROUP], finished[GROUP];
    rn_saving savings[GROUP];
} job;

static rn_status name_crop(const job *j, int index, int digits, char *path) {
    if (snprintf(path, PATH_SIZE, "%s/%0*d.%s", j->folder, digits, index, j->options.extension) < PATH_SIZE)
        return RN_OK;
    return rn_fail(j->context, RN_ERROR_OUTPUT, "the folder's name is too long");
}

/* Older crops beyond ours, or numbered to another length, would pass for some of them. */
static rn_status check_leftovers(const job *j) {
    char path[PATH_SIZE];
    for (int digits = LEAST_DIGITS; digits <= MOST_DIGITS; digits++) {
        RN_TRY(name_crop(j, digits == j->digits ? j->boxes->height : 0, digits, path));
        if (rn_exists(path))
            return rn_fail(j->context, RN_ERROR_OUTPUT,
                           "%s: is left from other boxes; remove it or use another folder", path);
    }
    return RN_OK;
}

static rn_status size_crop(const job *j, int index, int *width, int *height) {
    double box[4];
    read_box(j->boxes, index, box);
    const double across = j->options.width ? j->options.width : fmax(rint(box[2] - box[0]), 1),
                 down = j->options.height ? j->options.height : fmax(rint(box[3] - box[1]), 1);
    if (across > RN_MAX_SIDE || down > RN_MAX_SIDE || across * down > RN_MAX_FRAME_PIXELS)
        return rn_fail(j->context, RN_ERROR_UNSUPPORTED,
                       "box %d is %.0fx%.0f; %d megapixels and a side of %d are the most", index, across,
                       down, RN_MAX_FRAME_PIXELS / 1000000, RN_MAX_SIDE);
    *width = (int)across, *height = (int)down;
    return RN_OK;
}

/* Sets *count, also on failure, to how many crops have memory. */
static rn_status cut_group(job *j, int first, int *count) {
    const rn_type type = j->source.type == RN_U8 ? RN_U8 : RN_F32;
    for (int64_t pixels = 0; *count < GROUP && first + *count < j->boxes->height && pixels < GROUP_PIXELS;
         ++*count) {
        int width = 0, height = 0;
        RN_TRY(size_crop(j, first + *count, &width, &height));
        RN_TRY(rn_new_pixels(j->context, type, width, height, j->source.channels, &j->crops[*count]));
        pixels += (int64_t)width * height;
    }
    const rn_array boxes = rn_array_region(j->boxes, 0, first, 4, *count);
    RN_TRY(rn_crop_resize_each(j->context, &j->source, 1, &boxes, j->crops, &j->options.crop));
    return rn_synchronize(j->context);
}

static rn_status open_crop(job *j, int index, int place) {
    rn_picture crop = *j->picture;
    crop.pixels = j->crops[place];
    if (j->weighted || crop.pixels.type != j->picture->pixels.type) {
        rn_array *finished = &j->finished[place];
        RN_TRY(rn_new_pixels(j->context, j->picture->pixels.type, crop.pixels.width, crop.pixels.height,
                             crop.pixels.channels, finished));
        RN_TRY(j->weighted ? rn_unpremultiply(j->context, &crop.pixels, finished)
                           : rn_convert(j->context, &crop.pixels, finished, 1, 0));
        crop.pixels = *finished;
    }
    char path[PATH_SIZE];
    RN_TRY(name_crop(j, index, j->digits, path));
    return rn_saving_open(j->context, &j->savings[place], path, &crop, &j->options.save);
}

static rn_status write_group(job *j, int first, int *count) {
    memset(j->finished, 0, sizeof j->finished);
    memset(j->savings, 0, sizeof j->savings);
    rn_status status = cut_group(j, first, count);
    for (int i = 0; i < *count && status == RN_OK; i++) status = open_crop(j, first + i, i);
    if (status == RN_OK) rn_savings_encode(j->context, j->savings, *count);
    for (int i = 0; i < *count; i++) {
        status = rn_saving_close(j->context, &j->savings[i], status);
        j->outputs[first + i] = j->savings[i].output;
        free(j->crops[i].data);
        free(j->finished[i].data);
    }
    return status;
}

static rn_status write_crops(job *j, bool *made_folder) {
    int width, height;
    for (int i = 0; i < j->boxes->height; i++) RN_TRY(size_crop(j, i, &width, &height));
    RN_TRY(check_leftovers(j));
    RN_TRY(rn_make_folder(j->context, j->folder, made_folder));
    if (!rn_is_folder(j->folder))
        return rn_fail(j->context, RN_ERROR_OUTPUT, "%s: exists, and is not a folder", j->folder);
    if (j->weighted) {
        RN_TRY(rn_premultiply(j->context, &j->picture->pixels, &j->source));
        rn_premultiply_colour(&j->picture->pixels, j->options.crop.fill);
    }
    for (int done = 0; done < j->boxes->height;) {
        int count = 0;
        RN_TRY(write_group(j, done, &count));
        RN_TRY(report(j->context, &j->options.save, done += count, j->boxes->height));
    }
    return RN_OK;
}

rn_status rn_write_crops(rn_context *context, const char *folder, const rn_picture *picture,
                         const rn_array *boxes, const rn_crop_file_options *options) {
    job j = {.context = context,
             .folder = folder,
             .picture = picture,
             .boxes = boxes,
             .options = options ? *options : rn_crop_file_defaults(),
             .digits = LEAST_DIGITS};
    RN_TRY(check_call(context, folder, picture, boxes, &j.options));
    const rn_crop_options plain = rn_crop_defaults();
    rn_crop_options *crop = &j.options.crop;
    crop->scale = plain.scale;
    for (int c = 0; c < 4; c++)
        crop->order[c] = plain.order[c], crop->mean[c] = plain.mean[c],
        crop->deviation[c] = plain.deviation[c];
    if (!j.options.extension) j.options.extension = rn_white_of(picture->pixels.type) == 1 ? "tif" : "png";
    for (int limit = 10000; limit < boxes->height; limit *= 10) j.digits++;
    j.weighted = rn_has_alpha(&picture->pixels) && crop->interpolation != RN_INTERPOLATE_NEAREST;
    if (!j.weighted) j.source = picture->pixels;
    j.outputs = calloc((size_t)boxes->height + 1, sizeof *j.outputs);
    if (!j.outputs) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");

    bool made_folder = false;
    rn_status status = write_crops(&j, &made_folder);
    for (int i = 0; i < boxes->height; i++) status = rn_output_end(context, &j.outputs[i], status);
    if (status != RN_OK && made_folder) remove(folder);
    if (j.weighted) free(j.source.data);
    free(j.outputs);
    return status;
}

/* Version 1.0: a Python dictionary, padded so that the data starts at byte 128. */
static void write_npy_header(FILE *file, const rn_array *crop, int count, bool interleaved) {
    enum { TEXT_BYTES = 118 };
    const int sides[] = {crop->channels, crop->height, crop->width, crop->channels},
              *shape = sides + interleaved;
    const char order = (char)(crop->type == RN_U8 ? '|' : __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<');
    fprintf(file, "\x93NUMPY%c%c%c%c", 1, 0, TEXT_BYTES, 0);
    const int used = fprintf(
        file, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%d, %d, %d, %d), }", order,
        crop->type == RN_U8 ? 'u' : 'f', rn_type_size(crop->type), count, shape[0], shape[1], shape[2]);
    fprintf(file, "%*s\n", TEXT_BYTES - 1 - used, "");
}

static rn_status write_batch(rn_context *context, rn_output *output, const rn_array *source,
                             const rn_array *boxes, const rn_crop_file_options *options, rn_array *room) {
    const int channels = options->channels ? options->channels : source->channels;
    const int group = (int)fmax(1, fmin(GROUP_PIXELS / ((double)options->width * options->height),
                                        fmin(boxes->height, RN_MAX_SIDE / (double)options->height)));
    RN_TRY(rn_new_pixels(context, options->type, options->width, options->height * group, channels, room));
    rn_array crop = rn_array_region(room, 0, 0, options->width, options->height);
    const int64_t bytes = crop.row_stride * crop.height;
    if (!options->interleaved)
        crop.pixel_stride /= channels, crop.row_stride /= channels, crop.channel_stride = bytes / channels;
    write_npy_header(output->file, &crop, boxes->height, options->interleaved);
    for (int done = 0; done < boxes->height;) {
        const int count = boxes->height - done < group ? boxes->height - done : group;
        const rn_array some = rn_array_region(boxes, 0, done, 4, count);
        RN_TRY(rn_crop_resize(context, source, 1, &some, &crop, bytes, &options->crop));
        RN_TRY(rn_synchronize(context));
        if (fwrite(crop.data, (size_t)bytes, (size_t)count, output->file) != (size_t)count)
            return rn_output_failed(context, output);
        RN_TRY(report(context, &options->save, done += count, boxes->height));
    }
    return RN_OK;
}

rn_status rn_write_crop_batch(rn_context *context, const char *path, const rn_picture *picture,
                              const rn_array *boxes, const rn_crop_file_options *options) {
    if (!options || !options->width ||
        (options->type != RN_U8 && options->type != RN_F16 && options->type != RN_F32))
        return rn_fail(context, RN_ERROR_ARGUMENT, "a batch needs a size, and the type u8, f16 or f32");
    RN_TRY(check_call(context, path, picture, boxes, options));
    rn_output output;
    rn_array room = {0};
    rn_status status = rn_output_open(context, &output, path, options->save.force, options->save.inputs,
                                      options->save.input_count);
    if (status == RN_OK) status = write_batch(context, &output, &picture->pixels, boxes, options, &room);
    free(room.data);
    return rn_output_end(context, &output, status);
}
