#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/matrix.h"
#include "pictures.h"

static const char help[] =
    "Usage: rensha warp PICTURE -o OUT --matrix M|--rotate DEGREES [OPTION]...\n"
    "Warps or rotates a PNG, JPEG or TIFF, and keeps its depth, alpha and colour profile.\n\n"
    "  -o, --output OUT     .png, .jpg or .tif\n"
    "  --matrix M           6 numbers (affine) or 9 (perspective), row by row, from the picture's x, y, 1 "
    "to\n"
    "                       the result's; the first pixel's centre is 0, 0\n"
    "  --inverse            the matrix maps the result to the picture\n"
    "  --rotate DEGREES     anticlockwise, about the centre\n"
    "  --size WxH           of the result (the picture's)\n"
    "  --expand             move and size the result so that it holds the whole picture\n"
    "  --interpolation I    nearest, linear, cubic or lanczos (linear)\n"
    "  --border B           constant, replicate, reflect, reflect-101 or wrap (constant)\n" CLI_PICTURE_HELP
    "\nExample: rensha warp scan.png --rotate -1.5 --fill 255 -o straight.png\n";

typedef struct warping {
    rn_matrix matrix;
    bool has_matrix, rotates, inverse, expands;
    double degrees;
} warping;

/* As it is typed, or pasted from NumPy, MATLAB or JSON. */
static rn_matrix parse_matrix(const char *text) {
    static const char between[] = " \t\r\n,;[]()";
    rn_matrix matrix = {{{0}, {0}, {0, 0, 1}}};
    const char *at = text + strspn(text, between);
    int count = 0;
    for (char *end; *at && count < 9; at = end + strspn(end, between), count++) {
        const double value = matrix.m[count / 3][count % 3] = strtod(at, &end);
        if (end == at || !strchr(between, *end) || !isfinite(value)) break;
    }
    if (*at || (count != 6 && count != 9)) cli_wrong_call("--matrix takes 6 or 9 numbers, not '%s'", text);
    return matrix;
}

/* Takes the picture's centre to the result's. Quarter turns are exact. */
static rn_matrix rotation(double degrees, const rn_array *picture, double width, double height) {
    double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    if (fmod(degrees, 90) == 0) c = rint(c), s = rint(s);
    const double x = (picture->width - 1) / 2.0, y = (picture->height - 1) / 2.0;
    return (rn_matrix){
        {{c, s, (width - 1) / 2 - c * x - s * y}, {-s, c, (height - 1) / 2 + s * x - c * y}, {0, 0, 1}}};
}

/* False if the picture reaches the horizon, or the matrix has no inverse. */
static bool expand(warping *w, const rn_array *picture, double *size) {
    if (w->inverse) w->matrix = rn_inverse(w->matrix), w->inverse = false;
    double (*m)[3] = w->matrix.m, low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        const double x = (corner & 1 ? picture->width : 0) - 0.5,
                     y = (corner & 2 ? picture->height : 0) - 0.5;
        const double depth = m[2][0] * x + m[2][1] * y + m[2][2];
        if (!(depth * m[2][2] > 0)) return false;
        for (int i = 0; i < 2; i++) {
            const double place = (m[i][0] * x + m[i][1] * y + m[i][2]) / depth;
            low[i] = fmin(low[i], place), high[i] = fmax(high[i], place);
        }
    }
    for (int i = 0; i < 2; i++) {
        size[i] = fmax(ceil(high[i] - low[i] - 1e-6), 1);
        for (int k = 0; k < 3; k++) m[i][k] += (size[i] - 1 - low[i] - high[i]) / 2 * m[2][k];
    }
    return true;
}

static rn_status warp(const cli_edit *edit, const rn_array *result, const void *user) {
    const warping *w = user;
    rn_warp_options options = rn_warp_defaults();
    options.interpolation = edit->interpolation, options.inverse = w->inverse, options.border = &edit->border;
    return rn_warp_with_alpha(edit->context, &edit->picture.pixels, result, (const double *)&w->matrix,
                              &options);
}

static rn_status write_warped(const cli_edit *edit, warping *w) {
    const rn_array *picture = &edit->picture.pixels;
    double size[] = {edit->width ? edit->width : picture->width,
                     edit->height ? edit->height : picture->height};
    if (w->rotates) w->matrix = rotation(w->degrees, picture, size[0], size[1]);
    if (w->expands && !expand(w, picture, size))
        return rn_fail(edit->context, RN_ERROR_ARGUMENT,
                       "--expand finds no bounds: the matrix takes part of the picture to infinity");
    return cli_write_edit(edit, size[0], size[1], warp, w);
}

static int run(int count, char **arguments) {
    enum { MATRIX = CLI_OWN_OPTION, INVERSE, ROTATE, EXPAND };
    static const struct option options[] = {{"matrix", 1, NULL, MATRIX},
                                            {"inverse", 0, NULL, INVERSE},
                                            {"rotate", 1, NULL, ROTATE},
                                            {"expand", 0, NULL, EXPAND},
                                            CLI_PICTURE_OPTIONS};
    cli_edit edit = cli_edit_defaults(RN_INTERPOLATE_LINEAR);
    warping w = {0};
    for (int option; (option = cli_next_option(&cli_warp, count, arguments, options)) != -1;) {
        switch (option) {
        case MATRIX: w.matrix = parse_matrix(optarg), w.has_matrix = true; break;
        case INVERSE: w.inverse = true; break;
        case ROTATE: w.degrees = cli_number("--rotate", optarg, -360, 360), w.rotates = true; break;
        case EXPAND: w.expands = true; break;
        default: cli_parse_edit(option, &edit); break;
        }
    }
    if (w.has_matrix == w.rotates)
        cli_wrong_call("warp needs either --matrix or --rotate; see 'rensha warp --help'");
    if (w.inverse && w.rotates)
        cli_wrong_call("--inverse goes with --matrix; a negative angle turns clockwise");
    if (w.expands && (edit.width || edit.height))
        cli_wrong_call("--expand chooses the size, so it takes no --size");
    if (edit.interpolation == RN_INTERPOLATE_AREA)
        cli_wrong_call("--interpolation area is for resize and crop");
    rn_status status = cli_start_edit(&cli_warp, count, arguments, &edit);
    if (status == RN_OK) status = write_warped(&edit, &w);
    return cli_end_edit(&edit, status);
}

const cli_command cli_warp = {"warp", "warp or rotate a picture", help, run};
