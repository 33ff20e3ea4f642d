/* Makes a picture 256 pixels wide:  thumbnail IN.jpg OUT.png */
#include <rensha/picture.h>
#include <stdio.h>

enum { WIDTH = 256 };

static rn_status write_thumbnail(rn_context *context, const rn_picture *picture, const char *path) {
    const rn_array *large = &picture->pixels;
    const int height = (large->height * WIDTH + large->width - 1) / large->width;
    rn_picture small = {.icc = picture->icc, .icc_bytes = picture->icc_bytes};
    rn_resize_options options = rn_resize_defaults();
    options.antialias = true;
    rn_status status =
        rn_array_create(context, large->type, RN_CPU, WIDTH, height, large->channels, &small.pixels);
    if (status == RN_OK) status = rn_resize_with_alpha(context, large, &small.pixels, &options);
    if (status == RN_OK) status = rn_write_picture(context, path, &small, NULL);
    rn_array_destroy(context, &small.pixels);
    return status;
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("Usage: thumbnail IN OUT\n", stderr), 2;
    rn_context *context;
    rn_picture picture = {0};
    rn_status status = rn_context_create(NULL, &context);
    if (status == RN_OK) status = rn_read_picture(context, arguments[1], &picture);
    if (status == RN_OK) status = write_thumbnail(context, &picture, arguments[2]);
    if (status != RN_OK) fprintf(stderr, "thumbnail: %s\n", rn_message(context));
    rn_picture_destroy(&picture);
    rn_context_destroy(context);
    return status != RN_OK;
}
