#include "search.h"

static const char help[] =
    "Usage: rensha corners PICTURE [OPTION]...\n"
    "Prints the corners of a PNG, JPEG or TIFF as lines of 'x y response', strongest first.\n\n"
    "  -o, --output FILE    write them there\n"
    "  --max N              keep the strongest N (all)\n"
    "  --quality Q          the least response, as a part of the strongest (0.01)\n"
    "  --distance D         the least between two corners, in pixels (10)\n"
    "  --window N           the side over which slopes are summed: odd, 3 to 15 (3)\n"
    "  --harris             Harris's response, not the least eigenvalue\n"
    "  --harris-k K         the same, with this weight of the trace (0.04)\n"
    "  --mask FILE          a picture of the same size, black where no corner is wanted\n" CLI_FEATURE_HELP
    "\nExample: rensha corners frame.png --max 500 --distance 15 -o corners.txt\n";

static int run(int count, char **arguments) {
    enum { QUALITY = CLI_OWN_OPTION, DISTANCE, WINDOW, HARRIS, HARRIS_K };
    static const struct option options[] = {{"quality", 1, NULL, QUALITY},   {"distance", 1, NULL, DISTANCE},
                                            {"window", 1, NULL, WINDOW},     {"harris", 0, NULL, HARRIS},
                                            {"harris-k", 1, NULL, HARRIS_K}, CLI_FEATURE_OPTIONS};
    cli_search search = cli_search_defaults();
    rn_corner_options *own = &search.options.corners;
    for (int option; (option = cli_next_option(&cli_corners, count, arguments, options)) != -1;) {
        switch (option) {
        case QUALITY: own->quality = cli_number("--quality", optarg, 0, 1); break;
        case DISTANCE: own->distance = cli_number("--distance", optarg, 0, RN_MAX_SIDE); break;
        case WINDOW: own->window = cli_integer("--window", optarg, 3, RN_MAX_CORNER_WINDOW); break;
        case HARRIS: own->measure = RN_HARRIS; break;
        case HARRIS_K:
            own->measure = RN_HARRIS, own->harris_k = cli_number("--harris-k", optarg, 0, 0.25);
            break;
        default: cli_parse_search(option, &search); break;
        }
    }
    if (count - optind != 1) cli_wrong_call("corners needs one picture; see 'rensha corners --help'");
    if (own->window % 2 == 0) cli_wrong_call("--window takes an odd number, not %d", own->window);
    search.options.stream = stdout;
    int found = 0;
    rn_status status = cli_start_search(&search, NULL, 0);
    if (status == RN_OK) status = rn_corners_file(search.context, arguments[optind], &search.options, &found);
    if (status == RN_OK && search.options.output)
        cli_print_written(stdout, search.options.output, found, "corner", "corners");
    return cli_finish(search.context, status);
}

const cli_command cli_corners = {"corners", "list a picture's corners", help, run};
