#include <math.h>

#include "cli.h"
#include "rensha/train.h"

static const char help[] =
    "Usage: rensha train PHOTO_DIR... -o MODEL [OPTION]...\n"
    "Trains a network for 'merge --model' on the PNG, JPEG, TIFF and low-ISO RAW files in and below "
    "folders.\n"
    "The defaults take minutes on a large GPU, and many hours on a CPU.\n\n"
    "  -o, --output MODEL   a safetensors file; MODEL.checkpoint is kept beside it until the end\n"
    "  --quality Q          standard or best: gives the defaults that are not shown here (standard)\n"
    "  --layers N           2 to 48\n"
    "  --channels N         16, 32 ... 128\n"
    "  --activation A       relu, leaky or prelu (prelu)\n"
    "  --from MODEL         start from its shape and weights, in place of the last three\n"
    "  --loss L             rms, l1, l2, ms-ssim, or mix: 0.84 ms-ssim + 0.16 l1\n"
    "  --optimiser O        muon, adam or sgd (muon)\n"
    "  --rate R             the peak learning rate (one that suits the optimiser and the steps)\n"
    "  --schedule S         cosine, linear or constant (cosine)\n"
    "  --steps N\n"
    "  --batch N            patches in a step, 1 to 256 (44)\n"
    "  --patch N            their side: 32, 64 ... 256 (96)\n"
    "  --vivid PART         of the patches to draw in pure colours, 0 to 1\n"
    "  --sensors S          bayer, or other: X-Trans, quad-Bayer, monochrome and full colour (bayer)\n"
    "  --dim PART           of the patches to make soft, dark and noisy, 0 to 1\n"
    "  --validation PART    of the photos to hold out, 0 to 0.5 (0.05)\n"
    "  --seed N             (0)\n"
    "  --report STEPS       between reports (a fiftieth of the run)\n"
    "  --log FILE           write the reports as CSV\n"
    "  --checkpoint SECONDS between checkpoints (60); an interrupt writes one too\n"
    "  --resume             go on from the checkpoint; give the same photos and options\n"
    "  --device D           auto, cpu or cuda (auto: the GPU if there is one)\n"
    "  --threads N          (one for each CPU)\n"
    "  --force              replace MODEL, the log and any checkpoint\n\n"
    "Example: rensha train photos -o mine.safetensors --log mine.csv\n";

typedef struct call {
    const char *output, *from;
    cli_hardware hardware;
    rn_train_options train;
} call;

enum {
    QUALITY = CLI_LONG_OPTION,
    LAYERS,
    CHANNELS,
    ACTIVATION,
    FROM,
    LOSS,
    OPTIMISER,
    RATE,
    SCHEDULE,
    STEPS,
    BATCH,
    PATCH,
    VIVID,
    DIM,
    SENSORS,
    VALIDATION,
    SEED,
    REPORT,
    LOG,
    CHECKPOINT,
    RESUME,
    FORCE
};

static void take_option(int option, call *c) {
    rn_train_options *t = &c->train;
    switch (option) {
    case 'o': c->output = cli_only_output(c->output); break;
    case LAYERS: t->layers = cli_integer("--layers", optarg, 2, RN_MAX_LAYERS); break;
    case CHANNELS: t->channels = cli_integer("--channels", optarg, 16, RN_MAX_CHANNELS); break;
    case ACTIVATION:
        t->activation = (rn_activation)(RN_RELU + cli_choice("--activation", optarg, "relu|leaky|prelu"));
        break;
    case FROM: c->from = optarg; break;
    case LOSS: t->loss = (rn_loss)cli_choice("--loss", optarg, "rms|l1|l2|ms-ssim|mix"); break;
    case OPTIMISER: t->optimiser = (rn_optimiser)cli_choice("--optimiser", optarg, "muon|adam|sgd"); break;
    case RATE: t->rate = cli_number("--rate", optarg, 1e-9, 1000); break;
    case SCHEDULE:
        t->schedule = (rn_schedule)cli_choice("--schedule", optarg, "cosine|linear|constant");
        break;
    case STEPS: t->steps = cli_integer("--steps", optarg, 1, RN_MAX_STEPS); break;
    case BATCH: t->batch = cli_integer("--batch", optarg, 1, RN_MAX_BATCH); break;
    case PATCH: t->patch = cli_integer("--patch", optarg, 32, RN_MAX_PATCH); break;
    case VIVID: t->vivid = cli_number("--vivid", optarg, 0, 1); break;
    case SENSORS: t->sensors = (rn_sensors)cli_choice("--sensors", optarg, "bayer|other"); break;
    case DIM: t->dim = cli_number("--dim", optarg, 0, 1); break;
    case VALIDATION: t->validation = cli_number("--validation", optarg, 0, 0.5); break;
    case SEED: t->seed = (uint32_t)cli_integer("--seed", optarg, 0, INT32_MAX); break;
    case REPORT: t->report_steps = cli_integer("--report", optarg, 1, RN_MAX_STEPS); break;
    case LOG: t->log = optarg; break;
    case CHECKPOINT: t->checkpoint_seconds = cli_number("--checkpoint", optarg, 0, 1e9); break;
    case RESUME: t->resume = true; break;
    case CLI_DEVICE:
    case CLI_THREADS: cli_parse_hardware(option, &c->hardware); break;
    default: t->force = true; break;
    }
}

static call parse(int count, char **arguments) {
    static const struct option options[] = {{"output", 1, NULL, 'o'},
                                            {"quality", 1, NULL, QUALITY},
                                            {"layers", 1, NULL, LAYERS},
                                            {"channels", 1, NULL, CHANNELS},
                                            {"activation", 1, NULL, ACTIVATION},
                                            {"from", 1, NULL, FROM},
                                            {"loss", 1, NULL, LOSS},
                                            {"optimiser", 1, NULL, OPTIMISER},
                                            {"optimizer", 1, NULL, OPTIMISER},
                                            {"rate", 1, NULL, RATE},
                                            {"schedule", 1, NULL, SCHEDULE},
                                            {"steps", 1, NULL, STEPS},
                                            {"batch", 1, NULL, BATCH},
                                            {"patch", 1, NULL, PATCH},
                                            {"vivid", 1, NULL, VIVID},
                                            {"dim", 1, NULL, DIM},
                                            {"sensors", 1, NULL, SENSORS},
                                            {"validation", 1, NULL, VALIDATION},
                                            {"seed", 1, NULL, SEED},
                                            {"report", 1, NULL, REPORT},
                                            {"log", 1, NULL, LOG},
                                            {"checkpoint", 1, NULL, CHECKPOINT},
                                            {"resume", 0, NULL, RESUME},
                                            CLI_HARDWARE_OPTIONS,
                                            {"force", 0, NULL, FORCE},
                                            {"help", 0, NULL, 'h'},
                                            {0}};
    /* --quality gives the defaults wherever it stands, so it is read first. */
    rn_quality quality = RN_QUALITY_STANDARD;
    for (int option; (option = cli_next_option(&cli_train, count, arguments, options)) != -1;)
        if (option == QUALITY)
            quality = (rn_quality)(RN_QUALITY_STANDARD + cli_choice("--quality", optarg, "standard|best"));
    call c = {.train = rn_train_defaults(quality)};
    bool shaped = false;
    optind = 0;
    for (int option; (option = cli_next_option(&cli_train, count, arguments, options)) != -1;) {
        shaped |= option == LAYERS || option == CHANNELS || option == ACTIVATION;
        if (option != QUALITY) take_option(option, &c);
    }
    if (optind == count || !c.output)
        cli_wrong_call("train needs photos and -o MODEL; see 'rensha train --help'");
    if (shaped && c.from) cli_wrong_call("--from gives the layers, channels and activation");
    cli_protect(c.from, c.output);
    cli_protect(c.from, c.train.log);
    return c;
}

static void print_notice(void *user, const char *line) {
    (void)user;
    cli_erase_bar();
    cli_print_text(stdout, line);
    putchar('\n');
    fflush(stdout);
}

static void print_report(void *start, const rn_train_report *r) {
    cli_erase_bar();
    printf("Step %-8d rate %-9.3g loss %-10.5g %5.2f dB", r->step, r->rate, r->loss, r->psnr);
    if (!isnan(r->validation_loss))
        printf("   validation %-10.5g %5.2f dB", r->validation_loss, r->validation_psnr);
    printf("   %.0f s\n", cli_seconds() - *(const double *)start);
    fflush(stdout);
}

static int run(int count, char **arguments) {
    double start = cli_seconds();
    call c = parse(count, arguments);
    c.train.user = &start, c.train.progress = cli_progress, c.train.report = print_report,
    c.train.notice = print_notice;
    rn_context *context;
    rn_device_info device;
    rn_model *from = NULL;
    rn_status status = cli_start_device(c.hardware, &context, &device);
    if (status == RN_OK && c.hardware.device == CLI_AUTO)
        status = cli_try_gpu(c.hardware.threads, &context, &device);
    if (status == RN_OK && c.from) status = rn_read_model(context, c.from, &from);
    c.train.start = from;
    cli_catch_interrupts();
    if (status == RN_OK)
        status =
            rn_train(context, (const char *const *)arguments + optind, count - optind, c.output, &c.train);
    if (status == RN_OK) {
        printf("Wrote ");
        cli_print_text(stdout, c.output);
        printf(" in ");
        cli_print_time(cli_seconds() - start, &device);
        putchar('\n');
    }
    rn_model_destroy(from);
    return cli_finish(context, status);
}

const cli_command cli_train = {"train", "train a network for merge and develop", help, run};
