#include "train/photos.h"

#include <errno.h>
#include <fts.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "core/context.h"
#include "io/files.h"

enum { LEAST_SIDE = 64, HIGHEST_ISO = 400 };

typedef struct search {
    rn_context *context;
    const rn_train_options *options;
    const char *output;
    rn_photos *photos;
    size_t bytes, budget;
} search;

void rn_notice(const rn_train_options *options, const char *format, ...) {
    char line[RN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (options->notice) options->notice(options->user, line);
}

static bool is_named_as_photo(const char *path) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof endings / sizeof *endings; i++)
        if (strcasecmp(dot, endings[i]) == 0) return true;
    return false;
}

static rn_status read_planes(rn_context *context, const char *path, rn_array *planes) {
    rn_array pixels = {0};
    rn_raw_info raw;
    rn_status status;
    const bool is_raw = rn_probe_raw(context, path, &raw) == RN_OK && !raw.is_picture;
    const bool is_bayer = is_raw && raw.sensor.period == 2;
    if (is_named_as_photo(path) && !is_bayer) { /* some cameras name RAW files .TIF */
        status = rn_read_photo(context, path, &pixels);
        if (status == RN_OK) status = rn_reduce_photo(context, &pixels, planes);
    } else if (!is_raw) {
        status =
            rn_fail(context, RN_ERROR_INPUT, "%s: neither named as a photo nor a readable RAW file", path);
    } else if (!is_bayer) {
        status = rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: only Bayer mosaics can be used, and this is %s",
                         path, raw.layout);
    } else if (raw.camera.iso > HIGHEST_ISO) {
        status = rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: ISO %g is over %d", path, raw.camera.iso,
                         HIGHEST_ISO);
    } else {
        status = rn_read_raw(context, path, &raw, &pixels);
        if (status == RN_OK) status = rn_reduce_raw(context, &pixels, &raw.sensor, planes);
    }
    rn_array_destroy(context, &pixels);
    if (status != RN_OK || (planes->width >= LEAST_SIDE && planes->height >= 3 * LEAST_SIDE)) return status;
    return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: it leaves under %d pixels a side", path, LEAST_SIDE);
}

static void measure_detail(const rn_array *planes, rn_photo *photo) {
    const int width = planes->width, height = planes->height / 3;
    const float share = (float)(RN_REGIONS * RN_REGIONS) / ((float)width * (float)height);
    memset(photo->detail, 0, sizeof photo->detail);
    for (int y = 1; y < height - 1; y++) {
        const uint16_t *green = (const uint16_t *)planes->data + (ptrdiff_t)(height + y) * width;
        for (int x = 1; x < width - 1; x++) {
            const float detail =
                (float)(4 * green[x] - green[x - 1] - green[x + 1] - green[x - width] - green[x + width]);
            photo->detail[y * RN_REGIONS / height][x * RN_REGIONS / width] += detail * detail * share;
        }
    }
}

static rn_status keep(search *s, const char *path, const rn_array *planes) {
    rn_photos *photos = s->photos;
    const size_t bytes = (size_t)planes->row_stride * (size_t)planes->height;
    const uint32_t checksum = (uint32_t)crc32_z(0, planes->data, bytes);
    for (int i = 0; i < photos->count; i++)
        if (photos->photo[i].checksum == checksum)
            return rn_fail(s->context, RN_ERROR_UNSUPPORTED, "%s: the same picture as another", path);
    if ((s->bytes += bytes) > s->budget)
        return rn_fail(s->context, RN_ERROR_MEMORY,
                       "%s: with %d others it is over %zu MB, half of the free memory", path, photos->count,
                       s->budget / 1000000);
    rn_photo *grown = realloc(photos->photo, (size_t)(photos->count + 1) * sizeof *grown);
    if (!grown) return rn_fail(s->context, RN_ERROR_MEMORY, "out of memory");
    photos->photo = grown;
    rn_photo *photo = &grown[photos->count];
    /* One more row, as samples are read two at a time. */
    RN_TRY(rn_array_create(s->context, RN_U16, s->context->device, planes->width, planes->height + 1, 1,
                           &photo->planes));
    photo->planes.height--, photo->checksum = checksum, photos->count++;
    measure_detail(planes, photo);
    RN_TRY(rn_copy(s->context, planes, &photo->planes));
    return rn_synchronize(s->context);
}

static rn_status add_file(search *s, const char *path) {
    rn_array planes = {0};
    rn_status status = read_planes(s->context, path, &planes);
    if (status == RN_OK &&
        (rn_same_place(path, s->output) || (s->options->log && rn_same_place(path, s->options->log))))
        status = rn_fail(s->context, RN_ERROR_ARGUMENT, "%s: is an input, which is never replaced", path);
    if (status == RN_OK) status = keep(s, path, &planes);
    const bool skipped = status == RN_ERROR_INPUT || status == RN_ERROR_UNSUPPORTED;
    if (skipped) rn_notice(s->options, "Skipped %s", rn_message(s->context));
    rn_array_destroy(s->context, &planes);
    RN_TRY(rn_ask_progress(s->context, s->options->progress, s->options->user, 0));
    return skipped ? RN_OK : status;
}

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

static rn_status add_tree(search *s, const char *path) {
    char *const roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree) return rn_fail(s->context, RN_ERROR_INPUT, "'%s': %s", path, strerror(errno));
    rn_status status = RN_OK;
    for (FTSENT *entry; status == RN_OK && (entry = fts_read(tree));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            status =
                rn_fail(s->context, RN_ERROR_INPUT, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE)
            status = add_file(s, entry->fts_path);
    }
    fts_close(tree);
    return status;
}

static int by_checksum(const void *a, const void *b) {
    const uint32_t one = ((const rn_photo *)a)->checksum, other = ((const rn_photo *)b)->checksum;
    return (one > other) - (one < other);
}

rn_status rn_photos_read(rn_context *context, const char *const *paths, int count, const char *output,
                         const rn_train_options *options, rn_photos *photos) {
    search s = {context, options, output, photos, 0, 0};
    *photos = (rn_photos){0};
    RN_TRY(rn_default_budget(context, &s.budget));
    for (int i = 0; i < count; i++) RN_TRY(add_tree(&s, paths[i]));
    if (!photos->count)
        return rn_fail(context, RN_ERROR_INPUT, "%s%s: no usable PNG, JPEG, TIFF or Bayer RAW picture",
                       paths[0], count > 1 ? " and the rest" : "");
    qsort(photos->photo, (size_t)photos->count, sizeof *photos->photo, by_checksum);
    return RN_OK;
}

void rn_photos_free(rn_context *context, rn_photos *photos) {
    for (int i = 0; i < photos->count; i++) rn_array_destroy(context, &photos->photo[i].planes);
    free(photos->photo);
    *photos = (rn_photos){0};
}

uint32_t rn_photos_checksum(const rn_photos *photos) {
    uLong sum = 0;
    for (int i = 0; i < photos->count; i++)
        sum = crc32(sum, (const Bytef *)&photos->photo[i].checksum, sizeof(uint32_t));
    return (uint32_t)sum;
}
