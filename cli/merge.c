/* merge, and develop, which is a merge of one frame. */
#include "job.h"

#define OUTPUT_HELP                                                                   \
    "  -o, --output OUT     .dng (linear, for a RAW editor), or .tif, .png or .jpg\n" \
    "  --report FILE.html   a page with crops, motion, rejection and noise\n"

static const char merge_help[] =
    "Usage: rensha merge FOLDER|FRAME... -o OUT [OPTION]...\n"
    "Merges a burst or bracket of RAW, JPEG, PNG or TIFF frames into one cleaner, sharper "
    "picture.\n\n" OUTPUT_HELP
    "  --reference N|auto   the frame that the others are aligned to, from 0 (auto: the sharpest)\n"
    "  --pairs P            measure motion between: reference, block, neighbours or all "
    "(reference)\n" CLI_MERGING_HELP "\nExample: rensha merge burst/ --scale 2 -o merged.dng\n";

static const char develop_help[] = "Usage: rensha develop FRAME -o OUT [OPTION]...\n"
                                   "Demosaics and denoises one frame.\n\n" OUTPUT_HELP CLI_MERGING_HELP
                                   "\nExample: rensha develop photo.dng --denoise 0.7 -o photo.jpg\n";

static rn_status merge_listed(cli_job *job, cli_engine *engine, const rn_listing *frames, double started) {
    static cli_result result;
    result = (cli_result){.paths = (const char *const *)frames->paths,
                          .count = frames->count,
                          .output = job->output,
                          .passed_over = frames,
                          .started = started};
    if (job->command == &cli_develop && frames->count > 1)
        return rn_fail(engine->context, RN_ERROR_ARGUMENT,
                       "%s: has %d frames; 'rensha merge' and 'rensha batch' take folders",
                       job->inputs.paths[0], frames->count);
    job->merge.progress = cli_progress;
    cli_size_up(job, engine, frames->paths[0], frames->count);
    cli_catch_interrupts();
    const rn_status status = cli_run_merge(job, engine, &result);
    if (status == RN_OK && job->json)
        return cli_print_json(engine->context, cli_json_summary(engine, &result));
    if (status == RN_OK) cli_print_summary(job, engine, &result);
    return status;
}

static int run(const cli_command *command, int count, char **arguments) {
    const double started = cli_seconds();
    cli_job job = cli_parse_job(command, count, arguments);
    if (command == &cli_develop && (job.inputs.count != 1 || !job.output))
        cli_wrong_call("develop needs one frame and -o OUT; see 'rensha develop --help'");
    if (!job.inputs.count || !job.output)
        cli_wrong_call("merge needs frames and -o OUT; see 'rensha merge --help'");
    cli_engine engine;
    rn_listing frames = {0};
    rn_status status = cli_start_engine(&job, &engine);
    if (status == RN_OK) status = cli_prepare_job(engine.context, &job);
    if (status == RN_OK) status = rn_find_frames(engine.context, job.inputs.paths, job.inputs.count, &frames);
    if (status == RN_OK) status = merge_listed(&job, &engine, &frames, started);
    rn_listing_destroy(&frames);
    rn_context_destroy(engine.gpu);
    cli_end_job(&job);
    return cli_finish(engine.context, status);
}

static int merge(int count, char **arguments) { return run(&cli_merge, count, arguments); }
static int develop(int count, char **arguments) { return run(&cli_develop, count, arguments); }

const cli_command cli_merge = {"merge", "merge a burst of frames into one picture", merge_help, merge},
                  cli_develop = {"develop", "demosaic and denoise one frame", develop_help, develop};
