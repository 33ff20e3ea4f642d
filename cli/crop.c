#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/array.h"
#include "core/try.h"
#include "pictures.h"
#include "rensha/boxes.h"

static const char help[] =
    "Usage: rensha crop PICTURE --boxes FILE -o FOLDER|BATCH.npy [OPTION]...\n"
    "Cuts boxes out of a PNG, JPEG or TIFF.\n\n"
    "  --boxes FILE         CSV with x0,y0,x1,y1 in pixels in each row. A header may name the columns so, or "
    "as\n"
    "                       xmin,ymin,xmax,ymax, left,top,right,bottom, x,y,width,height or "
    "cx,cy,width,height\n"
    "  --relative           its numbers are parts of the picture's width and height, not pixels\n"
    "  -o, --output OUT     a folder for 0000.png ..., or a NumPy file\n"
    "  --size WxH           of every crop (each box's own; a batch needs it)\n"
    "  --letterbox          keep each box's shape, amid --fill\n"
    "  --format F           of the pictures: png, jpg or tif (png, or tif for floats)\n"
    "  --interpolation I    nearest, linear, cubic, area or lanczos (linear)\n" CLI_ANTIALIAS_HELP
    "  --border B           off the picture: constant, replicate, reflect, reflect-101 or wrap "
    "(constant)\n" CLI_PICTURE_HELP "A batch holds (value - mean) / std, with white at 1:\n"
    "  --mean M[,M...], --std S[,S...]   one number, or one for each channel; three make any picture RGB (0, "
    "1)\n"
    "  --white W            the value of white before that, such as 255 (1, or 255 in u8)\n"
    "  --type T             f32, f16 or u8 (f32)\n"
    "  --layout L           nchw or nhwc (nchw)\n"
    "  --bgr                blue first, also in --mean and --std\n\n"
    "Example: rensha crop street.jpg --boxes cars.csv --size 224x224 -o cars.npy\n";

enum { BOXES = CLI_OWN_OPTION, RELATIVE, LETTERBOX, FORMAT, MEAN, STD, WHITE, TYPE, LAYOUT, BGR };

typedef struct cropping {
    rn_crop_file_options options;
    double white; /* 0: by the type */
    bool relative, is_batch, has_batch_option, bgr;
} cropping;

/* A list for several channels says how many the batch has. */
static void parse_list(const char *option, double *values, int *channels) {
    const int count = cli_numbers(optarg, values, 4);
    if (!count) cli_wrong_call("%s takes up to 4 numbers with commas between them, not '%s'", option, optarg);
    if (count > 1 && *channels && *channels != count) cli_wrong_call("--mean and --std differ in length");
    if (count > 1) *channels = count;
    for (int c = count; c < 4; c++) values[c] = values[0];
}

static void parse_batch(int option, cropping *c) {
    static const rn_type types[] = {RN_F32, RN_F16, RN_U8};
    rn_crop_file_options *options = &c->options;
    c->has_batch_option = true;
    switch (option) {
    case MEAN: parse_list("--mean", options->crop.mean, &options->channels); break;
    case STD: parse_list("--std", options->crop.deviation, &options->channels); break;
    case WHITE: c->white = cli_number("--white", optarg, 1e-6, 1e9); break;
    case TYPE: options->type = types[cli_choice("--type", optarg, "f32|f16|u8")]; break;
    case LAYOUT: options->interleaved = cli_choice("--layout", optarg, "nchw|nhwc"); break;
    default: c->bgr = true; break;
    }
}

static bool ends_in(const char *path, const char *ending) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    return extension && strcasecmp(extension, ending) == 0;
}

static void check_call(const cli_edit *edit, const cropping *c) {
    const char *const pictures[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff"};
    if (!edit->inputs[1]) cli_wrong_call("crop needs --boxes FILE; see 'rensha crop --help'");
    for (size_t i = 0; i < sizeof pictures / sizeof *pictures; i++)
        if (ends_in(edit->output, pictures[i]))
            cli_wrong_call("-o takes a folder or a .npy file, not the picture %s", edit->output);
    if (!edit->width != !edit->height) cli_wrong_call("--size takes both sides, as in 224x224");
    if (!edit->width && (c->is_batch || c->options.crop.letterbox))
        cli_wrong_call("%s needs --size", c->is_batch ? "a batch" : "--letterbox");
    if (!c->is_batch && c->has_batch_option)
        cli_wrong_call("--mean, --std, --white, --type, --layout and --bgr are for -o BATCH.npy");
    if (c->is_batch && c->options.extension) cli_wrong_call("--format is for a folder of pictures");
    for (int i = 0; i < 4; i++)
        if (c->options.crop.deviation[i] == 0) cli_wrong_call("--std cannot be 0");
}

static rn_status fit_batch(const cli_edit *edit, cropping *c) {
    const rn_array *pixels = &edit->picture.pixels;
    rn_crop_options *crop = &c->options.crop;
    const int channels = c->options.channels;
    if (channels && channels != 3 && channels != pixels->channels)
        return rn_fail(edit->context, RN_ERROR_ARGUMENT,
                       "--mean and --std are for %d channels, and %s has %d", channels, edit->inputs[0],
                       pixels->channels);
    if (pixels->channels < 3 && channels == 3) memset(crop->order, 0, sizeof crop->order);
    if (pixels->channels >= 3 && c->bgr) crop->order[0] = 2, crop->order[2] = 0;
    const double white = c->white ? c->white : c->options.type == RN_U8 ? 255 : 1;
    for (int i = 0; i < 4 && !c->white && pixels->type != RN_F32; i++)
        if (crop->mean[i] > white)
            return rn_fail(edit->context, RN_ERROR_ARGUMENT,
                           "--mean %g lies above white, which is %g; say which is meant with --white, such "
                           "as --white 255",
                           crop->mean[i], white);
    crop->scale = white / rn_white_of(pixels->type);
    return RN_OK;
}

/* Brings the boxes to pixels, and refuses those that cannot be meant. */
static rn_status fit_boxes(const cli_edit *edit, bool relative, const rn_array *boxes) {
    const int sides[] = {edit->picture.pixels.width, edit->picture.pixels.height};
    double *values = boxes->data;
    bool all_small = true, any_fraction = false;
    for (int i = 0; i < 4 * boxes->height; i++) {
        all_small &= values[i] > -1 && values[i] < 2, any_fraction |= values[i] != (int)values[i];
        if (relative) values[i] *= sides[i % 2];
    }
    if (relative || !all_small || !any_fraction || (sides[0] <= 16 && sides[1] <= 16)) return RN_OK;
    return rn_fail(edit->context, RN_ERROR_INPUT,
                   "%s: every box lies in the first two pixels; for parts of the picture, say --relative",
                   edit->inputs[1]);
}

static rn_status write_crops(const cli_edit *edit, cropping *c, rn_array *boxes) {
    rn_crop_file_options *options = &c->options;
    options->save = edit->save, options->width = edit->width, options->height = edit->height;
    options->crop.interpolation = edit->interpolation, options->crop.antialias = edit->antialias;
    options->crop.border = edit->border.mode;
    memcpy(options->crop.fill, edit->border.value, sizeof options->crop.fill);
    if (c->is_batch) RN_TRY(fit_batch(edit, c));
    RN_TRY(rn_read_boxes(edit->context, edit->inputs[1], boxes));
    RN_TRY(fit_boxes(edit, c->relative, boxes));
    RN_TRY(rn_check_boxes(edit->context, edit->inputs[1], &edit->picture, boxes));
    cli_catch_interrupts();
    RN_TRY((c->is_batch ? rn_write_crop_batch : rn_write_crops)(edit->context, edit->output, &edit->picture,
                                                                boxes, options));
    printf("Wrote %d crop%s to ", boxes->height, boxes->height == 1 ? "" : "s");
    cli_print_line("", edit->output);
    return RN_OK;
}

static int run(int count, char **arguments) {
    static const char *const formats[] = {"png", "jpg", "tif", "jpeg", "tiff"};
    static const struct option options[] = {{"boxes", 1, NULL, BOXES},
                                            {"relative", 0, NULL, RELATIVE},
                                            {"letterbox", 0, NULL, LETTERBOX},
                                            {"format", 1, NULL, FORMAT},
                                            {"mean", 1, NULL, MEAN},
                                            {"std", 1, NULL, STD},
                                            {"white", 1, NULL, WHITE},
                                            {"type", 1, NULL, TYPE},
                                            {"layout", 1, NULL, LAYOUT},
                                            {"bgr", 0, NULL, BGR},
                                            CLI_RESIZING_OPTIONS};
    cli_edit edit = cli_edit_defaults(RN_INTERPOLATE_LINEAR);
    cropping c = {.options = rn_crop_file_defaults()};
    for (int option; (option = cli_next_option(&cli_crop, count, arguments, options)) != -1;) {
        switch (option) {
        case BOXES: edit.inputs[1] = optarg; break;
        case RELATIVE: c.relative = true; break;
        case LETTERBOX: c.options.crop.letterbox = true; break;
        case FORMAT:
            c.options.extension = formats[cli_choice("--format", optarg, "png|jpg|tif|jpeg|tiff")];
            break;
        default: option >= MEAN ? parse_batch(option, &c) : cli_parse_edit(option, &edit); break;
        }
    }
    c.is_batch = ends_in(edit.output, ".npy");
    check_call(&edit, &c);
    rn_array boxes = {0};
    rn_status status = cli_start_edit(&cli_crop, count, arguments, &edit);
    if (status == RN_OK) status = write_crops(&edit, &c, &boxes);
    free(boxes.data);
    return cli_end_edit(&edit, status);
}

const cli_command cli_crop = {"crop", "cut boxes out of a picture, as pictures or a batch", help, run};
