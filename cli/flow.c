#include <string.h>

#include "rensha/flow_files.h"
#include "search.h"

static const char help[] =
    "Usage: rensha flow A B [C]... -o OUT [OPTION]...\n"
    "Finds how each pixel moves from one PNG, JPEG or TIFF frame to the next, in the order given.\n\n"
    "  -o, --output OUT     a Middlebury .flo file, or a .png, .jpg or .tif in the colour wheel's colours. "
    "For\n"
    "                       more frames: such a name with %04d in it, or a folder, which gets A.flo, B.flo "
    "...\n"
    "  --method M           tvl1 (the most accurate; default), dis (the quickest on a CPU), farneback, lk or "
    "blocks\n"
    "  --initial FILE       a .flo file to start from\n"
    "  --longest PIXELS     the motion that gets full colour in a picture (each flow's "
    "longest)\n" CLI_FEATURE_HELP "All but blocks:\n"
    "  --levels N           of the pyramid, at most (by the frames' size)\n"
    "  --ratio R            of their sides, 0.1 to 0.95 (0.5)\n"
    "  --finest N           the last level that is solved (0; dis: 1)\n"
    "  --iterations N       for each level or warp (tvl1: 16; dis: 8; the others: 3)\n"
    "tvl1 and dis:\n"
    "  --warps N            for each level (4; dis: 2, and 0 is no refinement)\n"
    "  --smoothness S       higher is smoother (4)\n"
    "  --illumination G     0 to 1: let a smooth change of brightness explain differences (0)\n"
    "  --median N           the side of the filter between warps: 1, 3 or 5 (5)\n"
    "  --tolerance PIXELS   a warp ends when the flow changes by less: 0 to 1 (0.01)\n"
    "farneback and lk:\n"
    "  --window N           odd, 3 to 31 (13)\n"
    "  --shape S            box or gaussian (box)\n"
    "  --polynomial N       farneback fits quadratics over 5 or 7 pixels (5)\n"
    "blocks:\n"
    "  --block N            their side (16)\n"
    "  --step N             between them (8), or between the patches of dis (4)\n"
    "  --range N            the longest motion along each axis (16)\n"
    "\nExample: rensha flow frame10.png frame11.png --method dis -o flow.png\n";

enum { METHOD = CLI_OWN_OPTION, INITIAL, LONGEST };

static const struct option options[] = {{"levels", 1, NULL, CLI_SETTING},
                                        {"ratio", 1, NULL, CLI_SETTING + 1},
                                        {"finest", 1, NULL, CLI_SETTING + 2},
                                        {"iterations", 1, NULL, CLI_SETTING + 3},
                                        {"warps", 1, NULL, CLI_SETTING + 4},
                                        {"smoothness", 1, NULL, CLI_SETTING + 5},
                                        {"illumination", 1, NULL, CLI_SETTING + 6},
                                        {"median", 1, NULL, CLI_SETTING + 7},
                                        {"tolerance", 1, NULL, CLI_SETTING + 8},
                                        {"window", 1, NULL, CLI_SETTING + 9},
                                        {"shape", 1, NULL, CLI_SETTING + 10},
                                        {"polynomial", 1, NULL, CLI_SETTING + 11},
                                        {"block", 1, NULL, CLI_SETTING + 12},
                                        {"step", 1, NULL, CLI_SETTING + 13},
                                        {"range", 1, NULL, CLI_SETTING + 14},
                                        {"method", 1, NULL, METHOD},
                                        {"initial", 1, NULL, INITIAL},
                                        {"longest", 1, NULL, LONGEST},
                                        CLI_SEARCH_OPTIONS};

static rn_status set(rn_context *context, void *flow, const char *option, const char *field,
                     const char *text) {
    const bool shape = strcmp(field, "shape") == 0;
    return rn_set_flow_option(context, flow, field,
                              shape ? cli_choice(option, text, "box|gaussian")
                                    : cli_number(option, text, -1e9, 1e9));
}

static void report(void *user, const char *path) {
    (void)user;
    cli_print_written(stdout, path, 0, NULL, NULL);
}

static int run(int count, char **arguments) {
    cli_search search = cli_search_defaults();
    rn_video_options video = rn_video_defaults();
    for (int option; (option = cli_next_option(&cli_flow, count, arguments, options)) != -1;) {
        switch (option) {
        case METHOD:
            video.flow = rn_flow_defaults(cli_choice("--method", optarg, "tvl1|farneback|lk|blocks|dis"));
            break;
        case INITIAL: video.initial = optarg; break;
        case LONGEST: video.longest = cli_number("--longest", optarg, 0.001, 1e9); break;
        default: cli_parse_search(option, &search); break;
        }
    }
    const int frames = count - optind;
    if (frames < 2 || !search.options.output)
        cli_wrong_call("flow needs two frames or more and -o OUT; see 'rensha flow --help'");
    cli_apply_settings(&search, options, set, &video.flow);
    video.output = search.options.output, video.force = search.options.force;
    video.progress = cli_goes_on, video.report = report;
    rn_status status = cli_start_search(&search, arguments[optind],
                                        (frames - 1.0) * (video.flow.method == RN_FLOW_TVL1 ? 180 : 25));
    if (status == RN_OK)
        status = rn_flow_files(search.context, (const char *const *)arguments + optind, frames, &video);
    return cli_finish(search.context, status);
}

const cli_command cli_flow = {"flow", "find the optical flow between frames", help, run};
