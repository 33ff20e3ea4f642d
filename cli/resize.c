#include <math.h>

#include "pictures.h"

static const char help[] =
    "Usage: rensha resize PICTURE -o OUT --size WxH|--width W|--height H|--scale S [OPTION]...\n"
    "Resizes a PNG, JPEG or TIFF, and keeps its depth, alpha and colour profile.\n\n"
    "  -o, --output OUT     .png, .jpg or .tif\n"
    "  --size WxH\n"
    "  --width W, --height H   one alone keeps the shape, as do --size Wx and --size xH\n"
    "  --scale S            such as 0.5\n"
    "  --fit                keep the shape, as large as fits in --size\n"
    "  --interpolation I    nearest, linear, cubic, area or lanczos (cubic)\n" CLI_ANTIALIAS_HELP
    "  --border B           constant, replicate, reflect, reflect-101 or wrap (none)\n" CLI_PICTURE_HELP
    "\nExample: rensha resize photo.jpg --width 1024 -o small.jpg\n";

static rn_status resize(const cli_edit *edit, const rn_array *result, const void *user) {
    (void)user;
    rn_resize_options options = rn_resize_defaults();
    options.interpolation = edit->interpolation, options.antialias = edit->antialias;
    if (edit->has_border) options.border = &edit->border;
    return rn_resize_with_alpha(edit->context, &edit->picture.pixels, result, &options);
}

static rn_status write_resized(const cli_edit *edit, double scale, bool fit) {
    const double width = edit->picture.pixels.width, height = edit->picture.pixels.height;
    if (edit->width && edit->height && !fit)
        return cli_write_edit(edit, edit->width, edit->height, resize, NULL);
    if (!scale)
        scale = fmin(edit->width ? edit->width / width : INFINITY,
                     edit->height ? edit->height / height : INFINITY);
    return cli_write_edit(edit, fmax(round(width * scale), 1), fmax(round(height * scale), 1), resize, NULL);
}

static int run(int count, char **arguments) {
    enum { WIDTH = CLI_OWN_OPTION, HEIGHT, SCALE, FIT };
    static const struct option options[] = {{"width", 1, NULL, WIDTH},
                                            {"height", 1, NULL, HEIGHT},
                                            {"scale", 1, NULL, SCALE},
                                            {"fit", 0, NULL, FIT},
                                            CLI_RESIZING_OPTIONS};
    cli_edit edit = cli_edit_defaults(RN_INTERPOLATE_CUBIC);
    double scale = 0;
    bool fit = false;
    for (int option; (option = cli_next_option(&cli_resize, count, arguments, options)) != -1;) {
        switch (option) {
        case WIDTH: edit.width = cli_integer("--width", optarg, 1, RN_MAX_SIDE); break;
        case HEIGHT: edit.height = cli_integer("--height", optarg, 1, RN_MAX_SIDE); break;
        case SCALE: scale = cli_number("--scale", optarg, 1e-6, RN_MAX_SIDE); break;
        case FIT: fit = true; break;
        default: cli_parse_edit(option, &edit); break;
        }
    }
    if (!scale == !(edit.width || edit.height))
        cli_wrong_call("resize needs either a size or --scale; see 'rensha resize --help'");
    rn_status status = cli_start_edit(&cli_resize, count, arguments, &edit);
    if (status == RN_OK) status = write_resized(&edit, scale, fit);
    return cli_end_edit(&edit, status);
}

const cli_command cli_resize = {"resize", "resize a picture", help, run};
