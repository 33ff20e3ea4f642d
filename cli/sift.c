#include "search.h"

static const char help[] =
    "Usage: rensha sift PICTURE... -o OUT [OPTION]...\n"
    "Finds SIFT features in PNG, JPEG or TIFF files, and writes them as COLMAP imports them.\n\n"
    "  -o, --output OUT     a folder, which gets NAME.jpg.txt for NAME.jpg; or for one picture a .txt file\n"
    "  --mask FILE          a picture of the same size, black where no feature is "
    "wanted\n" CLI_SIFT_HELP CLI_FEATURE_HELP "\nExample: rensha sift images/*.jpg --max 8192 -o features\n";

static void report(void *user, const char *text, int features) {
    (void)user;
    if (features < 0)
        cli_print_error(text);
    else
        cli_print_written(stdout, text, features, "feature", "features");
}

static int run(int count, char **arguments) {
    static const struct option options[] = {CLI_SIFT_OPTIONS};
    cli_search search = cli_search_defaults();
    for (int option; (option = cli_next_option(&cli_sift, count, arguments, options)) != -1;)
        cli_parse_search(option, &search);
    if (optind == count || !search.options.output)
        cli_wrong_call("sift needs pictures and -o OUT; see 'rensha sift --help'");
    search.options.report = report;
    rn_status status =
        cli_start_search(&search, arguments[optind], (double)(count - optind) * CLI_SIFT_NANOSECONDS);
    if (status == RN_OK)
        status = rn_sift_files(search.context, (const char *const *)arguments + optind, count - optind,
                               &search.options);
    return cli_finish(search.context, status);
}

const cli_command cli_sift = {"sift", "write pictures' SIFT features for COLMAP", help, run};
