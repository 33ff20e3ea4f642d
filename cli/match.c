#include <limits.h>

#include "search.h"

static const char help[] =
    "Usage: rensha match A B [OPTION]...\n"
    "Matches the SIFT features of two PNG, JPEG or TIFF files, as lines of 'x1 y1 x2 y2 distance', best "
    "first.\n\n"
    "  -o, --output FILE    write them there (standard output, unless a matrix or a drawing is asked for)\n"
    "  --ratio R            a match must be nearer than R times the next best; 1 is no test (0.8)\n"
    "  --no-cross-check     keep matches that are not mutual\n"
    "  --homography         keep those that one homography explains, and print its matrix from A to B\n"
    "  --affine             the same for an affine map\n"
    "  --threshold PIXELS   how near it must put a match (3)\n"
    "  --seed N             of its samples (0)\n"
    "  --draw FILE          show the matches in a .png, .jpg or .tif\n"
    "  --mask FILE          a picture of A's size, black where no feature of A is "
    "wanted\n" CLI_SIFT_HELP CLI_FEATURE_HELP
    "\nExample: rensha match left.jpg right.jpg --homography --draw matches.png -o matches.txt\n";

/* Standard output has only numbers, if it has any. */
static void print_summary(const rn_feature_file_options *options, const rn_match_summary *summary) {
    FILE *words = options->verify || options->stream ? stderr : stdout;
    const int kept = options->verify ? summary->fit.inliers : summary->matches;
    fprintf(words, "%d and %d features, %d match%s", summary->features[0], summary->features[1],
            summary->matches, summary->matches == 1 ? "" : "es");
    if (options->verify) fprintf(words, ", of which %d fit, to %.2f pixels", kept, summary->fit.error);
    fputc('\n', words);
    if (options->output) cli_print_written(words, options->output, kept, "match", "matches");
    if (options->drawing) cli_print_written(words, options->drawing, kept, "match", "matches");
    for (int i = 0; options->verify && i < 9; i++)
        printf("%.10g%c", summary->fit.matrix[i], i % 3 < 2 ? ' ' : '\n');
}

static int run(int count, char **arguments) {
    enum { RATIO = CLI_OWN_OPTION, NO_CROSS_CHECK, HOMOGRAPHY, AFFINE, THRESHOLD, SEED, DRAW };
    static const struct option options[] = {{"ratio", 1, NULL, RATIO},
                                            {"no-cross-check", 0, NULL, NO_CROSS_CHECK},
                                            {"homography", 0, NULL, HOMOGRAPHY},
                                            {"affine", 0, NULL, AFFINE},
                                            {"threshold", 1, NULL, THRESHOLD},
                                            {"seed", 1, NULL, SEED},
                                            {"draw", 1, NULL, DRAW},
                                            CLI_SIFT_OPTIONS};
    cli_search search = cli_search_defaults();
    rn_feature_file_options *own = &search.options;
    bool models[2] = {false}, tunes_fit = false;
    for (int option; (option = cli_next_option(&cli_match, count, arguments, options)) != -1;) {
        tunes_fit |= option == THRESHOLD || option == SEED;
        switch (option) {
        case RATIO: own->match.ratio = cli_number("--ratio", optarg, 0, 1); break;
        case NO_CROSS_CHECK: own->match.cross_check = false; break;
        case HOMOGRAPHY:
        case AFFINE:
            own->fit.model = option == AFFINE ? RN_FIT_AFFINE : RN_FIT_HOMOGRAPHY,
            own->verify = models[own->fit.model] = true;
            break;
        case THRESHOLD:
            own->fit.threshold = cli_number("--threshold", optarg, 0.001, RN_MAX_FEATURE_SIDE);
            break;
        case SEED: own->fit.seed = (uint64_t)cli_integer("--seed", optarg, 0, INT_MAX); break;
        case DRAW: own->drawing = optarg; break;
        default: cli_parse_search(option, &search); break;
        }
    }
    if (count - optind != 2) cli_wrong_call("match needs two pictures; see 'rensha match --help'");
    if ((models[0] && models[1]) || (tunes_fit && !own->verify))
        cli_wrong_call("%s either --homography or --affine",
                       own->verify ? "say" : "--threshold and --seed need");
    if (!own->output && !own->verify && !own->drawing) own->stream = stdout;
    rn_match_summary summary;
    rn_status status = cli_start_search(&search, arguments[optind], 2 * CLI_SIFT_NANOSECONDS);
    if (status == RN_OK)
        status = rn_match_files(search.context, arguments[optind], arguments[optind + 1], own, &summary);
    if (status == RN_OK) print_summary(own, &summary);
    return cli_finish(search.context, status);
}

const cli_command cli_match = {"match", "match two pictures' features", help, run};
