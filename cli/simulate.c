#include <limits.h>
#include <string.h>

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
    "  --pattern P      RGGB, BGGR, GRBG or GBRG (RGGB)\n"
    "  --seed N         (0)\n"
    "  --no-profile     leave the NoiseProfile tag out\n"
    "  --force          replace files that exist\n\n"
    "Example: rensha simulate photo.jpg --frames 8 -o burst\n";

static void parse_noise(char *text, rn_noise *noise) {
    const char *second = cli_split("--noise", text, ",", "A,B");
    for (int c = 0; c < 3; c++) {
        noise->a[c] = (float)cli_number("--noise", text, 0, 0.5);
        noise->b[c] = (float)cli_number("--noise", second, 0, 0.5);
    }
}

static void parse_pattern(const char *text, rn_sensor *sensor) {
    static const char *const patterns[] = {"RGGB", "BGGR", "GRBG", "GBRG"};
    const rn_sensor chosen =
        rn_sensor_bayer(patterns[cli_choice("--pattern", text, "RGGB|BGGR|GRBG|GBRG")], 0, 0);
    memcpy(sensor->colour, chosen.colour, sizeof chosen.colour);
}

static int run(int count, char **arguments) {
    enum { FRAMES = CLI_LONG_OPTION, SIZE, SCALE, SHIFT, ROLL, NOISE, PATTERN, SEED, NO_PROFILE, FORCE };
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
        case PATTERN: parse_pattern(optarg, &burst.simulate.sensor); break;
        case SEED: burst.simulate.seed = (uint32_t)cli_integer("--seed", optarg, 0, INT_MAX); break;
        case NO_PROFILE: burst.profile = false; break;
        default: burst.force = true; break;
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
