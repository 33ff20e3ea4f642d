#include <math.h>

#include "rensha/stereo_files.h"
#include "search.h"

static const char help[] =
    "Usage: rensha stereo LEFT RIGHT -o OUT --disparities N [OPTION]...\n"
    "Finds how far left each pixel of LEFT lies in RIGHT. The PNG, JPEG or TIFF pair must be rectified.\n\n"
    "  -o, --output OUT     a .pfm file, or a .png, .jpg or .tif from blue (far) to red (near)\n"
    "  --disparities N      how many are tried (128)\n"
    "  --least D            the first of them, which may be negative (0)\n"
    "  --method M           sgm (the more accurate; default), or csbp (little memory for any range)\n"
    "  --valid FILE         a picture that is white where a pixel was matched, and black where it was "
    "filled\n"
    "  --step COST          of a change by 1 between neighbours, 0 to 100 (14; csbp: 12)\n"
    "  --jump COST          the most that a change costs, 0 to 100 (60)\n"
    "  --speckle N          smaller patches are filled too (150)\n"
    "  --check 0|1          0 keeps each pixel's own match, with no left-right check or filling (1)\n"
    "  --filter RADIUS      of the filter that moves edges to the picture's, 0 to 12 (6; csbp: "
    "0)\n" CLI_FEATURE_HELP "sgm:\n"
    "  --paths N            4 or 8 (4)\n"
    "csbp:\n"
    "  --levels N           (4)\n"
    "  --iterations N       for each level (8)\n"
    "  --planes N           disparities kept for a pixel, 1 to 32 (4)\n"
    "  --colour-cost COST   the most that a difference of colour costs, 0 to 100 (20)\n"
    "  --census-cost COST   of each neighbour that is brighter in only one picture, 0 to 12 (3)\n"
    "\nExample: rensha stereo left.png right.png --disparities 64 -o depth.png\n";

enum { METHOD = CLI_OWN_OPTION, VALID };

static const struct option options[] = {{"disparities", 1, NULL, CLI_SETTING},
                                        {"least", 1, NULL, CLI_SETTING + 1},
                                        {"step", 1, NULL, CLI_SETTING + 2},
                                        {"jump", 1, NULL, CLI_SETTING + 3},
                                        {"speckle", 1, NULL, CLI_SETTING + 4},
                                        {"check", 1, NULL, CLI_SETTING + 5},
                                        {"filter", 1, NULL, CLI_SETTING + 6},
                                        {"paths", 1, NULL, CLI_SETTING + 7},
                                        {"levels", 1, NULL, CLI_SETTING + 8},
                                        {"iterations", 1, NULL, CLI_SETTING + 9},
                                        {"planes", 1, NULL, CLI_SETTING + 10},
                                        {"colour-cost", 1, NULL, CLI_SETTING + 11},
                                        {"census-cost", 1, NULL, CLI_SETTING + 12},
                                        {"method", 1, NULL, METHOD},
                                        {"valid", 1, NULL, VALID},
                                        CLI_SEARCH_OPTIONS};

static rn_status set(rn_context *context, void *stereo, const char *option, const char *field,
                     const char *text) {
    return rn_set_stereo_option(context, stereo, field, cli_number(option, text, -1e9, 1e9));
}

static int run(int count, char **arguments) {
    cli_search search = cli_search_defaults();
    rn_stereo_options stereo = rn_stereo_defaults(RN_STEREO_SGM);
    const char *valid = NULL;
    for (int option; (option = cli_next_option(&cli_stereo, count, arguments, options)) != -1;) {
        switch (option) {
        case METHOD: stereo = rn_stereo_defaults(cli_choice("--method", optarg, "sgm|csbp")); break;
        case VALID: valid = optarg; break;
        default: cli_parse_search(option, &search); break;
        }
    }
    const char *output = search.options.output;
    if (count - optind != 2 || !output)
        cli_wrong_call("stereo needs two pictures and -o OUT; see 'rensha stereo --help'");
    cli_apply_settings(&search, options, set, &stereo);
    rn_save_options save = rn_save_defaults();
    save.force = search.options.force, save.progress = cli_goes_on;
    double matched = 0;
    rn_status status = cli_start_search(
        &search, arguments[optind],
        stereo.method == RN_STEREO_SGM ? 35 + 0.15 * stereo.paths * stereo.disparities : 200);
    if (status == RN_OK)
        status = rn_stereo_files(search.context, arguments[optind], arguments[optind + 1], output, valid,
                                 &stereo, &save, &matched);
    if (status == RN_OK)
        cli_print_written(stdout, output, llround(100 * matched), "percent matched", "percent matched");
    if (status == RN_OK && valid) cli_print_written(stdout, valid, 0, NULL, NULL);
    if (status == RN_OK && matched < 0.5)
        cli_print_error(
            "most pixels found no match: is the pair rectified, left first, and within --disparities?");
    return cli_finish(search.context, status);
}

const cli_command cli_stereo = {"stereo", "find the disparities of a stereo pair", help, run};
