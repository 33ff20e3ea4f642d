/* merge, and develop, which is a merge of one frame. */
#include <strings.h>

#include "cli.h"

#define SHARED_HELP                                                                          \
    "  -o, --output OUT     .dng (linear, 16-bit), or .tif, .png or .jpg rendered to sRGB\n" \
    "  --scale S            enlarge by any number from 1 to 3 (1)\n"                         \
    "  --quality Q          fast (no network), standard or best (standard)\n"                \
    "  --denoise AMOUNT     from 0, which keeps all of the grain, to 1 (1)\n"                \
    "  --model FILE         a network from 'rensha train', in place of the quality's own\n"  \
    "  --exposure STOPS     brighten the picture, -16 to 16 (0)\n"                           \
    "  --device D           auto, cpu or cuda (auto: whichever finishes sooner)\n"           \
    "  --threads N          (one for each CPU)\n"                                            \
    "  --memory SIZE        such as 500M or 4G (half of what is free)\n"                     \
    "  --force              replace OUT if it exists\n"

static const char merge_help[] =
    "Usage: rensha merge FRAME... -o OUT [OPTION]...\n"
    "Merges a burst of Bayer RAW frames into one cleaner, sharper picture.\n\n" SHARED_HELP
    "  --reference N|auto   the frame that the others are aligned to, from 0 (auto: the sharpest)\n"
    "  --pairs P            measure motion between: reference, block, neighbours or all (reference)\n\n"
    "Example: rensha merge burst/*.dng --scale 2 -o merged.dng\n";

static const char develop_help[] = "Usage: rensha develop RAW -o OUT [OPTION]...\n"
                                   "Demosaics and denoises one Bayer RAW frame.\n\n" SHARED_HELP
                                   "\nExample: rensha develop photo.dng --denoise 0.7 -o photo.jpg\n";

typedef struct call {
    const cli_command *command;
    const char *const *frames;
    int count;
    cli_device device;
    const char *output, *model;
    rn_context_options context;
    rn_merge_options merge;
    rn_write_options write;
} call;

static call parse(const cli_command *command, int count, char **arguments) {
    enum {
        SCALE = CLI_LONG_OPTION,
        REFERENCE,
        QUALITY,
        PAIRS,
        EXPOSURE,
        DEVICE,
        THREADS,
        MEMORY,
        DENOISE,
        MODEL,
        FORCE
    };
    static const struct option options[] = {{"output", 1, NULL, 'o'},
                                            {"scale", 1, NULL, SCALE},
                                            {"reference", 1, NULL, REFERENCE},
                                            {"quality", 1, NULL, QUALITY},
                                            {"pairs", 1, NULL, PAIRS},
                                            {"exposure", 1, NULL, EXPOSURE},
                                            {"device", 1, NULL, DEVICE},
                                            {"threads", 1, NULL, THREADS},
                                            {"memory", 1, NULL, MEMORY},
                                            {"denoise", 1, NULL, DENOISE},
                                            {"model", 1, NULL, MODEL},
                                            {"force", 0, NULL, FORCE},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    call c = {.command = command,
              .context = rn_context_defaults(),
              .merge = rn_merge_defaults(),
              .write = rn_write_defaults()};
    for (int option; (option = cli_next_option(command, count, arguments, options)) != -1;) {
        switch (option) {
        case 'o': c.output = cli_only_output(c.output); break;
        case SCALE: c.merge.scale = cli_number("--scale", optarg, 1, 3); break;
        case REFERENCE:
            c.merge.reference = strcasecmp(optarg, "auto") == 0
                                    ? RN_AUTO_REFERENCE
                                    : cli_integer("--reference", optarg, 0, RN_MAX_FRAMES - 1);
            break;
        case QUALITY:
            c.merge.quality = (rn_quality)cli_choice("--quality", optarg, "fast|standard|best");
            break;
        case PAIRS:
            c.merge.pairs = (rn_pairs)cli_choice("--pairs", optarg, "reference|block|neighbours|all");
            break;
        case EXPOSURE: c.write.render.exposure = cli_number("--exposure", optarg, -16, 16); break;
        case DEVICE: c.device = cli_device_choice(optarg); break;
        case DENOISE: c.merge.denoise = cli_number("--denoise", optarg, 0, 1); break;
        case MODEL: c.model = optarg; break;
        case THREADS: c.context.threads = cli_integer("--threads", optarg, 1, RN_MAX_THREADS); break;
        case MEMORY: c.merge.memory = cli_bytes("--memory", optarg); break;
        default: c.write.force = true; break;
        }
    }
    c.frames = (const char *const *)arguments + optind;
    c.count = count - optind;
    if (command == &cli_develop && (c.count != 1 || !c.output))
        cli_wrong_call("develop needs one RAW file and -o OUT; see 'rensha develop --help'");
    if (!c.count || !c.output) cli_wrong_call("merge needs frames and -o OUT; see 'rensha merge --help'");
    cli_protect(c.model, c.output);
    c.merge.progress = cli_progress;
    return c;
}

/* With `auto`, a CPU context sizes up the work, and stays if the GPU is not worth starting or does not start.
 */
static rn_status start_device(const call *c, rn_context **context, rn_device_info *device) {
    const rn_status status = cli_start_device(c->device, c->context, context, device);
    rn_raw_info raw;
    if (status != RN_OK || c->device != CLI_AUTO || rn_probe_raw(*context, c->frames[0], &raw) != RN_OK ||
        !rn_merge_favours_gpu(*context, raw.width, raw.height, c->count, &c->merge))
        return status;
    return cli_try_gpu(c->context, context, device);
}

static void print_frames(const call *c, const rn_merge_summary *summary) {
    printf("\n%-12s%d, ", "Reference", summary->reference);
    cli_print_text(stdout, c->frames[summary->reference]);
    for (int i = 0; i < c->count; i++) {
        printf("\n%-12s%3.0f%%  ", i ? "" : "Used", 100 * summary->frames[i].share);
        cli_print_text(stdout, c->frames[i]);
    }
    float others = 0;
    for (int i = 0; i < c->count; i++) others += i == summary->reference ? 0 : summary->frames[i].share;
    if (others < 0.5f * (float)(c->count - 1))
        printf("\n%-12sMost of the burst does not match the reference: another scene or exposure?", "");
}

static void print_summary(const call *c, const rn_merge_summary *summary, const rn_device_info *device,
                          double time) {
    static const char *const origins[] = {"from the files' profile", "measured",
                                          "measured, as the files' profile is wrong"};
    printf("%-12s", "Output");
    cli_print_text(stdout, c->output);
    printf(" (%dx%d)", summary->width, summary->height);
    if (c->command == &cli_merge) print_frames(c, summary);
    printf("\n%-12s%s\n", "Noise", origins[summary->noise_origin]);
    cli_print_noise(&summary->noise);
    printf("%-12s", "Time");
    cli_print_time(time, device);
    if (summary->frames_read > c->count)
        printf("; short of memory, frames were read %d times", summary->frames_read);
    putchar('\n');
}

static int run(const cli_command *command, int count, char **arguments) {
    const double start = cli_seconds();
    call c = parse(command, count, arguments);
    rn_context *context;
    rn_device_info device;
    rn_model *model = NULL;
    static rn_frame_summary frames[RN_MAX_FRAMES];
    rn_merge_summary summary = {.frames = frames};
    rn_status status = start_device(&c, &context, &device);
    if (status == RN_OK && c.model) status = rn_read_model(context, c.model, &model);
    c.merge.model = model;
    cli_catch_interrupts();
    if (status == RN_OK)
        status = rn_merge_files(context, c.frames, c.count, c.output, &c.merge, &c.write, &summary);
    if (status == RN_OK) print_summary(&c, &summary, &device, cli_seconds() - start);
    rn_model_destroy(model);
    return cli_finish(context, status);
}

static int merge(int count, char **arguments) { return run(&cli_merge, count, arguments); }
static int develop(int count, char **arguments) { return run(&cli_develop, count, arguments); }

const cli_command cli_merge = {"merge", "merge a burst of RAW frames into one picture", merge_help, merge},
                  cli_develop = {"develop", "demosaic and denoise one RAW frame", develop_help, develop};
