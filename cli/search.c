#include "search.h"

#include <math.h>
#include <string.h>

#include "core/try.h"

cli_search cli_search_defaults(void) {
    cli_search search = {.options = rn_feature_file_defaults()};
    search.options.progress = cli_goes_on;
    return search;
}

void cli_parse_search(int option, cli_search *search) {
    rn_feature_file_options *options = &search->options;
    switch (option) {
    case 'o':
        options->output = cli_only_output(options->output);
        if (strcmp(optarg, "-") == 0)
            cli_wrong_call("-o takes a name; corners, match and track print without it");
        break;
    case CLI_MAX:
        options->sift.max_features = options->corners.max_corners =
            cli_integer("--max", optarg, 1, RN_MAX_FEATURES);
        break;
    case CLI_MASK: options->mask = optarg; break;
    case CLI_DEVICE:
    case CLI_THREADS: cli_parse_hardware(option, &search->hardware); break;
    case CLI_NO_DOUBLING: options->sift.doubled = false; break;
    case CLI_CONTRAST: options->sift.contrast = cli_number("--contrast", optarg, 0, 1); break;
    case CLI_EDGE: options->sift.edge = cli_number("--edge", optarg, 1, 1e9); break;
    case CLI_ORIENTATIONS:
        options->sift.orientations = cli_integer("--orientations", optarg, 1, RN_MAX_ORIENTATIONS);
        break;
    case CLI_UPRIGHT: options->sift.orientations = 0; break;
    case CLI_NO_ROOT: options->sift.root = false; break;
    case CLI_WHITE: options->sift.white = cli_number("--white", optarg, 1e-30, 1e30); break;
    case CLI_FORCE: options->force = true; break;
    default:
        if (option >= CLI_SETTING) search->settings[option - CLI_SETTING] = optarg;
    }
}

void cli_apply_settings(const cli_search *search, const struct option *options, cli_setter *set,
                        void *fields) {
    rn_context *context;
    const bool made = rn_context_create(NULL, &context) == RN_OK;
    for (int i = 0; made && i < CLI_MOST_SETTINGS; i++) {
        if (!search->settings[i]) continue;
        char option[32], field[32];
        snprintf(option, sizeof option, "--%s", options[i].name);
        snprintf(field, sizeof field, "%s", options[i].name);
        if (strchr(field, '-')) *strchr(field, '-') = '_';
        if (set(context, fields, option, field, search->settings[i]) != RN_OK)
            cli_wrong_call("%s", rn_message(context));
    }
    rn_context_destroy(context);
}

rn_status cli_start_search(cli_search *search, const char *picture, double nanoseconds) {
    const double gpu_start = 0.3; /* seconds */
    rn_device_info device;
    rn_raw_info size;
    RN_TRY(cli_start_device(search->hardware, &search->context, &device));
    cli_catch_interrupts();
    if (search->hardware.device != CLI_AUTO || !nanoseconds ||
        rn_probe_raw(search->context, picture, &size) != RN_OK)
        return RN_OK;
    const double seconds = nanoseconds * 1e-9 * size.width * size.height / pow(device.threads, 0.9);
    return seconds > gpu_start ? cli_try_gpu(search->hardware.threads, &search->context, &device) : RN_OK;
}

void cli_print_written(FILE *stream, const char *path, int64_t count, const char *one, const char *many) {
    fputs("Wrote ", stream);
    cli_print_text(stream, path);
    if (one) fprintf(stream, " (%lld %s)", (long long)count, count == 1 ? one : many);
    fputc('\n', stream);
}
