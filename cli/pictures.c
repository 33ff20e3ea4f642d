#include "pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/try.h"

cli_edit cli_edit_defaults(rn_interpolation interpolation) {
    return (cli_edit){.interpolation = interpolation, .antialias = true, .save = rn_save_defaults()};
}

static void parse_size(char *text, cli_edit *edit) {
    const char *height = cli_split("--size", text, "xX,", "WxH");
    edit->width = *text ? cli_integer("--size", text, 1, RN_MAX_SIDE) : 0;
    edit->height = *height || !*text ? cli_integer("--size", height, 1, RN_MAX_SIDE) : 0;
}

void cli_parse_edit(int option, cli_edit *edit) {
    switch (option) {
    case 'o': edit->output = cli_only_output(edit->output); break;
    case CLI_SIZE: parse_size(optarg, edit); break;
    case CLI_INTERPOLATION:
        edit->interpolation =
            (rn_interpolation)cli_choice("--interpolation", optarg, "nearest|linear|cubic|area|lanczos");
        edit->antialias = edit->antialias && edit->has_antialias;
        break;
    case CLI_ANTIALIAS:
    case CLI_NO_ANTIALIAS: edit->has_antialias = true, edit->antialias = option == CLI_ANTIALIAS; break;
    case CLI_BORDER:
        edit->border.mode =
            (rn_border_mode)cli_choice("--border", optarg, "constant|replicate|reflect|reflect-101|wrap");
        edit->has_border = true;
        break;
    case CLI_FILL:
        if (!(edit->fill_count = cli_numbers(optarg, edit->border.value, 4)))
            cli_wrong_call("--fill takes up to 4 numbers with commas between them, not '%s'", optarg);
        edit->has_border = true;
        break;
    case CLI_QUALITY: edit->save.quality = cli_integer("--quality", optarg, 1, 100); break;
    case CLI_DEVICE:
    case CLI_THREADS: cli_parse_hardware(option, &edit->hardware); break;
    default: edit->save.force = true; break;
    }
}

/* One number is a grey, and a colour without alpha is opaque. */
static rn_status fit_fill(cli_edit *edit) {
    const rn_array *pixels = &edit->picture.pixels;
    const int given = edit->fill_count, colours = pixels->channels > 2 ? 3 : 1;
    const double white = rn_white_of(pixels->type);
    double *value = edit->border.value;
    if (given > 1 && given != colours && given != pixels->channels)
        return rn_fail(edit->context, RN_ERROR_ARGUMENT, "--fill has %d numbers, and %s has %d channel%s",
                       given, edit->inputs[0], pixels->channels, pixels->channels == 1 ? "" : "s");
    for (int c = 0; c < given && pixels->type != RN_F32; c++)
        if (value[c] < 0 || value[c] > white)
            return rn_fail(edit->context, RN_ERROR_ARGUMENT, "--fill takes 0 to %g for %s, not %g", white,
                           edit->inputs[0], value[c]);
    for (int c = given; given && c < pixels->channels; c++) value[c] = c < colours ? value[0] : white;
    return RN_OK;
}

rn_status cli_start_edit(const cli_command *command, int count, char **arguments, cli_edit *edit) {
    if (count - optind != 1 || !edit->output)
        cli_wrong_call("%s needs one picture and -o OUT; see 'rensha %s --help'", command->name,
                       command->name);
    edit->inputs[0] = arguments[optind];
    edit->save.inputs = edit->inputs, edit->save.input_count = 2, edit->save.progress = cli_progress;
    rn_device_info device;
    RN_TRY(cli_start_device(edit->hardware, &edit->context, &device));
    RN_TRY(rn_read_picture(edit->context, edit->inputs[0], &edit->picture));
    return fit_fill(edit);
}

rn_status cli_write_edit(const cli_edit *edit, double width, double height, cli_maker *make,
                         const void *user) {
    if (!(width <= RN_MAX_SIDE && height <= RN_MAX_SIDE && width * height <= RN_MAX_FRAME_PIXELS))
        return rn_fail(edit->context, RN_ERROR_ARGUMENT,
                       "the result would be %.10gx%.10g; %d megapixels and a side of %d are the most", width,
                       height, RN_MAX_FRAME_PIXELS / 1000000, RN_MAX_SIDE);
    rn_picture result = edit->picture;
    rn_status status = rn_array_create(edit->context, result.pixels.type, RN_CPU, (int)width, (int)height,
                                       result.pixels.channels, &result.pixels);
    RN_TRY(status);
    status = make(edit, &result.pixels, user);
    if (status == RN_OK) status = rn_synchronize(edit->context);
    cli_catch_interrupts();
    if (status == RN_OK) status = rn_write_picture(edit->context, edit->output, &result, &edit->save);
    rn_array_destroy(edit->context, &result.pixels);
    RN_TRY(status);
    cli_erase_bar();
    fputs("Wrote ", stdout);
    cli_print_text(stdout, edit->output);
    printf(" (%.0fx%.0f)\n", width, height);
    return RN_OK;
}

int cli_end_edit(cli_edit *edit, rn_status status) {
    rn_picture_destroy(&edit->picture);
    return cli_finish(edit->context, status);
}
