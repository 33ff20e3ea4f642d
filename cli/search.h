/* What the commands that analyse pictures share. */
#ifndef RN_CLI_SEARCH_H
#define RN_CLI_SEARCH_H

#include "cli.h"
#include "rensha/feature_files.h"

enum {
    CLI_MAX = CLI_LONG_OPTION,
    CLI_MASK,
    CLI_FORCE,
    CLI_NO_DOUBLING,
    CLI_CONTRAST,
    CLI_EDGE,
    CLI_ORIENTATIONS,
    CLI_UPRIGHT,
    CLI_NO_ROOT,
    CLI_WHITE,
    CLI_OWN_OPTION,
    CLI_SETTING = 2 * CLI_LONG_OPTION /* plus its place among a command's options: see cli_apply_settings */
};
enum { CLI_MOST_SETTINGS = 16 };

/* The end of a command's options: for all, for those that seek corners, and for those that seek SIFT
 * features. */
#define CLI_SEARCH_OPTIONS \
    {"output", 1, NULL, 'o'}, CLI_HARDWARE_OPTIONS, {"force", 0, NULL, CLI_FORCE}, {"help", 0, NULL, 'h'}, {0}
#define CLI_FEATURE_OPTIONS {"max", 1, NULL, CLI_MAX}, {"mask", 1, NULL, CLI_MASK}, CLI_SEARCH_OPTIONS
#define CLI_SIFT_OPTIONS                                                                                     \
    {"no-doubling", 0, NULL, CLI_NO_DOUBLING}, {"contrast", 1, NULL, CLI_CONTRAST},                          \
        {"edge", 1, NULL, CLI_EDGE}, {"orientations", 1, NULL, CLI_ORIENTATIONS},                            \
        {"upright", 0, NULL, CLI_UPRIGHT}, {"no-root", 0, NULL, CLI_NO_ROOT}, {"white", 1, NULL, CLI_WHITE}, \
        CLI_FEATURE_OPTIONS

#define CLI_SIFT_HELP                                                                                 \
    "  --max N              keep the strongest N features of a picture (all)\n"                       \
    "  --no-doubling        skip the finest features: about three times as fast\n"                    \
    "  --contrast C         lower finds fainter features (0.05)\n"                                    \
    "  --white V            such as 4095 for 12 bits in a 16-bit file (255, 65535, or 1 in floats)\n" \
    "  --edge R             higher keeps more that lie along edges (10)\n"                            \
    "  --orientations N     the most at one place, 1 to 4 (2)\n"                                      \
    "  --upright            no orientation, for cameras that do not roll\n"                           \
    "  --no-root            Lowe's descriptors, not RootSIFT\n"
#define CLI_FEATURE_HELP                                \
    "  --device D           auto, cpu or cuda (auto)\n" \
    "  --threads N          (all)\n"                    \
    "  --force              replace files that exist\n"

typedef struct cli_search {
    rn_feature_file_options options;
    cli_hardware hardware;
    rn_context *context;
    const char *settings[CLI_MOST_SETTINGS];
} cli_search;

cli_search cli_search_defaults(void);
void cli_parse_search(int option, cli_search *search);

/* Settings are fields of a method's options, which the library checks and sets once the method is known. */
typedef rn_status cli_setter(rn_context *context, void *fields, const char *option, const char *field,
                             const char *text);
void cli_apply_settings(const cli_search *search, const struct option *options, cli_setter *set,
                        void *fields);

/* `auto` is the GPU if that makes up for its start: the work takes one core `nanoseconds` for each pixel of
 * the picture. Always go on to cli_finish. */
enum { CLI_SIFT_NANOSECONDS = 85 };
rn_status cli_start_search(cli_search *search, const char *picture, double nanoseconds);

/* Prints "Wrote PATH (COUNT THINGs)", or without `one` only the path. */
void cli_print_written(FILE *stream, const char *path, int64_t count, const char *one, const char *many);

#endif
