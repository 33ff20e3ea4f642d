/* What resize, warp and crop share. */
#ifndef RN_CLI_PICTURES_H
#define RN_CLI_PICTURES_H

#include "cli.h"
#include "rensha/picture.h"

enum {
    CLI_SIZE = CLI_LONG_OPTION,
    CLI_INTERPOLATION,
    CLI_ANTIALIAS,
    CLI_NO_ANTIALIAS,
    CLI_BORDER,
    CLI_FILL,
    CLI_QUALITY,
    CLI_FORCE,
    CLI_OWN_OPTION
};

/* The end of a command's options, without and with those for antialiasing. */
#define CLI_PICTURE_OPTIONS                                                                                \
    {"output", 1, NULL, 'o'}, {"size", 1, NULL, CLI_SIZE}, {"interpolation", 1, NULL, CLI_INTERPOLATION},  \
        {"border", 1, NULL, CLI_BORDER}, {"fill", 1, NULL, CLI_FILL}, {"border-value", 1, NULL, CLI_FILL}, \
        {"quality", 1, NULL, CLI_QUALITY}, CLI_HARDWARE_OPTIONS, {"force", 0, NULL, CLI_FORCE},            \
        {"help", 0, NULL, 'h'}, {0}
#define CLI_RESIZING_OPTIONS \
    {"antialias", 0, NULL, CLI_ANTIALIAS}, {"no-antialias", 0, NULL, CLI_NO_ANTIALIAS}, CLI_PICTURE_OPTIONS

#define CLI_ANTIALIAS_HELP \
    "  --antialias, --no-antialias   widen the filter when reducing (on, unless --interpolation is given)\n"
#define CLI_PICTURE_HELP                                                                                   \
    "  --fill V[,V...]      a constant border's value in the picture's range: grey, R,G,B, or with alpha " \
    "too\n"                                                                                                \
    "                       (0, and transparent)\n"                                                        \
    "  --quality N          of a JPEG, 1 to 100 (95)\n"                                                    \
    "  --device D           auto, cpu or cuda (auto: the CPU, which is done before a GPU has started)\n"   \
    "  --threads N          (all)\n"                                                                       \
    "  --force              replace files that exist\n"

typedef struct cli_edit {
    const char *inputs[2], *output; /* the picture, and any other file that is read */
    int width, height;              /* a side that is not given is 0 */
    rn_interpolation interpolation;
    bool has_antialias, antialias, has_border;
    rn_border border;
    int fill_count;
    rn_save_options save;
    cli_hardware hardware;

    rn_context *context;
    rn_picture picture;
} cli_edit;

cli_edit cli_edit_defaults(rn_interpolation interpolation);
void cli_parse_edit(int option, cli_edit *edit);

/* Takes the picture's name from the operands, starts the device, reads the picture and fits the border to it.
 * Always go on to cli_end_edit. */
rn_status cli_start_edit(const cli_command *command, int count, char **arguments, cli_edit *edit);

/* Makes a picture like the input, of this size, by `make`, and writes it. */
typedef rn_status cli_maker(const cli_edit *edit, const rn_array *result, const void *user);
rn_status cli_write_edit(const cli_edit *edit, double width, double height, cli_maker *make,
                         const void *user);

/* As cli_finish. */
int cli_end_edit(cli_edit *edit, rn_status status);

#endif
