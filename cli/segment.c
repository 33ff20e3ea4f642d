/* cutout, skin and segment: one picture in, its mask or regions out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rensha/segment_files.h"
#include "search.h"

#define MASK_HELP                                                                  \
    "  -o, --output OUT     a .png, .tif or .jpg mask, white for what was found\n" \
    "  --alpha              write the picture itself, transparent elsewhere\n"

static const char cutout_help[] =
    "Usage: rensha cutout PICTURE --box X0,Y0,X1,Y1 -o OUT [OPTION]...\n"
    "Separates an object from its ground, in a PNG, JPEG or TIFF.\n\n" MASK_HELP
    "  --box X0,Y0,X1,Y1    closely round the object, in pixels; X1 and Y1 are outside it\n"
    "  --strokes FILE       a picture of the same size, with green or white on the object and\n"
    "                       red or black on the ground. With it the box may be left out\n"
    "  --rounds N           of learning the colours and cutting (5)\n"
    "  --smoothness S       higher gives a shorter boundary (50)\n" CLI_FEATURE_HELP
    "\nExample: rensha cutout llama.jpg --box 112,106,370,371 --alpha -o llama.png\n";

static const char skin_help[] =
    "Usage: rensha skin PICTURE -o OUT [OPTION]...\n"
    "Finds what has the colour of skin, in a PNG, JPEG or TIFF.\n\n" MASK_HELP
    "  --range H,H,S,S,V,V  the ends of hue (of 180), saturation and value (172,14,25,190,16,255,\n"
    "                       and in bright pixels hues up to 19)\n"
    "  --sample X0,Y0,X1,Y1 a box of skin to take the range from\n"
    "  --smoothing N        the odd side of the square whose majority decides a pixel (by the size)\n"
    "  --closing N          the odd side of the square that closes gaps (by the size)\n"
    "  --least-area N       smaller regions are removed (a thousandth of the picture)\n"
    "  --largest            keep only the largest region\n" CLI_FEATURE_HELP
    "\nExample: rensha skin portrait.jpg --largest --alpha -o face.png\n";

static const char segment_help[] =
    "Usage: rensha segment PICTURE -o OUT [OPTION]...\n"
    "Divides a PNG, JPEG or TIFF into regions of like colour, by mean shift.\n\n"
    "  -o, --output OUT     a .png, .tif or .jpg with each region in its mean colour\n"
    "  --labels FILE        each pixel's region from 1: a .png of 16 bits, or a .tif of floats\n"
    "  --radius N           of the window, in pixels (10)\n"
    "  --colour-radius N    in levels of 255; higher gives fewer regions (10)\n"
    "  --least-area N       smaller regions join a neighbour (20)\n"
    "  --iterations N       the most for a pixel (5)\n"
    "  --filter             only smooth the picture, and keep its edges\n" CLI_FEATURE_HELP
    "\nExample: rensha segment photo.jpg --least-area 200 -o regions.png\n";

enum {
    ALPHA = CLI_OWN_OPTION,
    BOX,
    STROKES,
    ROUNDS,
    SMOOTHNESS,
    RANGE,
    SAMPLE,
    SMOOTHING,
    CLOSING,
    LEAST_AREA,
    LARGEST,
    LABELS,
    RADIUS,
    COLOUR_RADIUS,
    ITERATIONS,
    FILTER
};

static const struct option cutout_options[] = {
    {"alpha", 0, NULL, ALPHA},           {"box", 1, NULL, BOX},
    {"strokes", 1, NULL, STROKES},       {"rounds", 1, NULL, ROUNDS},
    {"smoothness", 1, NULL, SMOOTHNESS}, CLI_SEARCH_OPTIONS};
static const struct option skin_options[] = {
    {"alpha", 0, NULL, ALPHA},     {"range", 1, NULL, RANGE},
    {"sample", 1, NULL, SAMPLE},   {"smoothing", 1, NULL, SMOOTHING},
    {"closing", 1, NULL, CLOSING}, {"least-area", 1, NULL, LEAST_AREA},
    {"largest", 0, NULL, LARGEST}, CLI_SEARCH_OPTIONS};
static const struct option segment_options[] = {{"labels", 1, NULL, LABELS},
                                                {"radius", 1, NULL, RADIUS},
                                                {"colour-radius", 1, NULL, COLOUR_RADIUS},
                                                {"color-radius", 1, NULL, COLOUR_RADIUS},
                                                {"least-area", 1, NULL, LEAST_AREA},
                                                {"iterations", 1, NULL, ITERATIONS},
                                                {"filter", 0, NULL, FILTER},
                                                CLI_SEARCH_OPTIONS};

typedef struct request {
    cli_search search;
    rn_segment_file_options file;
    int box[4];
    bool has_range;
} request;

/* It may be in brackets, and have spaces for commas. A box takes in every pixel that it touches. */
static void parse_box(const char *option, request *r) {
    double corners[4];
    char *rest = optarg;
    for (int i = 0; i < 4; i++) {
        const char *start = rest + strspn(rest, i ? ", \t" : "([ ");
        corners[i] = strtod(start, &rest);
        if (rest == start || !isfinite(corners[i]) || (i == 3 && rest[strspn(rest, ")] \r\n")]))
            cli_wrong_call("%s takes X0,Y0,X1,Y1, not '%s'", option, optarg);
    }
    for (int i = 0; i < 4; i++)
        r->box[i] = (int)fmin(fmax(i < 2 ? floor(corners[i]) : ceil(corners[i]), -1e9), 1e9);
    r->file.box = r->box;
}

static void parse_range(request *r) {
    double ends[6];
    bool right = cli_numbers(optarg, ends, 6) == 6;
    for (int i = 0; right && i < 6; i++) right = ends[i] >= 0 && ends[i] <= 255 && ends[i] == floor(ends[i]);
    if (!right)
        cli_wrong_call("--range takes six whole numbers such as 5,17,38,250,51,242, not '%s'", optarg);
    for (int c = 0; c < 3; c++)
        r->file.skin.range.low[c] = (int)ends[2 * c], r->file.skin.range.high[c] = (int)ends[2 * c + 1];
    r->has_range = true, r->file.skin.range.yellower = 0;
}

static void parse_option(int option, request *r) {
    rn_segment_file_options *file = &r->file;
    switch (option) {
    case ALPHA: file->alpha = true; break;
    case BOX: parse_box("--box", r); break;
    case STROKES: file->strokes = optarg; break;
    case ROUNDS: file->cutout.rounds = cli_integer("--rounds", optarg, 1, 100); break;
    case SMOOTHNESS: file->cutout.smoothness = cli_number("--smoothness", optarg, 0, 10000); break;
    case RANGE: parse_range(r); break;
    case SAMPLE: parse_box("--sample", r); break;
    case SMOOTHING: file->skin.smoothing = cli_integer("--smoothing", optarg, 1, 255); break;
    case CLOSING: file->skin.closing = cli_integer("--closing", optarg, 1, 255); break;
    case LEAST_AREA:
        file->skin.least_area = file->mean_shift.least_area =
            cli_integer("--least-area", optarg, 0, RN_MAX_GRID_PIXELS);
        break;
    case LARGEST: file->skin.only_largest = true; break;
    case LABELS: file->labels = optarg; break;
    case RADIUS: file->mean_shift.radius = cli_integer("--radius", optarg, 1, RN_MAX_SHIFT_RADIUS); break;
    case COLOUR_RADIUS:
        file->mean_shift.colour_radius = cli_integer("--colour-radius", optarg, 0, 442);
        break;
    case ITERATIONS: file->mean_shift.iterations = cli_integer("--iterations", optarg, 1, 100); break;
    case FILTER: file->only_filter = true; break;
    default: cli_parse_search(option, &r->search); break;
    }
}

static void parse(const cli_command *command, const struct option *options, int count, char **arguments,
                  request *r) {
    *r = (request){.search = cli_search_defaults(), .file = rn_segment_file_defaults()};
    for (int option; (option = cli_next_option(command, count, arguments, options)) != -1;)
        parse_option(option, r);
    if (count - optind != 1 || !r->search.options.output)
        cli_wrong_call("%s needs one picture and -o OUT; see 'rensha %s --help'", command->name,
                       command->name);
    r->file.input = arguments[optind], r->file.output = r->search.options.output;
    r->file.force = r->search.options.force, r->file.progress = cli_goes_on;
}

static int serve(request *r, char **arguments,
                 rn_status (*work)(rn_context *, const rn_segment_file_options *, int *), const char *one,
                 const char *many) {
    int count = 0;
    const double side = 2 * r->file.mean_shift.radius + 1;
    rn_status status =
        cli_start_search(&r->search, arguments[optind], work == rn_segment_file ? 1.2 * side * side : 0);
    if (status == RN_OK) status = work(r->search.context, &r->file, &count);
    if (status == RN_OK) cli_print_written(stdout, r->file.output, count, one, many);
    if (status == RN_OK && r->file.labels) cli_print_written(stdout, r->file.labels, 0, NULL, NULL);
    return cli_finish(r->search.context, status);
}

static int run_cutout(int count, char **arguments) {
    request r;
    parse(&cli_cutout, cutout_options, count, arguments, &r);
    if (!r.file.box && !r.file.strokes) cli_wrong_call("cutout needs --box X0,Y0,X1,Y1 or --strokes FILE");
    return serve(&r, arguments, rn_cutout_file, "pixel of object", "pixels of object");
}

static int run_skin(int count, char **arguments) {
    request r;
    parse(&cli_skin, skin_options, count, arguments, &r);
    if (r.file.box && r.has_range) cli_wrong_call("--range and --sample both set the range; give one");
    return serve(&r, arguments, rn_skin_file, "pixel of skin", "pixels of skin");
}

static int run_segment(int count, char **arguments) {
    request r;
    parse(&cli_segment, segment_options, count, arguments, &r);
    return serve(&r, arguments, rn_segment_file, r.file.only_filter ? NULL : "region", "regions");
}

const cli_command cli_cutout = {"cutout", "separate an object from its ground", cutout_help, run_cutout};
const cli_command cli_skin = {"skin", "make a mask of skin", skin_help, run_skin};
const cli_command cli_segment = {"segment", "divide a picture into regions", segment_help, run_segment};
