#include <limits.h>
#include <string.h>
#include <strings.h>

#include "cli.h"

static const char help[] =
    "Usage: rensha simulate [PHOTO] -o FOLDER [OPTION]...\n"
    "Makes a RAW burst with known motion and noise from a PNG, JPEG or TIFF, or from a drawn scene.\n"
    "FOLDER gets frame_00.dng ..., motion.csv and truth.tif.\n\n"
    "  -o, --output FOLDER\n"
    "  --frames N       (15)\n"
    "  --size WxH       of a frame; a photo is cut or mirrored to fit (the photo's, or 1024x768)\n"
    "  --scale N        how many times finer than a frame the scene is, 1 to 4 (1)\n"
    "  --shift PIXELS   standard deviation of the camera's shift (3)\n"
    "  --roll DEGREES   standard deviation of its roll (0.2)\n"
    "  --noise A,B      variance = A x signal + B, with white at 1 (0.002,0.00002)\n"
    "  --pattern P      RGGB or another square of letters, xtrans, quad, mono or rgb (RGGB)\n"
    "  --seed N         (0)\n"
    "  --no-profile     leave the NoiseProfile tag out\n"
    "  --force          replace files that exist\n"
    "What real files bring:\n"
    "  --float          floating-point samples\n"
    "  --bracket A,B... exposures in stops, taken in turn\n"
    "  --flicker STOPS  the most by which the light changes between frames\n"
    "  --defects PART   of the pixels are hot or dead, up to 0.1\n"
    "  --vignette PART  of the light is lost in the corners; a GainMap records it\n"
    "  --clip PART      of the stated white level is where the sensor clips (1)\n"
    "  --blur PIXELS    the length of a streak in every frame\n"
    "  --orientation N  as in EXIF (1)\n"
    "  --margin PIXELS  on each side lie outside the default crop\n"
    "  --time SECONDS   of the first frame, from 1970; the others follow ten a second\n\n"
    "Example: rensha simulate photo.jpg --frames 8 -o burst\n";

static void parse_noise(char *text, rn_noise *noise) {
    const char *second = cli_split("--noise", text, ",", "A,B");
    for (int c = 0; c < 3; c++) {
        noise->a[c] = (float)cli_number("--noise", text, 0, 0.5);
        noise->b[c] = (float)cli_number("--noise", second, 0, 0.5);
    }
}

static void parse_pattern(const char *text, rn_burst_options *burst) {
    const rn_sensor chosen = rn_sensor_mosaic(cli_pattern("--pattern", text), 0, 0);
    rn_sensor *sensor = &burst->simulate.sensor;
    sensor->period = chosen.period;
    memcpy(sensor->colour, chosen.colour, sizeof chosen.colour);
    burst->full_colour = strcasecmp(text, "rgb") == 0;
}

enum {
    FRAMES = CLI_LONG_OPTION,
    SIZE,
    SCALE,
    SHIFT,
    ROLL,
    NOISE,
    PATTERN,
    SEED,
    NO_PROFILE,
    FORCE,
    FLOAT,
    BRACKET,
    FLICKER,
    DEFECTS,
    VIGNETTE,
    CLIP,
    BLUR,
    ORIENTATION,
    MARGIN,
    TIME
};

static void parse_fault(int option, rn_burst_options *burst) {
    rn_simulate_options *camera = &burst->simulate;
    switch (option) {
    case FLOAT: burst->floating = true; break;
    case BRACKET:
        if (!(burst->stop_count = cli_numbers(optarg, burst->stops, RN_MAX_STOPS)))
            cli_wrong_call("--bracket takes up to %d numbers with commas between them, not '%s'",
                           RN_MAX_STOPS, optarg);
        break;
    case FLICKER: burst->flicker = cli_number("--flicker", optarg, 0, 4); break;
    case DEFECTS: camera->defects = cli_number("--defects", optarg, 0, 0.1); break;
    case VIGNETTE: camera->vignette = cli_number("--vignette", optarg, 0, 0.9); break;
    case CLIP: camera->early_clip = 1 - cli_number("--clip", optarg, 0.02, 1); break;
    case BLUR: camera->blur = cli_number("--blur", optarg, 0, 100); break;
    case ORIENTATION: burst->orientation = cli_integer("--orientation", optarg, 1, 8); break;
    case MARGIN: burst->margin = cli_integer("--margin", optarg, 0, RN_MAX_FRAME_SIDE); break;
    default: burst->time = cli_number("--time", optarg, 0, 1e10); break;
    }
}

static int run(int count, char **arguments) {
    static const struct option options[] = {{"output", 1, NULL, 'o'},
                                            {"frames", 1, NULL, FRAMES},
                                            {"size", 1, NULL, SIZE},
                                            {"scale", 1, NULL, SCALE},
                                            {"shift", 1, NULL, SHIFT},
                                            {"roll", 1, NULL, ROLL},
                                            {"noise", 1, NULL, NOISE},
                                            {"pattern", 1, NULL, PATTERN},
                                            {"seed", 1, NULL, SEED},
                                            {"no-profile", 0, NULL, NO_PROFILE},
                                            {"force", 0, NULL, FORCE},
                                            {"float", 0, NULL, FLOAT},
                                            {"bracket", 1, NULL, BRACKET},
                                            {"flicker", 1, NULL, FLICKER},
                                            {"defects", 1, NULL, DEFECTS},
                                            {"vignette", 1, NULL, VIGNETTE},
                                            {"clip", 1, NULL, CLIP},
                                            {"blur", 1, NULL, BLUR},
                                            {"orientation", 1, NULL, ORIENTATION},
                                            {"margin", 1, NULL, MARGIN},
                                            {"time", 1, NULL, TIME},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    rn_burst_options burst = rn_burst_defaults();
    const char *folder = NULL;
    for (int option; (option = cli_next_option(&cli_simulate, count, arguments, options)) != -1;) {
        switch (option) {
        case 'o': folder = cli_only_output(folder); break;
        case FRAMES: burst.frames = cli_integer("--frames", optarg, 1, RN_MAX_FRAMES); break;
        case SIZE:
            burst.height =
                cli_integer("--size", cli_split("--size", optarg, "xX", "WxH"), 1, RN_MAX_FRAME_SIDE);
            burst.width = cli_integer("--size", optarg, 1, RN_MAX_FRAME_SIDE);
            break;
        case SCALE: burst.scale = cli_integer("--scale", optarg, 1, RN_MAX_SCENE_SCALE); break;
        case SHIFT: burst.simulate.shift = cli_number("--shift", optarg, 0, 10000); break;
        case ROLL: burst.simulate.roll = cli_number("--roll", optarg, 0, 45); break;
        case NOISE: parse_noise(optarg, &burst.simulate.sensor.noise); break;
        case PATTERN: parse_pattern(optarg, &burst); break;
        case SEED: burst.simulate.seed = (uint32_t)cli_integer("--seed", optarg, 0, INT_MAX); break;
        case NO_PROFILE: burst.profile = false; break;
        case FORCE: burst.force = true; break;
        default: parse_fault(option, &burst); break;
        }
    }
    if (!folder || count - optind > 1)
        cli_wrong_call("simulate needs -o FOLDER and at most one photo; see 'rensha simulate --help'");
    burst.progress = cli_progress;

    rn_context *context;
    rn_status status = rn_context_create(NULL, &context);
    cli_catch_interrupts();
    if (status == RN_OK)
        status = rn_simulate_files(context, optind < count ? arguments[optind] : NULL, folder, &burst);
    if (status == RN_OK) {
        printf("Wrote %d frame%s, motion.csv and truth.tif to ", burst.frames, burst.frames == 1 ? "" : "s");
        cli_print_text(stdout, folder);
        putchar('\n');
    }
    return cli_finish(context, status);
}

const cli_command cli_simulate = {"simulate", "make a burst with known motion and noise", help, run};
