#include "rensha/flow_files.h"
#include "search.h"

static const char help[] =
    "Usage: rensha track FRAME... [OPTION]...\n"
    "Follows corners through PNG, JPEG or TIFF frames, in the order given, and replaces those that are "
    "lost.\n"
    "Writes CSV with the columns frame, track, x, y and error.\n\n"
    "  -o, --output FILE    write it there (standard output, unless a drawing is asked for)\n"
    "  --draw FILE          show the tracks on the last frame, in a .png, .jpg or .tif\n"
    "  --max N              the most tracks at once (1000)\n"
    "  --quality Q          a new corner's least response, as a part of the frame's strongest (0.01)\n"
    "  --distance D         the least from a new corner to any other track, in pixels (10)\n"
    "  --mask FILE          a picture of the same size, black where no track may start\n"
    "  --window N           the side of the patch that is followed: odd, 3 to 127 (21)\n"
    "  --levels N           of the pyramid, at most (by the frames' size)\n"
    "  --round-trip PIXELS  a track ends if it does not lead back this near; 0 is no test "
    "(1)\n" CLI_FEATURE_HELP "\nExample: rensha track frames/*.png -o tracks.csv --draw tracks.png\n";

static int run(int count, char **arguments) {
    enum { DRAW = CLI_OWN_OPTION, QUALITY, DISTANCE, WINDOW, LEVELS, ROUND_TRIP };
    static const struct option options[] = {
        {"draw", 1, NULL, DRAW},     {"quality", 1, NULL, QUALITY}, {"distance", 1, NULL, DISTANCE},
        {"window", 1, NULL, WINDOW}, {"levels", 1, NULL, LEVELS},   {"round-trip", 1, NULL, ROUND_TRIP},
        CLI_FEATURE_OPTIONS};
    cli_search search = cli_search_defaults();
    rn_video_options video = rn_video_defaults();
    search.options.corners = video.corners;
    rn_corner_options *corners = &search.options.corners;
    for (int option; (option = cli_next_option(&cli_track, count, arguments, options)) != -1;) {
        switch (option) {
        case DRAW: video.drawing = optarg; break;
        case QUALITY: corners->quality = cli_number("--quality", optarg, 0, 1); break;
        case DISTANCE: corners->distance = cli_number("--distance", optarg, 0, RN_MAX_SIDE); break;
        case WINDOW: video.track.window = cli_integer("--window", optarg, 3, RN_MAX_TRACK_WINDOW); break;
        case LEVELS: video.track.levels = cli_integer("--levels", optarg, 1, RN_MAX_FLOW_LEVELS); break;
        case ROUND_TRIP:
            video.track.round_trip = cli_number("--round-trip", optarg, 0, RN_MAX_FLOW_SIDE);
            break;
        default: cli_parse_search(option, &search); break;
        }
    }
    const int frames = count - optind;
    if (frames < 2) cli_wrong_call("track needs two frames or more; see 'rensha track --help'");
    if (video.track.window % 2 == 0)
        cli_wrong_call("--window takes an odd number, not %d", video.track.window);
    video.corners = *corners, video.mask = search.options.mask;
    video.output = search.options.output, video.force = search.options.force, video.progress = cli_goes_on;
    if (!video.drawing) video.stream = stdout;
    int64_t tracks = 0;
    rn_status status = cli_start_search(&search, NULL, 0);
    if (status == RN_OK)
        status =
            rn_track_files(search.context, (const char *const *)arguments + optind, frames, &video, &tracks);
    if (status == RN_OK && video.output) cli_print_written(stdout, video.output, tracks, "track", "tracks");
    if (status == RN_OK && video.drawing) cli_print_written(stdout, video.drawing, 0, NULL, NULL);
    return cli_finish(search.context, status);
}

const cli_command cli_track = {"track", "follow corners through frames", help, run};
