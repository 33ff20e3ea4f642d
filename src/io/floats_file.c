#include "io/floats_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/try.h"
#include "io/alpha.h"

bool rn_names_floats(const rn_floats_format *format, const char *path) {
    return strrchr(path, '.') && strcasecmp(strrchr(path, '.'), format->ending) == 0;
}

rn_status rn_read_rest(rn_context *context, const rn_floats_format *format, const char *path, FILE *file,
                       int width, int height, rn_array *floats) {
    if (width < 1 || height < 1 || width > RN_MAX_SIDE || height > RN_MAX_SIDE)
        return rn_fail(context, RN_ERROR_INPUT, "%s: claims a size of %dx%d", path, width, height);
    const int64_t bytes = (int64_t)width * height * format->channels * (int64_t)sizeof(float),
                  whole = ftell(file) + bytes;
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && about.st_size != whole)
        return rn_fail(context, RN_ERROR_INPUT, "%s: has %lld bytes, but %s of %dx%d has %lld", path,
                       (long long)about.st_size, format->content, width, height, (long long)whole);
    RN_TRY(rn_new_pixels(context, RN_F32, width, height, format->channels, floats));
    return fread(floats->data, (size_t)bytes, 1, file) == 1
               ? RN_OK
               : rn_fail(context, RN_ERROR_INPUT, "%s: cannot be read", path);
}

rn_status rn_read_floats(rn_context *context, const rn_floats_format *format, const char *path,
                         rn_array *floats) {
    if (!floats) return rn_fail(context, RN_ERROR_ARGUMENT, "an array is needed for %s", format->content);
    *floats = (rn_array){0};
    char message[RN_MESSAGE_SIZE];
    FILE *file;
    rn_status status = rn_open_input(path, &file, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    status = format->read(context, path, file, floats);
    fclose(file);
    if (status != RN_OK) free(floats->data), *floats = (rn_array){0};
    return status;
}

rn_status rn_print_floats(rn_context *context, const rn_floats_format *format, rn_output *output,
                          const rn_array *packed) {
    return format->print(output->file, packed) ? RN_OK : rn_output_failed(context, output);
}

rn_status rn_write_floats(rn_context *context, const rn_floats_format *format, const char *path,
                          const rn_array *floats, const rn_save_options *options) {
    if (!path || !floats)
        return rn_fail(context, RN_ERROR_ARGUMENT, "writing takes a path and %s", format->content);
    if (!rn_names_floats(format, path))
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: the name must end in %s", path, format->ending);
    if (floats->type != RN_F32 || floats->channels != format->channels || floats->width < 1 ||
        floats->height < 1)
        return rn_fail(context, RN_ERROR_ARGUMENT, "%s: %s must have pixels, of %s of f32", path,
                       format->content, format->channels == 1 ? "one channel" : "two channels");
    const rn_save_options chosen = options ? *options : rn_save_defaults();
    rn_output output;
    rn_array packed = {0};
    rn_status status =
        rn_output_open(context, &output, path, chosen.force, chosen.inputs, chosen.input_count);
    if (status == RN_OK)
        status = rn_new_pixels(context, RN_F32, floats->width, floats->height, floats->channels, &packed);
    if (status == RN_OK) status = rn_copy(context, floats, &packed);
    if (status == RN_OK) status = rn_print_floats(context, format, &output, &packed);
    free(packed.data);
    return rn_output_end(context, &output, status);
}
