/* The options of merge, develop and batch. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "job.h"

enum {
    SCALE = CLI_LONG_OPTION,
    REFERENCE,
    QUALITY,
    PAIRS,
    DENOISE,
    CROP,
    MODEL,
    FORCE,
    JSON,
    CFA,
    BLACK,
    WHITE,
    DARK,
    FLAT,
    KEEP_DEFECTS,
    BALANCE,
    EXPOSURE,
    CURVE,
    SPACE,
    MEMORY,
    REPORT,
    FORMAT,
    GAP,
    LEAST_FRAMES,
    SHARD,
    DRY_RUN
};

static const struct option options[] = {{"output", 1, NULL, 'o'},
                                        {"scale", 1, NULL, SCALE},
                                        {"reference", 1, NULL, REFERENCE},
                                        {"quality", 1, NULL, QUALITY},
                                        {"pairs", 1, NULL, PAIRS},
                                        {"denoise", 1, NULL, DENOISE},
                                        {"crop", 1, NULL, CROP},
                                        {"model", 1, NULL, MODEL},
                                        {"force", 0, NULL, FORCE},
                                        {"json", 0, NULL, JSON},
                                        {"cfa", 1, NULL, CFA},
                                        {"black", 1, NULL, BLACK},
                                        {"white", 1, NULL, WHITE},
                                        {"dark", 1, NULL, DARK},
                                        {"flat", 1, NULL, FLAT},
                                        {"keep-defects", 0, NULL, KEEP_DEFECTS},
                                        {"white-balance", 1, NULL, BALANCE},
                                        {"exposure", 1, NULL, EXPOSURE},
                                        {"curve", 1, NULL, CURVE},
                                        {"colour-space", 1, NULL, SPACE},
                                        {"color-space", 1, NULL, SPACE},
                                        CLI_HARDWARE_OPTIONS,
                                        {"memory", 1, NULL, MEMORY},
                                        {"report", 1, NULL, REPORT},
                                        {"format", 1, NULL, FORMAT},
                                        {"gap", 1, NULL, GAP},
                                        {"min-frames", 1, NULL, LEAST_FRAMES},
                                        {"shard", 1, NULL, SHARD},
                                        {"dry-run", 0, NULL, DRY_RUN},
                                        {"help", 0, NULL, 'h'},
                                        {0}};

static rn_box parse_crop(const char *text) {
    double n[4];
    const bool sound = cli_numbers(text, n, 4) == 4 && n[0] >= 0 && n[1] >= 0 && n[2] > n[0] && n[3] > n[1] &&
                       n[2] <= RN_MAX_FRAME_SIDE && n[3] <= RN_MAX_FRAME_SIDE;
    const rn_box box = sound ? (rn_box){(int)n[0], (int)n[1], (int)n[2], (int)n[3]} : (rn_box){0};
    if (!sound || box.x0 != n[0] || box.y0 != n[1] || box.x1 != n[2] || box.y1 != n[3])
        cli_wrong_call("--crop takes the whole numbers left,top,right,bottom, not '%s'", text);
    return box;
}

static rn_white_balance parse_balance(const char *text) {
    static const char *const as_shot[] = {"as-shot", "as shot", "shot", "camera"};
    for (size_t i = 0; i < sizeof as_shot / sizeof *as_shot; i++)
        if (strcasecmp(text, as_shot[i]) == 0) return (rn_white_balance){0};
    char plain[64];
    snprintf(plain, sizeof plain, "%s", text);
    char *unit = strpbrk(plain, "Kk");
    if (unit) *unit = ' ';
    double n[3] = {0};
    const int count = cli_numbers(plain, n, 3);
    if (count == 3 && !unit && n[0] > 0 && n[1] > 0 && n[2] > 0)
        return (rn_white_balance){.gains = {n[0], n[1], n[2]}};
    if ((count == 1 || count == 2) && n[0] >= 1500 && n[0] <= 25000 && n[1] >= -150 && n[1] <= 150)
        return (rn_white_balance){.kelvin = n[0], .tint = n[1]};
    cli_wrong_call("--white-balance takes as-shot, 1500 to 25000 kelvin with any tint of -150 to 150, or "
                   "three gains, not '%s'",
                   text);
}

/* Takes the option's value, and all that follow it up to the next option. */
static void take_files(cli_paths *list, int count, char **arguments) {
    list->paths[list->count++] = optarg;
    while (optind < count && arguments[optind][0] != '-') list->paths[list->count++] = arguments[optind++];
}

static void parse_batch_option(cli_job *job, int option) {
    static const char *const formats[] = {"dng", "tif", "tif", "png", "jpg", "jpg"};
    switch (option) {
    case FORMAT: job->format = formats[cli_choice("--format", optarg, "dng|tif|tiff|png|jpg|jpeg")]; break;
    case GAP: job->gap = cli_number("--gap", optarg, 0, 1e6); break;
    case LEAST_FRAMES: job->least_frames = cli_integer("--min-frames", optarg, 1, RN_MAX_FRAMES); break;
    case SHARD:
        job->shards = cli_integer("--shard", cli_split("--shard", optarg, "/", "I/N"), 1, INT_MAX);
        job->shard = cli_integer("--shard", optarg, 0, job->shards) % job->shards;
        break;
    default: job->dry_run = true; break;
    }
}

static void parse_option(cli_job *job, int option) {
    rn_render_options *render = &job->write.render;
    switch (option) {
    case 'o': job->output = cli_only_output(job->output); break;
    case SCALE: job->merge.scale = cli_number("--scale", optarg, 1, 3); break;
    case REFERENCE:
        job->merge.reference = strcasecmp(optarg, "auto") == 0
                                   ? RN_AUTO_REFERENCE
                                   : cli_integer("--reference", optarg, 0, RN_MAX_FRAMES - 1);
        break;
    case QUALITY:
        job->merge.quality = (rn_quality)cli_choice("--quality", optarg, "fast|standard|best");
        break;
    case PAIRS:
        job->merge.pairs = (rn_pairs)cli_choice("--pairs", optarg, "reference|block|neighbours|all");
        break;
    case DENOISE: job->merge.denoise = cli_number("--denoise", optarg, 0, 1); break;
    case CROP: job->write.crop = parse_crop(optarg); break;
    case MODEL: job->model_path = optarg; break;
    case FORCE: job->write.force = true; break;
    case JSON: job->json = true; break;
    case CFA: job->read.cfa = cli_pattern("--cfa", optarg); break;
    case BLACK:
        job->read.black = (float)cli_number("--black", optarg, 0, 65534), job->read.has_black = true;
        break;
    case WHITE: job->read.white = (float)cli_number("--white", optarg, 1, 65535); break;
    case KEEP_DEFECTS: job->merge.keep_defects = true; break;
    case BALANCE: render->white_balance = parse_balance(optarg); break;
    case EXPOSURE: render->exposure = cli_number("--exposure", optarg, -16, 16); break;
    case CURVE: render->curve = (rn_curve)cli_choice("--curve", optarg, "camera|none"); break;
    case SPACE:
        render->space = (rn_colour_space)cli_choice(
            "--colour-space", optarg, "srgb|display-p3|adobe-rgb|prophoto|linear|linear-rec2020");
        break;
    case CLI_DEVICE:
    case CLI_THREADS: cli_parse_hardware(option, &job->hardware); break;
    case MEMORY: job->merge.memory = cli_bytes("--memory", optarg); break;
    case REPORT: job->write.report = optarg; break;
    default: parse_batch_option(job, option); break;
    }
}

cli_job cli_parse_job(const cli_command *command, int count, char **arguments) {
    cli_job job = {.command = command,
                   .darks.paths = calloc((size_t)count, sizeof(char *)),
                   .flats.paths = calloc((size_t)count, sizeof(char *)),
                   .merge = rn_merge_defaults(),
                   .write = rn_write_defaults(),
                   .format = "dng",
                   .gap = 2,
                   .least_frames = 2,
                   .shards = 1};
    if (!job.darks.paths || !job.flats.paths) cli_wrong_call("out of memory");
    bool has_curve = false;
    for (int option; (option = cli_next_option(command, count, arguments, options)) != -1;) {
        const struct option *named = options;
        while (named->val != option) named++;
        if (command == &cli_batch ? option == REPORT : option >= FORMAT)
            cli_wrong_call("%s has no option --%s; see 'rensha %s --help'", command->name, named->name,
                           command->name);
        if (option == DARK || option == FLAT)
            take_files(option == DARK ? &job.darks : &job.flats, count, arguments);
        else
            parse_option(&job, option);
        has_curve |= option == CURVE;
    }
    if (!has_curve && rn_describe_space(job.write.render.space).gamma == 1)
        job.write.render.curve = RN_CURVE_NONE;
    job.inputs = (cli_paths){(const char **)arguments + optind, count - optind};
    if (!job.inputs.count && job.darks.count + job.flats.count > 1)
        cli_wrong_call("--dark and --flat take all the files that follow them; name the frames first");
    cli_protect(job.model_path, job.output);
    cli_protect(job.model_path, job.write.report);
    return job;
}
